//! Finds the files that differ between two snapshots, and pairs up the renamed ones.

use std::collections::BTreeSet;

use super::file_change::{FileChange, file_of, is_loaded};
use super::passages::{self, Page};
use super::{edits, known};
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
        let is_origin = |gone: &&String| {
            role_of(gone) == role_of(path) && is_rename(&old[*gone], entry, compare_texts)
        };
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
    mark_what_is_known(&mut changes);
    changes
}

fn mark_what_is_known(changes: &mut [FileChange]) {
    let pages: Vec<_> = changes.iter().map(pages_of).collect();
    let known = known::find(changes, &pages);
    // The pages borrow the texts, so the files are changed as copies, which share those.
    let mut marked = changes.to_vec();
    for ((change, known), pages) in marked.iter_mut().zip(known).zip(&pages) {
        change.known = known;
        change.edits = edits::of(change, pages.as_ref());
    }
    edits::fold_repeats(&mut marked);
    changes.swap_with_slice(&mut marked);
}

/// `None` unless both versions are Markdown.
fn pages_of(change: &FileChange) -> Option<[Page<'_>; 2]> {
    let texts = [&change.old_text, &change.new_text];
    let is_run = file_of(&change.new).is_some_and(|file| file.executable);
    let is_markdown = texts
        .iter()
        .all(|text| passages::is_markdown(&change.path, text));
    (is_markdown && !is_run).then(|| {
        let old = Page::of(texts[0], change.hunks.iter().map(|hunk| hunk.old.clone()));
        [
            old,
            Page::of(texts[1], change.hunks.iter().map(|hunk| hunk.new.clone())),
        ]
    })
}

/// Notes that become a script or a prompt have to be read as one, so that is no rename.
fn role_of(path: &str) -> (String, bool) {
    (item::content::extension(path), is_loaded(path))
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
