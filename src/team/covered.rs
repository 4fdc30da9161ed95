//! An item as the lock has it, which must be the same in every clone.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::lock::{FILE, Locked, TOP};
use crate::catalog::{Entry, Workspace, secrets};
use crate::error::Result;
use crate::item::{ItemKind, marketplace};
use crate::snapshot::{Digest, Snapshot};
use crate::sys::git::Checkout;
use crate::sys::{fs, platform};

pub struct Covered {
    /// The execute bits in git's index, if the disk has none of its own.
    in_git: Option<HashMap<PathBuf, bool>>,
}

impl Covered {
    pub fn for_lock_in(folder: &Path) -> Covered {
        let checkout = Checkout::containing(folder);
        let is_executable = |file: &Path| {
            file.metadata()
                .is_ok_and(|found| platform::is_executable(&found))
        };
        // WSL shows every file on a Windows drive as executable, even these two.
        let shows_head = checkout
            .as_ref()
            .is_some_and(|checkout| is_executable(&checkout.git_dir.join("HEAD")));
        let lacks_bits = !platform::HAS_EXECUTE_BIT || shows_head;
        if !lacks_bits && !is_executable(&folder.join(FILE)) {
            return Covered { in_git: None };
        }
        let in_git = checkout
            .map(|checkout| checkout.execute_bits())
            .unwrap_or_default();
        // A commit could make the lock executable, but then the index says so too.
        let is_committed = in_git.get(&folder.join(FILE)) == Some(&true);
        Covered {
            in_git: (lacks_bits || !is_committed).then_some(in_git),
        }
    }

    /// Everything but the lock file, which cannot hold its own hash, and the hashes of a config's
    /// secrets. An execute bit that the disk lacks comes from git, or else from `locked`.
    pub fn snapshot(
        &self,
        entry: &Entry,
        key: &str,
        snapshot: &Snapshot,
        locked: Option<&Locked>,
    ) -> Snapshot {
        let covered = match entry.kind() {
            ItemKind::Config => return secrets::names_only(snapshot),
            _ if key == TOP => snapshot.without(&[FILE.into()]),
            _ => snapshot.clone(),
        };
        let Some(in_git) = &self.in_git else {
            return covered;
        };
        let mut entries = covered.entries().clone();
        for (path, its) in entries
            .iter_mut()
            .filter(|(path, _)| *path != marketplace::ENTRY_FILE)
        {
            let in_lock = locked.and_then(|locked| Some(&locked.files.get(path)?.executable));
            let bit = in_git
                .get(&fs::real_path(&entry.file_path(path)))
                .or(in_lock);
            if let Some(file) = &mut its.file {
                file.executable = bit == Some(&true);
            }
        }
        Snapshot::new(entries)
    }

    /// An item is read again only if this differs from its own digest.
    pub fn digest(
        &self,
        workspace: &Workspace,
        entry: &Entry,
        key: &str,
        locked: Option<&Locked>,
    ) -> Result<Option<Digest>> {
        let may_differ = key == TOP
            || entry.kind() == ItemKind::Config
            || (self.in_git.is_some() && entry.on_disk().is_some());
        match may_differ {
            true => Ok(Some(
                self.snapshot(entry, key, &*workspace.snapshot_of(entry)?, locked)
                    .digest(),
            )),
            false => Ok(entry.digest()),
        }
    }
}
