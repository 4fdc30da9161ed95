//! The catalog: the items in the roots, with their findings and their trust status.

mod absent;
mod branch_version;
pub mod budget;
pub mod client_status;
pub mod configs;
mod cross_skill;
pub mod discover;
mod editor_files;
mod entry;
pub mod filter;
mod fs_events;
pub mod group;
mod installation;
pub mod lineage;
pub mod live;
mod load;
mod mcp_configs;
mod neighbours;
pub mod overflow;
mod own_entries;
mod plugin_files;
mod plugin_loading;
pub mod ranking;
mod relevant_decisions;
pub mod renamed_projects;
pub mod renames;
mod review_fingerprint;
pub mod saves;
mod scan_cache;
pub mod search;
pub mod secrets;
pub mod similarity;
mod state_files;
mod status;
mod summarise;
pub mod triggers;
mod versions;
mod workspace;

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::error::Result;
use crate::store::{Cache, Ledger};
use crate::sys::fs;
use cross_skill::CrossSkillFindings;
use discover::Discovery;
pub use entry::{Depth, Entry, OpenProposal, ScanResult, Status, Summary};
pub use installation::Installation;
pub use relevant_decisions::concerns_these_roots;
pub use review_fingerprint::ReviewFingerprint;
pub use summarise::name_of;
pub use workspace::{Since, Workspace};

pub struct Catalog {
    pub discovery: Discovery,
    pub ledger: Arc<Ledger>,
    /// One for each of `discovery.installations`, in the same order.
    entries: Vec<Entry>,
    neighbours: OnceLock<Arc<[Entry]>>,
}

impl Catalog {
    /// Finds the skills without reading any.
    pub fn discover(workspace: &Workspace) -> Result<Catalog> {
        Ok(Catalog {
            ledger: Arc::new(workspace.store.ledger()?),
            ..Catalog::discover_without_store(workspace)
        })
    }

    /// Ignores the store, so every skill is new.
    pub fn discover_without_store(workspace: &Workspace) -> Catalog {
        Catalog::of(discover::search_view(workspace))
    }

    /// Finds just enough skills to fill the first screen, without searching the whole of each root.
    pub fn preview(workspace: &Workspace) -> Catalog {
        Catalog::of(discover::preview(workspace))
    }

    fn of(discovery: Discovery) -> Catalog {
        let mut catalog = Catalog {
            discovery: Discovery::default(),
            ledger: Arc::default(),
            entries: Vec::new(),
            neighbours: OnceLock::new(),
        };
        catalog.rediscover(discovery);
        catalog
    }

    /// Keeps what is known of the skills that are still there, and returns the earlier discovery.
    fn rediscover(&mut self, mut discovery: Discovery) -> Discovery {
        let entry_for = |installation: &mut Arc<Installation>| {
            let Some(known) = self.entry_at(&installation.location.path) else {
                return Entry::unread(installation.clone());
            };
            if known.installation == *installation {
                *installation = known.installation.clone();
            }
            Entry {
                installation: installation.clone(),
                ..known.clone()
            }
        };
        self.entries = discovery.installations.iter_mut().map(entry_for).collect();
        lengthen_shared_ids(&mut self.entries);
        self.neighbours.take();
        std::mem::replace(&mut self.discovery, discovery)
    }

    fn position_of(&self, path: &Path) -> Option<usize> {
        let found = self
            .entries
            .binary_search_by(|entry| entry.path().cmp(path));
        found.ok()
    }

    fn entry_at(&self, path: &Path) -> Option<&Entry> {
        self.position_of(path).map(|index| &self.entries[index])
    }

    /// Reads the skills that `wanted` picks, in parallel, calling `on_read` after each.
    pub fn read(
        &mut self,
        workspace: &Workspace,
        depth: Depth,
        wanted: impl Fn(&Entry) -> bool + Sync,
        on_read: impl Fn() + Sync,
    ) {
        let positions = (0..self.entries.len())
            .into_par_iter()
            .filter(|index| wanted(&self.entries[*index]));
        self.read_at(workspace, depth, &positions.collect::<Vec<_>>(), on_read);
    }

    fn read_at(
        &mut self,
        workspace: &Workspace,
        depth: Depth,
        positions: &[usize],
        on_read: impl Fn() + Sync,
    ) {
        let cache = match depth == Depth::Findings && !positions.is_empty() {
            true => self.cache(workspace),
            false => Cache::default(),
        };
        let read = |index: &usize| {
            let known = &self.entries[*index];
            let entry = load::entry(workspace, &self.ledger, &cache, known, depth);
            on_read();
            entry
        };
        // One task for each skill, since their sizes vary widely.
        let entries: Vec<Entry> = positions.par_iter().with_max_len(1).map(read).collect();
        for (index, entry) in positions.iter().zip(entries) {
            self.entries[*index] = entry;
        }
    }

    fn cache(&self, workspace: &Workspace) -> Cache {
        // If the cache lay inside a skill, each write to it would be a change to review.
        let file = fs::real_path(&workspace.store.findings_cache());
        let is_in_a_skill = (file.ancestors()).any(|above| self.position_of(above).is_some());
        match workspace.uses_cache && !is_in_a_skill {
            true => workspace.store.cache(),
            false => Cache::default(),
        }
    }

    /// Recomputes every status from a new ledger, and returns the old ledger.
    fn replace_ledger(&mut self, workspace: &Workspace, ledger: Ledger) -> Arc<Ledger> {
        let entries = self.entries.par_iter_mut();
        let read = entries.filter(|entry| entry.status != Status::Reading);
        read.for_each(|entry| {
            let identity = lineage::identify(workspace, &ledger, entry.location());
            let earlier = self.ledger.lineage(&entry.identity.lineage);
            let is_trust_the_same = earlier.trusted == ledger.lineage(&identity.lineage).trusted;
            let compared_with = entry.trusted;
            *entry = entry.with_scan_result(entry.scan_result(), identity, &ledger);
            // Asking git again after every decision would hold up a long queue.
            match entry.status {
                Status::Changed if is_trust_the_same => entry.trusted = compared_with,
                Status::Changed => entry.compare_with_checkout(workspace, &ledger),
                _ => {}
            }
        });
        std::mem::replace(&mut self.ledger, Arc::new(ledger))
    }

    /// The skills on disk, without bringing their cross-skill findings up to date.
    pub fn present_so_far(&self) -> Vec<Entry> {
        self.entries.clone()
    }

    /// The skills on disk, with their cross-skill findings.
    pub fn present(&self, workspace: &Workspace) -> Vec<Entry> {
        let mut entries = self.entries.clone();
        let is_scanned = entries
            .iter()
            .any(|entry| entry.report.coverage.files_scanned > 0);
        let neighbours = if is_scanned {
            self.neighbours(workspace)
        } else {
            Arc::default()
        };
        CrossSkillFindings::default().update(workspace, &self.ledger, &mut entries, &neighbours);
        entries
    }

    /// The installed skills that are not in view.
    pub fn neighbours(&self, workspace: &Workspace) -> Arc<[Entry]> {
        let is_in_view = |one: &Installation| self.position_of(&one.location.path).is_some();
        self.neighbours
            .get_or_init(|| neighbours::find(workspace, is_in_view))
            .clone()
    }

    /// Empty until `neighbours` has been called.
    pub fn neighbours_so_far(&self) -> Arc<[Entry]> {
        self.neighbours.get().cloned().unwrap_or_default()
    }

    /// Disabled skills, trusted skills that are gone, and one row for each root that is gone with
    /// skills in it.
    pub fn absent(&self, workspace: &Workspace) -> Vec<Entry> {
        absent::entries(workspace, &self.ledger, &self.discovery)
    }

    pub fn mcp_configs(&self, workspace: &Workspace) -> Vec<Entry> {
        self.discovery
            .configs
            .iter()
            .filter_map(|file| mcp_configs::entry(workspace, &self.ledger, file))
            .collect()
    }
}

/// Gives long ids to entries whose short ids collide, as is likely among 100,000 skills.
fn lengthen_shared_ids(entries: &mut [Entry]) {
    let mut first_with: HashMap<&str, usize> = HashMap::new();
    let mut sharing = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        if let Some(other) = first_with.insert(&entry.id[..Entry::ID_DIGITS], index) {
            sharing.extend([other, index]);
        }
    }
    for index in sharing {
        entries[index].id = Entry::long_id_of(entries[index].path());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::sys::Env;
    use crate::tree::Location;

    #[test]
    fn two_skills_never_share_an_id() {
        let mut seen = HashMap::new();
        let mut paths = (0..).map(|number| std::path::PathBuf::from(format!("/skills/{number}")));
        let pair =
            paths.find_map(|path| Some([seen.insert(Entry::id_of(&path), path.clone())?, path]));
        let top = tempfile::tempdir().unwrap();
        let workspace = Workspace::new(Env::confined_to(top.path()), Config::default()).unwrap();
        let mut entries = pair.unwrap().map(|path| {
            let location = Location {
                path,
                ..Location::default()
            };
            Entry::unread(Arc::new(Installation::at(&workspace, location)))
        });
        lengthen_shared_ids(&mut entries);
        assert_ne!(entries[0].id, entries[1].id);
    }
}
