//! The catalog: which skills there are, what they hold, and how each stands against its trust.

pub mod budget;
pub mod discover;
mod entry;
pub mod filter;
pub mod follow;
pub mod likeness;
pub mod lineage;
pub mod live;
mod load;
pub mod matrix;
mod neighbours;
pub mod search;
mod status;
mod watch;
mod workspace;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use crate::error::Result;
use crate::store::Ledger;
use discover::{Discovery, Site};
pub use entry::{Entry, Offer, Status, Summary};
pub use load::{Depth, read_if_present};
pub use workspace::{Since, Workspace};

pub struct Catalog {
    pub discovery: Discovery,
    pub ledger: Arc<Ledger>,
    /// By real path; a skill that is not here has been found but not yet read.
    summaries: HashMap<PathBuf, Arc<Summary>>,
}

impl Catalog {
    /// Finds the skills without reading any.
    pub fn discover(workspace: &Workspace) -> Result<Catalog> {
        Ok(Catalog {
            ledger: Arc::new(workspace.store.ledger()?),
            ..Catalog::discover_without_store(workspace)
        })
    }

    /// Every skill is then new.
    pub fn discover_without_store(workspace: &Workspace) -> Catalog {
        Catalog {
            discovery: discover::search(workspace, &workspace.roots),
            ledger: Arc::default(),
            summaries: HashMap::new(),
        }
    }

    /// Reads the skills that `wanted` picks, in parallel, calling `on_read` after each.
    pub fn read(
        &mut self,
        workspace: &Workspace,
        depth: Depth,
        wanted: impl Fn(&Site) -> bool,
        on_read: impl Fn() + Sync,
    ) {
        let sites: Vec<&Site> = self
            .discovery
            .sites
            .iter()
            .filter(|site| wanted(site))
            .collect();
        let ledger = &self.ledger;
        let read = |site: &&Site| {
            let summary = load::site(workspace, ledger, site, depth);
            on_read();
            (site.place.path.clone(), Arc::new(summary))
        };
        // One task a skill, since their sizes differ a thousandfold.
        let summaries: Vec<_> = sites.par_iter().with_max_len(1).map(read).collect();
        self.summaries.extend(summaries);
    }

    pub fn present(&self, workspace: &Workspace) -> Vec<Entry> {
        status::present(workspace, self)
    }

    /// Disabled skills, trusted skills that are gone, and one row for each root that is gone with skills in it.
    pub fn absent(&self, workspace: &Workspace) -> Vec<Entry> {
        status::absent(workspace, self)
    }

    pub fn configs(&self, workspace: &Workspace) -> Vec<Entry> {
        self.discovery
            .configs
            .iter()
            .filter_map(|file| load::mcp_config(workspace, &self.ledger, file))
            .collect()
    }
}
