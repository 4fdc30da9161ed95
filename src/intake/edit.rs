//! Editing an item before deciding on it.

use std::path::Path;

use super::proposals::{self, Draft, Proposer, Receipt};
use crate::catalog::{Entry, OpenProposal, Workspace};
use crate::error::{Code, Context, Result};
use crate::item::{ItemKind, Skill};
use crate::snapshot::Snapshot;
use crate::store::Outcome;
use crate::sys::{editor, names};
use crate::tree::{self, Links};

/// Opens one of the item's files in the user's editor. A skill on disk is edited where it is; a
/// proposal is edited in a scratch folder and superseded by the result. Returns the id of the
/// item that now holds the edit.
pub fn edit(
    workspace: &Workspace,
    entry: &Entry,
    file: Option<&str>,
    line: Option<usize>,
) -> Result<String> {
    if entry.is_group() {
        let (part, inside) = entry.item_with(file.unwrap_or_default());
        let part = if part.is_group() {
            &entry.parts[0]
        } else {
            part
        };
        return edit(workspace, part, Some(inside), line).map(|_| entry.id.clone());
    }
    // A config is shown without its other settings, so its lines are not the file's.
    let line = line.filter(|_| entry.kind() != ItemKind::Config);
    let snapshot = workspace.snapshot_of(entry)?;
    let proposed = entry.proposed.as_deref();
    let conflicts = proposed.map_or(&[][..], |proposed| &proposed.conflicts);
    let file = file.filter(|file| snapshot.file(file).is_some());
    // A conflict has to be resolved before any other edit is of use.
    let chosen = file
        .filter(|file| conflicts.iter().any(|path| path == file))
        .or(conflicts.first().map(String::as_str))
        .or(file);
    let line = line.filter(|_| chosen == file);
    let file = chosen.map_or_else(
        || Skill::parse_item(&snapshot, entry.kind()).main_file,
        String::from,
    );
    if let Some(proposed) = proposed {
        return edit_proposal(workspace, entry, proposed, &file, line);
    }
    if !entry.status.is_on_disk() {
        let problem = "is not on disk, so there is nothing to edit";
        return Err(Code::Refused.because(format!("{} {problem}", entry.name())));
    }
    editor::edit(&workspace.env, &entry.file_path(&file), line).map(|()| entry.id.clone())
}

fn edit_proposal(
    workspace: &Workspace,
    entry: &Entry,
    open: &OpenProposal,
    file: &str,
    line: Option<usize>,
) -> Result<String> {
    let (proposal, snapshot) = (&open.proposal, &*open.result);
    let scratch = tempfile::Builder::new().prefix("skillvet-edit-").tempdir();
    let scratch = scratch.context("create", &std::env::temp_dir())?;
    let folder = scratch.path().join(names::file_name(entry.path()));
    let too_large = snapshot
        .files()
        .filter(|(_, file)| file.content().is_none());
    let too_large: Vec<String> = too_large.map(|(path, _)| path.into()).collect();
    snapshot.without(&too_large).write_to(&folder)?;

    let credit = format!(", edited by {}", workspace.env.user());
    let proposer = Proposer {
        by: proposal.by.trim_end_matches(&credit).to_owned() + &credit,
        reason: proposal.reason.clone(),
        source: format!("an edit of p{}", proposal.id),
    };
    // The base is taken now, so that a change on disk during the edit is merged and not lost.
    let mut draft = Draft::new(proposal.location.clone(), snapshot.clone(), &proposer);
    draft.proposal.is_edit = true;
    draft.proposal.origin.clone_from(&proposal.origin);
    draft.proposal.not_fetched.clone_from(&proposal.not_fetched);
    let has_changed = |live: &Snapshot| {
        Some(live.digest()) != open.on_disk
            && !workspace.has_only_new_state(entry.disk_fingerprint(), live, &entry.installation)
    };
    if draft.base.as_ref().is_some_and(has_changed) {
        let problem = "changed on disk; look at the proposal again";
        return Err(Code::Stale.because(format!("{} {problem}", entry.name())));
    }
    let ended = editor::edit(&workspace.env, &folder.join(names::to_path(file)), line);

    draft.snapshot = read_edited(&folder, snapshot, &too_large);
    draft.proposal.digest = draft.snapshot.digest();
    if draft.proposal.digest == snapshot.digest() {
        return ended.map(|()| entry.id.clone());
    }
    let submit = |()| match workspace.store.ledger()?.outcome(proposal.id) {
        Outcome::Open => proposals::submit(workspace, &[draft]),
        other => Err(Code::Stale.because(format!(
            "the proposal was {} while you edited it",
            other.name()
        ))),
    };
    match ended.and_then(submit).as_deref() {
        Ok([Receipt::Staged(Some(id), _) | Receipt::AlreadyQueued(id)]) => Ok(format!("p{id}")),
        Ok(_) => Ok(entry.id.clone()),
        Err(error) => Err(error.code.because(format!(
            "{error}. Your edit is kept in {}",
            scratch.keep().display()
        ))),
    }
}

/// The files in `folder`, plus those of `original` that were too large to be written there.
fn read_edited(folder: &Path, original: &Snapshot, too_large: &[String]) -> Snapshot {
    let mut entries = tree::read(folder, Links::NeverFollow).entries().clone();
    // Editors leave backups beside the file, and those are no part of the proposal.
    let is_backup = |path: &str| ["~", ".swp", ".bak"].iter().any(|end| path.ends_with(end));
    entries.retain(|path, _| original.entries().contains_key(path) || !is_backup(path));
    for path in too_large {
        entries.insert(path.clone(), original.entries()[path].clone());
    }
    Snapshot::new(entries)
}
