//! Three-way merge of a proposal with a skill that moved on since it was made.

use std::collections::BTreeSet;

use crate::snapshot::{Entries, Entry, File, Snapshot};

const DISK_MARKER: &str = "<<<<<<< on disk";
const EDIT_MARKER: &str = "<<<<<<< your edit";
const PROPOSED_MARKER: &str = ">>>>>>> proposed";

pub struct Merged {
    pub snapshot: Snapshot,
    /// A note for each conflict that was settled by picking a side, since markers cannot show it.
    pub choices: Vec<String>,
}

pub fn three_way(base: &Snapshot, disk: &Snapshot, proposed: &Snapshot) -> Merged {
    merge(base, disk, proposed, DISK_MARKER)
}

/// Repeats in `proposed` the edits that a reviewer made to `original`.
pub fn with_edits(original: &Snapshot, edited: &Snapshot, proposed: &Snapshot) -> Merged {
    merge(original, edited, proposed, EDIT_MARKER)
}

fn merge(base: &Snapshot, disk: &Snapshot, proposed: &Snapshot, marker: &str) -> Merged {
    let sides = [base, disk, proposed].map(Snapshot::entries);
    let paths: BTreeSet<&String> = sides.iter().flat_map(|side| side.keys()).collect();
    let mut entries = Entries::new();
    let mut choices = Vec::new();
    for path in paths {
        let merged = match sides.map(|side| side.get(path)) {
            [base, disk, proposed] if disk == base || disk == proposed => proposed.cloned(),
            [base, disk, proposed] if proposed == base => disk.cloned(),
            [base, Some(disk), Some(proposed)] => {
                merge_text(base, disk, proposed, marker).or_else(|| {
                    choices.push(format!(
                        "{path} changed on both sides and is not text; the proposed one replaces it"
                    ));
                    Some(proposed.clone())
                })
            }
            [_, disk, proposed] => {
                choices.push(format!(
                    "{path} was removed on one side and edited on the other; the edit stays"
                ));
                disk.or(proposed).cloned()
            }
        };
        entries.extend(merged.map(|entry| (path.clone(), entry)));
    }
    let also_folders: BTreeSet<String> = entries
        .keys()
        .flat_map(|path| crate::snapshot::ancestors(path))
        .filter(|folder| entries.contains_key(*folder))
        .map(String::from)
        .collect();
    for path in also_folders {
        choices.push(format!(
            "{path} is a file on one side and a folder on the other; the folder stays"
        ));
        entries.remove(&path);
    }
    Merged {
        snapshot: Snapshot::new(entries),
        choices,
    }
}

fn merge_text(base: Option<&Entry>, disk: &Entry, proposed: &Entry, marker: &str) -> Option<Entry> {
    fn text_of(entry: &Entry) -> Option<(&str, bool)> {
        let file = entry.file.as_ref()?;
        let bytes = file
            .scannable()
            .filter(|bytes| crate::text::looks_like_text(bytes))?;
        Some((std::str::from_utf8(bytes).ok()?, file.executable))
    }
    let (base, disk, proposed) = (
        base.and_then(text_of).unwrap_or_default(),
        text_of(disk)?,
        text_of(proposed)?,
    );
    let text = diffy::MergeOptions::new()
        .set_conflict_style(diffy::ConflictStyle::Merge)
        .merge(base.0, disk.0, proposed.0)
        .unwrap_or_else(|marked| {
            marked
                .replace("<<<<<<< ours", marker)
                .replace(">>>>>>> theirs", PROPOSED_MARKER)
        });
    let executable = if disk.1 == base.1 { proposed.1 } else { disk.1 };
    Some(Entry::file(File::new(text.into_bytes(), executable)))
}

/// The files that still hold our conflict markers.
pub fn conflicts(snapshot: &Snapshot) -> Vec<String> {
    let is_marker =
        |line: &str| [DISK_MARKER, EDIT_MARKER].contains(&line) || line.ends_with(PROPOSED_MARKER);
    let is_marked = |file: &File| file.text().is_some_and(|text| text.lines().any(is_marker));
    snapshot
        .files()
        .filter(|(_, file)| is_marked(file))
        .map(|(path, _)| path.into())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge(sides: [&[(&str, &str)]; 3]) -> Merged {
        let [base, disk, proposed] = sides.map(Snapshot::of_texts);
        three_way(&base, &disk, &proposed)
    }

    #[test]
    fn separate_edits_are_both_kept() {
        let merged = merge([
            &[("a", "1\n2\n3\n4\n5\n"), ("old", "x")],
            &[("a", "one\n2\n3\n4\n5\n"), ("old", "x"), ("mine", "m")],
            &[("a", "1\n2\n3\n4\nfive\n")],
        ]);
        let expected = Snapshot::of_texts(&[("a", "one\n2\n3\n4\nfive\n"), ("mine", "m")]);
        assert_eq!(merged.snapshot.entries(), expected.entries());
        assert!(merged.choices.is_empty() && conflicts(&merged.snapshot).is_empty());
    }

    #[test]
    fn a_clash_is_marked_or_stated() {
        let merged = merge([
            &[("a", "1\n"), ("b", "1\n")],
            &[("a", "2\n"), ("b", "2\n"), ("c", "file")],
            &[("a", "3\n"), ("c/d", "below")],
        ]);
        assert_eq!(conflicts(&merged.snapshot), ["a"]);
        assert_eq!(
            merged.snapshot.entries().keys().collect::<Vec<_>>(),
            ["a", "b", "c/d"]
        );
        assert_eq!(merged.choices.len(), 2);
    }
}
