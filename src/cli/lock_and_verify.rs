//! `lock` and `verify`.

use std::path::{Path, PathBuf};

use super::{args, decide, output};
use crate::catalog::{Catalog, Depth, Workspace};
use crate::error::{Code, Context, Result};
use crate::report;
use crate::sys::{fs, git};
use crate::team::lock::{self, Lock};
use crate::team::since::Branch;
use crate::team::update_lock::Update;
use crate::team::{signers, update_lock, verify};
use crate::text::human;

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

/// The lock as it is, and what it would become.
fn plan_lock(view: &Workspace) -> Result<(Lock, Update)> {
    let folder = fs::real_path(&view.env.cwd);
    // Without git, what it ignores or leaves out would be locked or dropped by mistake.
    git::check_is_usable(&folder).context("use", &folder)?;
    let (before, doubled) = Lock::read_mending(&folder)?;
    let catalog = read(view, Catalog::discover(view)?);
    check_roots_are_readable(view, &catalog, &before)?;
    let entries = [catalog.present(view), catalog.absent(view)].concat();
    let mut update = update_lock::plan(view, &catalog.ledger, &before, &entries)?;
    if entries.is_empty() && update.changes.is_empty() && doubled.is_empty() {
        return Err(no_skills_here());
    }
    for key in doubled
        .into_iter()
        .filter(|key| !update.lock.items.contains_key(key))
    {
        let advice = "a merge left two versions of it, so both are dropped; approve it and run `skillvet lock` again";
        update.warnings.push((key, advice.into()));
    }
    Ok((before, update))
}

/// After a review with `--since`. It asks about the lock only if `may_ask`.
pub fn keep_approvals(own: &Workspace, branch: &Branch, may_ask: bool) -> Result<()> {
    let approved = branch.keep_approvals(own)?;
    let Some(first) = approved.first() else {
        return Ok(());
    };
    output::text(&format!(
        "Kept your approval of {}.\n",
        human::count(approved.len(), "item")
    ))?;
    // A file of that name inside the item is the author's, and no lock.
    let mut above = first
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(&branch.top));
    let folder = above
        .find(|folder| folder.join(lock::FILE).is_file())
        .unwrap_or(&branch.top);
    let mut own = own.clone();
    own.env.cwd = folder.into();
    let (before, mut update) = plan_lock(&view_of(&own, &[])?)?;
    update.put_own_name_to(&own, &approved, &before);
    let question =
        report::team::update_text(&update, false) + &format!("Write {}? [y/N] ", lock::FILE);
    if may_ask && !update.changes.is_empty() && decide::ask_to_confirm(&question, None, "").is_ok()
    {
        update.write()?;
        let how = if folder.join(signers::FILE).exists() {
            "with `git commit -S`"
        } else {
            "for a code owner to review"
        };
        output::text(&format!("Written. Commit it, {how}.\n"))?;
    }
    Ok(())
}

pub fn lock(workspace: &Workspace, options: &args::Lock) -> Result<()> {
    let (_, update) = plan_lock(&view_of(workspace, &options.paths)?)?;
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
    let mut lock = match &options.lock_from {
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
    let unsigned = options
        .lock_from
        .as_ref()
        .map(|revision| signers::add_signed_changes(&mut lock, &folder, revision));
    let unsigned = unsigned.transpose()?.unwrap_or_default();
    let catalog = read(view, Catalog::discover_without_store(view));
    let mut verified = verify::compare(view, &lock, &catalog.present(view))?;
    verified.unsigned = unsigned;
    if let (false, Err(refusal)) = (verified.passes(), git::check_is_usable(&folder)) {
        output::note(&refusal.to_string());
    }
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
