//! Prepares a write inside the store, where no client loads it, and lists the moves that will carry
//! it out.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::permissions;
use super::plan::{Content, Write};
use super::swap::Swap;
use crate::catalog::{Workspace, renamed_projects};
use crate::error::{Context, Result};
use crate::snapshot::{self, Digest, File, Snapshot};
use crate::store::records::{Action, Move, Stage, Written};
use crate::store::{STAGE_PREFIX, Writer};
use crate::sys::transfer::TemporaryAccess;
use crate::sys::{fs, names};
use crate::tree::{self, Links};

/// A uniquely named staging folder. It is created only when it is needed.
pub fn name(workspace: &Workspace) -> Stage {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let name = format!(
        "{}-{}-{}",
        jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%9f"),
        std::process::id(),
        COUNT.fetch_add(1, Ordering::Relaxed)
    );
    Stage {
        folder: workspace.store.kept(&format!("{STAGE_PREFIX}{name}")),
        name,
    }
}

/// Gathers the moves of one decision.
pub struct Staging<'a> {
    workspace: &'a Workspace,
    writer: &'a Writer,
    moves: Vec<Move>,
    /// The Python bytecode to delete from the folders that are changed or put back.
    bytecode: Vec<PathBuf>,
}

impl<'a> Staging<'a> {
    pub fn new(workspace: &'a Workspace, writer: &'a Writer) -> Staging<'a> {
        Staging {
            workspace,
            writer,
            moves: Vec::new(),
            bytecode: Vec::new(),
        }
    }

    /// Stages one write, and returns the record of it for the decision.
    pub fn add(&mut self, stage: &Stage, action: &Action, write: &Write) -> Result<Written> {
        let folder = write.from.as_ref().unwrap_or(&action.location.path);
        let mut written = Written {
            changed_folder: write.from.is_some() || !matches!(write.content, Content::Unchanged),
            moved_from: write.from.clone(),
            unlinked: write.unlink.clone(),
            linked: write.link.clone(),
            ..Written::default()
        };
        match &write.content {
            Content::Unchanged => {}
            Content::Removed => {
                let kept = self.workspace.store.kept(&stage.name);
                self.rename(folder, &kept, fs::create_private_folder)?;
                written.kept = Some(stage.name.clone());
            }
            _ if action.location.kind.is_file() => {
                self.replace_file(stage, action, write, &mut written)?
            }
            Content::Returned(kept) => {
                self.read_noting_bytecode(&kept.folder);
                self.rename(&kept.folder, folder, fs::create_folder)?;
                written.returned = Some(kept.name.clone());
            }
            Content::Version(version) | Content::Reverted(version, _) => {
                written.is_partial = folder.is_dir();
                written.kept = written.is_partial.then(|| stage.name.clone());
                if let Content::Reverted(_, kept) = &write.content {
                    written.returned = Some(kept.name.clone());
                }
                self.change_to(*version, stage, action, write)?;
            }
        }
        if let Some(from) = &write.from {
            self.read_noting_bytecode(from);
            self.rename(from, &action.location.path, fs::create_folder)?;
        }
        (self.moves).extend(write.unlink.iter().cloned().map(Move::Unlink));
        (self.moves).extend(write.link.iter().cloned().map(Move::Link));
        written.project = Some(renamed_projects::project_folder(
            self.workspace,
            &action.location.path,
        ));
        Ok(written)
    }

    pub fn add_note(&mut self, stage: &Stage, file: &Path, text: &str) -> Result<()> {
        // With the note in the store, a revert will not mistake it for someone's work.
        let note = self.writer.add_file(&File::new(text.as_bytes(), false))?;
        let staged = stage.folder.join("new/note.md");
        let write = || {
            fs::create_private_folder(&stage.folder.join("new"))?;
            let mut handle = fs::open_private(&staged)?;
            note.copy_to(&mut handle)?;
            handle.sync_all()
        };
        write().context("write", &staged)?;
        self.rename(&staged, file, fs::create_private_folder)
    }

    /// Links are removed first and created last, so that none ever leads to half a folder.
    pub fn moves(&self) -> Vec<Move> {
        let mut moves = self.moves.clone();
        moves.sort_by_key(|step| match step {
            Move::Unlink(_) => 0,
            Move::Rename { .. } | Move::In { .. } => 1,
            Move::Link(_) => 2,
        });
        moves
    }

    /// Deletes bytecode, which is not in the digest and can run in place of its source. Returns a
    /// message for each file that stays.
    pub fn clear_bytecode(&self) -> Vec<String> {
        let clear = |file: &PathBuf| {
            let folder = file.parent()?;
            let _access = TemporaryAccess::folder(folder);
            let failure = fs::remove_tree(file).err();
            // This succeeds only for the last file in the folder.
            let _ = std::fs::remove_dir(folder);
            let name = names::file_name(file);
            failure.map(|cause| format!("The bytecode {name} stays ({cause}); delete it."))
        };
        self.bytecode.iter().filter_map(clear).collect()
    }

    /// An item that is one file is replaced whole, and its kept copy is a file too.
    fn replace_file(
        &mut self,
        stage: &Stage,
        action: &Action,
        write: &Write,
        written: &mut Written,
    ) -> Result<()> {
        let path = &action.location.path;
        let source = match &write.content {
            Content::Returned(kept) | Content::Reverted(_, kept) => {
                written.returned = Some(kept.name.clone());
                kept.folder.clone()
            }
            Content::Version(version) => {
                let new = stage.folder.join("new");
                fs::create_private_folder(&stage.folder).context("create", &stage.folder)?;
                self.workspace.store.snapshot(*version)?.write_to(&new)?;
                let staged = new.join(names::to_path(&action.location.file_name()));
                let trusted = self.writer.modes(&action.identity.lineage, *version)?;
                permissions::apply(&staged, path, &trusted)
                    .context("set permissions on", &staged)?;
                staged
            }
            Content::Unchanged | Content::Removed => return Ok(()),
        };
        if fs::is_present(path) {
            self.rename(
                path,
                &self.workspace.store.kept(&stage.name),
                fs::create_private_folder,
            )?;
            written.kept = Some(stage.name.clone());
        }
        self.rename(&source, path, fs::create_folder)
    }

    fn change_to(
        &mut self,
        version: Digest,
        stage: &Stage,
        action: &Action,
        write: &Write,
    ) -> Result<()> {
        let folder = write.from.as_ref().unwrap_or(&action.location.path);
        let stored = self.workspace.store.snapshot(version)?;
        let wanted = stored.without(&write.state).without_link_targets();
        let live = self.read_noting_bytecode(folder);
        let source = match &write.content {
            Content::Reverted(_, kept) => {
                self.read_noting_bytecode(&kept.folder);
                kept.folder.clone()
            }
            _ => {
                let new = stage.folder.join("new");
                fs::create_private_folder(&stage.folder).context("create", &stage.folder)?;
                wanted.write_difference(&live, &new)?;
                let trusted = self.writer.modes(&action.identity.lineage, version)?;
                permissions::apply(&new, folder, &trusted).context("set permissions in", &new)?;
                new
            }
        };
        if !folder.is_dir() {
            return self.rename(&source, folder, fs::create_folder);
        }

        let swap = Swap {
            folder,
            live: &live,
            wanted: &wanted,
            state: &write.state,
            discard: &write.discard,
        };
        let leaving = swap.leaving().context("compare", folder)?;
        let mut arriving = swap
            .arriving(&source, &leaving)
            .context("compare", folder)?;
        if matches!(&write.content, Content::Reverted(_, kept) if !kept.is_partial) {
            // Store format 1 kept whole folders, which include old copies of files that stayed in place.
            arriving.retain(|path| {
                !snapshot::is_within_any(path, &write.state)
                    && (wanted.entries().contains_key(path) || wanted.has_entries_below(path))
            });
        }
        let kept = self.workspace.store.kept(&stage.name);
        fs::create_private_folder(&kept).context("create", &kept)?;
        for path in leaving.iter().map(|path| names::to_path(path)) {
            self.rename(
                &folder.join(&path),
                &kept.join(path),
                fs::create_private_folder,
            )?;
        }
        for path in arriving.iter().map(|path| names::to_path(path)) {
            self.rename(&source.join(&path), &folder.join(path), fs::create_folder)?;
        }
        Ok(())
    }

    fn read_noting_bytecode(&mut self, folder: &Path) -> Snapshot {
        if !folder.is_dir() {
            return Snapshot::default();
        }
        let found = tree::read(folder, Links::NeverFollow);
        let by_products = found.disk.by_products.iter();
        let bytecode = by_products.filter(|path| path.ends_with(".pyc"));
        (self.bytecode).extend(bytecode.map(|path| folder.join(names::to_path(path))));
        found
    }

    fn rename(
        &mut self,
        from: &Path,
        to: &Path,
        create: fn(&Path) -> std::io::Result<()>,
    ) -> Result<()> {
        let parent = to.parent().unwrap_or(to);
        create(parent).context("create", parent)?;
        let (from, to) = (from.into(), to.into());
        self.moves.push(Move::Rename { from, to });
        Ok(())
    }
}
