//! Patterns that name terms, as `{send}`. A term is named by many patterns, and parsed once.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Capture, Hir, HirKind, Repetition};

use crate::text::pattern;

pub struct Terms(BTreeMap<String, Term>);

struct Term {
    written: String,
    parsed: OnceLock<Hir>,
    filled_in: OnceLock<Hir>,
}

/// Patterns see normalised text as bytes: Unicode classes would take ten times as long to compile.
fn parse(pattern: &str) -> Result<Hir, String> {
    let mut parser = ParserBuilder::new().unicode(false).utf8(false).build();
    parser.parse(pattern).map_err(|error| error.to_string())
}

impl Terms {
    pub fn new(definitions: &BTreeMap<String, String>) -> Terms {
        let term = |(name, written): (&String, &String)| {
            let term = Term {
                written: written.clone(),
                parsed: OnceLock::new(),
                filled_in: OnceLock::new(),
            };
            (name.clone(), term)
        };
        Terms(definitions.iter().map(term).collect())
    }

    /// Each term becomes a group that is named after it.
    pub fn parse(&self, written: &str) -> Result<Hir, String> {
        let with_terms_as = |group: fn(&str, usize) -> String| {
            pattern!(r"\{[a-z_]+\}").replace_all(written, |found: &regex::Captures| {
                let name = found[0].trim_matches(['{', '}']);
                match self.0.contains_key(name) {
                    true => group(name, found.get_match().start()),
                    false => found[0].to_owned(),
                }
            })
        };
        parse(&with_terms_as(|name, at| format!("(?P<{name}.{at}>x)"))).map_err(|error| {
            // The error quotes the pattern, which should look as it was written.
            let readable = parse(&with_terms_as(|name, _| format!("({name})")));
            readable.err().unwrap_or(error)
        })
    }

    /// The name and the pattern of the term that a group stands for.
    pub fn named_by(&self, group: &Capture) -> Option<(&str, &Hir)> {
        let (name, _) = group.name.as_ref()?.split_once('.')?;
        let (name, term) = self.0.get_key_value(name)?;
        let parse = || self.parse(&term.written).expect("every term is tested");
        Some((name, term.parsed.get_or_init(parse)))
    }

    /// A parsed pattern, ready to compile.
    pub fn fill_in(&self, hir: &Hir) -> Hir {
        let each = |parts: &[Hir]| parts.iter().map(|part| self.fill_in(part)).collect();
        match hir.kind() {
            HirKind::Capture(group) => match self.named_by(group) {
                Some((name, term)) => {
                    (self.0[name].filled_in.get_or_init(|| self.fill_in(term))).clone()
                }
                None => self.fill_in(&group.sub),
            },
            HirKind::Repetition(repetition) => Hir::repetition(Repetition {
                sub: self.fill_in(&repetition.sub).into(),
                ..*repetition
            }),
            HirKind::Concat(parts) => Hir::concat(each(parts)),
            HirKind::Alternation(branches) => by_first_byte(each(branches)),
            _ => hir.clone(),
        }
    }
}

fn first_byte(hir: &Hir) -> Option<u8> {
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.first().copied(),
        HirKind::Concat(parts) if matches!(parts[0].kind(), HirKind::Literal(_)) => {
            first_byte(&parts[0])
        }
        _ => None,
    }
}

fn after_first_byte(hir: Hir) -> Hir {
    match hir.into_kind() {
        HirKind::Literal(literal) => Hir::literal(&literal.0[1..]),
        HirKind::Concat(mut parts) => {
            parts[0] = after_first_byte(std::mem::replace(&mut parts[0], Hir::empty()));
            Hir::concat(parts)
        }
        _ => Hir::fail(),
    }
}

/// Turns `send|post|sync` into `s(?:end|ync)|post`. Each new state of a DFA costs as much as there
/// are branches to try. Branches with different first bytes never compete, so their order is free.
fn by_first_byte(branches: Vec<Hir>) -> Hir {
    let mut groups: Vec<(Option<u8>, Vec<Hir>)> = Vec::new();
    for branch in branches {
        let first = first_byte(&branch);
        let mut movable = groups
            .iter_mut()
            .rev()
            .take_while(|(byte, _)| byte.is_some());
        match movable.find(|(byte, _)| *byte == first) {
            Some((_, group)) => group.push(branch),
            None => groups.push((first, vec![branch])),
        }
    }
    let join = |(first, group): (Option<u8>, Vec<Hir>)| match first {
        Some(byte) if group.len() > 1 => {
            let rests = group.into_iter().map(after_first_byte).collect();
            Hir::concat(vec![Hir::literal([byte]), Hir::alternation(rests)])
        }
        _ => Hir::alternation(group),
    };
    Hir::alternation(groups.into_iter().map(join).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_quotes_the_pattern_with_its_terms_by_name() {
        let terms = Terms::new(&BTreeMap::from([("send".into(), "post|mail".into())]));
        let error = terms.parse("{send} [a").unwrap_err();
        assert!(
            error.contains("(send) [a") && error.contains("unclosed"),
            "{error}"
        );
    }
}
