//! Resolves a command's ITEM argument: a queue id, a path or a name.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Listing;
use crate::catalog::{Catalog, Depth, Entry, Status, Workspace};
use crate::error::{Code, Result};
use crate::item::{ItemKind, MAIN_FILE};
use crate::store::Outcome;
use crate::sys::{fs, names};
use crate::text;

/// How much of a `SKILL.md` is searched for a skill's name.
const MAX_FRONTMATTER_BYTES: u64 = 4096;
/// How many recently listed roots are remembered.
const REMEMBERED_ROOTS: usize = 32;

/// Saves the roots that the user named, so that a later `approve ID` can find their ids without a
/// PATH.
pub fn remember_roots(workspace: &Workspace) {
    let given = workspace
        .roots
        .iter()
        .filter(|root| !workspace.known_roots.contains(root));
    let mut roots: Vec<String> = given.map(|root| names::to_text(&root.path)).collect();
    if roots.is_empty() {
        return;
    }
    let earlier: Vec<String> = remembered_roots(workspace)
        .iter()
        .map(|root| names::to_text(root))
        .filter(|root| !roots.contains(root))
        .collect();
    roots.extend(earlier.into_iter().take(REMEMBERED_ROOTS));
    // Without the cache an id is not found, and the error says to use the path.
    let _ = fs::create_private_folder(&workspace.env.data_dir);
    let cache = serde_json::json!({ "roots": roots }).to_string();
    let _ = fs::write_private(&workspace.store.cache_file(), cache.as_bytes());
}

fn remembered_roots(workspace: &Workspace) -> Vec<PathBuf> {
    let cache: serde_json::Value =
        serde_json::from_slice(&std::fs::read(workspace.store.cache_file()).unwrap_or_default())
            .unwrap_or_default();
    cache["roots"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|root| root.as_str())
        .map(names::to_path)
        .collect()
}

/// One item, with the workspace and listing in which it was found. Most other items in that listing
/// have not been read.
pub struct Found {
    pub workspace: Workspace,
    pub listing: Listing,
    pub entry: Entry,
}

/// Resolves a queue id, a path, a name or `KIND:NAME`. A plugin's name or path means all of it that
/// waits.
pub fn item(workspace: &Workspace, item: &str) -> Result<Found> {
    let mut found = find_matching(workspace, item, |_| true)?;
    let is_plugins_name = found.entry.kind() == ItemKind::Plugin && found.entry.id != item;
    let group = found.entry.group_id().filter(|_| is_plugins_name);
    let in_group = |entry: &&Entry| entry.is_waiting() && entry.group_id() == group;
    if group.is_some()
        && let Some(part) = found.listing.entries.iter().find(in_group)
    {
        found.entry = found.listing.group_of(part).unwrap_or(part).clone();
    }
    Ok(found)
}

/// Like `item`, but never resolves to a proposal.
pub fn skill(workspace: &Workspace, item: &str) -> Result<Found> {
    find_matching(workspace, item, |entry| entry.status != Status::Proposed)
}

/// Like `item`, but prefers a disabled skill to an enabled one of the same name.
pub fn disabled(workspace: &Workspace, item: &str) -> Result<Found> {
    match find_matching(workspace, item, |entry| entry.status == Status::Disabled) {
        Err(error) if error.code == Code::NotFound => skill(workspace, item),
        found => found,
    }
}

fn find_matching(
    workspace: &Workspace,
    item: &str,
    is_eligible: fn(&Entry) -> bool,
) -> Result<Found> {
    // Proposes pending draft edits first, so that no decision is made on an outdated proposal.
    crate::intake::drafts::sweep(workspace);
    let mut path = workspace.env.absolute(&names::to_path(item));
    if crate::item::is_main_file(&names::file_name(&path)) {
        path.pop();
    }
    let real = fs::real_path(&path);
    let is_path =
        item.contains('/') || item.starts_with(['.', '~']) || crate::item::is_main_file(item);
    let ledger = workspace.store.ledger()?;

    let is_id = text::pattern!("^g?[0-9a-f]{8,16}$").is_match(item);
    let proposed = ledger.open_proposals().filter(|proposal| {
        format!("p{}", proposal.id) == item
            || proposal.name == item
            || proposal.location.path == real
    });
    let mut extra_roots: Vec<PathBuf> = proposed
        .map(|proposal| proposal.location.root.clone())
        .collect();
    extra_roots.extend(remembered_roots(workspace).into_iter().filter(|_| is_id));
    extra_roots.extend((is_path || path.exists()).then(|| path.clone()));

    let mut seen_names = BTreeSet::new();
    for extra in [None].into_iter().chain(extra_roots.into_iter().map(Some)) {
        let mut view = workspace.clone();
        view.roots
            .extend(extra.clone().map(|root| workspace.root_at(root)));
        let mut catalog = Catalog::discover(&view)?;
        let by_path = is_path || extra.as_ref() == Some(&path);
        let is_at_path = |entry: &Entry| entry.path() == real || entry.location().route == path;
        // Any new item may be a missing one under another name.
        let is_any_missing = catalog
            .absent(&view)
            .iter()
            .any(|entry| entry.status == Status::Missing);
        let is_candidate = |entry: &Entry| {
            is_any_missing
                || if by_path {
                    is_at_path(entry)
                } else {
                    may_be_called(entry, item)
                }
        };
        catalog.read(&view, Depth::Digest, is_candidate, || {});
        let listing = Listing::of(&view, &catalog, Depth::Digest);
        seen_names.extend(listing.entries.iter().map(|entry| entry.name().to_owned()));
        let is_named = |entry: &&Entry| match by_path {
            true => is_at_path(entry),
            false => is_called(entry, item),
        };
        let named = listing
            .entries
            .iter()
            .chain(listing.entry(item).filter(|one| one.is_group()))
            .filter(is_named);
        let eligible = named.filter(|entry| is_eligible(entry)).collect();
        let Some(id) = choose_one(&view, item, eligible)? else {
            continue;
        };

        let Some(chosen) = listing.entry(&id) else {
            continue;
        };
        let plugin = chosen
            .group_id()
            .filter(|_| chosen.kind() == ItemKind::Plugin);
        let is_chosen =
            |entry: &Entry| entry.id == id || (plugin.is_some() && entry.group_id() == plugin);
        // A skill of the same name may shadow it.
        if chosen.name() != item && !is_any_missing {
            catalog.read(
                &view,
                Depth::Digest,
                |entry| may_be_called(entry, chosen.name()),
                || {},
            );
        }
        catalog.read(&view, Depth::Findings, is_chosen, || {});
        let listing = Listing::of(&view, &catalog, Depth::Findings).weighed(&view, is_chosen);
        if let Some(entry) = listing.entry(&id).cloned() {
            return Ok(Found {
                workspace: view,
                listing,
                entry,
            });
        }
    }
    let number = item
        .strip_prefix('p')
        .and_then(|number| number.parse().ok());
    if let Some(Outcome::Superseded(newer)) = number.map(|number| ledger.outcome(number)) {
        return Err(Code::Stale.because(format!("{item} has been superseded; look at p{newer}")));
    }
    let hint = text::suggestion(item, seen_names.iter().map(String::as_str));
    let hint = if hint.is_empty() {
        "; `skillvet list` shows the skills in the current roots, and a skill elsewhere is named by its path".into()
    } else {
        hint
    };
    Err(Code::NotFound.because(format!("there is no skill or queue item `{item}`{hint}")))
}

fn is_called(entry: &Entry, item: &str) -> bool {
    let name = item
        .strip_prefix(entry.kind().name())
        .and_then(|rest| rest.strip_prefix(':'));
    let is_installed_as = || {
        entry
            .installation
            .installs()
            .iter()
            .any(|install| install.id == item)
    };
    entry.id == item
        || entry.name() == name.unwrap_or(item)
        || entry.location().file_name() == item
        || (entry.kind() == ItemKind::Plugin && is_installed_as())
}

/// Like `is_called` for an item that has not been read, whose declared name is not known yet.
fn may_be_called(entry: &Entry, item: &str) -> bool {
    let declares_it = || {
        let name = item.strip_prefix("skill:").unwrap_or(item);
        let main_file = fs::read_start(&entry.file_path(MAIN_FILE), MAX_FRONTMATTER_BYTES);
        main_file
            .ok()
            .is_none_or(|start| text::decode(&start).text.contains(name) || text::is_utf16(&start))
    };
    is_called(entry, item)
        || entry.group_id().is_some_and(|id| id == item)
        || entry.kind() == ItemKind::Config
        || (entry.kind() == ItemKind::Skill && declares_it())
}

/// Among several matches, the only one that waits for a decision is the one that was meant.
fn choose_one(
    workspace: &Workspace,
    item: &str,
    mut matches: Vec<&Entry>,
) -> Result<Option<String>> {
    // A disabled skill whose project is gone is listed everywhere, so a local one of its name wins.
    let is_in_current_roots = |entry: &&Entry| workspace.root_holding(entry.location()).is_some();
    if matches.iter().any(is_in_current_roots) {
        matches.retain(|entry| entry.status != Status::Disabled || is_in_current_roots(entry));
    }
    // A name means the skill if there is one, as it did before other kinds were reviewed.
    if matches.iter().any(|entry| entry.kind().is_skill()) {
        matches.retain(|entry| entry.kind().is_skill());
    }
    let waiting: Vec<&Entry> = matches
        .iter()
        .copied()
        .filter(|entry| entry.status.awaits_decision())
        .collect();
    match (&matches[..], &waiting[..]) {
        ([], _) => Ok(None),
        _ if matches.iter().any(|entry| entry.id == item) => Ok(Some(item.into())),
        ([only], _) | (_, [only]) => Ok(Some(only.id.clone())),
        _ => {
            let describe = |entry: &&Entry| {
                format!(
                    "{} ({}, {})",
                    entry.id,
                    entry.status.name(),
                    workspace.env.shorten(entry.path())
                )
            };
            Err(Code::Ambiguous.because(format!(
                "`{item}` could mean {}; use the id",
                text::human::some_of(matches.iter().map(describe), 6)
            )))
        }
    }
}
