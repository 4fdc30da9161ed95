//! One item's change: its two versions, the files that differ, and which findings are new.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::old_findings::OldFindings;
use super::{COMMENT, Fact, Place, repeats};
use crate::catalog::{Entry, Installation, Workspace};
use crate::diff::{self, FileChange, Fold};
use crate::error::Result;
use crate::item::ItemKind;
use crate::scan::{Capabilities, Report};
use crate::snapshot::{Digest, Entries, Snapshot};
use crate::store::Ledger;

const MANY_LINES: usize = 20_000;

#[derive(Debug, Clone, Default)]
pub struct Change {
    pub kind: ItemKind,
    pub old: Arc<Snapshot>,
    pub new: Arc<Snapshot>,
    pub files: Vec<FileChange>,
    /// The scan of the new version.
    pub report: Arc<Report>,
    pub old_capabilities: Capabilities,
    /// The paths of the old files that were trusted without being read.
    never_read: HashSet<String>,
    /// What is said above the diff. `brief` fills it in.
    pub facts: Vec<Fact>,
}

impl Change {
    /// What approving an entry would trust, against what is trusted now.
    pub fn of(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Change> {
        let compute = || Change::compute(workspace, ledger, entry);
        // The allocator keeps freed memory by thread, and the scan has left plenty in the pool's.
        match entry.summary.lines > MANY_LINES {
            true => rayon::scope(|_| compute()),
            false => compute(),
        }
    }

    fn compute(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Change> {
        let (mut old, mut new, mut before) = (Entries::new(), Entries::new(), Report::default());
        let mut never_read = HashSet::new();
        let scanned = entry.items().par_iter().map(|item| {
            let (old, new) = workspace.versions_to_compare(item)?;
            Ok((
                item,
                scan_unless_empty(workspace, &old, &item.installation),
                old,
                new,
            ))
        });
        for (item, its_report, its_old, its_new) in scanned.collect::<Result<Vec<_>>>()? {
            let folder = entry.folder_of(item);
            before.add_part(&folder, &its_report);
            let source = item.compared_with.as_deref().unwrap_or(item);
            if ledger.lineage(&source.identity.lineage).has_unread_text() {
                never_read.extend(its_old.placed_in(&folder).map(|(path, _)| path));
            }
            old.extend(its_old.placed_in(&folder));
            new.extend(its_new.placed_in(&folder));
        }
        let versions = [old, new].map(Snapshot::new);
        let mut change =
            Change::compare(entry.kind(), versions, before, Report::clone(&entry.report));
        change.never_read = never_read;
        repeats::fold_approved(workspace, ledger, entry, &mut change.files);
        Ok(change)
    }

    /// Two stored versions; `None` is no version at all.
    pub fn between(
        workspace: &Workspace,
        installation: &Installation,
        old: Option<Digest>,
        new: Option<Digest>,
    ) -> Result<Change> {
        let stored = |digest: Option<Digest>| match digest {
            Some(digest) => workspace.store.snapshot(digest),
            None => Ok(Snapshot::default()),
        };
        let (old, new) = (stored(old)?, stored(new)?);
        let [before, report] =
            [&old, &new].map(|version| scan_unless_empty(workspace, version, installation));
        Ok(Change::compare(
            installation.location.kind,
            [old, new],
            before,
            report,
        ))
    }

    fn compare(
        kind: ItemKind,
        [old, new]: [Snapshot; 2],
        before: Report,
        mut report: Report,
    ) -> Change {
        OldFindings::of(&before, kind).mark_in(&mut report, kind);
        Change {
            kind,
            files: diff::between(&old, &new),
            old: Arc::new(old),
            new: Arc::new(new),
            report: Arc::new(report),
            old_capabilities: before.capabilities,
            ..Change::default()
        }
    }

    pub fn is_new_skill(&self) -> bool {
        self.old.entries().is_empty()
    }

    pub fn lines_to_read(&self) -> usize {
        self.files.iter().map(FileChange::lines_to_read).sum()
    }

    pub fn was_never_read(&self, old_path: &str) -> bool {
        self.never_read.contains(old_path)
    }

    pub fn describe(&self, fold: &Fold) -> String {
        fold.phrase(|path| self.was_never_read(path))
    }

    /// The comments of an earlier round that belong under a line, each with its index in the brief.
    pub fn comments_at(
        &self,
        path: &str,
        line: Option<usize>,
    ) -> impl Iterator<Item = (usize, &Fact)> {
        let is_here = move |place: &Place| place.file == path && place.line == line;
        let facts = self.facts.iter().enumerate();
        facts.filter(move |(_, fact)| {
            fact.label == COMMENT && fact.place.as_ref().is_some_and(is_here)
        })
    }

    /// The lines of a file that the brief or a new finding points at, which are never folded.
    pub fn important_lines(&self, path: &str) -> Vec<std::ops::Range<usize>> {
        let places = self.facts.iter().filter_map(|fact| fact.place.as_ref());
        let places = places.map(|place| (place.file.as_str(), place.line));
        let findings = self.report.findings.iter();
        let findings = findings
            .filter(|finding| finding.is_new() && finding.severity > crate::scan::Severity::Info);
        let here = places
            .chain(findings.map(|finding| finding.place_in_skill()))
            .filter(|(file, _)| *file == path);
        here.filter_map(|(_, line)| Some(line?.checked_sub(1)?..line?))
            .collect()
    }
}

pub(super) fn scan_unless_empty(
    workspace: &Workspace,
    snapshot: &Snapshot,
    installation: &Installation,
) -> Report {
    if snapshot.entries().is_empty() {
        Report::default()
    } else {
        workspace.scan(snapshot, installation)
    }
}
