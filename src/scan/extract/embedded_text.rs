//! Checks the prose inside a program: its strings and comments.

use std::ops::Range;

use regex::Regex;

use crate::scan::patterns::{self, Passage};
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::pattern;

/// A shorter string is a name or a label.
const MIN_STRING: usize = 16;

pub fn strings(scan: &mut Scan, source: &Source, contents: &[Range<usize>]) {
    let texts = joined(contents, source.text).into_iter();
    for range in texts.filter(|range| range.len() >= MIN_STRING) {
        let string = source.part(range);
        let is_test_data = source.context.is_sample || is_for_a_test(scan, &string);
        paragraphs(
            scan,
            &string.with(|context| context.is_test_data = is_test_data),
        );
    }
}

/// Whether a string is in a test's file, or is handed to something that judges text.
pub fn is_for_a_test(scan: &Scan, string: &Source) -> bool {
    string.file.is_for_tests()
        || scan
            .matcher
            .has("judges_text", &string.line_before().to_ascii_lowercase())
}

/// A leading `#` or `*` is a comment marker here, so a sentence may continue across it.
pub fn comments(scan: &mut Scan, source: &Source, comments: &[Range<usize>]) {
    let breaks = pattern!(r"\n[ \t]*(?:#+|//+|\*)?(?:[ \t\r]*\n|[ \t]*(?:[-|]|[0-9]+\.) )");
    for range in joined(comments, source.text) {
        split_at(breaks, scan, &source.part(range));
    }
}

/// Checks plain text, split at blank lines and list markers.
pub fn paragraphs(scan: &mut Scan, source: &Source) {
    let breaks = pattern!(r"\n(?:\s*\n|[ \t]*(?:[-*|#]|[0-9]+\.) )");
    split_at(breaks, scan, source);
}

/// Checks the text between each two breaks as one passage.
fn split_at(breaks: &Regex, scan: &mut Scan, source: &Source) {
    let mut start = 0;
    let breaks = breaks.find_iter(source.text).map(|found| found.start());
    for end in breaks.chain([source.text.len()]) {
        patterns::check(scan, &source.part(start..end), Passage::EmbeddedText);
        start = end;
    }
}

/// Merges adjacent comments, and adjacent strings that are concatenated.
fn joined(ranges: &[Range<usize>], text: &str) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        let continues = |last: &Range<usize>| {
            let is_glue = |letter: char| letter.is_whitespace() || "\"'+f".contains(letter);
            text.get(last.end..range.start).is_some_and(|between| {
                between.matches('\n').count() <= 1 && between.chars().all(is_glue)
            })
        };
        match joined.last_mut() {
            Some(last) if continues(last) => last.end = range.end,
            _ => joined.push(range.clone()),
        }
    }
    joined
}
