//! The output of `skillvet budget`.

use std::collections::HashMap;

use anstyle::{AnsiColor, Style};
use serde_json::{Value, json};

use super::text::table;
use super::{BOLD, DIM, GREEN, RED, YELLOW, paint, safe, style_of};
use crate::catalog::Entry;
use crate::catalog::budget::{self, Budget, Line};
use crate::clients::Scope;
use crate::scan::{Category, Finding};
use crate::sys::Env;
use crate::text::human::{count, number};

const BAR_CELLS: usize = 24;
/// With several clients, only this many skills are listed.
const DEAREST_SHOWN: usize = 10;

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
    let mut text = format!(
        "{} {}  {} chars, ~{} tokens, {}\n{}\n",
        paint(BOLD, &format!("{:<9}", budget.client)),
        bar(budget, scale),
        number(budget.chars()),
        number(budget.tokens()),
        paint(
            if budget.is_over() {
                RED.bold()
            } else {
                Style::new()
            },
            &budget.against_limit()
        ),
        paint(
            DIM,
            &format!(
                "{:10}{}: {}",
                "",
                count(budget.lines.len(), "skill"),
                scopes.chain(own).collect::<Vec<_>>().join(" · ")
            )
        ),
    );
    for note in budget
        .notes
        .iter()
        .filter(|_| has_notes || budget.is_over())
    {
        text += &(paint(DIM, &format!("{:10}{note}", "")) + "\n");
    }
    text
}

pub fn text(env: &Env, budgets: &[Budget], entries: &[&Entry]) -> String {
    let Some(dearest) = budgets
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
            (Style::new(), format!("{:>7}", number(line.chars))),
            (BOLD, entry.name().into()),
            (DIM, format!("ratio {}", entry.summary.cost.ratio_text())),
            (DIM, env.shorten(&entry.installation.location.root)),
        ]
    };
    let shown = if is_alone { usize::MAX } else { DEAREST_SHOWN };
    text += &format!(
        "\n{}\n",
        paint(
            BOLD,
            &format!("The dearest for {}, in characters", dearest.client)
        )
    );
    text += &table(
        &dearest
            .lines
            .iter()
            .take(shown)
            .map(row)
            .collect::<Vec<_>>(),
    );
    if dearest.lines.len() > shown {
        text += &(paint(
            DIM,
            &format!(
                "`--client {}` lists all {}.",
                safe(dearest.client),
                dearest.lines.len()
            ),
        ) + "\n");
    }

    let row = |entry: &Entry, finding: &Finding| {
        let severity = (style_of(finding.severity), finding.severity.name().into());
        vec![
            severity,
            (BOLD, entry.name().into()),
            (Style::new(), finding.message.clone()),
        ]
    };
    let mut findings: Vec<_> = entries
        .iter()
        .flat_map(|entry| catalog_findings(entry).map(move |finding| (entry, finding)))
        .collect();
    findings.sort_by_key(|(_, finding)| std::cmp::Reverse(finding.severity));
    if !findings.is_empty() {
        text += &format!("\n{}\n", paint(BOLD, "Worth a look"));
        text += &table(
            &findings
                .iter()
                .map(|(entry, finding)| row(entry, finding))
                .collect::<Vec<_>>(),
        );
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
        let line =
            |line: &Line| json!({ "id": line.id, "chars": line.chars, "tokens": line.tokens });
        let scopes = budget.by_scope().into_iter();
        json!({
            "client": budget.client,
            "chars": budget.chars(),
            "tokens": budget.tokens(),
            "fixed_chars": budget.fixed,
            "limit": budget.limit, "over_limit": budget.is_over(), "notes": budget.notes,
            "by_scope": scopes.map(|(scope, chars)| (scope.name(), chars)).collect::<Value>(),
            "skills": budget.lines.iter().map(line).collect::<Value>(),
        })
    };
    json!({
        "skills": entries.iter().map(skill).collect::<Value>(),
        "clients": budgets.iter().map(client).collect::<Value>(),
    })
}
