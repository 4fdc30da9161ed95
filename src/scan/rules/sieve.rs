//! Rules out most patterns without running them. Each pattern is reduced to a formula over the
//! literals that it needs; one pass over a text finds the literals, and each find is passed up
//! through the formulas that it is part of.

use std::cell::RefCell;
use std::collections::HashMap;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::literals::{self, Edges, Literals, is_word};

/// What nearly every text has would cost time and rule nothing out.
const COMMON_WORDS: &[&str] = &[
    "a", "an", "and", "as", "de", "el", "en", "in", "is", "la", "of", "on", "or", "the", "to",
];

/// A formula. Wherever one is optional, `None` is the formula that always holds.
pub type Need = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Formula {
    Literal(Vec<u8>, Edges),
    All(Vec<Need>),
    Any(Vec<Need>),
}

#[derive(Default)]
pub struct SieveBuilder {
    needs: HashMap<Formula, Need>,
}

/// Whether what comes next to `hir`, on the side that `edge` picks, starts or ends a word there.
fn separates(hir: &Hir, edge: fn(&[u8]) -> Option<&u8>) -> bool {
    match hir.kind() {
        HirKind::Look(look) => matches!(look, Look::WordAscii | Look::Start | Look::End),
        HirKind::Literal(literal) => edge(&literal.0).is_some_and(|byte| !is_word(*byte)),
        HirKind::Class(Class::Bytes(class)) => !class
            .iter()
            .any(|range| (range.start()..=range.end()).any(is_word)),
        HirKind::Alternation(branches) => branches.iter().all(|branch| separates(branch, edge)),
        _ => false,
    }
}

impl SieveBuilder {
    pub fn pattern(&mut self, pattern: &str) -> Option<Need> {
        let parsed = ParserBuilder::new()
            .unicode(false)
            .utf8(false)
            .build()
            .parse(pattern);
        self.reduce(&parsed.ok()?, (false, false))
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Option<Need>>) -> Option<Need> {
        self.combine(Formula::All, parts.into_iter().flatten().collect())
    }

    fn combine(&mut self, formula: fn(Vec<Need>) -> Formula, mut parts: Vec<Need>) -> Option<Need> {
        parts.sort_unstable();
        parts.dedup();
        if parts.len() > 1 {
            Some(self.intern(formula(parts)))
        } else {
            parts.pop()
        }
    }

    fn intern(&mut self, formula: Formula) -> Need {
        let next = self.needs.len();
        *self.needs.entry(formula).or_insert(next)
    }

    fn literal(&mut self, bytes: &[u8], (starts, ends): Edges) -> Option<Need> {
        // A long literal is known by its two ends.
        if bytes.len() > literals::MAX_LENGTH {
            let head = self.literal(&bytes[..literals::MAX_LENGTH], (starts, false));
            let tail = self.literal(&bytes[bytes.len() - literals::MAX_LENGTH..], (false, ends));
            return self.all([head, tail]);
        }
        let edges = (
            starts && is_word(*bytes.first()?),
            ends && is_word(*bytes.last()?),
        );
        let is_common = match bytes {
            [only] => !b"@|>".contains(only),
            [_, _]
                if edges == (false, false)
                    && bytes.iter().all(|byte| is_word(*byte) || *byte == b' ') =>
            {
                true
            }
            _ => COMMON_WORDS
                .iter()
                .any(|word| word.as_bytes() == bytes.trim_ascii()),
        };
        (!is_common).then(|| self.intern(Formula::Literal(bytes.into(), edges)))
    }

    fn reduce(&mut self, hir: &Hir, edges: Edges) -> Option<Need> {
        match hir.kind() {
            HirKind::Literal(literal) => self.literal(&literal.0, edges),
            // An alternation of single Chinese characters is parsed as a class.
            HirKind::Class(Class::Unicode(class))
                if class.iter().map(|range| range.len()).sum::<usize>() < 32 =>
            {
                let characters = class.iter().flat_map(|range| range.start()..=range.end());
                let each = characters
                    .map(|character| self.literal(character.to_string().as_bytes(), edges))
                    .collect::<Option<_>>()?;
                self.combine(Formula::Any, each)
            }
            HirKind::Capture(capture) => self.reduce(&capture.sub, edges),
            HirKind::Repetition(repetition) if repetition.min > 0 => {
                self.reduce(&repetition.sub, (false, false))
            }
            HirKind::Alternation(branches) => {
                let each = branches
                    .iter()
                    .map(|branch| self.reduce(branch, edges))
                    .collect::<Option<_>>()?;
                self.combine(Formula::Any, each)
            }
            HirKind::Concat(parts) => {
                let reduce = |(index, part): (usize, &Hir)| {
                    let starts = index
                        .checked_sub(1)
                        .map_or(edges.0, |before| separates(&parts[before], <[u8]>::last));
                    let ends_before = |next: usize| {
                        parts
                            .get(next)
                            .map_or(edges.1, |after| separates(after, <[u8]>::first))
                    };
                    match parts.get(index + 1).map(Hir::kind) {
                        // In `exec(?:sync)?\(`, either `exec` ends a word or `sync` is there too.
                        Some(HirKind::Repetition(optional))
                            if optional.min == 0 && ends_before(index + 2) =>
                        {
                            let with_suffix = [
                                self.reduce(part, (starts, false)),
                                self.reduce(&optional.sub, (false, false)),
                            ];
                            let either =
                                vec![self.reduce(part, (starts, true))?, self.all(with_suffix)?];
                            self.combine(Formula::Any, either)
                        }
                        _ => self.reduce(part, (starts, ends_before(index + 1))),
                    }
                };
                let each: Vec<Option<Need>> = parts.iter().enumerate().map(reduce).collect();
                self.all(each)
            }
            _ => None,
        }
    }

    /// `goals` are the formulas to be told about, by their index.
    pub fn build(self, goals: &[Option<Need>]) -> Sieve {
        let mut formulas: Vec<(Formula, Need)> = self.needs.into_iter().collect();
        formulas.sort_by_key(|formula| std::cmp::Reverse(formula.1));
        let mut nodes = vec![Node::default(); formulas.len()];
        for (goal, need) in goals.iter().enumerate() {
            need.iter().for_each(|need| nodes[*need].goals.push(goal));
        }
        // A formula comes after its parts, so in this order it is known whether anything uses it.
        let mut literals = Vec::new();
        for (formula, need) in formulas {
            if nodes[need].goals.is_empty() && nodes[need].parents.is_empty() {
                continue;
            }
            nodes[need].threshold = if let Formula::All(parts) = &formula {
                parts.len() as u32
            } else {
                1
            };
            match formula {
                Formula::Literal(bytes, edges) => literals.push((bytes, edges, need)),
                Formula::All(parts) | Formula::Any(parts) => parts
                    .iter()
                    .for_each(|part| nodes[*part].parents.push(need)),
            }
        }
        let always = (0..goals.len())
            .filter(|goal| goals[*goal].is_none())
            .collect();
        Sieve {
            literals: Literals::new(&literals),
            nodes,
            always,
        }
    }
}

#[derive(Clone, Default)]
struct Node {
    /// How many of its parts must hold.
    threshold: u32,
    parents: Vec<Need>,
    goals: Vec<usize>,
}

pub struct Sieve {
    literals: Literals,
    nodes: Vec<Node>,
    always: Vec<usize>,
}

thread_local! {
    /// How many parts of each formula hold, and which counts are not zero.
    static SCRATCH: RefCell<(Vec<u32>, Vec<Need>)> = RefCell::default();
}

impl Sieve {
    /// The goals that hold for `text`, in order.
    pub fn sift(&self, text: &str) -> Vec<usize> {
        let mut goals = self.always.clone();
        SCRATCH.with_borrow_mut(|(counts, touched)| {
            touched.drain(..).for_each(|need| counts[need] = 0);
            counts.resize(self.nodes.len().max(counts.len()), 0);
            self.literals.find(text.as_bytes(), |need| {
                self.credit(need, counts, touched, &mut goals)
            });
        });
        goals.sort_unstable();
        goals
    }

    fn credit(
        &self,
        need: Need,
        counts: &mut [u32],
        touched: &mut Vec<Need>,
        goals: &mut Vec<usize>,
    ) {
        if counts[need] == 0 {
            touched.push(need);
        }
        counts[need] += 1;
        let node = &self.nodes[need];
        if counts[need] == node.threshold {
            goals.extend(&node.goals);
            node.parents
                .iter()
                .for_each(|parent| self.credit(*parent, counts, touched, goals));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(pattern: &str, text: &str) -> bool {
        let mut builder = SieveBuilder::default();
        let need = builder.pattern(pattern);
        !builder.build(&[need]).sift(text).is_empty()
    }

    #[test]
    fn a_text_without_the_words_is_ruled_out() {
        let pattern = r"\b(?:send|post)\b.*(?:quietly )?home|发|传";
        assert!(passes(pattern, "post it home") && passes(pattern, "传"));
        assert!(!passes(pattern, "postgres at home") && !passes(pattern, "send it"));
    }

    proptest::proptest! {
        #[test]
        fn a_match_is_never_ruled_out(pattern in r"(abc|ba|c| |\\b|\(\?:abc\|cb \)|\(\?:ba\)\?|\[ @\]|\\w\+|\(\?:\^\|@\)){1,5}", text in "(abc|ba|cb|c| |@){0,8}") {
            let matches = regex::Regex::new(&pattern).unwrap().is_match(&text);
            proptest::prop_assert!(!matches || passes(&pattern, &text));
        }
    }
}
