//! Gathers a diff's blocks, each with the part that it stands for.

use std::sync::Arc;

use super::{DiffDoc, DiffOptions, Part};
use crate::review::change::Change;
use crate::tui::document::{Anchor, BlockKind, Doc, Paragraph, Text};
use crate::tui::theme::Theme;

pub struct Builder<'a> {
    pub change: &'a Change,
    pub options: &'a DiffOptions,
    pub theme: &'a Theme,
    /// Given to each block that is added.
    pub anchor: Anchor,
    doc: Doc,
    parts: Vec<Part>,
}

impl<'a> Builder<'a> {
    pub fn new(change: &'a Change, options: &'a DiffOptions, theme: &'a Theme) -> Self {
        let mut doc = Doc::default();
        doc.facts(&change.facts, theme);
        Builder {
            change,
            options,
            theme,
            anchor: (0, doc.blocks.len()),
            parts: (0..doc.blocks.len()).map(Part::Fact).collect(),
            doc,
        }
    }

    pub fn finish(mut self) -> DiffDoc {
        self.doc.blocks.shrink_to_fit();
        self.parts.shrink_to_fit();
        let (doc, parts) = (Arc::new(self.doc), Arc::new(self.parts));
        DiffDoc { doc, parts }
    }

    pub fn is_left_out(&self, file: usize, hunk: Option<usize>) -> bool {
        let path = &self.change.files[file].path;
        let has = |hunk| self.options.left_out.contains(&(path.clone(), hunk));
        has(None) || has(hunk)
    }

    pub fn add(&mut self, kind: BlockKind, part: Part) {
        self.doc.add(kind, self.anchor);
        self.parts.push(part);
    }

    pub fn add_item(&mut self, prefix: Text, text: Text, part: Part) {
        self.add(BlockKind::Paragraph(Paragraph::hanging(prefix, text)), part);
    }

    pub fn add_fold(&mut self, what: &str, indent: usize, part: Part) {
        let [sign, text] =
            [&format!("{:indent$}⋯ ", ""), what].map(|text| Text::of(text, self.theme.muted));
        self.add_item(sign, text, part);
    }

    /// The comments that end at a line, or with none, those on the whole file.
    pub fn add_comments(&mut self, file: usize, line: Option<usize>, indent: usize) {
        let (change, options, theme) = (self.change, self.options, self.theme);
        let path = &change.files[file].path;
        let sign = |style| Text::of(&format!("{:indent$}» ", ""), style);
        for (index, earlier) in change.comments_at(path, line) {
            let style = theme.tone(earlier.tone);
            self.add_item(
                sign(style),
                Text::of(&earlier.text, style),
                Part::Fact(index),
            );
        }
        for (index, comment) in options.comments.iter().enumerate() {
            let lines = comment.lines.as_ref();
            if comment.file == *path && lines.map(|lines| *lines.end()) == line {
                let range = lines.filter(|lines| lines.start() < lines.end());
                let range = range.map(|lines| format!("lines {}–{}: ", lines.start(), lines.end()));
                let text = Text::of(&range.unwrap_or_default(), theme.muted)
                    .and(&comment.text, theme.accent);
                self.add_item(sign(theme.accent), text, Part::Comment(file, index));
            }
        }
    }

    pub fn add_finding(&mut self, file: usize, index: usize, indent: usize) {
        let (finding, muted) = (&self.change.report.findings[index], self.theme.muted);
        let (style, note) = match &finding.accepted {
            Some(reason) => (muted, format!(" · accepted: {reason}")),
            None if finding.is_old => (muted, " · as before".into()),
            None => (self.theme.severity(finding.severity), String::new()),
        };
        let mut text = Text::default();
        let is_inside_archive = finding.file != finding.place_in_skill().0;
        if is_inside_archive {
            text.push(&format!("{}  ", finding.location()), muted);
        }
        text.push(&finding.message, style.not_bold());
        text.push(&note, muted);
        let sign = format!("{:indent$}▲ {} ", "", finding.severity.name());
        self.add_item(Text::of(&sign, style), text, Part::Finding(file, index));
    }
}
