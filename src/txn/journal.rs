//! Performs a decision's file moves, or reverts them, and then cleans up. Reverting and cleaning up
//! are safe to repeat after a crash.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use crate::catalog::Workspace;
use crate::error::{Code, Context, Result};
use crate::store::Writer;
use crate::store::records::{Journal, Move, Stage};
use crate::sys::platform::{self, symlink};
use crate::sys::transfer::{self, OnDifference, Transfer};
use crate::sys::{self, fs};
use crate::tree::{self, Link, Links};

/// A decision in progress: its journal, and the store that records it.
pub struct Transaction<'a> {
    pub workspace: &'a Workspace,
    pub writer: &'a Writer,
    pub journal: Journal,
}

impl Transaction<'_> {
    pub fn perform(&mut self) -> Result<()> {
        sys::fault_point("journalled");
        for (index, step) in self.journal.moves.clone().iter().enumerate() {
            match step {
                Move::Rename { from, to } | Move::In { from, to } => {
                    let verb = format!("move {} to", from.display());
                    if !transfer::try_rename(from, to).context(&verb, to)? {
                        self.note_copying(index, from)?;
                        (self.copy(from, to, OnDifference::CopyAgain)).context(&verb, to)?;
                    }
                }
                Move::Unlink(link) => unlink(link).context("remove the link", &link.path)?,
                Move::Link(link) => make_link(link).context("make the link", &link.path)?,
            }
            sys::fault_point(&format!("moved-{index}"));
        }
        Ok(())
    }

    fn note_copying(&mut self, index: usize, from: &Path) -> Result<()> {
        if fs::is_folder(from) && !self.journal.copying.contains(&index) {
            self.journal.copying.push(index);
            self.writer.update_journal(&self.journal)?;
        }
        Ok(())
    }

    fn copy(&self, from: &Path, to: &Path, on_difference: OnDifference) -> io::Result<()> {
        let transfer = Transfer {
            scratch_name: &self.scratch_name(),
            on_difference,
        };
        transfer.run(from, to)
    }

    fn scratch_name(&self) -> String {
        let first = self.journal.stages.first();
        format!(".skillvet-copy-{}", first.map_or("", |stage| &stage.name))
    }

    /// Reverts the moves that happened. If the disk is full or read-only it fails, and can be run
    /// again.
    pub fn revert(&mut self) -> Result<Vec<String>> {
        let moves = self.journal.moves.clone();
        // If a path's old content was never moved out, it is still there, and must not be mistaken
        // for new content.
        let never_vacated: HashSet<&PathBuf> = (moves.iter())
            .filter_map(|step| match step {
                Move::Rename { from, to } if !fs::is_present(to) => Some(from),
                _ => None,
            })
            .collect();
        let mut remarks = Vec::new();
        for (index, step) in moves.iter().enumerate().rev() {
            let reverted = match step {
                Move::Rename { to, .. } if never_vacated.contains(to) => Ok(()),
                Move::Rename { from, to } | Move::In { from, to } => {
                    self.move_back(index, from, to)
                }
                Move::Unlink(link) if !fs::is_present(&link.path) => make_link(link),
                Move::Link(link) if is_in_place(link) => unlink(link),
                Move::Unlink(_) | Move::Link(_) => Ok(()),
            };
            match reverted {
                Err(cause) if is_disk_failure(&cause) => {
                    return Err(Code::Io.because(format!(
                        "a decision failed and cannot be taken back yet: {cause}. Nothing is lost; \
                         once the disk can be written, `skillvet list` puts the skill back"
                    )));
                }
                Err(cause) => remarks.push(format!("A step could not be taken back: {cause}.")),
                Ok(()) => {}
            }
        }
        Ok(remarks)
    }

    fn move_back(&mut self, index: usize, from: &Path, to: &Path) -> io::Result<()> {
        for end in [from, to] {
            transfer::remove_even_if_locked(&end.with_file_name(self.scratch_name()))?;
        }
        let is_of_folder = fs::is_folder(from) || fs::is_folder(to);
        let is_all_or_nothing = is_of_folder && !self.journal.copying.contains(&index);
        let is_vacant = !fs::is_present(from);
        if !fs::is_present(to) || (is_all_or_nothing && !is_vacant) {
            return Ok(());
        }
        if self.is_in_earlier_kept_folder(from) && self.has_new_file(to) {
            return self.set_aside(index, to);
        }
        if is_vacant && transfer::try_rename(to, from)? {
            return Ok(());
        }
        (self.note_copying(index, to))
            .map_err(|error| io::Error::new(io::ErrorKind::StorageFull, error))?;
        self.copy(to, from, OnDifference::KeepBoth)?;
        // Files that differ between the two paths are still at `to`, where a client could load them.
        match fs::holds_no_file(to) || to.starts_with(self.workspace.store.kept("")) {
            true => Ok(()),
            false => self.set_aside(index, to),
        }
    }

    /// Whether `path` is in an earlier decision's kept folder, where `gc` would delete new work
    /// with the history.
    fn is_in_earlier_kept_folder(&self, path: &Path) -> bool {
        let below = path.strip_prefix(self.workspace.store.kept(""));
        let is_staged = |stage: &Stage| path.starts_with(&stage.folder);
        below.is_ok_and(|below| below.components().count() > 1)
            && !self.journal.stages.iter().any(is_staged)
    }

    fn has_new_file(&self, path: &Path) -> bool {
        let is_new = |(_, file)| !self.writer.has_file(file).unwrap_or(true);
        !path.is_symlink() && tree::read(path, Links::NeverFollow).files().any(is_new)
    }

    /// Moves what may be someone's work into a stage, where `salvage` finds it.
    fn set_aside(&self, index: usize, path: &Path) -> io::Result<()> {
        let Some((stage, name)) = self.journal.stages.first().zip(path.file_name()) else {
            return Ok(());
        };
        let folder = stage.folder.join("old").join(index.to_string());
        fs::create_private_folder(&folder)?;
        self.copy(path, &folder.join(name), OnDifference::CopyAgain)
    }

    /// Removes the stages and then the journal, once the decision is committed or reverted.
    pub fn clean_up(&mut self) -> Result<Vec<String>> {
        if !self.journal.is_committed && !self.journal.moves.is_empty() {
            // Once a stage is being cleared, its files no longer show what was moved.
            self.journal.moves.clear();
            self.journal.must_salvage = true;
            self.writer.update_journal(&self.journal)?;
            sys::fault_point("reverted");
        }
        let mut remarks = Vec::new();
        for stage in &self.journal.stages {
            if self.journal.is_committed {
                self.keep(&stage.folder.join("old"), &stage.name)?;
            } else {
                let left = self.salvage(stage)?.into_iter();
                remarks.extend(left.map(|folder| {
                    format!(
                        "Files that may be your work are kept in {}.",
                        folder.display()
                    )
                }));
            }
            fs::remove_tree(&stage.folder).context("remove", &stage.folder)?;
            sys::fault_point("cleared");
        }
        self.writer.remove_journal(&self.journal)?;
        Ok(remarks)
    }

    /// Keeps the files of a reverted stage that may be someone's work, such as edits made while the
    /// new version was installed. Returns the folders that they are kept in.
    fn salvage(&self, stage: &Stage) -> Result<Vec<PathBuf>> {
        let name = format!("{}-interrupted", stage.name);
        let [taken_out, staged] = [&stage.name, &name].map(|name| self.workspace.store.kept(name));
        if fs::holds_no_file(&taken_out) {
            fs::remove_tree(&taken_out).context("remove", &taken_out)?;
        }
        let has_work = || -> Result<bool> {
            Ok(!fs::holds_no_file(&stage.folder.join("old"))
                || !self.is_all_stored(&stage.folder.join("new"))?)
        };
        if fs::is_present(&unfinished_error(&staged)) || (self.journal.must_salvage && has_work()?)
        {
            self.keep(&stage.folder, &name)?;
        }
        let folders = [taken_out, staged].into_iter();
        Ok(folders.filter(|folder| folder.exists()).collect())
    }

    fn is_all_stored(&self, folder: &Path) -> Result<bool> {
        if !folder.is_dir() {
            return Ok(true);
        }
        let found = tree::read(folder, Links::NeverFollow);
        let mut is_stored = found.why_incomplete().is_none() && found.disk.by_products.is_empty();
        for (_, file) in found.files() {
            is_stored &= self.writer.has_file(file)?;
        }
        Ok(is_stored)
    }

    /// Moves a stage, or part of one, to `kept/`. It gets its final name only once it is complete.
    fn keep(&self, folder: &Path, name: &str) -> Result<()> {
        let kept = self.workspace.store.kept(name);
        let unfinished = unfinished_error(&kept);
        let keep = || {
            if fs::is_present(&kept) {
                return Ok(());
            }
            if fs::is_present(folder) {
                fs::create_private_folder(&self.workspace.store.kept(""))?;
                if fs::is_present(&unfinished) || !transfer::try_rename(folder, &unfinished)? {
                    self.copy(folder, &unfinished, OnDifference::CopyAgain)?;
                }
            }
            match fs::is_present(&unfinished) {
                true => fs::rename_new(&unfinished, &kept),
                false => Ok(()),
            }
        };
        keep().context("move into the store", folder)
    }
}

fn unfinished_error(kept: &Path) -> PathBuf {
    kept.with_extension("partial")
}

fn is_in_place(link: &Link) -> bool {
    fs::read_link(&link.path).is_ok_and(|target| target == link.target)
}

fn unlink(link: &Link) -> io::Result<()> {
    if is_in_place(link) {
        fs::remove_file(&link.path)
    } else {
        Err(io::Error::other("it is no longer that link"))
    }
}

fn make_link(link: &Link) -> io::Result<()> {
    fs::create_folder(link.path.parent().unwrap_or(&link.path))?;
    symlink(&link.target, &link.path)?;
    platform::inherit_owner(&link.path);
    Ok(())
}

/// Only these errors are retried. A skill could cause any other, and so block every later decision.
fn is_disk_failure(cause: &io::Error) -> bool {
    use io::ErrorKind::{QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    matches!(
        cause.kind(),
        StorageFull | QuotaExceeded | ReadOnlyFilesystem
    )
}
