//! Programs decode some files differently, such as UTF-16 ones. A skill with such a file is scanned
//! once for each decoding, and the findings are merged here.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;

use super::finding::{Finding, Severity};
use crate::text::{Decoding, Shown};

/// The files that can be decoded in more than one way.
#[derive(Default)]
pub struct AmbiguousFiles {
    decodings: BTreeSet<Decoding>,
    /// For each file, the lines on which the viewer shows its other decodings.
    lines: HashMap<String, RangeInclusive<usize>>,
}

impl AmbiguousFiles {
    pub fn note(&mut self, path: &str, bytes: &[u8]) {
        let others = Decoding::others(bytes);
        if !others.is_empty() {
            self.decodings.extend(others);
            let lines = Shown::of(bytes).lines_of_other_decodings();
            self.lines.insert(path.into(), lines);
        }
    }

    /// Those that need a scan besides the standard one.
    pub fn decodings(&self) -> BTreeSet<Decoding> {
        self.decodings.clone()
    }

    /// Adds to `findings` the threats that only the scan of another decoding found.
    pub fn merge_threats(&self, findings: &mut Vec<Finding>, others: Vec<Finding>) {
        let mut known: HashMap<String, Severity> = HashMap::new();
        for finding in findings.iter() {
            for key in keys_of(finding) {
                let worst = known.entry(key).or_insert(finding.severity);
                *worst = finding.severity.max(*worst);
            }
        }
        for mut finding in others {
            self.move_to_shown_lines(&mut finding);
            let is_known = |key: &String| known.get(key) >= Some(&finding.severity);
            // A decoding that does not parse says nothing about the file.
            let is_threat = finding.is_open_threat(Severity::Low) && finding.rule != "unread-file";
            if is_threat && !keys_of(&finding).iter().any(is_known) {
                findings.push(finding);
            }
        }
    }

    fn move_to_shown_lines(&self, finding: &mut Finding) {
        if let Some((span, lines)) = finding.span.as_mut().zip(self.lines.get(&finding.file)) {
            let moved = |line: usize| (lines.start() + line - 1).min(*lines.end());
            (span.line, span.end_line) = (moved(span.line), moved(span.end_line));
        }
    }
}

/// Findings from two decodings are the same if they have the same text or the same location.
fn keys_of(finding: &Finding) -> [String; 2] {
    let location = format!("{} {}", finding.rule, finding.location());
    [finding.id.clone(), location]
}
