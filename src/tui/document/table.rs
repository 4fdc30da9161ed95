//! Tables, squeezed to fit: long columns wrap before short ones do.

use std::sync::Arc;

use pulldown_cmark::Alignment;
use ratatui::style::Style;

use super::{Paragraph, Row, Text, wrap};

/// Narrower than this, a column is no longer readable, and each cell gets a row: "name: value".
const MIN_COLUMN: usize = 8;
const SEPARATOR: &str = " │ ";

#[derive(Debug)]
pub struct Columns {
    /// The width of the widest cell in each.
    pub widths: Vec<usize>,
    pub alignments: Vec<Alignment>,
    pub header: Vec<Text>,
    pub border: Style,
}

#[derive(Debug, Clone)]
pub struct TableRow {
    pub margin: Text,
    pub cells: Vec<Text>,
    pub is_header: bool,
    pub columns: Arc<Columns>,
}

impl Columns {
    /// Every column gets its natural width up to one common cap, the largest that fits.
    fn fitted(&self, width: usize) -> Option<Vec<usize>> {
        let room = width.checked_sub(3 * self.widths.len().saturating_sub(1))?;
        let capped = |cap: usize| {
            self.widths
                .iter()
                .map(move |natural| (*natural).clamp(1, cap))
        };
        (MIN_COLUMN..=room)
            .rev()
            .find(|cap| capped(*cap).sum::<usize>() <= room)
            .map(|cap| capped(cap).collect())
    }
}

impl TableRow {
    pub fn rows(&self, width: usize) -> Vec<Row> {
        let room = width.saturating_sub(self.margin.width());
        let Some(widths) = self.columns.fitted(room) else {
            return self.as_record(width);
        };
        let wrapped = |(cell, width): (&Text, &usize)| wrap::lines(cell, *width, *width);
        let cells: Vec<Vec<Text>> = self.cells.iter().zip(&widths).map(wrapped).collect();
        let row = |text| Row {
            prefix: self.margin.clone(),
            text,
            ..Row::default()
        };
        let line = |index: usize| {
            let mut line = Text::default();
            for (column, (cell, width)) in cells.iter().zip(&widths).enumerate() {
                let cell = cell.get(index).cloned().unwrap_or_default();
                let slack = width.saturating_sub(cell.width());
                let indent = match self.columns.alignments.get(column) {
                    Some(Alignment::Right) => slack,
                    Some(Alignment::Center) => slack / 2,
                    _ => 0,
                };
                if column > 0 {
                    line.push(SEPARATOR, self.columns.border);
                }
                line = line.then(Text::spaces(indent).then(cell).with_width(*width));
            }
            row(line)
        };
        let height = cells.iter().map(Vec::len).max().unwrap_or(1);
        let mut rows: Vec<Row> = (0..height).map(line).collect();
        if self.is_header {
            let rule: Vec<String> = widths.iter().map(|width| "─".repeat(*width)).collect();
            rows.push(row(Text::of(&rule.join("─┼─"), self.columns.border)));
        }
        rows
    }

    fn as_record(&self, width: usize) -> Vec<Row> {
        let mut rows = Vec::new();
        for (name, cell) in self.columns.header.iter().zip(&self.cells) {
            let text = match self.is_header {
                true => cell.clone(),
                false => name.clone().and_plain(": ").then(cell.clone()),
            };
            let field = Paragraph {
                wrap_prefix: self.margin.clone().and_plain("  "),
                ..Paragraph::hanging(self.margin.clone(), text)
            };
            rows.extend(field.rows(width));
        }
        rows.push(Row::default());
        rows
    }
}
