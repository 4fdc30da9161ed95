//! Mends a lock that git has merged line by line.

use std::collections::{BTreeSet, HashSet};

use crate::text::pattern;

/// The text without repeated lines, conflict markers, or the items that have two values for a key.
/// Also returns those items' keys.
pub fn without_doubles(text: &str) -> (String, Vec<String>) {
    let mut seen = HashSet::new();
    let is_marker = |line: &str| pattern!(r"^(?:<{7}|={7}|>{7}|\|{7})").is_match(line);
    let lines: Vec<&str> = text
        .lines()
        .filter(|line| !is_marker(line) && seen.insert(*line))
        .collect();
    let mut fields = HashSet::new();
    let doubled = lines
        .iter()
        .filter_map(|line| item_and_field(line))
        .filter(|(_, field)| !fields.insert(*field));
    let doubled: BTreeSet<&str> = doubled.map(|(item, _)| item).collect();
    let kept = lines
        .iter()
        .filter(|line| item_and_field(line).is_none_or(|(item, _)| !doubled.contains(item)));
    (
        kept.map(|line| format!("{line}\n")).collect(),
        doubled.iter().map(|item| item.to_string()).collect(),
    )
}

/// The item that a line is about, and the whole of the line's key.
fn item_and_field(line: &str) -> Option<(&str, &str)> {
    let found = pattern!(r#"^[a-z-]+\."((?:[^"\\]|\\.)*)"(?:\.(?:[\w-]+|"(?:[^"\\]|\\.)*"))+"#)
        .captures(line)?;
    Some((found.get(1)?.as_str(), found.get(0)?.as_str()))
}
