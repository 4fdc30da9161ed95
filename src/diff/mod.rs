//! What differs between two snapshots, file by file and hunk by hunk.

pub mod merge;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use similar::{Algorithm, DiffTag};

use crate::snapshot::{Entries, Entry, File, Snapshot};
use crate::text::{self, human, invisible};

/// Past this many differing lines a file is shown as replaced whole; a finer diff is quadratic.
const MAX_COMPARED_LINES: usize = 40_000;
/// Past this many pairs of removed and added files, only exact renames are found.
const MAX_RENAME_PAIRS: usize = 400;

/// Lines `old` became lines `new`, both counted from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: String,
    pub renamed_from: Option<String>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    /// Empty for a side that is absent or not text.
    pub old_text: String,
    pub new_text: String,
    pub hunks: Vec<Hunk>,
}

/// A change that the reviewer left out: one hunk of a file, or all of it.
pub type Omission = (String, Option<usize>);

fn file_of(entry: &Option<Entry>) -> Option<&File> {
    entry.as_ref()?.file.as_ref()
}

/// The changes from `old` to `new`, with `SKILL.md` first and dependencies last.
pub fn between(old: &Snapshot, new: &Snapshot) -> Vec<FileChange> {
    let (old, new) = (old.entries(), new.entries());
    let mut removed: Vec<&String> = old.keys().filter(|path| !new.contains_key(*path)).collect();
    let added = new.keys().filter(|path| !old.contains_key(*path)).count();
    let compare_texts = removed.len() * added <= MAX_RENAME_PAIRS;
    let mut changes = Vec::new();
    for (path, entry) in new
        .iter()
        .filter(|(path, entry)| old.get(*path) != Some(entry))
    {
        let origin = match old.contains_key(path) {
            true => None,
            false => removed
                .iter()
                .position(|gone| is_rename(&old[*gone], entry, compare_texts)),
        };
        let renamed_from = origin.map(|index| removed.remove(index).clone());
        let before = old.get(renamed_from.as_ref().unwrap_or(path));
        changes.push(FileChange::new(path, renamed_from, before, Some(entry)));
    }
    changes.extend(
        removed
            .into_iter()
            .map(|path| FileChange::new(path, None, old.get(path), None)),
    );
    changes.sort_by_cached_key(|change| {
        let is_dependency = crate::tree::dependency_folder(&change.path).is_some();
        (
            !change.path.eq_ignore_ascii_case("SKILL.md"),
            is_dependency,
            change.path.clone(),
        )
    });
    changes
}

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

/// Lines with their endings.
pub fn lines_of(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Line endings are left out of the comparison and stated in words, so that a conversion to CRLF
/// cannot bury a real edit.
fn hunks_between(old: &str, new: &str) -> Vec<Hunk> {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let mut surplus: HashMap<&str, isize> = HashMap::new();
    old.iter()
        .for_each(|line| *surplus.entry(line).or_default() += 1);
    new.iter()
        .for_each(|line| *surplus.entry(line).or_default() -= 1);
    if surplus
        .values()
        .map(|count| count.unsigned_abs())
        .sum::<usize>()
        > MAX_COMPARED_LINES
    {
        return vec![Hunk {
            old: 0..old.len(),
            new: 0..new.len(),
        }];
    }
    let mut hunks: Vec<Hunk> = Vec::new();
    let mut at = (0, 0);
    for operation in similar::capture_diff_slices(Algorithm::Patience, &old, &new) {
        let end = (
            at.0 + operation.old_range().len(),
            at.1 + operation.new_range().len(),
        );
        match hunks.last_mut() {
            _ if operation.tag() == DiffTag::Equal => {}
            Some(last) if (last.old.end, last.new.end) == at => (last.old.end, last.new.end) = end,
            _ => hunks.push(Hunk {
                old: at.0..end.0,
                new: at.1..end.1,
            }),
        }
        at = end;
    }
    hunks
}

impl FileChange {
    fn new(
        path: &str,
        renamed_from: Option<String>,
        old: Option<&Entry>,
        new: Option<&Entry>,
    ) -> Self {
        let (old, new) = (old.cloned(), new.cloned());
        let text_of = |entry| file_of(entry).and_then(File::text).unwrap_or_default();
        let (old_text, new_text) = (text_of(&old), text_of(&new));
        let hunks = hunks_between(&old_text, &new_text);
        FileChange {
            path: path.into(),
            renamed_from,
            old,
            new,
            old_text,
            new_text,
            hunks,
        }
    }

    pub fn verb(&self) -> &'static str {
        match (&self.old, &self.new, &self.renamed_from) {
            (None, ..) => "added",
            (_, None, _) => "removed",
            (.., Some(_)) => "renamed",
            _ => "modified",
        }
    }

    pub fn lines_added(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.new.len()).sum()
    }

    pub fn lines_removed(&self) -> usize {
        self.hunks.iter().map(|hunk| hunk.old.len()).sum()
    }

    /// Whether single hunks can be left out: only where text maps back to bytes exactly.
    pub fn can_split(&self) -> bool {
        let is_plain = |entry: &Option<Entry>, text: &str| {
            entry.as_ref().is_some_and(|entry| entry.link.is_none())
                && file_of(entry).and_then(File::scannable) == Some(text.as_bytes())
        };
        is_plain(&self.old, &self.old_text) && is_plain(&self.new, &self.new_text)
    }

    /// Everything about the change that a line diff does not show.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        remarks.extend(
            self.renamed_from
                .iter()
                .map(|from| format!("renamed from {from}")),
        );
        let link_of = |entry: &Option<Entry>| entry.as_ref()?.link.clone();
        match (link_of(&self.old), link_of(&self.new)) {
            (None, None) => {}
            (None, Some(to)) => remarks.push(format!("now a link to {to}")),
            (Some(from), None) => remarks.push(format!("was a link to {from}")),
            (Some(from), Some(to)) if from == to => {
                remarks.push(format!("changed behind its link to {to}"))
            }
            (Some(from), Some(to)) => {
                remarks.push(format!("the link now leads to {to}, not {from}"))
            }
        }
        let unread = self.new.as_ref().and_then(|entry| entry.unread.as_ref());
        remarks.extend(unread.map(|cause| format!("cannot be read: {cause}")));

        let (old, new) = (file_of(&self.old), file_of(&self.new));
        match (
            old.is_some_and(|file| file.executable),
            new.map(|file| file.executable),
        ) {
            (false, Some(true)) => remarks.push("now executable".into()),
            (true, Some(false)) => remarks.push("no longer executable".into()),
            _ => {}
        }
        if old.map(|file| file.hash) != new.map(|file| file.hash) {
            remarks.extend(self.content_remarks(old, new));
            remarks.extend(new.and_then(raw_bytes_remark));
        }
        remarks
    }

    fn content_remarks(&self, old: Option<&File>, new: Option<&File>) -> Vec<String> {
        let is_opaque = |file: &File| !file.scannable().is_some_and(text::looks_like_text);
        if let Some(opaque) = new.into_iter().chain(old).find(|file| is_opaque(file)) {
            let describe =
                |file: &File| format!("{}, sha256 {}", human::size(file.size), file.hash.short(12));
            let sides: Vec<String> = old.into_iter().chain(new).map(describe).collect();
            let what = if opaque.scannable().is_some() {
                "binary"
            } else {
                "too large to show"
            };
            return vec![format!("{what}: {}", sides.join(" → "))];
        }
        let (Some(old), Some(new)) = (old, new) else {
            let is_empty = self.hunks.is_empty();
            return is_empty
                .then(|| "an empty file".to_string())
                .into_iter()
                .collect();
        };
        let only = if self.hunks.is_empty() { "only " } else { "" };
        let mut remarks = Vec::new();
        let encoding = |file: &File| text::decode(file.scannable().unwrap_or_default()).encoding;
        if encoding(old) != encoding(new) {
            remarks.push(format!("{only}the encoding changed"));
        }
        let (before, after) = (line_endings(&self.old_text), line_endings(&self.new_text));
        if before != after {
            remarks.push(format!(
                "{only}line endings changed, from {before} to {after}"
            ));
        } else if self.hunks.is_empty() && remarks.is_empty() {
            remarks.push("only line endings changed".into());
        }
        let seen = |text: &str| text.replace(|c| invisible::kind_of(c).is_some(), "");
        if !self.hunks.is_empty() && seen(&self.old_text) == seen(&self.new_text) {
            remarks.push("only invisible characters changed".into());
        } else if !self.hunks.is_empty()
            && text::one_line(&self.old_text) == text::one_line(&self.new_text)
        {
            remarks.push("only white space changed".into());
        }
        remarks
    }

    /// The new text, with the old lines back where a hunk is left out.
    fn text_without(&self, is_omitted: impl Fn(usize) -> bool) -> String {
        let (old, new) = (lines_of(&self.old_text), lines_of(&self.new_text));
        let mut lines: Vec<&str> = Vec::new();
        let mut done = 0;
        for (_, hunk) in self
            .hunks
            .iter()
            .enumerate()
            .filter(|(index, _)| is_omitted(*index))
        {
            lines.extend(&new[done..hunk.new.start]);
            lines.extend(&old[hunk.old.clone()]);
            done = hunk.new.end;
        }
        lines.extend(&new[done..]);
        let mut text = String::new();
        for line in lines {
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            text.push_str(line);
        }
        text
    }
}

/// Said outside the text, where no file can forge it.
fn raw_bytes_remark(file: &File) -> Option<String> {
    let bytes = file.scannable().filter(|bytes| text::is_utf16(bytes))?;
    let line = text::Shown::of(bytes).raw_from?;
    Some(format!(
        "starts as UTF-16, which a shell ignores; its raw bytes follow from line {line}"
    ))
}

fn line_endings(text: &str) -> &'static str {
    match text.matches("\r\n").count() {
        0 => "LF",
        crlf if crlf == text.matches('\n').count() => "CRLF",
        _ => "mixed",
    }
}

/// `new`, as it would be without the omitted changes.
pub fn apply_except(
    new: &Snapshot,
    changes: &[FileChange],
    omitted: &BTreeSet<Omission>,
) -> Snapshot {
    let mut entries: Entries = new.entries().clone();
    for change in changes {
        let is_omitted = |hunk| omitted.contains(&(change.path.clone(), hunk));
        if is_omitted(None) {
            entries.remove(&change.path);
            let path = change.renamed_from.as_ref().unwrap_or(&change.path);
            entries.extend(change.old.clone().map(|old| (path.clone(), old)));
        } else if change.can_split() && (0..change.hunks.len()).any(|hunk| is_omitted(Some(hunk))) {
            let text = change.text_without(|hunk| is_omitted(Some(hunk)));
            let executable = file_of(&change.new).is_some_and(|file| file.executable);
            entries.insert(
                change.path.clone(),
                Entry::file(File::new(text.into_bytes(), executable)),
            );
        }
    }
    Snapshot::new(entries)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn remarks(old: Entry, new: Entry) -> Vec<String> {
        let snapshot = |entry| Snapshot::new(Entries::from([("a".to_string(), entry)]));
        between(&snapshot(old), &snapshot(new))[0].remarks()
    }

    fn plain(text: &str) -> Entry {
        Entry::file(File::new(text.as_bytes(), false))
    }

    #[test]
    fn what_a_line_diff_cannot_show_is_said_in_words() {
        let executable = Entry::file(File::new(*b"a\n", true));
        assert_eq!(remarks(plain("a\n"), executable), ["now executable"]);
        assert_eq!(remarks(plain("a\n"), Entry::link("b")), ["now a link to b"]);
        assert_eq!(
            remarks(plain("a\n"), plain("a\r\n")),
            ["only line endings changed, from LF to CRLF"]
        );
        assert_eq!(
            remarks(plain("a\n"), plain("a")),
            ["only line endings changed"]
        );
        assert_eq!(
            remarks(plain("a\n"), plain("\u{FEFF}a\n")),
            ["only the encoding changed"]
        );
        assert_eq!(
            remarks(plain("ab\n"), plain("a\u{200B}b\n")),
            ["only invisible characters changed"]
        );
        assert!(remarks(plain("\0\0"), plain("\0\0\0"))[0].starts_with("binary: 2 B"));
    }

    #[test]
    fn an_edited_file_under_a_new_name_is_a_rename() {
        let old = Snapshot::of_texts(&[("a.md", "1\n2\n3\n4\n")]);
        let changes = between(&old, &Snapshot::of_texts(&[("b.md", "1\n2\n3\nfour\n")]));
        assert_eq!(changes.len(), 1);
        assert_eq!(changes[0].remarks(), ["renamed from a.md"]);
        assert_eq!(
            changes[0].hunks,
            [Hunk {
                old: 3..4,
                new: 3..4
            }]
        );
    }

    #[test]
    fn hunks_and_files_can_be_left_out() {
        let old = Snapshot::of_texts(&[("a", "1\n2\n3\n"), ("gone", "x\n")]);
        let new = Snapshot::of_texts(&[("a", "one\n2\nthree"), ("extra", "y\n")]);
        let omitted = [("a", Some(0)), ("extra", None), ("gone", None)].map(|(p, h)| (p.into(), h));
        let partial = apply_except(&new, &between(&old, &new), &BTreeSet::from(omitted));
        let expected = Snapshot::of_texts(&[("a", "1\n2\nthree"), ("gone", "x\n")]);
        assert_eq!(partial.entries(), expected.entries());
    }

    /// Few names and contents, so that renames, edits and changes of kind all happen.
    fn any_snapshot() -> impl Strategy<Value = Snapshot> {
        let file = (r"\x{FEFF}?([abc]?\r?\n){0,6}[a\x00]?", any::<bool>())
            .prop_map(|(text, executable)| Entry::file(File::new(text.into_bytes(), executable)));
        let entry = prop_oneof![5 => file, 1 => "[ab]".prop_map(Entry::link)];
        proptest::collection::btree_map("[a-d]", entry, 0..4).prop_map(Snapshot::new)
    }

    proptest! {
        #[test]
        fn leaving_out_every_hunk_gives_the_old_text(
            old in "([abc]\n){1,12}",
            new in "([abc]\n){1,12}",
        ) {
            let [old, new] = [old, new].map(|text| Snapshot::of_texts(&[("a", &text)]));
            let omitted = (0..12).map(|hunk| ("a".to_string(), Some(hunk))).collect();
            let result = apply_except(&new, &between(&old, &new), &omitted);
            prop_assert_eq!(result.digest(), old.digest());
        }

        #[test]
        fn leaving_out_all_gives_the_old_skill(old in any_snapshot(), new in any_snapshot()) {
            let changes = between(&old, &new);
            let omitted = changes.iter().map(|change| (change.path.clone(), None)).collect();
            prop_assert_eq!(apply_except(&new, &changes, &omitted).digest(), old.digest());
        }

        #[test]
        fn every_change_has_lines_or_words(old in any_snapshot(), new in any_snapshot()) {
            let changes = between(&old, &new);
            prop_assert_eq!(changes.is_empty(), old.digest() == new.digest());
            for change in changes {
                prop_assert!(!change.hunks.is_empty() || !change.remarks().is_empty());
            }
        }
    }
}
