//! Which of upstream's versions an installed skill was made from. What differs from that is taken
//! for the user's own edits, and kept.

use super::Updater;
use super::version::is_git_id;
use crate::catalog::Entry;
use crate::item::origin::Origin;
use crate::snapshot::Snapshot;
use crate::sys::fetch::Change;

pub struct Base {
    pub snapshot: Snapshot,
    /// How many of upstream's changes came after it, if that is known.
    pub changes_since: Option<usize>,
    pub is_a_guess: bool,
}

impl Updater<'_> {
    /// `changes` has the newest first. The evidence is tried in order of certainty, since upstream may
    /// have gone back to a version that was trusted long ago.
    pub(super) fn base(
        &self,
        entry: &Entry,
        origin: &Origin,
        live: Snapshot,
        changes: &[Change],
    ) -> Base {
        let trusted = &self.ledger.lineage(&entry.identity.lineage).trusted;
        // An installer's record is the later one only if skillvet keeps it current.
        let recorded = match origin.record {
            Some(_) => origin.installed.as_ref().or(origin.commit.as_ref()),
            None => origin.commit.as_ref().or(origin.installed.as_ref()),
        };
        let tree_at = |commit: &str| self.fetched.tree_id(commit, &origin.path);
        let recorded_tree = recorded.filter(|id| is_git_id(id)).map(|id| tree_at(id));
        let mut once_trusted = Vec::new();
        for (index, change) in changes.iter().enumerate() {
            let Ok(version) = self.version(&change.commit, origin) else {
                continue;
            };
            let digest = version.candidate.snapshot.digest();
            let is_recorded = recorded == Some(&version.recorded_as)
                || recorded_tree
                    .as_ref()
                    .is_some_and(|tree| *tree == tree_at(&change.commit));
            let base = Base {
                snapshot: version.candidate.snapshot,
                changes_since: Some(index),
                is_a_guess: false,
            };
            if digest == live.digest() || (is_recorded && self.ledger.rejection(digest).is_none()) {
                return base;
            }
            once_trusted.extend(
                trusted
                    .iter()
                    .rposition(|(one, _)| *one == digest)
                    .map(|when| (when, base)),
            );
        }
        let stored = |digest, is_a_guess| {
            let snapshot = self
                .workspace
                .store
                .snapshot(digest)
                .ok()?
                .without_link_targets();
            Some(Base {
                snapshot,
                changes_since: None,
                is_a_guess,
            })
        };
        // After a force-push, only the store has what was fetched before.
        let earlier = self.ledger.proposals.iter().filter(|one| {
            one.location.path == entry.path() && one.origin.is_some() && !one.is_edit
        });
        let last_fetched = earlier
            .rev()
            .find(|one| self.ledger.outcome(one.id).is_approval());
        (last_fetched.and_then(|proposal| stored(proposal.digest, false)))
            .or(once_trusted
                .into_iter()
                .max_by_key(|(when, _)| *when)
                .map(|(_, base)| base))
            .or_else(|| stored(trusted.first()?.0, true))
            .unwrap_or(Base {
                snapshot: live,
                changes_since: None,
                is_a_guess: true,
            })
    }
}
