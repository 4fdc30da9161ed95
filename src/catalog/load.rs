//! Reads skills into summaries, and fetches their bytes again when they are wanted.

use std::sync::Arc;

use super::similarity::Features;
use super::{
    Depth, Entry, Installation, ReviewFingerprint, ScanResult, Status, Summary, Workspace,
    cross_skill, lineage, mcp_configs, scan_cache, state_files,
};
use crate::clients::Scope;
use crate::error::{Code, Result};
use crate::item::Skill;
use crate::scan::Report;
use crate::snapshot::Snapshot;
use crate::store::{Cache, Ledger};
use crate::sys::names;
use crate::tree::{self, Links};

impl Workspace {
    pub fn scan(&self, snapshot: &Snapshot, installation: &Installation) -> Report {
        let skill = Skill::parse(snapshot);
        self.book
            .scan(snapshot, &skill, &installation.folder_names())
    }

    pub fn summarise(
        &self,
        snapshot: &Snapshot,
        installation: &Installation,
        depth: Depth,
    ) -> ScanResult {
        let skill = Skill::parse(snapshot);
        let folder_name = names::file_name(&installation.location.route);
        let to_scan = (depth == Depth::Findings).then_some(&skill);
        let report = to_scan.map(|skill| {
            self.book
                .scan(snapshot, skill, &installation.folder_names())
        });
        let name = skill.name(&folder_name);
        let when_to_use = skill.frontmatter.text("when_to_use");
        let mut summary = Summary {
            description: skill.description().into(),
            when_to_use: when_to_use.unwrap_or_default().into(),
            quirks: skill.quirks(&folder_name),
            features: to_scan
                .map(|skill| Features::of(&name, skill))
                .unwrap_or_default(),
            project_hint: to_scan
                .filter(|_| installation.scope == Scope::User)
                .and_then(Skill::project_hint)
                .map(String::from),
            digest: Some(snapshot.digest()),
            cost: skill.cost(&folder_name),
            name,
            ..Summary::default()
        };
        summary.note_disk_details(snapshot);
        ScanResult {
            summary: Arc::new(summary),
            report: Arc::new(report.unwrap_or_default()),
        }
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
        let snapshot = match (&entry.proposed, entry.status, entry.digest()) {
            (Some(proposed), ..) => return Ok(proposed.result.clone()),
            (_, _, None) => Snapshot::default(),
            (_, Status::Missing | Status::Disabled, Some(digest)) => self.store.snapshot(digest)?,
            (_, Status::Config, _) => mcp_configs::read(entry.path()),
            _ => tree::read(entry.path(), Links::ReadThrough),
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

/// Reads a skill that has been found.
pub fn entry(
    workspace: &Workspace,
    ledger: &Ledger,
    cache: &Cache,
    found: &Entry,
    depth: Depth,
) -> Entry {
    let installation = &found.installation;
    let snapshot = tree::read(&installation.location.path, Links::ReadThrough);
    let identity = lineage::identify(workspace, ledger, &installation.location.path);
    let lineage = ledger.lineage(&identity.lineage);
    let has_state = !lineage.state.is_empty() && lineage.level_of(snapshot.digest()).is_none();
    // State files skip review only if they have no new high finding, so they must be scanned.
    let mut scanned = match has_state || depth == Depth::Findings {
        true => scan_cache::get_or_scan(workspace, cache, &snapshot, installation),
        false => workspace.summarise(&snapshot, installation, depth),
    };
    if has_state {
        state_files::compare_with_trusted(
            workspace,
            lineage,
            installation,
            &snapshot,
            &mut scanned,
        );
    }
    if !lineage.state.is_empty() {
        let fingerprint = ReviewFingerprint::of(&snapshot, &lineage.state, &scanned.report);
        Arc::make_mut(&mut scanned.summary).fingerprint = Some(Arc::new(fingerprint));
    }
    cross_skill::carry_over(&found.report, &mut scanned.report);
    let mut entry = found.with_scan_result(scanned, identity, ledger);
    if entry.status == Status::Changed {
        entry.compare_with_checkout(workspace, ledger);
    }
    entry
}
