//! What the user reads when a client asks about a skill in place.

use serde::Serialize;

use crate::error::Result;
use crate::review::admission::{self, QUESTIONS};
use crate::review::change::Change;
use crate::review::queue::Found;
use crate::scan::{Category, Finding, Report, Severity};
use crate::snapshot::Digest;
use crate::text::{visible, width};

/// More than this does not fit a client's dialog, and is reviewed in skillvet.
const MAX_SHOWN_LINES: usize = 40;
const LINE_WIDTH: usize = 100;
const MAX_FINDINGS: usize = 5;

#[derive(Serialize)]
pub struct Question {
    title: String,
    text: String,
    /// What `skillvet approve` takes, if the answer is yes.
    id: String,
    digest: Digest,
}

fn findings(report: &Report) -> Vec<String> {
    let matters = |finding: &&Finding| {
        finding.category <= Category::Spec && finding.severity >= Severity::Low
    };
    let all: Vec<&Finding> = report.open_findings().filter(matters).collect();
    let describe = |finding: &&Finding| {
        format!(
            "  {} {}: {}",
            finding.severity.name(),
            finding.place(),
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

pub fn for_a_prompt(place: &str, report: &Report) -> String {
    let mut lines = vec![
        format!("skillvet: this creates a skill at {place}."),
        QUESTIONS[0].1.into(),
    ];
    lines.extend(findings(report));
    lines.push("If you allow it, it is live at once and waits in skillvet's queue as new.".into());
    drawn(&lines)
}

/// Only a whole new skill is asked about, and never a dangerous one, which needs a typed word.
pub fn about(found: &Found) -> Result<Option<Question>> {
    let Found {
        workspace,
        listing,
        entry,
    } = found;
    let change = Change::of(workspace, entry)?;
    if !change.new.has_main_file() || !change.is_new_skill() || entry.is_dangerous() {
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
    let mut rows = 0;
    let fits = |line: &&String| {
        rows += width::of(line).div_ceil(LINE_WIDTH).max(1);
        rows <= MAX_SHOWN_LINES
    };
    let shown = content.iter().take_while(fits).count();
    lines.extend_from_slice(&content[..shown]);
    if shown < content.len() {
        let unseen = content.len() - shown;
        lines.push(format!(
            "{unseen} more lines are NOT shown. Answer no to read them in skillvet."
        ));
    }
    lines.push(String::new());
    lines.push("Yes installs and approves these files. No leaves them in skillvet's queue.".into());
    let place = workspace.env.shorten(&entry.site.place.route);
    Ok(Some(Question {
        title: visible::line(&format!("Add the skill {} at {place}?", entry.name())),
        text: drawn(&lines),
        id: entry.id.clone(),
        digest: change.new.digest(),
    }))
}
