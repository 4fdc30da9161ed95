//! What the user reads when a client asks about a skill in place.

use serde::Serialize;

use crate::error::Result;
use crate::review::admission::{self, QUESTIONS};
use crate::review::change::Change;
use crate::review::find::Found;
use crate::scan::{Category, Finding, Report, Severity};
use crate::snapshot::Digest;
use crate::text::{visible, width};

/// A skill that takes more screens than this is reviewed in skillvet.
const MAX_PAGES: usize = 12;
/// The columns and rows that a client's dialog takes for itself.
const DIALOG_FRAME: (usize, usize) = (4, 14);
/// For a client that scrolls its dialog.
const ANY_SCREEN: (usize, usize) = (120, 200);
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
    let describe = |finding: &&Finding| {
        format!(
            "  {} {}: {}",
            finding.severity.name(),
            finding.location(),
            finding.message
        )
    };
    let mut lines = vec![format!("Verdict: {}", report.verdict().name())];
    lines.extend(all.iter().take(MAX_FINDINGS).map(describe));
    lines.extend(
        (all.len() > MAX_FINDINGS).then(|| format!("  and {} more", all.len() - MAX_FINDINGS)),
    );
    lines.extend(
        report
            .capabilities
            .phrases(4)
            .iter()
            .map(|phrase| format!("  It {phrase}")),
    );
    lines
}

fn drawn(lines: &[String]) -> String {
    let safe: Vec<String> = lines.iter().map(|line| visible::line(line)).collect();
    safe.join("\n")
}

fn folded(line: &str, columns: usize) -> Vec<String> {
    let safe = visible::line(line);
    let (mut rest, mut rows) = (safe.as_str(), Vec::new());
    while width::of(rest) > columns {
        let most = width::prefix(rest, columns);
        let end = most
            .rfind(' ')
            .filter(|space| *space > most.len() / 2)
            .map_or(most.len(), |space| space + 1);
        rows.push(rest[..end].to_owned());
        rest = &rest[end..];
    }
    rows.push(rest.into());
    rows
}

pub fn for_a_prompt(location: &str, report: &Report) -> String {
    let mut lines = vec![
        format!("skillvet: this creates a skill at {location}."),
        QUESTIONS[0].1.into(),
    ];
    lines.extend(findings(report));
    lines.push("If you allow it, it is live at once and waits in skillvet's queue as new.".into());
    drawn(&lines)
}

/// Only a whole new skill is asked about, and never a dangerous one, which needs a typed word.
pub fn about(found: &Found, screen: Option<(usize, usize)>) -> Result<Option<Question>> {
    let Found {
        workspace,
        listing,
        entry,
    } = found;
    let change = Change::of(workspace, entry)?;
    let lacks_a_file =
        (entry.report.findings.iter()).any(|finding| finding.rule == "broken-reference");
    if !change.new.has_main_file() || lacks_a_file || !change.is_new_skill() || entry.is_dangerous()
    {
        return Ok(None);
    }
    let facts = admission::facts(entry, &listing.entries);
    let mut lines = vec![QUESTIONS[0].1.to_owned()];
    lines.extend(
        facts
            .iter()
            .map(|fact| format!("{}: {}", fact.label, fact.text)),
    );
    lines.extend(findings(&entry.report));

    let mut content = Vec::new();
    for (path, file) in change.new.entries() {
        content.extend([String::new(), format!("── {path}")]);
        let text = file.file.as_ref().and_then(|file| file.text());
        let text = text.unwrap_or("(not text)".into());
        content.extend(text.lines().map(|line| format!("│ {line}")));
    }
    let (columns, rows) = screen.unwrap_or(ANY_SCREEN);
    let (columns, rows) = (
        columns.saturating_sub(DIALOG_FRAME.0).max(20),
        rows.saturating_sub(DIALOG_FRAME.1).max(4),
    );
    content.push(String::new());
    let all: Vec<String> = content[1..]
        .iter()
        .chain(&lines)
        .flat_map(|line| folded(line, columns))
        .collect();
    // Counted from the end, so that the findings share a screen with the question.
    let mut pages: Vec<String> = all
        .rchunks(rows)
        .rev()
        .map(|page| page.join("\n"))
        .collect();
    let Some(text) = pages.pop().filter(|_| pages.len() < MAX_PAGES) else {
        return Ok(None);
    };
    let location = workspace.env.shorten(&entry.installation.location.route);
    Ok(Some(Question {
        title: visible::line(&format!("Add the skill {} at {location}?", entry.name())),
        pages,
        text,
        id: entry.id.clone(),
        digest: change.new.digest(),
    }))
}
