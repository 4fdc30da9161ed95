//! The checks before a write: what prevents it, and what to warn about.

use std::collections::BTreeSet;
use std::path::Path;

use crate::catalog::{Entry, Installation, Status, Workspace, configs, secrets};
use crate::clients::{self, Scope};
use crate::error::{Code, Error, Result};
use crate::item::{ItemKind, marketplace};
use crate::scan::Finding;
use crate::snapshot::{self, Digest, Snapshot};
use crate::sys::git::{self, Checkout};
use crate::sys::{fs, names};
use crate::tree::{self, Links, Location};

pub const NOT_REWRITTEN: &str = "skillvet does not rewrite a plugin; use git or your editor";
const SHARED_CONFIG: &str =
    "the file holds other settings, secrets or comments, so skillvet does not rewrite it";

/// Why skillvet may not change the folder, with advice.
pub fn why_not_writable(workspace: &Workspace, installation: &Installation) -> Option<String> {
    let folder = &installation.location.path;

    match installation.location.kind {
        _ if installation.scope == Scope::Plugin => return Some(managed_by_client(installation)),
        ItemKind::Plugin => return Some(NOT_REWRITTEN.into()),
        ItemKind::Config if folder.exists() => {
            let live = workspace.read_if_present(&installation.location);
            let live = live.unwrap_or_default();
            if let Some(cause) = live.why_incomplete() {
                return Some(format!("{cause}; mend the file yourself"));
            }
            if !configs::is_whole(&live) {
                return Some(SHARED_CONFIG.into());
            }
        }
        _ => {}
    }
    let holder = folder.ancestors().skip(1).find(|above| above.exists());
    let needed = [
        Some(folder.as_path()).filter(|folder| folder.exists()),
        holder.filter(|_| !folder.is_dir()),
    ];
    let locked = needed
        .into_iter()
        .flatten()
        .find(|path| !fs::is_writable(path))?;
    Some(read_only(workspace, locked))
}

fn managed_by_client(installation: &Installation) -> String {
    let enabled = installation
        .installs()
        .iter()
        .filter(|install| !install.off.as_ref().is_some_and(|off| off.is_users_choice));
    let commands: BTreeSet<&String> = enabled
        .filter_map(|one| one.disable_command.as_ref())
        .collect();
    let commands: Vec<String> = commands
        .iter()
        .map(|command| format!("`{command}`"))
        .collect();
    let advice = match commands.is_empty() {
        true => "remove or disable the plugin there".into(),
        false => format!("to turn the plugin off, run {}", commands.join(" and ")),
    };
    format!("it belongs to a plugin, whose files the client manages; {advice}")
}

/// Why a stored version is not all that would have to be written.
pub fn why_not_restorable(entry: &Entry, version: &Snapshot) -> Option<String> {
    if entry.kind() == ItemKind::Config && secrets::has_any(version) {
        return Some("the trusted version had secrets, which are not stored".into());
    }
    let has_entry = version.entries().contains_key(marketplace::ENTRY_FILE);
    has_entry.then(|| "part of it is in its marketplace's file; use git or your editor".into())
}

fn read_only(workspace: &Workspace, folder: &Path) -> String {
    let shown = workspace.env.shorten(folder);
    format!("{shown} is read-only; make it writable, or ask its owner")
}

/// Why the folder cannot be moved out of its root.
pub fn why_not_removable(workspace: &Workspace, folder: &Path) -> Option<String> {
    let is_or_holds_a_root = clients::is_root_by_name(folder)
        || workspace
            .known_roots
            .iter()
            .any(|root| root.real.starts_with(folder) && root.real.is_dir());
    if is_or_holds_a_root {
        Some("the folder holds other skills too; remove its SKILL.md yourself".into())
    } else if workspace.env.cwd.starts_with(folder) || workspace.env.data_dir.starts_with(folder) {
        Some("you are working inside that folder; run skillvet from outside it".into())
    } else {
        let holder = folder.parent().filter(|holder| !fs::is_writable(holder))?;
        Some(read_only(workspace, holder))
    }
}

/// Why the skill would break at another path.
pub fn why_not_movable(folder: &Path) -> Option<String> {
    let live = tree::read(folder, Links::ReadThrough);
    if !live.disk.destinations.is_empty() {
        return Some("its links out of the folder would lead elsewhere".into());
    }
    let mut by_products = live.disk.by_products.iter();
    let is_tied = |path: &&String| {
        snapshot::base_name(path) == ".git"
            && git::is_tied_to_outside(&folder.join(names::to_path(path)), folder)
    };
    by_products.find(is_tied).map(|marker| {
        format!(
            "its {marker} belongs to a submodule or a worktree, and would break. \
             Move it with git, and then run `skillvet baseline --adopt`"
        )
    })
}

/// Whether the real folder lies in a root, rather than only being linked into one.
pub fn lies_in_a_root(workspace: &Workspace, location: &Location) -> bool {
    let holds = |root: &clients::Root| {
        root.path == location.path
            || (location.path.starts_with(&root.real) && location.path != root.real)
    };
    workspace
        .roots
        .iter()
        .chain(&workspace.known_roots)
        .any(holds)
        || location.links.is_empty() && location.route == location.root
        || location.path.ancestors().any(clients::is_root_by_name)
}

/// Refuses to go from `live` to `wanted` if that means changing what a link leads to, or
/// silently cutting a link that a dotfile manager relies on.
pub fn check_links(live: &Snapshot, wanted: &Snapshot, is_trusted_version: bool) -> Result<()> {
    for (link, destination) in &live.disk.destinations {
        let behind = |snapshot: &Snapshot| -> Vec<_> {
            snapshot
                .entries()
                .iter()
                .filter(|(path, _)| snapshot::is_within(path, link))
                .map(|(path, entry)| (path.clone(), entry.file.clone()))
                .collect()
        };
        let target_in = |side: &Snapshot| side.entries().get(link)?.link.clone();
        let keeps_link = target_in(wanted).is_some() && target_in(wanted) == target_in(live);
        let has_content = behind(wanted).iter().any(|(_, file)| file.is_some());
        let is_refused = match keeps_link {
            true => (has_content || is_trusted_version) && behind(wanted) != behind(live),
            false => has_content && !is_trusted_version,
        };
        if is_refused {
            return Err(Code::Refused.because(format!(
                "{link} is a link to {}, and nothing is written through a link. Change that \
             file yourself, or replace the link with a copy",
                destination.display()
            )));
        }
    }
    Ok(())
}

/// A warning, if leaving `wanted` at `location` would show up in `git status`.
pub fn checkout_warning(
    workspace: &Workspace,
    location: &Location,
    wanted: Option<&Snapshot>,
) -> Option<String> {
    let folder = location.path.as_path();
    // A skill's own `.git` is removed with it, so only an outer repository matters.
    let checkout = Checkout::containing(if wanted.is_some() {
        folder
    } else {
        folder.parent()?
    })?;
    let committed = tree::entries_of(tree::committed_files(&checkout, "HEAD", location));
    let in_head = Snapshot::new(committed.into_iter().collect());
    let is_clean = match wanted {
        Some(wanted) => {
            wanted.without_link_targets().digest() == in_head.digest()
                || (in_head.entries().is_empty() && checkout.ignores(folder))
        }
        None => in_head.entries().is_empty(),
    };
    let home = workspace.env.home.to_string_lossy();
    let top = checkout.top.to_string_lossy().replace(&*home, "~");
    (!is_clean).then(|| format!("This leaves uncommitted changes in the git checkout at {top}."))
}

pub fn refuse(message: String) -> Error {
    Code::Refused.because(message)
}

/// The refusal "NAME cannot be `done`: `why`".
pub fn cannot_be(entry: &Entry, done: &str, why: String) -> Error {
    refuse(format!("{} cannot be {done}: {why}", entry.name()))
}

pub fn digest_of(entry: &Entry) -> Result<Digest> {
    let problem = match entry.status {
        Status::Unavailable => "cannot be read, so there is nothing to decide; its trust is kept",

        Status::Disabled => "is disabled; enable it first",
        _ => "has not been read yet; try again in a moment",
    };
    entry
        .digest()
        .filter(|_| entry.status != Status::Disabled)
        .ok_or_else(|| refuse(format!("{} {problem}", entry.name())))
}

/// Why an item must be decided on by itself, and not in a bulk decision.
pub fn why_not_in_bulk(entry: &Entry) -> Option<String> {
    let rejected = entry
        .rejection
        .as_ref()
        .filter(|_| entry.status != Status::Missing)
        .map(|_| "it was rejected before".into());
    entry
        .is_dangerous()
        .then(|| "it has a high finding".into())
        .or(rejected)
        .or(entry.summary.why_incomplete.clone())
}

pub fn check_is_on_disk(entry: &Entry) -> Result<()> {
    match entry.status.is_on_disk() {
        true => Ok(()),
        false => Err(refuse(format!(
            "{} is {}, and not a skill in a root",
            entry.name(),
            entry.status.name()
        ))),
    }
}

/// For the decisions that make sense only for a folder with a `SKILL.md`.
pub fn check_is_skill_folder(entry: &Entry, done: &str) -> Result<()> {
    match entry.kind() {
        ItemKind::Skill => Ok(()),
        _ => Err(cannot_be(entry, done, "only a skill's folder can".into())),
    }
}

/// A finding as a warning in a plan.
pub fn finding_warning(finding: &Finding) -> String {
    let (severity, location) = (finding.severity.name(), finding.location());
    format!("{severity} at {location}: {}", finding.message)
}
