//! The lines that a search across all skills has found.

use ratatui::layout::Rect;

use crate::catalog::search::{self, Hit, MAX_HITS};
use crate::snapshot::base_name;
use crate::text::human;
use crate::tui::document::Text;
use crate::tui::widgets::{Canvas, HINT_ROWS, List, ListRow, inside_popup};

pub struct SearchResults {
    pub query: String,
    pub list: List<Hit>,
}

impl SearchResults {
    pub fn new(query: String, hits: Vec<Hit>) -> SearchResults {
        let mut list = List::default();
        // The list is never reloaded, so its keys need not differ.
        list.replace(hits.into_iter().map(|hit| ListRow::new("", hit)));
        SearchResults { query, list }
    }

    pub fn fit(&mut self, terminal: Rect) {
        let height = inside_popup(terminal, self.list.rows.len() + HINT_ROWS).height;
        self.list.fit(usize::from(height).saturating_sub(HINT_ROWS));
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let (theme, count) = (canvas.theme, self.list.rows.len());
        let lines = match count >= MAX_HITS {
            true => format!("The first {MAX_HITS} lines"),
            false => human::count(count, "line"),
        };
        let title = format!("{lines} with \"{}\"", self.query);
        let hints = [("enter", "open"), ("esc", "close")];
        let mut inside = canvas.popup(&title, count + HINT_ROWS, self.list.scroll, &hints);
        let pattern = search::literal(&self.query);
        for (row, is_selected, hit) in self.list.visible() {
            let location = Text::of(&hit.name, theme.accent)
                .and(
                    &format!(" {}:{}", base_name(&hit.file), hit.line),
                    theme.muted,
                )
                .with_width(inside.width() * 2 / 5);
            let mut line = Text::plain(&hit.text);
            let content = line.content();
            if let Some(found) = pattern.as_ref().and_then(|pattern| pattern.find(&content)) {
                line = line.highlight(&[found.range()], theme.search_match);
            }
            if is_selected {
                inside.fill(row, theme.selection);
            }
            inside.write(row, &location.and_plain(" ").then(line));
        }
    }
}
