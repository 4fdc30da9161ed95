//! Where each part of the screen goes. `update` sizes the panes from this and `view` draws them in it.

use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Margin, Position, Rect};

use super::state::modal::Modal;
use super::state::{App, Pane, Tab};

/// Under this width the panes become tabs.
pub const NARROW: u16 = 100;
/// From this width the body gets a column to itself.
const WIDE: u16 = 170;

const MIN_WIDTH: u16 = 30;
const MIN_HEIGHT: u16 = 8;
/// A longer dialog scrolls, but not through a smaller slit than this.
const MIN_DIALOG_ROWS: usize = 6;

/// Whether the screen says only that, since it has no room for the panes or for the open dialog.
pub fn is_too_small(app: &App) -> bool {
    let is_dialog_cramped = match &app.modal {
        Some(Modal::Dialog(dialog)) => {
            dialog.pager.scroll.height < dialog.pager.length().min(MIN_DIALOG_ROWS)
        }
        _ => false,
    };
    app.screen.width < MIN_WIDTH || app.screen.height < MIN_HEIGHT || is_dialog_cramped
}

pub struct Areas {
    pub header: Rect,
    pub banner: Option<Rect>,
    pub main: Rect,
    pub footer: Rect,
    /// The names of the panes, where only one fits.
    pub pane_tabs: Option<Rect>,
    pub panes: Vec<(Pane, Rect)>,
}

impl Areas {
    pub fn of(app: &App) -> Areas {
        let has_banner = super::view::bars::banner(app).is_some();
        let [header, main, banner, footer] =
            Layout::vertical([Length(1), Fill(1), Length(has_banner.into()), Length(1)])
                .areas(app.screen);
        let mut areas = Areas {
            header,
            banner: has_banner.then_some(banner),
            main,
            footer,
            pane_tabs: None,
            panes: Vec::new(),
        };
        match app.tab {
            Tab::Catalog if app.listing.entries.is_empty() => {}
            Tab::Queue if app.queue.rows.is_empty() => {}
            Tab::History if app.history.rows.is_empty() => {}
            Tab::Budget if app.spending.skills.rows.is_empty() => {}
            _ if app.is_zoomed => areas.panes.push((app.focus, main)),
            Tab::Catalog if main.width < NARROW => areas.narrow_catalog(app),
            Tab::Catalog => areas.catalog(app),
            Tab::Budget => areas.budget(app),
            Tab::Queue | Tab::History => areas.review(app),
        }
        areas
    }

    fn narrow_catalog(&mut self, app: &App) {
        let [tabs, rest] = Layout::vertical([Length(1), Fill(1)]).areas(self.main);
        self.pane_tabs = Some(tabs);
        let rows = app
            .browser
            .list
            .rows
            .len()
            .max(1)
            .min(usize::from(rest.height / 2)) as u16;
        let [list, body] = Layout::vertical([Length(rows + 2), Fill(1)]).areas(rest);
        self.panes = if app.authoring.is_some() && app.focus == Pane::Body {
            let findings = app
                .browser
                .findings
                .rows
                .len()
                .clamp(1, usize::from(rest.height / 4).max(1));
            let [body, findings] =
                Layout::vertical([Fill(1), Length(findings as u16 + 2)]).areas(rest);
            vec![(Pane::Body, body), (Pane::Findings, findings)]
        } else if app.focus == Pane::List {
            vec![(Pane::List, list), (Pane::Body, body)]
        } else {
            vec![(app.focus, rest)]
        };
    }

    fn catalog(&mut self, app: &App) {
        let [list, rest] =
            Layout::horizontal([Length((self.main.width / 4).clamp(30, 44)), Fill(1)])
                .areas(self.main);
        let [frontmatter, resources, findings, body] = if self.main.width >= WIDE {
            let [body, side] =
                Layout::horizontal([Fill(1), Length((rest.width * 2 / 5).min(76))]).areas(rest);
            let [frontmatter, resources, findings] =
                Layout::vertical([Percentage(42), Fill(1), Percentage(30)]).areas(side);
            [frontmatter, resources, findings, body]
        } else {
            let most = if app.focus == Pane::Findings {
                rest.height * 2 / 5
            } else {
                rest.height / 5
            };
            let detail = if app.focus == Pane::Findings {
                super::view::panes::FINDING_DETAIL_ROWS
            } else {
                0
            };
            let wanted =
                (app.browser.findings.rows.len().clamp(1, 99) as u16 + 2 + detail).min(most.max(3));
            let [top, body, findings] = Layout::vertical([
                Length((rest.height * 3 / 10).clamp(6, 14)),
                Fill(1),
                Length(wanted),
            ])
            .areas(rest);
            let [frontmatter, resources] =
                Layout::horizontal([Fill(1), Length((top.width * 2 / 5).min(44))]).areas(top);
            [frontmatter, resources, findings, body]
        };
        self.panes = vec![
            (Pane::List, list),
            (Pane::Frontmatter, frontmatter),
            (Pane::Resources, resources),
            (Pane::Body, body),
            (Pane::Findings, findings),
        ];
        if app.browser.shows_checks {
            let rows = app
                .browser
                .list
                .rows
                .len()
                .min(usize::from(list.height / 3)) as u16;
            let [list, checks] = Layout::vertical([Length(rows + 2), Fill(1)]).areas(list);
            self.panes
                .splice(..1, [(Pane::List, list), (Pane::Checks, checks)]);
        }
    }

    fn budget(&mut self, app: &App) {
        let wanted = app.spending.clients.rows.len() + super::view::budget::DETAIL_ROWS + 2;
        let rows = wanted.min(usize::from(self.main.height / 2)) as u16;
        let [clients, skills] = Layout::vertical([Length(rows), Fill(1)]).areas(self.main);
        self.panes = vec![(Pane::Clients, clients), (Pane::List, skills)];
    }

    fn review(&mut self, app: &App) {
        let items = if app.tab == Tab::Queue {
            app.queue.rows.len()
        } else {
            app.history.rows.len()
        };
        let [list, diff] = match self.main.width < NARROW {
            true if app.focus == Pane::Diff => return self.panes.push((Pane::Diff, self.main)),
            true => Layout::vertical([
                Length(items.min(usize::from(self.main.height / 5).max(1)) as u16 + 2),
                Fill(1),
            ])
            .areas(self.main),
            false => Layout::horizontal([Length((self.main.width / 4).clamp(32, 46)), Fill(1)])
                .areas(self.main),
        };
        self.panes = vec![(Pane::List, list), (Pane::Diff, diff)];
    }

    /// The inside of a pane, if it is on screen.
    pub fn inside(&self, pane: Pane) -> Option<Rect> {
        self.panes
            .iter()
            .find(|shown| shown.0 == pane)
            .map(|shown| inside(shown.1))
    }

    pub fn pane_at(&self, position: Position) -> Option<(Pane, Rect)> {
        self.panes
            .iter()
            .copied()
            .find(|shown| shown.1.contains(position))
    }

    /// Items of the queue and the history take two rows where the list is a narrow column.
    pub fn rows_per_item(&self) -> usize {
        if self.inside(Pane::List).is_some_and(|list| list.width < 60) {
            2
        } else {
            1
        }
    }
}

pub fn inside(area: Rect) -> Rect {
    area.inner(Margin::new(1, 1))
}

pub fn modal_width(screen: Rect) -> u16 {
    screen.width.saturating_sub(4).min(92)
}

/// A centred box with room for `rows` inside.
pub fn modal(screen: Rect, rows: usize) -> Rect {
    let height = (rows + 2).min(usize::from(screen.height.saturating_sub(2))) as u16;
    screen.centered(Length(modal_width(screen)), Length(height))
}
