//! Rules out most patterns without running them. Each pattern is reduced to a formula over the
//! literals that it needs; one pass over a text finds the literals, and each find is passed up
//! through the formulas that it is part of.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::formula::{Formula, Formulas, Need};
use super::literals::{Comparison, Literal, Literals};

/// An `All` has one bit for each part. Parts beyond these are taken to hold.
const MAX_PARTS: usize = u8::BITS as usize;

pub type Goals = SmallVec<[usize; 8]>;

/// A part of an `All`, or of a goal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Part {
    whole: Need,
    bit: u8,
    /// The bits of all the whole's parts.
    complete: u8,
}

/// Formulas are kept in flat arrays, by their `Need`, to stay within the processor's cache.
pub struct Sieve {
    literals: Literals,
    /// Where each formula's entries start in `satisfied`.
    starts: Vec<u32>,
    /// The parts that hold once a formula does, through any number of `Any`s.
    satisfied: Vec<Part>,
    first_goal: usize,
    always: Vec<usize>,
}

#[derive(Default)]
struct Scratch {
    pending: Vec<Comparison>,
    /// The parts of each formula that hold. All zero between texts.
    bits: Vec<u8>,
    /// The formulas that hold, each once, and a spare place.
    holding: Vec<Need>,
    /// The formulas that were given a bit.
    touched: Vec<Need>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Sieve {
    /// `goals` are the formulas to be told about, by their index.
    pub fn new(formulas: Formulas, goals: &[Option<Need>]) -> Sieve {
        let formulas = formulas.into_sorted();
        // Each goal is a node too, after the formulas.
        let first_goal = formulas.len();
        let mut satisfied = vec![Vec::new(); first_goal + goals.len()];
        let mut always = Vec::new();
        for (goal, need) in goals.iter().enumerate() {
            let whole = (first_goal + goal) as Need;
            match need {
                Some(need) => satisfied[*need as usize].push(Part {
                    whole,
                    bit: 1,
                    complete: 1,
                }),
                None => always.push(goal),
            }
        }
        // A formula comes before its parts, so it is known whether anything uses it.
        let mut literals = Vec::new();
        for (formula, id) in formulas {
            let uses = &mut satisfied[id as usize];
            uses.sort_unstable();
            uses.dedup();
            match formula {
                _ if uses.is_empty() => {}
                Formula::Literal(bytes, edges) => literals.push(Literal { bytes, edges, id }),
                Formula::Any(parts) => {
                    let uses = std::mem::take(uses);
                    (parts.iter()).for_each(|part| satisfied[*part as usize].extend(&uses));
                }
                Formula::All(parts) => {
                    let complete = u8::MAX >> MAX_PARTS.saturating_sub(parts.len());
                    for (index, part) in parts.iter().take(MAX_PARTS).enumerate() {
                        satisfied[*part as usize].push(Part {
                            whole: id,
                            bit: 1 << index,
                            complete,
                        });
                    }
                }
            }
        }
        let mut starts = vec![0];
        for list in &satisfied {
            starts.push(starts[starts.len() - 1] + list.len() as u32);
        }
        Sieve {
            literals: Literals::new(&literals),
            starts,
            satisfied: satisfied.concat(),
            first_goal,
            always,
        }
    }

    /// The goals that hold for `text`, in order.
    pub fn sift(&self, text: &str) -> Goals {
        let mut goals = Goals::from_slice(&self.always);
        SCRATCH.with_borrow_mut(|scratch| self.sift_with(scratch, text, &mut goals));
        goals.sort_unstable();
        goals
    }

    fn sift_with(&self, scratch: &mut Scratch, text: &str, goals: &mut Goals) {
        let Scratch {
            pending,
            bits,
            holding,
            touched,
        } = scratch;
        bits.resize(self.starts.len().max(bits.len()), 0);
        holding.resize(bits.len() + 1, 0);
        touched.resize(self.satisfied.len().max(touched.len()), 0);
        let (bits, holding, touched) = (&mut bits[..], &mut holding[..], &mut touched[..]);
        // Whether a formula comes to hold cannot be predicted, so nothing branches on it.
        let mut held = 0;
        self.literals
            .find(text.as_bytes(), pending, |literal, is_there| {
                holding[held] = literal;
                held += usize::from(is_there & (bits[literal as usize] == 0));
                bits[literal as usize] |= u8::from(is_there);
            });
        let (mut next, mut touches) = (0, 0);
        while next < held {
            for part in self.satisfied_by(holding[next]) {
                let before = bits[part.whole as usize];
                let after = before | part.bit;
                bits[part.whole as usize] = after;
                holding[held] = part.whole;
                held += usize::from((after == part.complete) & (after != before));
                touched[touches] = part.whole;
                touches += 1;
            }
            next += 1;
        }
        for need in &holding[..held] {
            if let Some(goal) = (*need as usize).checked_sub(self.first_goal) {
                goals.push(goal);
            }
            bits[*need as usize] = 0;
        }
        for whole in &touched[..touches] {
            bits[*whole as usize] = 0;
        }
    }

    fn satisfied_by(&self, need: Need) -> &[Part] {
        let index = need as usize;
        &self.satisfied[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::super::reduce::Reducer;
    use super::super::terms::Terms;
    use super::*;

    fn passes(pattern: &str, text: &str) -> bool {
        let terms = Terms::new(&BTreeMap::from([("end".into(), r"c| b|\w*a".into())]));
        let mut reducer = Reducer::new(&terms);
        let need = reducer.pattern(&terms.parse(pattern).unwrap());
        !Sieve::new(reducer.formulas, &[need]).sift(text).is_empty()
    }

    #[test]
    fn a_text_without_the_words_is_ruled_out() {
        let pattern = r"\b(?:send|post)\b.*(?:quietly )?home|发|传";
        assert!(passes(pattern, "post it home") && passes(pattern, "传"));
        assert!(!passes(pattern, "postgres at home") && !passes(pattern, "send it"));
    }

    #[test]
    fn short_parts_count_only_side_by_side() {
        for (pattern, matching, other) in [
            (r"\.(?:sh|py)\b", "a.py", "py. sh"),
            (r"\d+(?:\.\d+){3}", "10.0.0.1", "10. 0"),
            (r"(?:\w+\.)+(?:com|io)", "a.io", "a. ratio"),
            ("(?i)Acme", "acme", "cme ac"),
        ] {
            assert!(
                passes(pattern, matching) && !passes(pattern, other),
                "{pattern}"
            );
        }
    }

    proptest::proptest! {
        #![proptest_config(proptest::prelude::ProptestConfig::with_cases(2000))]

        #[test]
        fn a_match_is_never_ruled_out(
            pattern in r"(abc|ba|c| |\{end\}|\\b|\\B|\\b\{end-half\}|\||\(\?:abc\|cb \)|\(\?:ba\)\?|\[ @\]|\[ @\]\?|@\*|\[a-j\]|\\w\+|\(\?:\^\|@\)|\(\?:\\w\*c\|b\+ \)|\(\?:\\w\+@\)\+){1,6}",
            text in "(abc|ba|cb|c| |@){0,12}",
        ) {
            let regex = regex::Regex::new(&pattern.replace("{end}", r"(?:c| b|\w*a)")).unwrap();
            proptest::prop_assert!(!regex.is_match(&text) || passes(&pattern, &text));
        }
    }
}
