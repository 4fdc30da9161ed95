//! A skill at one commit upstream, as its installer would copy and record it.

use super::{Fate, Updater, failed, folder_hash};
use crate::intake::{Candidate, Wanted, git};
use crate::item::origin::{Origin, Recorder};
use crate::text::pattern;

pub struct Version {
    pub candidate: Candidate,
    pub recorded_as: String,
}

pub fn is_git_id(text: &str) -> bool {
    pattern!("^[0-9a-f]{40}$").is_match(text)
}

impl Updater<'_> {
    pub(super) fn version(&self, commit: &str, origin: &Origin) -> Result<Version, (Fate, String)> {
        let found = git::read(self.fetched, commit, origin, Wanted::Skills).map_err(failed)?;
        let own = found
            .into_iter()
            .find(|candidate| candidate.folder.is_empty());
        let mut candidate = own.ok_or_else(|| failed("its folder upstream is no skill"))?;
        let recorded_as = match origin.installed.as_deref().is_some_and(is_git_id) {
            true => self.fetched.tree_id(commit, &origin.path),
            false => folder_hash::of(&candidate.snapshot),
        };
        if origin.recorder == Recorder::NpxSkills {
            candidate.snapshot = folder_hash::as_copied(&candidate.snapshot);
        }
        Ok(Version {
            candidate,
            recorded_as,
        })
    }
}
