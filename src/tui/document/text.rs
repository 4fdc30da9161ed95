//! One line of styled text. Skill text enters only through `Text::push`, which makes it safe to
//! draw.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::Span;

use crate::text::visible::{self, Piece};
use crate::text::width;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text(pub(super) Vec<Span<'static>>);

impl Text {
    pub fn of(text: &str, style: Style) -> Text {
        Text::default().and(text, style)
    }

    pub fn plain(text: &str) -> Text {
        Text::of(text, Style::new())
    }

    pub fn bold(text: &str) -> Text {
        Text::of(text, Style::new().bold())
    }

    pub fn spaces(count: usize) -> Text {
        Text::plain(&" ".repeat(count))
    }

    pub fn push(&mut self, text: &str, style: Style) {
        for piece in visible::pieces(text) {
            self.0.push(match piece {
                Piece::Plain(plain) => Span::styled(with_certain_width(plain), style),
                Piece::Marked(mark) => Span::styled(mark, style.reversed()),
            });
        }
    }

    pub fn and(mut self, text: &str, style: Style) -> Text {
        self.push(text, style);
        self
    }

    pub fn and_plain(self, text: &str) -> Text {
        self.and(text, Style::new())
    }

    pub fn then(mut self, more: Text) -> Text {
        self.0.extend(more.0);
        self
    }

    pub fn with_style(mut self, style: Style) -> Text {
        for span in &mut self.0 {
            span.style = span.style.patch(style);
        }
        self
    }

    pub fn spans(&self) -> &[Span<'static>] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|span| width::of(&span.content)).sum()
    }

    pub fn content(&self) -> String {
        self.0.iter().map(|span| &*span.content).collect()
    }

    /// At most `columns` wide, ending in an ellipsis if it was cut.
    pub fn truncate(mut self, columns: usize) -> Text {
        if self.width() <= columns {
            return self;
        }
        let mut left = columns;
        self.0.retain_mut(|span| {
            let (room, needs) = (left, width::of(&span.content));
            left = left.saturating_sub(needs);
            if needs >= room && room > 0 {
                span.content = format!("{}…", width::prefix(&span.content, room - 1)).into();
            }
            room > 0
        });
        self
    }

    /// Cut, or padded with spaces.
    pub fn with_width(self, columns: usize) -> Text {
        let text = self.truncate(columns);
        let padding = Text::spaces(columns.saturating_sub(text.width()));
        text.then(padding)
    }

    /// This on the left, cut if need be, and `right` against the right edge.
    pub fn with_right(self, right: Text, columns: usize) -> Text {
        let space = usize::from(!right.is_empty());
        let left = self.with_width(columns.saturating_sub(right.width() + space));
        left.then(Text::spaces(space)).then(right)
    }

    /// Restyles byte ranges of the content, which must be in order.
    pub fn highlight(&self, ranges: &[Range<usize>], style: Style) -> Text {
        let (mut spans, mut start) = (Vec::new(), 0);
        for span in &self.0 {
            let (text, end) = (&span.content, start + span.content.len());
            let overlaps = |range: &&Range<usize>| range.start < end && range.end > start;
            let mut done = 0;
            for range in ranges.iter().filter(overlaps) {
                let [from, to] = [range.start, range.end]
                    .map(|at| text.floor_char_boundary(at.saturating_sub(start)).max(done));
                let highlighted = span.style.patch(style);
                spans.push(Span::styled(text[done..from].to_owned(), span.style));
                spans.push(Span::styled(text[from..to].to_owned(), highlighted));
                done = to;
            }
            spans.push(Span::styled(text[done..].to_owned(), span.style));
            start = end;
        }
        spans.retain(|span| !span.content.is_empty());
        Text(spans)
    }
}

impl FromIterator<Text> for Text {
    fn from_iter<I: IntoIterator<Item = Text>>(parts: I) -> Text {
        parts.into_iter().fold(Text::default(), Text::then)
    }
}

/// Takes out what terminals draw at different widths: tabs, line breaks and emoji skin tones.
fn with_certain_width(text: &str) -> String {
    let text = text.replace('\t', "    ").replace('\n', " ");
    match text.is_ascii() {
        true => text,
        false => text.replace(|c| matches!(c, '\u{1F3FB}'..='\u{1F3FF}'), ""),
    }
}
