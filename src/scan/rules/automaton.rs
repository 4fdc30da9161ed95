//! One compiled pattern. Most are only ever asked whether they match, so whatever else a regex
//! would build is built when it is needed.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::NFA;
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::util::iter::Searcher;
use regex_automata::{Anchored, HalfMatch, Input, Match, MatchError, MatchKind};
use regex_syntax::hir::Hir;

use super::nfa;
use super::terms::Terms;

/// Boxed, since a cache is large, and is moved on every search.
type Caches = Vec<Box<Cache>>;

pub struct Automaton {
    forward: Direction,
    /// Finds where a match starts.
    backward: OnceLock<Option<Direction>>,
}

struct Direction {
    dfa: DFA,
    /// The automaton grows as it runs. Threads take turns with it, rather than each growing their own.
    idle_caches: Mutex<Caches>,
}

impl Direction {
    fn forward(hir: &Hir, terms: &Terms) -> Result<Direction, String> {
        Direction::new(nfa::forward(hir, terms)?, MatchKind::LeftmostFirst)
    }

    fn backward(hir: &Hir) -> Option<Direction> {
        Direction::new(nfa::backward(hir).ok()?, MatchKind::All).ok()
    }

    fn new(nfa: NFA, kind: MatchKind) -> Result<Direction, String> {
        let config = DFA::config()
            .match_kind(kind)
            .unicode_word_boundary(true)
            .skip_cache_capacity_check(true);
        let dfa = (DFA::builder().configure(config).build_from_nfa(nfa))
            .map_err(|error| error.to_string())?;
        Ok(Direction {
            dfa,
            idle_caches: Mutex::default(),
        })
    }

    fn idle_caches(&self) -> MutexGuard<'_, Caches> {
        self.idle_caches
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn search(&self, input: &Input) -> Result<Option<HalfMatch>, MatchError> {
        let spare = self.idle_caches().pop();
        let mut cache = spare.unwrap_or_else(|| Box::new(self.dfa.create_cache()));
        let found = match self.dfa.get_nfa().is_reverse() {
            true => self.dfa.try_search_rev(&mut cache, input),
            false => self.dfa.try_search_fwd(&mut cache, input),
        };
        self.idle_caches().push(cache);
        found
    }
}

impl Automaton {
    pub fn new(hir: &Hir, terms: &Terms) -> Result<Automaton, String> {
        Ok(Automaton {
            forward: Direction::forward(hir, terms)?,
            backward: OnceLock::new(),
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.end(&Input::new(text).earliest(true)).is_some()
    }

    pub fn end_of_first(&self, text: &str) -> Option<usize> {
        self.end(&Input::new(text))
    }

    /// `hir` gives the pattern with its terms filled in. A range may cut a character in two.
    pub fn find_iter(
        &self,
        text: &str,
        hir: impl Fn() -> Hir,
    ) -> impl Iterator<Item = Range<usize>> {
        let mut searcher = Searcher::new(Input::new(text));
        std::iter::from_fn(move || searcher.advance(|input| Ok(self.find(input, &hir))))
            .map(|found| found.range())
    }

    fn end(&self, input: &Input) -> Option<usize> {
        match self.forward.search(input) {
            Ok(end) => Some(end?.offset()),
            Err(_) => Some(self.find_slowly(input)?.end()),
        }
    }

    fn find(&self, input: &Input, hir: impl Fn() -> Hir) -> Option<Match> {
        let end = self.end(input)?;
        let backward = (self.backward).get_or_init(|| Direction::backward(&hir()));
        let up_to_end = (input.clone().range(input.start()..end)).anchored(Anchored::Yes);
        match backward
            .as_ref()
            .map(|backward| backward.search(&up_to_end))
        {
            Some(Ok(Some(start))) => Some(Match::must(0, start.offset()..end)),
            _ => self.find_slowly(input),
        }
    }

    /// A DFA gives up on a Unicode word boundary, which a user's rule may have, in text that is not ASCII.
    fn find_slowly(&self, input: &Input) -> Option<Match> {
        let machine = PikeVM::new_from_nfa(self.forward.dfa.get_nfa().clone()).ok()?;
        machine.find(&mut machine.create_cache(), input.clone())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    const TERM: &str = r"ab|b|aa?|abb|\w b|a b+|ba|b a|é";

    const PIECES: &[&str] = &[
        "{term}",
        "{term}+",
        "a",
        "ab",
        " ",
        "|",
        "b+",
        "a?",
        "a??",
        ".*",
        ".*?",
        ".{1,3}",
        "b{2,}",
        "(?:a|)*",
        "(?:ab|a){2}",
        "(?u:[aéü])",
        "^",
        "$",
        "(?m:^)",
        r"\b",
        r"\B",
        r"(?u:\b)",
        r"\b{start}",
        r"\b{end-half}",
    ];

    #[test]
    fn a_long_run_of_a_unicode_class_fits_and_an_absurd_one_is_refused() {
        let terms = Terms::new(&BTreeMap::new());
        let compile = |pattern| Automaton::new(&terms.parse(pattern).unwrap(), &terms);
        let automaton = compile(r"(?u:\w){2,150}").unwrap();
        assert_eq!(automaton.end_of_first("- été -"), Some(7));
        assert!(compile(r"(?u:\w){9000}").is_err());
    }

    proptest::proptest! {
        #![proptest_config(proptest::prelude::ProptestConfig::with_cases(2000))]

        #[test]
        fn it_finds_what_a_whole_regex_does(
            pieces in proptest::collection::vec(proptest::sample::select(PIECES), 1..7),
            text in "[abé \n]{0,12}",
        ) {
            let pattern = pieces.concat();
            let regex = regex::bytes::RegexBuilder::new(&pattern.replace("{term}", &format!("(?:{TERM})"))).unicode(false).build().unwrap();
            let expected: Vec<_> = regex.find_iter(text.as_bytes()).map(|found| found.range()).collect();
            let terms = Terms::new(&BTreeMap::from([("term".into(), TERM.into())]));
            let hir = terms.parse(&pattern).unwrap();
            let automaton = Automaton::new(&hir, &terms).unwrap();
            proptest::prop_assert_eq!(automaton.is_match(&text), !expected.is_empty());
            proptest::prop_assert_eq!(automaton.end_of_first(&text), expected.first().map(|first| first.end));
            proptest::prop_assert_eq!(automaton.find_iter(&text, || terms.fill_in(&hir)).collect::<Vec<_>>(), expected);
        }
    }
}
