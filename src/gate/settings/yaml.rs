//! Edits YAML in block style, line by line. An entry is written as JSON, which is YAML too.

use std::ops::Range;

use serde_json::Value;

use super::format::{Format, Step};
use crate::item::frontmatter::yaml;

pub struct Yaml;

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#') && line != "---"
}

fn is_item(line: &str) -> bool {
    line.trim_start().starts_with('-')
}

/// The lines of the entry in `block` with this key, or without a key, of the list item `index`.
fn find(
    lines: &[String],
    block: Range<usize>,
    key: Option<&str>,
    index: usize,
) -> Option<Range<usize>> {
    let content: Vec<usize> = block.filter(|at| is_content(&lines[*at])).collect();
    let level = indent(&lines[*content.first()?]);
    // A list may stand at the same level as its key.
    let starts_entry =
        |at: &usize| indent(&lines[*at]) == level && is_item(&lines[*at]) == key.is_none();
    let is_named = |at: &&usize| {
        key.is_none_or(|key| lines[**at].trim_start().starts_with(&format!("{key}:")))
    };
    let starts = content.iter().filter(|at| starts_entry(at));
    let start = *starts.filter(is_named).nth(index)?;
    let below = content.iter().filter(|at| **at > start);
    let rest = below.take_while(|at| !starts_entry(at));
    Some(start..rest.last().unwrap_or(&start) + 1)
}

fn joined(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

impl Format for Yaml {
    fn parse(&self, text: &str) -> Result<Value, String> {
        yaml::parse_settings(text)
    }

    fn insert(&self, text: &str, keys: &[&str], value: &Value, to_list: bool) -> Option<String> {
        let mut lines: Vec<String> = text.lines().map(String::from).collect();
        let (mut block, mut level) = (0..lines.len(), 0);
        for key in keys {
            let first = lines[block.clone()].iter().find(|line| is_content(line));
            level = first.map_or(level, |line| indent(line));
            let entry = find(&lines, block.clone(), Some(key), 0).unwrap_or_else(|| {
                lines.insert(block.end, format!("{:level$}{key}:", ""));
                block.end..block.end + 1
            });
            for empty in [" {}", " []", " null", " ~"] {
                let written = format!("{key}:{empty}");
                lines[entry.start] = lines[entry.start].replacen(&written, &format!("{key}:"), 1);
            }
            (block, level) = (entry.start + 1..entry.end, level + 2);
        }
        if to_list {
            let first = lines[block.clone()].iter().find(|line| is_content(line));
            let level = first.map_or(level, |line| indent(line));
            lines.insert(block.end, format!("{:level$}- {value}", ""));
        } else {
            lines[block.start - 1] += &format!(" {value}");
        }
        Some(joined(&lines))
    }

    fn remove(&self, text: &str, key_path: &[Step]) -> Option<String> {
        let mut lines: Vec<String> = text.lines().map(String::from).collect();
        let (mut block, mut entry) = (0..lines.len(), 0..0);
        for step in key_path {
            entry = match step {
                Step::Key(key) => find(&lines, block, Some(key), 0),
                Step::Index(index) => find(&lines, block, None, *index),
            }?;
            block = entry.start + 1..entry.end;
        }
        let comment = |line: &String| match is_content(line) {
            true => line
                .split_once(" #")
                .map(|(_, comment)| format!("#{comment}")),
            false => Some(line.clone()),
        };
        let comments: Vec<String> = lines[entry.clone()].iter().filter_map(comment).collect();
        lines.splice(entry, comments);
        Some(joined(&lines))
    }
}
