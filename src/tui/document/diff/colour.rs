//! Both versions of each changed file, with syntax colours and the changed words highlighted.

use std::ops::Range;
use std::sync::Arc;

use ratatui::style::Style;

use crate::diff::{FileChange, WordsByLine};
use crate::review::change::Change;
use crate::scan::Report;
use crate::text::LineIndex;
use crate::tui::document::Text;
use crate::tui::document::highlight::{Highlighter, hidden_ranges};
use crate::tui::document::matches::{MATCHED, mark, matched_words};

pub struct ColouredFile {
    pub old: Version,
    pub new: Version,
}

/// It draws a line only when asked, since a large diff has far more of them than are ever seen.
pub struct Version {
    pub line_count: usize,
    source: Arc<str>,
    index: LineIndex,
    /// Empty once the highlighter has had its fill.
    coloured: Vec<Text>,
    hidden: (Vec<Range<usize>>, Style),
    marks: Vec<(WordsByLine, Style)>,
}

pub fn colour_files(change: &Change, highlighter: &Highlighter) -> Vec<Arc<ColouredFile>> {
    let files = change.files.iter();
    files
        .map(|file| Arc::new(colour_file(file, &change.report, highlighter)))
        .collect()
}

fn colour_file(file: &FileChange, report: &Report, highlighter: &Highlighter) -> ColouredFile {
    let (theme, [removed, added]) = (highlighter.theme, file.changed_words());
    let version = |source: &Arc<str>, marks| {
        let line_count = source.lines().count();
        let (coloured, hidden) = match highlighter.can_colour(line_count) {
            true => (highlighter.file(&file.path, source), Vec::new()),
            false => (Vec::new(), hidden_ranges(&file.path, source)),
        };
        let (index, hidden) = (LineIndex::new(source), (hidden, theme.hidden));
        Version {
            line_count,
            source: source.clone(),
            index,
            coloured,
            hidden,
            marks,
        }
    };
    ColouredFile {
        new: version(
            &file.new_text,
            vec![
                (matched_words(&file.path, report), MATCHED),
                (added, theme.added_word),
            ],
        ),
        old: version(&file.old_text, vec![(removed, theme.removed_word)]),
    }
}

impl Version {
    pub fn source_of(&self, line: usize) -> &str {
        let text = &self.source[self.index.range_of(line + 1)];
        let is_ended = line + 1 < self.line_count || self.source.ends_with('\n');
        text.strip_suffix('\r').filter(|_| is_ended).unwrap_or(text)
    }

    pub fn line(&self, line: usize) -> Text {
        let source = self.source_of(line);
        let mut text = self.coloured.get(line).cloned().unwrap_or_else(|| {
            let (bytes, (hidden, style)) = (self.index.range_of(line + 1), &self.hidden);
            let is_hidden = hidden
                .iter()
                .any(|range| range.start < bytes.end && bytes.start < range.end);
            Text::of(source, if is_hidden { *style } else { Style::new() })
        });
        for (words, style) in &self.marks {
            if let Some(words) = words.get(&line) {
                text = mark(&text, source, words, *style);
            }
        }
        text
    }
}
