//! Where the bars and the panes go. `update` sizes the panes from this, and `view` draws in it.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Position, Rect};

use super::App;
use crate::tui::bars::banner;
use crate::tui::dialogs::Dialog;
use crate::tui::screens::{self, NARROW, Pane, Tab};

const MIN_WIDTH: u16 = 30;
const MIN_HEIGHT: u16 = 8;

/// Whether the screen says only that, since it has no room for the panes or for the open dialog.
pub fn is_too_small(app: &App) -> bool {
    let is_cramped = matches!(&app.dialog, Some(Dialog::Decision(dialog)) if dialog.is_cramped());
    app.area.width < MIN_WIDTH || app.area.height < MIN_HEIGHT || is_cramped
}

pub struct Areas {
    pub header: Rect,
    pub main: Rect,
    /// Has no height if there is no banner.
    pub banner: Rect,
    pub footer: Rect,
    /// The names of the catalog's panes, where they do not all fit.
    pub pane_tabs: Option<Rect>,
    /// None for a screen that has nothing to list.
    pub panes: Vec<(Pane, Rect)>,
}

impl Areas {
    pub fn of(app: &App) -> Areas {
        let banner_height = banner::text(app).is_some().into();
        let [header, main, banner, footer] =
            Layout::vertical([Length(1), Fill(1), Length(banner_height), Length(1)])
                .areas(app.area);
        let screen = screens::of(app.tab);
        let (pane_tabs, panes) = if (screen.is_empty)(app) {
            (None, Vec::new())
        } else if app.is_zoomed {
            (None, vec![(app.focus, main)])
        } else if app.tab == Tab::Catalog && main.width < NARROW {
            let [tabs, rest] = Layout::vertical([Length(1), Fill(1)]).areas(main);
            (Some(tabs), (screen.layout)(app, rest))
        } else {
            (None, (screen.layout)(app, main))
        };
        Areas {
            header,
            main,
            banner,
            footer,
            pane_tabs,
            panes,
        }
    }

    pub fn shows(&self, pane: Pane) -> bool {
        self.panes.iter().any(|(shown, _)| *shown == pane)
    }

    pub fn pane_at(&self, position: Position) -> Option<(Pane, Rect)> {
        let mut panes = self.panes.iter().copied();
        panes.find(|(_, area)| area.contains(position))
    }
}
