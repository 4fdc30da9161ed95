//! What a repository's lock says about a skill. It is shown to the reviewer, and decides nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::lock::{self, Approval, Lock};
use crate::catalog::{Entry, Status, Workspace};
use crate::error::Result;
use crate::sys::git::Checkout;

/// Each folder's lock, read once. One that cannot be read vouches for nothing.
#[derive(Default)]
pub struct Locks(BTreeMap<PathBuf, Result<Option<Lock>>>);

impl Locks {
    /// Who vouches for the very bytes that wait in `entry`.
    pub fn approval_of(&mut self, workspace: &Workspace, entry: &Entry) -> Option<Approval> {
        if !matches!(entry.status, Status::New | Status::Changed) || workspace.since.is_some() {
            return None;
        }
        let top = Checkout::containing(entry.path()).map(|checkout| checkout.top);
        let top = top.as_ref().unwrap_or(&workspace.env.cwd);
        let folders = entry.path().ancestors();
        let mut folders = folders.take_while(|folder| folder.starts_with(top));
        // A lock that came inside a skill is that skill's own word.
        let is_not_inside = |folder: &Path| folder != entry.path() || folder == top;
        folders.find_map(|folder| {
            is_not_inside(folder).then(|| self.approval_in(folder, workspace, entry))?
        })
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
        self.0.iter().filter_map(warning).collect()
    }

    fn approval_in(
        &mut self,
        folder: &Path,
        workspace: &Workspace,
        entry: &Entry,
    ) -> Option<Approval> {
        let read = self.0.entry(folder.into());
        let lock = read.or_insert_with(|| Lock::read(folder));
        let lock = lock.as_ref().ok()?.as_ref()?;
        let key = lock::key_of(entry, folder)?;
        let locked = lock.skills.get(&key)?;
        let digest = lock::covered_digest(workspace, entry, &key).ok()??;
        (locked.digest == digest).then(|| locked.trust.clone())
    }
}
