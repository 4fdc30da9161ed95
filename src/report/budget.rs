//! The output of `skillvet budget`.

use std::collections::HashMap;

use anstyle::AnsiColor;
use serde_json::{Value, json};

use super::text::table;
use super::{BOLD, DIM, GREEN, PLAIN, RED, YELLOW, paint, safe, style_of};
use crate::catalog::Entry;
use crate::catalog::budget::{self, Budget, Line};
use crate::catalog::overflow::Overflow;
use crate::clients::Scope;
use crate::clients::usage::Usage;
use crate::item::ItemKind;
use crate::scan::{Category, Finding};
use crate::sys::Env;
use crate::text::human::{number, rfc3339, some_of};

const BAR_CELLS: usize = 24;
/// With several clients, only this many skills are listed.
const LARGEST_SHOWN: usize = 10;

fn catalog_findings(entry: &Entry) -> impl Iterator<Item = &Finding> {
    entry
        .report
        .open_findings()
        .filter(|finding| finding.category == Category::Catalog)
}

fn bar(budget: &Budget, scale: usize) -> String {
    let (mut text, mut left) = (String::new(), BAR_CELLS);
    for (scope, cells) in budget.bar(BAR_CELLS, scale) {
        let (style, cell) = match scope {
            None => (DIM, "▒"),
            Some(Scope::Project | Scope::Folder) => (GREEN, "█"),
            Some(Scope::User) => (AnsiColor::Blue.on_default(), "█"),
            Some(Scope::System | Scope::Plugin) => (YELLOW, "█"),
        };
        text += &paint(style, &cell.repeat(cells));
        left -= cells;
    }
    text + &paint(DIM, &"·".repeat(left))
}

fn client(budget: &Budget, scale: usize, has_notes: bool) -> String {
    let scopes = budget
        .by_scope()
        .into_iter()
        .map(|(scope, chars)| format!("{} {}", scope.name(), number(chars)));
    let own = (budget.fixed > 0).then(|| format!("its own ~{}", number(budget.fixed)));
    let style = if budget.is_over() { RED.bold() } else { PLAIN };
    let mut text = format!(
        "{} {}  {} chars, ~{} tokens, {}\n",
        paint(BOLD, &format!("{:<9}", budget.client)),
        bar(budget, scale),
        number(budget.chars()),
        number(budget.tokens()),
        paint(style, &budget.against_limit())
    );
    let shares = scopes.chain(own).collect::<Vec<_>>().join(" · ");
    let mut details = vec![format!(
        "{}: {shares}",
        ItemKind::tally(budget.lines.iter().map(|line| line.kind))
    )];
    if has_notes || budget.is_over() {
        details.extend(budget.notes.clone());
    }
    for line in details {
        text += &(paint(DIM, &format!("{:10}{line}", "")) + "\n");
    }
    text
}

pub fn text(env: &Env, budgets: &[Budget], entries: &[&Entry]) -> String {
    let Some(fullest) = budgets
        .iter()
        .min_by_key(|budget| (!budget.is_over(), std::cmp::Reverse(budget.lines.len())))
    else {
        return "No client lists any skill here.\n".into();
    };
    let is_alone = budgets.len() == 1;
    let mut text: String = budgets
        .iter()
        .map(|one| client(one, budget::scale(budgets), is_alone))
        .collect();

    let by_id: HashMap<&String, &Entry> = entries.iter().map(|entry| (&entry.id, *entry)).collect();
    let row = |line: &Line| {
        let entry = by_id[&line.id];
        vec![
            (PLAIN, format!("{:>7}", number(line.chars))),
            (BOLD, entry.name().into()),
            (
                DIM,
                match line.kind {
                    ItemKind::Plugin => "its commands".into(),
                    ItemKind::Command => "command".into(),
                    _ => format!("ratio {}", entry.summary.cost.ratio_text()),
                },
            ),
            (DIM, env.shorten(&entry.location().root)),
            (DIM, line.usage.map(Usage::phrase).unwrap_or_default()),
            (
                YELLOW,
                line.overflow.map(Overflow::phrase).unwrap_or_default(),
            ),
        ]
    };
    let shown = if is_alone { usize::MAX } else { LARGEST_SHOWN };
    let (client, skills) = (safe(fullest.client), fullest.lines.len());
    let heading = format!("The largest in {client}'s listing, in characters");
    let rows: Vec<_> = fullest.lines.iter().take(shown).map(row).collect();
    text += &format!("\n{}\n{}", paint(BOLD, &heading), table(&rows));
    if skills > shown {
        text += &(paint(DIM, &format!("`--client {client}` lists all {skills}.")) + "\n");
    }

    for budget in budgets {
        let over = budget.lines.iter().filter(|line| line.overflow.is_some());
        let names = some_of(over.map(|line| by_id[&line.id].name()), LARGEST_SHOWN);
        if !names.is_empty() {
            let heading = format!(
                "Over its limit, {} cuts or drops the descriptions of",
                budget.client
            );
            text += &format!("\n{}\n  {}\n", paint(BOLD, &heading), safe(&names));
        }
    }
    let unused = budget::unused(&Vec::from_iter(budgets), entries.iter().copied());
    if !unused.is_empty() {
        let names = safe(&some_of(
            unused.iter().map(|entry| entry.name()),
            LARGEST_SHOWN,
        ));
        let next = paint(
            DIM,
            "`skillvet disable --unused` turns them off, in one decision.",
        );
        text += &format!(
            "\n{}\n  {names}\n{next}\n",
            paint(BOLD, "Never used, the dearest first")
        );
    }
    let row = |(entry, finding): &(&&Entry, &Finding)| {
        let severity = (style_of(finding.severity), finding.severity.name().into());
        vec![
            severity,
            (BOLD, entry.name().into()),
            (PLAIN, finding.message.clone()),
        ]
    };
    let mut findings: Vec<_> = entries
        .iter()
        .flat_map(|entry| catalog_findings(entry).map(move |finding| (entry, finding)))
        .collect();
    findings.sort_by_key(|(_, finding)| std::cmp::Reverse(finding.severity));
    if !findings.is_empty() {
        text += &format!("\n{}\n", paint(BOLD, "Worth a look"));
        text += &table(&findings.iter().map(row).collect::<Vec<_>>());
    }
    text
}

pub fn to_json(budgets: &[Budget], entries: &[&Entry]) -> Value {
    let skill = |entry: &&Entry| {
        let cost = entry.summary.cost;
        json!({
            "id": entry.id,
            "name": entry.name(),
            "path": super::json::path(entry.path()),
            "scope": entry.installation.scope,
            "catalog_chars": cost.catalog_chars,
            "catalog_tokens": cost.catalog_tokens,
            "content_ratio": cost.ratio,
            "findings": catalog_findings(entry).map(super::json::finding).collect::<Value>(),
        })
    };
    let client = |budget: &Budget| {
        let line = |line: &Line| {
            json!({
                "id": line.id,
                "chars": line.chars,
                "tokens": line.tokens,
                "overflow": line.overflow.map(Overflow::name),
                "uses": line.usage.map(|usage| usage.count),
                "last_used": line.usage.and_then(|usage| usage.last).map(rfc3339),
            })
        };
        let scopes = budget.by_scope().into_iter();
        let (skills, others): (Vec<&Line>, Vec<&Line>) =
            budget.lines.iter().partition(|line| line.kind.is_skill());
        json!({
            "client": budget.client,
            "chars": budget.chars(),
            "tokens": budget.tokens(),
            "fixed_chars": budget.fixed,
            "limit": budget.limit,
            "over_limit": budget.is_over(),
            "notes": budget.notes,
            "by_scope": scopes.map(|(scope, chars)| (scope.name(), chars)).collect::<Value>(),
            "skills": skills.into_iter().map(line).collect::<Value>(),
        "others": others.into_iter().map(line).collect::<Value>(),
        })
    };
    json!({
        "skills": entries.iter().filter(|entry| entry.kind().is_skill()).map(skill).collect::<Value>(),
        "clients": budgets.iter().map(client).collect::<Value>(),
    })
}
