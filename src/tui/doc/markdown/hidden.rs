//! HTML, and source that the parser passes over: what a rendered page would not show.

use std::collections::BTreeMap;
use std::ops::Range;

use ratatui::style::Style;

use super::Renderer;
use crate::item::{html, markdown};
use crate::text::lines_with_offsets;

/// The concealed parts of one block.
#[derive(Default)]
pub struct Concealed {
    /// Each offset at which a part starts or ends.
    edges: BTreeMap<usize, Edge>,
}

#[derive(Default)]
struct Edge {
    /// The name of the hiding place that starts here.
    opens: Option<&'static str>,
    is_concealed_after: bool,
}

impl Concealed {
    pub fn within(text: &str, block: Range<usize>) -> Concealed {
        let source = &text[block.clone()];
        let mut edges: BTreeMap<usize, Edge> = BTreeMap::new();
        if !source.contains('<') {
            return Concealed { edges };
        }
        let mut furthest = 0;
        for (location, range) in html::hidden(source) {
            let (start, end) = (block.start + range.start, block.start + range.end);
            if start <= furthest && furthest < end {
                edges.entry(furthest).or_default().is_concealed_after = true;
            }
            edges.insert(
                start,
                Edge {
                    opens: Some(location),
                    is_concealed_after: true,
                },
            );
            furthest = furthest.max(end);
            edges.entry(end).or_default().is_concealed_after = end < furthest;
        }
        Concealed { edges }
    }

    pub fn covers(&self, offset: usize) -> bool {
        let before = self.edges.range(..=offset).next_back();
        before.is_some_and(|(_, edge)| edge.is_concealed_after)
    }
}

impl Renderer<'_> {
    fn label(&mut self, location: &str) {
        self.inline
            .push(&format!("⟨hidden {location}⟩"), self.theme.hidden.bold());
        self.inline.push(" ", Style::new());
    }

    pub(super) fn html(&mut self, at: Range<usize>) {
        for (offset, line) in lines_with_offsets(&self.text[at.clone()]) {
            let (start, end) = (at.start + offset, at.start + offset + line.len());
            let inner = self
                .concealed
                .edges
                .range(start..end)
                .map(|(edge, _)| *edge);
            let mut edges: Vec<usize> = [start].into_iter().chain(inner).chain([end]).collect();
            edges.dedup();
            for piece in edges.windows(2) {
                self.html_piece(piece[0]..piece[1]);
            }
            if end < at.end && self.table.is_none() {
                self.flush();
                self.line = self.lines.line_of(end) + 1;
            }
        }
    }

    fn html_piece(&mut self, at: Range<usize>) {
        if let Some(location) = self
            .concealed
            .edges
            .get(&at.start)
            .and_then(|edge| edge.opens)
        {
            self.label(location);
        }
        let html = &self.text[at.clone()];
        let is_tag = html.trim_start().starts_with('<') && html.ends_with('>');
        let style = if is_tag {
            self.theme.muted
        } else {
            Style::new()
        };
        self.write(html, style, at.start);
    }

    /// Draws source that the parser passed over.
    pub(super) fn skipped(&mut self, range: Option<Range<usize>>) {
        let Some(range) = range else { return };
        if let Some(table) = &mut self.table {
            return table.surplus.push(range);
        }
        self.flush();
        let source = &self.text[range.clone()];
        for (offset, line) in lines_with_offsets(source).filter(|(_, line)| !line.trim().is_empty())
        {
            self.line = self.lines.line_of(range.start + offset).max(self.line);
            self.label(markdown::skipped_name(source));
            self.inline.push(line, self.theme.hidden);
            self.flush();
        }
        self.wants_gap = true;
    }
}
