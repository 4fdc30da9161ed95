//! Runs the rules' patterns. Each is compiled when a text first gets past the prefilter to it.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::Regex;

use super::prefilter::Prefilter;
use super::rule::{Clause, Rule, Target};
use super::terms::Terms;
use crate::scan::Severity;

#[derive(Debug, Clone, Copy)]
pub struct PatternId(usize);

/// A `Clause` together with the settings of its `Rule`, ready to run.
pub struct CompiledClause {
    pub rule: String,
    pub severity: Severity,
    pub target: Target,
    pub all: Vec<PatternId>,
    pub from: Vec<PatternId>,
    pub near: Vec<PatternId>,
    pub unless: Option<PatternId>,
    pub except_hosts: Option<PatternId>,
    pub is_users: bool,
    pub shows_host: bool,
    pub raised_by: Option<PatternId>,
    pub lowered_by: Option<PatternId>,
    pub disclosed_by: Option<PatternId>,
    pub disclosed_by_host: bool,
    pub ordinary_in_samples: bool,
}

impl CompiledClause {
    fn new(rule: &Rule, clause: &Clause, mut id_of: impl FnMut(&String) -> PatternId) -> Self {
        CompiledClause {
            rule: rule.id.clone(),
            severity: clause.severity.unwrap_or(rule.severity),
            target: clause.target,
            all: clause.all.iter().map(&mut id_of).collect(),
            from: clause.from.iter().map(&mut id_of).collect(),
            near: clause.near.iter().map(&mut id_of).collect(),
            unless: clause.unless.as_ref().map(&mut id_of),
            except_hosts: clause.except_hosts.as_ref().map(&mut id_of),
            is_users: rule.is_users,
            shows_host: rule.shows_host || rule.disclosed_by_host,
            raised_by: rule.raised_by.as_ref().map(&mut id_of),
            lowered_by: rule.lowered_by.as_ref().map(&mut id_of),
            disclosed_by: rule.disclosed_by.as_ref().map(&mut id_of),
            disclosed_by_host: rule.disclosed_by_host,
            ordinary_in_samples: rule.ordinary_in_samples,
        }
    }
}

pub struct Matcher {
    /// Each distinct pattern, as written and once compiled.
    patterns: Vec<(String, OnceLock<Regex>)>,
    terms: Terms,
    by_term: HashMap<String, PatternId>,
    clauses: Vec<CompiledClause>,
    /// Has two groups for each clause: its `all`, and then its `all` and `from` together.
    prefilter: Prefilter,
}

impl Matcher {
    pub fn new<'a>(rules: impl Iterator<Item = &'a Rule>, terms: &Terms) -> Matcher {
        let (mut patterns, mut ids) = (Vec::new(), HashMap::new());
        let mut id_of = |pattern: &String| {
            *ids.entry(pattern.clone()).or_insert_with(|| {
                patterns.push((pattern.clone(), OnceLock::new()));
                PatternId(patterns.len() - 1)
            })
        };
        let (mut clauses, mut groups) = (Vec::new(), Vec::new());
        for rule in rules {
            for clause in &rule.clauses {
                clauses.push(CompiledClause::new(rule, clause, &mut id_of));
                for from in [&[][..], &clause.from] {
                    groups.push(clause.all.iter().chain(from).map(String::as_str).collect());
                }
            }
        }
        let term = |name: &String| (name.clone(), id_of(&format!("{{{name}}}")));
        Matcher {
            by_term: terms.0.keys().map(term).collect(),
            patterns,
            terms: terms.clone(),
            clauses,
            prefilter: Prefilter::new(&groups, terms),
        }
    }

    /// The clauses that could match `text`. Without origins, their `from` must match it as well.
    pub fn candidates(&self, text: &str, has_origins: bool) -> Vec<&CompiledClause> {
        let groups = self.prefilter.possible_groups(text).into_iter();
        let wanted = groups.filter(|group| group % 2 == usize::from(!has_origins));
        wanted.map(|group| &self.clauses[group / 2]).collect()
    }

    pub fn is_match(&self, pattern: PatternId, text: &str) -> bool {
        self.regex(pattern).is_match(text.as_bytes())
    }

    /// Patterns match bytes, so a range may cut a character in two.
    pub fn find_iter(&self, pattern: PatternId, text: &str) -> impl Iterator<Item = Range<usize>> {
        let matches = self.regex(pattern).find_iter(text.as_bytes());
        matches.map(|found| found.range())
    }

    /// Whether a term from the rule files occurs in normalised text.
    pub fn has(&self, term: &str, text: &str) -> bool {
        !text.is_empty() && self.is_match(self.by_term[term], text)
    }

    pub fn find_term(&self, term: &str, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.find_iter(self.by_term[term], text)
    }

    fn regex(&self, PatternId(index): PatternId) -> &Regex {
        let (pattern, compiled) = &self.patterns[index];
        compiled.get_or_init(|| {
            let regex = self.terms.compile(pattern);
            regex.expect("bundled patterns are tested, and the user's are checked on loading")
        })
    }

    #[cfg(test)]
    pub fn patterns(&self) -> impl Iterator<Item = (PatternId, &str)> {
        let patterns = self.patterns.iter().enumerate();
        patterns.map(|(index, (pattern, _))| (PatternId(index), pattern.as_str()))
    }
}
