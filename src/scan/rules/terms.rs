//! Terms are named patterns. Another pattern uses one by its name in braces, as `{send}`.

use serde::Deserialize;
use std::borrow::Cow;
use std::collections::BTreeMap;

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Capture, Hir};

use crate::scan::normalise::{Style, is_ideographic, normalise};
use crate::text::pattern;

/// Each line of either part is one alternative.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Term {
    /// Matches whole words in the Latin alphabet, and may end in punctuation.
    words: String,
    /// Matches anywhere.
    raw: String,
}

fn alternatives(lines: &str) -> String {
    let lines = lines.lines().map(str::trim).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join("|")
}

/// Normalises a pattern's letters as the text is, so that it can be written with accents and in
/// any script. A word boundary is known only beside an ASCII letter, so there it is dropped.
fn normalised(pattern: &str) -> Cow<'_, str> {
    let fold = |found: &regex::Captures| {
        let folded = regex::escape(&normalise(&found[2], Style::Prose));
        let is_latin = found[2].chars().all(|letter| letter < '\u{370}');
        let [before, after] = [&found[1], &found[3]].map(|edge| if is_latin { edge } else { "" });
        format!("{before}{folded}{after}")
    };
    if pattern.is_ascii() {
        return pattern.into();
    }
    let letters =
        pattern!(r"((?:\\b)?)([^\x00-\x7F]+(?: [^\x00-\x7F]+)*)((?:\\b(?:\{[a-z-]+\})?)?)");
    let folded = letters.replace_all(pattern, fold);
    let adapt = |found: &regex::Captures| {
        let (_, [atom, gap]) = found.extract();
        // The text loses its spaces between Korean words, also where the pattern has a group between.
        let is_optional = !gap.is_empty() && atom.trim_end_matches(']').ends_with(is_ideographic);
        let optional = if is_optional { "?" } else { "" };
        // A class matches single bytes unless Unicode is on.
        match atom.starts_with('[') && !atom.is_ascii() {
            true => format!("(?u:{atom}){gap}{optional}"),
            false => format!("{atom}{gap}{optional}"),
        }
    };
    // An escape, a class or a letter outside ASCII, and the space after it.
    pattern!(r"(\\.|\[(?:\\.|[^\]\\])*\]|[^\x00-\x7F])((?:[()?:]* )?)")
        .replace_all(&folded, adapt)
        .into_owned()
        .into()
}

/// Each term's pattern, by its name.
#[derive(Clone, Default)]
pub struct Terms(pub BTreeMap<String, String>);

impl Terms {
    pub fn add(&mut self, name: String, term: &Term) {
        let pattern = self.0.entry(name).or_default();
        let words = Some(alternatives(&term.words)).filter(|words| !words.is_empty());
        let words = words.map(|words| format!(r"\b(?:{words})\b{{end-half}}"));
        *pattern = alternatives(
            &[&*pattern, &words.unwrap_or_default(), &term.raw]
                .map(String::as_str)
                .join("\n"),
        );
    }
    /// Unicode is off unless a pattern turns it on: normalised text rarely needs it, and Unicode
    /// classes take ten times as long to compile.
    pub fn compile(&self, pattern: &str) -> Result<Regex, String> {
        let regex = RegexBuilder::new(&self.expand(pattern))
            .unicode(false)
            .build();
        regex.map_err(|error| error.to_string())
    }

    /// Leaves each term as a placeholder group, so that a long term is not parsed at every use.
    pub fn parse(&self, pattern: &str) -> Result<Hir, String> {
        let parse = |placeholder: fn(&str, usize) -> String| {
            let mut parser = ParserBuilder::new().unicode(false).utf8(false).build();
            let parsed = parser.parse(&self.replace_names(pattern, placeholder));
            parsed.map_err(|error| error.to_string())
        };
        parse(|name, at| format!("(?P<{name}.{at}>x)")).map_err(|error| {
            // The error quotes the pattern, which should look as it was written.
            let readable = parse(|name, _| format!("({name})"));
            readable.err().unwrap_or(error)
        })
    }

    /// The term's pattern, if `group` is a placeholder that `parse` left.
    pub fn behind_placeholder(&self, group: &Capture) -> Option<&str> {
        let (name, _) = group.name.as_ref()?.split_once('.')?;
        self.0.get(name).map(String::as_str)
    }

    /// Flags such as `(?s)` in a pattern do not reach into the terms that it uses.
    pub fn expand(&self, pattern: &str) -> String {
        self.replace_names(pattern, |name, _| {
            format!("(?-imsuxRU:{})", self.expand(&self.0[name]))
        })
    }

    /// `replacement` is given a term's name and its offset in the pattern.
    fn replace_names(&self, pattern: &str, replacement: impl Fn(&str, usize) -> String) -> String {
        let replace = |found: &regex::Captures| {
            let name = found[0].trim_matches(['{', '}']);
            match self.0.contains_key(name) {
                true => replacement(name, found.get_match().start()),
                false => found[0].to_owned(),
            }
        };
        let names = pattern!(r"\{[a-z_]+\}");
        names.replace_all(&normalised(pattern), replace).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms() -> Terms {
        Terms([("send".into(), "post|e mail".into())].into())
    }

    #[test]
    fn an_error_quotes_the_pattern_with_its_terms_by_name() {
        let error = terms().parse("{send} [a").unwrap_err();
        assert!(error.contains("(send) [a") && error.contains("unclosed"));
    }

    #[test]
    fn a_patterns_flags_do_not_change_its_terms() {
        let regex = terms().compile("(?x) ^ {send} $").unwrap();
        assert!(regex.is_match(b"e mail"));
    }

    #[test]
    fn a_space_beside_a_group_matches_korean() {
        let regex = terms().compile("(?:이|본) (?:스킬|파일)").unwrap();
        for text in ["이 스킬", "본파일"] {
            assert!(regex.is_match(normalise(text, Style::Prose).as_bytes()));
        }
    }

    #[test]
    fn a_space_in_a_class_stays_as_it_is() {
        let regex = terms().compile("^[^。 ]$").unwrap();
        assert!(regex.is_match(b"?") && !regex.is_match(b" "));
    }

    #[test]
    fn a_long_run_of_a_unicode_class_fits_and_an_absurd_one_is_refused() {
        let regex = terms().compile(r"(?u:\w){2,150}").unwrap();
        assert_eq!(regex.find("- été -".as_bytes()).unwrap().end(), 7);
        assert!(terms().compile(r"(?u:\w){9000}").is_err());
    }
}
