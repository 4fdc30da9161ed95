//! Derives the status of a skill on disk from its digest and the ledger. No status is stored.

use std::sync::Arc;

use super::{Entry, ScanResult, Status, Workspace, lineage};
use crate::item::ItemKind;
use crate::item::origin::{Origin, Recorder};
use crate::scan::Finding;
use crate::store::Ledger;
use crate::store::records::{Identity, Level};

impl Entry {
    /// Adds what the ledger knows about this skill and these bytes.
    pub fn with_ledger(self, workspace: &Workspace, ledger: &Ledger) -> Entry {
        let identity = lineage::identify(workspace, ledger, self.location());
        self.with_identity(identity, ledger)
    }

    fn with_identity(mut self, identity: Identity, ledger: &Ledger) -> Entry {
        let lineage = ledger.lineage(&identity.lineage);
        self.identity = Arc::new(identity);
        self.trusted = lineage.latest();
        let last_plugin = lineage
            .locations
            .last()
            .and_then(|last| last.plugin.as_ref());
        self.trusted_version = last_plugin.and_then(|plugin| plugin.version.clone());
        self.state = [&lineage.state[..], &self.summary.editor_files].concat();
        self.paired_until = lineage
            .pairing_end()
            .filter(|_| self.status != Status::Proposed);
        self.set_origin(
            self.recorded_origin(lineage.origin.as_ref()),
            lineage.origin.as_ref(),
        );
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

    /// An installer's record outside any checkout wins, then skillvet's own, and then any claim.
    fn recorded_origin(&self, trusted: Option<&Arc<Origin>>) -> Option<Arc<Origin>> {
        let outside = self.installation.origin.as_ref();
        let own = trusted.filter(|origin| origin.recorder == Recorder::Skillvet);
        let sure = outside.filter(|origin| !origin.is_claim).or(own);
        sure.or(outside)
            .or(self.summary.claimed_origin.as_ref())
            .cloned()
    }

    /// Takes over what is known of `trusted` if that is the same place, and else notes the change.
    pub fn set_origin(&mut self, found: Option<Arc<Origin>>, trusted: Option<&Arc<Origin>>) {
        (self.origin, self.former_origin) = match (found, trusted) {
            (Some(found), Some(trusted)) if !found.is_same_place(trusted) => {
                (Some(found), Some(trusted.clone()))
            }
            (Some(found), Some(trusted)) if found != *trusted => {
                let is_confirmed = !trusted.is_claim
                    && (&found.url, &found.revision) == (&trusted.url, &trusted.revision);
                let commit = found.commit.clone().or(trusted.commit.clone());
                let is_claim = found.is_claim && !is_confirmed;
                (
                    Some(Arc::new(Origin {
                        commit,
                        is_claim,
                        ..Origin::clone(&found)
                    })),
                    None,
                )
            }
            (found, _) => (found, None),
        };
    }

    /// The entry for this skill, given that `scanned` is what is on disk.
    pub(super) fn with_scan_result(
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

        let mut entry = Entry::new(self.installation.clone(), Status::New, scanned)
            .with_identity(identity, ledger);
        entry.id.clone_from(&self.id);
        entry.status = match (trust, entry.trusted) {
            (Some((_, Level::Approved)), _) => Status::Approved,
            (Some((_, Level::Baseline)), _) => Status::Baseline,
            (None, Some(_)) => Status::Changed,
            (None, None) => Status::New,
        };
        entry.is_newly_covered = entry.status == Status::New
            && entry.kind() != ItemKind::Skill
            && ledger.predates_coverage(entry.summary.modified);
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
