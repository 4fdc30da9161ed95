//! Tells whether a skill is still what was reviewed, though it goes on writing its own state files.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::item;
use crate::scan::{Report, Severity};
use crate::snapshot::{self, Digest, Snapshot};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReviewFingerprint {
    pub state: Vec<String>,
    /// The digest of everything but the state.
    pub(super) digest: Digest,
    /// The ids of the high findings.
    high_findings: BTreeSet<String>,
}

impl ReviewFingerprint {
    pub fn of(snapshot: &Snapshot, state: &[String], report: &Report) -> ReviewFingerprint {
        let mut entries = snapshot.entries().clone();
        // Some clients load a SKILL.md at any depth, so it never counts as state.
        entries.retain(|path, _| {
            !snapshot::is_within_any(path, state) || item::is_main_file(snapshot::base_name(path))
        });
        let findings = report.findings.iter();
        let high_findings = findings.filter(|finding| finding.is_open_threat(Severity::High));
        ReviewFingerprint {
            state: state.into(),
            digest: Snapshot::new(entries).digest(),
            high_findings: high_findings.map(|finding| finding.id.clone()).collect(),
        }
    }

    /// Whether `now` differs only in its state, and has no new high finding.
    pub fn covers(&self, now: &ReviewFingerprint) -> bool {
        (&self.state, self.digest) == (&now.state, now.digest)
            && now.high_findings.is_subset(&self.high_findings)
    }
}
