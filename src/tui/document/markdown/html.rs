//! HTML, and source that the parser passes over. Both are drawn as written, and marked if hidden.

use std::ops::Range;

use ratatui::style::Style;

use super::renderer::Renderer;
use crate::item::{HiddenIn, markdown};
use crate::text::lines_with_offsets;

impl Renderer<'_> {
    fn label(&mut self, place: HiddenIn) {
        let label = format!("⟨hidden {}⟩", place.name());
        self.inline.push(&label, self.theme.hidden.bold());
        self.inline.push(" ", Style::new());
    }

    pub(super) fn html(&mut self, at: Range<usize>) {
        for (offset, line) in lines_with_offsets(&self.text[at.clone()]) {
            let (start, end) = (at.start + offset, at.start + offset + line.len());
            let inner = self.hidden.edges.range(start..end).map(|(edge, _)| *edge);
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
        let edge = self.hidden.edges.get(&at.start);
        if let Some(place) = edge.and_then(|edge| edge.starts) {
            self.label(place);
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
            return table.extra_cells.push(range);
        }
        self.flush();
        let source = &self.text[range.clone()];
        for (offset, line) in lines_with_offsets(source).filter(|(_, line)| !line.trim().is_empty())
        {
            self.line = self.lines.line_of(range.start + offset).max(self.line);
            self.label(markdown::kind_of_skipped(source));
            self.inline.push(line, self.theme.hidden);
            self.flush();
        }
        self.wants_blank_line = true;
    }
}
