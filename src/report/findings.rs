//! The text output of `skillvet check`: annotated excerpts, then a summary.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

use super::{BOLD, DIM, GREEN, RED, YELLOW, paint, safe};
use crate::catalog::Entry;
use crate::item::ItemKind;
use crate::scan::{Category, Coverage, Finding, Severity, Verdict, fold_repeats};
use crate::sys::Env;
use crate::text::human;

#[derive(Debug, Default, Serialize)]
pub struct Totals {
    pub skills: usize,
    pub others: usize,
    pub dangerous: usize,
    pub caution: usize,
    pub clear: usize,
    pub findings: usize,
    pub accepted: usize,
    #[serde(flatten)]
    pub coverage: Coverage,
}

impl Totals {
    pub fn of(entries: &[&Entry]) -> Totals {
        let mut totals = Totals::default();
        for entry in entries {
            match entry.kind().is_skill() {
                true => totals.skills += 1,
                false => totals.others += 1,
            }
            match entry.report.verdict() {
                Verdict::Dangerous => totals.dangerous += 1,
                Verdict::Caution => totals.caution += 1,
                Verdict::Clear => totals.clear += 1,
            }
            let open = entry.report.open_findings().count();
            totals.findings += open;
            totals.accepted += entry.report.findings.len() - open;
            totals.coverage += entry.report.coverage;
        }
        totals
    }
}

/// Shows the findings of severity `floor` or worse. With `Info`, accepted ones are shown too, and
/// repeats are not folded.
pub fn check(env: &Env, entries: &[&Entry], floor: Severity) -> String {
    let is_shown = |finding: &&Finding| {
        // Whatever changes how a client loads or uses a skill is shown, even among many.
        let is_enough = finding.severity >= floor || finding.category != Category::Security;
        floor == Severity::Info || (is_enough && !finding.is_minor() && finding.accepted.is_none())
    };
    let mut out = String::new();
    let mut withheld = 0;
    // The worst comes last, so that it is still on screen when the output has scrolled.
    let mut by_risk = entries.to_vec();
    by_risk.sort_by_key(|entry| entry.report.risk());
    for entry in by_risk {
        let shown: Vec<&Finding> = entry.report.findings.iter().filter(is_shown).collect();
        withheld += entry
            .report
            .open_findings()
            .filter(|finding| !is_shown(finding) && !finding.is_minor())
            .count();
        if !shown.is_empty() {
            out += &super::text::heading(entry);
            let folds = match floor {
                Severity::Info => shown.into_iter().map(|finding| vec![finding]).collect(),
                _ => fold_repeats(shown),
            };
            out.extend(
                folds
                    .iter()
                    .map(|fold| annotated(env, entry, fold[0], &fold[1..]) + "\n\n"),
            );
        }
    }
    if floor != Severity::Info {
        out += &minor_advice(entries);
    }
    out + &summary(entries, withheld)
}

/// One line for all the advice that is not shown, the commonest rules first.
fn minor_advice(entries: &[&Entry]) -> String {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for entry in entries {
        let minor = entry
            .report
            .open_findings()
            .filter(|finding| finding.is_minor());
        for rule in BTreeSet::from_iter(minor.map(|finding| finding.rule.as_str())) {
            *counts.entry(rule).or_default() += 1;
        }
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let phrase = |(rule, count): &(&str, usize)| match entries.len() {
        1 => safe(rule),
        _ => format!("{} ({count})", safe(rule)),
    };
    match human::some_of(counts.iter().map(phrase), 6) {
        rules if rules.is_empty() => rules,
        rules => paint(DIM, &format!("Minor advice, which --all shows: {rules}.")) + "\n",
    }
}

fn annotated(env: &Env, entry: &Entry, finding: &Finding, repeats: &[&Finding]) -> String {
    let level = match finding.severity {
        _ if finding.accepted.is_some() => Level::NOTE,
        Severity::Critical | Severity::High => Level::ERROR,
        Severity::Medium => Level::WARNING,
        Severity::Low | Severity::Info => Level::INFO,
    };
    let title = level
        .with_name(finding.severity.name())
        .primary_title(&finding.message)
        .id(safe(&finding.rule));
    let path = safe(&env.shorten(&entry.file_path(&finding.file)));
    let group = match &finding.span {
        Some(span) if !span.excerpt.is_empty() => {
            let snippet = Snippet::source(&span.excerpt)
                .line_start(span.line)
                .path(path);
            Group::with_title(title)
                .element(snippet.annotation(AnnotationKind::Primary.span(span.marked.clone())))
        }
        _ => Group::with_title(title).element(Origin::path(path)),
    };
    let footer = match &finding.accepted {
        Some(reason) => Level::NOTE.with_name("accepted").message(safe(reason)),
        None => Level::HELP.with_name("fix").message(safe(&finding.remedy)),
    };
    let more = (!repeats.is_empty()).then(|| {
        let places = human::some_of(repeats.iter().map(|repeat| repeat.location()), 5);
        Level::NOTE
            .with_name(format!("{} more", repeats.len()))
            .message(safe(&places))
    });
    Renderer::styled()
        .term_width(200)
        .render(&[group.elements(more).element(footer)])
}

fn summary(entries: &[&Entry], withheld: usize) -> String {
    let totals = Totals::of(entries);
    let subject = ItemKind::tally(entries.iter().map(|entry| entry.kind()));
    let verdicts = [
        (RED.bold(), totals.dangerous, "dangerous"),
        (YELLOW, totals.caution, "caution"),
        (GREEN, totals.clear, "clear"),
    ];
    let verdicts = verdicts.map(|(style, count, name)| {
        paint(
            if count > 0 { style } else { DIM },
            &format!("{count} {name}"),
        )
    });
    let coverage = totals.coverage;
    let mut out = format!(
        "{}: {}\nScanned {} ({}); {} unread ({}).\n",
        paint(BOLD, &subject),
        verdicts.join(", "),
        human::count(coverage.files_scanned, "file"),
        human::size(coverage.bytes_scanned),
        coverage.files_unread,
        human::size(coverage.bytes_unread),
    );
    if withheld + totals.accepted > 0 {
        out += &paint(
            DIM,
            &format!(
                "{}, {} accepted; --all shows every one.",
                human::count(withheld, "lesser finding"),
                totals.accepted
            ),
        );
        out.push('\n');
    }
    out
}
