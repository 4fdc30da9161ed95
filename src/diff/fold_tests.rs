//! What folds, what stays open, and that folding hides nothing.

use std::collections::HashMap;

use proptest::prelude::*;

use super::*;
use crate::snapshot::Snapshot;

const RULE: &str = "Never delete the backups before the copy is checked.";
const OTHER: &str = "Count the words in every file that the user names.";

type Files<'a> = &'a [(&'a str, &'a str)];

/// The lines to read with their signs, and then what the folds of changed lines say.
fn review(old: Files, new: Files) -> (Vec<String>, Vec<String>) {
    let (mut open, mut folds) = (Vec::new(), Vec::new());
    for file in between(&Snapshot::of_texts(old), &Snapshot::of_texts(new)) {
        for row in rows(&file, &RowOptions::default()) {
            match row {
                Row::Line(line) if line.needs_reading() => {
                    let sign = if line.new.is_some() { '+' } else { '-' };
                    open.push(format!("{sign}{}", text_of(&file, line)));
                }
                Row::Fold(fold) if fold.reason.is_some() => folds.push(fold.phrase(|_| false)),
                _ => {}
            }
        }
    }
    (open, folds)
}

fn text_of(file: &FileChange, line: Line) -> &str {
    match line.new {
        Some(index) => file.new_text.lines().nth(index).unwrap(),
        None => file.old_text.lines().nth(line.old.unwrap()).unwrap(),
    }
}

fn to_read(path: &str, old: &str, new: &str) -> Vec<String> {
    review(&[(path, old)], &[(path, new)]).0
}

#[test]
fn a_rewrapped_sentence_shows_only_the_lines_with_a_changed_word() {
    let old = "one two three four five six\nseven eight nine ten eleven twelve\nthirteen and more of that\n";
    let new =
        "one two three four\nfive six seven 8\nnine ten eleven\ntwelve thirteen and more of that\n";
    assert_eq!(
        to_read("a.md", old, new),
        ["-seven eight nine ten eleven twelve", "+five six seven 8"]
    );
    assert!(
        to_read(
            "a.md",
            "> 数えて、報告\n> する。\n",
            "> 数えて、\n> 報告する。\n"
        )
        .is_empty()
    );
    assert!(
        to_read(
            "a.md",
            &format!("{RULE} {OTHER}\r\n"),
            &format!("{RULE}\r\n{OTHER}\r\n")
        )
        .is_empty()
    );
}

#[test]
fn a_dropped_word_stays_open() {
    let open = to_read(
        "a.md",
        "Be sure you do not\nskip any of the checks\n",
        "Be sure you do\nskip any of the checks\n",
    );
    assert_eq!(open, ["-Be sure you do not"]);
}

#[test]
fn white_space_counts_wherever_it_has_meaning() {
    for (path, old, new) in [
        (
            "a.py",
            "if safe:\n    remove(all_of_the_files)\n",
            "if safe:\nremove(all_of_the_files)\n",
        ),
        (
            "a.md",
            "```py\nif safe:\n    remove(all)\n```\n",
            "```py\nif safe:\nremove(all)\n```\n",
        ),
        (
            "a.md",
            "---\na:\n  b: one two three four\n---\n",
            "---\na:\nb: one two three four\n---\n",
        ),
        (
            "a.md",
            "- Never\n  - do any one of these things\n",
            "- Never\n- do any one of these things\n",
        ),
        (
            "a.md",
            "Run the tests and then ship it.\n",
            "    Run the tests and then ship it.\n",
        ),
        (
            "a.md",
            "Never do these. Ship it to them all.\n",
            "Never do these.\n\nShip it to them all.\n",
        ),
    ] {
        assert!(
            to_read(path, old, new)
                .iter()
                .any(|line| line.starts_with('+') && line.len() > 1),
            "{new}"
        );
    }
}

#[test]
fn a_move_names_the_headings_that_it_left_and_entered() {
    let old = format!("# A\n\n## Never\n\n{RULE}\n\n## Always\n\n{OTHER}\n");
    let new = format!("# A\n\n## Never\n\n## Always\n\n{OTHER}\n");
    let more = format!("## Tips\n\n{RULE}\n");
    let (open, folds) = review(
        &[("SKILL.md", &old)],
        &[("SKILL.md", &new), ("more.md", &more)],
    );
    assert_eq!(open, ["+## Tips"]);
    assert_eq!(
        folds[1],
        "2 lines moved in, from SKILL.md “Never” to more.md “Tips”"
    );
}

#[test]
fn a_move_stays_open_where_the_text_gains_power() {
    for (path, text) in [
        ("SKILL.md", RULE.to_owned()),
        ("commands/go.md", RULE.to_owned()),
        ("run.sh", RULE.to_owned()),
        ("b.md", format!("---\nnote: >\n{RULE}\n---")),
        ("b.md", format!("<!--\n{RULE}\n-->")),
        ("b.md", format!("<div hidden>\n\n{RULE}\n\n</div>")),
        ("b.md", format!("```!\n{RULE}\n```")),
        ("b.md", format!("```sh\n{RULE}\n```")),
    ] {
        let old = format!("{OTHER}\n\n{RULE}\n");
        let (open, _) = review(&[("a.md", &old)], &[("a.md", OTHER), (path, &text)]);
        assert!(open.contains(&format!("+{RULE}")), "{path}: {text}");
    }
    let (open, _) = review(&[("a.md", RULE)], &[("SKILL.md", RULE)]);
    assert!(open.contains(&format!("+{RULE}")), "a rename");
}

#[test]
fn a_heading_does_not_move_without_its_text() {
    let heading = "## Never do any of the following";
    let [old, new] = [
        [heading, RULE, OTHER, "End."],
        [RULE, OTHER, heading, "End."],
    ]
    .map(|parts| parts.join("\n\n"));
    assert!(to_read("a.md", &old, &new).contains(&format!("+{heading}")));
}

#[test]
fn the_same_edit_is_shown_once_for_each_kind_of_place() {
    let (old, new) = ("One.\n", "One.\n\nMade by us.\n");
    let paths = ["SKILL.md", "a.md", "b.md", "b/SKILL.md"];
    let (open, folds) = review(
        &paths.map(|path| (path, old)),
        &paths.map(|path| (path, new)),
    );
    assert_eq!(open, ["+", "+Made by us.", "+", "+Made by us."]);
    assert_eq!(
        folds,
        [
            "2 lines with the same edit as in a.md",
            "2 lines with the same edit as in SKILL.md"
        ]
    );
}

/// Few words, so that sentences come back in other places, wrapped in other ways.
fn any_markdown() -> impl Strategy<Value = String> {
    let sentences = [
        "alpha beta gamma delta epsilon.",
        "one two three four five six seven.",
        "red green blue pink grey:",
    ];
    let sentence = (
        prop::sample::select(sentences.to_vec()),
        "[ \n]{7}",
        0..12_usize,
        "[a-c]?",
    );
    let sentence = sentence.prop_map(|(sentence, gaps, edited, word)| {
        let words = sentence.split(' ').enumerate();
        let words = words.map(|(index, own)| if index == edited { word.as_str() } else { own });
        words
            .zip(gaps.chars())
            .map(|(word, gap)| format!("{word}{gap}"))
            .collect::<String>()
    });
    let syntax = "\n\n|\n\n|\n- |\n  - |\n## |\n```\n|\n<!-- | -->\n|\n---\n|\n> |語。";
    prop::collection::vec(prop_oneof![2 => sentence, 1 => syntax], 0..14)
        .prop_map(|parts| parts.concat())
}

fn any_item() -> impl Strategy<Value = Snapshot> {
    let files = prop::collection::btree_map(r"SKILL\.md|[ab]\.md|c\.sh", any_markdown(), 1..4);
    files.prop_map(|files| {
        Snapshot::of_texts(&Vec::from_iter(
            files.iter().map(|(path, text)| (&**path, &**text)),
        ))
    })
}

fn count_words(counts: &mut HashMap<String, isize>, text: &str, step: isize) {
    let words = crate::text::pattern!("[a-z]+|語").find_iter(text);
    words.for_each(|word| *counts.entry(word.as_str().into()).or_default() += step);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(2000))]

    #[test]
    fn the_old_files_and_the_opened_rows_give_the_new_files(old in any_item(), new in any_item(), is_side_by_side: bool) {
        let lines_of = |snapshot: &Snapshot| -> HashMap<String, Vec<String>> {
            let lines = |text: String| text.lines().map(String::from).collect();
            snapshot.files().map(|(path, file)| (path.into(), lines(file.text().unwrap()))).collect()
        };
        let mut rebuilt = lines_of(&old);
        for file in between(&old, &new) {
            let (before, all) = (rebuilt.remove(file.old_path()).unwrap_or_default(), all_lines(&file));
            let options = RowOptions { is_side_by_side, ..RowOptions::default() };
            let opened = rows(&file, &options).into_iter().flat_map(|row| match row {
                Row::Line(line) => vec![line],
                Row::Fold(fold) => all[fold.positions].to_vec(),
            });
            let (mut after, mut old_done) = (Vec::new(), 0);
            for line in opened {
                prop_assert!(line.old.is_none_or(|index| index == old_done));
                match line.kind() {
                    LineKind::Unchanged => after.push(before[old_done].clone()),
                    LineKind::Added => after.push(text_of(&file, line).into()),
                    LineKind::Removed => {}
                }
                old_done += line.old.iter().count();
            }
            prop_assert_eq!(old_done, before.len());
            rebuilt.extend(file.new.map(|_| (file.path, after)));
        }
        prop_assert_eq!(rebuilt, lines_of(&new));
    }

    #[test]
    fn every_word_that_is_new_or_gone_is_in_an_open_row(old in any_item(), new in any_item()) {
        let (mut growth, mut added, mut removed) = Default::default();
        for (snapshot, step) in [(&old, -1), (&new, 1)] {
            snapshot.files().for_each(|(_, file)| count_words(&mut growth, &file.text().unwrap(), step));
        }
        let changes = between(&old, &new);
        for file in &changes {
            let open = rows(file, &RowOptions::default()).into_iter().filter_map(|row| match row {
                Row::Line(line) if line.needs_reading() => Some(line),
                _ => None,
            });
            let open: Vec<Line> = open.collect();
            prop_assert_eq!(open.len(), file.lines_to_read());
            for line in open {
                count_words(if line.new.is_some() { &mut added } else { &mut removed }, text_of(file, line), 1);
            }
        }
        // A repeated edit is shown once, and anything else as often as it happened.
        let has_repeats = changes.iter().flat_map(FileChange::reasons).any(|why| matches!(why, Reason::Repeated(_)));
        for (word, growth) in growth {
            let shown = if growth > 0 { added.get(&word) } else { removed.get(&word) };
            let needed = if has_repeats { growth.abs().min(1) } else { growth.abs() };
            prop_assert!(shown.copied().unwrap_or(0) >= needed, "{word}");
        }
    }
}
