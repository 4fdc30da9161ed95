//! Runs the rules' patterns. Only those that get through the sieve are ever compiled.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, OnceLock, PoisonError};

use regex_automata::Input;
use regex_automata::meta::{self, Cache, Regex};
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::syntax;

use super::sieve::{Need, Sieve, SieveBuilder};
use super::{Rule, Target};
use crate::scan::Severity;
use crate::text::pattern;

/// Terms may name other terms, but a loop among them must end.
const MAX_TERM_DEPTH: usize = 5;

#[derive(Debug, Clone, Copy)]
pub struct PatternId(usize);

/// A clause with its rule's modifiers.
pub struct Compiled {
    /// Its place among all the clauses.
    pub number: usize,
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
}

struct Pattern {
    written: String,
    compiled: OnceLock<Regex>,
    /// A regex builds its automaton as it runs. Threads take turns with it, rather than each
    /// building their own.
    #[expect(
        clippy::vec_box,
        reason = "a cache is large, and is moved on every search"
    )]
    idle_caches: Mutex<Vec<Box<Cache>>>,
}

pub struct Matcher {
    patterns: Vec<Pattern>,
    terms: HashMap<String, PatternId>,
    definitions: BTreeMap<String, String>,
    clauses: Vec<Compiled>,
    /// Its goals are each clause's `all`, and then each clause's `all` and `from` together.
    sieve: Sieve,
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
pub fn compile(source: &str) -> Result<Regex, String> {
    // The sieve has done a prefilter's work already, and passages are too short to repay one.
    let config = meta::Config::new()
        .auto_prefilter(false)
        .onepass(false)
        .utf8_empty(false)
        .which_captures(WhichCaptures::Implicit);
    let built = Regex::builder()
        .configure(config)
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .build(source);
    built.map_err(|error| {
        error
            .syntax_error()
            .map_or_else(|| error.to_string(), ToString::to_string)
    })
}

struct Builder<'a> {
    terms: &'a BTreeMap<String, String>,
    patterns: Vec<Pattern>,
    ids: HashMap<String, PatternId>,
    needs: HashMap<usize, Option<Need>>,
    sieve: SieveBuilder,
}

impl Builder<'_> {
    fn pattern(&mut self, written: &str) -> PatternId {
        *self.ids.entry(written.into()).or_insert_with(|| {
            self.patterns.push(Pattern {
                written: written.into(),
                compiled: OnceLock::new(),
                idle_caches: Mutex::default(),
            });
            PatternId(self.patterns.len() - 1)
        })
    }

    fn need<'p>(&mut self, patterns: impl IntoIterator<Item = &'p PatternId>) -> Option<Need> {
        let of_pattern = |PatternId(index): &PatternId| {
            *self.needs.entry(*index).or_insert_with(|| {
                self.sieve
                    .pattern(&self.patterns[*index].written, self.terms)
            })
        };
        let each: Vec<Option<Need>> = patterns.into_iter().map(of_pattern).collect();
        self.sieve.all(each)
    }

    fn clause(&mut self, number: usize, rule: &Rule, clause: &super::Clause) -> Compiled {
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
            number,
            rule: rule.id.clone(),
            severity: clause.severity.unwrap_or(rule.severity),
            target: clause.target,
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
            needs: HashMap::new(),
            sieve: SieveBuilder::new(terms),
        };
        let clauses = rules.flat_map(|rule| rule.clauses.iter().map(move |clause| (rule, clause)));
        let clauses: Vec<Compiled> = clauses
            .enumerate()
            .map(|(number, (rule, clause))| builder.clause(number, rule, clause))
            .collect();
        let definitions = terms.clone();
        let terms = terms
            .keys()
            .map(|name| (name.clone(), builder.pattern(&format!("{{{name}}}"))))
            .collect();

        let mut goals: Vec<Option<Need>> = clauses
            .iter()
            .map(|clause| builder.need(&clause.all))
            .collect();
        goals.extend(
            clauses
                .iter()
                .map(|clause| builder.need(clause.all.iter().chain(&clause.from))),
        );
        Matcher {
            patterns: builder.patterns,
            terms,
            definitions,
            clauses,
            sieve: builder.sieve.build(&goals),
        }
    }

    /// The clauses that could match in `text`. If it `is_whole`, no value comes from outside it.
    pub fn candidates(
        &self,
        text: &str,
        is_whole: bool,
    ) -> impl Iterator<Item = &Compiled> + use<'_> {
        let first = if is_whole { self.clauses.len() } else { 0 };
        let goals = self.sieve.sift(text).into_iter();
        goals.filter_map(move |goal| self.clauses.get(goal.checked_sub(first)?))
    }

    pub fn regex(&self, PatternId(index): PatternId) -> &Regex {
        let pattern = &self.patterns[index];
        pattern.compiled.get_or_init(|| {
            compile(&expand(&pattern.written, &self.definitions))
                .expect("patterns are checked when tested or loaded")
        })
    }

    pub fn is_match(&self, pattern: PatternId, text: &str) -> bool {
        let regex = self.regex(pattern);
        let idle = || {
            let caches = self.patterns[pattern.0].idle_caches.lock();
            caches.unwrap_or_else(PoisonError::into_inner)
        };
        let spare = idle().pop();
        let mut cache = spare.unwrap_or_else(|| Box::new(regex.create_cache()));
        let found = regex.search_half_with(&mut cache, &Input::new(text).earliest(true));
        idle().push(cache);
        found.is_some()
    }

    pub fn drop_caches(&self) {
        for pattern in &self.patterns {
            let caches = pattern.idle_caches.lock();
            caches.unwrap_or_else(PoisonError::into_inner).clear();
        }
    }

    /// Whether a term from `assets/rules/` occurs in normalised text.
    pub fn has(&self, term: &str, text: &str) -> bool {
        !text.is_empty() && self.is_match(self.terms[term], text)
    }

    pub fn term(&self, term: &str) -> &Regex {
        self.regex(self.terms[term])
    }

    #[cfg(test)]
    pub fn sources(&self) -> impl Iterator<Item = String> {
        (self.patterns.iter()).map(|pattern| expand(&pattern.written, &self.definitions))
    }
}
