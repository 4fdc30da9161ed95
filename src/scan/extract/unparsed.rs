//! Reads code and data line by line, where there is no syntax tree.

use std::cell::LazyCell;

use super::flow::Flow;
use super::{embedded_text, packages};
use crate::scan::patterns::{self, Passage};
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::{lines_with_offsets, pattern};

/// A shorter value in a data file is a name or a label.
const MIN_VALUE: usize = 16;
const COMMENT_SIGNS: [&str; 6] = ["#", "//", "--", "*", "REM ", "::"];

/// Takes each line as a statement, and `name = …` as the origin of a value.
pub fn lines(scan: &mut Scan, source: &Source, passage: Passage) {
    let flow = LazyCell::new(|| Flow::of_lines(source.text));
    let (mut start, mut comments) = (None, Vec::new());
    for (offset, line) in lines_with_offsets(source.text) {
        let range = start.take().unwrap_or(offset)..offset + line.len();
        if line.ends_with(['\\', '|']) || line.ends_with(" `") {
            start = Some(range.start);
            if range.end + 2 < source.text.len() {
                continue;
            }
        }
        let statement = source.part(range.clone());
        let is_comment = (COMMENT_SIGNS.iter()).any(|sign| line.trim_start().starts_with(sign));
        if is_comment && passage == Passage::UnparsedLine {
            comments.push(range);
        } else if is_comment {
            patterns::check(scan, &statement, Passage::EmbeddedText);
        } else {
            packages::in_line(scan, &statement);
            let origins = || flow.origins(range.clone());
            patterns::check_with_origins(scan, &statement, passage, Some(&origins));
        }
    }
    embedded_text::comments(scan, source, &comments);
}

/// Checks each value without its quotes, which would otherwise lower the finding.
pub fn data_lines(scan: &mut Scan, source: &Source) {
    // The keys around the current line, with their indents.
    let mut keys: Vec<(usize, &str)> = Vec::new();
    for (offset, line) in lines_with_offsets(source.text) {
        let value = after_key(line);
        let indent = line.len() - line.trim_start_matches([' ', '\t', '-']).len();
        keys.retain(|(outer, _)| *outer < indent);
        let key = line[..line.len() - value.len()].trim_end_matches([' ', '"']);
        if key.ends_with([':', '=']) {
            keys.push((indent, key));
        }
        let has_words = || line.trim_ascii().contains(' ') || !line.is_ascii();
        if value.len() >= MIN_VALUE && has_words() {
            let end = offset + line.len();
            let is_forbidding =
                |key: &&str| scan.matcher.has("forbids_list", &key.to_ascii_lowercase());
            let forbidding = keys.iter().map(|(_, key)| *key).find(is_forbidding);
            let value = source.part(end - value.len()..end);
            let is_test_data =
                source.context.is_sample || embedded_text::is_for_a_test(scan, &value);
            let value = value.with(|context| {
                context.lead_in = forbidding.unwrap_or(context.lead_in);
                context.is_test_data = is_test_data;
            });
            let is_run = pattern!(r#"\b(?:run|command|script|shell)"? ?[:=]$"#).is_match(key)
                && !is_test_data;
            patterns::check(
                scan,
                &value,
                if is_run {
                    Passage::Command
                } else {
                    Passage::EmbeddedText
                },
            );
        }
    }
}

/// The value on a line of JSON, YAML or TOML.
fn after_key(line: &str) -> &str {
    let unquoted = |text| str::strip_prefix(text, '"').unwrap_or(text);
    let is_in_key = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
    let item = line.trim_start_matches([' ', '\t', '-']);
    let past_key = unquoted(unquoted(item).trim_start_matches(is_in_key));
    let value = past_key.trim_ascii_start().strip_prefix([':', '=']);
    unquoted(value.map_or(item, str::trim_ascii_start))
}
