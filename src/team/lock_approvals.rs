//! Looks up a skill's approval in its repository's lock. That is shown to the reviewer, and gives
//! no trust by itself.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::covered::Covered;
use super::lock::{self, Approval, Lock};
use crate::catalog::{Entry, Status, Workspace};
use crate::error::Result;
use crate::sys::git::Checkout;

/// A cache of each folder's lock. An unreadable lock approves nothing.
#[derive(Default)]
pub struct Locks {
    covered: BTreeMap<PathBuf, Covered>,
    by_folder: BTreeMap<PathBuf, Result<Option<Lock>>>,
    /// For a folder that holds skills, the folders at or above it that have a lock for them.
    above: HashMap<PathBuf, Vec<PathBuf>>,
}

impl Locks {
    /// The lock's approval of exactly the version in `entry`, if it has one.
    pub fn approval_of(&mut self, workspace: &Workspace, entry: &Entry) -> Option<Approval> {
        if !matches!(entry.status, Status::New | Status::Changed) || workspace.since.is_some() {
            return None;
        }
        // A skill must not approve itself, so a lock inside it counts only if the skill is the
        // project.
        let is_project = entry.summary.is_repository || entry.path() == workspace.env.cwd;
        let start = if is_project {
            entry.path()
        } else {
            entry.path().parent()?
        };
        if !self.above.contains_key(start) {
            let folders = self.read_above(workspace, start);
            self.above.insert(start.into(), folders);
        }
        let folders = self.above[start].clone();
        folders
            .iter()
            .find_map(|folder| self.approval_in(folder, workspace, entry))
    }

    fn read_above(&mut self, workspace: &Workspace, start: &Path) -> Vec<PathBuf> {
        let top = Checkout::containing(start).map(|checkout| checkout.top);
        let top = top.as_ref().unwrap_or(&workspace.env.cwd);
        let folders = start
            .ancestors()
            .take_while(|folder| folder.starts_with(top));
        let has_lock = |folder: &PathBuf| {
            let read = self.by_folder.entry(folder.clone());
            matches!(read.or_insert_with(|| Lock::read(folder)), Ok(Some(_)))
        };
        folders.map(PathBuf::from).filter(has_lock).collect()
    }

    /// A warning for each lock that was consulted and could not be read.
    pub fn warnings(&self, workspace: &Workspace) -> Vec<String> {
        let warning = |(folder, lock): (&PathBuf, &Result<_>)| {
            let problem = &lock.as_ref().err()?.message;
            let path = workspace.env.shorten(&folder.join(lock::FILE));
            Some(format!(
                "Nothing is adopted from {path}, which cannot be read: {problem}."
            ))
        };
        self.by_folder.iter().filter_map(warning).collect()
    }

    fn approval_in(
        &mut self,
        folder: &Path,
        workspace: &Workspace,
        entry: &Entry,
    ) -> Option<Approval> {
        let lock = self.by_folder[folder].as_ref().ok()?.as_ref()?;
        let key = lock::key_of(entry, folder)?;
        let locked = lock.items.get(&key)?;
        let covered = self
            .covered
            .entry(folder.into())
            .or_insert_with(|| Covered::for_lock_in(folder));
        let digest = covered
            .digest(workspace, entry, &key, Some(locked))
            .ok()??;
        (locked.digest == digest).then(|| locked.trust.clone())
    }
}
