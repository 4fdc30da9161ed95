//! Whatever the text and the width, the reviewer sees every word, and the terminal no control code.

use proptest::prelude::*;

use super::diff::{self, DiffDoc, DiffOptions};
use super::highlight::Highlighter;
use super::{Doc, file};
use crate::fuzz::{self, seeds};
use crate::item::content::{self, Kind};
use crate::review::change::Change;
use crate::snapshot::{File, Snapshot};
use crate::text::invisible;
use crate::tui::theme::{ColourDepth, Theme};

/// Below this, a margin leaves no room for a wide letter.
const NARROWEST: usize = 4;
/// Each half of a side-by-side diff has a margin of its own.
const NARROWEST_DIFF: usize = 2 * NARROWEST + 1;

/// What a pane of this width shows: whatever overflows a row is cut off.
fn on_screen(doc: &Doc, width: usize) -> String {
    let rows = doc.rows(width).into_iter();
    let screen: String = rows
        .map(|row| row.prefix.then(row.text).truncate(width).content())
        .collect();
    let is_control_code = |sign| {
        let kind = invisible::kind_of(sign);
        char::is_control(sign) || kind.is_some_and(|kind| kind != invisible::Kind::ZeroWidth)
    };
    assert!(!screen.contains(is_control_code), "{screen:?}");
    screen
}

fn is_text(text: &str) -> bool {
    content::classify(&File::new(text.as_bytes(), false)).kind == Kind::Text
}

fn file_is_shown_whole(text: &str, is_raw: bool, width: usize) {
    let theme = Theme::new(false, ColourDepth::None);
    let snapshot = Snapshot::of_texts(&[("a.md", text)]);
    let doc = file::render(
        &snapshot,
        &Default::default(),
        "a.md",
        is_raw,
        &Highlighter::off(&theme),
    );
    let screen = on_screen(&doc, width);
    for (_, mark) in seeds::marks(text).filter(|_| is_text(text)) {
        assert!(
            screen.contains(mark),
            "{mark} of {text:?} is not in {screen:?}"
        );
    }
}

fn change_is_shown_whole(old: &str, new: &str, is_side_by_side: bool, width: usize) {
    let theme = Theme::new(false, ColourDepth::None);
    let [before, after] = [old, new].map(|text| Snapshot::of_texts(&[("a.md", text)]));
    let mut change = Change::default();
    change.files = crate::diff::between(&before, &after);
    let lines = diff::colour_files(&change, &Highlighter::off(&theme));
    let options = DiffOptions {
        is_side_by_side,
        ..DiffOptions::default()
    };
    let DiffDoc { doc, parts } = diff::build(&change, &lines, &options, &theme);
    assert_eq!(doc.blocks.len(), parts.len());
    let screen = on_screen(&doc, width);
    if !is_text(old) || !is_text(new) {
        return;
    }
    for (_, mark) in seeds::marks(old).chain(seeds::marks(new)) {
        let is_unchanged = old.contains(mark) && new.contains(mark);
        assert!(
            is_unchanged || screen.contains(mark),
            "{mark} is not in {screen:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1000))]

    #[test]
    fn every_word_is_on_screen(text in seeds::MARKDOWN, is_raw: bool, width in NARROWEST..90) {
        file_is_shown_whole(&seeds::marked(&text, 'W'), is_raw, width);
    }

    #[test]
    fn raw_text_keeps_every_sign(text in r"[ -~é語\n\t]{1,80}", width in NARROWEST..90) {
        let theme = Theme::new(false, ColourDepth::None);
        let snapshot = Snapshot::of_texts(&[("a.md", &text)]);
        let doc = file::render(&snapshot, &Default::default(), "a.md", true, &Highlighter::off(&theme));
        // A margin that is too wide ends in an ellipsis.
        let signs = |text: &str| text.replace([' ', '\n', '\t', '…'], "");
        prop_assert_eq!(signs(&on_screen(&doc, width)), signs(&text));
    }

    #[test]
    fn every_changed_word_is_in_the_diff(
        texts in r"(W|a|b |\n|a\n|b\n|\r\n|\x1b){0,40}/(W|a|b |\n|a\n|b\n|\r\n|\x1b){0,40}",
        is_side_by_side: bool,
        width in NARROWEST_DIFF..90,
    ) {
        let texts = seeds::marked(&texts, 'W');
        let (old, new) = texts.split_once('/').unwrap();
        change_is_shown_whole(old, new, is_side_by_side, width);
    }
}

#[test]
fn fuzz_renderer() {
    fuzz::text("renderer", &seeds::skills(), |text, choice| {
        file_is_shown_whole(
            &seeds::marked(text, 'o'),
            choice % 7 == 0,
            NARROWEST + choice % 90,
        );
    });
}

#[test]
fn fuzz_diff() {
    fuzz::text("diff", &seeds::skills(), |text, choice| {
        let old = text.replacen("e", "語\n", choice % 3);
        let new = text.replacen("t", "文", choice % 5);
        change_is_shown_whole(&old, &new, choice % 2 == 0, NARROWEST_DIFF + choice % 91);
    });
}
