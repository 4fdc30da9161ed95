//! Draws lists: rows, cards of one or two rows, and the details of the selected item.

use ratatui::layout::Rect;

use super::{Canvas, List};
use crate::tui::document::{Text, wrap};

const FIGURE_WIDTH: usize = 12;

/// An item of the queue or the history.
#[derive(Default)]
pub struct Card {
    pub headline: Text,
    pub detail: Text,
    /// Against the right edge.
    pub badge: Text,
    /// Against the right edge, under the badge or beside it.
    pub figure: Text,
    pub is_heading: bool,
}

/// In a narrow list, a card's detail goes on a second row.
pub fn card_height(list: Rect) -> usize {
    if list.width < 60 { 2 } else { 1 }
}

impl<T> List<T> {
    pub fn fit_cards(&mut self, area: Rect) {
        self.fit(usize::from(area.height) / card_height(area));
    }
}

impl Canvas<'_> {
    /// The selected row has a marker, and also a background while the list has the focus.
    pub fn list_row(&mut self, row: usize, is_selected: bool, (left, right): (Text, Text)) {
        if is_selected && self.is_focused {
            self.fill(row, self.theme.selection);
        }
        let marker = Text::of(if is_selected { "▌" } else { " " }, self.theme.accent);
        let columns = self.width().saturating_sub(1);
        self.write(row, &marker.then(left).with_right(right, columns));
    }

    /// `describe` gives the text on the left of an item's row, and the text on its right.
    pub fn list<T>(&mut self, list: &List<T>, describe: impl Fn(&T) -> (Text, Text)) {
        for (row, is_selected, item) in list.visible() {
            self.list_row(row, is_selected, describe(item));
        }
    }

    pub fn cards<T>(&mut self, list: &List<T>, describe: impl Fn(&T) -> Card) {
        for (index, is_selected, item) in list.visible() {
            let card = describe(item);
            let height = card_height(self.area);
            if card.is_heading {
                self.list_row(
                    height * (index + 1) - 1,
                    false,
                    (card.headline, card.figure),
                );
            } else if height == 1 {
                let headline = card.headline.with_width((self.width() * 2 / 5).min(50));
                let left = headline.and_plain(" ").then(card.detail);
                let gap = Text::spaces(if card.figure.is_empty() {
                    0
                } else {
                    FIGURE_WIDTH.saturating_sub(card.figure.width()).max(1)
                });
                self.list_row(
                    index,
                    is_selected,
                    (left, card.badge.then(gap).then(card.figure)),
                );
            } else {
                let detail = Text::plain("  ").then(card.detail);
                self.list_row(2 * index, is_selected, (card.headline, card.badge));
                self.list_row(2 * index + 1, is_selected, (detail, card.figure));
            }
        }
    }

    /// A line across at `row`, and wrapped text under it.
    pub fn details(&mut self, row: usize, text: &Text) {
        self.write(row, &Text::of(&"─".repeat(self.width()), self.theme.border));
        let columns = self.width().saturating_sub(2);
        for (index, line) in wrap::lines(text, columns, columns).iter().enumerate() {
            self.inset(1, 0).write(row + 1 + index, line);
        }
    }
}
