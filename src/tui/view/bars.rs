//! The header, the banner and the key hints.

use ratatui::buffer::Buffer;
use ratatui::style::Style;

use super::put;
use crate::catalog::live::Mode;
use crate::text::human;
use crate::tui::actions::Action;
use crate::tui::doc::Text;
use crate::tui::layout::Areas;
use crate::tui::state::{App, Pane, Progress, Shortcut, Tab};

pub fn draw(app: &App, areas: &Areas, buffer: &mut Buffer) {
    let width = usize::from(areas.header.width);
    let tabs = tabs(app)
        .into_iter()
        .fold(Text::default(), |all, tab| all.then(tab.1));
    let fits = |status: &Text| tabs.width() + status.width() < width;
    let status = statuses(app).into_iter().find(fits).unwrap_or_default();
    put(buffer, areas.header, 0, &tabs.beside(status, width));
    if let Some(area) = areas.pane_tabs {
        put(
            buffer,
            area,
            0,
            &pane_tabs(app)
                .into_iter()
                .fold(Text::default(), |all, tab| all.then(tab.1)),
        );
    }
    if let Some((area, banner)) = areas.banner.zip(banner(app)) {
        put(buffer, area, 0, &banner);
    }
    match &app.message {
        Some((message, tone)) => put(
            buffer,
            areas.footer,
            0,
            &Text::plain(" ").and(message, app.theme.tone(*tone)),
        ),
        None if app.modal.is_none() => {
            let hints: Vec<(&str, &str)> = super::hints::of(app)
                .into_iter()
                .chain([(Action::Help, "help")])
                .map(|(action, verb)| (app.keymap.key(action), verb))
                .collect();
            put(
                buffer,
                areas.footer,
                0,
                &Text::plain(" ").then(hint_line(app, &hints, width - 1)),
            );
        }
        None => {}
    }
}

/// The header's labels, each with the action that a click on it stands for.
pub fn tabs(app: &App) -> Vec<(Option<Action>, Text)> {
    let theme = &app.theme;
    let tab = |action, tab, name: &str| {
        let style = if app.tab == tab {
            theme.accent.bold().underlined()
        } else {
            Style::new()
        };
        let waiting = app.listing.waiting();
        let count = if tab == Tab::Queue && waiting > 0 && app.authoring.is_none() {
            format!(" {waiting}")
        } else {
            String::new()
        };
        (
            Some(action),
            Text::of(&format!("  {} ", app.keymap.key(action)), theme.muted)
                .and(name, style)
                .and(&count, theme.warning.bold()),
        )
    };
    vec![
        (None, Text::of(" skillvet ", Style::new().bold())),
        tab(Action::Catalog, Tab::Catalog, "Catalog"),
        tab(Action::Queue, Tab::Queue, "Queue"),
        tab(Action::Budget, Tab::Budget, "Budget"),
        tab(Action::History, Tab::History, "History"),
    ]
}

pub fn pane_tabs(app: &App) -> Vec<(Pane, Text)> {
    let browser = &app.browser;
    let label = |pane: &Pane| {
        let name = match pane {
            Pane::List => "Skills".into(),
            Pane::Frontmatter => "Frontmatter".into(),
            Pane::Resources => format!(
                "Resources {}",
                browser
                    .preview
                    .as_ref()
                    .map_or(0, |preview| preview.snapshot.entries().len())
            ),
            Pane::Findings => format!("Findings {}", browser.findings.rows.len()),
            Pane::Checks => "Checks".into(),
            Pane::Body | Pane::Diff | Pane::Clients => "Body".into(),
        };
        (
            *pane,
            Text::plain(" ").and(
                &format!(" {name} "),
                if app.focus == *pane {
                    app.theme.selection.bold()
                } else {
                    app.theme.muted
                },
            ),
        )
    };
    app.panes().iter().map(label).collect()
}

/// What the right of the header could say, from the longest form to the shortest.
fn statuses(app: &App) -> Vec<Text> {
    let theme = &app.theme;
    let Some(survey) = app
        .survey
        .as_ref()
        .filter(|_| app.progress() != Progress::Searching)
    else {
        return vec![Text::of("looking for skills… ", theme.muted)];
    };
    let total = app.listing.entries.len().max(1);
    if !app.is_complete() || survey.backlog > 1 {
        let done = total.saturating_sub(survey.backlog);
        let filled = done * 12 / total;
        let count = Text::of(&format!("reading {done} of {total} "), theme.muted);
        return vec![
            count
                .clone()
                .and(&"━".repeat(filled), theme.accent)
                .and(&"━".repeat(12 - filled), theme.border)
                .and(" ", Style::new()),
            count,
        ];
    }
    let folders = human::count(survey.roots_present, "folder");
    let (dot, long, short) = match survey.mode {
        Mode::Watching => (theme.good, format!("watching {folders}"), "watching"),
        Mode::Polling => (theme.good, format!("polling {folders}"), "polling"),
        Mode::OutOfWatches => (
            theme.warning,
            "polling: the system has no file watches left".into(),
            "polling: out of watches",
        ),
    };
    let since = (app.workspace.since.as_ref()).map(|since| format!("since {} ", since.revision));
    let watch = |words: &str| {
        Text::of(since.as_deref().unwrap_or_default(), theme.accent)
            .and("● ", dot)
            .and(&format!("{words} "), theme.muted)
    };
    let notes = match app.listing.notes.len() {
        0 => Text::default(),
        count => Text::of(
            &format!(
                "{} {}  ",
                app.keymap.key(Action::Notes),
                human::count(count, "note")
            ),
            theme.warning,
        ),
    };
    let arrived = app
        .arrivals
        .iter()
        .rev()
        .filter_map(|id| app.listing.entry(id))
        .map(|entry| crate::text::width::truncate(entry.name(), 24));
    let save = app
        .authoring
        .as_ref()
        .and_then(|authoring| authoring.save.as_ref());
    let arrival = if let Some(save) = save {
        let style = if save.new.is_empty() {
            theme.good
        } else {
            theme.warning
        };
        Text::of(&format!("{}  ", save.tally()), style.bold())
    } else if app.arrivals.is_empty() {
        Text::default()
    } else {
        Text::of(
            &format!("arrived: {}  ", human::some_of(arrived, 1)),
            theme.warning.bold(),
        )
    };
    let news = arrival.clone().then(notes);
    let mut forms = vec![
        news.clone().then(watch(&long)),
        news.clone().then(watch(short)),
        news,
        arrival,
    ];
    forms.retain(|form| !form.is_empty());
    forms
}

/// An author's size meters, or the offer to trust, in one go, what was there before skillvet or
/// has only moved.
pub fn banner(app: &App) -> Option<Text> {
    if app.authoring.is_some() && app.tab == Tab::Catalog {
        return super::checks::meters(app);
    }
    // A short terminal has no row to spare while something is being read.
    let is_in_the_way = app.focus != Pane::List && app.screen.height < 30;
    if !app.offers_baseline
        || !app.is_complete()
        || matches!(app.tab, Tab::History | Tab::Budget)
        || is_in_the_way
    {
        return None;
    }
    let skills = |count: &usize| human::count(*count, "skill");
    let (proposed, action, verb) = match app.survey.as_ref()?.shortcut.as_ref()? {
        Shortcut::InLock(count) => {
            let proposed = format!("{} as in this repository's lock.", skills(count));
            (proposed, Action::AdoptLock, "adopt")
        }
        Shortcut::Moved(count) => {
            let proposed = format!("{} same as approved elsewhere.", skills(count));
            (proposed, Action::Adopt, "adopt")
        }
        Shortcut::AlreadyThere(count, roots) => {
            let room = usize::from(app.screen.width).saturating_sub(64);
            let location = match &roots[..] {
                [only] => {
                    crate::text::width::truncate_start(&app.workspace.env.shorten(only), room)
                }
                several => format!("{} roots", several.len()),
            };
            let proposed = format!("{} already in {location}.", skills(count));
            (proposed, Action::Baseline, "trust as found")
        }
    };
    let hints = [
        (app.keymap.key(action), verb),
        (app.keymap.key(Action::Back), "not now"),
    ];
    Some(
        Text::of(&format!(" {proposed}  "), app.theme.accent).then(hint_line(
            app,
            &hints,
            usize::MAX,
        )),
    )
}

/// Drops whole hints until the line fits; the last one is the last to go.
pub fn hint_line(app: &App, hints: &[(&str, &str)], width: usize) -> Text {
    let line = |count: usize| {
        let shown = hints[..count].iter().chain(hints.last()).enumerate();
        shown.fold(Text::default(), |line, (index, (key, verb))| {
            line.and(if index > 0 { " · " } else { "" }, app.theme.border)
                .and(key, Style::new().bold())
                .and(&format!(" {verb}"), app.theme.muted)
        })
    };
    (0..hints.len())
        .rev()
        .map(line)
        .find(|line| line.width() <= width)
        .unwrap_or_default()
}
