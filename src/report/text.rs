//! Lists, one skill, plans and the history as plain text.

use std::fmt::Write;

use anstyle::Style;

use super::{BOLD, DIM, GREEN, RED, YELLOW, paint, safe, style_of};
use crate::catalog::matrix::ClientStatus;
use crate::catalog::{Entry, Status};
use crate::item::Skill;
use crate::review::{Fact, Tone, history};
use crate::scan::Verdict;
use crate::snapshot::Snapshot;
use crate::store::records::{Decision, Proposal};
use crate::store::{self, Ledger, Outcome};
use crate::sys::{self, Env};
use crate::text::{human, visible, width};
use crate::txn::Plan;

const PLAIN: Style = Style::new();

/// Aligned columns; each cell is made safe here.
pub fn table(rows: &[Vec<(Style, String)>]) -> String {
    let rows: Vec<Vec<(Style, String)>> = rows
        .iter()
        .map(|row| {
            row.iter()
                .map(|(style, cell)| (*style, safe(cell)))
                .collect()
        })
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
    let style = match entry.report.verdict() {
        _ if matches!(
            entry.status,
            Status::Missing | Status::Unavailable | Status::Disabled
        ) =>
        {
            return (PLAIN, String::new());
        }
        Verdict::Dangerous => RED.bold(),
        Verdict::Caution => YELLOW,
        Verdict::Clear => DIM,
    };
    (style, entry.report.verdict().name().into())
}

fn status(entry: &Entry) -> (Style, String) {
    let style = match entry.status {
        Status::Approved => GREEN,
        status if status.awaits_decision() => YELLOW,
        _ => DIM,
    };
    (style, entry.status.name().into())
}

pub fn list(env: &Env, entries: &[&Entry]) -> String {
    let row = |entry: &&Entry| {
        vec![
            (BOLD, entry.name().into()),
            status(entry),
            verdict(entry),
            (DIM, env.shorten(entry.path())),
        ]
    };
    table(&entries.iter().map(row).collect::<Vec<_>>())
}

pub fn queue(env: &Env, items: &[&Entry]) -> String {
    let row = |item: &&Entry| {
        let remark = match (&item.proposed, &item.same_as) {
            _ if item.is_rejected_but_live() => "rejected, still live".into(),
            (Some(proposed), _) if !proposed.conflicts.is_empty() => {
                format!("from {}, in conflict", proposed.proposal.by)
            }
            (Some(proposed), _) => format!("from {}", proposed.proposal.by),
            (_, Some((path, _))) => format!("same as approved at {}", env.shorten(path)),
            _ => String::new(),
        };
        let age = item
            .since()
            .map(|at| human::ago(at, sys::now()))
            .unwrap_or_default();
        vec![
            (DIM, item.id.clone()),
            (BOLD, item.name().into()),
            status(item),
            verdict(item),
            (PLAIN, age),
            (DIM, env.shorten(item.path())),
            (PLAIN, remark),
        ]
    };
    table(&items.iter().map(row).collect::<Vec<_>>())
}

pub fn facts(facts: &[Fact]) -> String {
    let style = |tone| match tone {
        Tone::Plain => PLAIN,
        Tone::Quiet => DIM,
        Tone::Notice => YELLOW,
        Tone::Alarm => RED.bold(),
    };
    table(
        &facts
            .iter()
            .map(|fact| {
                vec![
                    (DIM, fact.label.into()),
                    (style(fact.tone), fact.text.clone()),
                ]
            })
            .collect::<Vec<_>>(),
    )
}

pub fn heading(entry: &Entry) -> String {
    table(&[vec![
        (BOLD, entry.name().into()),
        status(entry),
        verdict(entry),
    ]])
}

pub fn show(env: &Env, entry: &Entry, snapshot: &Snapshot, matrix: &[ClientStatus]) -> String {
    let skill = Skill::parse(snapshot);
    let cost = entry.summary.cost;
    let mut details = vec![
        ("path", env.shorten(entry.path())),
        (
            "digest",
            entry.digest().map(String::from).unwrap_or_default(),
        ),
    ];
    details.extend(
        entry
            .installation
            .location
            .links
            .iter()
            .map(|link| ("link", env.shorten(&link.path))),
    );
    details.extend(
        (!entry.installation.clients.is_empty())
            .then(|| ("clients", human::some_of(&*entry.installation.clients, 20))),
    );
    details.push((
        "tokens",
        format!(
            "~{} always, ~{} on use",
            cost.catalog_tokens, cost.body_tokens
        ),
    ));
    details.extend(
        entry
            .report
            .capabilities
            .phrases(12)
            .into_iter()
            .map(|phrase| ("it", phrase)),
    );
    let details: Vec<_> = details
        .into_iter()
        .map(|(label, value)| vec![(DIM, label.into()), (PLAIN, value)])
        .collect();

    let file = |(path, file): (&String, &crate::snapshot::Entry)| {
        let size = file
            .file
            .as_ref()
            .map(|file| human::size(file.size))
            .unwrap_or_default();
        let mode = file
            .file
            .as_ref()
            .filter(|file| file.executable)
            .map(|_| "executable".into());
        let remark = file
            .link
            .as_ref()
            .map(|target| format!("-> {target}"))
            .or(file.unread.clone())
            .or(mode);
        vec![
            (PLAIN, path.clone()),
            (DIM, size),
            (YELLOW, remark.unwrap_or_default()),
        ]
    };
    let by_product = |path: &String| {
        vec![
            (DIM, path.clone()),
            (DIM, String::new()),
            (DIM, "by-product, not in the digest".into()),
        ]
    };
    let files: Vec<_> = snapshot
        .entries()
        .iter()
        .map(file)
        .chain(snapshot.disk.by_products.iter().map(by_product))
        .collect();
    let finding = |finding: &crate::scan::Finding| {
        let accepted = finding
            .accepted
            .as_ref()
            .map(|reason| format!(" [accepted: {reason}]"))
            .unwrap_or_default();
        vec![
            (style_of(finding.severity), finding.severity.name().into()),
            (DIM, finding.id[..8].into()),
            (PLAIN, finding.location()),
            (PLAIN, finding.message.clone() + &accepted),
        ]
    };
    let findings: Vec<_> = entry.report.findings.iter().map(finding).collect();
    let text = visible::block(&super::mask::mask_keys(&skill.text));

    let mut out = heading(entry) + &table(&details);
    for (title, section) in [
        ("Files", table(&files)),
        ("Findings", table(&findings)),
        ("Checklist", checklist(&entry.report.checklist)),
        ("Clients", clients(matrix)),
        (skill.main_file.as_str(), text),
    ] {
        // Indented, so that the skill's text cannot pass for one of these headings.
        let lines: String = section.lines().map(|line| format!("  {line}\n")).collect();
        let _ = write!(
            out,
            "\n{}\n{}",
            paint(BOLD, title),
            if lines.is_empty() { "  none\n" } else { &lines }
        );
    }
    out
}

fn checklist(ticks: &[crate::scan::Tick]) -> String {
    let row = |tick: &crate::scan::Tick| match &tick.evidence {
        Some((file, line)) => vec![
            (GREEN, "yes".into()),
            (PLAIN, tick.label.clone()),
            (DIM, format!("{file}:{line}")),
        ],
        None => vec![
            (YELLOW, "no".into()),
            (PLAIN, tick.label.clone()),
            (DIM, String::new()),
        ],
    };
    table(&ticks.iter().map(row).collect::<Vec<_>>())
}

fn clients(matrix: &[ClientStatus]) -> String {
    let row = |one: &ClientStatus| {
        let why = one.why.clone().unwrap_or_default();
        vec![
            (PLAIN, one.client.into()),
            (PLAIN, one.loading.phrase().into()),
            (DIM, why),
        ]
    };
    table(&matrix.iter().map(row).collect::<Vec<_>>())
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
    lines.extend(
        plan.warnings
            .iter()
            .map(|warning| format!("  {}", paint(YELLOW, &safe(warning)))),
    );
    lines.extend(plan.skipped.iter().map(|(name, why)| {
        format!(
            "  {}",
            paint(YELLOW, &safe(&format!("{name} stays queued: {why}.")))
        )
    }));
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
            Outcome::Decided(decision) => decision.reason.clone(),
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
    table(&proposals.iter().map(row).collect::<Vec<_>>())
}
