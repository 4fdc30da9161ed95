//! SARIF 2.1.0, for code scanning services.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::catalog::{Entry, Workspace};
use crate::scan::rules::Rule;
use crate::scan::{Category, Finding, Severity};
use crate::sys::names;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low | Severity::Info => "note",
    }
}

fn uri(path: &std::path::Path) -> String {
    let text = names::to_text(path);
    // A drive comes after a slash, as in `file:///C:/`.
    let slash = if path.is_absolute() && !text.starts_with('/') {
        "/"
    } else {
        ""
    };
    format!(
        "{slash}{}",
        percent_encode(&names::to_bytes(&text), ESCAPED)
    )
}

/// GitHub ignores `suppressions`, and would raise an alert for each accepted finding.
pub fn log(workspace: &Workspace, entries: &[&Entry], with_accepted: bool) -> String {
    let rules = workspace.book.rules();
    let mut findings: Vec<(&Entry, &Finding)> = Vec::new();
    for entry in entries {
        findings.extend(
            entry
                .report
                .findings
                .iter()
                .map(|finding| (*entry, finding)),
        );
    }
    findings.retain(|(_, finding)| with_accepted || finding.accepted.is_none());
    let results = findings
        .iter()
        .map(|(entry, finding)| result(workspace, &rules, entry, finding));
    let descriptors = rules.iter().map(|rule| {
        let own = findings
            .iter()
            .filter(|(_, finding)| finding.rule == rule.id);
        let found = own.map(|(_, finding)| finding.severity).collect();
        descriptor(rule, workspace.book.severity_of(rule), found)
    });
    let source_root = format!("file://{}/", uri(&workspace.env.cwd).trim_end_matches('/'));
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "skillvet",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": descriptors.collect::<Value>(),
            } },
            "originalUriBaseIds": { "SRCROOT": { "uri": source_root } },
            "columnKind": "unicodeCodePoints",
            "results": results.collect::<Value>(),
        }],
    });
    super::json::escape_invisible(&format!("{log:#}\n"))
}

/// GitHub shows a rule's `security-severity` on all its results, in place of their own levels. So a
/// rule has one only if the severities that were `found` agree.
fn descriptor(rule: &Rule, usual: Severity, found: BTreeSet<Severity>) -> Value {
    let tags: BTreeSet<&str> = [rule.category().name(), rule.group()].into();
    let mut properties = json!({ "tags": tags });
    if rule.category() == Category::Security && found.len() <= 1 {
        let severity = found.first().copied().unwrap_or(usual);
        properties["security-severity"] =
            ["0.0", "2.0", "5.0", "8.0", "9.5"][severity as usize].into();
    }
    json!({
        "id": rule.id,
        "shortDescription": { "text": rule.title },
        "fullDescription": { "text": rule.reason },
        "help": { "text": rule.remedy },
        "defaultConfiguration": { "level": level(usual) },
        "properties": properties,
    })
}

fn result(workspace: &Workspace, rules: &[&Rule], entry: &Entry, finding: &Finding) -> Value {
    let (file, line) = finding.place_in_skill();
    let path = entry.file_path(file);
    let artifact = match path.strip_prefix(&workspace.env.cwd) {
        Ok(relative) => json!({ "uri": uri(relative), "uriBaseId": "SRCROOT" }),
        Err(_) => json!({ "uri": format!("file://{}", uri(&path)) }),
    };
    let region = match finding.span.as_ref().filter(|_| line.is_some()) {
        Some(span) => {
            json!({ "startLine": span.line, "startColumn": span.column, "endLine": span.end_line })
        }
        None => json!({ "startLine": 1 }),
    };
    // SARIF reads brackets as links and braces as placeholders, and a message can quote a skill.
    let text = finding
        .message_with_member()
        .replace('\\', "\\\\")
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}");
    let suppression = finding
        .accepted
        .iter()
        .map(|reason| json!({ "kind": "external", "status": "accepted", "justification": reason }));
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rules.iter().position(|rule| rule.id == finding.rule),
        "level": level(finding.severity),
        "message": { "text": text },
        "locations": [{ "physicalLocation": { "artifactLocation": artifact, "region": region } }],
        "partialFingerprints": { "skillvetFinding/v1": finding.id },
        "suppressions": suppression.collect::<Value>(),
        "properties": {
            "skill": entry.name(),
            "severity": finding.severity,
            "confidence": finding.confidence,
        },
    })
}
