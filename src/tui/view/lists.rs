//! The three lists on the left: skills, the queue and decisions.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use super::{framed, put, put_item, title};
use crate::catalog::filter::Order;
use crate::catalog::{Entry, Status};
use crate::clients::Scope;
use crate::review::history;
use crate::scan::Severity;
use crate::store;
use crate::store::records::Kind;
use crate::sys;
use crate::text::{self, human, width};
use crate::tui::doc::Text;
use crate::tui::layout::Areas;
use crate::tui::state::browser::CatalogRow;
use crate::tui::state::list::List;
use crate::tui::state::review::Version;
use crate::tui::state::{App, Pane, Tab};

/// From this width a row has room for the description.
const ROOMY: usize = 70;

fn worst(app: &App, entry: &Entry) -> Text {
    let worst = entry
        .report
        .worst()
        .filter(|severity| *severity > Severity::Info);
    worst
        .map(|severity| Text::of(severity.name(), app.theme.severity(severity)))
        .unwrap_or_default()
}

/// The status sign and the name, with the letters that a filter matched picked out.
fn named(app: &App, entry: &Entry, letters: &[u32]) -> Text {
    let (sign, style) =
        match entry.status.is_on_disk() && app.authoring.is_some() && app.tab == Tab::Catalog {
            true => (" ", Style::new()),
            false => app.theme.status(entry.status),
        };
    let name = Text::of(
        entry.name(),
        if matches!(entry.status, Status::Reading | Status::Disabled) {
            app.theme.muted
        } else {
            Style::new()
        },
    );
    let matched = name
        .content()
        .char_indices()
        .zip(0..)
        .filter(|(_, index)| letters.contains(index))
        .map(|((at, letter), _)| at..at + letter.len_utf8())
        .collect::<Vec<_>>();
    Text::of(&format!("{sign} "), style)
        .then(name.overlaid(&matched, app.theme.accent.bold().underlined()))
}

pub fn catalog(app: &App, area: Rect, buffer: &mut Buffer) {
    let (browser, theme) = (&app.browser, &app.theme);
    let (shown, total) = (
        browser.shown(&app.listing).count(),
        app.listing.entries.len(),
    );
    let count = if browser.filter.is_empty() {
        format!(" {total}")
    } else {
        format!(" {shown} of {total} · {}", browser.filter)
    };
    let order = if browser.order == Order::Name {
        Text::default()
    } else {
        Text::of(&format!("by {}", browser.order.name()), theme.muted)
    };
    let inside = framed(
        app,
        buffer,
        area,
        app.focus == Pane::List,
        (title(app, Pane::List, "Skills", &count), order),
        &browser.list.scroll,
    );
    let columns = usize::from(inside.width);
    for (row, index) in browser.list.scroll.visible().enumerate() {
        let sides = match &browser.list.rows[index].item {
            CatalogRow::Group(group, count) => {
                let (scope, path) = group
                    .as_ref()
                    .map_or(("MCP configs", String::new()), |(scope, path)| {
                        (scope.name(), app.workspace.env.shorten(path))
                    });
                let scope = if scope == "folder" {
                    String::new()
                } else {
                    format!("{scope} ")
                };
                let path = width::truncate_start(
                    &text::visible::line(&path),
                    columns.saturating_sub(scope.len() + 7),
                );
                (
                    Text::of(&scope, theme.muted).and(&path, theme.muted.bold()),
                    Text::of(&count.to_string(), theme.muted),
                )
            }
            CatalogRow::Skill(index, letters) => {
                let entry = &app.listing.entries[*index];
                // Without the headings, namesakes could not be told apart.
                let is_ungrouped = browser.list.rows[0].key.is_some();
                let group = if is_ungrouped {
                    format!("  {}", app.workspace.env.shorten(&entry.installation.group))
                } else {
                    String::new()
                };
                let group = group
                    .rsplit_once('/')
                    .filter(|_| entry.installation.scope == Scope::Folder)
                    .map_or(group.clone(), |(_, last)| format!("  {last}"));
                let name = named(app, entry, letters).and(&group, theme.muted);
                let description = || {
                    Text::of(
                        &text::one_line(text::head(&entry.summary.description, 400)),
                        theme.muted,
                    )
                };
                let detail = match browser.order {
                    Order::Cost => Text::of(
                        &format!("~{}", entry.summary.cost.catalog_tokens),
                        theme.muted,
                    ),
                    Order::Recent => Text::of(
                        &entry
                            .since()
                            .map(|at| human::ago(at, sys::now()))
                            .unwrap_or_default(),
                        theme.muted,
                    ),
                    _ => worst(app, entry),
                };
                (
                    if columns >= ROOMY {
                        name.fit(32, Style::new())
                            .and(" ", Style::new())
                            .then(description().cut(columns - 44))
                    } else {
                        name
                    },
                    detail,
                )
            }
        };
        put_item(
            app,
            buffer,
            inside,
            row,
            (index == browser.list.scroll.cursor).then_some(Pane::List),
            sides,
        );
    }
    if shown == 0 {
        put(
            buffer,
            inside,
            0,
            &Text::of(" No skill matches.", theme.muted),
        );
    }
}

/// Draws items that have a headline and a detail, on one row or on two.
fn put_items<T>(
    app: &App,
    buffer: &mut Buffer,
    inside: Rect,
    rows_per_item: usize,
    list: &List<T>,
    describe: impl Fn(&T) -> [Text; 3],
) {
    for (row, index) in list.scroll.visible().enumerate() {
        let [headline, right, detail] = describe(&list.rows[index].item);
        let selection = (index == list.scroll.cursor).then_some(Pane::List);
        if rows_per_item == 1 {
            let headline = headline.fit((usize::from(inside.width) * 2 / 5).min(50), Style::new());
            put_item(
                app,
                buffer,
                inside,
                row,
                selection,
                (headline.and(" ", Style::new()).then(detail), right),
            );
        } else {
            put_item(app, buffer, inside, 2 * row, selection, (headline, right));
            put_item(
                app,
                buffer,
                inside,
                2 * row + 1,
                selection,
                (Text::plain("  ").then(detail), Text::default()),
            );
        }
    }
}

pub fn queue(app: &App, areas: &Areas, area: Rect, buffer: &mut Buffer) {
    let theme = &app.theme;
    let position = format!(
        " {} of {}",
        app.queue.scroll.cursor + 1,
        app.queue.rows.len()
    );
    let remark = match (app.picks.marks(), app.elsewhere) {
        (0, 0) => Text::default(),
        (0, elsewhere) => Text::of(&format!("{elsewhere} elsewhere"), theme.muted),
        (marked, _) => Text::of(&format!("{marked} marked"), theme.accent),
    };
    let inside = framed(
        app,
        buffer,
        area,
        app.focus == Pane::List,
        (title(app, Pane::List, "Queue", &position), remark),
        &app.queue.scroll,
    );
    put_items(
        app,
        buffer,
        inside,
        areas.rows_per_item(),
        &app.queue,
        |index| {
            let entry = &app.listing.entries[*index];
            let left_out = app.picks.left_out_of(&Version::of(entry)).len();
            let what = match &entry.proposed {
                _ if left_out > 0 => format!("{} left out", human::count(left_out, "part")),
                _ if entry.is_rejected_but_live() => "rejected, still live".into(),
                Some(proposed) if !proposed.conflicts.is_empty() => "in conflict".into(),
                Some(proposed) => format!("from {}", width::truncate(&proposed.proposal.by, 12)),
                None if entry.same_as.is_some() => "same as approved".into(),
                None => entry.status.name().into(),
            };
            let age = entry
                .since()
                .map(|at| format!(" · {}", human::ago(at, sys::now())))
                .unwrap_or_default();
            let mark = Text::of(
                if app.picks.is_marked(entry) {
                    "■ "
                } else {
                    ""
                },
                theme.accent,
            );
            [
                mark.then(named(app, entry, &[])),
                worst(app, entry),
                Text::of(&(what + &age), theme.muted),
            ]
        },
    );
}

pub fn history(app: &App, areas: &Areas, area: Rect, buffer: &mut Buffer) {
    let (theme, ledger) = (&app.theme, &app.listing.ledger);
    let about = app
        .history_of
        .as_ref()
        .map_or(format!(" {}", app.history.rows.len()), |(_, name)| {
            format!(" of {name}")
        });
    let inside = framed(
        app,
        buffer,
        area,
        app.focus == Pane::List,
        (title(app, Pane::List, "History", &about), Text::default()),
        &app.history.scroll,
    );
    put_items(
        app,
        buffer,
        inside,
        areas.rows_per_item(),
        &app.history,
        |id| {
            let Some(decision) = ledger.decision(*id) else {
                return Default::default();
            };
            let is_undone = ledger.undone_by(*id).is_some();
            let (sign, style) = match decision.kind {
                Kind::Approve | Kind::Adopt | Kind::Restore => ("✓ ", theme.good),
                Kind::Reject | Kind::Note => ("✗ ", theme.danger),
                Kind::Undo => ("↶ ", theme.accent),
                _ => ("· ", theme.muted),
            };
            let headline = Text::of(sign, style).and(
                &store::headline(decision),
                if is_undone {
                    theme.muted.crossed_out()
                } else {
                    Style::new()
                },
            );
            let is_base = app.history_base.is_some()
                && history::action_on(decision, app.lineage()).and_then(|action| action.subject())
                    == app.history_base;
            let detail = format!(
                "{} · {}{}",
                human::ago(decision.at, sys::now()),
                decision.by,
                if is_undone { " · undone" } else { "" }
            );
            [
                headline,
                Text::of(if is_base { "base" } else { "" }, theme.accent),
                Text::of(&detail, theme.muted),
            ]
        },
    );
}
