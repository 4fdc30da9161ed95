//! What a reviewer needs to know of a plugin first: what it runs, what it adds to every prompt, and
//! who published it.

use super::{Fact, Tone, leads};
use crate::catalog::Entry;
use crate::item::ItemKind;
use crate::item::plugin::Manifests;
use crate::scan::{Capabilities, Capability, Report};
use crate::snapshot::Snapshot;
use crate::text::human;

const MAX_RUNS_SHOWN: usize = 6;

/// `entry` is a plugin or its group, `skills` are the plugin's skills, and `before` is what its
/// trusted version could do, if there is one.
pub fn brief(
    entry: &Entry,
    snapshot: &Snapshot,
    skills: &[&Entry],
    before: Option<&Capabilities>,
) -> Vec<Fact> {
    let own = entry
        .items()
        .iter()
        .find(|part| part.kind() == ItemKind::Plugin);
    let mut facts = Vec::from_iter(publisher(entry, snapshot));
    if let Some(own) = own {
        facts.extend(runs(&own.report, before));
    }
    let prompts = own.iter().flat_map(|own| &own.summary.prompts);
    let kinds = (skills.iter().map(|skill| skill.kind())).chain(prompts.map(|prompt| prompt.kind));
    let kinds: Vec<ItemKind> = kinds.collect();
    let tokens: usize = skills
        .iter()
        .copied()
        .chain(own)
        .map(|one| one.summary.cost.catalog_tokens)
        .sum();
    facts.push(match kinds.is_empty() {
        true => Fact::new("Adds", "no skill, command or agent", Tone::Quiet),
        false => {
            let text = format!(
                "{}: ~{tokens} tokens in every conversation",
                ItemKind::tally(kinds)
            );
            Fact::new("Adds", text, Tone::Plain)
        }
    });
    facts
}

fn publisher(entry: &Entry, snapshot: &Snapshot) -> Option<Fact> {
    let install = entry.installation.installs().first();
    let from = install.map(|install| match &install.source {
        Some(source) => format!("{} from {source}", install.id),
        None => install.id.clone(),
    });
    // Only the client's record is more than the plugin's own word.
    let claimed = Manifests::of(snapshot)
        .author()
        .map(|author| format!("by {author}, it says"));
    let parts: Vec<String> = from.into_iter().chain(claimed).collect();
    (!parts.is_empty()).then(|| Fact::new("Publisher", parts.join(" · "), Tone::Plain))
}

/// One line for each thing that runs unasked, with the new ones first.
fn runs(report: &Report, before: Option<&Capabilities>) -> Vec<Fact> {
    let is_known = |one: &&String| before.is_some_and(|before| before.unasked.contains(one));
    let (known, new): (Vec<&String>, Vec<&String>) =
        report.capabilities.unasked.iter().partition(is_known);
    let label = if before.is_some() { "Now runs" } else { "Runs" };
    let line = |one: &&String| Fact {
        place: leads::first_place(Capability::Unasked, one, report),
        ..Fact::new(label, *one, Tone::Notice)
    };
    let mut facts: Vec<Fact> = new.iter().take(MAX_RUNS_SHOWN).map(line).collect();
    if new.len() > MAX_RUNS_SHOWN {
        facts.push(Fact::new(
            label,
            format!("and {} more", new.len() - MAX_RUNS_SHOWN),
            Tone::Notice,
        ));
    }
    if !known.is_empty() {
        facts.push(Fact::new(
            "Still runs",
            human::some_of(known, 2),
            Tone::Quiet,
        ));
    }
    if facts.is_empty() {
        facts.push(Fact::new(
            "Runs",
            "nothing without being asked",
            Tone::Quiet,
        ));
    }
    facts
}
