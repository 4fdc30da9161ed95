//! Finds similar skills without comparing every pair, by MinHash and banding.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::item::Skill;
use crate::text::terms;

const HASHES: usize = 48;
/// Two sketches are compared if they agree on all the hashes of some band.
const BAND: usize = 3;
/// A sketch is compared with only this many others in each band, so a thousand clones stay cheap.
const MAX_COMPARISONS: usize = 4;
/// With fewer features than this, any similarity is chance.
const MIN_FEATURES: usize = 5;

/// What is kept of a skill to measure its similarity to others.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Features {
    pub body: Option<Sketch>,
    pub trigger: Option<Sketch>,
}

impl Features {
    pub fn of(skill: &Skill) -> Features {
        let words: BTreeSet<u32> = terms::of(&skill.trigger())
            .iter()
            .map(|term| hash(term))
            .collect();
        Features {
            body: Sketch::of_body(skill.body()),
            trigger: Sketch::of(words.into_iter()),
        }
    }
}

/// A MinHash signature, split into bands. Only the low 16 bits of each hash are kept, which is
/// enough to compare them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Sketch([[u16; BAND]; HASHES / BAND]);

/// FNV-1a. A sketch must be the same in every run, and nothing depends on its being hard to forge.
fn hash(text: &str) -> u32 {
    (text.bytes()).fold(0x811C_9DC5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}

impl Sketch {
    /// A sketch of the text's word trigrams.
    pub fn of_body(text: &str) -> Option<Sketch> {
        let words: Vec<u32> = text.split_ascii_whitespace().map(hash).collect();
        Sketch::of(
            words
                .array_windows()
                .map(|[a, b, c]| a ^ b.rotate_left(11) ^ c.rotate_left(22)),
        )
    }

    fn of(features: impl ExactSizeIterator<Item = u32>) -> Option<Sketch> {
        if features.len() < MIN_FEATURES {
            return None;
        }
        let seeds: [u32; HASHES] =
            std::array::from_fn(|index| (index as u32 + 1).wrapping_mul(0x9E37_79B9));
        let mut least = [u32::MAX; HASHES];
        for feature in features {
            for (least, seed) in least.iter_mut().zip(seeds) {
                *least = (feature ^ seed).wrapping_mul(seed | 1).min(*least);
            }
        }
        Some(Sketch(std::array::from_fn(|band| {
            least.as_chunks().0[band].map(|hash| hash as u16)
        })))
    }

    /// An estimate of the share of features that two texts have in common, in percent.
    pub fn similarity(&self, other: &Sketch) -> usize {
        let pairs = self.0.as_flattened().iter().zip(other.0.as_flattened());
        let same: u32 = pairs.map(|(own, theirs)| u32::from(own == theirs)).sum();
        same as usize * 100 / HASHES
    }
}

/// For each sketch, the index and percentage of the most similar other one that `competes` with it
/// and is at least `floor` percent alike.
pub fn lookalikes(
    sketches: &[Option<&Sketch>],
    floor: usize,
    competes: impl Fn(usize, usize) -> bool,
) -> Vec<Option<(usize, usize)>> {
    let mut best: Vec<Option<(usize, usize)>> = vec![None; sketches.len()];
    let present = sketches.iter().enumerate();
    let present: Vec<(usize, Sketch)> = present
        .filter_map(|(index, sketch)| Some((index, (*sketch)?.clone())))
        .collect();
    let mut compare = |(later, own): &(usize, Sketch), (earlier, theirs): &(usize, Sketch)| {
        let similarity = own.similarity(theirs);
        for (one, lookalike) in [(*later, *earlier), (*earlier, *later)] {
            let is_better = best[one].is_none_or(|(_, known)| known < similarity);
            if similarity >= floor && is_better && competes(one, lookalike) {
                best[one] = Some((lookalike, similarity));
            }
        }
    };
    for band in 0..HASHES / BAND {
        // One number holds the band's hash above the position, since numbers sort fastest.
        let key = |(position, (_, sketch)): (usize, &(usize, Sketch))| {
            let [a, b, c] = sketch.0[band].map(u32::from);
            u64::from(a ^ b << 8 ^ c << 16) << 32 | position as u64
        };
        let mut keys: Vec<u64> = present.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        let sketch_of = |key: &u64| &present[*key as u32 as usize];
        for bucket in keys.chunk_by(|one, next| one >> 32 == next >> 32) {
            for (position, key) in bucket.iter().enumerate() {
                for earlier in bucket[..position].iter().rev().take(MAX_COMPARISONS) {
                    compare(sketch_of(key), sketch_of(earlier));
                }
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn near_duplicates_are_found_without_comparing_all_pairs() {
        let body = |topic: usize, changed: usize| {
            let word = |at: usize| format!("w{}-{at} ", if at < changed { 0 } else { topic });
            Sketch::of_body(&(0..200).map(word).collect::<String>())
        };
        let mut sketches: Vec<_> = (1..=500).map(|topic| body(topic, 0)).collect();
        sketches.extend([body(7, 10), body(8, 120)]);
        sketches.extend(std::iter::repeat_n(body(999, 0), 500));
        let asked = Cell::new(0);
        let competes = |_, _| asked.replace(asked.get() + 1) < usize::MAX;
        let found = lookalikes(
            &sketches.iter().map(Option::as_ref).collect::<Vec<_>>(),
            80,
            competes,
        );
        let with_lookalike: Vec<usize> = (0..502).filter(|index| found[*index].is_some()).collect();
        assert_eq!(with_lookalike, [6, 500]);
        assert!(found[502..].iter().all(Option::is_some) && asked.get() < 2000);
    }
}
