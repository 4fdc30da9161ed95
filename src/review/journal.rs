//! Performs the moves of a decision, and settles a journal that is left over: a committed
//! decision is cleared up, and any other is reverted. Every step here can be repeated.

use std::io;
use std::path::Path;

use crate::catalog::Workspace;
use crate::error::{Code, Doing, Result};
use crate::store::Writer;
use crate::store::records::{Ends, Journal, Link, Move};
use crate::sys::platform::symlink;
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
                let root = link.path.parent().unwrap_or(&link.path);
                std::fs::create_dir_all(root).doing("create", root)?;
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
        return Err(Code::Refused.because(format!("an interrupted decision has files in {folder}, which is not there; mount it, or create it if it is gone for good")));
    }
    let outcome = if journal.is_committed {
        "finished"
    } else {
        "reverted"
    };
    let mut remarks = wind_up(workspace, writer, journal, true)?;
    if writer.journal()?.is_none() {
        let remark = format!("A decision was interrupted, and has now been {outcome}.");
        remarks.insert(0, remark);
    }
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
    if !journal.is_committed && !journal.moves.is_empty() {
        let is_reverted = revert_all(&journal.moves)?;
        // After a kill, someone may have worked on the new version while it was live.
        journal.must_salvage = !is_reverted || was_abandoned;
        // Once a stage is being cleared, its files no longer show what was moved.
        journal.moves.clear();
        writer.set_journal(Some(&journal))?;
        sys::fault_point("reverted");
    }
    let (mut remarks, mut must_retry) = (Vec::new(), false);
    for stage in &journal.stages {
        let salvaged = workspace.store.kept(&format!("{}-interrupted", stage.name));
        let keeping = match journal {
            Journal {
                is_committed: true, ..
            } => Some((stage.folder.join("old"), workspace.store.kept(&stage.name))),
            Journal {
                must_salvage: true, ..
            } => Some((stage.folder.clone(), salvaged)),
            _ => None,
        };
        if let Some((from, to)) = keeping.filter(|(from, _)| fs::is_present(from)) {
            if let Err(cause) = fs::create_private_folder(&workspace.store.kept(""))
                .and_then(|()| fs::move_tree(&from, &to))
            {
                remarks.push(format!(
                    "{} could not be moved to the store ({cause}), and stays there whole.",
                    from.display()
                ));
                must_retry |= is_fault_of_the_disk(&cause);
                continue;
            }
            remarks.extend(
                journal
                    .must_salvage
                    .then(|| format!("What it had prepared is kept in {}.", to.display())),
            );
            sys::fault_point("kept");
        }
        fs::remove_tree(&stage.folder).doing("remove", &stage.folder)?;
    }
    if !must_retry {
        writer.set_journal(None)?;
    }
    Ok(remarks)
}

/// Any other cause may lie in the skill, which must not be able to hold up every later decision.
fn is_fault_of_the_disk(cause: &io::Error) -> bool {
    use io::ErrorKind::{QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    matches!(
        cause.kind(),
        StorageFull | QuotaExceeded | ReadOnlyFilesystem
    )
}

/// Returns whether every move could be taken back. On a fault of the disk it stops, to be repeated.
fn revert_all(moves: &[Move]) -> Result<bool> {
    let mut is_reverted = true;
    for step in moves.iter().rev() {
        match revert(step) {
            Err(cause) if is_fault_of_the_disk(&cause) => {
                return Err(Code::Io.because(format!(
                    "a decision failed and cannot be taken back yet: {cause}. Nothing is lost; \
                     once the disk can be written, `skillvet list` puts the skill back"
                )));
            }
            result => is_reverted &= result.is_ok(),
        }
    }
    Ok(is_reverted)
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
