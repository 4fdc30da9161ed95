//! Documents: styled text that does not yet know its width. Skill text enters only through
//! `Text::push`, which makes it safe to draw.

pub mod diff;
pub mod frontmatter;
pub mod highlight;
pub mod markdown;
#[cfg(test)]
mod properties;
pub mod source;
mod table;
pub mod wrap;

use ratatui::style::Style;
use ratatui::text::Span;

use super::theme::Theme;
use crate::review::Fact;
use crate::text::visible::{self, Piece};
use crate::text::width;

/// Spans that are safe to draw, on one line.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Text(Vec<Span<'static>>);

impl Text {
    pub fn of(text: &str, style: Style) -> Text {
        Text::default().and(text, style)
    }

    pub fn plain(text: &str) -> Text {
        Text::of(text, Style::new())
    }

    pub fn push(&mut self, text: &str, style: Style) {
        for piece in visible::pieces(text) {
            self.0.push(match piece {
                Piece::Plain(plain) => {
                    // Terminals disagree on whether a skin tone takes cells of its own.
                    let plain = plain.replace('\t', "    ").replace('\n', " ");
                    Span::styled(
                        if plain.is_ascii() {
                            plain
                        } else {
                            plain.replace(|c| matches!(c, '\u{1F3FB}'..='\u{1F3FF}'), "")
                        },
                        style,
                    )
                }
                Piece::Marked(mark) => Span::styled(mark, style.reversed()),
            });
        }
    }

    pub fn and(mut self, text: &str, style: Style) -> Text {
        self.push(text, style);
        self
    }

    pub fn then(mut self, more: Text) -> Text {
        self.0.extend(more.0);
        self
    }

    pub fn patched(mut self, style: Style) -> Text {
        self.0
            .iter_mut()
            .for_each(|span| span.style = span.style.patch(style));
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
    pub fn cut(mut self, columns: usize) -> Text {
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

    /// Exactly `columns` wide.
    pub fn fit(self, columns: usize, fill: Style) -> Text {
        let cut = self.cut(columns);
        let padding = " ".repeat(columns.saturating_sub(cut.width()));
        cut.and(&padding, fill)
    }

    /// This on the left, cut if need be, and `right` against the right edge.
    pub fn beside(self, right: Text, columns: usize) -> Text {
        let gap = if right.is_empty() { "" } else { " " };
        self.fit(
            columns.saturating_sub(right.width() + gap.len()),
            Style::new(),
        )
        .and(gap, Style::new())
        .then(right)
    }

    /// Restyles byte ranges of the content, which must be in order.
    pub fn overlaid(&self, ranges: &[std::ops::Range<usize>], style: Style) -> Text {
        let (mut spans, mut start) = (Vec::new(), 0);
        for span in &self.0 {
            let end = start + span.content.len();
            let mut done = 0;
            for range in ranges
                .iter()
                .filter(|range| range.start < end && range.end > start)
            {
                let [from, to] = [range.start, range.end].map(|at| {
                    span.content
                        .floor_char_boundary(at.saturating_sub(start))
                        .max(done)
                });
                spans.push(Span::styled(
                    span.content[done..from].to_owned(),
                    span.style,
                ));
                spans.push(Span::styled(
                    span.content[from..to].to_owned(),
                    span.style.patch(style),
                ));
                done = to;
            }
            spans.push(Span::styled(span.content[done..].to_owned(), span.style));
            start = end;
        }
        spans.retain(|span| !span.content.is_empty());
        Text(spans)
    }
}

/// Text that wraps as a unit.
#[derive(Debug, Clone, Default)]
pub struct Paragraph {
    /// Before the first row, and before each later one.
    pub lead: Text,
    pub hang: Text,
    pub text: Text,
    /// Under the text, out to the edge.
    pub fill: Style,
}

impl Paragraph {
    pub fn of(text: Text) -> Paragraph {
        Paragraph {
            text,
            ..Paragraph::default()
        }
    }

    /// Later rows line up under the text, not under the lead.
    pub fn hanging(lead: Text, text: Text) -> Paragraph {
        Paragraph {
            hang: Text::plain(&" ".repeat(lead.width())),
            lead,
            text,
            fill: Style::new(),
        }
    }
}

#[derive(Debug, Clone)]
pub enum Shape {
    Paragraph(Paragraph),
    SideBySide(Paragraph, Paragraph),
    /// One row of a table, with the natural width of every column.
    TableRow(table::TableRow),
    /// A line across, after any text.
    Rule(Text, Style),
}

/// A place that stays meaningful when a document is rebuilt: a file, and a line in it.
pub type Anchor = (usize, usize);

#[derive(Debug, Clone)]
pub struct Block {
    pub shape: Shape,
    pub anchor: Anchor,
}

#[derive(Debug, Clone, Default)]
pub struct Doc {
    pub blocks: Vec<Block>,
}

impl Drop for Doc {
    fn drop(&mut self) {
        // Freeing a very long document would take the UI thread several frames.
        if self.blocks.len() > 5000 {
            let blocks = std::mem::take(&mut self.blocks);
            rayon::spawn(move || drop(blocks));
        }
    }
}

impl Doc {
    pub fn add(&mut self, shape: Shape, anchor: Anchor) {
        self.blocks.push(Block { shape, anchor });
    }

    pub fn paragraph(&mut self, paragraph: Paragraph) {
        self.add(Shape::Paragraph(paragraph), (0, self.blocks.len()));
    }

    pub fn line(&mut self, text: Text) {
        self.paragraph(Paragraph::of(text));
    }

    pub fn gap(&mut self) {
        self.line(Text::default());
    }

    pub fn labelled(&mut self, label: &str, text: Text, theme: &Theme) {
        self.paragraph(Paragraph::hanging(
            Text::of(&format!("{label:<10}"), theme.muted),
            text,
        ));
    }

    pub fn facts(&mut self, facts: &[Fact], theme: &Theme) {
        for fact in facts {
            self.labelled(
                fact.label,
                Text::of(&fact.text, theme.tone(fact.tone)),
                theme,
            );
        }
    }
}
