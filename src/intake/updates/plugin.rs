//! A plugin's update. Its cache is the client's, so the update is only read and trusted ahead of time.

use std::sync::Arc;

use super::{Fate, Found, Updater, failed};
use crate::catalog::{Entry, lineage};
use crate::intake::proposals::Draft;
use crate::intake::{Candidate, Wanted, git, plugins};
use crate::item::ItemKind;
use crate::item::marketplace::ENTRY_FILE;
use crate::item::origin::Origin;
use crate::snapshot::Snapshot;
use crate::tree::Plugin;

const MAX_COMMITS: usize = 200;

impl Updater<'_> {
    pub(super) fn plugin(&self, own: &Entry, origin: &Origin, installed: &[Entry]) -> Found {
        let Some(plugin) = own.plugin() else {
            return Ok(Vec::new());
        };
        let parts: Vec<&Entry> = installed
            .iter()
            .filter(|one| {
                one.status.is_on_disk() && one.plugin().is_some_and(|its| its.path == plugin.path)
            })
            .collect();
        let since = origin.installed.as_deref().or(origin.commit.as_deref());
        let changes = self.fetched.changes(
            &origin.path,
            since,
            if since.is_some() { MAX_COMMITS } else { 1 },
        );
        let candidates = self.parts_upstream(own, origin)?;
        // Two marketplaces may each have a plugin of one name.
        let root = self
            .workspace
            .store
            .proposed_plugins()
            .join(format!(".{}", Entry::id_of(&plugin.key)));
        let mut drafts = plugins::drafts_of(&root, candidates, &self.proposer(origin, &changes))
            .map_err(failed)?;
        for draft in &mut drafts {
            // With the installed plugin's key, each part has that one's history, and trust.
            let proposed = draft.proposal.location.plugin.take().unwrap_or_default();
            draft.proposal.location.plugin = Some(Arc::new(Plugin {
                key: plugin.key.clone(),
                ..Plugin::clone(&proposed)
            }));
            draft.proposal.is_update = true;
            draft.proposal.origin = Some(Arc::new(Origin {
                is_claim: false,
                commit: Some(self.fetched.commit.clone()),
                ..origin.clone()
            }));
        }
        let folder_of =
            |draft: &Draft| draft.proposal.location.path_in_plugin().unwrap_or_default();
        let dropped = parts.iter().filter(|part| {
            drafts
                .iter()
                .all(|draft| folder_of(draft) != part.folder_in_plugin())
        });
        let dropped = dropped.filter(|part| {
            self.ledger
                .lineage(&part.identity.lineage)
                .locations
                .iter()
                .any(|at| at.path == part.path())
        });
        let drops: Vec<_> = dropped.map(|part| part.location().clone()).collect();
        let is_known = |draft: &Draft| {
            let identity = lineage::identify(self.workspace, self.ledger, &draft.proposal.location);
            let is_installed = |part: &&Entry| {
                part.folder_in_plugin() == folder_of(draft)
                    && part.digest() == Some(draft.proposal.digest)
            };
            self.ledger
                .lineage(&identity.lineage)
                .level_of(draft.proposal.digest)
                .is_some()
                || parts.iter().any(is_installed)
        };
        drafts.retain(|draft| {
            !is_known(draft)
                || (!drops.is_empty() && draft.proposal.location.kind == ItemKind::Plugin)
        });
        if !drafts.is_empty() && drafts.iter().all(|draft| self.was_rejected(draft)) {
            return Err((Fate::Rejected, String::new()));
        }
        if let Some(first) = drafts.first_mut() {
            first.proposal.drops = drops;
        }
        Ok(drafts)
    }

    /// The repository is read from its top, where the marketplace's list is.
    fn parts_upstream(
        &self,
        own: &Entry,
        origin: &Origin,
    ) -> Result<Vec<Candidate>, (Fate, String)> {
        let top = Origin {
            path: String::new(),
            ..origin.clone()
        };
        let all = self
            .plugins
            .get_or_init(|| git::read(self.fetched, &self.fetched.commit, &top, Wanted::Plugins));
        let all = all.as_ref().map_err(failed)?;
        let Some(first) = all
            .iter()
            .find(|one| one.folder == origin.path && one.location.as_plugin().is_some())
        else {
            let mut namesakes = all.iter().filter(|one| {
                one.location
                    .as_plugin()
                    .is_some_and(|its| its.name == own.name())
            });
            return Err(match namesakes.next() {
                Some(moved) => (
                    Fate::Renamed,
                    format!(
                        "upstream moved it to {}; update the marketplace in its client",
                        moved.folder
                    ),
                ),
                None => (
                    Fate::Removed,
                    "upstream removed it; it stays until you remove it in its client".into(),
                ),
            });
        };
        let is_its = |one: &&Candidate| {
            one.location
                .plugin
                .as_ref()
                .is_some_and(|its| its.path == first.location.path)
        };
        let mut parts: Vec<Candidate> = all.iter().filter(is_its).cloned().collect();
        // A marketplace that lists the plugin from elsewhere is not in this repository.
        let is_listed_elsewhere = own.installation.installs().iter().all(|install| {
            install
                .entry
                .as_ref()
                .is_none_or(|entry| entry.folder.is_none())
        });
        if let Some(top) = parts
            .iter_mut()
            .find(|one| one.folder == origin.path && is_listed_elsewhere)
        {
            let installed = self.workspace.snapshot_of(own).map_err(failed)?;
            let mut entries = top.snapshot.entries().clone();
            entries.remove(ENTRY_FILE);
            let clients_own = installed.entries().iter().filter(|(path, _)| {
                [ENTRY_FILE, ".gemini-extension-install.json", ".env"].contains(&path.as_str())
            });
            entries.extend(clients_own.map(|(path, entry)| (path.clone(), entry.clone())));
            top.snapshot = Snapshot::new(entries);
        }
        Ok(parts)
    }
}
