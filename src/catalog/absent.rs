//! Entries for what is not on disk: missing skills, disabled skills and unavailable roots.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::discover::Discovery;
use super::{
    Depth, Entry, Installation, ScanResult, Status, Summary, Workspace, lineage, renamed_projects,
};
use crate::clients::plugins::cache;
use crate::clients::{Root, Scope};
use crate::item::ItemKind;
use crate::snapshot::Digest;
use crate::store::{DisabledSkill, Ledger};
use crate::sys::git::Checkout;
use crate::text::human;
use crate::tree::{Location, Plugin};

pub fn entries(workspace: &Workspace, ledger: &Ledger, discovery: &Discovery) -> Vec<Entry> {
    let locations = discovery.installations.iter().map(|found| &found.location);
    let found: HashSet<&PathBuf> = locations.flat_map(Location::paths).collect();
    let installed_plugins: HashSet<String> = (discovery.installations.iter())
        .filter(|found| found.scope == Scope::Plugin)
        .map(|found| lineage::identify(workspace, ledger, &found.location).lineage)
        .collect();
    let plugins = discovery
        .installations
        .iter()
        .filter_map(|found| found.location.plugin.as_ref());
    let plugins: HashMap<&PathBuf, &Arc<Plugin>> = plugins.map(|one| (&one.key, one)).collect();
    let mut entries: Vec<Entry> = Vec::new();
    let mut unavailable: BTreeMap<PathBuf, usize> = BTreeMap::new();
    for (id, lineage) in &ledger.lineages {
        let Some(digest) = lineage.latest().filter(|_| !installed_plugins.contains(id)) else {
            continue;
        };
        for location in &lineage.locations {
            // A plugin is expected only in the last version folder that it was seen in.
            let is_outdated = workspace.plugin_cache(&location.path).is_some()
                && lineage.locations.last() != Some(location);
            let Some(root) = workspace.root_holding(location) else {
                continue;
            };
            let mut location = Cow::Borrowed(location);
            if root.scope == Scope::Plugin
                && let Some(earlier) = plugin_of(workspace, &location)
            {
                // Removing a plugin is the user's own doing, and leaves nothing to review.
                let Some(now) = plugins.get(&earlier.key) else {
                    continue;
                };
                location.to_mut().plugin = Some(Arc::new(Plugin {
                    path: earlier.path,
                    ..Plugin::clone(now)
                }));
            }
            let location = &*location;
            if is_outdated
                || is_accounted_for(workspace, location, root, &found)
                || is_removed_by_git(workspace, location)
            {
                continue;
            }
            let is_unavailable = |folder: &&PathBuf| {
                workspace.since.is_none()
                    && folder.read_dir().is_err()
                    && **folder != location.route
                    && location.kind != ItemKind::Config
            };
            match [&root.path, &location.root]
                .into_iter()
                .find(is_unavailable)
            {
                Some(root) => *unavailable.entry(root.clone()).or_default() += 1,
                None => entries.push(missing(workspace, ledger, id, location, digest)),
            }
        }
    }
    let mut taken: HashSet<PathBuf> = entries.iter().map(|one| one.path().into()).collect();
    let is_vacant = |path: &PathBuf| !found.contains(path) && taken.insert(path.clone());
    entries.extend(disabled(workspace, ledger, is_vacant));
    for (root, count) in unavailable {
        entries.push(unavailable_root(workspace, discovery, root, count));
    }
    entries
}

/// The plugin that a trusted item was part of. Earlier releases recorded only its path.
fn plugin_of(workspace: &Workspace, location: &Location) -> Option<Plugin> {
    if let Some(plugin) = &location.plugin {
        return Some(Plugin::clone(plugin));
    }
    let path = cache::version_folder(workspace.plugin_cache(&location.path)?, &location.path)?;
    Some(Plugin {
        key: path.with_file_name("*"),
        path,
        ..Plugin::default()
    })
}

/// Whether something is there still, under another real path or as part of another item.
fn is_accounted_for(
    workspace: &Workspace,
    location: &Location,
    root: &Root,
    found: &HashSet<&PathBuf>,
) -> bool {
    let is_in_a_folder_item = || {
        location
            .path
            .ancestors()
            .any(|above| found.contains(&above.to_path_buf()))
    };
    // The search of a repository's packages may have stopped short of it.
    let may_be_unseen = || {
        workspace.repository.as_ref() == Some(root)
            || (location.kind.is_file() && is_in_a_folder_item())
    };
    found.contains(&location.path)
        || found.contains(&location.route)
        || (may_be_unseen() && workspace.read_if_present(location).is_some())
}

/// Whether a checkout of another commit removed the skill. `--since` must report even that.
fn is_removed_by_git(workspace: &Workspace, location: &Location) -> bool {
    let explains = |path: &Path| {
        Checkout::containing(path).is_some_and(|checkout| checkout.explains_absence(path))
    };
    let Location { path, route, .. } = location;
    workspace.since.is_none() && (explains(path) || (route != path && explains(route)))
}

fn disabled(
    workspace: &Workspace,
    ledger: &Ledger,
    mut is_vacant: impl FnMut(&PathBuf) -> bool,
) -> Vec<Entry> {
    let entry = |DisabledSkill { action, .. }: &DisabledSkill| {
        let current = renamed_projects::with_current_paths(workspace, action);
        let location = &current.as_ref().unwrap_or(action).location;
        // If its project is gone, no root would list it, so the default view does.
        let has_lost_its_project =
            current.is_none() && workspace.roots.starts_with(&workspace.known_roots);
        let is_listed = has_lost_its_project || workspace.root_holding(location).is_some();
        let id = &action.identity.lineage;
        let digest = action
            .before
            .filter(|_| is_vacant(&location.path) && is_listed)?;
        Some(from_store(
            workspace,
            ledger,
            id,
            location,
            digest,
            Status::Disabled,
        ))
    };
    let skills = renamed_projects::disabled_by_path(workspace, ledger).into_values();
    skills.filter_map(entry).collect()
}

fn unavailable_root(
    workspace: &Workspace,
    discovery: &Discovery,
    root: PathBuf,
    skills: usize,
) -> Entry {
    let cause = discovery.unreachable.get(&root);
    let cause = cause.map_or("it is not there", String::as_str);
    let (name, skills) = (workspace.env.shorten(&root), human::count(skills, "skill"));
    let description = format!(
        "This root cannot be read: {cause}. Trust in its {skills} is kept. If it is \
             gone for good, `skillvet forget {name}` drops that trust."
    );
    let summary = Summary {
        name,
        description,
        ..Summary::default()
    };
    let location = Location {
        path: root.clone(),
        route: root.clone(),
        root,
        ..Location::default()
    };
    let installation = Installation::at(workspace, location);
    Entry::new(installation, Status::Unavailable, summary)
}

fn missing(
    workspace: &Workspace,
    ledger: &Ledger,
    id: &str,
    location: &Location,
    latest: Digest,
) -> Entry {
    let of_version = |digest| from_store(workspace, ledger, id, location, digest, Status::Missing);
    let mut entry = of_version(latest);
    entry.compare_with_checkout(workspace, ledger);
    let other = entry.trusted.filter(|digest| *digest != latest);
    other.map_or(entry, of_version)
}

/// The entry for a skill that is not on disk, made from its stored version.
fn from_store(
    workspace: &Workspace,
    ledger: &Ledger,
    lineage: &str,
    location: &Location,
    digest: Digest,
    status: Status,
) -> Entry {
    let installation = Installation::at(workspace, location.clone());
    let scanned = match workspace.store.snapshot(digest) {
        Ok(snapshot) => workspace.summarise(&snapshot, &installation, Depth::Digest),
        Err(error) => ScanResult::from(Summary {
            name: ledger.lineage(lineage).name.clone(),
            description: error.message,
            ..Summary::default()
        }),
    };
    let mut entry = Entry::new(installation, status, scanned).with_ledger(workspace, ledger);
    // The lineage may have been derived from a `.git` that is gone with the folder.
    Arc::make_mut(&mut entry.identity).lineage = lineage.into();
    entry.trusted = Some(digest);
    entry
}
