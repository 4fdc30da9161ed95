//! Names each edit by its content, so that the same edit in many files is read once.

use std::collections::{BTreeMap, HashMap};

use super::file_change::{FileChange, is_loaded};
use super::passages::Page;
use crate::item::content::{self, Language};
use crate::snapshot::Hash;

/// What a line of code does depends on the lines around it, so that many must be equal too.
const CODE_CONTEXT: usize = 3;

/// The hash of each hunk that is wholly to be read, by its index.
pub fn of(file: &FileChange, pages: Option<&[Page; 2]>) -> BTreeMap<usize, Hash> {
    let (old, new): (Vec<&str>, Vec<&str>) = (
        file.old_text.lines().collect(),
        file.new_text.lines().collect(),
    );
    let context = match Language::of_file(&file.path, &file.new_text) {
        Language::Data => 0,
        _ if pages.is_some() => 0,
        _ => CODE_CONTEXT,
    };
    let mut edits = BTreeMap::new();
    for (index, hunk) in file.hunks.iter().enumerate() {
        let (gone, added) = (&old[hunk.old.clone()], &new[hunk.new.clone()]);
        let has_words = gone
            .iter()
            .chain(added)
            .any(|line| line.contains(char::is_alphanumeric));
        if !has_words || file.lines_to_read_in(hunk) < gone.len() + added.len() {
            continue;
        }
        let around =
            hunk.new.start.saturating_sub(context)..(hunk.new.end + context).min(new.len());
        let place = (
            content::extension(&file.path),
            is_loaded(&file.path),
            file.new.is_some(),
            pages.map(|[_, page]| &page.contexts[hunk.new.clone()]),
        );
        edits.insert(
            index,
            Hash::of(format!("{:?}", (place, gone, added, &new[around])).as_bytes()),
        );
    }
    edits
}

/// Folds each edit that an earlier file has too.
pub fn fold_repeats(files: &mut [FileChange]) {
    let mut first_seen: HashMap<Hash, String> = HashMap::new();
    for file in files {
        file.fold_edits(|edit| first_seen.get(&edit).cloned());
        for edit in file.edits.values() {
            first_seen.entry(*edit).or_insert_with(|| file.path.clone());
        }
    }
}
