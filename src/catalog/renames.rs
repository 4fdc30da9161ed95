//! Pairs a new item with the trusted one that it came from: a missing one that was renamed, or one
//! that it nearly copies.

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;

use super::similarity::Sketch;
use super::{Entry, Status, Workspace};
use crate::error::{Code, Result};
use crate::item::{ItemKind, Skill};

/// In percent of the body's word trigrams.
const MIN_SIMILARITY: usize = 50;
/// Past this many pairs of missing and new items, only exact copies are paired.
const MAX_PAIRS: usize = 1_000_000;

/// Makes each renamed item wait in the place of its missing self.
pub fn pair(workspace: &Workspace, entries: &mut [Entry]) {
    // A plugin's items are read as a group, whose diff pairs up their files.
    let candidates = |status| -> Vec<usize> {
        let can_pair = |entry: &Entry| {
            entry.status == status && entry.plugin().is_none() && entry.kind() != ItemKind::Config
        };
        (0..entries.len())
            .filter(|index| can_pair(&entries[*index]))
            .collect()
    };
    let missing = candidates(Status::Missing);
    if missing.is_empty() {
        return;
    }
    let new = candidates(Status::New);
    let compares_text = missing.len() * new.len() <= MAX_PAIRS;
    let sketched = |index: &usize| {
        (
            *index,
            compares_text
                .then(|| sketch_of(workspace, &entries[*index]))
                .flatten(),
        )
    };
    let [missing, new] =
        [missing, new].map(|side| side.par_iter().map(sketched).collect::<Vec<_>>());
    let best_for = |(gone, sketch): &(usize, Option<Sketch>)| {
        let pairs = new.iter().filter_map(|(arrived, its_sketch)| {
            let (old, new) = (&entries[*gone], &entries[*arrived]);
            let similarity = similarity((old, sketch.as_ref()), (new, its_sketch.as_ref()))?;
            Some((
                Reverse((similarity, old.name() == new.name())),
                *gone,
                *arrived,
            ))
        });
        pairs.min()
    };
    let mut pairs: Vec<_> = missing.par_iter().filter_map(best_for).collect();
    pairs.sort();
    for (_, gone, arrived) in pairs {
        if entries[arrived].compared_with.is_none() {
            entries[arrived].compared_with = Some(Arc::new(entries[gone].clone()));
            entries[gone].was_renamed = true;
        }
    }
}

/// The trusted skill that a new one is most like, and how alike they are in percent.
pub fn nearest_trusted<'e>(entry: &Entry, entries: &'e [Entry]) -> Option<(&'e Entry, usize)> {
    let is_new = matches!(entry.status, Status::New | Status::Proposed) && entry.trusted.is_none();
    let own = entry
        .summary
        .features
        .body
        .as_ref()
        .filter(|_| is_new && entry.compared_with.is_none())?;
    let trusted = entries
        .iter()
        .filter(|other| matches!(other.status, Status::Approved | Status::Baseline));
    let alike = trusted.filter_map(|other| {
        Some((
            other,
            similarity(
                (entry, Some(own)),
                (other, other.summary.features.body.as_ref()),
            )?,
        ))
    });
    alike.max_by_key(|(_, similarity)| *similarity)
}

/// `entry`, to be compared with the trusted version of `other`.
pub fn read_against(entry: &Entry, other: &Entry) -> Result<Entry> {
    if entry.trusted.is_some() || entry.is_group() || entry.renamed_from().is_some() {
        return Err(Code::Usage.because(format!(
            "{} is not a new item, so it is compared with its own past",
            entry.name()
        )));
    }
    if other.trusted.is_none() || other.status == Status::Missing {
        return Err(Code::Usage.because(format!(
            "{} is not installed and trusted; name an item that is",
            other.name()
        )));
    }
    Ok(Entry {
        compared_with: Some(Arc::new(other.clone())),
        ..entry.clone()
    })
}

/// A listing that was not scanned has no sketches.
fn sketch_of(workspace: &Workspace, entry: &Entry) -> Option<Sketch> {
    entry.summary.features.body.clone().or_else(|| {
        let snapshot = workspace.snapshot_of(entry).ok()?;
        Sketch::of_body(Skill::parse_item(&snapshot, entry.kind()).body())
    })
}

/// Above 100 for the same bytes, and `None` for too little alike.
fn similarity(one: (&Entry, Option<&Sketch>), other: (&Entry, Option<&Sketch>)) -> Option<usize> {
    match one.1.zip(other.1) {
        _ if one.0.kind() != other.0.kind() => None,
        _ if one.0.digest() == other.0.digest() => Some(101),
        sketches => sketches
            .map(|(one, other)| one.similarity(other))
            .filter(|share| *share >= MIN_SIMILARITY),
    }
}
