//! Facts that lead to a line: where a capability shows, and the passages to read first.

use super::{Fact, Place, Tone};
use crate::scan::read_first::ReadFirst;
use crate::scan::{Capability, Evidence};

/// One fact for each capability in each file, at its first line there.
pub fn evidence<'e>(label: &'static str, found: impl Iterator<Item = &'e Evidence>) -> Vec<Fact> {
    let fact = |evidence: &Evidence| {
        let tone = match evidence.kind {
            Capability::Links => Tone::Quiet,
            kind if kind <= Capability::Secrets => Tone::Notice,
            _ => Tone::Plain,
        };
        let text = format!("{} {}", evidence.kind.verb(), evidence.value);
        let line = evidence.lines.first().map(|line| *line as usize);
        Fact::new(label, text, tone).at(Place::new(&evidence.file, line))
    };
    found.map(fact).collect()
}

pub fn passages(first: &ReadFirst) -> Vec<Fact> {
    let mut facts = Vec::new();
    for passage in &first.passages {
        let text = format!("{}: {}", passage.why.phrase(), passage.excerpt);
        let place = Place::new(&passage.file, Some(*passage.lines.start()));
        facts.push(Fact::new("Read", text, Tone::Plain).at(place));
    }
    if first.more > 0 {
        let text = format!("and {} more like these", first.more);
        facts.push(Fact::new("Read", text, Tone::Notice));
    }
    facts
}
