//! Where an item came from, and the records of that which lie inside it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Skill, data};
use crate::snapshot::Snapshot;
use crate::sys::names::lossless;
use crate::text::pattern;

/// This type is stored, so a field may be added but never renamed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// Without any password.
    pub url: String,
    /// The branch, tag or commit that it follows, if not the default branch.
    pub revision: Option<String>,
    /// Its folder in the repository.
    pub path: String,
    pub recorder: Recorder,
    /// The record lies in the item or in a checkout, so whoever wrote that could have made it up.
    pub is_claim: bool,
    /// It names a registry or a plain folder, from which git cannot fetch.
    pub is_not_git: bool,
    /// What the installer installed: the id of a commit or a tree, or a hash of the folder.
    pub installed: Option<String>,
    /// In an update, what `installed` was before.
    pub replaces: Option<String>,
    /// The commit from which skillvet last took it.
    pub commit: Option<String>,
    /// The file that has `installed`, for an installer whose record skillvet keeps current.
    #[serde(with = "lossless::optional")]
    pub record: Option<PathBuf>,
    /// Its name in that file.
    pub key: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Recorder {
    #[default]
    Skillvet,
    NpxSkills,
    GhSkill,
    Marketplace,
    Gemini,
    Clawhub,
    Apm,
}

impl Recorder {
    pub fn name(self) -> &'static str {
        match self {
            Recorder::Skillvet => "skillvet",
            Recorder::NpxSkills => "npx skills",
            Recorder::GhSkill => "gh skill",
            Recorder::Marketplace => "the marketplace",
            Recorder::Gemini => "Gemini CLI",
            Recorder::Clawhub => "ClawHub",
            Recorder::Apm => "APM",
        }
    }
}

pub fn is_url(text: &str) -> bool {
    pattern!(r"^(?:(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:)").is_match(text)
}

/// Takes the password out of an address. The user's name stays where ssh needs it.
pub fn without_password(url: &str) -> String {
    let url = pattern!("^(https?://)[^/]+@").replace(url, "$1");
    pattern!("^([a-z+]+://[^/:@]+):[^/]*@")
        .replace(&url, "$1@")
        .into()
}

/// The address of a repository that is written as `owner/repo`, or else the text as it is.
pub fn on_host(host: &str, written: &str) -> String {
    match pattern!(r"^\w[\w.-]*/[\w.-]+$").is_match(written) {
        true => format!("https://{host}/{written}"),
        false => written.into(),
    }
}

/// A string that is not empty.
pub fn text_of(value: &Value) -> Option<String> {
    value
        .as_str()
        .filter(|text| !text.is_empty())
        .map(String::from)
}

impl Origin {
    pub fn new(recorder: Recorder, url: &str, path: &str) -> Origin {
        let parts = path
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "."));
        Origin {
            url: without_password(url),
            path: parts.collect::<Vec<_>>().join("/"),
            is_not_git: !is_url(url),
            recorder,
            ..Origin::default()
        }
    }

    /// The address in short, which is the same however it is spelled.
    pub fn repository(&self) -> String {
        let bare = pattern!(r"^[a-z+]+://(?:[^/@]+@)?|(?:\.git)?/*$").replace_all(&self.url, "");
        pattern!(r"^[\w.-]+@([\w.-]+):")
            .replace(&bare, "$1/")
            .into()
    }

    /// The host that a fetch would contact, or `file` for a repository on this machine.
    pub fn host(&self) -> String {
        let remote =
            pattern!(r"^(?:(?:https?|ssh|git)://(?:[^/?#]*@)?([^/?#]+)|[\w.-]+@([\w.-]+):)")
                .captures(&self.url);
        let host = remote.and_then(|found| found.get(1).or(found.get(2)));
        host.map_or("file".into(), |host| host.as_str().to_lowercase())
    }

    pub fn is_same_place(&self, other: &Origin) -> bool {
        (self.repository(), &self.path) == (other.repository(), &other.path)
    }

    /// "git.example/team/kit#v2:skills/pdf".
    pub fn place(&self) -> String {
        let place = format!(
            "{}#{}:{}",
            self.repository(),
            self.revision.as_deref().unwrap_or_default(),
            self.path
        );
        place.trim_end_matches([':', '#']).replace("#:", ":")
    }

    pub fn phrase(&self) -> String {
        match self.is_claim {
            true => format!(
                "{} · only a claim, in a record of {}",
                self.place(),
                self.recorder.name()
            ),
            false => format!("{} · recorded by {}", self.place(), self.recorder.name()),
        }
    }
}

/// What `gh skill` or ClawHub wrote into a skill, or else what its author did in their name.
pub fn claimed_in(snapshot: &Snapshot, skill: &Skill) -> Option<Origin> {
    let origin = of_gh(skill).or_else(|| of_clawhub(snapshot))?;
    Some(Origin {
        is_claim: true,
        ..origin
    })
}

fn of_gh(skill: &Skill) -> Option<Origin> {
    let metadata = skill.frontmatter.field("metadata")?.value.to_json();
    let url = on_host("github.com", metadata["github-repo"].as_str()?);
    Some(Origin {
        revision: text_of(&metadata["github-pinned"]).or(text_of(&metadata["github-ref"])),
        installed: text_of(&metadata["github-tree-sha"]),
        ..Origin::new(
            Recorder::GhSkill,
            &url,
            metadata["github-path"].as_str().unwrap_or_default(),
        )
    })
}

fn of_clawhub(snapshot: &Snapshot) -> Option<Origin> {
    let file = snapshot
        .file(".clawhub/origin.json")
        .or(snapshot.file(".clawdhub/origin.json"))?;
    let record = data::parse("origin.json", &file.text()?).ok()?;
    let url = format!(
        "{}/{}",
        record["registry"].as_str()?.trim_end_matches('/'),
        record["slug"].as_str()?
    );
    Some(Origin {
        revision: text_of(&record["installedVersion"]),
        is_not_git: true,
        ..Origin::new(Recorder::Clawhub, &url, "")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_one_short_form_and_the_host_that_git_would_contact() {
        for (url, repository, host) in [
            (
                "https://me:secret@Git.example/team/kit.git/",
                "Git.example/team/kit",
                "git.example",
            ),
            (
                "git@git.example:team/kit.git",
                "git.example/team/kit",
                "git.example",
            ),
            (
                "ssh://git:secret@git.example:22/kit",
                "git.example:22/kit",
                "git.example:22",
            ),
            (
                "https://good.example@bad.example/kit",
                "bad.example/kit",
                "bad.example",
            ),
            ("file:///srv/kit", "/srv/kit", "file"),
        ] {
            let origin = Origin::new(Recorder::Apm, url, "./skills/a/");
            assert_eq!(
                (origin.repository().as_str(), origin.host().as_str()),
                (repository, host)
            );
            assert!(!origin.url.contains("secret") && origin.path == "skills/a");
        }
        assert!(Origin::new(Recorder::Apm, "ext::sh -c true", "").is_not_git);
    }
}
