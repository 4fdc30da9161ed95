//! Markdown as regions of the source: prose, code, and what a rendered page would not show.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd};

use super::hidden_in::HiddenIn;
use super::html;
use crate::text::{byte_table, pattern};

const IS_SYNTAX: [bool; 256] = byte_table!(|byte| matches!(
    byte,
    b' ' | b'\t'
        | b'\r'
        | b'\n'
        | b'#'
        | b'>'
        | b'*'
        | b'_'
        | b'~'
        | b'`'
        | b'|'
        | b'-'
        | b'='
        | b'+'
        | b':'
        | b'.'
        | b')'
        | b'\\'
));

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    Prose,
    Heading,
    /// With the first word of the fence's info string, in lower case.
    Code(String),
    Hidden(HiddenIn),
}

#[derive(Debug, Clone)]
pub struct Block {
    pub kind: Kind,
    pub range: Range<usize>,
    /// The sentence or header row that introduces this list item, row or code block.
    pub lead_in: Range<usize>,
    pub heading: Range<usize>,
    /// The heading above that one, unless it is the title.
    pub outer_heading: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// In source order.
    pub blocks: Vec<Block>,
    pub links: Vec<(String, Range<usize>)>,
    /// With their backticks.
    pub code_spans: Vec<Range<usize>>,
    /// The first line of a fenced block that runs on to the end of the text.
    pub unclosed_fence: Option<Range<usize>>,
}

/// The parser's events for the part of `text` in `range`, with offsets into all of `text`.
pub fn events(text: &str, range: Range<usize>) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let base = range.start;
    let parser = Parser::new_ext(&text[range], options).into_offset_iter();
    parser.map(move |(event, at)| (event, base + at.start..base + at.end))
}

/// Finds source text that the parser skips, such as link definitions and surplus table cells.
pub struct Coverage<'a> {
    text: &'a str,
    covered: usize,
}

impl<'a> Coverage<'a> {
    pub fn new(text: &'a str, start: usize) -> Self {
        Coverage {
            text,
            covered: start,
        }
    }

    /// What the parser passed over before this event.
    pub fn skipped_before(&mut self, event: &Event, at: &Range<usize>) -> Option<Range<usize>> {
        let (from, to) = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => (
                at.start,
                self.text[at.clone()]
                    .find('\n')
                    .map_or(at.end, |end| at.start + end),
            ),
            Event::Start(Tag::Item) => {
                let item = self.text[at.clone()].trim_start();
                let unnumbered = item.trim_start_matches(|digit: char| digit.is_ascii_digit());
                let is_numbered = unnumbered.len() < item.len();
                (
                    at.start,
                    if is_numbered {
                        at.end - unnumbered.len()
                    } else {
                        at.start
                    },
                )
            }
            Event::Start(Tag::Link { .. }) => (at.start, at.start + 1),
            Event::Start(Tag::Image { .. }) => (at.start, at.start + 2),
            Event::Start(_) => (at.start, at.start),
            Event::End(TagEnd::Link | TagEnd::Image) => (self.covered, at.end),
            Event::End(TagEnd::TableRow | TagEnd::Item | TagEnd::BlockQuote(_)) => (at.end, at.end),
            Event::End(_) => return None,
            _ => (at.start, at.end),
        };
        let skipped = self.up_to(from);
        self.covered = self.covered.max(to);
        skipped
    }

    /// What is left uncovered before `end`, unless it is only Markdown's own punctuation.
    pub fn up_to(&self, end: usize) -> Option<Range<usize>> {
        let between = self.text.get(self.covered..end)?;
        let first = between
            .bytes()
            .position(|byte| !IS_SYNTAX[usize::from(byte)])?;
        let trimmed = between.trim_end_matches([' ', '\t', '\r', '\n', '>', '|']);
        Some(self.covered + first..self.covered + trimmed.len())
    }
}

pub fn outline(text: &str, range: Range<usize>) -> Outline {
    let mut builder = Builder {
        text,
        ..Builder::default()
    };
    let mut coverage = Coverage::new(text, range.start);
    for (event, at) in events(text, range.clone()) {
        builder.hide_skipped(coverage.skipped_before(&event, &at));
        builder.take(event, at);
    }
    builder.hide_skipped(coverage.up_to(range.end));
    builder
        .outline
        .blocks
        .sort_by_key(|block| block.range.start);
    builder.outline
}

/// The opening line of the last block in `text`, unless the text ends in a fence that closes it.
fn unclosed(text: &str, start: usize) -> Option<Range<usize>> {
    let mut lines = text[start..].trim_end().lines();
    let opening = lines.next()?;
    let fence = pattern!("`{3,}|~{3,}").find(opening)?.as_str();
    let is_closed = lines.next_back().is_some_and(|last| {
        last.trim_matches([' ', '\t', '>']).ends_with(fence)
            && !last.contains(char::is_alphanumeric)
    });
    (!is_closed).then(|| start..start + opening.len())
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    outline: Outline,
    /// The inline content gathered since the last block boundary.
    inline: Option<Range<usize>>,
    has_html: bool,
    alt_text_end: usize,
    /// Inside a block that was recorded whole when it started.
    is_recorded: bool,
    /// The open headings, with their levels.
    headings: Vec<(HeadingLevel, Range<usize>)>,
    last_prose: Range<usize>,
    /// The lead-in of each open list, quote and table.
    lead_ins: Vec<Range<usize>>,
}

impl Builder<'_> {
    fn take(&mut self, event: Event, at: Range<usize>) {
        match event {
            Event::Start(Tag::Link {
                dest_url,
                title,
                link_type,
                ..
            }) => {
                self.link(&dest_url, &title, link_type, &at);
            }
            Event::Start(Tag::Image {
                dest_url,
                title,
                link_type,
                ..
            }) => {
                self.link(&dest_url, &title, link_type, &at);
                // An image inside another's alt text is hidden already.
                if at.end > self.alt_text_end {
                    self.alt_text_end = at.end;
                    self.push(Kind::Hidden(HiddenIn::AltText), at);
                }
            }
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::TableCell) => {
                self.extend(at)
            }
            Event::End(
                TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Strikethrough
                | TagEnd::TableCell
                | TagEnd::Link
                | TagEnd::Image,
            ) => {}
            Event::Start(tag) => self.start_block(tag, at),
            Event::End(tag) => self.end_block(tag, at),
            Event::Code(_) => {
                self.outline.code_spans.push(at.clone());
                self.extend(at);
            }
            Event::InlineHtml(_) | Event::Html(_) => {
                self.has_html = true;
                self.extend(at);
            }
            Event::Rule => {}
            _ => self.extend(at),
        }
    }

    fn link(&mut self, target: &str, title: &str, kind: LinkType, at: &Range<usize>) {
        self.extend(at.clone());
        if kind != LinkType::Email {
            self.outline.links.push((target.into(), at.clone()));
        }
        if let Some(offset) = self.text[at.clone()]
            .rfind(title)
            .filter(|_| !title.is_empty())
        {
            self.push(
                Kind::Hidden(HiddenIn::LinkTitle),
                at.start + offset..at.start + offset + title.len(),
            );
        }
    }

    fn start_block(&mut self, tag: Tag, at: Range<usize>) {
        self.flush();
        match tag {
            Tag::Heading { level, .. } => {
                self.headings
                    .retain(|(open, _)| (HeadingLevel::H2..level).contains(open));
                self.headings.push((level, at.clone()));
                (self.last_prose, self.is_recorded) = (0..0, true);
                self.push(Kind::Heading, at);
            }
            Tag::CodeBlock(kind) => {
                self.is_recorded = true;
                if kind.is_fenced() && at.end == self.text.len() {
                    self.outline.unclosed_fence = unclosed(self.text, at.start);
                }
                self.code_block(&kind, at);
            }
            Tag::List(_) | Tag::BlockQuote(_) | Tag::Table(_) => {
                self.lead_ins.push(self.last_prose.clone())
            }
            _ => {}
        }
    }

    fn end_block(&mut self, tag: TagEnd, at: Range<usize>) {
        self.flush();
        match tag {
            TagEnd::Heading(_) | TagEnd::CodeBlock => self.is_recorded = false,
            TagEnd::TableHead => {
                if let Some(lead_in) = self.lead_ins.last_mut() {
                    *lead_in = if Range::is_empty(lead_in) {
                        at
                    } else {
                        lead_in.start..at.end
                    };
                }
            }
            TagEnd::List(_) | TagEnd::BlockQuote(_) | TagEnd::Table => drop(self.lead_ins.pop()),
            _ => {}
        }
    }

    fn code_block(&mut self, kind: &CodeBlockKind, at: Range<usize>) {
        let (mut range, mut language) = (at.clone(), String::new());
        if let CodeBlockKind::Fenced(info) = kind {
            let block = &self.text[at.clone()];
            let is_fence = |line: &str| {
                line.trim_matches([' ', '\t', '\r', '>', '`', '~'])
                    .is_empty()
            };
            let last_line = block.strip_suffix('\n').unwrap_or(block).rsplit_once('\n');
            let closing = last_line.filter(|(_, last)| is_fence(last));
            range = block.find('\n').map_or(at.end, |end| at.start + end + 1)
                ..closing.map_or(at.end, |(before, _)| at.start + before.len() + 1);
            let (first_word, rest) = info.split_once([' ', ',', '{']).unwrap_or((info, ""));
            language = first_word.to_lowercase();
            if !rest.trim().is_empty() {
                self.push(Kind::Hidden(HiddenIn::FenceLabel), at.start..range.start);
            }
        }
        self.lead_ins.push(self.last_prose.clone());
        self.push(Kind::Code(language), range);
        self.lead_ins.pop();
    }

    fn extend(&mut self, at: Range<usize>) {
        if !self.is_recorded {
            let so_far = self.inline.take().unwrap_or(at.clone());
            self.inline = Some(so_far.start.min(at.start)..so_far.end.max(at.end));
        }
    }

    fn flush(&mut self) {
        let has_html = std::mem::take(&mut self.has_html);
        let Some(range) = self.inline.take() else {
            return;
        };
        self.push(Kind::Prose, range.clone());
        if has_html {
            for (place, at) in html::hidden(&self.text[range.clone()]) {
                self.push(
                    Kind::Hidden(place),
                    range.start + at.start..range.start + at.end,
                );
            }
        }
        self.last_prose = range;
    }

    fn hide_skipped(&mut self, skipped: Option<Range<usize>>) {
        if let Some(range) = skipped {
            self.push(
                Kind::Hidden(kind_of_skipped(&self.text[range.clone()])),
                range,
            );
        }
    }

    fn push(&mut self, kind: Kind, range: Range<usize>) {
        let lead_in = self.lead_ins.last().cloned().unwrap_or_default();
        let mut headings = self.headings.iter().rev().map(|(_, range)| range.clone());
        self.outline.blocks.push(Block {
            kind,
            range,
            lead_in,
            heading: headings.next().unwrap_or_default(),
            outer_heading: headings.next().unwrap_or_default(),
        });
    }
}

pub fn kind_of_skipped(skipped: &str) -> HiddenIn {
    if skipped.starts_with('[') {
        HiddenIn::LinkDefinition
    } else {
        HiddenIn::SkippedText
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(text: &str) -> Vec<&str> {
        let blocks = outline(text, 0..text.len()).blocks.into_iter();
        blocks
            .filter(|block| matches!(block.kind, Kind::Hidden(_)))
            .map(|block| &text[block.range])
            .collect()
    }

    #[test]
    fn whatever_a_renderer_drops_is_a_hidden_block() {
        assert_eq!(hidden("a <!-- b --> c"), ["<!-- b -->"]);
        assert_eq!(
            hidden("[//]: # (one)\n\ntext\n\n[//]: # (two)\n"),
            ["[//]: # (one)", "[//]: # (two)"]
        );
        assert_eq!(hidden("- item\n\n  [x]: y\n"), ["[x]: y"]);
        assert_eq!(hidden("|a|\n|-|\n|b|surplus|\n"), ["surplus"]);
        assert_eq!(hidden("[a](b \"title\")"), ["title"]);
        assert_eq!(
            hidden("<p style=\"display: none\">b</p>"),
            ["<p style=\"display: none\">b"]
        );
    }

    #[test]
    fn ordinary_markdown_hides_nothing() {
        let text = "# A\n\n1. *b* [c](d) \\*\n2) - [x] e\n\n> f\n\n\
            ```sh\n<!-- g -->\n```\n\n|h|i|\n|:-|-:|\n|j|k|\n";
        assert_eq!(hidden(text), [""; 0]);
    }

    #[test]
    fn a_list_item_knows_its_lead_in() {
        let text = "Never run:\n\n- one\n- two\n";
        let blocks = outline(text, 0..text.len()).blocks;
        assert_eq!(
            (
                &text[blocks[2].range.clone()],
                &text[blocks[2].lead_in.clone()]
            ),
            ("two", "Never run:")
        );
    }
}
