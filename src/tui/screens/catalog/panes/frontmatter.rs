//! What the skill is, every field with the powerful ones first, and where it is.

use crate::catalog::{Entry, Status};
use crate::item::Skill;
use crate::item::fields::Privilege;
use crate::item::frontmatter::{Field, Value};

use crate::sys;
use crate::text::{self, human};
use crate::tui::app::App;
use crate::tui::document::{Doc, Paragraph, Text};
use crate::tui::screens::catalog::Preview;
use crate::tui::theme::Theme;
use crate::tui::widgets::Canvas;

pub fn draw(app: &App, canvas: &mut Canvas) {
    let (pager, entry) = (&app.catalog.frontmatter, app.catalog.previewed_entry());
    let mut inside = canvas.frame("Frontmatter", "", Text::default(), pager.scroll);
    if entry.is_some() {
        inside.inset(1, 0).pager(pager);
    }
}

pub fn document(app: &App, preview: &Preview) -> Doc {
    let (entry, skill) = (&preview.entry, &*preview.skill);
    let (mut doc, theme) = (Doc::default(), &app.theme);
    let mut headline = Text::bold(&entry.title()).and_plain("  ");
    if app.authoring.is_none() {
        let (_, style) = theme.status(entry.status);
        headline.push(&status_phrase(entry), style);
    }
    doc.line(headline);
    if entry.status.is_on_disk()
        && let Some(cause) = &skill.unreadable
    {
        let problem = format!("{} cannot be read: {cause}", skill.main_file);
        doc.line(Text::of(&problem, theme.danger));
    }
    doc.facts(&app.listing.brief(entry, &preview.snapshot), theme);
    add_fields(&mut doc, entry, skill, theme);
    add_details(&mut doc, app, entry);
    doc
}

/// The status in words, saying when agents are already using something unreviewed.
fn status_phrase(entry: &Entry) -> String {
    let when = entry
        .since()
        .map(|at| format!(" {}", human::ago(at, sys::now())));
    let when = when.unwrap_or_default();
    let loading = if entry.loaded_by().is_ok() {
        "already live"
    } else {
        "not loaded"
    };
    match entry.status {
        _ if entry.is_rejected_but_live() => "rejected, still live".into(),
        _ if entry.is_rejected_in_place() => "rejected · not loaded".into(),
        Status::New if entry.is_newly_covered => {
            format!("now also covered · unreviewed, {loading}")
        }
        Status::New => format!("new · unreviewed, {loading}"),
        Status::Changed => format!("changed{when} · {loading}"),
        Status::Proposed => format!("proposed{when} · not installed"),
        Status::Missing => "missing · this is the trusted version".into(),
        Status::Baseline => "baseline · trusted as found, unread".into(),
        Status::Disabled => "disabled · no agent loads it".into(),
        status => status.name().into(),
    }
}

fn add_fields(doc: &mut Doc, entry: &Entry, skill: &Skill, theme: &Theme) {
    let frontmatter = &skill.frontmatter;
    let mut fields: Vec<&Field> = frontmatter.fields.iter().collect();
    // Compared by pointer, so that a second field of the same name is still listed.
    for shown_apart in ["name", "description"]
        .iter()
        .flat_map(|key| frontmatter.field(key))
    {
        fields.retain(|field| !std::ptr::eq(*field, shown_apart));
    }
    fields.sort_by_key(|field| field.privilege());
    for field in fields.iter().filter(|field| field.privilege().is_some()) {
        add_field(doc, field, theme);
    }
    if !entry.summary.description.is_empty() {
        doc.line(Text::plain(&entry.summary.description));
    }
    for comment in &frontmatter.remarks {
        let label = Text::of("⟨hidden comment⟩ ", theme.hidden.bold());
        doc.line(label.and(&skill.text[comment.clone()], theme.hidden));
    }
    for field in fields.iter().filter(|field| field.privilege().is_none()) {
        add_field(doc, field, theme);
    }
}

fn add_field(doc: &mut Doc, field: &Field, theme: &Theme) {
    let key = match field.privilege() {
        Some(Privilege::Runs) => {
            Text::of("runs ", theme.danger).and(&field.key, theme.danger.bold())
        }
        Some(Privilege::Grants) => {
            Text::of("grants ", theme.warning).and(&field.key, theme.warning.bold())
        }
        None => Text::of(&field.key, theme.accent),
    };
    add_value(doc, 0, key, &field.value, theme);
}

fn add_value(doc: &mut Doc, depth: usize, key: Text, value: &Value, theme: &Theme) {
    let nested: Vec<(&str, &Value)> = match value {
        Value::Map(pairs) => pairs
            .iter()
            .map(|(key, value)| (key.as_str(), value))
            .collect(),
        Value::List(items) if items.iter().any(|item| item.as_text().is_none()) => {
            items.iter().map(|item| ("-", item)).collect()
        }
        _ => Vec::new(),
    };
    let text = match nested.is_empty() {
        true => key
            .and_plain(" ")
            .and_plain(&text::one_line(&value.to_string())),
        false => key,
    };
    let indent = 2 * depth;
    doc.paragraph(Paragraph::hanging(Text::spaces(indent), text).with_wrap_indent(indent + 2));
    for (key, value) in nested {
        match value {
            // The keys of a list's item need no row of their own for the dash.
            Value::Map(pairs) if key == "-" => {
                for (key, value) in pairs {
                    add_value(doc, depth + 1, Text::of(key, theme.muted), value, theme);
                }
            }
            _ => add_value(doc, depth + 1, Text::of(key, theme.muted), value, theme),
        }
    }
}

/// What is known of the skill beyond its own fields.
fn add_details(doc: &mut Doc, app: &App, entry: &Entry) {
    let (env, theme) = (&app.workspace.env, &app.theme);
    let (installation, cost) = (&entry.installation, entry.summary.cost);
    let mut details = Vec::new();
    if cost.catalog_tokens > 0 && entry.kind().is_skill() {
        details.push(format!(
            "~{} tokens always · ~{} on use · ratio {:.0}×",
            cost.catalog_tokens, cost.body_tokens, cost.ratio
        ));
    }
    details.extend(
        entry
            .origin
            .iter()
            .map(|origin| format!("from {}", origin.phrase())),
    );
    details.push(format!("at {}", env.shorten(entry.path())));
    for link in &installation.location.links {
        details.push(format!("linked from {}", env.shorten(&link.path)));
    }
    match entry.loaded_by() {
        _ if !entry.status.is_on_disk() => {}
        Ok(clients) => details.push(format!("loaded by {}", human::some_of(clients, 20))),
        Err(why) => details.push(format!("not loaded: {why}")),
    }
    for detail in details {
        doc.paragraph(Paragraph::of(Text::of(&detail, theme.muted)).with_wrap_indent(2));
    }
}
