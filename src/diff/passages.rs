//! Cuts Markdown into the passages that can be recognised in another place: sentences of prose, and
//! whole blocks of anything in which white space has meaning.

use std::ops::Range;

use crate::item::frontmatter::Frontmatter;
use crate::item::markdown::{self, Block, Kind};
use crate::item::{HiddenIn, content};
use crate::text::{self, LineIndex, lines_with_offsets, pattern};

/// What a line is part of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Prose,
    Code,
    Frontmatter,
    Hidden,
    /// A client runs it when it loads the file.
    Runs,
}

pub struct Passage {
    pub bytes: Range<usize>,
    pub is_prose: bool,
    pub starts_block: bool,
    /// A heading or a lead-in, whose meaning lies in what follows it.
    pub is_introduction: bool,
    /// The heading that it is under.
    pub heading: Range<usize>,
}

/// The first word of a block includes its list marker and indentation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Word<'t> {
    pub text: &'t str,
    starts_block: bool,
}

pub struct Page<'t> {
    pub text: &'t str,
    index: LineIndex,
    /// For each line.
    pub contexts: Vec<Context>,
    pub is_changed: Vec<bool>,
    /// Those with a changed line, in order.
    pub passages: Vec<Passage>,
}

pub fn is_markdown(path: &str, text: &str) -> bool {
    let is_named = matches!(
        content::extension(path).as_str(),
        "md" | "markdown" | "mdx" | "mdc"
    );
    // Markdown ends a line at a lone CR, and a diff does not.
    let has_lone_return = text.lines().any(|line| line.contains('\r'));
    is_named && !text.starts_with("#!") && !has_lone_return
}

impl<'t> Page<'t> {
    pub fn of(text: &'t str, changed_lines: impl Iterator<Item = Range<usize>>) -> Page<'t> {
        let count = text.lines().count();
        let mut page = Page {
            text,
            index: LineIndex::new(text),
            contexts: vec![Context::Prose; count],
            is_changed: vec![false; count],
            passages: Vec::new(),
        };
        changed_lines.for_each(|lines| page.is_changed[lines].fill(true));
        let body = Frontmatter::parse(text).extent.end;
        let blocks = markdown::outline(text, body..text.len()).blocks;
        page.cut(&blocks);
        page.mark_contexts(&blocks, body);
        page
    }

    pub fn first_changed_line(&self, passage: &Passage) -> Option<usize> {
        self.lines_of(&passage.bytes)
            .find(|line| self.is_changed[*line])
    }

    fn push(&mut self, passage: Passage) {
        if self.first_changed_line(&passage).is_some() {
            self.passages.push(passage);
        }
    }

    /// The indexes of the lines that some bytes lie on.
    pub fn lines_of(&self, bytes: &Range<usize>) -> Range<usize> {
        let last = self
            .index
            .line_of(bytes.end.saturating_sub(1).max(bytes.start));
        let end = last.min(self.contexts.len());
        (self.index.line_of(bytes.start) - 1).min(end)..end
    }

    pub fn bytes_of(&self, line: usize) -> Range<usize> {
        self.index.range_of(line + 1)
    }

    pub fn is_blank(&self, line: usize) -> bool {
        self.text[self.bytes_of(line)].trim_ascii().is_empty()
    }

    /// False where any of it is frontmatter, hidden or run.
    pub fn can_fold(&self, passage: &Passage) -> bool {
        let contexts = &self.contexts[self.lines_of(&passage.bytes)];
        contexts
            .iter()
            .all(|context| matches!(context, Context::Prose | Context::Code))
    }

    /// Each with its bytes. Outside prose, a word is a whole line.
    pub fn words(&self, passage: &Passage) -> Vec<(Word<'t>, Range<usize>)> {
        let mut ranges = Vec::new();
        for (offset, line) in lines_with_offsets(&self.text[passage.bytes.clone()]) {
            let start = passage.bytes.start + offset;
            let marker = pattern!(r"^[ \t>]*")
                .find(line)
                .map_or(0, |found| found.end());
            if !passage.is_prose {
                ranges.push(start..start + line.len());
                continue;
            }
            // Scripts without spaces may be wrapped between any two characters.
            let words = pattern!(
                r"[\x{3000}-\x{9FFF}\x{FF00}-\x{FFEF}]|[^ \t\x{3000}-\x{9FFF}\x{FF00}-\x{FFEF}]+"
            );
            let later_lines_marker = if offset > 0 { marker } else { 0 };
            let found = words
                .find_iter(line)
                .filter(|word| word.end() > later_lines_marker);
            ranges.extend(found.map(|word| start + word.start()..start + word.end()));
        }
        if let Some(first) = ranges.first_mut().filter(|_| passage.starts_block) {
            first.start = passage.bytes.start;
        }
        let word = |(index, bytes): (usize, Range<usize>)| {
            let (text, starts_block) = (
                &self.text[bytes.clone()],
                passage.starts_block && index == 0,
            );
            (Word { text, starts_block }, bytes)
        };
        ranges.into_iter().enumerate().map(word).collect()
    }

    /// Equal for two passages that say the same. Their words on unchanged lines must agree too, since
    /// the line diff has paired those already.
    pub fn key(&self, passage: &Passage) -> String {
        let (mut all, mut unchanged) = (String::new(), String::new());
        for (word, bytes) in self.words(passage) {
            all.extend([word.text, "\n"]);
            let is_text = word.text.contains(char::is_alphanumeric)
                && !word.text.trim_start().starts_with("```");
            if is_text && !self.is_changed[self.lines_of(&bytes).start] {
                unchanged.extend([word.text, "\n"]);
            }
        }
        format!(
            "{} {} {} {all}{unchanged}",
            passage.is_prose,
            passage.starts_block,
            all.len()
        )
    }

    pub fn heading_of(&self, passage: &Passage) -> String {
        let first_line = self.text[passage.heading.clone()].lines().next();
        text::one_line(first_line.unwrap_or_default().trim_matches('#'))
    }

    fn cut(&mut self, blocks: &[Block]) {
        let (mut done, mut heading) = (0, 0..0);
        for block in blocks
            .iter()
            .filter(|block| !matches!(block.kind, Kind::Hidden(_)))
        {
            let lines = self.lines_with_fences(block);
            if lines.end <= done || lines.is_empty() {
                continue;
            }
            let first = lines.start.max(done);
            self.cut_lines(done..first, &heading);
            let bytes = self.bytes_of(first).start..self.bytes_of(lines.end - 1).end;
            (done, heading) = (lines.end, block.heading.clone());
            match block.kind {
                Kind::Prose => self.cut_sentences(bytes, &heading),
                Kind::Heading if block.outer_heading.is_empty() => {
                    self.push_whole(bytes, &heading, true)
                }
                Kind::Heading => self.push_whole(bytes, &block.outer_heading, true),
                _ => self.push_whole(bytes, &heading, false),
            }
        }
        self.cut_lines(done..self.contexts.len(), &heading);
    }

    fn lines_with_fences(&self, block: &Block) -> Range<usize> {
        let lines = self.lines_of(&block.range);
        let is_fence = |line| pattern!("```|~~~").is_match(&self.text[self.bytes_of(line)]);
        match block.kind {
            Kind::Code(_) if lines.start > 0 && is_fence(lines.start - 1) => {
                let is_closed = !block.range.is_empty() && is_fence(lines.end);
                lines.start - 1..lines.end + usize::from(is_closed)
            }
            _ => lines,
        }
    }

    /// For the lines that are in no block, such as a rule.
    fn cut_lines(&mut self, lines: Range<usize>, heading: &Range<usize>) {
        for line in lines {
            if !self.is_blank(line) {
                self.push_whole(self.bytes_of(line), heading, false);
            }
        }
    }

    fn push_whole(&mut self, bytes: Range<usize>, heading: &Range<usize>, is_introduction: bool) {
        self.push(Passage {
            bytes: self.without_return(bytes),
            is_prose: false,
            starts_block: true,
            is_introduction,
            heading: heading.clone(),
        });
    }

    fn cut_sentences(&mut self, block: Range<usize>, heading: &Range<usize>) {
        // A list's number ends no sentence.
        let stops = pattern!(r"(?:[^\s0-9]|[0-9]{3})[.!?](?:[ \t]*\r?\n[ \t>]*|[ \t]+)|。");
        let text = self.text;
        let mut start = block.start;
        let ends = stops.find_iter(&text[block.clone()]).map(|stop| {
            let length = stop
                .as_str()
                .trim_end_matches([' ', '\t', '\r', '\n', '>'])
                .len();
            (
                block.start + stop.start() + length,
                block.start + stop.end(),
            )
        });
        for (end, mut next) in ends.chain([(block.end, block.end)]) {
            let sentence = self.text[start.min(end)..end].trim_ascii_end();
            next = block.end - text[next..block.end].trim_ascii_start().len();
            if !sentence.is_empty() {
                self.push(Passage {
                    bytes: start..start + sentence.len(),
                    is_prose: true,
                    starts_block: start == block.start,
                    is_introduction: sentence.trim_end_matches(['*', '_']).ends_with([':', '：']),
                    heading: heading.clone(),
                });
            }
            start = next;
        }
    }

    fn without_return(&self, bytes: Range<usize>) -> Range<usize> {
        bytes.start..bytes.start + self.text[bytes].trim_end_matches('\r').len()
    }

    fn mark_contexts(&mut self, blocks: &[Block], body: usize) {
        let mut marks = Vec::new();
        for block in blocks {
            marks.push(match &block.kind {
                Kind::Code(label) if label == "!" => (self.lines_with_fences(block), Context::Runs),
                Kind::Code(_) => (self.lines_with_fences(block), Context::Code),
                // An element may hide whole blocks that follow it.
                Kind::Hidden(HiddenIn::Element) => (
                    self.lines_of(&(block.range.start..self.text.len())),
                    Context::Hidden,
                ),
                Kind::Hidden(_) => (self.lines_of(&block.range), Context::Hidden),
                Kind::Prose | Kind::Heading => continue,
            });
        }
        let commands = pattern!("!`[^`]*`?").find_iter(self.text);
        marks.extend(commands.map(|command| (self.lines_of(&command.range()), Context::Runs)));
        marks.extend((body > 0).then(|| (self.lines_of(&(0..body)), Context::Frontmatter)));
        marks.sort_by_key(|(_, context)| *context != Context::Code);
        let mut hidden_from = usize::MAX;
        for (lines, context) in marks {
            // Many hidden elements would otherwise each mark the rest of the file.
            let end = lines.end.min(hidden_from).max(lines.start);
            if context == Context::Hidden && lines.end == self.contexts.len() {
                hidden_from = hidden_from.min(lines.start);
            }
            self.contexts[lines.start..end].fill(context);
        }
    }
}
