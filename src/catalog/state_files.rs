//! State files, such as logs, that a skill writes into itself. Changes to them need no review
//! unless they bring a new high finding.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::{Installation, ScanResult, Workspace};
use crate::item;
use crate::scan::Severity;
use crate::snapshot::{self, Snapshot, archive};
use crate::store::Lineage;

/// Records in `scanned` which trusted version the skill equals apart from its state, and which
/// state files need review.
pub fn compare_with_trusted(
    workspace: &Workspace,
    lineage: &Lineage,
    state: &[String],
    installation: &Installation,
    snapshot: &Snapshot,
    scanned: &mut ScanResult,
) {
    let summary = Arc::make_mut(&mut scanned.summary);
    let rest = snapshot.without(state).digest();
    let stored = |digest| workspace.store.snapshot(digest).ok();
    let same = lineage
        .trusted
        .iter()
        .rev()
        .filter_map(|trusted| stored(trusted.0))
        .find(|trusted| trusted.without(state).digest() == rest);
    // If reading stopped at a size limit, unseen files may have changed.
    summary.same_but_for_state = same
        .as_ref()
        .map(Snapshot::digest)
        .filter(|_| snapshot.disk.limit.is_none());

    let mut alarms: Vec<_> = scanned
        .report
        .findings
        .iter()
        .filter(|finding| finding.is_open_threat(Severity::High))
        .collect();
    alarms.retain(|finding| {
        snapshot::is_within_any(archive::outermost(&finding.file), state)
            && !lineage.accepted.contains_key(&finding.id)
    });
    // Some clients load a SKILL.md at any depth, so it never counts as state.
    let is_instructions = |path: &String| {
        item::is_main_file(snapshot::base_name(path)) && snapshot::is_within_any(path, state)
    };
    let nested: Vec<_> = snapshot
        .entries()
        .iter()
        .filter(|(path, _)| is_instructions(path))
        .collect();
    if alarms.is_empty() && nested.is_empty() {
        return;
    }
    let trusted = same
        .or_else(|| stored(lineage.latest()?))
        .unwrap_or_default();
    let known: HashSet<String> = workspace
        .scan(&trusted, installation)
        .findings
        .into_iter()
        .map(|finding| finding.id)
        .collect();
    let fresh = alarms
        .iter()
        .filter(|finding| !known.contains(&finding.id))
        .map(|finding| archive::outermost(&finding.file).to_owned());
    let changed = nested
        .into_iter()
        .filter(|(path, entry)| trusted.entries().get(*path) != Some(entry))
        .map(|(path, _)| path.clone());
    summary.alarming_state = fresh
        .chain(changed)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
}
