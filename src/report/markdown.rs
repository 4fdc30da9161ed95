//! A Markdown summary for a pull request. Text from a skill goes in a code span, where no link,
//! image, tag or mention is active.

use super::findings::Totals;
use super::safe;
use crate::advisor::Answer;
use crate::catalog::{Entry, Status, Workspace};
use crate::item::ItemKind;
use crate::review::{Fact, Tone};
use crate::scan::Severity;
use crate::text::{self, human};

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 60_000;
const MAX_FINDINGS: usize = 20;

/// One skill's part of the report. With `--since` it has the facts of the change, and with a model
/// it has the model's answer.
pub struct Section<'a> {
    pub entry: &'a Entry,
    pub facts: Vec<Fact>,
    pub answer: Option<&'a Answer>,
}

fn code_span(untrusted: &str) -> String {
    let shown = text::width::truncate(&safe(&text::one_line(untrusted)), 400);
    let longest_run = shown
        .split(|character| character != '`')
        .map(str::len)
        .max();
    match "`".repeat(longest_run.unwrap_or(0) + 1) {
        fence if fence.len() == 1 && !shown.is_empty() => format!("`{shown}`"),
        fence => format!("{fence} {shown} {fence}"),
    }
}

fn items(section: &Section, floor: Severity) -> Vec<String> {
    let facts = section
        .facts
        .iter()
        .filter(|fact| fact.tone != Tone::Quiet && fact.finding.is_none());
    let said = |fact: &Fact| match &fact.place {
        Some(place) => format!(
            "{} at {}",
            code_span(&fact.text),
            code_span(&place.to_string())
        ),
        None => code_span(&fact.text),
    };
    let mut items: Vec<String> = facts
        .map(|fact| format!("{}: {}", fact.label, said(fact)))
        .collect();
    let open = section.entry.report.open_findings();
    let mut findings = open.filter(|finding| finding.severity >= floor);
    for finding in findings.by_ref().take(MAX_FINDINGS) {
        let (severity, rule) = (finding.severity.name(), code_span(&finding.rule));
        let (location, message) = (code_span(&finding.location()), code_span(&finding.message));
        items.push(format!("**{severity}** {rule} at {location}: {message}"));
    }
    match findings.count() {
        0 => {}
        more => items.push(format!("and {more} more")),
    }
    if let Some(answer) = section.answer {
        for remark in &answer.opinion.findings {
            let location = code_span(&format!("{}:{}", remark.file, remark.line));
            items.push(format!(
                "*model* at {location}: {}",
                code_span(&remark.reason)
            ));
        }
        if answer.error.is_some() {
            items.push("*model*: no answer on all or part of it".into());
        }
    }
    items
}

fn section_text(workspace: &Workspace, section: &Section, floor: Severity) -> String {
    let (entry, items) = (section.entry, items(section, floor));
    let verdict = entry.report.verdict().name();
    let state = match (entry.status, &workspace.since) {
        (_, None) if items.is_empty() => return String::new(),
        (Status::Missing, _) => "removed".into(),
        (Status::New | Status::Changed, Some(_)) => format!("{}, {verdict}", entry.status.name()),
        _ => verdict.into(),
    };
    let list: String = items.iter().map(|item| format!("- {item}\n")).collect();
    // Where only a link was removed, the real folder is still there.
    let path = match entry.status {
        Status::Missing => &entry.location().route,
        _ => entry.path(),
    };
    let path = code_span(&workspace.env.shorten(path));
    format!("\n### {path}: {state}\n\n{list}")
}

pub fn summary(workspace: &Workspace, mut sections: Vec<Section>, floor: Severity) -> String {
    sections.sort_by_key(|section| std::cmp::Reverse(section.entry.report.risk()));
    let entries = sections.iter().map(|section| section.entry);
    let (removed, present): (Vec<&Entry>, Vec<&Entry>) =
        entries.partition(|entry| entry.status == Status::Missing);
    let totals = Totals::of(&present);
    let removals = match removed.len() {
        0 => String::new(),
        _ => format!(
            " {} removed.",
            ItemKind::tally(removed.iter().map(|entry| entry.kind()))
        ),
    };
    let scope = (workspace.since.as_ref()).map(|since| {
        format!(
            " changed since {}, by new findings",
            code_span(&since.revision)
        )
    });
    let mut out = format!(
        "## skillvet\n\n{}{}: {} dangerous, {} caution, {} clear; {} unread.{removals}\n",
        ItemKind::tally(present.iter().map(|entry| entry.kind())),
        scope.unwrap_or_default(),
        totals.dangerous,
        totals.caution,
        totals.clear,
        human::count(totals.coverage.files_unread, "file"),
    );
    for (index, section) in sections.iter().enumerate() {
        let text = section_text(workspace, section, floor);
        if out.len() + text.len() > MAX_BYTES {
            let rest = human::count(sections.len() - index, "more skill");
            return out + &format!("\nThere is no room for {rest}; run `skillvet check`.\n");
        }
        out += &text;
    }
    out
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;

    proptest! {
        #[test]
        fn any_text_is_one_code_span(text in r"[`\[\]()<>!@#|\\*a \n\r]{0,30}") {
            let line = format!("a {} b", code_span(&text));
            let events: Vec<Event> = Parser::new_ext(&line, Options::all()).collect();
            prop_assert!(matches!(events[..], [_, _, Event::Code(_), _, _]), "{events:?}");
        }
    }
}
