//! Reads one revision of a repository through the user's git, without checking anything out.

use std::io;

use crate::snapshot::{Entry, MAX_BYTES, base_name};
use crate::sys::git;
use crate::text::pattern;
use crate::tree::entries_of;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Revision {
    url: String,
    revision: String,
    folder: String,
}

pub fn is_url(text: &str) -> bool {
    pattern!(r"^(?:(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:)").is_match(text)
}

impl Revision {
    /// Takes `URL#ref:folder`, and the `URL/tree/ref/folder` that code hosts show in a browser.
    pub fn parse(text: &str, revision: Option<String>, folder: Option<String>) -> Revision {
        let parts = pattern!(r"^(.+?)#([^:]*):?(.*)$")
            .captures(text)
            .or_else(|| pattern!(r"^(https://.+?)(?:/-)?/tree/([^/]+)/?(.*)$").captures(text));
        let [url, in_url, below] = parts.map_or([text, "", ""], |parts| parts.extract().1);
        let revision = revision.unwrap_or(in_url.into());
        Revision {
            url: url.into(),
            revision: if revision.is_empty() {
                "HEAD".into()
            } else {
                revision
            },
            folder: folder
                .as_deref()
                .unwrap_or(below)
                .trim_start_matches("./")
                .trim_matches('/')
                .into(),
        }
    }

    /// Without any password that the address holds, since this is stored and shown.
    pub fn describe(&self) -> String {
        let url = pattern!("://[^/@]+@").replace(&self.url, "://");
        format!("{url}#{}:{}", self.revision, self.folder)
            .trim_end_matches(':')
            .into()
    }

    pub fn is_a_file(&self) -> bool {
        std::path::Path::new(&self.url).is_file()
    }

    pub fn folder_name(&self) -> Option<String> {
        let path = if self.folder.is_empty() {
            self.url.trim_end_matches('/').trim_end_matches(".git")
        } else {
            &self.folder
        };
        Some(base_name(path).into())
    }

    pub fn fetch(&self) -> io::Result<Vec<(String, Entry)>> {
        let scratch = tempfile::tempdir()?;
        let run =
            |arguments: &[&str]| git::run(git::command().current_dir(&scratch).args(arguments));
        run(&["init", "--quiet", "--template="])?;
        let options = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
        let fetch = |more: &[&str]| run(&[&options[..], more].concat());
        let refspec = format!("{}:refs/proposed", self.revision);
        let revision = match fetch(&["--depth=1", "--", &self.url, &refspec]) {
            Ok(_) => "refs/proposed",
            // Git cannot fetch by a short commit id, so fetch the history and look for it there.
            Err(_) if pattern!("^[0-9a-f]{4,}$").is_match(&self.revision) => {
                fetch(&["--", &self.url, "refs/heads/*:refs/all/*"])?;
                &self.revision
            }
            Err(cause) => return Err(cause),
        };
        if !git::has_path(scratch.path(), revision, &self.folder) {
            return Err(io::Error::other("that revision has no such folder"));
        }
        git::read_tree(scratch.path(), revision, &self.folder, MAX_BYTES).map(entries_of)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_name_a_revision_means_the_same() {
        let expected = "https://git.example/team/kit#v2:skills/pdf";
        for text in [
            expected,
            "https://git.example/team/kit/tree/v2/skills/pdf/",
            "https://me:pw@git.example/team/kit/-/tree/v2/skills/pdf",
        ] {
            assert_eq!(Revision::parse(text, None, None).describe(), expected);
        }
        let by_flags = Revision::parse(
            "https://git.example/team/kit",
            Some("v2".into()),
            Some("./skills/pdf".into()),
        );
        assert_eq!(by_flags.describe(), expected);
    }
}
