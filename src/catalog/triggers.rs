//! What the ranking says of each skill: its nearest rival, and how its example requests come out.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use rayon::prelude::*;

use super::ranking::{self, Ranking};
use super::{Entry, Installation};
use crate::item::examples::Trial;

/// From this percentage up, two skills are rivals.
pub const OVERLAP_PERCENT: usize = 32;
/// No client lists more skills than this, and each is ranked against all the others.
const MAX_SKILLS_FOR_RIVALS: usize = 2000;

#[derive(Default, Clone, PartialEq, Eq)]
pub struct Standing {
    pub rival: Option<(Arc<Installation>, usize)>,
    pub trials: Arc<[Trial]>,
}

/// Remembers its results, since most saves change no description.
#[derive(Default)]
pub struct Triggers {
    hasher: RandomState,
    inputs: u64,
    by_id: HashMap<String, Standing>,
}

impl Triggers {
    pub fn update(
        &mut self,
        entries: &[&Entry],
        compete: fn(&Installation, &Installation) -> bool,
    ) {
        let finds_rivals = entries.len() <= MAX_SKILLS_FOR_RIVALS;
        if !finds_rivals
            && entries
                .iter()
                .all(|entry| entry.summary.examples.is_empty())
        {
            return *self = Triggers::default();
        }
        let offered = entries.iter().filter(|entry| ranking::is_offered(entry));
        let input = |entry: &&Entry| {
            (
                entry.id.clone(),
                ranking::text_of(entry),
                format!("{:?}", entry.summary.examples),
            )
        };
        let inputs = self.hasher.hash_one(offered.map(input).collect::<Vec<_>>());
        if std::mem::replace(&mut self.inputs, inputs) == inputs {
            return;
        }
        let ranking = Ranking::of(entries.iter().copied());
        let standing = |(index, entry): (usize, &Entry)| {
            // A draft is compared with whatever is installed. A namesake has a finding of its own.
            let is_draft = !entry.installation.is_loaded_here;
            let competes = |other: &Entry| {
                other.name() != entry.name()
                    && (compete(&entry.installation, &other.installation)
                        || (is_draft && other.installation.is_loaded_here))
            };
            let rival = finds_rivals
                .then(|| ranking.rival(index, competes))
                .flatten();
            let rival = rival.filter(|(_, percent)| *percent >= OVERLAP_PERCENT);
            let standing = Standing {
                rival: rival.map(|(other, percent)| (other.installation.clone(), percent)),
                trials: ranking.trials(entry).into(),
            };
            (entry.id.clone(), standing)
        };
        let scanned = ranking
            .skills
            .par_iter()
            .enumerate()
            .filter(|(_, entry)| entry.report.coverage.files_scanned > 0);
        self.by_id = scanned.map(standing).collect();
    }

    pub fn of(&self, entry: &Entry) -> Standing {
        self.by_id.get(&entry.id).cloned().unwrap_or_default()
    }
}
