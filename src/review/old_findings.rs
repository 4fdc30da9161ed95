//! Tells the findings that a change brings in from those that the trusted version had already.

use serde::{Deserialize, Serialize};

use crate::item::ItemKind;
use crate::scan::{Finding, Report, Severity};
use crate::snapshot::Hash;

/// A version's findings, as hashes, since a config's findings may quote a secret.
#[derive(Serialize, Deserialize)]
pub struct OldFindings(Vec<(Hash, Severity)>);

impl OldFindings {
    pub fn of(report: &Report, kind: ItemKind) -> OldFindings {
        OldFindings(
            report
                .findings
                .iter()
                .map(|finding| key(finding, kind))
                .collect(),
        )
    }

    /// For a version that nobody approved, whose alarms nobody has answered.
    pub fn without_alarms(mut self) -> OldFindings {
        self.0.retain(|(_, severity)| *severity < Severity::High);
        self
    }

    /// Each old finding accounts for one, so a second copy of a flagged line is new.
    pub fn mark_in(self, report: &mut Report, kind: ItemKind) {
        let mut left = std::collections::BTreeMap::<_, usize>::new();
        self.0
            .into_iter()
            .for_each(|old| *left.entry(old).or_default() += 1);
        for finding in &mut report.findings {
            let count = left.entry(key(finding, kind)).or_default();
            finding.is_old = *count > 0;
            *count = count.saturating_sub(1);
        }
    }
}

fn key(finding: &Finding, kind: ItemKind) -> (Hash, Severity) {
    (
        Hash::of(finding.identity_in(kind).as_bytes()),
        finding.severity,
    )
}
