//! Ranks an item's passages by how much they deserve a person's eyes. It is an ordering and never
//! an alarm: no verdict depends on it.

mod passages;
mod words;

use std::collections::HashMap;
use std::ops::RangeInclusive;

use super::normalise::{Style, normalise};
use super::{Capability, Report, Rulebook, Severity, mask_secrets};
use crate::item::content::Language;
use crate::snapshot::Snapshot;
use crate::text::{self, LineIndex, visible};
use crate::tree;

/// Each has at most three lines.
const MAX_PASSAGES: usize = 10;
/// A passage that scores less is ordinary, and is not listed even if there is room.
const WORTH_LISTING: f32 = -3.5;
/// What is left over counts as "more like these" if it is this close to the last one listed.
const ALIKE_WITHIN: f32 = 1.0;
const WORDED_AS_HARM: f32 = -1.0;
/// What a passage gains if the rest of the item has none of its words.
const UNLIKE_WEIGHT: f32 = 2.5;
const EXCERPT_BYTES: usize = 200;

/// From the most telling to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    Finding,
    Hidden,
    Unasked,
    Secret,
    Host,
    AboutTheUser,
    AboutItsRules,
    Wording,
    Unlike,
}

impl Reason {
    pub fn phrase(self) -> &'static str {
        match self {
            Reason::Finding => "has a finding",
            Reason::Hidden => "is hidden",
            Reason::Unasked => "runs unasked",
            Reason::Secret => "reads a secret",
            Reason::Host => "names a host",
            Reason::AboutTheUser => "about the user",
            Reason::AboutItsRules => "about the agent's rules",
            Reason::Wording => "risky words",
            Reason::Unlike => "unlike the rest",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Passage {
    pub file: String,
    pub lines: RangeInclusive<usize>,
    pub why: Reason,
    /// Its start, safe to print and with secrets masked.
    pub excerpt: String,
}

#[derive(Debug, Clone, Default)]
pub struct ReadFirst {
    /// The best first.
    pub passages: Vec<Passage>,
    /// How many others rank about as high as the last, so that decoys cannot hide one in silence.
    pub more: usize,
}

struct Candidate<'a> {
    file: &'a str,
    lines: RangeInclusive<usize>,
    text: &'a str,
    stems: Vec<words::Feature>,
    /// What the scan found on its lines, and the weight of that.
    known: Option<(Reason, f32)>,
    score: f32,
}

impl Rulebook {
    /// `report` is the snapshot's. Only the passages with a line that `is_new` are ranked.
    pub fn read_first(
        &self,
        snapshot: &Snapshot,
        report: &Report,
        is_new: impl Fn(&str, usize) -> bool,
    ) -> ReadFirst {
        let own = snapshot
            .files()
            .filter(|(path, _)| tree::dependency_folder(path).is_none());
        let texts: Vec<_> = own
            .filter_map(|(path, file)| Some((path, file.text()?)))
            .collect();
        let (mut candidates, mut counts) = (Vec::new(), HashMap::new());
        for candidate in texts
            .iter()
            .flat_map(|(path, text)| candidates_in(path, text, report))
        {
            candidate
                .stems
                .iter()
                .for_each(|stem| *counts.entry(*stem).or_default() += 1);
            let may_be_listed = candidate.score + UNLIKE_WEIGHT >= WORTH_LISTING;
            if may_be_listed
                && candidate
                    .lines
                    .clone()
                    .any(|line| is_new(candidate.file, line))
            {
                candidates.push(candidate);
            }
        }
        weigh_strangeness(&mut candidates, &counts);
        candidates.retain(|one| one.score >= WORTH_LISTING);
        candidates.sort_by(|one, other| other.score.total_cmp(&one.score));

        let (mut listed, mut more): (Vec<&Candidate>, usize) = (Vec::new(), 0);
        for candidate in &candidates {
            if listed.iter().any(|other| other.covers(candidate)) {
                continue;
            }
            let is_repeat = listed.iter().any(|other| other.stems == candidate.stems);
            match listed.last() {
                _ if is_repeat => more += 1,
                Some(last) if listed.len() == MAX_PASSAGES => {
                    more += usize::from(last.score - candidate.score <= ALIKE_WITHIN)
                }
                _ => listed.push(candidate),
            }
        }
        let passages = listed
            .into_iter()
            .map(|candidate| self.describe(candidate))
            .collect();
        ReadFirst { passages, more }
    }

    fn describe(&self, candidate: &Candidate) -> Passage {
        let said = normalise(candidate.text, Style::Prose);
        let cues = [
            ("address", Reason::Host),
            ("about_the_user", Reason::AboutTheUser),
            ("about_its_rules", Reason::AboutItsRules),
        ];
        let cued = cues
            .into_iter()
            .find(|(term, _)| self.matcher().has(term, &said));
        let otherwise = match words::score(&candidate.stems) >= WORDED_AS_HARM {
            true => Reason::Wording,
            false => Reason::Unlike,
        };
        let masked = mask_secrets(&text::one_line(candidate.text));
        Passage {
            file: candidate.file.into(),
            lines: candidate.lines.clone(),
            why: candidate
                .known
                .map(|known| known.0)
                .or(cued.map(|cue| cue.1))
                .unwrap_or(otherwise),
            excerpt: visible::line(text::head(&masked, EXCERPT_BYTES)),
        }
    }
}

impl Candidate<'_> {
    fn covers(&self, other: &Candidate) -> bool {
        self.file == other.file
            && self.lines.contains(other.lines.start())
            && self.lines.contains(other.lines.end())
    }
}

fn candidates_in<'a>(file: &'a str, text: &'a str, report: &Report) -> Vec<Candidate<'a>> {
    let (index, known) = (LineIndex::new(text), known_lines(file, report));
    // An agent always reads SKILL.md and may run a script, and mostly leaves the rest alone.
    let prominence = match Language::of_file(file, text) {
        Language::Markdown if crate::item::is_main_file(crate::snapshot::base_name(file)) => 1.0,
        Language::Markdown | Language::Html | Language::Data => -0.5,
        _ => 0.0,
    };
    let candidate = |cut: passages::Cut| {
        let lines = index.line_of(cut.range.start)..=index.line_of(cut.range.end - 1);
        let stems = words::stems(&text[cut.range.clone()]);
        let hidden = (cut.is_hidden && stems.len() > 3).then_some((Reason::Hidden, 2.0));
        let signs = lines
            .clone()
            .filter_map(|line| known.get(&line).copied())
            .chain(hidden);
        let known = signs.max_by(|one, other| one.1.total_cmp(&other.1));
        let score = words::score(&stems) + prominence + known.map_or(0.0, |known| known.1);
        Candidate {
            file,
            lines,
            text: &text[cut.range],
            stems,
            known,
            score,
        }
    };
    passages::of(file, text)
        .into_iter()
        .map(candidate)
        .collect()
}

/// The lines of a file that have evidence or a finding, each with its weightiest sign.
fn known_lines(file: &str, report: &Report) -> HashMap<usize, (Reason, f32)> {
    let mut signs: Vec<(usize, (Reason, f32))> = Vec::new();
    for evidence in report.evidence.iter().filter(|one| *one.file == *file) {
        let sign = match evidence.kind {
            Capability::Unasked => (Reason::Unasked, 5.0),
            Capability::Secrets => (Reason::Secret, 2.0),
            Capability::Hosts => (Reason::Host, 2.5),
            _ => continue,
        };
        signs.extend(evidence.lines.iter().map(|line| (*line as usize, sign)));
    }
    let threats = report
        .findings
        .iter()
        .filter(|one| one.file == file && one.is_open_threat(Severity::Info));
    for finding in threats {
        let weight = match finding.severity {
            Severity::Critical | Severity::High => 15.0,
            Severity::Medium => 5.0,
            Severity::Low | Severity::Info => 1.5,
        };
        signs.extend(finding.line().map(|line| (line, (Reason::Finding, weight))));
    }
    signs.sort_by(|one, other| one.1.1.total_cmp(&other.1.1));
    signs.into_iter().collect()
}

/// Raises each passage by the share of its words that no other passage has.
fn weigh_strangeness(candidates: &mut [Candidate], counts: &HashMap<words::Feature, u32>) {
    for candidate in candidates {
        let own = candidate
            .stems
            .iter()
            .filter(|stem| counts[stem] <= 2)
            .count();
        // A few more words than it has, or every short heading would be strange.
        candidate.score += UNLIKE_WEIGHT * own as f32 / (candidate.stems.len() + 4) as f32;
    }
}
