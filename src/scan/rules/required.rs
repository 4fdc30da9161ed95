//! Works out which strings a text must contain for a pattern to match it, as RE2's prefilter does.
//! When in doubt it requires nothing, which costs time and never a match.

use std::collections::HashMap;

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::terms::Terms;

/// A part of a pattern that matches more strings than this is not listed string by string.
const MAX_STRINGS: usize = 24;
/// A shorter string is joined with what follows it, as `\.(?:sh|py)` gives `.sh` and `.py`.
const SHORT_STRING: usize = 4;
/// Longer strings are cut to this length, since the rest would rule out few more texts.
const MAX_LENGTH: usize = 12;
/// Nearly every text has these, so searching for them would rule nothing out.
const COMMON_WORDS: &str = "a an and as de el en in is la of on or the to";

/// An index into `Conditions::list`.
pub type ConditionId = usize;
type Strings = Vec<Vec<u8>>;

/// Whether a string must stand at the start of a word, and at the end of one.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct WordEdges {
    pub start: bool,
    pub end: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Condition {
    Contains(Vec<u8>, WordEdges),
    All(Vec<ConditionId>),
    Any(Vec<ConditionId>),
}

/// The conditions of many patterns, each stored once. Methods return `None` for "any text".
pub struct Conditions<'a> {
    pub list: Vec<Condition>,
    ids: HashMap<Condition, ConditionId>,
    by_pattern: HashMap<(&'a str, WordEdges), Option<ConditionId>>,
    terms: &'a Terms,
}

impl<'a> Conditions<'a> {
    pub fn new(terms: &'a Terms) -> Self {
        Conditions {
            list: Vec::new(),
            ids: HashMap::new(),
            by_pattern: HashMap::new(),
            terms,
        }
    }

    /// What a text needs for all of `patterns` to match it. It must have no ASCII capitals.
    pub fn for_patterns(&mut self, patterns: &[&'a str]) -> Option<ConditionId> {
        let parts = (patterns.iter())
            .filter_map(|pattern| self.for_pattern(pattern, WordEdges::default()))
            .collect();
        self.combine(Condition::All, parts)
    }

    fn for_pattern(&mut self, pattern: &'a str, edges: WordEdges) -> Option<ConditionId> {
        if let Some(known) = self.by_pattern.get(&(pattern, edges)) {
            return *known;
        }
        let condition = self.for_part(&self.terms.parse(pattern).ok()?, edges);
        self.by_pattern.insert((pattern, edges), condition);
        condition
    }

    fn for_part(&mut self, part: &Hir, edges: WordEdges) -> Option<ConditionId> {
        match part.kind() {
            HirKind::Concat(parts) => self.for_sequence(parts, edges),
            HirKind::Alternation(branches) => {
                let each = branches.iter().map(|branch| self.for_part(branch, edges));
                let each = each.collect::<Option<_>>()?;
                self.combine(Condition::Any, each)
            }
            HirKind::Repetition(repeated) if repeated.min > 0 => {
                self.for_part(&repeated.sub, WordEdges::default())
            }
            HirKind::Capture(group) => match self.terms.behind_placeholder(group) {
                Some(term) => self.for_pattern(term, edges),
                None => self.for_part(&group.sub, edges),
            },
            _ => self.contains_any(all_matches(part)?, edges),
        }
    }

    fn for_sequence(&mut self, parts: &[Hir], outer: WordEdges) -> Option<ConditionId> {
        let (mut conditions, mut start) = (Vec::new(), 0);
        while start < parts.len() {
            let (strings, count) = matches_of_prefix(&parts[start..]);
            let end = start + count.max(1);
            let (before, after) = (parts[..start].last(), parts.get(end));
            let edges = WordEdges {
                start: before.map_or(outer.start, |part| breaks_words(part, Side::End)),
                end: after.map_or(outer.end, |part| breaks_words(part, Side::Start)),
            };
            conditions.extend(match after.and_then(|part| with_repeated(&strings, part)) {
                _ if count == 0 => self.for_part(&parts[start], edges),
                Some(longer) => self.contains_any(longer, WordEdges::default()),
                None => self.contains_any(strings, edges),
            });
            start = end;
        }
        self.combine(Condition::All, conditions)
    }

    fn contains_any(&mut self, strings: Strings, edges: WordEdges) -> Option<ConditionId> {
        // The text for `from` has a line for each statement, and a whole sample has none.
        if strings.iter().any(|string| string.contains(&b'\n')) {
            let strings = strings.iter().map(|string| longest_line(string));
            return self.contains_any(strings.collect(), WordEdges::default());
        }
        if strings.iter().any(|string| is_common(string)) {
            return None;
        }
        let contains = |mut string: Vec<u8>| {
            let edges = WordEdges {
                start: edges.start && is_word(string.first()),
                end: edges.end && is_word(string.last()) && string.len() <= MAX_LENGTH,
            };
            string.truncate(MAX_LENGTH);
            self.add(Condition::Contains(string, edges))
        };
        let each = strings.into_iter().map(contains).collect();
        self.combine(Condition::Any, each)
    }

    fn combine(
        &mut self,
        operator: fn(Vec<ConditionId>) -> Condition,
        mut parts: Vec<ConditionId>,
    ) -> Option<ConditionId> {
        parts.sort_unstable();
        parts.dedup();
        match parts.len() {
            0 | 1 => parts.pop(),
            _ => Some(self.add(operator(parts))),
        }
    }

    fn add(&mut self, condition: Condition) -> ConditionId {
        *self.ids.entry(condition).or_insert_with_key(|condition| {
            self.list.push(condition.clone());
            self.list.len() - 1
        })
    }
}

pub fn is_word(byte: Option<&u8>) -> bool {
    matches!(byte, Some(b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_'))
}

fn longest_line(string: &[u8]) -> Vec<u8> {
    let lines = string.split(|byte| *byte == b'\n');
    let longest = lines.max_by_key(|line| line.len());
    longest.unwrap_or_default().into()
}

fn is_common(string: &[u8]) -> bool {
    match string.trim_ascii() {
        [] => true,
        [only] => !b"@|>".contains(only),
        word => word.len() <= 3 && COMMON_WORDS.split(' ').any(|one| one.as_bytes() == word),
    }
}

/// Every string without ASCII capitals that `part` matches, if they are few.
fn all_matches(part: &Hir) -> Option<Strings> {
    let strings = match part.kind() {
        HirKind::Empty => vec![Vec::new()],
        HirKind::Literal(literal) => vec![literal.0.to_vec()],
        HirKind::Class(Class::Bytes(class)) => {
            let bytes = class.iter().flat_map(|range| range.start()..=range.end());
            let bytes = bytes.filter(|byte| !byte.is_ascii_uppercase());
            bytes.take(MAX_STRINGS + 1).map(|byte| vec![byte]).collect()
        }
        HirKind::Class(Class::Unicode(class)) => {
            let letters = class.iter().flat_map(|range| range.start()..=range.end());
            let encoded = letters.map(|letter| letter.to_string().into_bytes());
            encoded.take(MAX_STRINGS + 1).collect()
        }
        HirKind::Repetition(optional) if (optional.min, optional.max) == (0, Some(1)) => {
            [all_matches(&optional.sub)?, vec![Vec::new()]].concat()
        }
        HirKind::Alternation(branches) if branches.len() <= MAX_STRINGS => {
            let each: Option<Vec<Strings>> = branches.iter().map(all_matches).collect();
            each?.into_iter().flatten().collect()
        }
        HirKind::Concat(parts) => {
            let (strings, count) = matches_of_prefix(parts);
            (count == parts.len()).then_some(strings)?
        }
        _ => return None,
    };
    (strings.len() <= MAX_STRINGS).then_some(strings)
}

/// Joins as many of the first parts as is useful. Returns what they match, and how many they are.
fn matches_of_prefix(parts: &[Hir]) -> (Strings, usize) {
    let mut strings = vec![Vec::new()];
    for (count, part) in parts.iter().enumerate() {
        match all_matches(part).and_then(|next| join(&strings, &next)) {
            Some(longer) => strings = longer,
            None => return (strings, count),
        }
    }
    (strings, parts.len())
}

/// `strings`, followed by the first repetition of a part such as `\d+`.
fn with_repeated(strings: &Strings, next: &Hir) -> Option<Strings> {
    match next.kind() {
        HirKind::Repetition(next) if next.min > 0 => join(strings, &all_matches(&next.sub)?),
        _ => None,
    }
}

/// Each of `firsts` followed by each of `seconds`, unless that multiplies strings that are long already.
fn join(firsts: &Strings, seconds: &Strings) -> Option<Strings> {
    let gains = |side: &Strings| side.len() == 1 || side.iter().any(|one| one.len() < SHORT_STRING);
    let is_useful =
        firsts.len() * seconds.len() <= MAX_STRINGS && (gains(firsts) || gains(seconds));
    let pairs = (firsts.iter()).flat_map(|first| seconds.iter().map(move |second| (first, second)));
    let joined = pairs.map(|(first, second)| [&first[..], second].concat());
    is_useful.then(|| joined.collect())
}

#[derive(Clone, Copy)]
enum Side {
    Start,
    End,
}

impl Side {
    fn of<T>(self, items: &[T]) -> Option<&T> {
        match self {
            Side::Start => items.first(),
            Side::End => items.last(),
        }
    }
}

/// Whether no word can run across this side of `part`.
fn breaks_words(part: &Hir, side: Side) -> bool {
    match part.kind() {
        HirKind::Look(look) => !matches!(look, Look::WordAsciiNegate | Look::WordUnicodeNegate),
        HirKind::Literal(literal) => !is_word(side.of(&literal.0)),
        HirKind::Class(Class::Bytes(class)) => {
            let mut bytes = class.iter().flat_map(|range| range.start()..=range.end());
            !bytes.any(|byte| is_word(Some(&byte)))
        }
        HirKind::Repetition(repeated) => repeated.min > 0 && breaks_words(&repeated.sub, side),
        HirKind::Concat(parts) => side.of(parts).is_some_and(|part| breaks_words(part, side)),
        HirKind::Alternation(branches) => branches.iter().all(|part| breaks_words(part, side)),
        _ => false,
    }
}
