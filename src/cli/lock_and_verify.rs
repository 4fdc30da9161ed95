//! `lock` and `verify`.

use std::path::{Path, PathBuf};

use super::{args, output};
use crate::catalog::{Catalog, Depth, Workspace};
use crate::error::{Code, Result};
use crate::report;
use crate::sys::fs;
use crate::team::lock::{self, Lock};
use crate::team::{update_lock, verify};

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
fn check_roots_are_readable(view: &Workspace, catalog: &Catalog, lock: &Lock) -> Result<()> {
    let folder = fs::real_path(&view.env.cwd);
    let is_removed =
        |root: &Path| matches!(root.try_exists(), Ok(false)) && lock.expects(&folder, root);
    catalog.discovery.check_roots_were_read(is_removed)
}

fn no_skills_here() -> crate::error::Error {
    Code::NotFound.because("no skills were found; go to the repository's top, or name a folder")
}

pub fn lock(workspace: &Workspace, options: &args::Lock) -> Result<()> {
    let view = &view_of(workspace, &options.paths)?;
    let before = Lock::read(&fs::real_path(&view.env.cwd))?.unwrap_or_default();
    let catalog = read(view, Catalog::discover(view)?);
    check_roots_are_readable(view, &catalog, &before)?;
    let entries = [catalog.present(view), catalog.absent(view)].concat();
    let update = update_lock::plan(view, &catalog.ledger, &before, &entries)?;
    if entries.is_empty() && update.changes.is_empty() {
        return Err(no_skills_here());
    }
    if !options.dry_run {
        update.write()?;
    }
    options.output.print(
        || report::team::update_text(&update, !options.dry_run),
        || report::team::update_json(&update, !options.dry_run),
    )
}

/// Returns whether anything differs.
pub fn verify(workspace: &Workspace, options: &args::Verify) -> Result<bool> {
    let view = &view_of(workspace, &options.paths)?;
    let folder = fs::real_path(&view.env.cwd);
    let lock = match &options.lock_from {
        Some(revision) => Lock::read_at(&folder, revision)?.unwrap_or_else(|| {
            output::note(&format!(
                "{revision} has no {}, so every skill is new",
                lock::FILE
            ));
            Lock::default().covering_all_kinds()
        }),
        None => Lock::read(&folder)?.ok_or_else(|| {
            let remedy = "run `skillvet lock`, or go to the folder that has one";
            Code::NotFound.because(format!("there is no {} here; {remedy}", lock::FILE))
        })?,
    };
    let catalog = read(view, Catalog::discover_without_store(view));
    let mut verified = verify::compare(view, &lock, &catalog.present(view))?;
    if options.lock_from.is_some()
        && !lock.items.is_empty()
        && let Ok(Some(here)) = Lock::read(&folder)
    {
        verified.has_lost_coverage = lock.covers.iter().any(|table| !here.covers.contains(table));
    }
    // An empty lock here shows that this is the right folder, even if the revision has none.
    let has_lock_here = fs::is_present(&folder.join(lock::FILE));
    let is_empty = lock.items.is_empty() && verified.differences.is_empty();
    if options.paths.is_empty() && is_empty && !has_lock_here {
        return Err(no_skills_here());
    }
    check_roots_are_readable(view, &catalog, &lock)?;
    options.output.print(
        || report::team::verified_text(&verified),
        || report::team::verified_json(&verified),
    )?;
    Ok(!verified.passes())
}
