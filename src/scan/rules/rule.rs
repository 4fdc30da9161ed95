//! The format of a rule, as written in a rule file or in the user's config.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::terms::Term;
use crate::scan::{Category, Severity};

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
    /// The rule fires if any one matches. A rule with none is raised by code.
    #[serde(default, rename = "match")]
    pub clauses: Vec<Clause>,
    /// A pattern that, in or near the passage, raises the finding to high.
    pub raised_by: Option<String>,
    /// A pattern that, in or near the passage, lowers the finding one step.
    pub lowered_by: Option<String>,
    /// A pattern that, in the skill's name or description, lowers the finding one step.
    pub disclosed_by: Option<String>,
    /// The finding is low if the skill names the host that the passage contacts.
    #[serde(default)]
    pub disclosed_by_host: bool,
    /// The message names that host. `disclosed_by_host` implies it.
    #[serde(default)]
    pub shows_host: bool,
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

/// One way for a rule to match. Each string is a regular expression, and may use terms.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clause {
    #[serde(default, rename = "in")]
    pub target: Target,
    /// These must all match one sentence or statement. The first one's context sets the `Intent`.
    pub all: Vec<String>,
    /// These must all match the statement, or the statements that its values come from.
    #[serde(default)]
    pub from: Vec<String>,
    /// These must all match the surrounding text.
    #[serde(default)]
    pub near: Vec<String>,
    /// Is looked for in the statement and where its values come from. It cancels a user's rule, and
    /// only lowers a bundled one, since an author can read those and word an attack to fit.
    pub unless: Option<String>,
    /// The clause needs an address whose host does not match this.
    pub except_hosts: Option<String>,
    pub severity: Option<Severity>,
}

/// The kind of text that a clause looks at.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    #[default]
    Prose,
    Command,
    /// A command in a script, and not in a document.
    Script,
    Code,
    Frontmatter,
    Mcp,
}

/// A tiny skill that a rule is tested on: the body of `SKILL.md`, or files by their paths.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged)]
pub enum Example {
    Body(String),
    Files(BTreeMap<String, String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleFile {
    /// With `family`, the default for a rule that names neither.
    pub category: Option<Category>,
    pub family: Option<String>,
    /// Terms, by name. Several files may add to one, as each language does.
    #[serde(default)]
    pub term: BTreeMap<String, Term>,
    #[serde(default)]
    pub rule: Vec<Rule>,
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

    pub(super) fn patterns(&mut self) -> impl Iterator<Item = &mut String> {
        let listed = self.clauses.iter_mut().flat_map(|clause| {
            let lists = [&mut clause.all, &mut clause.from, &mut clause.near];
            lists
                .into_iter()
                .flatten()
                .chain(&mut clause.unless)
                .chain(&mut clause.except_hosts)
        });
        listed
            .chain(&mut self.raised_by)
            .chain(&mut self.lowered_by)
            .chain(&mut self.disclosed_by)
    }
}
