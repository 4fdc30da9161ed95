//! Estimates which skill a model would choose for a request, by BM25 over names and descriptions.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use bm25::{Embedder, EmbedderBuilder, Embedding, Scorer};
use rayon::prelude::*;

use super::Entry;
use crate::item::examples::Trial;
use crate::item::quirks::Quirk;
use crate::text::terms::{self, Terms};

/// How many matches are listed, and put to a model.
pub const SHOWN: usize = 10;
/// A skill's rivals are looked for by this many of its rarest words.
const TELLING_WORDS: usize = 8;
const RIVALS_COMPARED: usize = 5;

pub struct Ranking {
    /// The skills that a model is offered.
    pub skills: Vec<Entry>,
    embedder: Embedder<u32, Terms>,
    embeddings: Vec<Embedding>,
    scorer: Scorer<usize>,
    /// How many skills have each word.
    frequencies: HashMap<u32, usize>,
}

impl fmt::Debug for Ranking {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "a ranking of {} skills", self.skills.len())
    }
}

#[derive(Debug, Clone)]
pub struct Match {
    pub entry: Entry,
    pub score: f32,
    /// The request's words that its name or description has.
    pub words: Vec<String>,
}

/// What a model is told of a skill.
pub fn text_of(entry: &Entry) -> String {
    format!(
        "{} {} {}",
        entry.name(),
        entry.summary.description,
        entry.summary.when_to_use
    )
}

pub fn is_offered(entry: &Entry) -> bool {
    entry.kind().is_skill()
        && entry.status.is_on_disk()
        && !entry.summary.quirks.contains(&Quirk::ManualOnly)
        && (entry.installation.clients.is_empty() || entry.loaded_by().is_ok())
}

impl Ranking {
    pub fn of<'e>(entries: impl Iterator<Item = &'e Entry>) -> Ranking {
        let skills: Vec<Entry> = entries.filter(|entry| is_offered(entry)).cloned().collect();
        let texts: Vec<String> = skills.iter().map(text_of).collect();
        let corpus: Vec<&str> = texts.iter().map(String::as_str).collect();
        let embedder =
            EmbedderBuilder::<u32, Terms>::with_tokenizer_and_fit_to_corpus(Terms, &corpus).build();
        let embeddings: Vec<Embedding> = texts
            .par_iter()
            .map(|text| embed(&embedder, text))
            .collect();
        let (mut scorer, mut frequencies) = (Scorer::new(), HashMap::new());
        for (index, embedding) in embeddings.iter().enumerate() {
            embedding
                .indices()
                .for_each(|word| *frequencies.entry(*word).or_default() += 1);
            scorer.upsert(&index, embedding.clone());
        }
        Ranking {
            skills,
            embedder,
            embeddings,
            scorer,
            frequencies,
        }
    }

    /// Indexes and scores, the best first.
    fn scores(&self, query: &Embedding) -> Vec<(usize, f32)> {
        let mut scores: Vec<_> = self
            .scorer
            .matches(query)
            .iter()
            .map(|found| (found.id, found.score))
            .collect();
        scores.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        scores
    }

    /// The skills that share a word with the request, the best first.
    pub fn matches(&self, request: &str) -> impl Iterator<Item = Match> {
        let words = request.split(|sign: char| !sign.is_alphanumeric());
        let mut words: Vec<(String, Vec<String>)> = words
            .map(|word| (word.to_lowercase(), terms::of(word)))
            .collect();
        let mut seen = BTreeSet::new();
        words.retain(|(_, terms)| seen.insert(terms.clone()));
        self.scores(&embed(&self.embedder, request))
            .into_iter()
            .map(move |(index, score)| {
                let own = terms::of(&text_of(&self.skills[index]));
                let shared = words
                    .iter()
                    .filter(|(_, terms)| terms.iter().any(|term| own.contains(term)));
                Match {
                    entry: self.skills[index].clone(),
                    score,
                    words: shared.map(|(word, _)| word.clone()).collect(),
                }
            })
    }

    /// The other skill that ranks best for the description of the one at `index`, and how near it
    /// comes, in percent.
    pub fn rival(
        &self,
        index: usize,
        competes: impl Fn(&Entry) -> bool,
    ) -> Option<(&Entry, usize)> {
        let mut telling = self.embeddings[index].clone();
        telling.retain(|word| self.frequencies[&word.index] > 1);
        telling.sort_by_key(|word| self.frequencies[&word.index]);
        telling.truncate(TELLING_WORDS);
        let others = self.scores(&telling).into_iter().map(|(other, _)| other);
        let others = others.filter(|other| *other != index && competes(&self.skills[*other]));
        let scored = others
            .take(RIVALS_COMPARED)
            .map(|other| (other, self.overlap(index, other)));
        let (other, percent) = scored.max_by_key(|(_, percent)| *percent)?;
        Some((&self.skills[other], percent))
    }

    /// What two skills score for each other's words, as a percentage of what they do for their own.
    fn overlap(&self, one: usize, other: usize) -> usize {
        let score = |skill, query: usize| {
            self.scorer
                .score(&skill, &self.embeddings[query])
                .unwrap_or_default()
        };
        (100.0 * (score(one, other) + score(other, one)) / (score(one, one) + score(other, other)))
            as usize
    }

    pub fn trials(&self, entry: &Entry) -> Vec<Trial> {
        let trial = |example: &crate::item::examples::Example| {
            let scores = self.scores(&embed(&self.embedder, &example.request));
            // A copy under the same name is the same skill, as its draft and its installed self are.
            let winner = scores
                .first()
                .map(|(index, _)| self.skills[*index].name().to_owned());
            Trial {
                passes: (winner.as_deref() == Some(entry.name())) == example.should_choose,
                example: example.clone(),
                winner,
            }
        };
        entry.summary.examples.iter().map(trial).collect()
    }
}

/// Each word once, since the scorer would count a repeated one again.
fn embed(embedder: &Embedder<u32, Terms>, text: &str) -> Embedding {
    let mut embedding = embedder.embed(text);
    embedding.sort_by_key(|word| word.index);
    embedding.dedup_by_key(|word| word.index);
    embedding
}
