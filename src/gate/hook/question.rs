//! The text that a client's own dialog shows when it asks the user about a new skill.

use serde::Serialize;

use crate::error::Result;
use crate::item::ItemKind;
use crate::review::change::Change;
use crate::review::find::Found;
use crate::review::new_skill_advice::{self, QUESTIONS};
use crate::scan::{Category, Finding, Report, Severity};
use crate::snapshot::Digest;
use crate::text::{visible, width};

/// A skill that takes more screens than this is reviewed in skillvet.
const MAX_PAGES: usize = 12;
/// The columns and rows that a client's dialog takes for itself.
const DIALOG_FRAME: (usize, usize) = (4, 14);
/// For a client that scrolls its dialog.
const DEFAULT_SCREEN: (usize, usize) = (120, 200);
const MAX_FINDINGS: usize = 5;

#[derive(Serialize)]
pub struct Question {
    title: String,
    /// Screens to read first, since a dialog cuts off what does not fit.
    pages: Vec<String>,
    text: String,
    /// What `skillvet approve` takes, if the answer is yes.
    id: String,
    digest: Digest,
}

fn findings(report: &Report) -> Vec<String> {
    let matters = |finding: &&Finding| {
        finding.category <= Category::Spec
            && finding.severity >= Severity::Low
            && finding.rule != "skill-unreadable"
    };
    let all: Vec<&Finding> = report.open_findings().filter(matters).collect();
    let mut lines = vec![format!("Verdict: {}", report.verdict().name())];
    for finding in all.iter().take(MAX_FINDINGS) {
        let (severity, location) = (finding.severity.name(), finding.location());
        lines.push(format!("  {severity} {location}: {}", finding.message));
    }
    if all.len() > MAX_FINDINGS {
        lines.push(format!("  and {} more", all.len() - MAX_FINDINGS));
    }
    let capabilities = report.capabilities.phrases(4);
    lines.extend(capabilities.iter().map(|phrase| format!("  It {phrase}")));
    lines
}

fn wrap(line: &str, columns: usize) -> Vec<String> {
    let safe = visible::line(line);
    let (mut rest, mut rows) = (safe.as_str(), Vec::new());
    while width::of(rest) > columns {
        let fitting = width::prefix(rest, columns);
        let end = fitting
            .rfind(' ')
            .filter(|space| *space > fitting.len() / 2)
            .map_or(fitting.len(), |space| space + 1);
        rows.push(rest[..end].to_owned());
        rest = &rest[end..];
    }
    rows.push(rest.into());
    rows
}

pub fn permission_prompt(kind: ItemKind, location: &str, report: &Report) -> String {
    let mut lines = vec![format!(
        "skillvet: this creates the {} {location}.",
        kind.name()
    )];
    lines.extend(kind.is_skill().then(|| QUESTIONS[0].1.into()));
    lines.extend(findings(report));
    lines.push("If you allow it, it is live at once and waits in skillvet's queue as new.".into());
    let safe: Vec<String> = lines.iter().map(|line| visible::line(line)).collect();
    safe.join("\n")
}

/// Only for a complete new skill, and never a dangerous one, whose approval must be typed out.
pub fn approval(found: &Found, screen: Option<(usize, usize)>) -> Result<Option<Question>> {
    let (workspace, entry) = (&found.workspace, &found.entry);
    let change = Change::of(workspace, &found.listing.ledger, entry)?;
    let lacks_a_file =
        (entry.report.findings.iter()).any(|finding| finding.rule == "broken-reference");
    if !entry.location().can_hold(&change.new)
        || lacks_a_file
        || !change.is_new_skill()
        || entry.is_dangerous()
    {
        return Ok(None);
    }
    let mut lines = Vec::new();
    for (path, file) in change.new.entries() {
        lines.push(format!("── {path}"));
        let text = file.file.as_ref().and_then(|file| file.text());
        let text = text.unwrap_or("(not text)".into());
        lines.extend(text.lines().map(|line| format!("│ {line}")));
        lines.push(String::new());
    }
    if entry.kind().is_skill() {
        lines.push(QUESTIONS[0].1.into());
        for fact in new_skill_advice::facts_in(workspace, entry)? {
            lines.push(format!("{}: {}", fact.label, fact.text));
        }
    }
    lines.extend(findings(&entry.report));

    let (columns, rows) = screen.unwrap_or(DEFAULT_SCREEN);
    let columns = columns.saturating_sub(DIALOG_FRAME.0).max(20);
    let rows = rows.saturating_sub(DIALOG_FRAME.1).max(4);
    let wrapped: Vec<String> = lines.iter().flat_map(|line| wrap(line, columns)).collect();
    // Counted from the end, so that the findings share a screen with the question.
    let pages = wrapped.rchunks(rows).rev().map(|page| page.join("\n"));
    let mut pages: Vec<String> = pages.collect();
    let Some(text) = pages.pop().filter(|_| pages.len() < MAX_PAGES) else {
        return Ok(None);
    };
    let location = workspace.env.shorten(&entry.installation.location.route);
    Ok(Some(Question {
        title: visible::line(&format!(
            "Add the {} {} at {location}?",
            entry.kind().name(),
            entry.name()
        )),
        pages,
        text,
        id: entry.id.clone(),
        digest: change.new.digest(),
    }))
}
