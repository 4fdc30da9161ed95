//! Reduces a pattern to a formula over the literals that every match must have.

use std::slice;

use foldhash::HashMap;
use regex_syntax::hir::{Class, Hir, HirKind, Look};
use smallvec::SmallVec;

use super::formula::{self, EDGE, Formulas, Need};
use super::literals::{Edges, is_word};
use super::terms::Terms;

/// Short parts are spelled out with their neighbours, as `\.(?:sh|py)` is `.sh` and `.py`, until
/// they are this rare, or have this many spellings.
const RARE: u32 = 16;
const MAX_SPELLINGS: usize = 64;
/// The largest class of bytes that is spelled out: the digits.
const MAX_CLASS: usize = 10;

type Spelling = SmallVec<[u8; 24]>;
/// Every way to spell a part of a pattern.
type Spellings = Vec<Spelling>;

pub struct Reducer<'a> {
    pub formulas: Formulas,
    terms: &'a Terms,
    /// A term is named by many patterns, and reduced once.
    reduced_terms: HashMap<(&'a str, Edges), Option<Need>>,
}

fn edge(is_edge: bool) -> Spellings {
    vec![is_edge.then_some(EDGE).into_iter().collect()]
}

fn has_a_common_one(spellings: &Spellings) -> bool {
    (spellings.iter()).any(|spelling| formula::rarity(spelling) < RARE)
}

/// Each of `firsts` followed by each of `seconds`, if that is worth the greater number.
fn joined(firsts: &Spellings, seconds: &Spellings) -> Option<Spellings> {
    let gains = |side: &Spellings| side.len() == 1 || has_a_common_one(side);
    if firsts.len() * seconds.len() > MAX_SPELLINGS || !(gains(firsts) || gains(seconds)) {
        return None;
    }
    let join = |first: &Spelling, second: &Spelling| {
        let mut both = Spelling::from_slice(first);
        both.extend_from_slice(second);
        both
    };
    let each = (firsts.iter()).flat_map(|first| seconds.iter().map(|second| join(first, second)));
    Some(each.collect())
}

fn at_most(most: usize, spellings: impl Iterator<Item = Spelling>) -> Option<Spellings> {
    let spellings: Spellings = spellings.take(most + 1).collect();
    (spellings.len() <= most).then_some(spellings)
}

fn last_literal(hir: &Hir) -> Option<&[u8]> {
    match hir.kind() {
        HirKind::Literal(literal) => Some(&literal.0),
        HirKind::Concat(parts) => last_literal(parts.last()?),
        HirKind::Repetition(repetition) if repetition.min > 0 => last_literal(&repetition.sub),
        _ => None,
    }
}

impl<'a> Reducer<'a> {
    pub fn new(terms: &'a Terms) -> Self {
        Reducer {
            formulas: Formulas::default(),
            terms,
            reduced_terms: HashMap::default(),
        }
    }

    pub fn pattern(&mut self, parsed: &Hir) -> Option<Need> {
        self.whole(parsed, edge(false), false)
    }

    /// Whether what comes next to `hir`, on the side that `edge` picks, starts or ends a word there.
    fn separates(&self, hir: &Hir, edge: fn(&[u8]) -> Option<&u8>) -> bool {
        match hir.kind() {
            HirKind::Look(look) => matches!(
                look,
                Look::WordAscii | Look::WordEndHalfAscii | Look::Start | Look::End
            ),
            HirKind::Literal(literal) => edge(&literal.0).is_some_and(|byte| !is_word(*byte)),
            HirKind::Class(Class::Bytes(class)) => !class
                .iter()
                .any(|range| (range.start()..=range.end()).any(is_word)),
            HirKind::Alternation(branches) => {
                branches.iter().all(|branch| self.separates(branch, edge))
            }
            HirKind::Repetition(repetition) => {
                repetition.min > 0 && self.separates(&repetition.sub, edge)
            }
            HirKind::Capture(group) => self.separates(self.terms.content_of(group), edge),
            _ => false,
        }
    }

    /// Whether a word ends before `parts`. `ends` says whether one does after them.
    fn ends_before(&self, parts: &[Hir], ends: bool) -> bool {
        let Some((first, rest)) = parts.split_first() else {
            return ends;
        };
        match first.kind() {
            HirKind::Repetition(optional) if optional.min == 0 => {
                self.separates(&optional.sub, <[u8]>::first) && self.ends_before(rest, ends)
            }
            _ => self.separates(first, <[u8]>::first),
        }
    }

    /// The ways to spell `hir`, if they are few.
    fn spellings(&self, hir: &Hir) -> Option<Spellings> {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => Some(edge(self.separates(hir, <[u8]>::first))),
            HirKind::Literal(literal) => Some(vec![Spelling::from_slice(&literal.0)]),
            // Normalised text has no capitals.
            HirKind::Class(Class::Bytes(class)) => {
                let bytes = class.iter().flat_map(|range| range.start()..=range.end());
                let bytes = bytes.filter(|byte| !byte.is_ascii_uppercase());
                at_most(MAX_CLASS, bytes.map(|byte| Spelling::from_slice(&[byte])))
            }
            // An alternation of single Chinese characters is parsed as a class.
            HirKind::Class(Class::Unicode(class)) => {
                let characters = class.iter().flat_map(|range| range.start()..=range.end());
                let spell = |character: char| character.to_string().bytes().collect();
                at_most(MAX_SPELLINGS, characters.map(spell))
            }
            HirKind::Repetition(optional) if (optional.min, optional.max) == (0, Some(1)) => {
                let present = self.spellings(&optional.sub)?;
                at_most(MAX_SPELLINGS, present.into_iter().chain(edge(false)))
            }
            HirKind::Repetition(_) => None,
            HirKind::Capture(group) => self.spellings(self.terms.content_of(group)),
            HirKind::Alternation(branches) => {
                branches.iter().try_fold(Vec::new(), |mut all, branch| {
                    all.extend(self.spellings(branch)?);
                    (all.len() <= MAX_SPELLINGS).then_some(all)
                })
            }
            HirKind::Concat(parts) => (parts.iter()).try_fold(edge(false), |so_far, part| {
                joined(&so_far, &self.spellings(part)?)
            }),
        }
    }

    fn any_of(&mut self, spellings: &Spellings, ends: bool) -> Option<Need> {
        let literal = |spelling: &Spelling| {
            let mut spelling = Spelling::from_slice(spelling);
            spelling.extend(ends.then_some(EDGE));
            self.formulas.literal(&spelling)
        };
        let each = spellings.iter().map(literal).collect::<Option<_>>()?;
        self.formulas.any(each)
    }

    /// `before` is what leads up to `hir`, and `ends` says whether a word ends after it.
    fn whole(&mut self, hir: &Hir, before: Spellings, ends: bool) -> Option<Need> {
        let parts = match hir.kind() {
            HirKind::Concat(parts) => parts,
            _ => slice::from_ref(hir),
        };
        let mut needs = Vec::new();
        // The spellings of the latest parts, which the next may yet lengthen.
        let mut open = before;
        for (index, part) in parts.iter().enumerate() {
            let spelled = self.spellings(part);
            if let Some(longer) = spelled.as_ref().and_then(|next| joined(&open, next)) {
                open = longer;
                continue;
            }
            let is_ended = self.ends_before(&parts[index..], ends);
            needs.push(self.any_of(&open, is_ended));
            let is_separator = |last: &u8| *last == EDGE || !is_word(*last);
            let starts = open.iter().all(|one| one.last().is_some_and(is_separator));
            if let Some(next) = spelled.and_then(|next| joined(&edge(starts), &next)) {
                open = next;
                continue;
            }
            let ends = self.ends_before(&parts[index + 1..], ends);
            let is_a_stem = open.len() == 1 && has_a_common_one(&open);
            let before = if is_a_stem { open } else { edge(starts) };
            needs.push(self.inside(part, before, (starts, ends)));
            open = match last_literal(part) {
                Some(bytes) => vec![Spelling::from_slice(bytes)],
                None => edge(self.separates(part, <[u8]>::last)),
            };
        }
        needs.push(self.any_of(&open, ends));
        self.formulas.all(needs)
    }

    /// For a part that has too many spellings.
    fn inside(&mut self, hir: &Hir, before: Spellings, edges: Edges) -> Option<Need> {
        match hir.kind() {
            HirKind::Capture(group) => match self.terms.named_by(group) {
                Some((name, term)) => self.term(name, term, edges),
                None => self.whole(&group.sub, before, edges.1),
            },
            HirKind::Repetition(repetition) if repetition.min > 0 => {
                self.whole(&repetition.sub, before, false)
            }
            HirKind::Alternation(branches) => {
                let each = (branches.iter())
                    .map(|branch| self.whole(branch, before.clone(), edges.1))
                    .collect::<Option<_>>()?;
                self.formulas.any(each)
            }
            _ => None,
        }
    }

    fn term(&mut self, name: &'a str, term: &Hir, edges: Edges) -> Option<Need> {
        if let Some(known) = self.reduced_terms.get(&(name, edges)) {
            return *known;
        }
        let need = self.whole(term, edge(edges.0), edges.1);
        self.reduced_terms.insert((name, edges), need);
        need
    }
}
