//! The events that `skillvet watch --format` prints, one for each save.

use serde_json::{Value, json};

use super::{BOLD, DIM, GREEN, paint, safe, style_of};
use crate::catalog::saves::{Kind, Save};
use crate::scan::Finding;
use crate::text::human;

pub fn text(save: &Save, time: &str) -> String {
    let what = match save.kind {
        Kind::Added => format!(
            "added, {}",
            human::count(
                save.new.iter().filter(|one| !one.is_minor()).count(),
                "finding"
            )
        ),
        Kind::Changed => format!(
            "{} changed, {}",
            human::some_of(save.files.keys(), 3),
            save.tally()
        ),
        Kind::Removed => "removed".into(),
    };
    let mut text = format!(
        "{} {}  {}\n",
        paint(DIM, time),
        paint(BOLD, &safe(save.entry.name())),
        safe(&what)
    );
    let mut add = |style, label: &str, finding: &Finding| {
        let (label, location) = (paint(style, &format!("{label:<8}")), finding.location());
        let message = safe(&format!("{location}  {}", finding.message));
        text += &format!("  {label} {message}\n");
    };
    for finding in save.fixed.iter().filter(|one| !one.is_minor()) {
        add(GREEN, "fixed", finding);
    }
    for finding in save.new.iter().filter(|one| !one.is_minor()) {
        add(style_of(finding.severity), finding.severity.name(), finding);
    }
    text
}

pub fn to_json(save: &Save) -> Value {
    let file = |(path, lines): (&String, &Option<Vec<usize>>)| {
        let changed = lines.as_deref().unwrap_or_default();
        json!({ "path": path, "removed": lines.is_none(), "lines": changed })
    };
    let each = |findings: &[Finding]| findings.iter().map(super::json::finding).collect::<Value>();
    let (entry, cost) = (&save.entry, save.entry.summary.cost);
    let event = json!({
        "event": save.kind,
        "files": save.files.iter().map(file).collect::<Value>(),
        "fixed": each(&save.fixed),
        "new": each(&save.new),
        "catalog_chars": cost.catalog_chars,
        "body_tokens": cost.body_tokens,
    });
    let skill = match save.kind {
        Kind::Removed => {
            json!({ "id": entry.id, "name": entry.name(), "path": super::json::path(entry.path()) })
        }
        _ => super::json::checked(entry),
    };
    super::json::merged(event, skill)
}
