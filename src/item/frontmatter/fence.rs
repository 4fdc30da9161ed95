//! Finds where the frontmatter begins and ends, even when a fence is wrong or missing.

use std::ops::Range;

use super::line::{indent_of, key_of};
use super::{Fault, yaml};
use crate::text::{lines_with_offsets, pattern};

/// How far down a misplaced opening fence is looked for. It allows for a title or a banner.
const MAX_LINES_BEFORE: usize = 30;

pub struct Fenced {
    pub extent: Range<usize>,
    pub content: Range<usize>,
    pub faults: Vec<(Fault, usize)>,
}

struct Line<'a> {
    start: usize,
    /// Where the next line starts.
    end: usize,
    text: &'a str,
}

impl Line<'_> {
    fn is_exact_fence(&self) -> bool {
        self.text.trim_end_matches([' ', '\t']) == "---"
    }

    /// Also accepts mistyped or autocorrected fences, such as `--` and `—`.
    fn is_fence(&self) -> bool {
        pattern!(r"^[\s\x{200B}\x{FEFF}]*(?:-{2,}|[—–][—–-]*)\s*$").is_match(self.text)
    }

    fn key(&self) -> Option<&str> {
        key_of(self.text.trim_start()).map(|(key, _)| key)
    }

    fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

pub fn locate(text: &str) -> Option<Fenced> {
    let mut lines: Vec<Line> = lines_with_offsets(text)
        .map(|(start, line)| Line {
            start,
            end: text.len(),
            text: line,
        })
        .collect();
    for index in 1..lines.len() {
        lines[index - 1].end = lines[index].start;
    }
    let (opening, first) = opening(&lines)?;
    let mut faults = Vec::new();
    if first != 1 || !lines[0].is_exact_fence() {
        faults.push((Fault::Misplaced, lines[opening].start));
    }
    let start = lines.get(first).map_or(text.len(), |line| line.start);
    let (rest, margin) = (&lines[first..], indent_of(lines[opening].text));
    let closing = rest.iter().position(|line| {
        (line.is_fence() && indent_of(line.text) <= margin) || line.text.trim_end() == "..."
    });
    let leading = leading_keys(rest);
    // A horizontal rule in the body must not be taken for the closing fence.
    let closing = closing.filter(|index| {
        *index <= leading
            || yaml::parse(&text[start..rest[*index].start]).is_ok()
            || ends_in_keys(&rest[..*index])
    });
    let (content_end, end) = match closing.map(|index| &rest[index]) {
        Some(line) => {
            if !line.is_exact_fence() && faults.is_empty() {
                faults.push((Fault::Misplaced, line.start));
            }
            (line.start, line.end)
        }
        None => {
            faults.push((Fault::Unclosed, lines[opening].start));
            let end = rest.get(leading).map_or(text.len(), |line| line.start);
            (end, end)
        }
    };
    Some(Fenced {
        extent: lines[opening].start..end,
        content: start..content_end,
        faults,
    })
}

/// The line at which the frontmatter starts, and the first line of its content.
fn opening(lines: &[Line]) -> Option<(usize, usize)> {
    if lines.first()?.is_exact_fence() {
        return Some((0, 1));
    }
    let names_a_skill = |from: usize| {
        let keys = lines[from..]
            .iter()
            .take(leading_keys(&lines[from..]))
            .filter_map(Line::key);
        keys.into_iter()
            .any(|key| key == "name" || key == "description")
    };
    let first_written = lines.iter().position(|line| !line.is_blank())?;
    if lines[first_written].key().is_some() && names_a_skill(first_written) {
        return Some((first_written, first_written));
    }
    let fence = lines
        .iter()
        .take(MAX_LINES_BEFORE)
        .position(Line::is_fence)?;
    // Frontmatter in a code block further down is an example, not this file's own.
    let is_example = lines[..fence]
        .iter()
        .skip(first_written + 1)
        .any(|line| line.text.starts_with("```"));
    (!is_example && names_a_skill(fence + 1)).then_some((fence, fence + 1))
}

/// How many lines at the start read as YAML entries rather than as Markdown.
fn leading_keys(lines: &[Line]) -> usize {
    let mut count = 0;
    let mut after_blank = false;
    for (index, line) in lines.iter().enumerate() {
        let is_indented = line.text.starts_with([' ', '\t']);
        let is_field = line
            .key()
            .is_some_and(|key| !after_blank || key.starts_with(char::is_lowercase));
        let is_item = !after_blank && line.text.starts_with("- ");
        let is_comment = !after_blank && line.text.starts_with('#');
        if line.is_blank() {
            after_blank = count > 0;
        } else if line.is_fence() && !is_indented {
            return index;
        } else if is_indented || is_field || is_item {
            (count, after_blank) = (index + 1, false);
        } else if !is_comment {
            break;
        }
    }
    count
}

/// Whether the lines run up to the fence without a paragraph of prose before it.
fn ends_in_keys(lines: &[Line]) -> bool {
    let is_heading = |line: &Line| line.text.starts_with('#');
    let last_block = lines
        .rsplit(Line::is_blank)
        .find(|block| !block.is_empty())
        .unwrap_or_default();
    let has_field = last_block.iter().any(|line| {
        line.key()
            .is_some_and(|key| key.starts_with(char::is_lowercase))
    });
    has_field || (!lines.iter().any(is_heading) && !lines.last().is_some_and(Line::is_blank))
}
