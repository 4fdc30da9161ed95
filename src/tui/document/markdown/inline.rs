//! Styled words and links.

use ratatui::style::Style;

use super::renderer::{MAX_NESTING, Renderer};

impl Renderer<'_> {
    /// Adds text that stands at `offset` in the source.
    pub(super) fn write(&mut self, text: &str, style: Style, offset: usize) {
        let innermost = &self.styles[self.styles.len().saturating_sub(MAX_NESTING)..];
        let around = innermost
            .iter()
            .fold(Style::new(), |all, one| all.patch(*one));
        let style = match self.hidden.covers(offset) {
            true => self.theme.hidden,
            false => around.patch(style),
        };
        self.inline.push(text, style);
    }

    pub(super) fn open_link(&mut self, target: &str, title: &str, style: Style) {
        self.link_targets.push(match (target, title) {
            ("", "") => String::new(),
            (_, "") => format!(" ({target})"),
            _ => format!(" ({target} \"{title}\")"),
        });
        self.styles.push(style);
    }

    pub(super) fn close_link(&mut self) {
        self.styles.pop();
        let target = self.link_targets.pop().unwrap_or_default();
        // A link whose text is its target need not say so twice.
        let text = self.inline.spans().last();
        if text.is_none_or(|text| target != format!(" ({})", text.content)) {
            self.inline.push(&target, self.theme.muted);
        }
    }
}
