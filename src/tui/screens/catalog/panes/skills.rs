//! Draws the list of skills.

use std::path::PathBuf;

use crate::catalog::Entry;
use crate::catalog::filter::Order;
use crate::clients::Scope;
use crate::item::ItemKind;
use crate::sys;
use crate::text::{self, human, visible, width};
use crate::tui::app::App;
use crate::tui::document::Text;
use crate::tui::screens::catalog::skill_list::SkillRow;
use crate::tui::screens::shared;
use crate::tui::widgets::Canvas;

/// From this width a row has room for the description.
const DESCRIPTION_FROM: usize = 70;

pub fn draw(app: &App, canvas: &mut Canvas) {
    let (skills, theme) = (&app.catalog.skills, &app.theme);
    let shown = skills.entries(&app.listing).count();
    let total = app.listing.entries.len();
    let count = match skills.filter.as_str() {
        "" => format!(" {total}"),
        filter => format!(" {shown} of {total} · {filter}"),
    };
    let order = match skills.order {
        Order::Name => Text::default(),
        order => Text::of(&format!("by {}", order.name()), theme.muted),
    };
    let mut inside = canvas.frame("Skills", &count, order, skills.list.scroll);
    let columns = inside.width();
    inside.list(&skills.list, |row| match row {
        SkillRow::Heading(root, count) => {
            let count = Text::of(&count.to_string(), theme.muted);
            (heading(app, root, columns), count)
        }
        SkillRow::Skill(index, letters) => {
            let entry = &app.listing.entries[*index];
            (skill(app, entry, letters, columns), sort_value(app, entry))
        }
    });
    if shown == 0 {
        inside.write(0, &Text::of(" No skill matches.", theme.muted));
    }
}

fn heading(app: &App, root: &Option<(Scope, PathBuf)>, columns: usize) -> Text {
    let (label, path) = match root {
        None => ("MCP servers and hooks ".into(), String::new()),
        Some((Scope::Folder, path)) => (String::new(), app.workspace.env.shorten(path)),
        Some((scope, path)) => (
            format!("{} ", scope.name()),
            app.workspace.env.shorten(path),
        ),
    };
    let room = columns.saturating_sub(label.len() + 7);
    let path = width::truncate_start(&visible::line(&path), room);
    Text::of(&label, app.theme.muted).and(&path, app.theme.muted.bold())
}

fn skill(app: &App, entry: &Entry, matched_letters: &[u32], columns: usize) -> Text {
    let theme = &app.theme;
    let sign = match app.authoring.is_some() && entry.status.is_on_disk() {
        true => Text::spaces(2),
        false => shared::status_sign(entry.status, theme),
    };
    let name = shared::skill_name(entry, theme);
    let mut matches = Vec::new();
    for ((at, letter), number) in name.content().char_indices().zip(0..) {
        if matched_letters.contains(&number) {
            matches.push(at..at + letter.len_utf8());
        }
    }
    let mut text = sign.then(name.highlight(&matches, theme.accent.bold().underlined()));
    if !entry.kind().is_skill() && entry.kind() != ItemKind::Config {
        text.push(&format!(" {}", entry.kind().name()), theme.muted);
    }
    if entry.status.is_on_disk()
        && !entry.installation.clients.is_empty()
        && entry.loaded_by().is_err()
    {
        text.push(" not loaded", theme.muted);
    }
    // Without the headings, skills of the same name could not be told apart.
    let has_headings = app.catalog.skills.list.rows[0].key.is_none();
    if !has_headings {
        text.push(&format!("  {}", root_label(app, entry)), theme.muted);
    }
    if columns < DESCRIPTION_FROM {
        return text;
    }
    let description = text::one_line(text::head(&entry.summary.description, 400));
    let description = Text::of(&description, theme.muted).truncate(columns - 44);
    text.with_width(32).and_plain(" ").then(description)
}

fn root_label(app: &App, entry: &Entry) -> String {
    let root = app.workspace.env.shorten(&entry.installation.group);
    match root.rsplit_once('/') {
        Some((_, last)) if entry.installation.scope == Scope::Folder => last.into(),
        _ => root,
    }
}

fn sort_value(app: &App, entry: &Entry) -> Text {
    let value = match app.catalog.skills.order {
        Order::Cost => format!("~{}", entry.summary.cost.catalog_tokens),
        Order::Recent => entry
            .since()
            .map_or(String::new(), |at| human::ago(at, sys::now())),
        _ => return shared::worst_severity(entry, &app.theme),
    };
    Text::of(&value, app.theme.muted)
}
