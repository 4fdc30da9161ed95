//! Tables, squeezed to fit: long columns wrap before short ones do.

use std::sync::Arc;

use pulldown_cmark::Alignment;
use ratatui::style::Style;

use super::wrap::{self, Row};
use super::{Paragraph, Text};

/// Narrower than this, a column is no longer readable, and rows are shown as records.
const MIN_COLUMN: usize = 8;
const SEPARATOR: &str = " │ ";

#[derive(Debug)]
pub struct Columns {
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
        let Some(widths) = self
            .columns
            .fitted(width.saturating_sub(self.margin.width()))
        else {
            return self.as_record(width);
        };
        let cells: Vec<Vec<Text>> = self
            .cells
            .iter()
            .zip(&widths)
            .map(|(cell, width)| wrap::lines(cell, *width, *width))
            .collect();
        let row = |text| Row {
            lead: self.margin.clone(),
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
                line = line
                    .and(if column > 0 { SEPARATOR } else { "" }, self.columns.border)
                    .then(
                        Text::plain(&" ".repeat(indent))
                            .then(cell)
                            .fit(*width, Style::new()),
                    );
            }
            row(line)
        };
        let mut rows: Vec<Row> = (0..cells.iter().map(Vec::len).max().unwrap_or(1))
            .map(line)
            .collect();
        if self.is_header {
            let rule: Vec<String> = widths.iter().map(|width| "─".repeat(*width)).collect();
            rows.push(row(Text::of(&rule.join("─┼─"), self.columns.border)));
        }
        rows
    }

    fn as_record(&self, width: usize) -> Vec<Row> {
        let field = |(name, cell): (&Text, &Text)| {
            let text = if self.is_header {
                cell.clone()
            } else {
                name.clone().and(": ", Style::new()).then(cell.clone())
            };
            wrap::paragraph(
                &Paragraph {
                    lead: self.margin.clone(),
                    hang: self.margin.clone().and("  ", Style::new()),
                    text,
                    fill: Style::new(),
                },
                width,
            )
        };
        self.columns
            .header
            .iter()
            .zip(&self.cells)
            .flat_map(field)
            .chain([Row::default()])
            .collect()
    }
}
