//! Tracks what each save did to a skill: which lines changed, and which findings came and went.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, RandomState};

use super::{Entry, Workspace};
use crate::diff::hunks;
use crate::scan::Finding;
use crate::snapshot::{Hash, Snapshot};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Added,
    Changed,
    Removed,
}

#[derive(Debug, Clone)]
pub struct Save {
    pub kind: Kind,
    pub entry: Entry,
    /// Each file that differs, with its new or changed line numbers, or `None` if it was removed.
    pub files: BTreeMap<String, Option<Vec<usize>>>,
    pub fixed: Vec<Finding>,
    pub new: Vec<Finding>,
}

impl Save {
    /// "2 fixed, 1 new".
    pub fn tally(&self) -> String {
        let count = |findings: &[Finding]| findings.iter().filter(|one| !one.is_minor()).count();
        match (count(&self.fixed), count(&self.new)) {
            _ if self.kind == Kind::Removed => "removed".into(),
            (0, 0) if self.entry.report.open_findings().all(Finding::is_minor) => {
                "no findings".into()
            }
            (0, 0) => "findings unchanged".into(),
            (fixed, 0) => format!("{fixed} fixed"),
            (0, new) => format!("{new} new"),
            (fixed, new) => format!("{fixed} fixed, {new} new"),
        }
    }
}

/// A file's hash and executable bit, and a hash for each line: enough to tell what changed later.
type Fingerprint = (Hash, bool, Vec<u32>);

#[derive(Default)]
pub struct SaveTracker {
    hasher: RandomState,
    known: HashMap<String, (Entry, BTreeMap<String, Fingerprint>)>,
}

impl SaveTracker {
    /// The saves since the last call, the latest last. At first every skill counts as added.
    pub fn catch_up(&mut self, workspace: &Workspace, entries: &[Entry]) -> Vec<Save> {
        let present: HashMap<&String, &Entry> = entries
            .iter()
            .filter(|entry| entry.status.is_on_disk())
            .map(|entry| (&entry.id, entry))
            .collect();
        let gone = self.known.extract_if(|id, _| !present.contains_key(id));
        let mut saves: Vec<Save> = gone.map(|(_, (entry, _))| removal(entry)).collect();
        for entry in present.into_values() {
            match self.known.get_mut(&entry.id) {
                // Its findings may have changed because of another skill, which is not a save of
                // this one.
                Some((known, _)) if known.digest() == entry.digest() => *known = entry.clone(),
                // If it has changed again already, the next call reports both saves as one.
                _ => {
                    if let Ok(snapshot) = workspace.snapshot_of(entry) {
                        let save =
                            self.record_save(entry, &snapshot.without(&entry.summary.editor_files));
                        let is_editors_own = save.kind == Kind::Changed
                            && save.files.is_empty()
                            && save.new.is_empty()
                            && save.fixed.is_empty();
                        saves.extend((!is_editors_own).then_some(save));
                    }
                }
            }
        }
        saves.sort_by_key(|save| {
            (
                save.kind != Kind::Removed,
                save.entry.summary.modified,
                save.entry.path().to_owned(),
            )
        });
        saves
    }

    fn record_save(&mut self, entry: &Entry, snapshot: &Snapshot) -> Save {
        let (before, mut old) = self.known.remove(&entry.id).unzip();
        let mut fingerprints = BTreeMap::new();
        let mut files = BTreeMap::new();
        for (path, file) in snapshot.files() {
            let fingerprint = match old.as_mut().and_then(|old| old.remove(path)) {
                Some(same) if (same.0, same.1) == (file.hash, file.executable) => same,
                earlier => {
                    let text = file.text().unwrap_or_default();
                    let lines: Vec<u32> = text
                        .lines()
                        .map(|line| self.hasher.hash_one(line) as u32)
                        .collect();
                    let old_lines = earlier.map_or(Vec::new(), |(_, _, lines)| lines);
                    files.insert(path.to_owned(), Some(changed_lines(&old_lines, &lines)));
                    (file.hash, file.executable, lines)
                }
            };
            fingerprints.insert(path.to_owned(), fingerprint);
        }
        files.extend(old.into_iter().flatten().map(|(path, _)| (path, None)));
        self.known
            .insert(entry.id.clone(), (entry.clone(), fingerprints));

        let now: Vec<&Finding> = entry.report.open_findings().collect();
        let earlier: Vec<&Finding> = before
            .iter()
            .flat_map(|before| before.report.open_findings())
            .collect();
        Save {
            kind: if before.is_some() {
                Kind::Changed
            } else {
                Kind::Added
            },
            entry: entry.clone(),
            files,
            fixed: findings_not_in(&earlier, &now),
            new: findings_not_in(&now, &earlier),
        }
    }
}

fn removal(entry: Entry) -> Save {
    Save {
        kind: Kind::Removed,
        entry,
        files: BTreeMap::new(),
        fixed: Vec::new(),
        new: Vec::new(),
    }
}

/// The numbers of the changed lines. A deletion counts as a change to the line after it.
fn changed_lines(old: &[u32], new: &[u32]) -> Vec<usize> {
    let hunks = hunks::between_sequences(old, new).into_iter();
    hunks
        .map(|hunk| hunk.new)
        .flat_map(|range| range.start + 1..=range.end.max(range.start + 1).min(new.len()))
        .collect()
}

/// The findings in `these` that are not in `those`. A finding whose line was reworded counts as the
/// same, if its rule still fires in that file.
fn findings_not_in(these: &[&Finding], those: &[&Finding]) -> Vec<Finding> {
    let is_in =
        |list: &[&Finding], finding: &Finding| list.iter().any(|other| other.id == finding.id);
    let mut reworded: Vec<&Finding> = those
        .iter()
        .copied()
        .filter(|one| !is_in(these, one))
        .collect();
    let mut has_no_match = |finding: &Finding| {
        let same = reworded
            .iter()
            .position(|other| (&other.rule, &other.file) == (&finding.rule, &finding.file));
        same.map(|index| reworded.remove(index)).is_none()
    };
    let lone = these
        .iter()
        .filter(|one| !is_in(those, one) && has_no_match(one));
    lone.map(|one| (*one).clone()).collect()
}
