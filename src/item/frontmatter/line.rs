//! Reads the key and the indent of one line, without a YAML parser.

use crate::text::pattern;

/// The key that starts `line`, and where its value begins. The two required keys are recognised
/// even without the space, or with a full-width colon.
pub fn key_of(line: &str) -> Option<(&str, usize)> {
    let usual = pattern!(r#"^["']?([^\s#"':\-\[{][^\s:"']*)["']?[ \t]*:(?:[ \t]|$)"#);
    let mistyped = pattern!(r"^(name|description)[ \t]*[:：]");
    let found = usual.captures(line).or_else(|| mistyped.captures(line))?;
    Some((found.get(1)?.as_str(), found.get(0)?.end()))
}

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
