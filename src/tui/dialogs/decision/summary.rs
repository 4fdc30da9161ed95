//! The text of the decision dialog: what will happen, and what to be wary of.

use super::prepare::{Cautions, Prepared};
use crate::review::new_skill_advice;
use crate::store::records::Effect;
use crate::text::human;
use crate::tui::app::App;
use crate::tui::document::{Doc, Text};
use crate::tui::theme::Theme;
use crate::txn::Plan;

const UNREAD: &str = "The history will say “approved unread”.";

pub fn document(app: &App, prepared: &Prepared) -> Doc {
    let (mut doc, theme) = (Doc::default(), &app.theme);
    let warnings = warnings(app, prepared);
    let add_warnings = |doc: &mut Doc| {
        for warning in &warnings {
            doc.item(Text::of("▲ ", theme.warning), warning.clone());
        }
    };
    if prepared.request.is_bulk() {
        // In a long list, what is skipped and what is unread must show without scrolling.
        add_warnings(&mut doc);
        end_section(&mut doc);
        for (index, plan) in prepared.plans.iter().enumerate() {
            let mut text = Text::bold(name_in(plan));
            if let Some(cautions) = prepared
                .cautions
                .get(index)
                .filter(|cautions| !cautions.unread.is_empty())
            {
                text.push(&format!("  {}", unread_files(cautions, 2)), theme.warning);
            }
            text.push(&format!("  {}", short_summary(plan)), theme.muted);
            doc.item(Text::of("• ", theme.muted), text);
        }
    } else {
        for plan in &prepared.plans {
            add_consequences(&mut doc, plan, theme);
        }
        if !warnings.is_empty() {
            end_section(&mut doc);
            add_warnings(&mut doc);
        }
    }
    if !prepared.advice.is_empty() {
        doc.blank_line();
        doc.facts(&prepared.advice, theme);
        for (label, question) in new_skill_advice::QUESTIONS {
            doc.labelled(label, Text::of(question, theme.accent), theme);
        }
    }
    doc
}

fn end_section(doc: &mut Doc) {
    if !doc.blocks.is_empty() {
        doc.blank_line();
    }
}

fn name_in(plan: &Plan) -> &str {
    let Some(first) = plan.actions().next() else {
        return "";
    };
    let plugin = first
        .location
        .plugin
        .as_ref()
        .filter(|_| plan.steps.len() > 1);
    plugin.map_or(&first.name, |plugin| &plugin.name)
}

/// One sentence, and for an approval in part another that says what is written.
fn short_summary(plan: &Plan) -> String {
    let mut effects = plan.actions().flat_map(|action| &action.effects);
    let is_in_part = effects.any(|effect| matches!(effect, Effect::InPart));
    let consequences = plan.consequences.iter().take(1 + usize::from(is_in_part));
    consequences
        .filter_map(|consequence| consequence.split_inclusive(". ").next())
        .collect()
}

fn add_consequences(doc: &mut Doc, plan: &Plan, theme: &Theme) {
    for (index, consequence) in plan.consequences.iter().enumerate() {
        doc.line(Text::plain(consequence));
        for line in plan.patch_under(index) {
            let style = if line.starts_with('+') {
                theme.added
            } else {
                theme.removed
            };
            doc.item(Text::spaces(2), Text::of(line, style));
        }
    }
}

fn warnings(app: &App, prepared: &Prepared) -> Vec<Text> {
    let (theme, is_bulk) = (&app.theme, prepared.request.is_bulk());
    let mut warnings = Vec::new();
    for (name, why) in &prepared.skipped {
        let notice = format!("{name} is skipped and stays queued: {why}.");
        warnings.push(Text::of(&notice, theme.danger));
    }
    if is_bulk {
        warnings.extend(never_on_screen(prepared).map(|notice| Text::of(&notice, theme.warning)));
    }
    for (index, plan) in prepared.plans.iter().enumerate() {
        let prefix = match is_bulk {
            true => format!("{}: ", name_in(plan)),
            false => String::new(),
        };
        let mut warn =
            |text: &str, style| warnings.push(Text::of(&format!("{prefix}{text}"), style));
        for warning in &plan.warnings {
            match plan.confirmation {
                Some(_) => warn(warning, theme.danger),
                None => warn(warning, theme.warning),
            }
        }
        let Some(cautions) = prepared.cautions.get(index) else {
            continue;
        };
        let item = prepared.items.get(index);
        if item.is_some_and(|entry| app.queue.picks.is_outdated(entry)) {
            let notice = "It changed after you left parts out, so this approves all of it.";
            warn(notice, theme.danger);
        }
        if !is_bulk && !cautions.unread.is_empty() {
            warn(
                &format!("{} {UNREAD}", unread_files(cautions, 8)),
                theme.warning,
            );
        }
        for fact in &cautions.warnings {
            warn(&format!("{}: {}.", fact.label, fact.text), theme.danger);
        }
    }
    warnings
}

fn unread_files(cautions: &Cautions, shown: usize) -> String {
    let paths = human::some_of(cautions.unread.iter().map(|(path, _)| path), shown);
    format!(
        "{} of {} not read: {paths}.",
        cautions.unread.len(),
        human::count(cautions.file_count, "file")
    )
}

fn never_on_screen(prepared: &Prepared) -> Option<String> {
    let items = prepared
        .cautions
        .iter()
        .filter(|cautions| !cautions.unread.is_empty());
    let lines = items
        .clone()
        .flat_map(|cautions| &cautions.unread)
        .map(|(_, lines)| lines)
        .sum();
    let (count, lines) = (items.count(), human::count(lines, "line"));
    (count > 0).then(|| {
        format!("{count} of these were never wholly on screen, with {lines} to read. {UNREAD}")
    })
}
