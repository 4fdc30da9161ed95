//! A piece of text being scanned, with its position in its file and its context: hidden, decoded,
//! in a code sample, or run without being asked.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use super::finding::Span;
use super::mask::mask_secrets;
use crate::item::HiddenIn;
use crate::text::{LineIndex, pattern, visible};

/// How much of a long line an excerpt shows before and from the start of a finding.
const EXCERPT_BEFORE: usize = 40;
const EXCERPT_FROM: usize = 120;
const MINIFIED_LINE_BYTES: usize = 5000;
const MAX_UNDERLINED_LINES: usize = 4;
/// Limits searching within one file, since locating every value of a huge manifest is quadratic.
const MAX_SEARCHED_BYTES: usize = 256 << 20;
/// Encoded text, and commands inside commands, are followed this deep.
const MAX_DEPTH: usize = 4;

pub struct TextFile<'a> {
    pub path: &'a str,
    pub text: &'a str,
    lines: OnceCell<LineIndex>,
    searched: Cell<usize>,
}

impl<'a> TextFile<'a> {
    pub fn is_for_tests(&self) -> bool {
        pattern!(r"(?:^|[/_.-])(?:tests?|spec|evals?|fixtures?)[/_.-]").is_match(self.path)
    }
    pub fn new(path: &'a str, text: &'a str) -> Self {
        TextFile {
            path,
            text,
            lines: OnceCell::new(),
            searched: Cell::new(0),
        }
    }

    pub fn lines(&self) -> &LineIndex {
        self.lines.get_or_init(|| LineIndex::new(self.text))
    }

    fn is_search_budget_spent(&self) -> bool {
        self.searched.get() > MAX_SEARCHED_BYTES
    }

    pub fn whole(&self) -> Source<'_> {
        Source {
            text: self.text,
            file: self,
            position: Position::Offset(0),
            context: Context::default(),
        }
    }

    /// The span of `range`, in which `words` matched, and the whole lines that it touches.
    pub fn span(&self, range: Range<usize>, words: Range<usize>) -> (Span, &str) {
        let lines = self.lines();
        let start = self.text.floor_char_boundary(range.start);
        let (line, end_line) = (
            lines.line_of(start),
            lines.line_of(range.end.saturating_sub(1).max(start)),
        );
        let first = lines.range_of(line);
        let column = self.text[first.start..start].chars().count() + 1;
        let matched = self.line_by_line(&words);
        // The excerpt is of the first line, so it can point only at words that start there.
        let range = if first.contains(&words.start) {
            words
        } else {
            range
        };
        let start = self.text.floor_char_boundary(range.start);
        let cut = |offset: usize| {
            self.text
                .floor_char_boundary(offset.clamp(first.start, first.end))
        };

        // Masked with room on both sides, so that the excerpt's edge cannot cut a secret in two.
        let around = cut(start.saturating_sub(4096))..cut(start + 4096);
        let masked = mask_secrets(&self.text[around.clone()]);
        let piece = |from: usize, to: usize| {
            visible::line(
                masked[cut(from) - around.start..cut(to) - around.start].trim_end_matches('\r'),
            )
        };
        let (from, to) = (start.saturating_sub(EXCERPT_BEFORE), start + EXCERPT_FROM);
        let end = range.end.clamp(start, to);
        let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
        let before = format!("{}{}", ellipsis(from > first.start), piece(from, start));
        let marked = piece(start, end);
        let span = Span {
            line,
            column,
            matched,
            end_line,
            excerpt: format!(
                "{before}{marked}{}{}",
                piece(end, to),
                ellipsis(to < first.end)
            ),
            marked: before.len()..before.len() + marked.len(),
        };
        (span, &self.text[first.start..lines.range_of(end_line).end])
    }

    /// Each line that `range` touches, with the bytes of that line which it covers.
    fn line_by_line(&self, range: &Range<usize>) -> Box<[(usize, Range<usize>)]> {
        let lines = self.lines();
        let numbers = lines.line_of(range.start)..=lines.line_of(range.end);
        let part_of = |number| {
            let line = lines.range_of(number);
            let inside = |offset: usize| offset.clamp(line.start, line.end) - line.start;
            (number, inside(range.start)..inside(range.end))
        };
        numbers.take(MAX_UNDERLINED_LINES).map(part_of).collect()
    }
}

#[derive(Debug, Clone)]
enum Position {
    /// A slice of the file, from this offset.
    Offset(usize),
    /// Text that was decoded or assembled from this part of the file.
    DerivedFrom(Range<usize>),
}

/// How a text appears in the skill, which bears on the severity of what is found in it.
#[derive(Clone, Default)]
pub struct Context<'a> {
    /// Where the text is hidden, if a rendered page does not show it.
    pub hidden: Option<HiddenIn>,
    /// What runs this without being asked.
    pub unasked: Option<&'a str>,
    /// The frontmatter field that this is the value of.
    pub field: Option<&'a str>,
    /// In a code block of a document, rather than in a script.
    pub is_sample: bool,
    /// A string that is data for a test or a sample, and not words for the agent.
    pub is_test_data: bool,
    /// The sentence that introduces the list or code block that this is in, or the key above it.
    pub lead_in: &'a str,
    pub heading: &'a str,
    pub outer_heading: &'a str,
    /// For a command that a script runs, the script's statements that its values come from.
    pub inherited_origins: &'a [&'a str],
    /// How many steps of decoding or assembling led to this text.
    pub depth: usize,
}

#[derive(Clone)]
pub struct Source<'a> {
    pub text: &'a str,
    pub file: &'a TextFile<'a>,
    position: Position,
    pub context: Context<'a>,
}

impl<'a> Source<'a> {
    /// Where a range of this text lies in the file.
    pub fn locate(&self, range: Range<usize>) -> Range<usize> {
        match &self.position {
            Position::Offset(offset) => offset + range.start..offset + range.end,
            Position::DerivedFrom(whole) => whole.clone(),
        }
    }

    pub fn is_nested_too_deep(&self) -> bool {
        self.context.depth > MAX_DEPTH
    }

    pub fn all(&self) -> Range<usize> {
        0..self.text.len()
    }

    pub fn part(&self, range: Range<usize>) -> Source<'a> {
        let range =
            self.text.floor_char_boundary(range.start)..self.text.floor_char_boundary(range.end);
        let position = match &self.position {
            Position::Offset(offset) => Position::Offset(offset + range.start),
            whole => whole.clone(),
        };
        Source {
            text: &self.text[range],
            position,
            ..self.clone()
        }
    }

    /// Use this only to locate a finding: past `MAX_SEARCHED_BYTES` it finds nothing.
    pub fn find(&self, needle: &str) -> Option<usize> {
        if self.file.is_search_budget_spent() {
            return None;
        }
        let found = self.text.find(needle);
        let cost = found.unwrap_or(self.text.len());
        self.file.searched.update(|searched| searched + cost);
        found
    }

    /// The part of this text that is `needle`. If it is escaped or absent, the position is a guess.
    pub fn narrow_to(&self, needle: &'a str) -> Source<'a> {
        let as_json = || {
            let escaped = serde_json::Value::from(needle).to_string();
            self.find(escaped.trim_matches('"'))
        };
        let start = || self.find(crate::text::head(needle.lines().next()?, 24));
        match self.find(needle) {
            None if self.file.is_search_budget_spent() => self.derived(needle, 0..0),
            Some(at) => self.part(at..at + needle.len()),
            None => {
                let span = |at: usize| at..(at + needle.len()).min(self.text.len());
                self.derived(needle, as_json().or_else(start).map_or(self.all(), span))
            }
        }
    }

    /// Text that was derived from `range`, such as by decoding. Its findings point at `range`.
    pub fn derived(&self, text: &'a str, range: Range<usize>) -> Source<'a> {
        let mut source = Source {
            text,
            position: Position::DerivedFrom(self.locate(range)),
            ..self.clone()
        };
        source.context.depth += 1;
        source
    }

    pub fn with(mut self, change: impl FnOnce(&mut Context<'a>)) -> Source<'a> {
        change(&mut self.context);
        self
    }

    /// This text with up to `distance` bytes of the file on either side.
    pub fn with_surroundings(&self, distance: usize) -> &'a str {
        let (range, text) = (self.locate(self.all()), self.file.text);
        &text[text.floor_char_boundary(range.start.saturating_sub(distance))
            ..text.floor_char_boundary(range.end + distance)]
    }

    /// The start of this text's first line, up to the text.
    pub fn line_before(&self) -> &'a str {
        self.lines_before().next().unwrap_or_default()
    }

    /// What may be a comment on this statement: the line above, the rest of its line, and a line below
    /// that says what to expect.
    pub fn comments_beside(&self) -> impl Iterator<Item = &'a str> {
        let after = &self.file.text[self
            .file
            .text
            .floor_char_boundary(self.locate(self.all()).end)..];
        let mut lines = crate::text::head(after, 300).lines();
        let rest = lines
            .next()
            .and_then(|rest| Some(&rest[rest.find(['#', '/'])?..]));
        let below = lines
            .next()
            .filter(|line| pattern!("^[#/ ]*[Ee]xpect").is_match(line));
        [self.lines_before().nth(1), rest, below]
            .into_iter()
            .flatten()
    }

    /// Whether this is in a bundled library, whose strings are not written for an agent.
    pub fn is_minified(&self) -> bool {
        let line = self.file.lines().line_of(self.locate(self.all()).start);
        let is_script = pattern!(r"\.[mc]?js$").is_match(self.file.path);
        is_script
            && self.context.hidden.is_none()
            && self.file.lines().range_of(line).len() > MINIFIED_LINE_BYTES
    }

    fn lines_before(&self) -> impl Iterator<Item = &'a str> {
        let before = crate::text::head(self.file.text, self.locate(self.all()).start);
        let near = &before[before.floor_char_boundary(before.len().saturating_sub(300))..];
        near.rsplit('\n')
    }
}
