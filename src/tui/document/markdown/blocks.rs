//! Headings, code blocks and tables.

use std::sync::Arc;

use pulldown_cmark::{Alignment, HeadingLevel};
use ratatui::style::Style;

use super::renderer::{Renderer, Table};
use crate::tui::document::table::{Columns, TableRow};
use crate::tui::document::{BlockKind, Text};

/// A table that is shown as records repeats the names of its columns in every one.
const MAX_NAME_WIDTH: usize = 40;

impl Renderer<'_> {
    pub(super) fn open_heading(&mut self, level: HeadingLevel) {
        let signs = format!("{} ", "#".repeat(level as usize));
        self.inline.push(&signs, self.theme.muted);
        self.styles.push(match level {
            HeadingLevel::H1 | HeadingLevel::H2 => self.theme.accent.bold(),
            HeadingLevel::H3 => Style::new().bold(),
            _ => Style::new().bold().italic(),
        });
    }

    pub(super) fn code_block(&mut self, info: &str, code: &str, first_line: usize) {
        let panel = self.theme.panel;
        let (caption, style) = match info {
            "!" => ("! runs when the skill is loaded", self.theme.danger),
            _ => (info, self.theme.muted),
        };
        if !caption.is_empty() {
            self.add_paragraph(Text::of(&format!(" {caption}"), style.italic()), panel);
        }
        let label = info.split([' ', ',', '{']).next().unwrap_or_default();
        for (index, line) in self.highlighter.code(label, code).into_iter().enumerate() {
            self.line = first_line + index;
            self.add_paragraph(Text::plain(" ").then(line), panel);
        }
        self.wants_blank_line = true;
    }

    pub(super) fn open_table(&mut self, alignments: Vec<Alignment>) {
        self.table.insert(Table::default()).alignments = alignments;
    }

    pub(super) fn open_row(&mut self) {
        if let Some(table) = &mut self.table {
            table.rows.push((self.line, Vec::new()));
        }
    }

    pub(super) fn close_cell(&mut self) {
        let cell = std::mem::take(&mut self.inline);
        if let Some((_, cells)) = self.table.as_mut().and_then(|table| table.rows.last_mut()) {
            cells.push(cell);
        }
    }

    pub(super) fn close_table(&mut self) {
        let Table {
            alignments,
            mut rows,
            extra_cells,
        } = self.table.take().unwrap_or_default();
        for cell in rows.iter_mut().take(1).flat_map(|header| &mut header.1) {
            *cell = cell.clone().with_style(Style::new().bold());
        }
        let widest = |column| {
            let cells = rows.iter().filter_map(|row| row.1.get(column));
            cells.map(Text::width).max().unwrap_or(0)
        };
        let names = rows.iter().take(1).flat_map(|row| &row.1);
        let header = names
            .map(|name| name.clone().truncate(MAX_NAME_WIDTH))
            .collect();
        let columns = Arc::new(Columns {
            widths: (0..alignments.len()).map(widest).collect(),
            alignments,
            header,
            border: self.theme.border,
        });
        for (index, (line, cells)) in rows.into_iter().enumerate() {
            self.line = line;
            self.add_pending_blank_line();
            let margin = self.margins().1;
            self.add(BlockKind::TableRow(TableRow {
                margin,
                cells,
                is_header: index == 0,
                columns: columns.clone(),
            }));
        }
        for range in extra_cells {
            self.skipped(Some(range));
        }
        self.wants_blank_line = true;
    }
}
