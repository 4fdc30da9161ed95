//! The top row: the tabs, and on the right what has arrived and what the watcher is doing.

use ratatui::style::Style;

use crate::catalog::live::Mode;
use crate::text::{human, width};
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::screens::Tab;
use crate::tui::widgets::Canvas;
use crate::tui::workers::Progress;

const PROGRESS_BAR_WIDTH: usize = 12;

pub fn draw(app: &App, canvas: &mut Canvas) {
    let tabs: Text = tabs(app).into_iter().map(|(_, label)| label).collect();
    let fits = |status: &Text| tabs.width() + status.width() < canvas.width();
    let status = status_forms(app).into_iter().find(fits).unwrap_or_default();
    canvas.write(0, &tabs.with_right(status, canvas.width()));
}

/// The labels on the left, each with the action that a click on it stands for.
pub fn tabs(app: &App) -> Vec<(Option<Action>, Text)> {
    let (theme, waiting) = (&app.theme, app.listing.waiting_in_groups());
    let tab = |action, tab, name: &str| {
        let style = match app.tab == tab {
            true => theme.accent.bold().underlined(),
            false => Style::new(),
        };
        let key = format!("  {} ", app.keymap.key(action));
        let mut label = Text::of(&key, theme.muted).and(name, style);
        if tab == Tab::Queue && waiting > 0 && app.authoring.is_none() {
            label.push(&format!(" {waiting}"), theme.warning.bold());
        }
        (Some(action), label)
    };
    let mut tabs = vec![
        (None, Text::bold(" skillvet ")),
        tab(Action::Catalog, Tab::Catalog, "Catalog"),
        tab(Action::Queue, Tab::Queue, "Queue"),
        tab(Action::Budget, Tab::Budget, "Budget"),
        tab(Action::History, Tab::History, "History"),
    ];
    if app.tab == Tab::Overview {
        tabs.insert(1, tab(Action::Overview, Tab::Overview, "Overview"));
    }
    tabs
}

/// What the right of the header could say, from the longest form to the shortest.
fn status_forms(app: &App) -> Vec<Text> {
    if app.scan.progress == Progress::Searching {
        return vec![Text::of("looking for skills… ", app.theme.muted)];
    }
    if !app.is_scan_complete() || app.scan.backlog > 1 {
        return progress_forms(app);
    }
    let news = pairing(app).then(latest_change(app)).then(note_count(app));
    let [long, short] = watcher_forms(app).map(|watcher| news.clone().then(watcher));
    let mut forms = vec![long, short, news, pairing(app), latest_change(app)];
    forms.retain(|form| !form.is_empty());
    forms
}

fn progress_forms(app: &App) -> Vec<Text> {
    let total = app.listing.entries.len().max(1);
    let done = total.saturating_sub(app.scan.backlog);
    let filled = done * PROGRESS_BAR_WIDTH / total;
    let count = Text::of(&format!("reading {done} of {total} "), app.theme.muted);
    let bar = Text::of(&"━".repeat(filled), app.theme.accent)
        .and(&"━".repeat(PROGRESS_BAR_WIDTH - filled), app.theme.border);
    vec![count.clone().then(bar).and_plain(" "), count]
}

fn watcher_forms(app: &App) -> [Text; 2] {
    let theme = &app.theme;
    let folders = human::count(app.scan.roots_present, "folder");
    let (dot, long, short) = match app.scan.mode {
        Mode::Watching => (theme.good, format!("watching {folders}"), "watching"),
        Mode::Polling => (theme.good, format!("polling {folders}"), "polling"),
        Mode::OutOfWatches => (
            theme.warning,
            "polling: the system has no file watches left".into(),
            "polling: out of watches",
        ),
    };
    let since = (app.workspace.since.as_ref()).map(|since| format!("since {} ", since.revision));
    [&long, short].map(|words| {
        Text::of(since.as_deref().unwrap_or_default(), theme.accent)
            .and("● ", dot)
            .and(&format!("{words} "), theme.muted)
    })
}

fn pairing(app: &App) -> Text {
    let Some((name, until)) = &app.scan.pairing else {
        return Text::default();
    };
    let text = format!(
        "✎ {} until {}  ",
        width::truncate(name, 12),
        human::clock_time(*until)
    );
    Text::of(&text, app.theme.accent.bold())
}

fn note_count(app: &App) -> Text {
    if app.listing.notes.is_empty() {
        return Text::default();
    }
    let key = app.keymap.key(Action::Notes);
    let count = human::count(app.listing.notes.len(), "note");
    Text::of(&format!("{key} {count}  "), app.theme.warning)
}

/// The author's last save, or else the newest arrivals in the queue.
fn latest_change(app: &App) -> Text {
    let theme = &app.theme;
    if let Some(save) = (app.authoring.as_ref()).and_then(|authoring| authoring.save.as_ref()) {
        let style = if save.new.iter().all(|finding| finding.is_minor()) {
            theme.good
        } else {
            theme.warning
        };
        return Text::of(&format!("{}  ", save.tally()), style.bold());
    }
    if app.queue.arrivals.is_empty() {
        return Text::default();
    }
    let newest_first = app.queue.arrivals.iter().rev();
    let entries = newest_first.filter_map(|id| app.listing.entry(id));
    let names = human::some_of(entries.map(|entry| width::truncate(entry.name(), 24)), 1);
    Text::of(&format!("arrived: {names}  "), theme.warning.bold())
}
