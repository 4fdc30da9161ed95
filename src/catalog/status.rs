//! Derives each status from the disk and the ledger. Nothing here is stored.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::discover::Site;
use super::{Catalog, Depth, Entry, Reading, Status, Summary, Workspace, lineage, moved};
use crate::clients::Scope;
use crate::scan::Finding;
use crate::snapshot::Digest;
use crate::store::Ledger;
use crate::store::records::{Identity, Level, Place};
use crate::sys::git::Checkout;
use crate::text::human;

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

    /// The entry for this skill, given that `reading` is what is on disk.
    pub(super) fn on_disk_as(
        &self,
        reading: Reading,
        identity: Identity,
        ledger: &Ledger,
    ) -> Entry {
        let lineage = ledger.lineage(&identity.lineage);
        let summary = &reading.summary;
        let but_for_state = summary.same_but_for_state;
        let but_for_state = but_for_state.filter(|_| summary.alarming_state.is_empty());
        let mut versions = summary.digest.into_iter().chain(but_for_state);
        let trust = versions.find_map(|digest| Some((digest, lineage.level_of(digest)?)));

        let mut entry =
            Entry::new(self.site.clone(), Status::New, reading).known_as(identity, ledger);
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
        .sites
        .iter()
        .flat_map(|site| site.place.paths())
        .collect();
    let plugin_sites = discovery
        .sites
        .iter()
        .filter(|site| site.scope == Scope::Plugin);
    let updated: HashSet<String> = plugin_sites
        .map(|site| lineage::identify(workspace, ledger, &site.place.path).lineage)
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
        let is_current = |place: &&Place| {
            workspace.plugin_cache(&place.path).is_none() || lineage.places.last() == Some(*place)
        };
        for place in lineage
            .places
            .iter()
            .filter(|place| !found.contains(&place.path))
            .filter(is_current)
        {
            let Some(root) = workspace.root_holding(place) else {
                continue;
            };
            let is_in_git = |path: &Path| {
                // In the review of a branch, a committed removal is the very news.
                let checkout = Checkout::containing(path).filter(|_| workspace.since.is_none());
                checkout.is_some_and(|checkout| checkout.explains_absence(path))
            };
            if is_in_git(&place.path) || (place.route != place.path && is_in_git(&place.route)) {
                continue;
            }
            let is_beyond_reach =
                |folder: &Path| workspace.since.is_none() && folder.read_dir().is_err();
            match [root.path.as_path(), &place.root]
                .into_iter()
                .find(|folder| is_beyond_reach(folder) && *folder != place.route)
            {
                Some(lost) => *unavailable.entry(lost.into()).or_default() += 1,
                None => entries.push(missing(workspace, ledger, id, place, digest)),
            }
        }
    }
    let mut taken: HashSet<PathBuf> = entries.iter().map(|one| one.path().into()).collect();
    for shelved in moved::disabled(workspace, ledger).into_values() {
        let action = &shelved.action;
        let today = moved::follow(workspace, action);
        let place = &today.as_ref().unwrap_or(action).place;
        // With its project gone, it would otherwise be in no view at all.
        let is_stranded = today.is_none() && workspace.roots.starts_with(&workspace.known_roots);
        let is_listed = is_stranded || workspace.root_holding(place).is_some();
        let is_vacant = !found.contains(&place.path) && taken.insert(place.path.clone());
        if let Some(digest) = action.before.filter(|_| is_listed && is_vacant) {
            let (lineage, status) = (&action.identity.lineage, Status::Disabled);
            entries.push(from_store(
                workspace, ledger, lineage, place, digest, status,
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
        let place = Place {
            path: root.clone(),
            route: root.clone(),
            root,
            links: Vec::new(),
        };
        entries.push(Entry::new(
            Site::at(workspace, place),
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
    place: &Place,
    latest: Digest,
) -> Entry {
    let of_version =
        |digest| from_store(workspace, ledger, lineage, place, digest, Status::Missing);
    let mut entry = of_version(latest);
    entry.compare_with_checkout(workspace, ledger);
    let other = entry.trusted.filter(|digest| *digest != latest);
    other.map_or(entry, of_version)
}

/// A skill that is in no root, as the store has it.
fn from_store(
    workspace: &Workspace,
    ledger: &Ledger,
    lineage: &str,
    place: &Place,
    digest: Digest,
    status: Status,
) -> Entry {
    let site = Site::at(workspace, place.clone());
    let reading = match workspace.store.snapshot(digest) {
        Ok(snapshot) => workspace.summarise(&snapshot, &site, Depth::Digest),
        Err(error) => Reading::from(Summary {
            name: ledger.lineage(lineage).name.clone(),
            description: error.message,
            ..Summary::default()
        }),
    };
    let mut entry = Entry::new(site, status, reading).against(workspace, ledger);
    // Its own `.git` may have been what identified it.
    Arc::make_mut(&mut entry.identity).lineage = lineage.into();
    entry.trusted = Some(digest);
    entry
}
