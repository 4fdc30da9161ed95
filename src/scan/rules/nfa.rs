//! Turns a pattern into an NFA whose lists of words are tries. The library's compiler does that only
//! for a list of plain literals. Otherwise each word is a branch, and each new state of the DFA
//! costs as much as there are branches to try.

use std::collections::BTreeMap;

use regex_automata::nfa::thompson::{self, BuildError, Builder, NFA, Transition, WhichCaptures};
use regex_automata::util::look::Look;
use regex_automata::util::primitives::StateID;
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};
use regex_syntax::utf8::Utf8Sequences;

use super::terms::Terms;

const MAX_BYTES: usize = 10 << 20;
/// Few words share more bytes than this, and each byte costs a level of recursion.
const MAX_TRIE_DEPTH: usize = 16;

type Built<T = StateID> = Result<T, Box<BuildError>>;
/// Bytes to match, and the state that they lead to.
type Branch<'h> = (&'h [u8], StateID);

/// Builds from the end of a pattern to its start: each method is given the state that comes next.
struct Compiler<'t> {
    states: Builder,
    terms: &'t Terms,
}

pub fn forward(hir: &Hir, terms: &Terms) -> Result<NFA, String> {
    // The library is slower on lists of words, but far smaller on large Unicode classes.
    compile_with_tries(hir, terms).or_else(|_| compile_plainly(&terms.fill_in(hir), false))
}

/// The terms of `hir` must be filled in.
pub fn backward(hir: &Hir) -> Result<NFA, String> {
    compile_plainly(hir, true)
}

fn compile_plainly(hir: &Hir, is_reverse: bool) -> Result<NFA, String> {
    let config = thompson::Config::new()
        .utf8(false)
        .nfa_size_limit(Some(MAX_BYTES))
        .reverse(is_reverse)
        .which_captures(match is_reverse {
            true => WhichCaptures::None,
            false => WhichCaptures::Implicit,
        });
    let nfa = (thompson::Compiler::new().configure(config)).build_from_hir(hir);
    nfa.map_err(|error| error.to_string())
}

fn compile_with_tries(hir: &Hir, terms: &Terms) -> Built<NFA> {
    let mut states = Builder::new();
    states.set_size_limit(Some(MAX_BYTES))?;
    states.start_pattern()?;
    let matched = states.add_match()?;
    let end = states.add_capture_end(matched, 0)?;
    let mut compiler = Compiler { states, terms };
    let pattern = compiler.whole(hir, end)?;

    let mut states = compiler.states;
    let anchored = states.add_capture_start(pattern, 0, None)?;
    states.finish_pattern(anchored)?;
    let anywhere = states.add_union(vec![anchored])?;
    let skip = states.add_range(transition(0, u8::MAX, anywhere))?;
    states.patch(anywhere, skip)?;
    Ok(states.build(anchored, anywhere)?)
}

fn transition(start: u8, end: u8, next: StateID) -> Transition {
    Transition { start, end, next }
}

impl<'t> Compiler<'t> {
    fn whole(&mut self, hir: &'t Hir, next: StateID) -> Built {
        let mut branches = Vec::new();
        self.list_branches(hir, next, &mut branches)?;
        self.trie(&branches, 0)
    }

    fn list_branches(
        &mut self,
        hir: &'t Hir,
        next: StateID,
        branches: &mut Vec<Branch<'t>>,
    ) -> Built<()> {
        let start = match hir.kind() {
            HirKind::Literal(literal) => {
                branches.push((&literal.0, next));
                return Ok(());
            }
            HirKind::Alternation(all) => {
                return (all.iter()).try_for_each(|one| self.list_branches(one, next, branches));
            }
            HirKind::Concat(parts) => {
                let mut rest = parts[1..].iter().rev();
                let next = rest.try_fold(next, |next, part| self.whole(part, next))?;
                return self.list_branches(&parts[0], next, branches);
            }
            HirKind::Capture(group) => {
                return self.list_branches(self.terms.content_of(group), next, branches);
            }
            HirKind::Empty => next,
            HirKind::Look(look) => {
                let look = Look::from_repr(look.as_repr()).expect("both crates number looks alike");
                self.states.add_look(next, look)?
            }
            HirKind::Class(class) => self.class(class, next)?,
            HirKind::Repetition(repetition) => self.repetition(repetition, next)?,
        };
        branches.push((&[], start));
        Ok(())
    }

    /// Branches with different first bytes never compete, so only the order of the others matters.
    fn trie(&mut self, branches: &[Branch], depth: usize) -> Built {
        let may_share = |one: &Branch, other: &Branch| {
            depth < MAX_TRIE_DEPTH && !one.0.is_empty() && !other.0.is_empty()
        };
        let mut choices = Vec::new();
        for run in branches.chunk_by(may_share) {
            choices.push(match run {
                [(bytes, next)] => self.sequence(bytes.iter().map(|byte| (*byte, *byte)), *next)?,
                _ => self.fork(run, depth)?,
            });
        }
        self.first_of(choices)
    }

    /// Every branch has at least one byte.
    fn fork(&mut self, branches: &[Branch], depth: usize) -> Built {
        let mut by_byte: BTreeMap<u8, Vec<Branch>> = BTreeMap::new();
        for (bytes, next) in branches {
            let rests = by_byte.entry(bytes[0]).or_default();
            rests.push((&bytes[1..], *next));
        }
        let mut transitions = Vec::new();
        for (byte, rests) in by_byte {
            transitions.push(transition(byte, byte, self.trie(&rests, depth + 1)?));
        }
        Ok(self.states.add_sparse(transitions)?)
    }

    /// One byte from each range, in order.
    fn sequence(
        &mut self,
        ranges: impl DoubleEndedIterator<Item = (u8, u8)>,
        next: StateID,
    ) -> Built {
        ranges.rev().try_fold(next, |next, (start, end)| {
            Ok(self.states.add_range(transition(start, end, next))?)
        })
    }

    fn first_of(&mut self, choices: Vec<StateID>) -> Built {
        match choices[..] {
            [only] => Ok(only),
            _ => Ok(self.states.add_union(choices)?),
        }
    }

    fn class(&mut self, class: &Class, next: StateID) -> Built {
        let characters = match class {
            Class::Unicode(characters) => characters.iter(),
            Class::Bytes(bytes) => {
                let each = (bytes.iter()).map(|range| transition(range.start(), range.end(), next));
                return Ok(self.states.add_sparse(each.collect())?);
            }
        };
        let mut choices = Vec::new();
        for encoded in characters.flat_map(|range| Utf8Sequences::new(range.start(), range.end())) {
            let ranges = (encoded.as_slice().iter()).map(|byte| (byte.start, byte.end));
            choices.push(self.sequence(ranges, next)?);
        }
        self.first_of(choices)
    }

    fn repetition(&mut self, repetition: &'t Repetition, next: StateID) -> Built {
        let (sub, mut required) = (&*repetition.sub, repetition.min);
        let in_order = |again| match repetition.greedy {
            true => vec![again, next],
            false => vec![next, again],
        };
        let mut start = next;
        if let Some(most) = repetition.max {
            for _ in required..most {
                let again = self.whole(sub, start)?;
                start = self.first_of(in_order(again))?;
            }
        } else {
            let turn = self.states.add_union(Vec::new())?;
            start = self.whole(sub, turn)?;
            for choice in in_order(start) {
                self.states.patch(turn, choice)?;
            }
            match required {
                0 => start = self.first_of(in_order(start))?,
                _ => required -= 1,
            }
        }
        (0..required).try_fold(start, |next, _| self.whole(sub, next))
    }
}
