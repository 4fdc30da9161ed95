//! Comparing snapshots, from the changed files to the rows and to approval in part.

use std::collections::BTreeSet;

use proptest::prelude::*;

use super::hunks::Hunk;
use super::*;
use crate::snapshot::{Entries, Entry, File, Snapshot};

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
