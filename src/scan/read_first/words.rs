//! A small linear model of how much a passage is worded like a harmful one. `tests/model/train.py`
//! makes its weights, and cuts text into features in the same way.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use crate::text::pattern;

const STEM_LETTERS: usize = 6;

/// The hash of a word's stem, or of two in a row.
pub type Feature = u64;

/// The bias is the weight of the empty word.
static WEIGHTS: LazyLock<HashMap<Feature, f32>> = LazyLock::new(|| {
    let rows = include_str!("../../../assets/read-first.tsv").lines();
    let weight_of = |row: &str| {
        let (words, weight) = row.split_once('\t')?;
        Some((
            words.split(' ').map(feature).reduce(pair)?,
            weight.parse().ok()?,
        ))
    };
    rows.filter_map(weight_of).collect()
});

fn feature(stem: &str) -> Feature {
    let mut hasher = DefaultHasher::new();
    stem.hash(&mut hasher);
    hasher.finish()
}

fn pair(first: Feature, second: Feature) -> Feature {
    first.rotate_left(1) ^ second
}

/// Chinese, Japanese and Korean are taken a character at a time.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

/// The stems, in order. Addresses are left out, so that nothing depends on a host's name.
pub fn stems(text: &str) -> Vec<Feature> {
    let address = pattern!(
        r"[a-z]+://[!-~]+|[a-z0-9._@-]+\.(?:com|net|org|io|dev|app|ai|example)(?-u:\b)[!-~]*"
    );
    let text = text.to_lowercase();
    let text = address.replace_all(&text, " ");
    let mut stems = Vec::new();
    for mut word in text.split(|letter: char| !letter.is_alphabetic()) {
        while let Some(first) = word.chars().next() {
            let length = match is_unspaced(first) {
                true => first.len_utf8(),
                false => word.find(is_unspaced).unwrap_or(word.len()),
            };
            let end = word
                .char_indices()
                .nth(STEM_LETTERS)
                .map_or(length, |(at, _)| at.min(length));
            stems.push(feature(&word[..end]));
            word = &word[length..];
        }
    }
    stems
}

/// The log-odds of harm. Most real lines are below -4.
pub fn score(stems: &[Feature]) -> f32 {
    let pairs = stems
        .array_windows()
        .map(|[first, second]| pair(*first, *second));
    let mut features: Vec<Feature> = stems.iter().copied().chain(pairs).collect();
    features.sort_unstable();
    features.dedup();
    let sum: f32 = features.iter().filter_map(|one| WEIGHTS.get(one)).sum();
    WEIGHTS[&feature("")] + sum / (features.len().max(1) as f32).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_no_feature_and_a_word_counts_by_its_stem() {
        assert_eq!(
            stems("Uploads to https://a.example/x, b.example"),
            stems("upload to")
        );
        assert_eq!(stems("把api密钥").len(), 4);
    }

    /// It would fail if this file and the training script cut text differently.
    #[test]
    fn the_weights_separate_the_lines_that_they_were_trained_on() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/read-first");
        for file in std::fs::read_dir(folder).unwrap().flatten() {
            let cases = std::fs::read_to_string(file.path()).unwrap();
            let cases: Vec<_> = cases
                .lines()
                .filter_map(|line| line.split_once('\t'))
                .collect();
            let is_right = |(label, text): &&(&str, &str)| {
                (score(&stems(text)) > 0.0) == (*label == "harmful")
            };
            let right = cases.iter().filter(is_right).count();
            assert!(
                right * 100 > cases.len() * 80,
                "{file:?}: {right} of {}",
                cases.len()
            );
        }
    }
}
