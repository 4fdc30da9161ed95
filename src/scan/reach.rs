//! Which rules could match anywhere in a piece of code. Most cannot, so most code need not be
//! taken apart, and most values need not be traced to where they come from.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use super::normalise::{Style, normalise};
use super::rules::{Compiled, Matcher, Target};

pub trait Allows {
    /// By the sieve alone.
    fn allows(&self, clause: &Compiled) -> bool;
    /// Whether the values that the clause asks for are anywhere in the code.
    fn has_sources_for(&self, clause: &Compiled) -> bool;
}

pub struct Reach<'a> {
    matcher: &'a Matcher,
    code: &'a str,
    sifted: OnceCell<(String, Vec<&'a Compiled>)>,
    /// By the clause's number.
    has_sources: RefCell<HashMap<usize, bool>>,
}

impl<'a> Reach<'a> {
    pub fn of(matcher: &'a Matcher, code: &'a str) -> Self {
        Reach {
            matcher,
            code,
            sifted: OnceCell::new(),
            has_sources: RefCell::default(),
        }
    }

    fn sifted(&self) -> &(String, Vec<&'a Compiled>) {
        self.sifted.get_or_init(|| {
            let normal = normalise(self.code, Style::Code);
            let clauses = self.matcher.candidates(&normal, true).collect();
            (normal, clauses)
        })
    }

    /// Whether any statement, string or comment could match a rule, going by the sieve alone unless
    /// it `tries_patterns`.
    pub fn is_worth_parsing(&self, tries_patterns: bool) -> bool {
        let (as_code, clauses) = self.sifted();
        let matches_in = |normal: &str, clause: &Compiled| {
            let mut patterns = clause.all.iter().chain(&clause.from);
            !matches!(clause.target, Target::Frontmatter | Target::Mcp)
                && (!tries_patterns
                    || patterns.all(|pattern| self.matcher.may_match_within(*pattern, normal)))
        };
        if clauses.iter().any(|clause| matches_in(as_code, clause))
            || self.matcher.has("starts_a_process", as_code)
        {
            return true;
        }
        // Comments and strings are read as prose, which may wrap or be emphasised.
        let as_prose = normalise(self.code, Style::Prose);
        let is_about_words = |clause: &&Compiled| clause.target != Target::Code;
        as_prose != *as_code
            && (self
                .matcher
                .candidates(&as_prose, true)
                .filter(is_about_words))
            .any(|clause| matches_in(&as_prose, clause))
    }
}

impl Allows for Reach<'_> {
    fn allows(&self, clause: &Compiled) -> bool {
        let (_, clauses) = self.sifted();
        (clauses.binary_search_by_key(&clause.number, |known| known.number)).is_ok()
    }

    fn has_sources_for(&self, clause: &Compiled) -> bool {
        let (normal, _) = self.sifted();
        let search =
            || (clause.from.iter()).all(|pattern| self.matcher.may_match_within(*pattern, normal));
        *(self.has_sources.borrow_mut().entry(clause.number)).or_insert_with(search)
    }
}
