//! The admission test: is a new skill worth its place in every conversation?

use std::collections::{BTreeSet, HashMap};

use super::{Fact, Tone};
use crate::catalog::{Entry, similarity};
use crate::item::THIN_RATIO;

/// Below this, two skills only share a word or two.
const MIN_LIKENESS: f64 = 0.12;
const RIVAL_LIKENESS: f64 = 0.4;

pub const QUESTIONS: [(&str, &str); 2] = [
    (
        "Form",
        "Can you name a future request that should trigger this multi-step procedure? If not, it is a note.",
    ),
    ("Scope", "Who needs it: one project, or you in all of them?"),
];

pub fn facts(entry: &Entry, catalog: &[Entry]) -> Vec<Fact> {
    let cost = entry.summary.cost;
    let others: Vec<&Entry> = catalog
        .iter()
        .filter(|other| other.status.is_on_disk() && other.path() != entry.path())
        .collect();
    let fact = |label, text, is_doubtful: bool| Fact {
        label,
        text,
        tone: if is_doubtful {
            Tone::Notice
        } else {
            Tone::Plain
        },
    };
    let nearest = match nearest(entry, &others) {
        Some((other, likeness)) => fact(
            "Nearest",
            format!(
                "{}, {:.0}% alike: {}",
                other.name(),
                likeness * 100.0,
                crate::text::width::truncate(
                    &crate::text::one_line(&other.summary.description),
                    90
                )
            ),
            likeness >= RIVAL_LIKENESS,
        ),
        None => fact("Nearest", "no installed skill is like it".into(), false),
    };
    vec![
        fact(
            "Cost",
            format!(
                "~{} tokens ({} characters) in every conversation",
                cost.catalog_tokens, cost.catalog_chars
            ),
            false,
        ),
        fact(
            "Ratio",
            format!("the body is {} its description", cost.ratio_text()),
            cost.ratio < THIN_RATIO,
        ),
        nearest,
    ]
}

fn terms(entry: &Entry) -> BTreeSet<u32> {
    similarity::terms(&format!("{} {}", entry.name(), entry.summary.description))
}

/// Cosine likeness, with rare words weighing more.
fn nearest<'e>(entry: &Entry, others: &[&'e Entry]) -> Option<(&'e Entry, f64)> {
    let (own, theirs): (_, Vec<_>) = (
        terms(entry),
        others.iter().map(|other| terms(other)).collect(),
    );
    let mut frequency: HashMap<&u32, usize> = HashMap::new();
    theirs
        .iter()
        .chain([&own])
        .flatten()
        .for_each(|term| *frequency.entry(term).or_default() += 1);
    let weight = |term: &u32| {
        (1.0 + (others.len() as f64 + 1.0) / frequency[term] as f64)
            .ln()
            .powi(2)
    };
    let length = |terms: &BTreeSet<u32>| {
        terms
            .iter()
            .map(weight)
            .sum::<f64>()
            .sqrt()
            .max(f64::EPSILON)
    };
    let likeness = |terms: &BTreeSet<u32>| {
        own.intersection(terms).map(weight).sum::<f64>() / (length(&own) * length(terms))
    };
    let scored = others.iter().copied().zip(theirs.iter().map(likeness));
    scored
        .filter(|(_, likeness)| *likeness >= MIN_LIKENESS)
        .max_by(|a, b| a.1.total_cmp(&b.1))
}
