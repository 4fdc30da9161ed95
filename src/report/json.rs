//! The `--format json` output. It is a public interface, so keys are only ever added.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::diff::{Options, Printer};
use super::mask::mask_keys;
use crate::catalog::client_status::ClientStatus;
use crate::catalog::{Entry, Status};
use crate::error::Error;
use crate::intake::proposals::{Draft, Receipt};
use crate::item::examples::Trial;
use crate::item::origin::Origin;
use crate::review::Fact;
use crate::review::change::Change;
use crate::scan::read_first::{Passage, ReadFirst};
use crate::scan::rules::Rule;
use crate::scan::{ChecklistItem, Evidence, Finding, Rulebook, mask_secrets};
use crate::snapshot::Snapshot;
use crate::store::records::{Action, Comment, Decision, Proposal};
use crate::store::{self, Ledger, Outcome};
use crate::text::{human, invisible};
use crate::txn::{Applied, Plan};

const SCHEMA: u32 = 1;

/// One object with the schema number first. Every invisible character is escaped, since JSON
/// allows some that a terminal would act on.
pub fn document(body: Value) -> String {
    let printed = serde_json::to_string_pretty(&merged(json!({ "schema": SCHEMA }), body));
    escape_invisible(&printed.expect("a JSON value can be printed")) + "\n"
}

/// The same on one line, for a stream.
pub fn line(body: Value) -> String {
    escape_invisible(&format!("{}\n", merged(json!({ "schema": SCHEMA }), body)))
}

pub fn escape_invisible(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    let mut copied = 0;
    for run in invisible::runs(json) {
        escaped += &json[copied..run.range.start];
        copied = run.range.end;
        for unit in json[run.range].encode_utf16() {
            escaped += &format!("\\u{unit:04x}");
        }
    }
    // In a GitHub Actions log, `##[` would start a command to the runner.
    (escaped + &json[copied..]).replace("##[", "#\\u0023[")
}

pub fn merged(mut object: Value, more: Value) -> Value {
    if let (Some(object), Value::Object(more)) = (object.as_object_mut(), more) {
        object.extend(more);
    }
    object
}

pub fn each(entries: &[&Entry], to_json: fn(&Entry) -> Value) -> Value {
    entries.iter().map(|entry| to_json(entry)).collect()
}

pub fn path(path: &Path) -> Value {
    path.to_string_lossy().into()
}

pub fn paths(paths: &[PathBuf]) -> Value {
    paths.iter().map(|one| path(one)).collect()
}

pub fn error(error: &Error) -> Value {
    let retryable = error.code.is_retryable();
    json!({ "error": { "code": error.code, "message": error.message, "retryable": retryable } })
}

pub fn entry(entry: &Entry) -> Value {
    let links = entry.location().links.iter();
    let loading = match entry.status {
        status if status.is_on_disk() || status == Status::Config => entry.loaded_by(),
        status => Err(format!("it is {}", status.name())),
    };
    json!({
    "id": entry.id,
    "kind": entry.kind().name(),
        "name": entry.name(),
        "description": mask_secrets(&entry.summary.description),
        "path": path(entry.path()),
        "status": entry.status,
        "digest": entry.digest(),
        "verdict": entry.report.verdict(),
        "risk": entry.report.risk(),
        "root": path(&entry.location().root),
        "scope": entry.installation.scope,
        "plugin": entry.plugin().map(|plugin| &plugin.name),
    "origin": entry.origin.as_deref().map(origin),
        "clients": entry.installation.clients,
    "loaded_by": loading.as_deref().unwrap_or_default(),
    "not_loaded": loading.as_ref().err(),
        "links": links.map(|link| path(&link.path)).collect::<Value>(),
    })
}

fn origin(origin: &Origin) -> Value {
    json!({ "url": origin.url, "ref": origin.revision, "path": origin.path, "recorded_by": origin.recorder, "claim": origin.is_claim })
}

pub fn queue_item(item: &Entry) -> Value {
    let proposed = item.proposed.as_ref();
    let more = json!({
        "group": item.plugin().filter(|_| item.group_id().is_some()).map(|plugin| &plugin.name),
    "newly_covered": item.is_newly_covered,
    "since": item.since().map(human::rfc3339),
        "trusted": item.trusted,
    "renamed_from": item.renamed_from().map(|old| path(old.path())),
    "lines_to_read": item.lines_to_read,
    "new_severity": item.report.worst_new(),
        "same_as": item.same_as.as_ref().map(|(same, _)| path(same)),
        "rejected": item.rejection.as_ref().map(|rejection| json!({
            "at": human::rfc3339(rejection.at),
            "reason": rejection.reason,
            "still_live": item.is_rejected_but_live(),
        })),
        "proposer": proposed.map(|proposed| &proposed.proposal.by),
        "reason": proposed.map(|proposed| &proposed.proposal.reason),
        "round": proposed.map(|proposed| proposed.thread.round()),
        "paired_until": item.paired_until.map(human::rfc3339),
        "former_origin": item.former_origin.as_deref().map(origin),
        "merged": proposed.is_some_and(|proposed| proposed.is_merged),
        "conflicts": proposed.map_or(&[][..], |proposed| &proposed.conflicts),
    });
    let mut body = merged(entry(item), more);
    if item.is_group() {
        body["parts"] = item.parts.iter().map(|part| part.id.as_str()).collect();
    }
    body
}

pub fn checked(checked: &Entry) -> Value {
    let report = &checked.report;
    let (accepted, open): (Vec<&Finding>, Vec<&Finding>) = report
        .findings
        .iter()
        .partition(|finding| finding.accepted.is_some());
    let mut body = merged(
        entry(checked),
        json!({
            "spec_valid": report.is_spec_valid(),
            "capabilities": report.capabilities,
        "evidence": report.evidence.iter().flat_map(evidence).collect::<Value>(),
            "findings": open.into_iter().map(finding).collect::<Value>(),
            "accepted": accepted.into_iter().map(finding).collect::<Value>(),
            "coverage": report.coverage,
            "examples": checked.trials.iter().map(trial).collect::<Value>(),
            "checklist": report.checklist.iter().map(checklist_item).collect::<Value>(),
        }),
    );
    if let Some(object) = body
        .as_object_mut()
        .filter(|_| checked.status == Status::Config)
    {
        object.retain(|key, _| !matches!(key.as_str(), "spec_valid" | "status" | "root" | "links"));
    }
    body
}

pub fn read_first(first: &ReadFirst) -> Value {
    let passage = |passage: &Passage| {
        json!({
            "file": passage.file,
            "line": passage.lines.start(),
            "end_line": passage.lines.end(),
            "why": passage.why.phrase(),
        })
    };
    json!({
        "read_first": first.passages.iter().map(passage).collect::<Value>(),
        "read_first_more": first.more,
    })
}

fn evidence(found: &Evidence) -> impl Iterator<Item = Value> {
    let at = |line| json!({ "kind": found.kind, "value": found.value, "file": found.file, "line": line });
    found.lines.iter().map(at)
}

fn trial(trial: &Trial) -> Value {
    merged(
        json!(trial),
        json!({ "request": mask_secrets(&trial.example.request) }),
    )
}

fn checklist_item(item: &ChecklistItem) -> Value {
    let (file, line) = item.evidence.clone().unzip();
    json!({
        "rule": item.rule,
        "label": item.label,
        "met": file.is_some(),
        "file": file,
        "line": line,
    })
}

pub fn finding(finding: &Finding) -> Value {
    let span = finding.span.as_ref();
    json!({
        "id": finding.id,
        "rule": finding.rule,
        "category": finding.category,
        "family": finding.family,
        "severity": finding.severity,
        "confidence": finding.confidence,
        "file": finding.file,
        "line": finding.line(),
        "column": span.map(|span| span.column),
        "end_line": span.map(|span| span.end_line),
        "message": finding.message,
        "remedy": finding.remedy,
        "excerpt": span.map(|span| &span.excerpt),
        "accepted_because": finding.accepted,
    })
}

pub fn skill_details(entry: &Entry, snapshot: &Snapshot, matrix: &[ClientStatus]) -> Value {
    let skill = crate::item::Skill::parse_item(snapshot, entry.kind());
    let fields: Value = skill
        .frontmatter
        .fields
        .iter()
        .map(|field| (&field.key, field.value.to_json()))
        .collect();
    let file = |(name, entry): (&String, &crate::snapshot::Entry)| {
        let file = entry.file.as_ref();
        json!({
            "path": name, "size": file.map(|file| file.size), "sha256": file.map(|file| file.hash),
            "executable": file.is_some_and(|file| file.executable),
            "link": entry.link,
            "unread": entry.unread,
        })
    };
    let masked = serde_json::from_str::<Value>(&mask_keys(&fields.to_string()));
    merged(
        checked(entry),
        json!({
            "frontmatter": masked.unwrap_or_default(),
            "body": mask_keys(skill.body()),
            "files": snapshot.entries().iter().map(file).collect::<Value>(),
            "by_products": snapshot.disk.by_products,
            "state": entry.state,
        "plugin_files": entry.summary.plugin_files,
            "client_matrix": matrix,
        }),
    )
}

pub fn change(change: &Change, options: Options) -> Value {
    // A program may apply the patch, so nothing that changed is folded in it.
    let mut printer = Printer::new(
        change,
        Options {
            is_plain: true,
            ..options
        },
    );
    let file = |file| {
        let patch = anstream::adapter::strip_str(&printer.hunks(file)).to_string();
        json!({
            "path": file.path,
            "change": file.verb(),
            "renamed_from": file.renamed_from,
            "remarks": file.remarks(),
            "added": file.lines_added(), "removed": file.lines_removed(),
            "lines_to_read": file.lines_to_read(),
        "patch": patch,
        })
    };
    let files: Value = change.files.iter().map(file).collect();
    let masked = (printer.masked.iter()).map(|(file, line)| json!({ "file": file, "line": line }));
    let facts = change.facts.iter().map(fact);
    let fresh = change.report.findings.iter().filter(|found| found.is_new());
    json!({
    "lines_to_read": change.lines_to_read(),
        "facts": facts.collect::<Value>(),
        "new_findings": fresh.map(finding).collect::<Value>(),
        "files": files,
        "masked": masked.collect::<Value>(),
    })
}

fn fact(fact: &Fact) -> Value {
    let place = fact.place.as_ref();
    json!({
        "label": fact.label,
        "text": mask_secrets(&fact.text),
        "file": place.map(|place| &place.file),
        "line": place.and_then(|place| place.line),
    })
}

fn action(action: &Action) -> Value {
    json!({
        "kind": action.location.kind.name(), "name": action.name, "path": path(&action.location.path), "digest": action.subject(),
        "before": action.before, "after": action.after, "unread": action.is_unread,
    })
}

pub fn plan(plan: &Plan, applied: Option<&Applied>) -> Value {
    let skipped = plan
        .skipped
        .iter()
        .map(|(name, why)| json!({ "name": name, "reason": why }));
    let remarks = applied.iter().flat_map(|applied| &applied.remarks);
    json!({
        "kind": plan.kind,
        "applied": applied.is_some(),
        "decision": applied.and_then(|applied| applied.decision),
        "result": applied.map(|applied| &applied.headline),
        "skills": plan.actions().map(action).collect::<Value>(),
        "skipped": skipped.collect::<Value>(),
        "consequences": plan.consequences,
        "patch": plan.patch.iter().map(|(_, line)| mask_keys(line)).collect::<Value>(),
        "warnings": plan.warnings.iter().chain(remarks).cloned().collect::<Value>(),
    })
}

pub fn decision(ledger: &Ledger, decision: &Decision) -> Value {
    json!({
        "id": decision.id,
        "kind": decision.kind,
        "summary": store::headline(decision),
        "at": human::rfc3339(decision.at),
        "by": decision.by,
        "via": decision.via,
        "reason": decision.reason,
        "undoes": decision.undoes,
        "undone_by": ledger.undone_by(decision.id),
        "skills": decision.actions.iter().map(action).collect::<Value>(),
    })
}

pub fn proposal(ledger: &Ledger, proposal: &Proposal) -> Value {
    let outcome = ledger.outcome(proposal.id);
    let (decided, successor) = match outcome {
        Outcome::Decided(decision, _) => (Some(decision), None),
        Outcome::Superseded(newer) => (None, Some(format!("p{newer}"))),
        _ => (None, None),
    };
    json!({
        "id": format!("p{}", proposal.id),
        "kind": proposal.location.kind.name(),
    "name": proposal.name,
        "path": path(&proposal.location.path),
        "digest": proposal.digest,
        "status": outcome.name(),
        "proposer": proposal.by,
        "proposed_at": human::rfc3339(proposal.at),
        "reason": proposal.reason,
        "source": proposal.source,
        "superseded_by": successor,
        "round": ledger.thread_before(proposal).round(),
        "comments": comments(outcome),
        "decision": decided.map(|decided| decision(ledger, decided)),
    })
}

/// The comments with which a proposal was sent back.
pub fn comments(outcome: Outcome) -> Value {
    outcome
        .round()
        .iter()
        .flat_map(|round| &round.comments)
        .map(comment)
        .collect()
}

pub fn comment(comment: &Comment) -> Value {
    let lines = comment.lines.as_ref();
    json!({
        "file": comment.file,
        "line": lines.map(|lines| lines.start()),
        "end_line": lines.map(|lines| lines.end()),
        "text": comment.text,
        "quote": mask_secrets(&comment.quote),
    })
}

pub fn rule(book: &Rulebook, rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "category": rule.category(),
        "family": rule.family,
        "severity": book.severity_of(rule),
        "title": rule.title,
        "reason": rule.reason,
        "remedy": rule.remedy,
        "builtin": !rule.is_users,
    })
}

pub fn receipt(draft: &Draft, receipt: &Receipt) -> Value {
    let (outcome, id, older) = match receipt {
        Receipt::Staged(id, older) => ("staged", *id, &older[..]),
        Receipt::AlreadyQueued(id) => ("already-queued", Some(*id), &[][..]),
        Receipt::Unchanged => ("unchanged", None, &[][..]),
    };
    json!({
        "id": id.map(|id| format!("p{id}")),
        "kind": draft.proposal.location.kind.name(),
    "name": draft.proposal.name,
        "path": path(&draft.proposal.location.path),
        "digest": draft.proposal.digest,
        "outcome": outcome,
        "supersedes": older.iter().map(|id| format!("p{id}")).collect::<Value>(),
        "left_out": draft.left_out,
        "not_fetched": draft.proposal.not_fetched,
    })
}
