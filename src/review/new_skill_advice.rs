//! Advice for approving a new skill: is it worth its place in every conversation's prompt?

use crate::catalog::ranking::{self, Ranking};
use crate::catalog::triggers::OVERLAP_PERCENT;

use super::{Fact, Listing, Tone};
use crate::catalog::{Depth, Entry, Status, Workspace};
use crate::error::Result;
use crate::item::THIN_RATIO;
use crate::text::{one_line, width};

/// Below this percentage, two skills only share a word or two.
const MIN_OVERLAP: usize = 8;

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
    let as_installed = Entry {
        status: Status::New,
        ..entry.clone()
    };
    let ranking = Ranking::of(
        [&as_installed]
            .into_iter()
            .chain(catalog.iter().filter(is_other)),
    );
    let rival = ranking::is_offered(&as_installed)
        .then(|| ranking.rival(0, |_| true))
        .flatten();
    let nearest = match rival.filter(|(_, percent)| *percent >= MIN_OVERLAP) {
        Some((other, percent)) => {
            let description = width::truncate(&one_line(&other.summary.description), 90);
            let text = format!("{}, {percent}% alike: {description}", other.name());
            Fact::new("Nearest", text, tone(percent >= OVERLAP_PERCENT))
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
