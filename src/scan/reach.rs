//! Which rules could match anywhere in a piece of code. Most cannot, so most code need not be
//! taken apart, and most values need not be traced to where they come from.

use std::cell::{OnceCell, RefCell};

use foldhash::HashMap;

use super::normalise::{Style, normalise};
use super::rules::{Compiled, Matcher, SIEVE_REACH, Target};
use super::seams::seams;

pub trait Allows {
    /// By the sieve alone.
    fn allows(&self, clause: &Compiled) -> bool;
    /// Whether the values that the clause asks for are anywhere in the code.
    fn has_sources_for(&self, clause: &Compiled) -> bool;
}

pub struct Reach<'a> {
    matcher: &'a Matcher,
    code: &'a str,
    /// A sample's other normal form. Comments and strings are prose, which may wrap or be emphasised.
    as_prose: Option<String>,
    sifted: OnceCell<(String, Vec<&'a Compiled>)>,
    /// By the clause's number.
    has_sources: RefCell<HashMap<usize, bool>>,
}

impl<'a> Reach<'a> {
    /// Code that `may_be_skipped` is searched for prose too.
    pub fn of(matcher: &'a Matcher, code: &'a str, may_be_skipped: bool) -> Self {
        Reach {
            matcher,
            code,
            as_prose: may_be_skipped.then(|| normalise(code, Style::Prose)),
            sifted: OnceCell::new(),
            has_sources: RefCell::default(),
        }
    }

    fn sifted(&self) -> &(String, Vec<&'a Compiled>) {
        self.sifted.get_or_init(|| {
            let mut normal = normalise(self.code, Style::Code);
            let length = normal.len();
            if let Some(as_prose) = &self.as_prose {
                let seams = seams(&normal, as_prose, SIEVE_REACH);
                normal.extend(seams.into_iter().flat_map(|seam| ["\n", seam]));
            }
            let clauses = self.matcher.candidates(&normal, true).collect();
            normal.truncate(length);
            (normal, clauses)
        })
    }

    /// Whether any statement, string or comment could match a rule, going by the sieve alone unless
    /// it `tries_patterns`.
    pub fn is_worth_parsing(&self, tries_patterns: bool) -> bool {
        let Some(as_prose) = &self.as_prose else {
            return true;
        };
        let (as_code, clauses) = self.sifted();
        let matches_in = |normal: &str, clause: &Compiled| {
            let mut patterns = clause.all.iter().chain(clause.sources());
            !tries_patterns
                || patterns.all(|pattern| self.matcher.may_match_within(*pattern, normal))
        };
        let may_match = |clause: &&Compiled| match clause.target {
            Target::Frontmatter | Target::Mcp => false,
            Target::Code => matches_in(as_code, clause),
            Target::Prose | Target::Command => {
                matches_in(as_code, clause) || (as_prose != as_code && matches_in(as_prose, clause))
            }
        };
        clauses.iter().any(may_match) || self.matcher.has("starts_a_process", as_code)
    }
}

impl Allows for Reach<'_> {
    fn allows(&self, clause: &Compiled) -> bool {
        let (_, clauses) = self.sifted();
        (clauses.binary_search_by_key(&clause.number, |known| known.number)).is_ok()
    }

    fn has_sources_for(&self, clause: &Compiled) -> bool {
        let (normal, _) = self.sifted();
        let search = || {
            (clause.sources().iter()).all(|pattern| self.matcher.may_match_within(*pattern, normal))
        };
        *(self.has_sources.borrow_mut().entry(clause.number)).or_insert_with(search)
    }
}
