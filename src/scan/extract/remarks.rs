//! The words inside a program: its strings and comments.

use std::ops::Range;

use super::prose;
use crate::scan::inspection::Inspection;
use crate::scan::source::Source;
use crate::text::pattern;

/// A shorter string is a name or a label.
const MIN_STRING: usize = 16;

pub fn strings(inspection: &mut Inspection, source: &Source, contents: &[Range<usize>]) {
    let texts = joined(contents, source.text).into_iter();
    for range in texts.filter(|range| range.len() >= MIN_STRING) {
        prose::paragraphs(inspection, &source.part(range));
    }
}

/// The sign that starts each line is no heading and no bullet, so a sentence may wrap across it.
pub fn comments(inspection: &mut Inspection, source: &Source, comments: &[Range<usize>]) {
    let breaks = pattern!(r"\n[ \t]*(?:#+|//+|\*)?(?:[ \t\r]*\n|[ \t]*(?:[-|]|[0-9]+\.) )");
    for range in joined(comments, source.text) {
        prose::split_at(breaks, inspection, &source.part(range));
    }
}

/// Neighbouring comments, and strings that only continue each other, are one text.
fn joined(ranges: &[Range<usize>], text: &str) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        let continues = |last: &Range<usize>| {
            let gap = text.get(last.end..range.start).unwrap_or("no");
            gap.matches('\n').count() <= 1
                && gap
                    .chars()
                    .all(|character| character.is_whitespace() || "\"'+f".contains(character))
        };
        match joined.last_mut() {
            Some(last) if continues(last) => last.end = range.end,
            _ => joined.push(range.clone()),
        }
    }
    joined
}
