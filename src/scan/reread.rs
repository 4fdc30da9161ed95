//! Scans a skill again for each other way in which a program could read one of its files.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::finding::{Finding, Severity};
use crate::text::{Reading, Shown};

/// The files that have more than one reading.
#[derive(Default)]
pub struct Ambiguities {
    readings: BTreeSet<Reading>,
    /// For each, where the other readings' lines are when the file is shown.
    lines: HashMap<String, RangeInclusive<usize>>,
}

impl Ambiguities {
    pub fn note(&mut self, path: &str, bytes: &[u8]) {
        let others = Reading::others(bytes);
        if !others.is_empty() {
            self.readings.extend(others);
            let lines = Shown::of(bytes).lines_of_other_readings();
            self.lines.insert(path.into(), lines);
        }
    }

    fn move_to_shown_lines(&self, finding: &mut Finding) {
        if let Some((span, lines)) = finding.span.as_mut().zip(self.lines.get(&finding.file)) {
            let moved = |line: usize| (lines.start() + line - 1).min(*lines.end());
            (span.line, span.end_line) = (moved(span.line), moved(span.end_line));
        }
    }
}

/// Adds to `findings` the threats that only another reading shows.
pub fn add_threats(
    findings: &mut Vec<Finding>,
    ambiguities: &Ambiguities,
    mut scan: impl FnMut(Reading) -> Vec<Finding>,
) {
    for reading in &ambiguities.readings {
        let mut known: HashMap<String, Severity> = HashMap::new();
        for finding in findings.iter() {
            for key in keys_of(finding) {
                let gravest = known.entry(key).or_insert(finding.severity);
                *gravest = finding.severity.max(*gravest);
            }
        }
        for mut finding in scan(*reading) {
            ambiguities.move_to_shown_lines(&mut finding);
            let is_known = |key: &String| known.get(key) >= Some(&finding.severity);
            // A reading that does not parse says nothing about the file.
            let is_threat = finding.is_open_threat(Severity::Low) && finding.rule != "unread-file";
            if is_threat && !keys_of(&finding).iter().any(is_known) {
                findings.push(finding);
            }
        }
    }
}

/// Two readings mean the same finding if it has the same text or the same place.
fn keys_of(finding: &Finding) -> [String; 2] {
    let place = format!("{} {}", finding.rule, finding.location());
    [finding.id.clone(), place]
}
