//! `skillvet verify`: compares the skills on disk with a lock. It does not use the store.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::clone_differences::CloneDifferences;
use super::covered::Covered;
use super::lock::{self, Fingerprint, Links, Lock, Locked, is_in_current_roots};
use crate::catalog::{Entry, Status, Workspace};
use crate::error::{Code, Result};
use crate::item::ItemKind;
use crate::scan::Capabilities;
use crate::sys::fs;
use crate::sys::git::Checkout;

#[derive(Debug, Default)]
pub struct Verification {
    pub matching: Vec<ItemKind>,
    pub differences: Vec<Difference>,
    /// The items of kinds that the lock does not cover, by key.
    pub unchecked: Vec<(String, ItemKind)>,
    /// The items that cannot be compared in this checkout, each with the reason.
    pub local: Vec<(String, ItemKind, &'static str)>,
    /// What changed in the lock or its list of signers without a signer's commit.
    pub unsigned: Vec<String>,
    /// The revision's lock covers kinds that the one in the working tree has dropped.
    pub has_lost_coverage: bool,
}

#[derive(Debug)]
pub struct Difference {
    pub kind: ItemKind,
    pub key: String,
    pub path: PathBuf,
    /// New, changed or missing.
    pub status: Status,
    /// Each file or link that differs, and how.
    pub files: Vec<(String, Change)>,
    pub gained: Capabilities,
    /// All or part of it lies in a submodule that is not checked out.
    pub is_in_empty_submodule: bool,
}

/// How one file or link differs from the lock.
#[derive(Debug, Clone, Copy, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Added,
    Removed,
    Modified,
    LineEndings,
    ExecutableBit,
    LineEndingsAndExecutableBit,
    Linked,
    Unlinked,
}

impl Verification {
    /// A sparse checkout is its user's choice. An empty submodule is no excuse, since a pull request
    /// could put a skill into one.
    fn excuse_sparse_files(&mut self, lock: &Lock, folder: &Path, git: &mut CloneDifferences) {
        let checkout = Checkout::containing(folder);
        for mut difference in std::mem::take(&mut self.differences) {
            let path = lock::path_of(folder, &difference.key);
            let is_left_out = |(file, change): &(String, Change)| match change {
                Change::Removed => git.is_omitted(&lock::path_of(&path, file)),
                Change::Unlinked => git.is_omitted(&lock::path_of(folder, file)),
                _ => false,
            };
            let is_omitted = match difference.status {
                Status::Changed => {
                    !difference.files.is_empty() && difference.files.iter().all(is_left_out)
                }
                status => status == Status::Missing && git.is_omitted(&path),
            };
            let files = lock
                .items
                .get(&difference.key)
                .into_iter()
                .flat_map(|locked| locked.files.keys());
            let mut paths = files.map(|file| fs::resolve(&lock::path_of(&path, file)));
            difference.is_in_empty_submodule = is_omitted
                && checkout
                    .as_ref()
                    .is_some_and(|checkout| paths.any(|path| checkout.has_in_submodule(&path)));
            match is_omitted && !difference.is_in_empty_submodule {
                true => self.local.push((
                    difference.key,
                    difference.kind,
                    "this sparse checkout lacks all or part of it",
                )),
                false => self.differences.push(difference),
            }
        }
    }

    pub fn passes(&self) -> bool {
        self.differences.is_empty() && self.unsigned.is_empty() && !self.has_lost_coverage
    }
}

pub fn compare(workspace: &Workspace, lock: &Lock, entries: &[Entry]) -> Result<Verification> {
    let folder = fs::real_path(&workspace.env.cwd);
    let mut verified = Verification::default();
    let mut expected: BTreeSet<&String> = lock.items.keys().collect();
    let links = Links::for_current_roots(workspace, &folder);
    let (mut git, covered) = (
        CloneDifferences::below(&folder),
        Covered::for_lock_in(&folder),
    );
    for entry in entries {
        let key = lock::key_of(entry, &folder).ok_or_else(|| outside_error(entry.path()))?;
        if !lock.covers(entry.kind()) {
            verified.unchecked.push((key, entry.kind()));
            continue;
        }
        expected.remove(&key);
        let locked = lock.items.get(&key);
        let mut linked = links.to(entry, &key);
        let is_locked = |link: &String| locked.is_some_and(|locked| locked.links.contains(link));
        linked.retain(|link| is_locked(link) || !git.is_ignored(&lock::path_of(&folder, link)));
        let relinked = locked.map(|locked| link_changes(workspace, locked, &linked));
        let is_ignored = locked.is_none() && git.is_ignored(&lock::path_of(&folder, &key));
        if is_ignored {
            verified.local.push((key, entry.kind(), "git ignores it"));
            continue;
        }
        match difference(
            workspace,
            &covered,
            entry,
            locked,
            relinked.unwrap_or_default(),
            key,
        )? {
            Some(difference) => verified.differences.push(difference),
            None => verified.matching.push(entry.kind()),
        }
    }
    expected.retain(|key| {
        let mut paths = lock.items[*key].links.iter().chain([*key]);
        paths.any(|path| is_in_current_roots(workspace, &folder, path))
    });
    verified
        .differences
        .extend(expected.into_iter().map(|key| Difference {
            kind: lock.items[key].kind,
            key: key.clone(),
            path: lock::path_of(&folder, key),
            status: Status::Missing,
            files: Vec::new(),
            gained: Capabilities::default(),
            is_in_empty_submodule: false,
        }));
    verified.excuse_sparse_files(lock, &folder, &mut git);
    verified
        .differences
        .sort_by(|one, other| one.key.cmp(&other.key));
    Ok(verified)
}

fn outside_error(path: &Path) -> crate::error::Error {
    let problem = "is outside the working directory; run `verify` in the folder that has the lock";
    Code::Usage.because(format!("{} {problem}", path.display()))
}

fn difference(
    workspace: &Workspace,
    covered: &Covered,
    entry: &Entry,
    locked: Option<&Locked>,
    links: Vec<(String, Change)>,
    key: String,
) -> Result<Option<Difference>> {
    let digest = covered.digest(workspace, entry, &key, locked)?;
    let is_same = locked.is_some_and(|locked| Some(locked.digest) == digest);
    if is_same && links.is_empty() && entry.summary.why_incomplete.is_none() {
        return Ok(None);
    }
    let (status, old_files, could) = match locked {
        Some(locked) => (Status::Changed, &locked.files, &locked.can),
        None => (Status::New, &BTreeMap::new(), &Capabilities::default()),
    };
    let snapshot = covered.snapshot(entry, &key, &*workspace.snapshot_of(entry)?, locked);
    let new_files = Fingerprint::of_each(&snapshot);
    let paths: BTreeSet<&String> = old_files.keys().chain(new_files.keys()).collect();
    let changed = |path: &String| {
        let change = how_it_differs(old_files.get(path), new_files.get(path))?;
        Some((path.clone(), change))
    };
    Ok(Some(Difference {
        kind: entry.kind(),
        key,
        path: entry.path().into(),
        status,
        files: paths.into_iter().filter_map(changed).chain(links).collect(),
        gained: workspace
            .scan(&snapshot, &entry.installation)
            .capabilities
            .without_links()
            .minus(could),
        is_in_empty_submodule: false,
    }))
}

fn link_changes(
    workspace: &Workspace,
    locked: &Locked,
    now: &BTreeSet<String>,
) -> Vec<(String, Change)> {
    let folder = fs::real_path(&workspace.env.cwd);
    let added = now
        .difference(&locked.links)
        .map(|link| (link.clone(), Change::Linked));
    let gone = locked
        .links
        .difference(now)
        .filter(|link| is_in_current_roots(workspace, &folder, link));
    added
        .chain(gone.map(|link| (link.clone(), Change::Unlinked)))
        .collect()
}

fn how_it_differs(old: Option<&Fingerprint>, new: Option<&Fingerprint>) -> Option<Change> {
    let Some((old, new)) = old.zip(new) else {
        return Some(if old.is_some() {
            Change::Removed
        } else {
            Change::Added
        });
    };
    if !old.has_text_of(new) {
        return Some(Change::Modified);
    }
    match (old.sha256 != new.sha256, old.executable != new.executable) {
        (true, true) => Some(Change::LineEndingsAndExecutableBit),
        (true, false) => Some(Change::LineEndings),
        (false, true) => Some(Change::ExecutableBit),
        (false, false) => None,
    }
}
