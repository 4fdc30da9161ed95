//! Crash recovery. An interrupted decision is cleaned up if it was committed, and otherwise
//! reverted, even if its project has been renamed.

use std::path::{Path, PathBuf};

use super::journal::Transaction;
use crate::catalog::Workspace;
use crate::catalog::renamed_projects::{self, Rename};
use crate::error::{Code, Result};
use crate::store::Writer;
use crate::store::records::{Journal, Move};
use crate::sys::fs;

/// Returns a message for each decision that was recovered or has to wait. Neither blocks read-only
/// use.
pub fn recover(workspace: &Workspace) -> Result<Vec<String>> {
    let journals = workspace.store.journals()?.into_iter();
    let located: Vec<_> = journals.map(|one| locate(workspace, one)).collect();
    if located.iter().all(Result::is_err) {
        return Ok(located.into_iter().filter_map(Result::err).collect());
    }
    let writer = workspace.store.writer();
    match writer.and_then(|writer| recover_all(workspace, &writer)) {
        Err(error) if error.code != Code::Store => {
            Ok(vec![format!("A decision is unfinished: {error}.")])
        }
        result => result,
    }
}

pub(super) fn recover_all(workspace: &Workspace, writer: &Writer) -> Result<Vec<String>> {
    let mut remarks = Vec::new();
    for journal in writer.journals()? {
        match locate(workspace, journal) {
            Ok(journal) => remarks.extend(recover_one(workspace, writer, journal)?),
            Err(remark) => remarks.push(remark),
        }
    }
    Ok(remarks)
}

fn recover_one(workspace: &Workspace, writer: &Writer, journal: Journal) -> Result<Vec<String>> {
    let mut transaction = Transaction {
        workspace,
        writer,
        journal,
    };
    let (outcome, mut remarks) = match transaction.journal.is_committed {
        true => ("finished", Vec::new()),
        false => ("reverted", transaction.revert()?),
    };
    remarks.insert(
        0,
        format!("A decision was interrupted, and has now been {outcome}."),
    );
    remarks.extend(
        transaction
            .clean_up()
            .unwrap_or_else(|error| vec![format!("Clearing up after it has to wait: {error}.")]),
    );
    Ok(remarks)
}

/// The journal with the paths that it would have today, or why it has to wait.
fn locate(workspace: &Workspace, mut journal: Journal) -> Result<Journal, String> {
    let mut renames = renames_since(workspace, &journal)
        .map_err(|lost| missing_folder_message(workspace, &journal, &lost))?;
    // A project in a home folder may have moved apart from it.
    renames.sort_by_key(|rename| std::cmp::Reverse(rename.from.components().count()));
    let mut paths: Vec<&mut PathBuf> = Vec::from_iter(&mut journal.store);
    paths.extend(journal.stages.iter_mut().map(|stage| &mut stage.folder));
    paths.extend(journal.projects.iter_mut().map(|mark| &mut mark.path));
    for step in &mut journal.moves {
        match step {
            Move::Rename { from, to } | Move::In { from, to } => paths.extend([from, to]),
            Move::Unlink(link) | Move::Link(link) => paths.push(&mut link.path),
        }
    }
    for path in paths {
        if let Some(rename) = renames.iter().find(|rename| path.starts_with(&rename.from)) {
            rename.apply(path);
        }
    }
    match lost_parent(&journal) {
        Some(lost) => Err(missing_folder_message(workspace, &journal, lost)),
        None => Ok(journal),
    }
}

fn missing_folder_message(workspace: &Workspace, journal: &Journal, lost: &Path) -> String {
    let stages = journal.stages.iter();
    let folders =
        stages.flat_map(|stage| [stage.folder.clone(), workspace.store.kept(&stage.name)]);
    let kept: Vec<String> = (folders.filter(|folder| folder.exists()))
        .map(|folder| format!(" Some of its files are in {}.", folder.display()))
        .collect();
    format!(
        "A decision was interrupted in {}, which is not there now. Mount it, run skillvet in \
         its new place, or link the old path to that; if it is gone for good, create it.{}",
        lost.display(),
        kept.concat()
    )
}

/// A missing folder that files must go back into and that no move explains, as on an unmounted
/// volume.
fn lost_parent(journal: &Journal) -> Option<&Path> {
    let store = journal.store.as_ref().filter(|_| !journal.is_committed)?;
    let renames = journal.moves.iter().filter_map(|step| match step {
        Move::Rename { from, to } => Some((from, to)),
        _ => None,
    });
    let was_moved = |folder: &Path| renames.clone().any(|(from, _)| folder.starts_with(from));
    let done = renames.clone().filter(|(_, to)| fs::is_present(to));
    let mut parents = done.filter_map(|(from, _)| from.parent());
    parents.find(|parent| !parent.starts_with(store) && !parent.is_dir() && !was_moved(parent))
}

/// Where each folder that the journal needs is now, or the first that is lost.
fn renames_since(workspace: &Workspace, journal: &Journal) -> Result<Vec<Rename>, PathBuf> {
    let mut renames = Vec::new();
    if let Some(store) = &journal.store {
        renames.push(Rename {
            from: store.clone(),
            to: workspace.env.data_dir.clone(),
        });
        if !journal.is_committed && !journal.moves.is_empty() {
            for project in &journal.projects {
                renames.push(renamed_projects::find(workspace, project).ok_or(&project.path)?);
            }
        }
        return Ok(renames);
    }
    // Format 1 recorded no project folders, but its uniquely named stages lie beside the roots.
    for stage in &journal.stages {
        let (Some(parent), Some(name)) = (stage.folder.parent(), stage.folder.file_name()) else {
            continue;
        };
        match renamed_projects::search(workspace, parent, |folder: &Path| {
            folder.join(name).is_dir()
        }) {
            Some(rename) => renames.push(rename),
            None if parent.is_dir() || journal.moves.is_empty() => {}
            None => return Err(parent.into()),
        }
    }
    Ok(renames)
}
