//! Derives the status of a skill on disk from its digest and the ledger. No status is stored.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{
    Catalog, Depth, Entry, Installation, ScanResult, Status, Summary, Workspace, lineage, moved,
};
use crate::clients::Scope;
use crate::scan::Finding;
use crate::snapshot::Digest;
use crate::store::Ledger;
use crate::store::records::{Identity, Level};
use crate::sys::git::Checkout;
use crate::text::human;
use crate::tree::Location;

impl Entry {
    /// Adds what the ledger knows about this skill and these bytes.
    pub fn against(self, workspace: &Workspace, ledger: &Ledger) -> Entry {
        let identity = lineage::identify(workspace, ledger, self.path());
        self.known_as(identity, ledger)
    }

    fn known_as(mut self, identity: Identity, ledger: &Ledger) -> Entry {
        let lineage = ledger.lineage(&identity.lineage);
        self.identity = Arc::new(identity);
        self.trusted = lineage.latest();
        self.state.clone_from(&lineage.state);
        self.rejection = self
            .digest()
            .and_then(|digest| ledger.rejection(digest))
            .cloned();
        let is_outdated =
            |finding: &Finding| finding.accepted.as_ref() != lineage.accepted.get(&finding.id);
        if self.report.findings.iter().any(is_outdated) {
            let report = Arc::make_mut(&mut self.report);
            for finding in &mut report.findings {
                finding.accepted = lineage.accepted.get(&finding.id).cloned();
            }
            report.sort();
        }
        self
    }

    /// The entry for this skill, given that `scanned` is what is on disk.
    pub(super) fn on_disk_as(
        &self,
        scanned: ScanResult,
        identity: Identity,
        ledger: &Ledger,
    ) -> Entry {
        let lineage = ledger.lineage(&identity.lineage);
        let summary = &scanned.summary;
        let but_for_state = summary.same_but_for_state;
        let but_for_state = but_for_state.filter(|_| summary.alarming_state.is_empty());
        let mut versions = summary.digest.into_iter().chain(but_for_state);
        let trust = versions.find_map(|digest| Some((digest, lineage.level_of(digest)?)));

        let mut entry =
            Entry::new(self.installation.clone(), Status::New, scanned).known_as(identity, ledger);
        entry.id.clone_from(&self.id);
        entry.status = match (trust, entry.trusted) {
            (Some((_, Level::Approved)), _) => Status::Approved,
            (Some((_, Level::Baseline)), _) => Status::Baseline,
            (None, Some(_)) => Status::Changed,
            (None, None) => Status::New,
        };
        match trust {
            Some((digest, _)) => (entry.trusted, entry.rejection) = (Some(digest), None),
            None => {
                entry.same_as = entry
                    .digest()
                    .and_then(|digest| ledger.trusted_at(digest))
                    .cloned()
            }
        }
        entry
    }
}

pub fn absent(workspace: &Workspace, catalog: &Catalog) -> Vec<Entry> {
    let (ledger, discovery) = (&catalog.ledger, &catalog.discovery);
    let found: HashSet<&PathBuf> = discovery
        .installations
        .iter()
        .flat_map(|installation| installation.location.paths())
        .collect();
    let plugin_installations = discovery
        .installations
        .iter()
        .filter(|installation| installation.scope == Scope::Plugin);
    let updated: HashSet<String> = plugin_installations
        .map(|installation| {
            lineage::identify(workspace, ledger, &installation.location.path).lineage
        })
        .collect();
    let mut entries: Vec<Entry> = Vec::new();
    let mut unavailable: BTreeMap<PathBuf, usize> = BTreeMap::new();
    for (id, lineage) in ledger
        .lineages
        .iter()
        .filter(|(id, _)| !updated.contains(*id))
    {
        let Some(digest) = lineage.latest() else {
            continue;
        };
        // A plugin is expected only in the last version folder that it was seen in.
        let is_current = |location: &&Location| {
            workspace.plugin_cache(&location.path).is_none()
                || lineage.locations.last() == Some(*location)
        };
        for location in lineage
            .locations
            .iter()
            .filter(|location| !found.contains(&location.path))
            .filter(is_current)
        {
            let Some(root) = workspace.root_holding(location) else {
                continue;
            };
            let is_in_git = |path: &Path| {
                // When a branch is reviewed, a committed removal must be reported.
                let checkout = Checkout::containing(path).filter(|_| workspace.since.is_none());
                checkout.is_some_and(|checkout| checkout.explains_absence(path))
            };
            if is_in_git(&location.path)
                || (location.route != location.path && is_in_git(&location.route))
            {
                continue;
            }
            let is_beyond_reach =
                |folder: &Path| workspace.since.is_none() && folder.read_dir().is_err();
            match [root.path.as_path(), &location.root]
                .into_iter()
                .find(|folder| is_beyond_reach(folder) && *folder != location.route)
            {
                Some(lost) => *unavailable.entry(lost.into()).or_default() += 1,
                None => entries.push(missing(workspace, ledger, id, location, digest)),
            }
        }
    }
    let mut taken: HashSet<PathBuf> = entries.iter().map(|one| one.path().into()).collect();
    for disabled in moved::disabled(workspace, ledger).into_values() {
        let action = &disabled.action;
        let today = moved::follow(workspace, action);
        let location = &today.as_ref().unwrap_or(action).location;
        // If its project is gone, no root would list it, so the default view does.
        let is_stranded = today.is_none() && workspace.roots.starts_with(&workspace.known_roots);
        let is_listed = is_stranded || workspace.root_holding(location).is_some();
        let is_vacant = !found.contains(&location.path) && taken.insert(location.path.clone());
        if let Some(digest) = action.before.filter(|_| is_listed && is_vacant) {
            let (lineage, status) = (&action.identity.lineage, Status::Disabled);
            entries.push(from_store(
                workspace, ledger, lineage, location, digest, status,
            ));
        }
    }
    for (root, count) in unavailable {
        let cause = discovery
            .unreachable
            .get(&root)
            .map_or("it is not there", String::as_str);
        let description = format!(
            "This root cannot be read: {cause}. Trust in its {} is kept. If it is gone for good, `skillvet forget {}` ends that.",
            human::count(count, "skill"),
            workspace.env.shorten(&root)
        );
        let summary = Summary {
            name: workspace.env.shorten(&root),
            description,
            ..Summary::default()
        };
        let location = Location {
            path: root.clone(),
            route: root.clone(),
            root,
            links: Vec::new(),
        };
        entries.push(Entry::new(
            Installation::at(workspace, location),
            Status::Unavailable,
            summary,
        ));
    }
    entries
}

fn missing(
    workspace: &Workspace,
    ledger: &Ledger,
    lineage: &str,
    location: &Location,
    latest: Digest,
) -> Entry {
    let of_version = |digest| {
        from_store(
            workspace,
            ledger,
            lineage,
            location,
            digest,
            Status::Missing,
        )
    };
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
    let mut entry = Entry::new(installation, status, scanned).against(workspace, ledger);
    // Its own `.git` may have been what identified it.
    Arc::make_mut(&mut entry.identity).lineage = lineage.into();
    entry.trusted = Some(digest);
    entry
}
