//! Performs the moves of a decision, and settles a journal that is left over: a committed
//! decision is cleared up, and any other is reverted. Every step here can be repeated.

use std::io;
use std::os::unix::fs::symlink;
use std::path::Path;

use crate::catalog::Workspace;
use crate::error::{Doing, Result};
use crate::store::Writer;
use crate::store::records::{Ends, Journal, Link, Move, Stage};
use crate::sys::{self, fs};

/// Finishes or reverts a decision that was interrupted, and says which.
pub fn recover(workspace: &Workspace) -> Result<Vec<String>> {
    if workspace.store.has_unfinished_work()? {
        settle(workspace, &workspace.store.writer()?)
    } else {
        Ok(Vec::new())
    }
}

pub(super) fn perform(moves: &[Move]) -> Result<()> {
    sys::fault_point("journalled");
    for (index, step) in moves.iter().enumerate() {
        match step {
            Move::Out(Ends { live, staged }) => rename(live, staged).doing("move", live)?,
            Move::In(Ends { live, staged }) => rename(staged, live).doing("put in place", live)?,
            Move::Unlink(link) => unlink(link).doing("remove the link", &link.path)?,
            Move::Link(link) => {
                symlink(&link.target, &link.path).doing("make the link", &link.path)?
            }
        }
        sys::fault_point(&format!("moved-{index}"));
    }
    Ok(())
}

fn rename(from: &Path, to: &Path) -> io::Result<()> {
    fs::rename_new(from, to)?;
    [from, to]
        .iter()
        .filter_map(|end| end.parent())
        .for_each(fs::sync_folder);
    Ok(())
}

fn is_in_place(link: &Link) -> bool {
    std::fs::read_link(&link.path).is_ok_and(|target| target == link.target)
}

fn unlink(link: &Link) -> io::Result<()> {
    if is_in_place(link) {
        std::fs::remove_file(&link.path)
    } else {
        Err(io::Error::other("it is no longer that link"))
    }
}

/// Settles a journal that another process left behind.
pub(super) fn settle(workspace: &Workspace, writer: &Writer) -> Result<Vec<String>> {
    let Some(journal) = writer.journal()? else {
        return Ok(Vec::new());
    };
    // A stage on a drive that is not mounted can only wait.
    if let Some(stage) = journal
        .stages
        .iter()
        .find(|stage| !journal.moves.is_empty() && !stage.folder.parent().is_some_and(Path::is_dir))
    {
        let folder = stage.folder.parent().unwrap_or(&stage.folder).display();
        return Err(crate::error::Code::Refused.because(format!("an interrupted decision has files in {folder}, which is not there; mount it, or create it if it is gone for good")));
    }
    let outcome = if journal.is_committed {
        "finished"
    } else {
        "reverted"
    };
    let mut remarks = vec![format!(
        "A decision was interrupted, and has now been {outcome}."
    )];
    remarks.extend(wind_up(workspace, writer, journal, true)?);
    Ok(remarks)
}

pub(super) fn settle_own(workspace: &Workspace, writer: &Writer) -> Result<Vec<String>> {
    writer.journal()?.map_or(Ok(Vec::new()), |journal| {
        wind_up(workspace, writer, journal, false)
    })
}

fn wind_up(
    workspace: &Workspace,
    writer: &Writer,
    mut journal: Journal,
    was_abandoned: bool,
) -> Result<Vec<String>> {
    let mut remarks = Vec::new();
    let mut keep = |stage: &Stage, part: &str, name: String| -> Result<()> {
        let (from, to) = (stage.folder.join(part), workspace.store.kept(&name));
        if fs::is_present(&from) {
            fs::create_private_folder(&workspace.store.kept("")).doing("create", &to)?;
            // If it cannot be copied, it stays where it is: outside every root, and whole.
            match fs::move_tree(&from, &to) {
                Ok(()) if name == stage.name => {}
                Ok(()) => remarks.push(format!(
                    "Files that it had moved are kept in {}.",
                    to.display()
                )),
                Err(cause) => remarks.push(format!(
                    "{} could not be copied to the store ({cause}), and stays there.",
                    from.display()
                )),
            }
        }
        Ok(())
    };
    if !journal.is_committed && !journal.moves.is_empty() {
        let had_gone_live = journal
            .moves
            .iter()
            .any(|step| matches!(step, Move::In(ends) if !fs::is_present(&ends.staged)));
        let is_reverted = journal
            .moves
            .iter()
            .rev()
            .filter(|step| revert(step).is_err())
            .count()
            == 0;
        // From here on the stage is cleared, so its files no longer show what was moved.
        let journal_after = Journal {
            moves: Vec::new(),
            ..journal.clone()
        };
        for stage in journal.stages.iter().filter(|_| !is_reverted) {
            keep(stage, "old", format!("{}-before", stage.name))?;
        }
        writer.set_journal(Some(&journal_after))?;
        // Someone may have worked on the new version in the time since.
        for stage in journal
            .stages
            .iter()
            .filter(|_| was_abandoned && had_gone_live)
        {
            keep(stage, "new", format!("{}-interrupted", stage.name))?;
        }
        journal.is_committed = !is_reverted;
    }
    for stage in &journal.stages {
        if journal.is_committed {
            keep(stage, "old", stage.name.clone())?;
            sys::fault_point("kept");
        }
        let still_holds_files = journal.is_committed && fs::is_present(&stage.folder.join("old"));
        let spent = if still_holds_files {
            stage.folder.join("new")
        } else {
            stage.folder.clone()
        };
        fs::remove_tree(&spent).doing("remove", &spent)?;
    }
    writer.set_journal(None)?;
    Ok(remarks)
}

/// Takes back a move if it happened.
fn revert(step: &Move) -> io::Result<()> {
    let stage_exists = |staged: &Path| staged.parent().is_some_and(Path::is_dir);
    match step {
        Move::In(Ends { live, staged })
            if stage_exists(staged) && !fs::is_present(staged) && fs::is_present(live) =>
        {
            rename(live, staged)
        }
        Move::Out(Ends { live, staged }) if fs::is_present(staged) => rename(staged, live),
        Move::Unlink(link) if !fs::is_present(&link.path) => symlink(&link.target, &link.path),
        Move::Link(link) if is_in_place(link) => unlink(link),
        _ => Ok(()),
    }
}
