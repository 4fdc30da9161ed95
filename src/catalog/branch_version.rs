//! Chooses the trusted version that belongs to the git branch that is checked out. Branches and
//! worktrees share trust, so the latest trusted version may be another branch's.

use super::{Entry, Workspace};
use crate::item::ItemKind;
use crate::snapshot::{self, Digest, File, Hash, Snapshot};
use crate::store::Ledger;
use crate::store::records::Action;
use crate::sys::git::{self, Checkout, TreeFile};
use crate::tree;

/// How many of the commits that touch a skill are looked at.
const MAX_COMMITS: usize = 20;
const HEAD: &[&str] = &["HEAD"];
/// Selects every commit except stashes, since stashed edits count as uncommitted.
const ALL_COMMITS: [&[&str]; 2] = [&["--branches", "--remotes"], &["--walk-reflogs", "HEAD"]];

impl Entry {
    /// Makes `trusted` the version that an edit is compared with, and that a rejection restores.
    pub fn compare_with_checkout(&mut self, workspace: &Workspace, ledger: &Ledger) {
        let trusted = &ledger.lineage(&self.identity.lineage).trusted;
        // A plugin's and a config's snapshots are only part of what a commit has at their paths.
        if trusted.len() < 2 || matches!(self.kind(), ItemKind::Plugin | ItemKind::Config) {
            return;
        }
        let Some(checkout) = Checkout::containing(self.path()) else {
            return;
        };
        let stored = |(digest, _): &(Digest, _)| {
            let snapshot = workspace.store.snapshot(*digest).ok()?;
            Some((
                *digest,
                snapshot.without(&self.state).without_link_targets(),
            ))
        };
        let history = History {
            entry: self,
            checkout,
            versions: trusted.iter().rev().filter_map(stored).collect(),
        };
        self.trusted = history.version_for_branch(ledger).or(self.trusted);
    }
}

struct History<'a> {
    entry: &'a Entry,
    checkout: Checkout,
    /// The trusted versions, the latest first.
    versions: Vec<(Digest, Snapshot)>,
}

impl History<'_> {
    /// The trusted version nearest in the history of `HEAD`, unless an edit was approved here
    /// since and has not been committed.
    fn version_for_branch(&self, ledger: &Ledger) -> Option<Digest> {
        let approved = self.last_trusted_here(ledger);
        let Some(committed) = self.committed(HEAD).next() else {
            return approved;
        };
        let mut later = self.versions.iter().map(|version| version.0);
        let first = later.find(|digest| *digest == committed || Some(*digest) == approved);
        let is_uncommitted = |digest: &Digest| {
            let mut elsewhere = ALL_COMMITS.iter().flat_map(|start| self.committed(start));
            *digest != committed && !elsewhere.any(|other| other == *digest)
        };
        first.filter(is_uncommitted).or(Some(committed))
    }

    /// The version last trusted in this worktree, preferably on this branch. Another branch's
    /// counts too, since a new branch starts with the old one's files.
    fn last_trusted_here(&self, ledger: &Ledger) -> Option<Digest> {
        let is_trusted = |digest| self.versions.iter().any(|version| version.0 == digest);
        let concerns_these_roots = |action: &&Action| {
            action.location.path == self.entry.path() && action.trusts().is_some_and(is_trusted)
        };
        let actions = ledger.in_force().flat_map(|decision| &decision.actions);
        let here: Vec<&Action> = actions.filter(concerns_these_roots).collect();
        let branch = self.checkout.head();
        // Files that no commit has are the same on every branch.
        let is_tracked = !self.commits(HEAD).is_empty();
        let on_branch = here
            .iter()
            .find(|action| is_tracked && action.branch == branch);
        // An edit approved on another branch may still be in the working tree, unless it was
        // committed there.
        let is_carried_over = |action: &&&Action| match action.branch.as_deref() {
            Some(other) if is_tracked => {
                let ahead = format!("HEAD..refs/heads/{other}");
                self.commits(&[&ahead]).is_empty()
            }
            _ => true,
        };
        on_branch.or(here.first().filter(is_carried_over))?.trusts()
    }

    fn commits(&self, revisions: &[&str]) -> Vec<String> {
        (self.checkout).commits_touching(self.entry.path(), revisions, MAX_COMMITS)
    }

    /// The trusted versions that commits have, the newest commit first.
    fn committed(&self, revisions: &[&str]) -> impl Iterator<Item = Digest> {
        let commits = self.commits(revisions).into_iter();
        commits.filter_map(|commit| self.version_in(&commit))
    }

    /// The trusted version that has all of the commit's files. A version may also have files that
    /// git ignores, so the one with the fewest extra files is taken.
    fn version_in(&self, commit: &str) -> Option<Digest> {
        let mut files = tree::committed_files(&self.checkout, commit, self.entry.location());
        files.retain(|file| {
            !snapshot::is_within_any(&file.path, &self.entry.state)
                && !tree::is_by_product(&file.path, true, || file.bytes.clone(), |_| true)
        });
        let has_all = |(_, version): &&(Digest, Snapshot)| {
            !files.is_empty() && files.iter().all(|file| has_file(version, file))
        };
        let matching = self.versions.iter().filter(has_all);
        let closest = matching.min_by_key(|(_, version)| version.entries().len());
        closest.map(|(digest, _)| *digest)
    }
}

fn has_file(version: &Snapshot, committed: &TreeFile) -> bool {
    let Some(entry) = version.entries().get(&committed.path) else {
        return false;
    };
    let is_same = |file: &File| {
        file.hash == Hash::of(&committed.bytes)
            && file.executable == git::is_executable(&committed.mode)
    };
    match &entry.link {
        Some(target) => target.as_bytes() == committed.bytes,
        None => entry.file.as_ref().is_some_and(is_same),
    }
}
