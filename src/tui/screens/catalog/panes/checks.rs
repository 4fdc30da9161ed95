//! A skill's checklist, and what each client does with the skill.

use ratatui::layout::Rect;

use crate::catalog::Entry;
use crate::catalog::client_status::{self, ClientStatus, Loading, NameIndex};
use crate::item::examples::Trial;
use crate::scan::ChecklistItem;
use crate::snapshot;
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::screens::Pane;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Canvas, ListRow};

/// Rows under the list that explain the selected item.
const DETAIL_ROWS: u16 = 4;

pub enum Check {
    Heading(&'static str),
    ChecklistItem(ChecklistItem),
    Client(ClientStatus),
    Example(Trial),
}

/// Does nothing while the pane is closed, since it takes a pass over every skill.
pub fn rebuild(app: &mut App) {
    let Some(entry) = (app.catalog.previewed_entry()).filter(|_| app.catalog.shows_checks) else {
        return;
    };
    let mut rows = Vec::new();
    if !entry.trials.is_empty() {
        rows.push(ListRow::heading(Check::Heading("Requests, by estimate:")));
    }
    for trial in &*entry.trials {
        rows.push(ListRow::new(
            &trial.example.request,
            Check::Example(trial.clone()),
        ));
    }
    if !entry.report.checklist.is_empty() {
        rows.push(ListRow::heading(Check::Heading("It acts, so:")));
    }
    for item in &entry.report.checklist {
        rows.push(ListRow::new(&item.rule, Check::ChecklistItem(item.clone())));
    }
    let heading = match entry.installation.clients.is_empty() {
        true => "Clients, once installed:",
        false => "Clients:",
    };
    rows.push(ListRow::heading(Check::Heading(heading)));
    for status in client_statuses(app, entry) {
        rows.push(ListRow::new(status.client, Check::Client(status)));
    }
    app.catalog.checks.replace(rows);
}

fn client_statuses(app: &App, entry: &Entry) -> Vec<ClientStatus> {
    let folder = entry.installation.location.route.file_name();
    let has_same_name = |other: &&Entry| {
        other.name() == entry.name() || other.installation.location.route.file_name() == folder
    };
    let names = NameIndex::of(
        app.listing
            .entries
            .iter()
            .chain(&*app.listing.neighbours)
            .filter(has_same_name),
    );
    let mut statuses = client_status::of(&app.workspace.env, entry, &names);
    statuses.sort_by_key(|status| (status.loading == Loading::Elsewhere, status.loading));
    statuses
}

fn has_details(app: &App, inside: Rect) -> bool {
    app.focus == Pane::Checks && inside.height > DETAIL_ROWS + 3
}

pub fn fit(app: &mut App, inside: Rect) {
    let details = if has_details(app, inside) {
        DETAIL_ROWS
    } else {
        0
    };
    app.catalog.checks.fit(usize::from(inside.height - details));
}

pub fn draw(app: &App, canvas: &mut Canvas) {
    let (list, theme) = (&app.catalog.checks, &app.theme);
    let entry = app.catalog.previewed_entry();
    let items = entry.map_or(&[][..], |entry| &entry.report.checklist);
    let done = items.iter().filter(|item| item.evidence.is_some()).count();
    let score = match items.len() {
        0 => String::new(),
        all => format!(" {done} of {all}"),
    };
    let mut inside = canvas.frame("Checks", &score, Text::default(), list.scroll);
    if entry.is_none() {
        return;
    }
    let is_wide = inside.width() > 48;
    for (row, is_selected, check) in list.visible() {
        let sides = match check {
            Check::Heading(text) => (Text::of(text, theme.muted.bold()), Text::default()),
            Check::ChecklistItem(item) => checklist_row(item, is_wide, theme),
            Check::Example(trial) => (example_row(trial, theme), Text::default()),
            Check::Client(status) => (client_row(status, is_wide, theme), Text::default()),
        };
        inside.list_row(row, is_selected && inside.is_focused, sides);
    }
    if has_details(app, inside.area)
        && let Some(check) = list.selected()
    {
        let text = Text::of(&explanation(app, check), theme.muted);
        inside.details(list.scroll.height, &text);
    }
}

fn checklist_row(item: &ChecklistItem, is_wide: bool, theme: &Theme) -> (Text, Text) {
    let Some((file, line)) = &item.evidence else {
        let label = Text::of("○ ", theme.warning).and_plain(&item.label);
        return (label, Text::default());
    };
    let file = if is_wide {
        snapshot::base_name(file)
    } else {
        ""
    };
    let label = Text::of("✓ ", theme.good).and_plain(&item.label);
    (label, Text::of(&format!("{file}:{line}"), theme.muted))
}

fn example_row(trial: &Trial, theme: &Theme) -> Text {
    let sign = match trial.passes {
        true => Text::of("✓ ", theme.good),
        false => Text::of("✗ ", theme.danger),
    };
    let not = if trial.example.should_choose {
        ""
    } else {
        "not: "
    };
    sign.and(not, theme.muted).and_plain(&trial.example.request)
}

fn client_row(status: &ClientStatus, is_wide: bool, theme: &Theme) -> Text {
    let (sign, style) = match status.loading {
        Loading::Loads => ("✓ ", theme.good),
        Loading::Cut | Loading::Unlisted => ("~ ", theme.warning),
        Loading::Skipped | Loading::Shadowed => ("✗ ", theme.danger),
        Loading::Off => ("○ ", theme.muted),
        Loading::Unknown => ("? ", theme.muted),
        Loading::Elsewhere => ("· ", theme.muted),
    };
    let mut text = Text::of(sign, style)
        .and_plain(&format!("{:<9}", status.client))
        .and(status.loading.phrase(), style);
    if is_wide && let Some(why) = &status.why {
        text.push(&format!(": {why}"), theme.muted);
    }
    text
}

fn explanation(app: &App, check: &Check) -> String {
    match check {
        Check::Heading(_) => String::new(),
        Check::Example(trial) => format!(
            "{}: {}.",
            trial.example.request,
            trial.fault().unwrap_or("passes".into())
        ),
        Check::ChecklistItem(item) => match (&item.evidence, app.workspace.book.find(&item.rule)) {
            (Some((file, line)), _) => format!("Line {line} of {file} speaks to this."),
            (None, Ok(rule)) => rule.remedy.to_string(),
            (None, Err(_)) => String::new(),
        },
        Check::Client(status) => match (&status.why, status.loading) {
            (Some(why), Loading::Unknown) => format!("Unconfirmed, since {why}."),
            (Some(why), _) => format!("Because {why}."),
            (None, Loading::Elsewhere) => "It is in none of this client's roots.".into(),
            (None, _) => "Nothing known stands in its way.".into(),
        },
    }
}
