//! Loads the rules: the bundled ones and the user's own.
//!
//! Rules made of patterns are in `assets/rules/`. A rule that code raises is in the `.toml` file
//! beside that code, such as `checks/files.toml`; `build.rs` finds those files.

mod matcher;
mod prefilter;
mod required;
mod rule;
mod terms;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::finding::{Confidence, Finding, Report, Severity};
use crate::config::{self, Config};
use crate::error::Result;
use crate::snapshot::Hash;
use crate::text;
pub use matcher::{CompiledClause, Matcher, PatternId};
#[cfg(test)]
pub use prefilter::Prefilter;
use rule::RuleFile;
pub use rule::{Example, Rule, Target};
pub use terms::Terms;

/// The path and the text of each bundled rule file.
pub const RULE_FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/rule_files.rs"));

pub struct Rulebook {
    /// Changes whenever the same skill could get different findings.
    pub cache_key: Hash,
    rules: BTreeMap<String, Rule>,
    pub(super) terms: Terms,
    /// The severities that the user set, by rule.
    chosen: BTreeMap<String, Severity>,
    matcher: OnceLock<Matcher>,
}

impl Rulebook {
    pub fn new(config: &Config) -> Result<Rulebook> {
        let inputs = (env!("SKILLVET_SOURCES"), &config.rule, &config.severity);
        let mut book = Rulebook {
            cache_key: Hash::of(format!("{inputs:?}").as_bytes()),
            rules: BTreeMap::new(),
            terms: Terms::default(),
            chosen: BTreeMap::new(),
            matcher: OnceLock::new(),
        };
        for (path, text) in RULE_FILES {
            let file: RuleFile = toml::from_str(text).unwrap_or_else(|why| panic!("{path}: {why}"));
            for (name, term) in file.term {
                book.terms.add(name, &term);
            }
            for mut rule in file.rule {
                if rule.category.is_none() && rule.family.is_none() {
                    (rule.category, rule.family) = (file.category, file.family.clone());
                }
                book.rules.insert(rule.id.clone(), rule);
            }
        }
        for table in &config.rule {
            book.add_users_rule(table)
                .map_err(|problem| config::invalid("[[rule]]", problem))?;
        }
        for (id, name) in &config.severity {
            book.choose_severity(id, name)
                .map_err(|problem| config::invalid("[severity]", problem))?;
        }
        Ok(book)
    }

    fn add_users_rule(&mut self, table: &toml::Table) -> Result<(), String> {
        let mut rule: Rule = config::read_table(table)?;
        let id = rule.id.clone();
        if self.rules.contains_key(&id) {
            return Err(format!(
                "`{id}` is taken; choose another id, or change its severity under [severity]"
            ));
        }
        if rule.clauses.is_empty() || rule.clauses.iter().any(|clause| clause.all.is_empty()) {
            return Err(format!(
                "`{id}` needs `match = [{{ all = ['a pattern'] }}]`"
            ));
        }
        for pattern in rule.patterns() {
            // In double quotes, TOML reads `\b` as a backspace, which no normalised text has.
            *pattern = format!("(?i){}", pattern.replace('\u{8}', r"\b"));
            let compiled = (self.terms.parse(pattern)).and_then(|_| self.terms.compile(pattern));
            compiled.map_err(|error| format!("`{id}` has a pattern that is not valid: {error}"))?;
        }
        rule.is_users = true;
        self.rules.insert(id, rule);
        Ok(())
    }

    fn choose_severity(&mut self, id: &str, name: &str) -> Result<(), String> {
        self.find(id)?;
        let severity = clap::ValueEnum::from_str(name, true);
        let severity = severity
            .map_err(|_| format!("`{name}` is not one of info, low, medium, high, critical"))?;
        self.chosen.insert(id.into(), severity);
        Ok(())
    }

    /// Makes each clause a rule of its own, named `rule#1` and so on.
    #[cfg(test)]
    pub fn with_clauses_apart(mut self) -> Rulebook {
        for rule in self.rules.clone().into_values() {
            for (number, clause) in (1..).zip(&rule.clauses) {
                let apart = Rule {
                    id: format!("{}#{number}", rule.id),
                    clauses: vec![clause.clone()],
                    ..rule.clone()
                };
                self.rules.insert(apart.id.clone(), apart);
            }
        }
        self
    }

    /// Security rules first, by family.
    pub fn rules(&self) -> Vec<&Rule> {
        let mut rules: Vec<&Rule> = self.rules.values().collect();
        rules.sort_by_key(|rule| (rule.category(), rule.group()));
        rules
    }

    pub fn find(&self, id: &str) -> Result<&Rule, String> {
        let known = self.rules.keys().map(String::as_str);
        self.rules
            .get(id)
            .ok_or_else(|| format!("there is no rule `{id}`{}", text::suggestion(id, known)))
    }

    /// The severity that the user gave a rule.
    pub fn chosen_severity(&self, id: &str) -> Option<Severity> {
        self.chosen.get(id).copied()
    }

    pub fn severity_of(&self, rule: &Rule) -> Severity {
        self.chosen_severity(&rule.id).unwrap_or(rule.severity)
    }

    /// A finding for a whole file, with the rule's default message and severity.
    pub fn blank_finding(&self, id: &str, file: &str) -> Finding {
        let rule = &self.rules[id];
        Finding {
            rule: rule.id.clone(),
            category: rule.category(),
            family: rule.family.clone(),
            severity: rule.severity,
            confidence: if rule.clauses.is_empty() {
                Confidence::High
            } else {
                Confidence::Medium
            },
            file: file.into(),
            span: None,
            message: rule.title.clone(),
            remedy: rule.remedy.clone(),
            id: String::new(),
            accepted: None,
            is_old: false,
        }
    }

    /// Fills in the remedies of a report from the cache, which does not store them.
    pub fn restore(&self, report: &mut Report) {
        report.findings.shrink_to_fit();
        for finding in &mut report.findings {
            finding.remedy = self.rules[&finding.rule].remedy.clone();
        }
    }

    /// Builds the matcher ahead of the first scan.
    pub fn prepare(&self) {
        self.matcher();
    }

    /// Built on first use, since commands that scan nothing should not pay for it.
    pub(super) fn matcher(&self) -> &Matcher {
        (self.matcher).get_or_init(|| Matcher::new(self.rules.values(), &self.terms))
    }
}
