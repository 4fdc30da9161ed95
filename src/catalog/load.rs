//! Reads items into entries, and fetches their bytes again when they are wanted.

use std::io;
use std::sync::Arc;

use super::{
    Depth, Entry, Installation, ReviewFingerprint, Status, Workspace, configs, cross_skill,
    editor_files, lineage, scan_cache, secrets, state_files,
};
use crate::error::{Code, Result};
use crate::item::ItemKind;
use crate::snapshot::{Entries, Snapshot};
use crate::store::{Cache, Ledger};
use crate::tree::{self, Links, Location, Plugin, Tree};

impl Workspace {
    /// It fails only if git cannot supply a commit's files.
    pub fn read_in(&self, tree: &Tree, location: &Location) -> io::Result<Snapshot> {
        let whole = tree::read_item(tree, location, Links::ReadThrough)?;
        Ok(self.reviewed_part(whole, location))
    }

    /// Leaves out the user's own secrets and settings.
    fn reviewed_part(&self, whole: Snapshot, location: &Location) -> Snapshot {
        let is_installed = |plugin: &Plugin| !plugin.installs.is_empty();
        match location.kind {
            ItemKind::Config => configs::extract(self, &whole),
            ItemKind::Plugin if location.as_plugin().is_some_and(is_installed) => {
                secrets::hide_in_env_file(whole, &self.store)
            }
            _ => whole,
        }
    }

    /// What is installed at `location`. A settings file with no server or hook counts as nothing.
    pub fn read_if_present(&self, location: &Location) -> Option<Snapshot> {
        let kept = self.reviewed_part(tree::read_if_present(location)?, location);
        (location.kind != ItemKind::Config || !kept.entries().is_empty()).then_some(kept)
    }

    fn read(&self, location: &Location) -> Snapshot {
        self.read_in(&Tree::on_disk(), location).unwrap_or_default()
    }

    /// `None` for a skill without state, for which the digest is enough.
    pub fn fingerprint(
        &self,
        live: &Snapshot,
        installation: &Installation,
        state: &[String],
    ) -> Option<Arc<ReviewFingerprint>> {
        let has_state = !state.is_empty();
        has_state.then(|| {
            Arc::new(ReviewFingerprint::of(
                live,
                state,
                &self.scan(live, installation),
            ))
        })
    }

    /// Whether `live` differs from what was reviewed only in state files, with no new high finding.
    pub fn has_only_new_state(
        &self,
        fingerprint: Option<&Arc<ReviewFingerprint>>,
        live: &Snapshot,
        installation: &Installation,
    ) -> bool {
        fingerprint.is_some_and(|fingerprint| {
            let report = self.scan(live, installation);
            fingerprint.covers(&ReviewFingerprint::of(live, &fingerprint.state, &report))
        })
    }

    /// Loads an entry's files. It fails if anything but state has changed since the entry was read.
    pub fn snapshot_of(&self, entry: &Entry) -> Result<Arc<Snapshot>> {
        if entry.is_group() {
            let mut entries = Entries::new();
            for part in entry
                .parts
                .iter()
                .filter(|part| part.status != Status::Missing)
            {
                entries.extend(self.snapshot_of(part)?.placed_in(&part.folder_in_plugin()));
            }
            return Ok(Arc::new(Snapshot::new(entries)));
        }
        let snapshot = match (&entry.proposed, entry.status, entry.digest()) {
            (Some(proposed), ..) => return Ok(proposed.result.clone()),
            (_, _, None) => Snapshot::default(),
            (_, Status::Missing | Status::Disabled, Some(digest)) => self.store.snapshot(digest)?,
            _ => self.read(entry.location()),
        };
        let is_same = entry.digest().is_none_or(|own| own == snapshot.digest());
        if is_same
            || self.has_only_new_state(entry.disk_fingerprint(), &snapshot, &entry.installation)
        {
            return Ok(Arc::new(snapshot));
        }
        Err(Code::Stale.because(format!(
            "{} changed while it was being read; look at it again",
            entry.name()
        )))
    }
}

/// Reads an item that has been found.
pub fn entry(
    workspace: &Workspace,
    ledger: &Ledger,
    cache: &Cache,
    found: &Entry,
    depth: Depth,
) -> Entry {
    let installation = &found.installation;
    let mut snapshot = workspace.read(&installation.location);
    let identity = lineage::identify(workspace, ledger, &installation.location);
    let lineage = ledger.lineage(&identity.lineage);
    snapshot.disk.editor_files = editor_files::find(
        workspace,
        ledger,
        lineage,
        &installation.location,
        &snapshot,
    );
    let state = [&lineage.state[..], &snapshot.disk.editor_files].concat();
    let has_state = !state.is_empty() && lineage.level_of(snapshot.digest()).is_none();
    // State files skip review only if they have no new high finding, so they must be scanned.
    let mut scanned = match has_state || depth == Depth::Findings {
        true => scan_cache::get_or_scan(workspace, cache, &snapshot, installation),
        false => workspace.summarise(&snapshot, installation, depth),
    };
    if has_state {
        state_files::compare_with_trusted(
            workspace,
            lineage,
            &state,
            installation,
            &snapshot,
            &mut scanned,
        );
    }
    if !state.is_empty() {
        let fingerprint = ReviewFingerprint::of(&snapshot, &state, &scanned.report);
        Arc::make_mut(&mut scanned.summary).fingerprint = Some(Arc::new(fingerprint));
    }
    cross_skill::carry_over(&found.report, &mut scanned.report);
    let mut entry = found.with_scan_result(scanned, identity, ledger);
    if entry.status == Status::Changed {
        entry.compare_with_checkout(workspace, ledger);
    }
    entry
}
