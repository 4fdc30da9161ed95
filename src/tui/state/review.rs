//! The diff on screen, in the queue or the history, and how much of it has been seen.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use regex::Regex;

use super::pager::Pager;
use crate::catalog::Entry;
use crate::diff::FileChange;
use crate::review::change::Change;
use crate::scan::Finding;
use crate::snapshot::{self, Digest, Hash};
use crate::tree;
use crate::tui::doc::diff::colour::Sides;
use crate::tui::doc::diff::{self, Arrangement, Spot};
use crate::tui::doc::{Doc, Text};
use crate::tui::theme::Theme;

/// A queue item, with everything that makes its diff what it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    pub id: String,
    pub name: String,
    digest: Option<Digest>,
    trusted: Option<Digest>,
    is_on_disk: bool,
    /// What a proposal would replace, where that is not simply what it started from.
    replaces: Option<Digest>,
}

impl Version {
    pub fn of(entry: &Entry) -> Version {
        let proposed = entry.proposed.as_ref();
        Version {
            id: entry.id.clone(),
            name: entry.name().into(),
            digest: entry.digest_without_state(),
            trusted: entry.trusted,
            is_on_disk: entry.on_disk().is_some(),
            replaces: proposed
                .filter(|proposed| proposed.is_merged || proposed.proposal.is_removal())
                .and_then(|proposed| proposed.on_disk),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    Item(Version),
    /// A decision, compared with a marked version or else with what came before it.
    Decision {
        id: i64,
        lineage: Option<String>,
        base: Option<Digest>,
    },
}

impl Subject {
    fn is_same_thing(&self, other: &Subject) -> bool {
        match (self, other) {
            (Subject::Item(one), Subject::Item(other)) => one.id == other.id,
            _ => self == other,
        }
    }
}

/// A subject, with whatever else changes how it is drawn.
#[derive(Debug, Clone, PartialEq)]
pub struct ReviewKey {
    pub subject: Subject,
    /// With its state, since a write there can fail a comparison that is under way.
    pub on_disk: Option<Digest>,
    pub last_decision: i64,
    /// Some findings depend on other skills.
    pub finding_ids: Vec<String>,
    pub is_light: bool,
}

#[derive(Clone)]
pub struct Compared {
    pub subject: Subject,
    pub title: String,
    pub change: Arc<Change>,
    pub sides: Arc<Vec<Sides>>,
    /// In the default arrangement, built off the UI thread.
    pub built: (Arc<Doc>, Arc<Vec<Spot>>),
}

pub fn build(
    change: &Change,
    sides: &[Sides],
    arrangement: &Arrangement,
    theme: &Theme,
) -> (Arc<Doc>, Arc<Vec<Spot>>) {
    let (doc, spots) = diff::build(change, sides, arrangement, theme);
    (Arc::new(doc), Arc::new(spots))
}

/// What has been on screen, by content, so that an edit is unread again and the rest is not.
#[derive(Default)]
pub struct Seen {
    /// Changed lines, by whether they are on the new side.
    lines: HashMap<FileVersion, HashSet<(bool, usize)>>,
    /// Files that were read to the end in the viewer.
    pub whole_files: HashSet<Hash>,
}

/// A path with both sides of its change.
type FileVersion = (String, Side, Side);
/// A link's target, and a file's content and executable bit.
type Side = (Option<String>, Option<(Hash, bool)>);

fn side(entry: &Option<snapshot::Entry>) -> Side {
    let Some(entry) = entry else {
        return Side::default();
    };
    let file = entry.file.as_ref();
    (
        entry.link.clone(),
        file.map(|file| (file.hash, file.executable)),
    )
}

fn version_of(file: &FileChange) -> FileVersion {
    (file.path.clone(), side(&file.old), side(&file.new))
}

impl Seen {
    /// A removed file is read once its removal is.
    pub fn has_read(&self, file: &FileChange) -> bool {
        let version = version_of(file);
        let needed = if file.new.is_some() {
            file.lines_added() + file.lines_removed()
        } else {
            0
        };
        let shown = self.lines.get(&version);
        // The viewer shows what a link leads to, and not where.
        let was_viewed =
            matches!(version.2, (None, Some((hash, _))) if self.whole_files.contains(&hash));
        was_viewed || shown.is_some_and(|lines| lines.len() >= needed)
    }

    pub fn unread<'c>(&self, change: &'c Change) -> Vec<&'c str> {
        change
            .files
            .iter()
            .filter(|file| !self.has_read(file))
            .map(|file| file.path.as_str())
            .collect()
    }
}

#[derive(Default)]
pub struct Review {
    pub requested: Option<ReviewKey>,
    pub compared: Option<Compared>,
    pub arrangement: Arrangement,
    pub pager: Pager,
    spots: Arc<Vec<Spot>>,
}

impl Review {
    /// Of the queue item whose diff this is.
    pub fn version(&self) -> Option<&Version> {
        match &self.compared.as_ref()?.subject {
            Subject::Item(version) => Some(version),
            Subject::Decision { .. } => None,
        }
    }

    pub fn show(&mut self, compared: Compared, theme: &Theme) {
        let before = self.compared.as_ref().map(|shown| &shown.subject);
        if !before.is_some_and(|before| before.is_same_thing(&compared.subject)) {
            self.pager = Pager::default();
        }
        if before != Some(&compared.subject) {
            self.arrangement = Arrangement {
                is_side_by_side: self.arrangement.is_side_by_side,
                ..Arrangement::default()
            };
        }
        self.compared = Some(compared);
        self.rebuild(theme);
    }

    pub fn rebuild(&mut self, theme: &Theme) {
        let Some(compared) = &self.compared else {
            return;
        };
        let (doc, spots) = match self.arrangement == Arrangement::default() {
            true => compared.built.clone(),
            false => build(&compared.change, &compared.sides, &self.arrangement, theme),
        };
        self.pager.replace(doc);
        self.spots = spots;
    }

    /// Opens the folds that hide a match, so that a search misses nothing.
    pub fn unfold_matches(&mut self, pattern: &Regex, theme: &Theme) {
        let Some(Compared { change, sides, .. }) = &self.compared else {
            return;
        };
        let is_match = |line: &Text| pattern.is_match(&line.content());
        let holds_match =
            |file: usize| sides[file].old.iter().chain(&sides[file].new).any(is_match);
        let path_of = |file: usize| change.files[file].path.clone();
        let before = self.arrangement.clone();
        let Arrangement {
            unfolded, revealed, ..
        } = &mut self.arrangement;
        for spot in self.spots.iter() {
            match spot {
                Spot::Gap(file, lines) => {
                    let matching =
                        (lines.clone()).filter(|line| is_match(&sides[*file].new[*line]));
                    revealed.extend(matching.map(|line| (path_of(*file), line..line + 1)));
                }
                Spot::Folded(file) if holds_match(*file) => _ = unfolded.insert(path_of(*file)),
                Spot::Dependencies(folder) => {
                    let is_inside = |file: &usize| {
                        tree::dependency_folder(&change.files[*file].path) == Some(folder)
                    };
                    let files = (0..sides.len()).filter(is_inside);
                    for file in files.filter(|file| holds_match(*file)) {
                        unfolded.extend([folder.clone(), path_of(file)]);
                    }
                }
                _ => {}
            }
        }
        if self.arrangement != before {
            self.rebuild(theme);
        }
    }

    pub fn spot_at(&self, row: usize) -> &Spot {
        let block = self.pager.block_at(row);
        block.map_or(&Spot::Other, |block| &self.spots[block])
    }

    pub fn spot(&self) -> &Spot {
        self.spot_at(self.pager.scroll.cursor)
    }

    pub fn file(&self) -> Option<&FileChange> {
        self.compared
            .as_ref()?
            .change
            .files
            .get(self.spot().file()?)
    }

    pub fn finding(&self) -> Option<&Finding> {
        let Spot::Finding(_, index) = self.spot() else {
            return None;
        };
        self.compared.as_ref()?.change.report.findings.get(*index)
    }

    /// Jumps to the next block that is wanted, given it and the block before it.
    pub fn seek(&mut self, is_forward: bool, is_wanted: impl Fn(&Spot, &[Spot]) -> bool) -> bool {
        let spots = &self.spots;
        self.pager.seek(is_forward, |pager, row| {
            let block = pager.block_at(row).filter(|_| pager.starts_block(row));
            block.is_some_and(|block| is_wanted(&spots[block], &spots[..block]))
        })
    }

    pub fn note_seen(&mut self, seen: &mut Seen) {
        let Some(compared) = &self.compared else {
            return;
        };
        for block in self.pager.note_shown() {
            let spot = &self.spots[block];
            let Some(file) = spot.file() else { continue };
            let lines = seen
                .lines
                .entry(version_of(&compared.change.files[file]))
                .or_default();
            if let Spot::Line {
                hunk: Some(_),
                old,
                new,
                ..
            } = spot
            {
                lines.extend(
                    old.map(|old| (false, old))
                        .into_iter()
                        .chain(new.map(|new| (true, new))),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::{Entries, Snapshot};

    fn new_link_to(target: &str) -> FileChange {
        let link = snapshot::Entry {
            link: Some(target.into()),
            ..snapshot::Entry::default()
        };
        let new = Snapshot::new(Entries::from([("data".into(), link)]));
        crate::diff::between(&Snapshot::default(), &new).remove(0)
    }

    #[test]
    fn a_link_that_leads_elsewhere_is_unread_again() {
        let mut seen = Seen::default();
        let shown = new_link_to("notes");
        seen.lines.insert(version_of(&shown), HashSet::new());
        assert!(seen.has_read(&shown));
        assert!(!seen.has_read(&new_link_to("../keys")));
    }
}
