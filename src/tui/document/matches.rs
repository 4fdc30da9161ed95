//! Marks words in a drawn line: those that a finding matched, and those that changed.

use std::ops::Range;

use ratatui::style::Style;

use super::Text;
use crate::diff::WordsByLine;
use crate::scan::{Report, Severity};

pub const MATCHED: Style = Style::new().underlined();

/// The words that findings matched in the file at `path`.
pub fn matched_words(path: &str, report: &Report) -> WordsByLine {
    let findings = report.open_findings();
    let here = findings.filter(|finding| finding.file == path && finding.severity > Severity::Info);
    let mut words = WordsByLine::new();
    for (number, bytes) in here
        .flat_map(|finding| &finding.span)
        .flat_map(|span| &span.matched)
    {
        words.entry(number - 1).or_default().push(bytes.clone());
    }
    words
        .values_mut()
        .for_each(|ranges| ranges.sort_by_key(|bytes| bytes.start));
    words
}

/// `line` is `source` as it is drawn, and `words` are bytes of `source`, in order.
pub fn mark(line: &Text, source: &str, words: &[Range<usize>], style: Style) -> Text {
    // Tabs and invisible characters are drawn at another length than they are stored.
    let (mut read, mut drawn) = (0, 0);
    let mut drawn_offset = |offset: usize| {
        let offset = source.floor_char_boundary(offset).max(read);
        drawn += Text::plain(&source[read..offset]).content().len();
        read = offset;
        drawn
    };
    let ranges: Vec<_> = words
        .iter()
        .map(|word| drawn_offset(word.start)..drawn_offset(word.end))
        .collect();
    line.highlight(&ranges, style)
}

/// `lines` are the drawn lines of `source`, which is the text of the file at `path`.
pub fn underline_matches(lines: &mut [Text], source: &str, path: &str, report: &Report) {
    let words = matched_words(path, report);
    for (index, (line, source)) in lines.iter_mut().zip(source.lines()).enumerate() {
        if let Some(words) = words.get(&index) {
            *line = mark(line, source, words, MATCHED);
        }
    }
}
