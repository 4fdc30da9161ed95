//! A row of keys, each with what it does.

use crate::tui::document::Text;
use crate::tui::theme::Theme;

/// Drops whole hints from the end until the line fits, but keeps the last one.
pub fn hint_line(hints: &[(&str, &str)], width: usize, theme: &Theme) -> Text {
    let line_of = |count: usize| {
        let mut line = Text::default();
        for (key, verb) in hints[..count].iter().chain(hints.last()) {
            if !line.is_empty() {
                line.push(" · ", theme.border);
            }
            line = line
                .then(Text::bold(key))
                .and(&format!(" {verb}"), theme.muted);
        }
        line
    };
    let mut longest_first = (0..hints.len()).rev().map(line_of);
    longest_first
        .find(|line| line.width() <= width)
        .unwrap_or_default()
}
