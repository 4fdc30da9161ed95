//! Formulas over literals, each kept once, with a guess at how rarely it holds.

use foldhash::HashMap;

use super::literals::{Edges, is_word};
use super::loosen::STATEMENT_BREAK;

/// In a spelling, marks where a word starts or ends. No UTF-8 text has this byte.
pub const EDGE: u8 = 0xFF;

/// What nearly every text has would cost time and rule nothing out.
const COMMON_WORDS: &[&str] = &[
    "a", "an", "and", "as", "de", "el", "en", "in", "is", "la", "of", "on", "or", "the", "to",
];

/// A part that is less rare than this is left out of an `All`, once the other parts come to `TELLING`.
const WORTH_FINDING: u32 = 14;
const TELLING: u32 = 20;

/// A formula. Wherever one is optional, `None` is the formula that always holds.
pub type Need = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Formula {
    Literal(Box<[u8]>, Edges),
    All(Vec<Need>),
    Any(Vec<Need>),
}

#[derive(Default)]
pub struct Formulas {
    needs: HashMap<Formula, Need>,
    rarities: Vec<u32>,
}

/// A guess at how seldom some bytes occur, in bits. It bears on speed only, never on what is found.
pub fn rarity(bytes: &[u8]) -> u32 {
    let of_byte = |byte: &u8| match *byte {
        b' ' => 1,
        EDGE => 2,
        b'a'..=b'z' => 3,
        b'!' | b'?' | b'@' | b'~' | b'$' | b'%' | b'&' | b'+' => 9,
        _ => 5,
    };
    bytes.iter().map(of_byte).sum()
}

impl Formulas {
    pub fn literal(&mut self, spelling: &[u8]) -> Option<Need> {
        let is_edge = |byte: &u8| matches!(*byte, EDGE | STATEMENT_BREAK);
        let bytes: Box<[u8]> = (spelling.iter().copied())
            .filter(|byte| !is_edge(byte))
            .collect();
        let edges = (
            is_edge(spelling.first()?) && is_word(*bytes.first()?),
            is_edge(spelling.last()?) && is_word(*bytes.last()?),
        );
        let is_common = match &*bytes {
            [] => true,
            [only] => !b"@|>".contains(only),
            b", " | b": " => true,
            _ => (COMMON_WORDS.iter()).any(|word| word.as_bytes() == bytes.trim_ascii()),
        };
        let rarity = rarity(&bytes) + rarity(&[EDGE]) * (u32::from(edges.0) + u32::from(edges.1));
        (!is_common).then(|| self.intern(Formula::Literal(bytes, edges), rarity))
    }

    pub fn any(&mut self, parts: Vec<Need>) -> Option<Need> {
        let rarity = parts.iter().map(|part| self.rarity(*part)).min()?;
        self.combine(Formula::Any, parts, rarity)
    }

    pub fn all(&mut self, parts: impl IntoIterator<Item = Option<Need>>) -> Option<Need> {
        let mut parts: Vec<Need> = parts.into_iter().flatten().collect();
        parts.sort_by_key(|part| (std::cmp::Reverse(self.rarity(*part)), *part));
        parts.dedup();
        let mut rarity = 0;
        parts.retain(|part| {
            let is_kept = rarity <= TELLING || self.rarity(*part) >= WORTH_FINDING;
            if is_kept {
                rarity += self.rarity(*part);
            }
            is_kept
        });
        self.combine(Formula::All, parts, rarity)
    }

    fn rarity(&self, need: Need) -> u32 {
        self.rarities[need as usize]
    }

    fn combine(
        &mut self,
        formula: fn(Vec<Need>) -> Formula,
        mut parts: Vec<Need>,
        rarity: u32,
    ) -> Option<Need> {
        parts.sort_unstable();
        parts.dedup();
        match parts.len() {
            0 | 1 => parts.pop(),
            _ => Some(self.intern(formula(parts), rarity)),
        }
    }

    fn intern(&mut self, formula: Formula, rarity: u32) -> Need {
        *self.needs.entry(formula).or_insert_with(|| {
            self.rarities.push(rarity);
            (self.rarities.len() - 1) as Need
        })
    }

    /// Each formula before its parts.
    pub fn into_sorted(self) -> Vec<(Formula, Need)> {
        let mut formulas: Vec<(Formula, Need)> = self.needs.into_iter().collect();
        formulas.sort_unstable_by_key(|formula| std::cmp::Reverse(formula.1));
        formulas
    }
}
