//! The checks that are about skillvet itself: config, roots, store, watches and the hook's faults.

use super::{Check, Health};
use crate::catalog::Workspace;
use crate::catalog::discover::{self, Discovery};
use crate::error::Result;
use crate::gate::faults;
use crate::store::Store;
use crate::sys::{self, Env, fs, platform};
use crate::text::human;
use crate::txn::garbage;

const WEEK: i64 = 7 * 24 * 3600;

pub fn examine(env: &Env, workspace: Result<Workspace>) -> Vec<Check> {
    let mut checks = match workspace {
        Ok(workspace) => {
            let found = discover::search(&workspace, &workspace.roots);
            let mut checks = roots(&workspace, &found);
            checks.extend(watches(&workspace, &found));
            checks
        }
        Err(error) => {
            let note = "until it is mended, the hook denies every write to a skill root";
            let check = Health::Fail.check("config", error.message);
            vec![check.with_remedy(note)]
        }
    };
    checks.push(store(env));
    checks.extend(unknown_folders(env));
    checks.extend(recent_faults(env));
    checks
}

fn roots(workspace: &Workspace, found: &Discovery) -> Vec<Check> {
    let present = workspace.roots.len() - found.unreachable.len();
    let skills = human::count(found.installations.len(), "skill");
    let summary = format!("{skills} in {}", human::count(present, "root"));
    let mut checks = vec![Health::Ok.check("roots", summary)];
    for (root, cause) in &found.unreachable {
        let is_expected = workspace.config.roots.contains(root) || fs::is_present(root);
        if is_expected {
            let message = format!("{} cannot be read: {cause}", workspace.env.shorten(root));
            checks.push(Health::Fail.check("roots", message));
        }
    }
    checks
}

fn watches(workspace: &Workspace, found: &Discovery) -> Option<Check> {
    let limit = platform::watch_limit()?;
    let in_skills = (found.installations.iter())
        .flat_map(|installation| walkdir::WalkDir::new(&installation.location.path))
        .filter(|entry| entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir()));
    let needed = found.folders.len() + in_skills.count();
    let message = format!("about {needed} needed, of the {limit} that the system allows you");
    // Half is left for editors, which draw on the same limit.
    Some(match needed * 2 <= limit || workspace.config.poll {
        true => Health::Ok.check("watches", message),
        false => (Health::Warn.check("watches", message))
            .with_remedy("raise fs.inotify.max_user_watches, or skillvet will poll instead"),
    })
}

fn store(env: &Env) -> Check {
    let (folder, shown) = (&env.data_dir, env.shorten(&env.data_dir));
    let nearest = folder.ancestors().find(|above| above.exists());
    let is_shared = folder
        .metadata()
        .is_ok_and(|found| platform::is_open_to_others(&found));
    match Store::at(folder).check_integrity() {
        Err(error) => Health::Fail.check("store", error.message),
        Ok(()) if !nearest.is_some_and(|folder| folder.is_dir() && fs::is_writable(folder)) => {
            let check = Health::Fail.check("store", format!("{shown} cannot be written"));
            check.with_remedy("make it writable, or set SKILLVET_HOME")
        }
        Ok(()) if is_shared => {
            let check = Health::Warn.check("store", format!("other users can look into {shown}"));
            check.with_remedy(format!("run `chmod 700 {shown}`"))
        }
        Ok(()) if !folder.exists() => {
            Health::Ok.check("store", format!("{shown} is made when first needed"))
        }
        Ok(()) => Health::Ok.check("store", format!("{shown} is sound")),
    }
}

fn unknown_folders(env: &Env) -> Option<Check> {
    let store = Store::at(&env.data_dir);
    let unknown = garbage::unknown_folders(&store, &store.ledger().ok()?).ok()?;
    let count = human::count(unknown.len(), "kept folder");
    let check = Health::Warn.check("store", format!("it has {count} that no decision names"));
    (!unknown.is_empty()).then(|| check.with_remedy("`skillvet gc --dry-run` lists them"))
}

fn recent_faults(env: &Env) -> Option<Check> {
    let now = sys::now();
    let faults = faults::since(env, now - WEEK);
    let last = faults.last()?;
    let message = format!(
        "{} in the last week, {} denied. The last, from {} {}: {}",
        human::count(faults.len(), "failed call"),
        faults.iter().filter(|fault| fault.denied).count(),
        last.client,
        human::ago(last.at, now),
        last.problem
    );
    let log = env.shorten(&faults::log_file(env));
    let remedy = format!("once that is mended, delete {log}");
    Some(Health::Warn.check("faults", message).with_remedy(remedy))
}
