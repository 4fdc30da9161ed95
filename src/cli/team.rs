//! `lock` and `verify`.

use std::path::{Path, PathBuf};

use super::args::Output;
use super::output;
use crate::catalog::{Catalog, Depth, Workspace};
use crate::error::{Code, Result};
use crate::report;
use crate::sys::fs;
use crate::team::lock::{self, Lock};
use crate::team::{update, verify};

/// A lock covers the folder that it is in, so the default root is the working directory.
fn view_of(workspace: &Workspace, paths: &[PathBuf]) -> Result<Workspace> {
    let here = [workspace.env.cwd.clone()];
    workspace.viewing(if paths.is_empty() { &here } else { paths })
}

fn read(view: &Workspace, mut catalog: Catalog) -> Catalog {
    catalog.read(view, Depth::Digest, |_| true, || {});
    let notes = catalog.discovery.notes.iter();
    notes.for_each(|note| output::note(note));
    catalog
}

/// Fails on an unreadable root, unless it is gone and the lock has skills in it, which is a
/// removal.
fn refuse_unreachable(view: &Workspace, catalog: &Catalog, lock: &Lock) -> Result<()> {
    let folder = fs::real_path(&view.env.cwd);
    let is_removed =
        |root: &Path| matches!(root.try_exists(), Ok(false)) && lock.expects(&folder, root);
    catalog.discovery.check_roots_were_read(is_removed)
}

fn no_skills_here() -> crate::error::Error {
    Code::NotFound.because("no skill is in view; go to the repository's top, or name a folder")
}

pub fn lock(workspace: &Workspace, paths: &[PathBuf], dry_run: bool, output: Output) -> Result<()> {
    let view = &view_of(workspace, paths)?;
    let before = Lock::read(&fs::real_path(&view.env.cwd))?.unwrap_or_default();
    let catalog = read(view, Catalog::discover(view)?);
    refuse_unreachable(view, &catalog, &before)?;
    let entries = [catalog.present(view), catalog.absent(view)].concat();
    let update = update::plan(view, &catalog.ledger, &before, &entries)?;
    if entries.is_empty() && update.changes.is_empty() {
        return Err(no_skills_here());
    }
    if !dry_run {
        update.write()?;
    }
    output.print(
        || report::team::update_text(&update, !dry_run),
        || report::team::update_json(&update, !dry_run),
    )
}

/// Returns whether anything differs.
pub fn verify(
    workspace: &Workspace,
    paths: &[PathBuf],
    revision: Option<&str>,
    output: Output,
) -> Result<bool> {
    let view = &view_of(workspace, paths)?;
    let folder = fs::real_path(&view.env.cwd);
    let lock = match revision {
        Some(revision) => Lock::read_at(&folder, revision)?.unwrap_or_else(|| {
            output::note(&format!(
                "{revision} has no {}, so every skill is new",
                lock::FILE
            ));
            Lock::default()
        }),
        None => Lock::read(&folder)?.ok_or_else(|| {
            let remedy = "run `skillvet lock`, or go to the folder that has one";
            Code::NotFound.because(format!("there is no {} here; {remedy}", lock::FILE))
        })?,
    };
    let catalog = read(view, Catalog::discover_without_store(view));
    let verified = verify::against(view, &lock, &catalog.present(view))?;
    // An empty lock here shows that this is the right folder, even if the revision has none.
    let has_lock_here = fs::is_present(&folder.join(lock::FILE));
    let is_empty = lock.skills.is_empty() && verified.differences.is_empty();
    if paths.is_empty() && is_empty && !has_lock_here {
        return Err(no_skills_here());
    }
    refuse_unreachable(view, &catalog, &lock)?;
    output.print(
        || report::team::verified_text(&verified),
        || report::team::verified_json(&verified),
    )?;
    Ok(!verified.differences.is_empty())
}
