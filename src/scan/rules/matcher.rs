//! Runs the rules' patterns. Only those that get through the sieve are ever compiled.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;

use super::formula::Need;
use super::pattern::{Pattern, Split};
use super::reduce::Reducer;
use super::sieve::Sieve;
use super::terms::Terms;
use super::{Rule, Target};
use crate::scan::Severity;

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
    is_users: bool,
}

impl Compiled {
    /// The patterns of `from` that a whole script must have. A bundled one matches within one
    /// statement. A user's may run across several, in an order that the script does not have.
    pub fn sources(&self) -> &[PatternId] {
        if self.is_users { &[] } else { &self.from }
    }
}

pub struct Matcher {
    patterns: Vec<Pattern>,
    terms: Terms,
    /// The pattern that is just one term, by that term's name.
    by_term: HashMap<String, PatternId>,
    clauses: Vec<Compiled>,
    /// Its goals are each clause's `all`, and then each clause's `all` and `sources` together.
    sieve: Sieve,
}

struct Builder<'a> {
    terms: &'a Terms,
    patterns: Vec<Pattern>,
    ids: HashMap<String, PatternId>,
    needs: HashMap<usize, Option<Need>>,
    reducer: Reducer<'a>,
}

impl Builder<'_> {
    fn pattern(&mut self, written: &str) -> PatternId {
        *self.ids.entry(written.into()).or_insert_with(|| {
            self.patterns.push(Pattern::new(written));
            PatternId(self.patterns.len() - 1)
        })
    }

    fn need<'p>(&mut self, patterns: impl IntoIterator<Item = &'p PatternId>) -> Option<Need> {
        let of_pattern = |PatternId(index): &PatternId| {
            *self.needs.entry(*index).or_insert_with(|| {
                self.reducer
                    .pattern(self.patterns[*index].parsed(self.terms))
            })
        };
        let each: Vec<Option<Need>> = patterns.into_iter().map(of_pattern).collect();
        self.reducer.formulas.all(each)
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
            is_users: rule.is_users,
        }
    }
}

impl Matcher {
    pub fn new<'a>(
        rules: impl Iterator<Item = &'a Rule>,
        definitions: &BTreeMap<String, String>,
    ) -> Matcher {
        let terms = Terms::new(definitions);
        let mut builder = Builder {
            terms: &terms,
            patterns: Vec::new(),
            ids: HashMap::default(),
            needs: HashMap::default(),
            reducer: Reducer::new(&terms),
        };
        let clauses = rules.flat_map(|rule| rule.clauses.iter().map(move |clause| (rule, clause)));
        let clauses: Vec<Compiled> = clauses
            .enumerate()
            .map(|(number, (rule, clause))| builder.clause(number, rule, clause))
            .collect();
        let by_term = definitions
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
                .map(|clause| builder.need(clause.all.iter().chain(clause.sources()))),
        );
        Matcher {
            sieve: Sieve::new(builder.reducer.formulas, &goals),
            patterns: builder.patterns,
            terms,
            by_term,
            clauses,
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

    pub fn is_match(&self, PatternId(index): PatternId, text: &str) -> bool {
        let pattern = &self.patterns[index];
        match pattern.split(&self.terms) {
            Some(Split { terms, rest }) => {
                rest.is_match(text) || terms.iter().any(|term| self.has(term, text))
            }
            None => pattern.whole(&self.terms).is_match(text),
        }
    }

    /// Whether the pattern could match in some statement of `code`.
    pub fn may_match_within(&self, pattern: PatternId, code: &str) -> bool {
        match self.patterns[pattern.0].loosened(&self.terms) {
            Some(loosened) => loosened.is_match(code),
            None => self.is_match(pattern, code),
        }
    }

    pub fn end_of_first(&self, PatternId(index): PatternId, text: &str) -> Option<usize> {
        self.patterns[index].whole(&self.terms).end_of_first(text)
    }

    pub fn find_iter(&self, pattern: PatternId, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.patterns[pattern.0].find_iter(&self.terms, text)
    }

    /// Whether a term from `assets/rules/` occurs in normalised text.
    pub fn has(&self, term: &str, text: &str) -> bool {
        !text.is_empty() && self.is_match(self.term(term), text)
    }

    pub fn term(&self, term: &str) -> PatternId {
        self.by_term[term]
    }

    #[cfg(test)]
    pub fn patterns(&self) -> impl Iterator<Item = PatternId> + use<> {
        (0..self.patterns.len()).map(PatternId)
    }
}
