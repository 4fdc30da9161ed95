//! Which rules could match anywhere in a piece of code. Most cannot, so most code need not be
//! taken apart, and most values need not be traced to where they come from.

use std::cell::OnceCell;

use super::normalise::{Style, normalise};
use super::rules::{Compiled, Matcher, Target};

pub trait Allows {
    fn allows(&self, clause: &Compiled) -> bool;
}

pub struct Reach<'a> {
    matcher: &'a Matcher,
    code: &'a str,
    sifted: OnceCell<(String, Vec<&'a Compiled>)>,
}

impl<'a> Reach<'a> {
    pub fn of(matcher: &'a Matcher, code: &'a str) -> Self {
        Reach {
            matcher,
            code,
            sifted: OnceCell::new(),
        }
    }

    fn sifted(&self) -> &(String, Vec<&'a Compiled>) {
        self.sifted.get_or_init(|| {
            let normal = normalise(self.code, Style::Code);
            let clauses = self.matcher.candidates(&normal, true).collect();
            (normal, clauses)
        })
    }

    /// Whether any statement, string or comment could match a rule.
    pub fn is_worth_parsing(&self) -> bool {
        let (normal, clauses) = self.sifted();
        let is_about_code =
            |clause: &&Compiled| !matches!(clause.target, Target::Frontmatter | Target::Mcp);
        clauses.iter().any(is_about_code) || self.matcher.has("starts_a_process", normal)
    }
}

impl Allows for Reach<'_> {
    fn allows(&self, clause: &Compiled) -> bool {
        let (_, clauses) = self.sifted();
        (clauses.binary_search_by_key(&clause.number, |known| known.number)).is_ok()
    }
}
