//! Where the catalog's panes go, at three widths of terminal.

use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};

use super::panes::{body, checks, findings};
use crate::tui::app::App;
use crate::tui::screens::NARROW;
use crate::tui::screens::Pane::{
    self, Body, Capabilities, Checks, Findings, Frontmatter, List, Resources,
};

/// From this width the body gets a column to itself.
const WIDE: u16 = 170;

pub fn panes(app: &App) -> &'static [Pane] {
    match app.catalog.shows_checks {
        true => &[
            List,
            Body,
            Frontmatter,
            Resources,
            Findings,
            Capabilities,
            Checks,
        ],
        false => &[List, Body, Frontmatter, Resources, Findings, Capabilities],
    }
}

pub fn layout(app: &App, area: Rect) -> Vec<(Pane, Rect)> {
    if area.width < NARROW {
        return narrow(app, area);
    }
    let list_width = (area.width / 4).clamp(30, 44);
    let [left, rest] = Layout::horizontal([Length(list_width), Fill(1)]).areas(area);
    let mut panes = vec![(List, left)];
    if app.catalog.shows_checks {
        let skills = app.catalog.skills.list.rows.len();
        let rows = skills.min(usize::from(left.height / 3)) as u16;
        let [list, checks] = Layout::vertical([Length(rows + 2), Fill(1)]).areas(left);
        panes = vec![(List, list), (Checks, checks)];
    }
    let areas = if area.width >= WIDE {
        wide(rest)
    } else {
        medium(app, rest)
    };
    panes.extend(
        [Frontmatter, Resources, Body, Findings, Capabilities]
            .into_iter()
            .zip(areas),
    );
    panes
}

/// The focused pane has the screen, or shares it with one other.
fn narrow(app: &App, area: Rect) -> Vec<(Pane, Rect)> {
    let framed_height = |rows: usize, most: u16| Length(rows.max(1).min(most.into()) as u16 + 2);
    match app.focus {
        List => {
            let height = framed_height(app.catalog.skills.list.rows.len(), area.height / 2);
            let [list, body] = Layout::vertical([height, Fill(1)]).areas(area);
            vec![(List, list), (Body, body)]
        }
        Body if app.authoring.is_some() => {
            let height = framed_height(
                app.catalog.findings.list.rows.len(),
                (area.height / 4).max(1),
            );
            let [body, findings] = Layout::vertical([Fill(1), height]).areas(area);
            vec![(Body, body), (Findings, findings)]
        }
        pane => vec![(pane, area)],
    }
}

fn medium(app: &App, area: Rect) -> [Rect; 5] {
    let (most, detail_rows) = match app.focus {
        Findings => (area.height * 2 / 5, findings::DETAIL_ROWS),
        _ => (area.height / 5, 0),
    };
    let finding_rows = app.catalog.findings.list.rows.len().clamp(1, 99) as u16;
    let bottom_height = (finding_rows + 2 + detail_rows).min(most.max(3));
    let top_height = (area.height * 3 / 10).clamp(6, 14);
    // Its height does not follow its rows, or the body would jump when the passages have been ranked.
    let capabilities_height = match app.focus {
        Capabilities => area.height * 2 / 5,
        _ => (area.height / 6).max(3),
    };
    let heights = [
        Length(top_height),
        Fill(1),
        Length(bottom_height),
        Length(capabilities_height),
    ];
    let [top, body, findings, capabilities] = Layout::vertical(heights).areas(area);
    let [frontmatter, resources] =
        Layout::horizontal([Fill(1), Length((top.width * 2 / 5).min(44))]).areas(top);
    [frontmatter, resources, body, findings, capabilities]
}

fn wide(area: Rect) -> [Rect; 5] {
    let side_width = (area.width * 2 / 5).min(76);
    let [body, side] = Layout::horizontal([Fill(1), Length(side_width)]).areas(area);
    let [frontmatter, resources, findings, capabilities] =
        Layout::vertical([Percentage(30), Fill(1), Percentage(22), Percentage(28)]).areas(side);
    [frontmatter, resources, body, findings, capabilities]
}

pub fn fit(app: &mut App, pane: Pane, inside: Rect) {
    let (width, height) = (usize::from(inside.width), usize::from(inside.height));
    match pane {
        Body => body::fit(app, inside),
        Frontmatter => app.catalog.frontmatter.fit(width.saturating_sub(2), height),
        Resources => app.catalog.resources.list.fit(height),
        Findings => findings::fit(app, inside),
        Capabilities => app.catalog.capabilities.fit(height),
        Checks => checks::fit(app, inside),
        _ => app.catalog.skills.list.fit(height),
    }
}
