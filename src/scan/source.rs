//! A piece of text under inspection, which knows where in its file it came from and how it got
//! there: hidden, decoded, in a code sample, or run without being asked.

use std::cell::{Cell, OnceCell};
use std::ops::Range;

use super::checks::secrets::mask_secrets;
use super::finding::Span;
use super::reach::Allows;
use crate::text::{LineIndex, visible};

/// How much of a long line an excerpt shows before and from the start of a finding.
const EXCERPT_BEFORE: usize = 40;
const EXCERPT_FROM: usize = 120;
/// Looking for where each of a huge manifest's values stands would be quadratic.
const MAX_SEARCHED_BYTES: usize = 256 << 20;

pub struct TextFile<'a> {
    pub path: &'a str,
    pub text: &'a str,
    lines: OnceCell<LineIndex>,
    searched: Cell<usize>,
}

impl<'a> TextFile<'a> {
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

    fn is_searched_out(&self) -> bool {
        self.searched.get() > MAX_SEARCHED_BYTES
    }

    pub fn whole(&self) -> Source<'_> {
        Source {
            text: self.text,
            file: self,
            placement: Placement::At(0),
            setting: Setting::default(),
        }
    }

    /// The span of `range`, and the whole lines that it touches.
    pub fn span(&self, range: Range<usize>) -> (Span, &str) {
        let lines = self.lines();
        let start = self.text.floor_char_boundary(range.start);
        let (line, end_line) = (
            lines.line_of(start),
            lines.line_of(range.end.saturating_sub(1).max(start)),
        );
        let first = lines.range_of(line);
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
            column: self.text[first.start..start].chars().count() + 1,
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
}

#[derive(Debug, Clone)]
enum Placement {
    /// A slice of the file, from this offset.
    At(usize),
    /// Text worked out from this part of the file.
    StandsFor(Range<usize>),
}

#[derive(Clone, Default)]
pub struct Setting<'a> {
    /// The hiding place, for text that a person reading the rendered page would miss.
    pub hidden: Option<&'static str>,
    /// What runs this without being asked.
    pub unasked: Option<&'a str>,
    /// The frontmatter field that this is the value of.
    pub field: Option<&'a str>,
    /// In a code block of a document, rather than in a script.
    pub is_sample: bool,
    /// Introduced as something to avoid or to look out for.
    pub lead_in: &'a str,
    pub heading: &'a str,
    /// Where the values in a command came from, when a script put the command together.
    pub inherited: &'a [&'a str],
    /// The clauses that could match in the code that this is part of.
    pub reach: Option<&'a dyn Allows>,
    /// How many times text was worked out from other text to get here.
    pub depth: usize,
}

#[derive(Clone)]
pub struct Source<'a> {
    pub text: &'a str,
    pub file: &'a TextFile<'a>,
    placement: Placement,
    pub setting: Setting<'a>,
}

impl<'a> Source<'a> {
    /// Where a range of this text lies in the file.
    pub fn locate(&self, range: Range<usize>) -> Range<usize> {
        match &self.placement {
            Placement::At(offset) => offset + range.start..offset + range.end,
            Placement::StandsFor(whole) => whole.clone(),
        }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.text.len()
    }

    pub fn part(&self, range: Range<usize>) -> Source<'a> {
        let range =
            self.text.floor_char_boundary(range.start)..self.text.floor_char_boundary(range.end);
        let placement = match &self.placement {
            Placement::At(offset) => Placement::At(offset + range.start),
            whole => whole.clone(),
        };
        Source {
            text: &self.text[range],
            placement,
            ..self.clone()
        }
    }

    /// Only for placing a finding: in a file that has been searched too much, it finds nothing.
    pub fn find(&self, needle: &str) -> Option<usize> {
        if self.file.is_searched_out() {
            return None;
        }
        let found = self.text.find(needle);
        let cost = found.unwrap_or(self.text.len());
        self.file.searched.update(|searched| searched + cost);
        found
    }

    /// The part that reads `needle`, or failing that, `needle` standing for all of this text.
    pub fn holding(&self, needle: &'a str) -> Source<'a> {
        let as_json = || {
            self.find(
                serde_json::Value::from(needle)
                    .to_string()
                    .trim_matches('"'),
            )
        };
        let start = || self.find(crate::text::head(needle.lines().next()?, 24));
        match self.find(needle) {
            None if self.file.is_searched_out() => self.rewritten(needle, 0..0),
            Some(at) => self.part(at..at + needle.len()),
            None => {
                let at = as_json().or_else(start);
                self.rewritten(
                    needle,
                    at.map_or(self.all(), |at| {
                        at..(at + needle.len()).min(self.text.len())
                    }),
                )
            }
        }
    }

    /// Other text that stands for `range`, such as its decoding.
    pub fn rewritten(&self, text: &'a str, range: Range<usize>) -> Source<'a> {
        let mut source = Source {
            text,
            placement: Placement::StandsFor(self.locate(range)),
            ..self.clone()
        };
        source.setting.depth += 1;
        source.setting.reach = None;
        source
    }

    pub fn with(mut self, change: impl FnOnce(&mut Setting<'a>)) -> Source<'a> {
        change(&mut self.setting);
        self
    }

    /// This text with up to `reach` bytes of the file on either side.
    pub fn disk(&self, reach: usize) -> &'a str {
        let (range, text) = (self.locate(self.all()), self.file.text);
        &text[text.floor_char_boundary(range.start.saturating_sub(reach))
            ..text.floor_char_boundary(range.end + reach)]
    }

    /// The line above this text in the file.
    pub fn line_above(&self) -> &'a str {
        let before = crate::text::head(self.file.text, self.locate(self.all()).start);
        let near = &before[before.floor_char_boundary(before.len().saturating_sub(300))..];
        near.rsplit('\n').nth(1).unwrap_or_default()
    }
}
