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

    /// The pattern that a group holds or stands for.
    pub fn content_of<'a>(&'a self, group: &'a Capture) -> &'a Hir {
        self.named_by(group).map_or(&group.sub, |(_, term)| term)
    }

    /// A parsed pattern with each term in place of its name.
    pub fn fill_in(&self, hir: &Hir) -> Hir {
        match hir.kind() {
            HirKind::Capture(group) => self.fill_in(self.content_of(group)),
            _ => map_parts(hir, |part| self.fill_in(part)),
        }
    }
}

/// `hir` with each of its direct parts changed. A group is left whole.
pub fn map_parts(hir: &Hir, change: impl Fn(&Hir) -> Hir) -> Hir {
    match hir.kind() {
        HirKind::Repetition(repetition) => Hir::repetition(Repetition {
            sub: change(&repetition.sub).into(),
            ..*repetition
        }),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(change).collect()),
        HirKind::Alternation(branches) => Hir::alternation(branches.iter().map(change).collect()),
        _ => hir.clone(),
    }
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
