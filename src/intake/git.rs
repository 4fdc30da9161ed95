//! Reads one revision of a repository through the user's git, without checking anything out.

use std::io;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::candidates::{self, Candidate, Wanted};
use crate::item::origin::{Origin, Recorder, without_password};
use crate::snapshot::{self, MAX_BYTES, base_name};
use crate::sys::fetch::{Fetched, Options};
use crate::sys::git;
use crate::text::pattern;
use crate::tree::entries_of;

/// The user named this one source and is there to answer git, so there is time.
const ONE_REVISION: Options = Options {
    depth: 1,
    timeout: Duration::from_secs(3600),
    may_prompt: true,
};

#[derive(Debug, Clone)]
pub struct Revision {
    url: String,
    revision: String,
    folder: String,
    fetched: Arc<OnceLock<Result<Fetched, String>>>,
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
            fetched: Arc::default(),
        }
    }

    /// Without any password that the address holds, since this is stored and shown.
    pub fn describe(&self) -> String {
        format!(
            "{}#{}:{}",
            without_password(&self.url),
            self.revision,
            self.folder
        )
        .trim_end_matches(':')
        .into()
    }

    pub fn is_a_file(&self) -> bool {
        std::path::Path::new(&self.url).is_file()
    }

    /// It is fetched once, however often it is read.
    pub fn read(&self, wanted: Wanted) -> Result<Vec<Candidate>, String> {
        let fetch = || {
            Fetched::from(&self.url, &self.revision, &ONE_REVISION)
                .map_err(|cause| cause.to_string())
        };
        let fetched = self.fetched.get_or_init(fetch).as_ref()?;
        let origin = Origin {
            revision: Some(self.revision.clone()).filter(|revision| revision != "HEAD"),
            is_not_git: false,
            ..Origin::new(Recorder::Skillvet, &self.url, &self.folder)
        };
        read(fetched, &fetched.commit, &origin, wanted)
    }
}

/// The items in the folder that `origin` names, each with its own origin and its submodules.
pub(super) fn read(
    fetched: &Fetched,
    commit: &str,
    origin: &Origin,
    wanted: Wanted,
) -> Result<Vec<Candidate>, String> {
    let (repository, folder) = (fetched.path(), &origin.path);
    if !git::has_path(repository, commit, folder) {
        return Err("that revision has no such folder".into());
    }
    let list = || -> io::Result<_> {
        let mut submodules = git::list_tree(repository, &format!("{commit}:{folder}"))?;
        submodules.retain(|record| record.mode == git::SUBMODULE);
        Ok((
            entries_of(git::read_tree(repository, commit, folder, MAX_BYTES)?),
            submodules,
        ))
    };
    let (members, submodules) = list().map_err(|cause| cause.to_string())?;
    let name = if folder.is_empty() {
        origin.repository()
    } else {
        folder.clone()
    };
    let mut found = candidates::in_members(members, Some(base_name(&name).into()), wanted)?;
    for candidate in &mut found {
        let inside = |path: &str| match candidate.folder.as_str() {
            "" => Some(path.to_owned()),
            own => path.strip_prefix(own)?.strip_prefix('/').map(String::from),
        };
        candidate.submodules = submodules
            .iter()
            .filter_map(|record| inside(&record.path))
            .collect();
        candidate.origin = Some(Origin {
            path: snapshot::join(folder, &candidate.folder)
                .trim_end_matches('/')
                .into(),
            commit: Some(commit.into()),
            ..origin.clone()
        });
    }
    Ok(found)
}
