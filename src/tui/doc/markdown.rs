//! Markdown rendered for review: everything that the agent reads is drawn, and whatever a
//! browser would leave out is marked.

use std::ops::Range;
use std::sync::Arc;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, HeadingLevel, LinkType, Tag, TagEnd};
use ratatui::style::Style;

use super::highlight::Highlighter;
use super::table::{Columns, TableRow};
use super::{Doc, Paragraph, Shape, Text};
use crate::skill::markdown::{self, Coverage};
use crate::text::{LineIndex, lines_with_offsets};
use crate::tui::theme::Theme;

/// Deeper quotes and lists are drawn, but not indented further.
const MAX_NESTING: usize = 12;

pub fn render(
    text: &str,
    frontmatter: Range<usize>,
    shows_frontmatter: bool,
    highlighter: &Highlighter,
) -> Doc {
    let mut renderer = Renderer::new(text, highlighter);
    renderer.section(0..frontmatter.start);
    if shows_frontmatter && !frontmatter.is_empty() {
        renderer.code_block(
            "yaml",
            &text[frontmatter.clone()],
            renderer.lines.line_of(frontmatter.start),
        );
    }
    renderer.section(frontmatter.end..text.len());
    renderer.doc
}

/// A quote or a list item that is open.
struct Container {
    /// Drawn once, on its first row.
    marker: Option<Text>,
    indent: Text,
}

#[derive(Default)]
struct Table {
    alignments: Vec<Alignment>,
    /// Each with its line.
    rows: Vec<(usize, Vec<Text>)>,
    surplus: Vec<Range<usize>>,
}

struct Renderer<'a> {
    text: &'a str,
    lines: LineIndex,
    highlighter: &'a Highlighter<'a>,
    theme: &'a Theme,
    doc: Doc,
    containers: Vec<Container>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    styles: Vec<Style>,
    inline: Text,
    line: usize,
    /// What follows the text of each open link.
    targets: Vec<String>,
    /// The label and content of the code block or HTML block being read.
    verbatim: Option<(String, String)>,
    /// The concealed parts of the block being read.
    concealed: Vec<(&'static str, Range<usize>)>,
    table: Option<Table>,
    wants_gap: bool,
}

impl<'a> Renderer<'a> {
    fn new(text: &'a str, highlighter: &'a Highlighter<'a>) -> Self {
        Renderer {
            text,
            lines: LineIndex::new(text),
            highlighter,
            theme: highlighter.theme,
            doc: Doc::default(),
            containers: Vec::new(),
            lists: Vec::new(),
            styles: Vec::new(),
            inline: Text::default(),
            line: 1,
            targets: Vec::new(),
            verbatim: None,
            concealed: Vec::new(),
            table: None,
            wants_gap: false,
        }
    }

    fn section(&mut self, range: Range<usize>) {
        let mut coverage = Coverage::new(self.text, range.start);
        for (event, at) in markdown::events(self.text, range.clone()) {
            self.skipped(coverage.skipped_before(&event, &at));
            if self.inline.is_empty() && self.verbatim.is_none() {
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
            Event::Text(text) => match &mut self.verbatim {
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
                self.add(Shape::Rule(Text::default(), self.theme.border));
                self.wants_gap = true;
            }
            _ => self.write(&self.text[at.clone()], Style::new(), at.start),
        }
    }

    fn write(&mut self, text: &str, style: Style, offset: usize) {
        let is_concealed = self
            .concealed
            .iter()
            .any(|(_, range)| range.contains(&offset));
        let style = self
            .styles
            .iter()
            .rev()
            .take(MAX_NESTING)
            .rev()
            .fold(Style::new(), |all, one| all.patch(*one))
            .patch(style);
        self.inline.push(
            text,
            if is_concealed {
                self.theme.hidden
            } else {
                style
            },
        );
    }

    fn label(&mut self, place: &str) {
        self.inline
            .push(&format!("⟨hidden {place}⟩"), self.theme.hidden.bold());
        self.inline.push(" ", Style::new());
    }

    fn html(&mut self, at: Range<usize>) {
        for (offset, line) in lines_with_offsets(&self.text[at.clone()]) {
            let (start, end) = (at.start + offset, at.start + offset + line.len());
            let mut edges: Vec<usize> = self
                .concealed
                .iter()
                .flat_map(|(_, range)| [range.start, range.end])
                .filter(|edge| (start..end).contains(edge))
                .collect();
            edges.extend([start, end]);
            edges.sort_unstable();
            edges.dedup();
            for piece in edges.windows(2) {
                if let Some(place) = self
                    .concealed
                    .iter()
                    .find(|(_, range)| range.start == piece[0])
                    .map(|found| found.0)
                {
                    self.label(place);
                }
                let html = &self.text[piece[0]..piece[1]];
                self.write(
                    html,
                    if html.trim_start().starts_with('<') && html.ends_with('>') {
                        self.theme.muted
                    } else {
                        Style::new()
                    },
                    piece[0],
                );
            }
            if end < at.end && self.table.is_none() {
                self.flush();
                self.line = self.lines.line_of(end) + 1;
            }
        }
    }

    fn start(&mut self, tag: Tag, at: Range<usize>) {
        let plain = Style::new();
        match tag {
            Tag::Emphasis => return self.styles.push(plain.italic()),
            Tag::Strong => return self.styles.push(plain.bold()),
            Tag::Strikethrough => return self.styles.push(plain.crossed_out()),
            Tag::Link {
                link_type,
                dest_url,
                title,
                ..
            } => {
                let is_bare = matches!(link_type, LinkType::Autolink | LinkType::Email);
                return self.open_link(
                    if is_bare { "" } else { &dest_url },
                    &title,
                    self.theme.accent.underlined(),
                );
            }
            Tag::Image {
                dest_url, title, ..
            } => {
                self.inline.push("⟨image⟩ ", self.theme.hidden.bold());
                return self.open_link(&dest_url, &title, self.theme.hidden);
            }
            Tag::TableCell => return,
            _ => self.flush(),
        }
        self.line = self.lines.line_of(at.start);
        if matches!(
            tag,
            Tag::Paragraph
                | Tag::HtmlBlock
                | Tag::Item
                | Tag::Heading { .. }
                | Tag::TableRow
                | Tag::TableHead
        ) {
            let source = &self.text[at.clone()];
            let found = if source.contains('<') {
                markdown::hidden_html(source)
            } else {
                Vec::new()
            };
            self.concealed = found
                .into_iter()
                .map(|(place, range)| (place, at.start + range.start..at.start + range.end))
                .collect();
        }
        match tag {
            Tag::Heading { level, .. } => {
                let style = match level {
                    HeadingLevel::H1 | HeadingLevel::H2 => self.theme.accent.bold(),
                    HeadingLevel::H3 => plain.bold(),
                    _ => plain.bold().italic(),
                };
                self.inline.push(
                    &format!("{} ", "#".repeat(level as usize)),
                    self.theme.muted,
                );
                self.styles.push(style);
            }
            Tag::BlockQuote(_) => {
                self.leave_gap();
                self.containers.push(Container {
                    marker: None,
                    indent: Text::of("▎ ", self.theme.muted),
                });
            }
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => {
                self.verbatim = Some((format!("```{info}"), String::new()))
            }
            Tag::CodeBlock(CodeBlockKind::Indented) => self.verbatim = Some(Default::default()),
            Tag::List(first) => self.lists.push(first),
            Tag::Item => self.open_item(),
            Tag::Table(alignments) => {
                self.table = Some(Table {
                    alignments,
                    ..Table::default()
                })
            }
            Tag::TableHead | Tag::TableRow => self
                .table
                .iter_mut()
                .for_each(|table| table.rows.push((self.line, Vec::new()))),
            _ => {}
        }
    }

    fn open_link(&mut self, target: &str, title: &str, style: Style) {
        let title = if title.is_empty() {
            String::new()
        } else {
            format!(" \"{title}\"")
        };
        self.targets.push(if target.is_empty() && title.is_empty() {
            String::new()
        } else {
            format!(" ({target}{title})")
        });
        self.styles.push(style);
    }

    fn open_item(&mut self) {
        let depth = self.lists.len();
        let marker = match self.lists.last_mut() {
            Some(Some(number)) => format!("{}. ", std::mem::replace(number, *number + 1)),
            _ => format!("{} ", if depth % 2 == 1 { '•' } else { '◦' }),
        };
        let indent = Text::plain(&" ".repeat(marker.chars().count()));
        self.containers.push(Container {
            marker: Some(Text::of(&marker, self.theme.accent)),
            indent,
        });
    }

    fn end(&mut self, tag: TagEnd, at: Range<usize>) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => drop(self.styles.pop()),
            TagEnd::Link | TagEnd::Image => {
                self.styles.pop();
                let target = self.targets.pop().unwrap_or_default();
                // A link whose text is its target need not say so twice.
                if self
                    .inline
                    .spans()
                    .last()
                    .is_none_or(|text| target != format!(" ({})", text.content))
                {
                    self.inline.push(&target, self.theme.muted);
                }
            }
            TagEnd::TableCell => {
                let cell = std::mem::take(&mut self.inline);
                self.table
                    .iter_mut()
                    .filter_map(|table| table.rows.last_mut())
                    .for_each(|row| row.1.push(cell.clone()));
            }
            TagEnd::TableHead | TagEnd::TableRow => {}
            TagEnd::Table => self.close_table(),
            TagEnd::CodeBlock => {
                let (fence, code) = self.verbatim.take().unwrap_or_default();
                self.code_block(
                    fence.trim_start_matches('`'),
                    &code,
                    self.lines.line_of(at.start) + usize::from(!fence.is_empty()),
                );
            }
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                if self
                    .containers
                    .last()
                    .is_some_and(|container| container.marker.is_some())
                    && self.inline.is_empty()
                {
                    self.add_paragraph(Text::default(), Style::new());
                }
                self.flush();
                self.containers.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.wants_gap |= self.lists.is_empty();
            }
            _ => {
                self.styles.clear();
                self.flush();
                self.wants_gap = true;
            }
        }
    }

    fn code_block(&mut self, info: &str, code: &str, first_line: usize) {
        let panel = self.theme.panel;
        let label = info.split([' ', ',', '{']).next().unwrap_or_default();
        if !info.is_empty() {
            let style = if info == "!" {
                self.theme.danger
            } else {
                self.theme.muted
            };
            self.add_paragraph(
                Text::of(
                    &format!(
                        " {}",
                        if info == "!" {
                            "! runs when the skill is loaded"
                        } else {
                            info
                        }
                    ),
                    style.italic(),
                ),
                panel,
            );
        }
        for (index, line) in self.highlighter.code(label, code).into_iter().enumerate() {
            self.line = first_line + index;
            self.add_paragraph(Text::plain(" ").then(line), panel);
        }
        self.wants_gap = true;
    }

    fn close_table(&mut self) {
        let Table {
            alignments,
            mut rows,
            surplus,
        } = self.table.take().unwrap_or_default();
        rows.iter_mut()
            .take(1)
            .flat_map(|header| &mut header.1)
            .for_each(|cell| *cell = cell.clone().patched(Style::new().bold()));
        let widest = |column| {
            rows.iter()
                .filter_map(|row| row.1.get(column))
                .map(Text::width)
                .max()
                .unwrap_or(0)
        };
        let header = rows.first().map(|row| row.1.clone()).unwrap_or_default();
        let columns = Arc::new(Columns {
            widths: (0..alignments.len()).map(widest).collect(),
            alignments,
            header,
            border: self.theme.border,
        });
        for (index, (line, cells)) in rows.into_iter().enumerate() {
            self.line = line;
            self.leave_gap();
            let margin = self.margins().1;
            self.add(Shape::TableRow(TableRow {
                margin,
                cells,
                is_header: index == 0,
                columns: columns.clone(),
            }));
        }
        surplus
            .into_iter()
            .for_each(|range| self.skipped(Some(range)));
        self.wants_gap = true;
    }

    /// Draws source that the parser passed over.
    fn skipped(&mut self, range: Option<Range<usize>>) {
        let Some(range) = range else { return };
        if let Some(table) = &mut self.table {
            return table.surplus.push(range);
        }
        self.flush();
        let source = &self.text[range.clone()];
        for (offset, line) in lines_with_offsets(source).filter(|(_, line)| !line.trim().is_empty())
        {
            self.line = self.lines.line_of(range.start + offset).max(self.line);
            self.label(markdown::skipped_name(source));
            self.inline.push(line, self.theme.hidden);
            self.flush();
        }
        self.wants_gap = true;
    }

    /// The margin for a first row and for later rows; the first uses up any list markers.
    fn margins(&mut self) -> (Text, Text) {
        let (mut lead, mut hang) = (Text::default(), Text::default());
        for container in self.containers.iter_mut().take(MAX_NESTING) {
            lead = lead.then(
                container
                    .marker
                    .take()
                    .unwrap_or_else(|| container.indent.clone()),
            );
            hang = hang.then(container.indent.clone());
        }
        (lead, hang)
    }

    fn flush(&mut self) {
        if !self.inline.is_empty() {
            let text = std::mem::take(&mut self.inline);
            self.add_paragraph(text, Style::new());
        }
    }

    fn add_paragraph(&mut self, text: Text, fill: Style) {
        let (lead, hang) = self.margins();
        self.add(Shape::Paragraph(Paragraph {
            lead,
            hang,
            text,
            fill,
        }));
    }

    fn leave_gap(&mut self) {
        let above = self.doc.blocks.last().map(|block| block.anchor);
        if let Some(anchor) = above.filter(|_| std::mem::take(&mut self.wants_gap)) {
            let lead = self
                .containers
                .iter()
                .take(MAX_NESTING)
                .fold(Text::default(), |lead, container| {
                    lead.then(container.indent.clone())
                });
            self.doc.add(
                Shape::Paragraph(Paragraph {
                    lead,
                    ..Paragraph::default()
                }),
                anchor,
            );
        }
        self.wants_gap = false;
    }

    fn add(&mut self, shape: Shape) {
        self.leave_gap();
        self.doc.add(shape, (0, self.line));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::theme::Depth;

    fn drawn(text: &str, width: usize) -> String {
        let theme = Theme::new(false, Depth::None);
        let rows =
            super::super::wrap::rows(&render(text, 0..0, false, &Highlighter::off(&theme)), width);
        rows.iter()
            .map(|row| {
                (row.lead.content() + &row.text.content())
                    .trim_end()
                    .to_owned()
                    + "\n"
            })
            .collect()
    }

    #[test]
    fn a_document_reads_like_the_screen() {
        let text = "# Title\n\n1. One [guide](a.md) that wraps around\n   - inner\n2. Two\n\n> Quoted\n\n| k | n |\n|---|--:|\n| abc | 1000 |\n| d | 2 |\n\n```sh\nls\n```\n";
        let expected = "\
# Title

1. One guide (a.md) that
   wraps around
   ◦ inner
2. Two

▎ Quoted

k   │    n
────┼─────
abc │ 1000
d   │    2

 sh
 ls
";
        assert_eq!(drawn(text, 26), expected);
    }

    #[test]
    fn hidden_content_is_drawn_and_marked() {
        for (text, expected) in [
            ("a <!-- b -->", "a ⟨hidden comment⟩ <!-- b -->\n"),
            ("[//]: # (b)", "⟨hidden link definition⟩ [//]: # (b)\n"),
            ("![alt](p.png \"t\")", "⟨image⟩ alt (p.png \"t\")\n"),
            (
                "<div hidden>b</div>",
                "⟨hidden element⟩ <div hidden>b</div>\n",
            ),
            ("a&#27;[2K\u{200B}", "a⟨ESC⟩[2K⟨U+200B⟩\n"),
        ] {
            assert_eq!(drawn(text, 60), expected);
        }
    }

    proptest::proptest! {
        #[test]
        fn every_word_of_the_source_is_on_screen(parts in proptest::collection::vec(r#"W|W|W| |\n|\n\n|# |> |- |1\. |\||\|-\||```|\[|\]|\(|\)|: |"|<!--|-->|<b>|!|\*|`|    "#, 0..24)) {
            let text = parts.concat();
            let expected = text.matches('W').count();
            // A reference's label is shown at its definition, and a target that repeats its text only once.
            proptest::prop_assume!(!text.contains("][") && !text.contains("W](W"));
            proptest::prop_assert!(drawn(&text, 200).matches('W').count() >= expected, "{:?}", drawn(&text, 200));
        }
    }
}
