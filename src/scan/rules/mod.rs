//! The rules as data: `assets/rules/` and the user's own, with the words they are built from.

mod automaton;
mod formula;
mod literals;
mod loosen;
mod matcher;
mod nfa;
mod pattern;
mod reduce;
mod sieve;
mod terms;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Deserialize;

use super::finding::{Category, Confidence, Finding, Report, Severity};
use crate::config::{self, Config};
use crate::error::Result;
use crate::snapshot::Hash;
use crate::text;
use automaton::Automaton;
pub use literals::SIEVE_REACH;
pub use loosen::STATEMENT_BREAK;
pub use matcher::{Compiled, Matcher};
use terms::Terms;

static BUNDLED: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets/rules");

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    pub category: Option<Category>,
    pub family: Option<String>,
    pub severity: Severity,
    pub title: String,
    pub reason: String,
    pub remedy: Arc<str>,
    /// Alternatives; a rule with none is raised by code in `checks` or `extract`.
    #[serde(default, rename = "match")]
    pub clauses: Vec<Clause>,
    /// In or around the passage, makes the finding high.
    pub raised_by: Option<String>,
    /// In or around the passage, takes the finding one step down.
    pub lowered_by: Option<String>,
    /// In the skill's name or description, takes the finding one step down.
    pub disclosed_by: Option<String>,
    /// The finding is low if the skill names the host that the passage contacts.
    #[serde(default)]
    pub disclosed_by_host: bool,
    /// The finding is low in a document's code sample.
    #[serde(default)]
    pub ordinary_in_samples: bool,
    #[serde(default)]
    pub matches: Vec<Example>,
    #[serde(default)]
    pub ignores: Vec<Example>,
    #[serde(skip)]
    pub is_users: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clause {
    #[serde(default, rename = "in")]
    pub target: Target,
    /// All in one sentence or statement. The first is the act, whose context is weighed.
    pub all: Vec<String>,
    /// In the statement, or in those that its values come from.
    #[serde(default)]
    pub from: Vec<String>,
    /// In the surrounding text.
    #[serde(default)]
    pub near: Vec<String>,
    /// Shows that the words mean something else.
    pub unless: Option<String>,
    pub severity: Option<Severity>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    #[default]
    Prose,
    Command,
    Code,
    Frontmatter,
    Mcp,
}

/// Body text, or files by their path.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged)]
pub enum Example {
    Body(String),
    Files(BTreeMap<String, String>),
}

/// A named pattern. The English and Spanish parts match whole words, and may end in punctuation.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Term {
    en: String,
    es: String,
    zh: String,
    raw: String,
}

impl Term {
    fn pattern(&self) -> String {
        // A long list may be wrapped over several lines.
        let joined = |parts: &[&String]| {
            let lines = parts
                .iter()
                .flat_map(|part| part.lines())
                .map(str::trim)
                .filter(|line| !line.is_empty());
            lines.collect::<Vec<_>>().join("|")
        };
        let words = Some(joined(&[&self.en, &self.es])).filter(|words| !words.is_empty());
        joined(&[
            &words
                .map(|words| format!(r"\b(?:{words})\b{{end-half}}"))
                .unwrap_or_default(),
            &self.zh,
            &self.raw,
        ])
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleFile {
    category: Option<Category>,
    family: Option<String>,
    #[serde(default)]
    term: BTreeMap<String, Term>,
    #[serde(default)]
    rule: Vec<Rule>,
}

pub struct Rulebook {
    /// Differs whenever the same skill could get other findings.
    pub edition: Hash,
    rules: BTreeMap<String, Rule>,
    terms: BTreeMap<String, String>,
    chosen: BTreeMap<String, Severity>,
    matcher: Mutex<Option<Arc<Matcher>>>,
}

impl Rule {
    pub fn category(&self) -> Category {
        self.category.unwrap_or(if self.family.is_some() {
            Category::Security
        } else {
            Category::Quality
        })
    }

    /// The family, or for a rule without one, the category.
    pub fn group(&self) -> &str {
        self.family.as_deref().unwrap_or(self.category().name())
    }

    fn patterns(&mut self) -> impl Iterator<Item = &mut String> {
        let clauses = self.clauses.iter_mut();
        let listed = clauses.flat_map(|c| {
            c.all
                .iter_mut()
                .chain(&mut c.from)
                .chain(&mut c.near)
                .chain(&mut c.unless)
        });
        listed
            .chain(&mut self.raised_by)
            .chain(&mut self.lowered_by)
            .chain(&mut self.disclosed_by)
    }
}

impl Rulebook {
    pub fn new(config: &Config) -> Result<Rulebook> {
        let edition = (env!("SKILLVET_SOURCES"), &config.rule, &config.severity);
        let mut book = Rulebook {
            edition: Hash::of(format!("{edition:?}").as_bytes()),
            rules: BTreeMap::new(),
            terms: BTreeMap::new(),
            chosen: BTreeMap::new(),
            matcher: Mutex::default(),
        };
        for file in BUNDLED.files() {
            let parsed = toml::from_slice::<RuleFile>(file.contents());
            let file = parsed.unwrap_or_else(|error| panic!("{}: {error}", file.path().display()));
            book.terms.extend(
                file.term
                    .into_iter()
                    .map(|(name, term)| (name, term.pattern())),
            );
            for mut rule in file.rule {
                rule.category = rule.category.or(file.category);
                rule.family.clone_from(&file.family);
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
        let terms = Terms::new(&self.terms);
        for pattern in rule.patterns() {
            pattern.insert_str(0, "(?i)");
            let compiled =
                (terms.parse(pattern)).and_then(|parsed| Automaton::new(&parsed, &terms));
            compiled.map_err(|error| format!("`{id}` has a pattern that is not valid: {error}"))?;
        }
        self.rules.insert(
            id,
            Rule {
                is_users: true,
                ..rule
            },
        );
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

    /// A rule's finding about a whole file, with the rule's own words.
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
        }
    }

    /// Completes a report that was deserialised.
    pub fn restore(&self, report: &mut Report) {
        report.findings.shrink_to_fit();
        for finding in &mut report.findings {
            finding.remedy = self.rules[&finding.rule].remedy.clone();
        }
    }

    /// Does now what the first scan would have to wait for.
    pub fn prepare(&self) {
        self.matcher();
    }

    /// Built on first use, since commands that scan nothing should not pay for it.
    pub(super) fn matcher(&self) -> Arc<Matcher> {
        let build = || Arc::new(Matcher::new(self.rules.values(), &self.terms));
        self.built_matcher().get_or_insert_with(build).clone()
    }

    fn built_matcher(&self) -> MutexGuard<'_, Option<Arc<Matcher>>> {
        self.matcher.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
