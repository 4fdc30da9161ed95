//! Lists, plans and the history as plain text.

use anstyle::Style;

use super::{BOLD, DIM, GREEN, PLAIN, RED, YELLOW, paint, safe, style_of};
use crate::catalog::{Entry, Status};
use crate::review::change::Change;
use crate::review::{Fact, Tone, comments, history};
use crate::scan::{Report, Verdict};
use crate::store::records::{Decision, Proposal};
use crate::store::{self, Ledger, Outcome};
use crate::sys::{self, Env};
use crate::text::{human, width};
use crate::txn::Plan;

/// Aligned columns; each cell is made safe here.
pub fn table(rows: &[Vec<(Style, String)>]) -> String {
    let made_safe = |(style, cell): &(Style, String)| (*style, safe(cell));
    let rows: Vec<Vec<_>> = (rows.iter())
        .map(|row| row.iter().map(made_safe).collect())
        .collect();
    let width_of = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| width::of(&cell.1))
            .max()
            .unwrap_or(0)
            .min(44)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len))
        .map(width_of)
        .collect();
    let mut out = String::new();
    for row in &rows {
        let last = row.iter().rposition(|cell| !cell.1.is_empty()).unwrap_or(0);
        for (column, (style, cell)) in row[..=last].iter().enumerate() {
            let padding = if column == last {
                0
            } else {
                widths[column].saturating_sub(width::of(cell)) + 2
            };
            out += &(paint(*style, cell) + &" ".repeat(padding));
        }
        out.push('\n');
    }
    out
}

fn verdict(entry: &Entry) -> (Style, String) {
    if matches!(
        entry.status,
        Status::Missing | Status::Unavailable | Status::Disabled
    ) {
        return (PLAIN, String::new());
    }
    let style = match entry.report.verdict() {
        Verdict::Dangerous => RED.bold(),
        Verdict::Caution => YELLOW,
        Verdict::Clear => DIM,
    };
    (style, entry.report.verdict().name().into())
}

fn worst_new(report: &Report) -> (Style, String) {
    report.worst_new().map_or((PLAIN, String::new()), |worst| {
        (style_of(worst), worst.name().into())
    })
}

fn to_read(lines: usize) -> String {
    format!("{} to read", human::count(lines, "line"))
}

fn status(entry: &Entry) -> (Style, String) {
    let style = match entry.status {
        Status::Approved => GREEN,
        status if status.awaits_decision() => YELLOW,
        _ => DIM,
    };
    (style, entry.status.name().into())
}

/// Its name, with its kind unless it is a skill.
fn labelled(entry: &Entry) -> String {
    match entry.kind().is_skill() {
        true => entry.name().into(),
        false => format!("{} ({})", entry.title(), entry.kind().name()),
    }
}

pub fn list(env: &Env, entries: &[&Entry]) -> String {
    let row = |entry: &&Entry| {
        let loading = match entry.loaded_by() {
            _ if !entry.status.is_on_disk() || entry.installation.clients.is_empty() => {
                String::new()
            }
            Ok(clients) => human::some_of(clients, 3),
            Err(why) => format!("not loaded: {why}"),
        };
        vec![
            (BOLD, labelled(entry)),
            status(entry),
            verdict(entry),
            (DIM, env.shorten(entry.path())),
            (DIM, loading),
        ]
    };
    table(&entries.iter().map(row).collect::<Vec<_>>())
}

/// Each group is followed by its parts.
pub fn queue(env: &Env, items: &[&Entry]) -> String {
    let row = |item: &Entry, name: String| {
        let remark = match (&item.proposed, &item.same_as) {
            _ if item.is_rejected_but_live() => "rejected, still live".into(),
            _ if item.is_rejected_in_place() => "rejected".into(),
            _ if item.is_newly_covered => "now also covered".into(),
            (Some(proposed), _) if !proposed.conflicts.is_empty() => {
                format!("from {}, in conflict", proposed.proposal.by)
            }
            (Some(proposed), _) if item.last_round().is_some() => format!(
                "from {}, round {}",
                proposed.proposal.by,
                proposed.thread.round()
            ),
            (Some(proposed), _) => format!("from {}", proposed.proposal.by),
            _ if let Some(until) = item.paired_until => {
                format!("open for editing until {}", human::clock_time(until))
            }
            _ if let Some(old) = item.renamed_from() => {
                format!("renamed from {}", env.shorten(old.path()))
            }
            (_, Some((path, _))) => format!("same as approved at {}", env.shorten(path)),
            _ => String::new(),
        };
        let age = item
            .since()
            .map(|at| human::ago(at, sys::now()))
            .unwrap_or_default();
        vec![
            (DIM, item.id.clone()),
            (BOLD, name),
            status(item),
            worst_new(&item.report),
            (PLAIN, item.lines_to_read.map(to_read).unwrap_or_default()),
            (PLAIN, age),
            (DIM, env.shorten(item.path())),
            (PLAIN, remark),
        ]
    };
    let mut rows = Vec::new();
    for item in items {
        rows.push(row(item, labelled(item)));
        rows.extend(
            item.parts
                .iter()
                .map(|part| row(part, format!("  {}", part.part_name()))),
        );
    }
    table(&rows)
}

pub fn facts(facts: &[Fact]) -> String {
    let style = |tone| match tone {
        Tone::Plain => PLAIN,
        Tone::Quiet => DIM,
        Tone::Notice => YELLOW,
        Tone::Alarm => RED.bold(),
    };
    let row = |fact: &Fact| {
        let place = fact.place.iter().map(|place| format!("{place}  "));
        vec![
            (DIM, fact.label.into()),
            (style(fact.tone), place.collect::<String>() + &fact.text),
        ]
    };
    table(&facts.iter().map(row).collect::<Vec<_>>())
}

pub fn heading(entry: &Entry) -> String {
    table(&[vec![(BOLD, labelled(entry)), status(entry), verdict(entry)]])
}

pub fn change_heading(entry: &Entry, change: &Change) -> String {
    let mut cells = vec![
        (BOLD, labelled(entry)),
        status(entry),
        worst_new(&change.report),
    ];
    cells.retain(|(_, text)| !text.is_empty());
    cells.push((PLAIN, to_read(change.lines_to_read())));
    table(&[cells])
}

pub fn plan(plan: &Plan) -> String {
    let mut lines = vec![paint(BOLD, &safe(&plan.title))];
    for (index, consequence) in plan.consequences.iter().enumerate() {
        lines.push(format!("  {}", safe(consequence)));
        for line in plan.patch_under(index) {
            let style = if line.starts_with('+') { GREEN } else { RED };
            lines.push(format!("    {}", paint(style, &safe(line))));
        }
    }
    let skipped = (plan.skipped.iter()).map(|(name, why)| format!("{name} stays queued: {why}."));
    for warning in plan.warnings.iter().cloned().chain(skipped) {
        lines.push(format!("  {}", paint(YELLOW, &safe(&warning))));
    }
    lines.join("\n") + "\n"
}

pub fn log(ledger: &Ledger, decisions: &[&Decision], lineage: Option<&str>) -> String {
    let row = |decision: &&Decision| {
        let is_about_one = lineage.is_some() || decision.actions.len() == 1;
        let version = history::action_on(decision, lineage)
            .filter(|_| is_about_one)
            .and_then(|action| action.subject());
        let undone = ledger
            .undone_by(decision.id)
            .map(|undo| format!("(undone by {undo}) "))
            .unwrap_or_default();
        vec![
            (DIM, decision.id.to_string()),
            (PLAIN, human::local_time(decision.at)),
            (
                if undone.is_empty() { BOLD } else { DIM },
                store::headline(decision),
            ),
            (
                DIM,
                version.map(|version| version.short()).unwrap_or_default(),
            ),
            (PLAIN, format!("{} {}", decision.by, decision.via.phrase())),
            (PLAIN, undone + &decision.reason),
        ]
    };
    table(&decisions.iter().map(row).collect::<Vec<_>>())
}

pub fn proposals(env: &Env, ledger: &Ledger, proposals: &[&Proposal]) -> String {
    let row = |proposal: &&Proposal| {
        let outcome = ledger.outcome(proposal.id);
        let remark = match outcome {
            Outcome::Open | Outcome::Fulfilled => proposal.reason.clone(),
            Outcome::Superseded(newer) => format!("by p{newer}"),
            Outcome::Decided(decision, _) => decision.reason.clone(),
        };
        let origin = format!("{}, {}", proposal.by, human::ago(proposal.at, sys::now()));
        vec![
            (DIM, format!("p{}", proposal.id)),
            (BOLD, proposal.name.clone()),
            (PLAIN, origin),
            (DIM, env.shorten(&proposal.location.root)),
            (YELLOW, outcome.name().into()),
            (PLAIN, remark),
        ]
    };
    let rows = table(&proposals.iter().map(row).collect::<Vec<_>>());
    let mut out = String::new();
    for (row, proposal) in rows.split_inclusive('\n').zip(proposals) {
        out += row;
        if let Some(round) = ledger.outcome(proposal.id).round() {
            out.extend(
                comments::markdown("", &round.comments)
                    .lines()
                    .map(|line| format!("    {line}\n")),
            );
        }
    }
    out
}
