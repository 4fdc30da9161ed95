//! Rules out most patterns without compiling them. One Aho-Corasick search finds the strings that
//! patterns require, and each find counts towards the conditions that it is part of.

use std::cell::RefCell;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::required::{Condition, ConditionId, Conditions, WordEdges, is_word};
use super::terms::Terms;

/// An ordinary sentence reaches fewer conditions than this, so their list need not grow.
const USUAL_CONDITIONS: usize = 120;

thread_local! {
    /// For each condition, how many of its parts hold. It is all zero between searches, and is
    /// reused because it is far larger than a sentence.
    static PARTS_MET: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

pub struct Prefilter {
    searcher: AhoCorasick,
    /// For each searched string, the condition that it satisfies and its word boundaries.
    strings: Vec<(ConditionId, WordEdges)>,
    /// For each condition, how many of its parts must hold.
    needed: Vec<u8>,
    /// For each condition, those that it is a part of.
    parents: Vec<Vec<ConditionId>>,
    /// The condition of pattern group `n` has this id plus `n`.
    first_group_condition: ConditionId,
    /// The groups that require no string.
    unconditional: Vec<ConditionId>,
}

impl Prefilter {
    pub fn new(groups: &[Vec<&str>], terms: &Terms) -> Prefilter {
        let mut conditions = Conditions::new(terms);
        let required = groups.iter().map(|group| conditions.for_patterns(group));
        let required: Vec<Option<ConditionId>> = required.collect();
        let first_group_condition = conditions.list.len();
        let mut needed = vec![1; first_group_condition + groups.len()];
        let mut parents = vec![Vec::new(); needed.len()];
        let mut unconditional = Vec::new();
        for (group, condition) in (first_group_condition..).zip(required) {
            match condition {
                Some(condition) => parents[condition].push(group),
                None => unconditional.push(group),
            }
        }
        // Backwards, since a condition comes after its parts, and unused ones are left out.
        let (mut texts, mut strings) = (Vec::new(), Vec::new());
        for (id, condition) in conditions.list.iter().enumerate().rev() {
            match condition {
                _ if parents[id].is_empty() => {}
                Condition::Contains(text, edges) => {
                    texts.push(text);
                    strings.push((id, *edges));
                }
                Condition::All(parts) | Condition::Any(parts) => {
                    parts.iter().for_each(|part| parents[*part].push(id));
                    if matches!(condition, Condition::All(_)) {
                        needed[id] = parts.len().try_into().unwrap_or(u8::MAX);
                    }
                }
            }
        }
        let searcher = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(texts);
        Prefilter {
            searcher: searcher.expect("the strings are short, and far fewer than its limit"),
            strings,
            needed,
            parents,
            first_group_condition,
            unconditional,
        }
    }

    /// The indexes, in order, of the groups whose patterns could all match normalised `text`.
    pub fn possible_groups(&self, text: &str) -> Vec<usize> {
        let (bytes, mut reached) = (text.as_bytes(), Vec::with_capacity(USUAL_CONDITIONS));
        reached.extend_from_slice(&self.unconditional);
        for found in self.searcher.find_overlapping_iter(bytes) {
            let (id, edges) = self.strings[found.pattern()];
            let is_inside_a_word = (edges.start && is_word(bytes[..found.start()].last()))
                || (edges.end && is_word(bytes.get(found.end())));
            if !is_inside_a_word {
                reached.push(id);
            }
        }
        let mut groups = Vec::new();
        PARTS_MET.with_borrow_mut(|parts_met| {
            parts_met.resize(self.needed.len(), 0);
            let mut next = 0;
            while let Some(&id) = reached.get(next) {
                if parts_met[id] == self.needed[id] - 1 {
                    reached.extend_from_slice(&self.parents[id]);
                    groups.extend(id.checked_sub(self.first_group_condition));
                }
                parts_met[id] = parts_met[id].saturating_add(1);
                next += 1;
            }
            reached.iter().for_each(|id| parts_met[*id] = 0);
        });
        groups.sort_unstable();
        groups
    }
}
