//! Finds the files that differ between two snapshots, and pairs up the renamed ones.

use std::collections::BTreeSet;

use super::FileChange;
use crate::item;
use crate::snapshot::{Entry, Snapshot};

/// Past this many pairs of removed and added files, only exact renames are found.
const MAX_RENAME_PAIRS: usize = 400;

/// The changes from `old` to `new`, with `SKILL.md` first and dependencies last.
pub fn between(old: &Snapshot, new: &Snapshot) -> Vec<FileChange> {
    let (old, new) = (old.entries(), new.entries());
    let mut removed: Vec<&String> = old.keys().filter(|path| !new.contains_key(*path)).collect();
    let added = new.keys().filter(|path| !old.contains_key(*path)).count();
    let compare_texts = removed.len() * added <= MAX_RENAME_PAIRS;
    let mut changes = Vec::new();
    for (path, entry) in new {
        let is_origin = |gone: &&String| is_rename(&old[*gone], entry, compare_texts);
        let origin = match old.get(path) {
            Some(before) if before == entry => continue,
            Some(_) => None,
            None => removed.iter().position(is_origin),
        };
        let renamed_from = origin.map(|index| removed.remove(index).clone());
        let before = old.get(renamed_from.as_ref().unwrap_or(path));
        changes.push(FileChange::new(path, renamed_from, before, Some(entry)));
    }
    for path in removed {
        changes.push(FileChange::new(path, None, old.get(path), None));
    }
    changes.sort_by_cached_key(|change| {
        let is_main_file = item::is_main_file(&change.path);
        let is_dependency = crate::tree::dependency_folder(&change.path).is_some();
        (!is_main_file, is_dependency, change.path.clone())
    });
    changes
}

/// Whether the two have the same bytes, or share at least 60% of their lines.
fn is_rename(gone: &Entry, added: &Entry, compare_texts: bool) -> bool {
    let (Some(old), Some(new)) = (&gone.file, &added.file) else {
        return false;
    };
    if old.hash == new.hash {
        return old.size > 0;
    }
    let Some((old, new)) = compare_texts.then(|| old.text().zip(new.text())).flatten() else {
        return false;
    };
    let (old, new): (BTreeSet<&str>, BTreeSet<&str>) =
        (old.lines().collect(), new.lines().collect());
    old.intersection(&new).count() * 10 >= old.len().max(new.len()).max(3) * 6
}
