//! Rules out most patterns without running them. Each pattern is reduced to a formula over the
//! literals that it needs; one pass over a text finds the literals, and each find is passed up
//! through the formulas that it is part of.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Capture, Class, Hir, HirKind, Look};

use super::literals::{Edges, Literal, Literals, is_word};
use crate::text::pattern;

/// What nearly every text has would cost time and rule nothing out.
const COMMON_WORDS: &[&str] = &[
    "a", "an", "and", "as", "de", "el", "en", "in", "is", "la", "of", "on", "or", "the", "to",
];

/// A formula. Wherever one is optional, `None` is the formula that always holds.
pub type Need = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Formula {
    Literal(Box<[u8]>, Edges),
    All(Vec<Need>),
    Any(Vec<Need>),
}

#[derive(Default)]
pub struct SieveBuilder {
    needs: HashMap<Formula, Need>,
    terms: HashMap<String, Rc<Hir>>,
    /// A term is named by many patterns, and reduced once.
    reduced_terms: HashMap<(String, Edges), Option<Need>>,
}

/// Parses a pattern, with each `{term}` as a group that is named after it.
fn parse(written: &str, terms: &BTreeMap<String, String>) -> Option<Hir> {
    let as_group = |found: &regex::Captures| match terms.contains_key(&found[1]) {
        true => format!("(?P<{}.{}>x)", &found[1], found.get_match().start()),
        false => found[0].to_owned(),
    };
    let pattern = pattern!(r"\{([a-z_]+)\}").replace_all(written, as_group);
    let mut parser = ParserBuilder::new().unicode(false).utf8(false).build();
    parser.parse(&pattern).ok()
}

impl SieveBuilder {
    pub fn new(terms: &BTreeMap<String, String>) -> SieveBuilder {
        let parsed = |(name, written): (&String, &String)| {
            Some((name.clone(), Rc::new(parse(written, terms)?)))
        };
        SieveBuilder {
            terms: terms.iter().filter_map(parsed).collect(),
            ..SieveBuilder::default()
        }
    }

    pub fn pattern(&mut self, written: &str, terms: &BTreeMap<String, String>) -> Option<Need> {
        self.reduce(&parse(written, terms)?, (false, false))
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Option<Need>>) -> Option<Need> {
        self.combine(Formula::All, parts.into_iter().flatten().collect())
    }

    fn term_of(&self, group: &Capture) -> Option<(String, Rc<Hir>)> {
        let (name, _) = group.name.as_ref()?.split_once('.')?;
        Some((name.into(), self.terms.get(name)?.clone()))
    }

    /// Whether what comes next to `hir`, on the side that `edge` picks, starts or ends a word there.
    fn separates(&self, hir: &Hir, edge: fn(&[u8]) -> Option<&u8>) -> bool {
        match hir.kind() {
            HirKind::Look(look) => matches!(look, Look::WordAscii | Look::Start | Look::End),
            HirKind::Literal(literal) => edge(&literal.0).is_some_and(|byte| !is_word(*byte)),
            HirKind::Class(Class::Bytes(class)) => !class
                .iter()
                .any(|range| (range.start()..=range.end()).any(is_word)),
            HirKind::Alternation(branches) => {
                branches.iter().all(|branch| self.separates(branch, edge))
            }
            HirKind::Capture(group) => {
                (self.term_of(group)).is_some_and(|(_, term)| self.separates(&term, edge))
            }
            _ => false,
        }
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
        let next = self.needs.len() as Need;
        *self.needs.entry(formula).or_insert(next)
    }

    fn literal(&mut self, bytes: &[u8], (starts, ends): Edges) -> Option<Need> {
        let edges = (
            starts && is_word(*bytes.first()?),
            ends && is_word(*bytes.last()?),
        );
        let is_common = match bytes {
            [only] => !b"@|>".contains(only),
            b", " | b": " => true,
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
            HirKind::Capture(group) => match self.term_of(group) {
                Some((name, term)) => self.reduce_term(name, &term, edges),
                None => self.reduce(&group.sub, edges),
            },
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
                let each: Vec<Option<Need>> = (0..parts.len())
                    .map(|index| self.reduce_in_sequence(parts, index, edges))
                    .collect();
                self.all(each)
            }
            _ => None,
        }
    }

    fn reduce_term(&mut self, name: String, term: &Hir, edges: Edges) -> Option<Need> {
        let key = (name, edges);
        if let Some(known) = self.reduced_terms.get(&key) {
            return *known;
        }
        let need = self.reduce(term, edges);
        self.reduced_terms.insert(key, need);
        need
    }

    /// `edges` are those of the whole sequence.
    fn reduce_in_sequence(&mut self, parts: &[Hir], index: usize, edges: Edges) -> Option<Need> {
        let part = &parts[index];
        let starts = (index.checked_sub(1)).map_or(edges.0, |before| {
            self.separates(&parts[before], <[u8]>::last)
        });
        let [ends, ends_after_next] = [index + 1, index + 2].map(|next| {
            (parts.get(next)).map_or(edges.1, |after| self.separates(after, <[u8]>::first))
        });
        match parts.get(index + 1).map(Hir::kind) {
            // In `exec(?:sync)?\(`, either `exec` ends a word or `sync` is there too.
            Some(HirKind::Repetition(optional)) if optional.min == 0 && ends_after_next => {
                let with_suffix = [
                    self.reduce(part, (starts, false)),
                    self.reduce(&optional.sub, (false, false)),
                ];
                let either = vec![self.reduce(part, (starts, true))?, self.all(with_suffix)?];
                self.combine(Formula::Any, either)
            }
            _ => self.reduce(part, (starts, ends)),
        }
    }

    /// `goals` are the formulas to be told about, by their index.
    pub fn build(self, goals: &[Option<Need>]) -> Sieve {
        let mut formulas: Vec<(Formula, Need)> = self.needs.into_iter().collect();
        formulas.sort_by_key(|formula| std::cmp::Reverse(formula.1));
        // Each goal is a node too, after the formulas.
        let first_goal = formulas.len();
        let mut parents = vec![Vec::new(); first_goal + goals.len()];
        let mut thresholds = vec![1; parents.len()];
        let mut always = Vec::new();
        for (goal, need) in goals.iter().enumerate() {
            match need {
                Some(need) => parents[*need as usize].push((first_goal + goal) as Need),
                None => always.push(goal),
            }
        }
        // A formula comes after its parts, so in this order it is known whether anything uses it.
        let mut literals = Vec::new();
        for (formula, id) in formulas {
            if parents[id as usize].is_empty() {
                continue;
            }
            if let Formula::All(parts) = &formula {
                thresholds[id as usize] = u8::try_from(parts.len()).unwrap_or(u8::MAX);
            }
            match formula {
                Formula::Literal(bytes, edges) => literals.push(Literal { bytes, edges, id }),
                Formula::All(parts) | Formula::Any(parts) => {
                    (parts.iter()).for_each(|part| parents[*part as usize].push(id))
                }
            }
        }
        let mut starts = vec![0];
        for list in &parents {
            starts.push(starts[starts.len() - 1] + list.len() as u32);
        }
        Sieve {
            literals: Literals::new(literals),
            thresholds,
            starts,
            parents: parents.concat(),
            first_goal,
            always,
        }
    }
}

/// Formulas are kept in flat arrays, by their `Need`, to stay within the processor's cache.
pub struct Sieve {
    literals: Literals,
    /// How many of a formula's parts must hold.
    thresholds: Vec<u8>,
    /// Where the formulas that it is a part of start in `parents`.
    starts: Vec<u32>,
    parents: Vec<Need>,
    first_goal: usize,
    always: Vec<usize>,
}

#[derive(Default)]
struct Scratch {
    /// How many parts of each formula hold. All zero between texts.
    counts: Vec<u8>,
    /// The formulas that hold, each once, and a spare place.
    holding: Vec<Need>,
    /// The formulas whose count was raised.
    credited: Vec<Need>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> = RefCell::default();
}

impl Sieve {
    /// The goals that hold for `text`, in order.
    pub fn sift(&self, text: &str) -> Vec<usize> {
        let mut goals = self.always.clone();
        SCRATCH.with_borrow_mut(
            |Scratch {
                 counts,
                 holding,
                 credited,
             }| {
                counts.resize(self.thresholds.len().max(counts.len()), 0);
                holding.resize(counts.len() + 1, 0);
                credited.resize(self.parents.len().max(credited.len()), 0);
                // Whether a formula comes to hold cannot be predicted, so nothing branches on it.
                let mut held = 0;
                self.literals.find(text.as_bytes(), |literal| {
                    holding[held] = literal;
                    held += usize::from(counts[literal as usize] == 0);
                    counts[literal as usize] = 1;
                });
                let (mut next, mut credits) = (0, 0);
                while next < held {
                    for parent in self.parents_of(holding[next]) {
                        let count = &mut counts[*parent as usize];
                        holding[held] = *parent;
                        held += usize::from(*count == self.thresholds[*parent as usize] - 1);
                        *count = count.saturating_add(1);
                        credited[credits] = *parent;
                        credits += 1;
                    }
                    next += 1;
                }
                for need in &holding[..held] {
                    goals.extend((*need as usize).checked_sub(self.first_goal));
                    counts[*need as usize] = 0;
                }
                for parent in &credited[..credits] {
                    counts[*parent as usize] = 0;
                }
            },
        );
        goals.sort_unstable();
        goals
    }

    fn parents_of(&self, need: Need) -> &[Need] {
        let index = need as usize;
        &self.parents[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(pattern: &str, text: &str) -> bool {
        let terms = BTreeMap::from([("end".into(), "c| b".into())]);
        let mut builder = SieveBuilder::new(&terms);
        let need = builder.pattern(pattern, &terms);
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
        fn a_match_is_never_ruled_out(pattern in r"(abc|ba|c| |\{end\}|\\b|\(\?:abc\|cb \)|\(\?:ba\)\?|\[ @\]|\\w\+|\(\?:\^\|@\)){1,5}", text in "(abc|ba|cb|c| |@){0,8}") {
            let matches = regex::Regex::new(&pattern.replace("{end}", "(?:c| b)")).unwrap().is_match(&text);
            proptest::prop_assert!(!matches || passes(&pattern, &text));
        }
    }
}
