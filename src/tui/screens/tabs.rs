//! The names of the screens and of their panes.

/// Under this width, a screen's panes no longer sit side by side.
pub const NARROW: u16 = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Overview,
    Catalog,
    Queue,
    Budget,
    History,
}

impl Tab {
    /// Whether it shows a diff beside its list.
    pub fn has_diff(self) -> bool {
        matches!(self, Tab::Queue | Tab::History)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pane {
    /// Each screen has one, and opens on it.
    List,
    Body,
    Resources,
    Findings,
    Capabilities,
    Frontmatter,
    Checks,
    Diff,
    Files,
    Clients,
    /// The overview's text above its list, and below it.
    Found,
    Rest,
}
