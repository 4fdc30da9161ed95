//! One compiled pattern. Most are only ever asked whether they match, so whatever else a regex
//! would build is built when it is needed.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::iter::Searcher;
use regex_automata::{Anchored, HalfMatch, Input, Match, MatchError, MatchKind};
use regex_syntax::hir::Hir;

const MAX_NFA_BYTES: usize = 10 << 20;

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
    fn new(hir: &Hir, is_backward: bool) -> Result<Direction, String> {
        let (captures, kind) = match is_backward {
            true => (WhichCaptures::None, MatchKind::All),
            false => (WhichCaptures::Implicit, MatchKind::LeftmostFirst),
        };
        let config = thompson::Config::new()
            .utf8(false)
            .reverse(is_backward)
            .which_captures(captures)
            .nfa_size_limit(Some(MAX_NFA_BYTES));
        let nfa = (thompson::Compiler::new()
            .configure(config)
            .build_from_hir(hir))
        .map_err(|error| error.to_string())?;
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
    pub fn new(hir: &Hir) -> Result<Automaton, String> {
        Ok(Automaton {
            forward: Direction::new(hir, false)?,
            backward: OnceLock::new(),
        })
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.end(&Input::new(text).earliest(true)).is_some()
    }

    pub fn end_of_first(&self, text: &str) -> Option<usize> {
        self.end(&Input::new(text))
    }

    /// `hir` gives the pattern again, which is too large to keep. A range may cut a character in two.
    pub fn find_iter(
        &self,
        text: &str,
        hir: impl Fn() -> Hir,
    ) -> impl Iterator<Item = Range<usize>> {
        let mut searcher = Searcher::new(Input::new(text));
        std::iter::from_fn(move || searcher.advance(|input| Ok(self.find(input, &hir))))
            .map(|found| found.range())
    }

    pub fn drop_caches(&self) {
        let backward = self.backward.get().and_then(Option::as_ref);
        for direction in [&self.forward].into_iter().chain(backward) {
            direction.idle_caches().clear();
        }
    }

    fn end(&self, input: &Input) -> Option<usize> {
        match self.forward.search(input) {
            Ok(end) => Some(end?.offset()),
            Err(_) => Some(self.find_slowly(input)?.end()),
        }
    }

    fn find(&self, input: &Input, hir: impl Fn() -> Hir) -> Option<Match> {
        let end = self.end(input)?;
        let backward = (self.backward).get_or_init(|| Direction::new(&hir(), true).ok());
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

    use super::super::terms::Terms;
    use super::*;

    const TERM: &str = r"ab|b|aa?|\w b|a b+|ba";

    proptest::proptest! {
        #[test]
        fn it_finds_what_a_whole_regex_does(
            pattern in r"(\{term\}|a|b\+|\\b|\(\?u:\\b\)|\||\.\*|a\?|\^|\$| ){1,7}",
            text in "[abé ]{0,12}",
        ) {
            let regex = regex::bytes::RegexBuilder::new(&pattern.replace("{term}", &format!("(?:{TERM})"))).unicode(false).build().unwrap();
            let expected: Vec<_> = regex.find_iter(text.as_bytes()).map(|found| found.range()).collect();
            let terms = Terms::new(&BTreeMap::from([("term".into(), TERM.into())]));
            let hir = terms.fill_in(&terms.parse(&pattern).unwrap());
            let automaton = Automaton::new(&hir).unwrap();
            proptest::prop_assert_eq!(automaton.is_match(&text), !expected.is_empty());
            proptest::prop_assert_eq!(automaton.end_of_first(&text), expected.first().map(|first| first.end));
            proptest::prop_assert_eq!(automaton.find_iter(&text, || hir.clone()).collect::<Vec<_>>(), expected);
        }
    }
}
