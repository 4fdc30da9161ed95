//! The literals without which a pattern cannot match.

use std::collections::BTreeSet;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

/// Longer literals would make the automaton larger and hardly more selective.
const MAX_LENGTH: usize = 10;

/// At least one of these is in every match.
pub type Set = BTreeSet<Vec<u8>>;

pub fn required(pattern: &str) -> Vec<Set> {
    let parsed = ParserBuilder::new()
        .unicode(false)
        .utf8(false)
        .build()
        .parse(pattern);
    let mut sets = parsed.map(|hir| all_sets(&hir)).unwrap_or_default();
    sets.retain(|set| shortest(set) >= 2);
    sets
}

fn shortest(set: &Set) -> usize {
    set.iter().map(Vec::len).min().unwrap_or(0)
}

fn all_sets(hir: &Hir) -> Vec<Set> {
    match hir.kind() {
        HirKind::Literal(literal) => vec![Set::from([literal.0
            [..literal.0.len().min(MAX_LENGTH)]
            .to_vec()])],
        // An alternation of single Chinese characters is parsed as a class.
        HirKind::Class(Class::Unicode(class))
            if class.iter().map(|range| range.len()).sum::<usize>() < 32 =>
        {
            let characters = class.iter().flat_map(|range| range.start()..=range.end());
            vec![
                characters
                    .map(|character| character.to_string().into_bytes())
                    .collect(),
            ]
        }
        HirKind::Capture(capture) => all_sets(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => all_sets(&repetition.sub),
        HirKind::Concat(parts) => parts.iter().flat_map(all_sets).collect(),
        HirKind::Alternation(branches) => {
            let best = |branch| all_sets(branch).into_iter().max_by_key(shortest);
            let each: Option<Vec<Set>> = branches.iter().map(best).collect();
            each.map(|sets| sets.into_iter().flatten().collect())
                .into_iter()
                .collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_every_match_holds_is_required() {
        let sets = |pattern| -> Vec<Vec<String>> {
            let texts = |set: Set| {
                set.into_iter()
                    .map(|bytes| String::from_utf8(bytes).unwrap())
                    .collect()
            };
            required(pattern).into_iter().map(texts).collect()
        };
        assert_eq!(
            sets(r"\b(send|post)s?\b.*(quietly )?to"),
            [vec!["post", "send"], vec!["to"]]
        );
        assert_eq!(sets("发|传"), [["传", "发"]]);
        assert!(sets(r"send|\d+").is_empty());
    }
}
