//! Editing an item before deciding on it.

use super::proposals::{self, Draft, Origin, Receipt};
use crate::catalog::{Entry, Status, Workspace};
use crate::error::{Code, Context, Result};
use crate::item::Skill;
use crate::snapshot;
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
    let snapshot = workspace.snapshot_of(entry)?;
    let conflict = entry
        .proposed
        .as_ref()
        .and_then(|proposed| proposed.conflicts.first());
    let file = file.filter(|file| snapshot.file(file).is_some());
    let is_conflicted = |file: &&str| {
        entry
            .proposed
            .as_ref()
            .is_some_and(|proposed| proposed.conflicts.iter().any(|path| path == file))
    };
    let chosen = file
        .filter(is_conflicted)
        .or(conflict.map(String::as_str))
        .or(file);
    let line = line.filter(|_| chosen == file);
    let file = chosen.map_or_else(|| Skill::parse(&snapshot).main_file, String::from);

    let Some(proposed) = &entry.proposed else {
        if !entry.status.is_on_disk() && entry.status != Status::Config {
            return Err(Code::Refused.because(format!(
                "{} is not on disk, so there is nothing to edit",
                entry.name()
            )));
        }
        return editor::edit(&workspace.env, &entry.file_path(&file), line)
            .map(|()| entry.id.clone());
    };

    let scratch = tempfile::Builder::new()
        .prefix("skillvet-edit-")
        .tempdir()
        .context("create", &std::env::temp_dir())?;
    let folder = scratch.path().join(names::file_name(entry.path()));
    let too_large: Vec<String> = snapshot
        .files()
        .filter(|(_, file)| file.content().is_none())
        .map(|(path, _)| path.into())
        .collect();
    snapshot.without(&too_large).write_to(&folder)?;
    // The base is taken now, so that a change on disk during the edit is merged and not lost.
    let editor_credit = format!(", edited by {}", workspace.env.user());
    let by = proposed
        .proposal
        .by
        .trim_end_matches(&editor_credit)
        .to_owned()
        + &editor_credit;
    let origin = Origin {
        by,
        reason: proposed.proposal.reason.clone(),
        source: format!("an edit of p{}", proposed.proposal.id),
    };
    let before = Draft::new(
        proposed.proposal.location.clone(),
        (*snapshot).clone(),
        &origin,
    );
    let has_moved_on = |live: &snapshot::Snapshot| {
        Some(live.digest()) != proposed.on_disk
            && !workspace.has_only_new_state(entry.reviewed_on_disk(), live, &entry.installation)
    };
    if before.base.as_ref().is_some_and(has_moved_on) {
        return Err(Code::Stale.because(format!(
            "{} changed on disk; look at the proposal again",
            entry.name()
        )));
    }
    let ended = editor::edit(&workspace.env, &folder.join(names::to_path(&file)), line);

    let mut entries = tree::read(&folder, Links::NeverFollow).entries().clone();
    // Editors leave backups beside the file, and those are no part of the proposal.
    entries.retain(|path, _| {
        snapshot.entries().contains_key(path)
            || !(path.ends_with('~') || path.ends_with(".swp") || path.ends_with(".bak"))
    });
    entries.extend(
        too_large
            .into_iter()
            .map(|path| (path.clone(), snapshot.entries()[&path].clone())),
    );
    let edited = snapshot::Snapshot::new(entries);
    if edited.digest() == snapshot.digest() {
        return ended.map(|()| entry.id.clone());
    }
    let mut draft = Draft {
        snapshot: edited,
        ..before
    };
    draft.proposal.digest = draft.snapshot.digest();
    let submitted =
        ended.and_then(
            |()| match workspace.store.ledger()?.outcome(proposed.proposal.id) {
                Outcome::Open => proposals::submit(workspace, &[draft]),
                other => Err(Code::Stale.because(format!(
                    "the proposal was {} while you edited it",
                    other.name()
                ))),
            },
        );
    match submitted {
        Ok(receipts) => Ok(match receipts[..] {
            [Receipt::Staged(Some(id), _) | Receipt::AlreadyQueued(id)] => format!("p{id}"),
            _ => entry.id.clone(),
        }),
        Err(error) => Err(error.code.because(format!(
            "{error}. Your edit is kept in {}",
            scratch.keep().display()
        ))),
    }
}
