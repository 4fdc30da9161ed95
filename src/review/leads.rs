//! Facts that lead to a line: where a capability shows, and the passages to read first.

use super::{Fact, Place, Tone};
use crate::scan::read_first::ReadFirst;
use crate::scan::{Capability, Evidence, Report};
use crate::text::human;

/// The label of a passage to read first.
pub const READ: &str = "Read";

/// One fact for each capability in each file, at its first line there.
pub fn evidence<'e>(label: &'static str, found: impl Iterator<Item = &'e Evidence>) -> Vec<Fact> {
    let fact = |evidence: &Evidence| {
        let text = format!("{} {}", evidence.kind.verb(), evidence.value);
        Fact::new(label, text, tone_of(evidence.kind)).at(place_of(evidence))
    };
    found.map(fact).collect()
}

/// One fact for some values of a capability, at the first place that shows one of them.
pub fn capability(
    label: &'static str,
    kind: Capability,
    values: &[String],
    report: &Report,
) -> Fact {
    let text = format!(
        "{} {}",
        kind.verb(),
        human::some_of(values, if kind >= Capability::Reads { 2 } else { 4 })
    );
    Fact {
        place: first_place(kind, &values[0], report),
        ..Fact::new(label, text, tone_of(kind))
    }
}

pub fn first_place(kind: Capability, value: &str, report: &Report) -> Option<Place> {
    let mut evidence = report.evidence.iter();
    evidence
        .find(|one| one.kind == kind && *one.value == *value)
        .map(place_of)
}

fn place_of(evidence: &Evidence) -> Place {
    Place::new(
        &evidence.file,
        evidence.lines.first().map(|line| *line as usize),
    )
}

fn tone_of(kind: Capability) -> Tone {
    match kind {
        Capability::Links => Tone::Quiet,
        kind if kind <= Capability::Secrets => Tone::Notice,
        _ => Tone::Plain,
    }
}

pub fn passages(first: &ReadFirst) -> Vec<Fact> {
    let mut facts = Vec::new();
    for passage in &first.passages {
        let text = format!("{}: {}", passage.why.phrase(), passage.excerpt);
        let place = Place::new(&passage.file, Some(*passage.lines.start()));
        facts.push(Fact::new(READ, text, Tone::Plain).at(place));
    }
    if first.more > 0 {
        let text = format!("and {} more like these", first.more);
        facts.push(Fact::new(READ, text, Tone::Quiet));
    }
    facts
}
