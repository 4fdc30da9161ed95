//! The frontmatter pane: what the skill is, every field with the powerful ones first, and what
//! it can do.

use ratatui::style::Style;

use super::{Doc, Paragraph, Text};
use crate::catalog::{Entry, Status};
use crate::item::Skill;
use crate::item::fields::Power;
use crate::item::frontmatter::{Field, Value};
use crate::sys::{self, Env};
use crate::text::{self, human};
use crate::tui::theme::Theme;

pub fn render(entry: &Entry, skill: &Skill, has_status: bool, env: &Env, theme: &Theme) -> Doc {
    let mut doc = Doc::default();
    doc.line(
        Text::of(entry.name(), Style::new().bold())
            .and("  ", Style::new())
            .and(
                &if has_status {
                    status_text(entry)
                } else {
                    String::new()
                },
                theme.status(entry.status).1,
            ),
    );
    if let Some(cause) = skill
        .unreadable
        .as_ref()
        .filter(|_| entry.status.is_on_disk())
    {
        doc.line(Text::of(
            &format!("SKILL.md cannot be read: {cause}"),
            theme.danger,
        ));
    }

    let frontmatter = &skill.frontmatter;
    let shown_apart = ["name", "description"].map(|key| frontmatter.field(key));
    let is_shown_apart = |field: &Field| {
        shown_apart
            .iter()
            .flatten()
            .any(|apart| std::ptr::eq(*apart, field))
    };
    let mut fields: Vec<&Field> = frontmatter.fields.iter().collect();
    fields.retain(|field| !is_shown_apart(field));
    fields.sort_by_key(|field| (field.power().is_none(), field.power()));
    let (powerful, others) =
        fields.split_at(fields.partition_point(|field| field.power().is_some()));
    powerful
        .iter()
        .for_each(|field| add_field(&mut doc, field, theme));
    if !entry.summary.description.is_empty() {
        doc.line(Text::plain(&entry.summary.description));
    }
    for remark in &frontmatter.remarks {
        doc.line(
            Text::of("⟨hidden comment⟩ ", theme.hidden.bold())
                .and(&skill.text[remark.clone()], theme.hidden),
        );
    }
    others
        .iter()
        .for_each(|field| add_field(&mut doc, field, theme));

    let mut detail = |label: &str, value: String| {
        doc.paragraph(Paragraph {
            hang: Text::plain("  "),
            ..Paragraph::of(Text::of(&format!("{label} "), theme.muted).and(&value, theme.muted))
        })
    };
    let cost = entry.summary.cost;
    if cost.catalog_tokens > 0 {
        detail(
            &format!("~{}", cost.catalog_tokens),
            format!(
                "tokens always · ~{} on use · ratio {:.0}×",
                cost.body_tokens, cost.ratio
            ),
        );
    }
    detail("at", env.shorten(entry.path()));
    entry
        .installation
        .location
        .links
        .iter()
        .for_each(|link| detail("linked from", env.shorten(&link.path)));
    if !entry.installation.clients.is_empty() {
        detail(
            "loaded by",
            human::some_of(&*entry.installation.clients, 20),
        );
    }
    for (verb, entries) in entry.report.capabilities.by_verb() {
        let text = Text::of(&format!("{verb} "), theme.accent)
            .and(&human::some_of(entries.iter(), 40), Style::new());
        doc.paragraph(Paragraph {
            hang: Text::plain("  "),
            ..Paragraph::of(text)
        });
    }
    doc
}

/// The status in words, saying when agents are already using something unreviewed.
fn status_text(entry: &Entry) -> String {
    let when = entry
        .since()
        .map(|at| format!(" {}", human::ago(at, sys::now())))
        .unwrap_or_default();
    match entry.status {
        _ if entry.is_rejected_but_live() => "rejected, still live".into(),
        Status::New => "new · unreviewed, already live".into(),
        Status::Changed => format!("changed{when} · already live"),
        Status::Proposed => format!("proposed{when} · not installed"),
        Status::Missing => "missing · this is the trusted version".into(),
        Status::Baseline => "baseline · trusted as found, unread".into(),
        Status::Disabled => "disabled · no agent loads it".into(),
        status => status.name().into(),
    }
}

fn add_field(doc: &mut Doc, field: &Field, theme: &Theme) {
    let key = match field.power() {
        Some(Power::Runs) => Text::of("runs ", theme.danger).and(&field.key, theme.danger.bold()),
        Some(Power::Grants) => {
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
    let indent = "  ".repeat(depth);
    let text = if nested.is_empty() {
        key.and(" ", Style::new())
            .and(&text::one_line(&value.to_string()), Style::new())
    } else {
        key
    };
    doc.paragraph(Paragraph {
        lead: Text::plain(&indent),
        hang: Text::plain(&format!("{indent}  ")),
        ..Paragraph::of(text)
    });
    for (key, value) in nested {
        match value {
            // The keys of a list's item need no row of their own for the dash.
            Value::Map(pairs) if key == "-" => pairs.iter().for_each(|(key, value)| {
                add_value(doc, depth + 1, Text::of(key, theme.muted), value, theme)
            }),
            _ => add_value(doc, depth + 1, Text::of(key, theme.muted), value, theme),
        }
    }
}
