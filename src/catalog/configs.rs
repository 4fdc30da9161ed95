//! A config item: the MCP servers and hooks of a client's settings file, without its secrets.

use std::sync::Arc;

use serde_json::Value;

use super::{Entry, Workspace, own_entries, secrets};
use crate::item::{config, data};
use crate::scan::{Finding, Report};
use crate::snapshot::{self, Entries, File, Snapshot};
use crate::text::{self, Decoding, pattern};

/// `whole` has the settings file as its one entry. The result is empty if nothing needs review.
pub fn extract(workspace: &Workspace, whole: &Snapshot) -> Snapshot {
    let Some((name, entry)) = whole.entries().first_key_value() else {
        return Snapshot::default();
    };
    let extracted = match parse(name, entry) {
        Ok(document) => {
            let mut kept = config::servers_and_hooks(name, &document, |one| {
                own_entries::is_own(&workspace.env, one)
            });
            if kept.is_null() {
                return Snapshot::default();
            }
            secrets::hide(&mut kept, &workspace.store);
            snapshot::Entry::file(File::new(config::to_text(name, &kept).into_bytes(), false))
        }
        Err(_) if !may_register_anything(name, entry) => return Snapshot::default(),
        Err(cause) => snapshot::Entry {
            unread: Some(cause),
            ..snapshot::Entry::default()
        },
    };
    let mut snapshot = Snapshot::new(Entries::from([(name.clone(), extracted)]));
    snapshot.disk.modified = whole.disk.modified;
    snapshot.disk.whole_file.clone_from(&entry.file);
    snapshot
}

fn parse(name: &str, entry: &snapshot::Entry) -> Result<Value, String> {
    let file = entry
        .file
        .as_ref()
        .ok_or(entry.unread.clone().unwrap_or_default())?;
    let bytes = file
        .scannable()
        .ok_or("it is larger than the 16 MiB limit")?;
    if !text::looks_like_text(bytes) {
        return Err("it is not text".into());
    }
    data::parse(name, &Decoding::Editor.text(bytes))
}

/// A broken file of other settings is no reason to hold up the queue.
fn may_register_anything(name: &str, entry: &snapshot::Entry) -> bool {
    let text = entry.file.as_ref().and_then(File::text);
    let sign = pattern!(r"(?i-u)mcp|hooks|\\u");
    text.is_none_or(|text| !text.trim().is_empty() && (sign.is_match(name) || sign.is_match(&text)))
}

/// The servers and hooks in a config's snapshot.
pub fn document(snapshot: &Snapshot) -> Value {
    let first = snapshot.entries().first_key_value();
    first
        .and_then(|(name, entry)| parse(name, entry).ok())
        .unwrap_or_default()
}

/// Whether the file holds exactly what its snapshot does, so that replacing it loses no setting
/// and no comment.
pub fn is_whole(snapshot: &Snapshot) -> bool {
    let whole = snapshot.disk.whole_file.clone().map(snapshot::Entry::file);
    let name = snapshot.entries().keys().next();
    let parsed = name
        .zip(whole)
        .and_then(|(name, whole)| parse(name, &whole).ok());
    let text = snapshot.disk.whole_file.as_ref().and_then(File::text);
    let may_have_comments =
        text.is_some_and(|text| pattern!(r"(?m)(?:^|[\s,{\[])(?:#|//|/\*)").is_match(&text));
    parsed == Some(document(snapshot)) && !may_have_comments
}

/// The findings are those of the whole file, where the secrets can be seen, and they point at the
/// lines of the snapshot, which is what the reviewer reads.
pub fn scan(workspace: &Workspace, snapshot: &Snapshot) -> Report {
    let Some((name, entry)) = snapshot.entries().first_key_value() else {
        return Report::default();
    };
    let shown = workspace.book.scan_config(name, entry);
    let Some(whole) = &snapshot.disk.whole_file else {
        return shown;
    };
    let mut report = workspace
        .book
        .scan_config(name, &snapshot::Entry::file(whole.clone()));
    if entry.file.is_none() {
        return report;
    }
    let mut twins = shown.findings;
    for finding in &mut report.findings {
        let is_twin =
            |twin: &Finding| (&twin.rule, &twin.message) == (&finding.rule, &finding.message);
        let twin = twins
            .iter()
            .position(is_twin)
            .map(|index| twins.remove(index));
        finding.span = twin.and_then(|twin| twin.span);
    }
    (report.capabilities, report.evidence) = (shown.capabilities, shown.evidence);
    report
}

/// Points a config's findings at the lines of its file, as a report for an editor or CI must.
pub fn locate_in_file(workspace: &Workspace, entry: &mut Entry) {
    let whole = workspace
        .read_if_present(entry.location())
        .and_then(|live| live.disk.whole_file);
    let Some(whole) = whole.map(snapshot::Entry::file) else {
        return;
    };
    let in_file = workspace
        .book
        .scan_config(&entry.location().file_name(), &whole);
    for finding in &mut Arc::make_mut(&mut entry.report).findings {
        let same = in_file.findings.iter().find(|other| other.id == finding.id);
        finding.span = same.and_then(|same| same.span.clone());
    }
}
