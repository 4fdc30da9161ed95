//! Advice for approving a new skill: is it worth its place in every conversation's prompt?

use std::collections::{BTreeSet, HashMap};

use super::{Fact, Listing, Tone};
use crate::catalog::{Depth, Entry, Workspace, similarity};
use crate::error::Result;
use crate::item::THIN_RATIO;
use crate::text::{one_line, width};

/// Below this, two skills only share a word or two.
const MIN_SIMILARITY: f64 = 0.12;
/// From this similarity up, two skills may compete for the same requests.
const COMPETING_SIMILARITY: f64 = 0.4;

/// What the reviewer is asked about a new skill, each with its label.
pub const QUESTIONS: [(&str, &str); 2] = [
    (
        "Form",
        "Can you name a future request that should trigger this multi-step procedure? If not, it is a note.",
    ),
    ("Scope", "Who needs it: one project, or you in all of them?"),
];

/// `facts`, for a caller that has not read the other skills.
pub fn facts_in(workspace: &Workspace, entry: &Entry) -> Result<Vec<Fact>> {
    Ok(facts(
        entry,
        &Listing::read(workspace, Depth::Digest)?.entries,
    ))
}

/// What helps to answer the questions: the cost, the ratio, and the most similar installed skill.
pub fn facts(entry: &Entry, catalog: &[Entry]) -> Vec<Fact> {
    let tone = |is_doubtful| match is_doubtful {
        true => Tone::Notice,
        false => Tone::Plain,
    };
    let is_other = |other: &&Entry| other.status.is_on_disk() && other.path() != entry.path();
    let others: Vec<&Entry> = catalog.iter().filter(is_other).collect();
    let nearest = match nearest(entry, &others) {
        Some((other, likeness)) => {
            let description = width::truncate(&one_line(&other.summary.description), 90);
            let (name, percent) = (other.name(), likeness * 100.0);
            let text = format!("{name}, {percent:.0}% alike: {description}");
            Fact::new("Nearest", text, tone(likeness >= COMPETING_SIMILARITY))
        }
        None => Fact::new("Nearest", "no installed skill is like it", Tone::Plain),
    };
    let cost = entry.summary.cost;
    let (tokens, characters) = (cost.catalog_tokens, cost.catalog_chars);
    let price = format!("~{tokens} tokens ({characters} characters) in every conversation");
    let ratio = format!("the body is {} its description", cost.ratio_text());
    vec![
        Fact::new("Cost", price, Tone::Plain),
        Fact::new("Ratio", ratio, tone(cost.ratio < THIN_RATIO)),
        nearest,
    ]
}

fn terms(entry: &Entry) -> BTreeSet<u32> {
    similarity::terms(&format!("{} {}", entry.name(), entry.summary.description))
}

/// The most similar of `others`, by cosine similarity, with rare words weighing more.
fn nearest<'e>(entry: &Entry, others: &[&'e Entry]) -> Option<(&'e Entry, f64)> {
    let own = terms(entry);
    let theirs: Vec<_> = others.iter().map(|other| terms(other)).collect();
    let mut frequency: HashMap<&u32, usize> = HashMap::new();
    for term in theirs.iter().chain([&own]).flatten() {
        *frequency.entry(term).or_default() += 1;
    }
    let weight = |term: &u32| {
        let rarity = (others.len() as f64 + 1.0) / frequency[term] as f64;
        (1.0 + rarity).ln().powi(2)
    };
    let length = |terms: &BTreeSet<u32>| {
        let squared: f64 = terms.iter().map(weight).sum();
        squared.sqrt().max(f64::EPSILON)
    };
    let likeness = |terms: &BTreeSet<u32>| {
        own.intersection(terms).map(weight).sum::<f64>() / (length(&own) * length(terms))
    };
    let scored = others.iter().copied().zip(theirs.iter().map(likeness));
    scored
        .filter(|(_, likeness)| *likeness >= MIN_SIMILARITY)
        .max_by(|a, b| a.1.total_cmp(&b.1))
}
