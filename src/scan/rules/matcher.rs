//! Runs the rules' patterns. One pass over a passage looks for every literal that some pattern
//! needs; only the clauses that could then match have their regular expressions compiled and run.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};

use super::{Rule, Target, literals};
use crate::scan::Severity;
use crate::text::pattern;

/// Terms may name other terms, but a loop among them must end.
const MAX_TERM_DEPTH: usize = 5;

#[derive(Debug, Clone, Copy)]
pub struct PatternId(usize);

/// A clause with its rule's modifiers.
pub struct Compiled {
    pub rule: String,
    pub severity: Severity,
    pub target: Target,
    pub all: Vec<PatternId>,
    pub from: Vec<PatternId>,
    pub near: Vec<PatternId>,
    pub unless: Option<PatternId>,
    pub raised_by: Option<PatternId>,
    pub lowered_by: Option<PatternId>,
    pub disclosed_by: Option<PatternId>,
    pub disclosed_by_host: bool,
    pub ordinary_in_samples: bool,
    /// A literal from each of these sets must be present.
    needs: Vec<usize>,
}

struct Pattern {
    source: String,
    compiled: OnceLock<Regex>,
}

pub struct Matcher {
    patterns: Vec<Pattern>,
    terms: HashMap<String, PatternId>,
    clauses: Vec<Compiled>,
    literals: AhoCorasick,
    sets_of_literal: Vec<Vec<usize>>,
    set_count: usize,
}

/// Replaces each `{term}` with its pattern.
pub fn expand(pattern: &str, terms: &BTreeMap<String, String>) -> String {
    let mut expanded = pattern.to_owned();
    for _ in 0..MAX_TERM_DEPTH {
        let next = pattern!(r"\{([a-z_]+)\}").replace_all(&expanded, |found: &regex::Captures| {
            terms
                .get(&found[1])
                .map_or(found[0].into(), |term| format!("(?:{term})"))
        });
        if next == expanded {
            break;
        }
        expanded = next.into_owned();
    }
    expanded
}

/// Patterns see normalised text as bytes: Unicode classes would take ten times as long to compile.
pub fn compile(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).unicode(false).build()
}

struct Builder<'a> {
    terms: &'a BTreeMap<String, String>,
    patterns: Vec<Pattern>,
    ids: HashMap<String, PatternId>,
    needs_of_pattern: HashMap<usize, Vec<usize>>,
    sets: HashMap<literals::Set, usize>,
}

impl Builder<'_> {
    fn pattern(&mut self, written: &String) -> PatternId {
        *self.ids.entry(written.clone()).or_insert_with(|| {
            self.patterns.push(Pattern {
                source: expand(written, self.terms),
                compiled: OnceLock::new(),
            });
            PatternId(self.patterns.len() - 1)
        })
    }

    fn needs(&mut self, PatternId(index): PatternId) -> Vec<usize> {
        let needs = self.needs_of_pattern.entry(index).or_insert_with(|| {
            let number = |set| {
                let next = self.sets.len();
                *self.sets.entry(set).or_insert(next)
            };
            literals::required(&self.patterns[index].source)
                .into_iter()
                .map(number)
                .collect()
        });
        needs.clone()
    }

    fn clause(&mut self, rule: &Rule, clause: &super::Clause) -> Compiled {
        let mut each = |written: &[String]| {
            written
                .iter()
                .map(|one| self.pattern(one))
                .collect::<Vec<_>>()
        };
        let (all, from, near) = (each(&clause.all), each(&clause.from), each(&clause.near));
        let [unless, raised_by, lowered_by, disclosed_by] = [
            &clause.unless,
            &rule.raised_by,
            &rule.lowered_by,
            &rule.disclosed_by,
        ]
        .map(|written| written.as_ref().map(|written| self.pattern(written)));
        Compiled {
            rule: rule.id.clone(),
            severity: clause.severity.unwrap_or(rule.severity),
            target: clause.target,
            needs: all
                .iter()
                .flat_map(|pattern| self.needs(*pattern))
                .collect(),
            all,
            from,
            near,
            unless,
            raised_by,
            lowered_by,
            disclosed_by,
            disclosed_by_host: rule.disclosed_by_host,
            ordinary_in_samples: rule.ordinary_in_samples,
        }
    }
}

impl Matcher {
    pub fn new<'a>(
        rules: impl Iterator<Item = &'a Rule>,
        terms: &BTreeMap<String, String>,
    ) -> Matcher {
        let mut builder = Builder {
            terms,
            patterns: Vec::new(),
            ids: HashMap::new(),
            needs_of_pattern: HashMap::new(),
            sets: HashMap::new(),
        };
        let clauses = rules.flat_map(|rule| rule.clauses.iter().map(move |clause| (rule, clause)));
        let clauses = clauses
            .map(|(rule, clause)| builder.clause(rule, clause))
            .collect();
        let terms = terms
            .keys()
            .map(|name| (name.clone(), builder.pattern(&format!("{{{name}}}"))))
            .collect();

        let mut by_literal: BTreeMap<&[u8], Vec<usize>> = BTreeMap::new();
        for (set, number) in &builder.sets {
            set.iter()
                .for_each(|literal| by_literal.entry(literal).or_default().push(*number));
        }
        let literals = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .dense_depth(4)
            .build(by_literal.keys());
        Matcher {
            patterns: builder.patterns,
            terms,
            clauses,
            literals: literals.expect("the literals fit an automaton"),
            sets_of_literal: by_literal.into_values().collect(),
            set_count: builder.sets.len(),
        }
    }

    /// The clauses whose literals all occur in `text`.
    pub fn candidates(&self, text: &str) -> impl Iterator<Item = &Compiled> + use<'_> {
        let mut present = vec![false; self.set_count];
        for found in self.literals.find_overlapping_iter(text) {
            self.sets_of_literal[found.pattern().as_usize()]
                .iter()
                .for_each(|set| present[*set] = true);
        }
        self.clauses
            .iter()
            .filter(move |clause| clause.needs.iter().all(|set| present[*set]))
    }

    pub fn regex(&self, PatternId(index): PatternId) -> &Regex {
        let pattern = &self.patterns[index];
        pattern.compiled.get_or_init(|| {
            compile(&pattern.source).expect("patterns are checked when tested or loaded")
        })
    }

    pub fn is_match(&self, pattern: PatternId, text: &str) -> bool {
        self.regex(pattern).is_match(text.as_bytes())
    }

    /// Whether a term from `assets/rules/` occurs in normalised text.
    pub fn has(&self, term: &str, text: &str) -> bool {
        !text.is_empty() && self.is_match(self.terms[term], text)
    }

    pub fn term(&self, term: &str) -> &Regex {
        self.regex(self.terms[term])
    }

    #[cfg(test)]
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.patterns.iter().map(|pattern| pattern.source.as_str())
    }
}
