//! Markdown rendered for review: everything that the agent reads is drawn, and whatever a
//! browser would leave out is marked.

mod blocks;
mod hidden_ranges;
mod html;
mod inline;
mod renderer;
#[cfg(test)]
mod tests;

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Tag, TagEnd};
use ratatui::style::Style;

use super::highlight::Highlighter;
use super::{BlockKind, Doc, Text};
use crate::item::markdown::{self, Coverage};
use hidden_ranges::HiddenRanges;
use renderer::{MAX_NESTING, Renderer};

pub fn render(
    text: &str,
    frontmatter: Range<usize>,
    shows_frontmatter: bool,
    highlighter: &Highlighter,
) -> Doc {
    let mut renderer = Renderer::new(text, highlighter);
    renderer.section(0..frontmatter.start);
    if shows_frontmatter && !frontmatter.is_empty() {
        let first_line = renderer.lines.line_of(frontmatter.start);
        renderer.code_block("yaml", &text[frontmatter.clone()], first_line);
    }
    renderer.section(frontmatter.end..text.len());
    renderer.doc
}

impl Renderer<'_> {
    fn section(&mut self, range: Range<usize>) {
        let mut coverage = Coverage::new(self.text, range.start);
        for (event, at) in markdown::events(self.text, range.clone()) {
            self.skipped(coverage.skipped_before(&event, &at));
            if self.inline.is_empty() && self.open_code_block.is_none() {
                self.line = self.lines.line_of(at.start);
            }
            self.take(event, at);
        }
        self.skipped(coverage.up_to(range.end));
    }

    fn take(&mut self, event: Event, at: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, at),
            Event::End(tag) => self.end(tag, at),
            Event::Text(text) => match &mut self.open_code_block {
                Some((_, code)) => code.push_str(&text),
                None => self.write(&text, Style::new(), at.start),
            },
            Event::Code(code) => self.write(&code, self.theme.code, at.start),
            Event::Html(_) | Event::InlineHtml(_) => self.html(at),
            Event::SoftBreak => self.inline.push(" ", Style::new()),
            Event::HardBreak => self.flush(),
            Event::TaskListMarker(is_done) => self
                .inline
                .push(if is_done { "[x] " } else { "[ ] " }, self.theme.accent),
            Event::Rule => {
                self.add(BlockKind::Rule(Text::default(), self.theme.border));
                self.wants_blank_line = true;
            }
            _ => self.write(&self.text[at.clone()], Style::new(), at.start),
        }
    }

    fn start(&mut self, tag: Tag, at: Range<usize>) {
        match tag {
            Tag::Emphasis => self.styles.push(Style::new().italic()),
            Tag::Strong => self.styles.push(Style::new().bold()),
            Tag::Strikethrough => self.styles.push(Style::new().crossed_out()),
            Tag::Link {
                link_type,
                dest_url,
                title,
                ..
            } => {
                let is_bare = matches!(link_type, LinkType::Autolink | LinkType::Email);
                let target = if is_bare { "" } else { &dest_url };
                self.open_link(target, &title, self.theme.accent.underlined());
            }
            Tag::Image {
                dest_url, title, ..
            } => {
                self.inline.push("⟨image⟩ ", self.theme.hidden.bold());
                self.open_link(&dest_url, &title, self.theme.hidden);
            }
            Tag::TableCell => {}
            block => self.start_block(block, at),
        }
    }

    fn start_block(&mut self, tag: Tag, at: Range<usize>) {
        self.flush();
        self.line = self.lines.line_of(at.start);
        // Only the innermost blocks are searched for hidden text, so none is searched twice.
        let is_deep = self.containers.len() > MAX_NESTING;
        match tag {
            Tag::List(_) | Tag::BlockQuote(_) | Tag::Table(_) | Tag::CodeBlock(_) => {}
            Tag::Item if is_deep => {}
            _ => self.hidden = HiddenRanges::within(self.text, at.clone()),
        }
        match tag {
            Tag::Heading { level, .. } => self.open_heading(level),
            Tag::BlockQuote(_) => self.open_quote(),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.open_code_block = Some((Some(info.into_string()), String::new()))
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => {
                self.open_code_block = Some(Default::default())
            }
            Tag::List(_) => self.open_lists += 1,
            Tag::Item => self.open_item(at),
            Tag::Table(alignments) => self.open_table(alignments),
            Tag::TableHead | Tag::TableRow => self.open_row(),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, at: Range<usize>) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => drop(self.styles.pop()),
            TagEnd::Link | TagEnd::Image => self.close_link(),
            TagEnd::TableCell => self.close_cell(),
            TagEnd::TableHead | TagEnd::TableRow => {}
            TagEnd::Table => self.close_table(),
            TagEnd::CodeBlock => {
                let (info, code) = self.open_code_block.take().unwrap_or_default();
                let first_line = self.lines.line_of(at.start) + usize::from(info.is_some());
                self.code_block(&info.unwrap_or_default(), &code, first_line);
            }
            TagEnd::Item | TagEnd::BlockQuote(_) => self.close_container(),
            TagEnd::List(_) => {
                self.open_lists -= 1;
                self.wants_blank_line |= self.open_lists == 0;
            }
            _ => {
                self.styles.clear();
                self.flush();
                self.wants_blank_line = true;
            }
        }
    }
}
