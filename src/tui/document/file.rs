//! One file of a skill as a document: rendered, raw, or described if it is not text.

use ratatui::style::Style;

use super::highlight::Highlighter;
use super::matches::underline_matches;
use super::{BlockKind, Doc, Paragraph, Text, markdown};
use crate::item;
use crate::item::content::{self, Kind};
use crate::item::frontmatter::Frontmatter;
use crate::scan::Report;
use crate::snapshot::{File, Keep, Snapshot, archive};
use crate::text::{self, human};
use crate::tui::theme::Theme;

pub fn is_markdown(path: &str) -> bool {
    matches!(
        content::extension(path).as_str(),
        "md" | "markdown" | "mdx" | "mdc"
    )
}

/// False if rendering would mislead: Markdown takes a lone CR for a line end, and would reflow the
/// raw bytes that are shown for a UTF-16 file.
pub fn is_safe_to_render(snapshot: &Snapshot, path: &str) -> bool {
    let is_ordinary = |file: File| {
        let shown = text::Shown::of(file.scannable().unwrap_or_default());
        shown.raw_from.is_none() && !shown.text.lines().any(|line| line.contains('\r'))
    };
    is_markdown(path) && archive::open(snapshot, path).is_none_or(is_ordinary)
}

pub fn render(
    snapshot: &Snapshot,
    report: &Report,
    path: &str,
    is_raw: bool,
    highlighter: &Highlighter,
) -> Doc {
    let theme = highlighter.theme;
    let Some(file) = archive::open(snapshot, path) else {
        return without_content(snapshot, path, theme);
    };
    let content = content::classify(&file);
    if content.kind != Kind::Text {
        return binary(path, &file, &content.label, theme);
    }
    let text = text::Shown::of(file.scannable().unwrap_or_default()).text;
    let mut doc = Doc::default();
    if is_raw || !is_markdown(path) {
        let mut lines = highlighter.file(path, &text);
        underline_matches(&mut lines, &text, path, report);
        for (index, line) in lines.into_iter().enumerate() {
            // A wrapped line keeps its indentation, so the shape of the code survives.
            let content = line.content();
            let indent = content.len() - content.trim_start_matches(' ').len();
            let paragraph = Paragraph::of(line).with_wrap_indent(indent.min(16));
            doc.add(BlockKind::Paragraph(paragraph), (0, index + 1));
        }
    } else {
        let extent = Frontmatter::parse(&text).extent;
        // The skill's own frontmatter has a pane to itself.
        doc = markdown::render(&text, extent, !item::is_main_file(path), highlighter);
    }
    if doc.blocks.is_empty() {
        let notice = match text.is_empty() {
            true => "This file is empty.",
            false => "There is nothing after the frontmatter.",
        };
        doc.line(Text::of(notice, theme.muted));
    }
    doc
}

fn without_content(snapshot: &Snapshot, path: &str, theme: &Theme) -> Doc {
    let entry = snapshot.entries().get(path).cloned().unwrap_or_default();
    let mut doc = Doc::default();
    if let Some(target) = &entry.link {
        doc.labelled("Link to", Text::plain(target), theme);
    }
    let is_among = |paths: &[String]| paths.iter().any(|known| known == path);
    let why = match entry.unread.or(snapshot.why_incomplete()) {
        Some(cause) => format!("Not read: {cause}."),
        None if is_among(&snapshot.disk.withheld) => {
            "Not read: it leads into a credential store.".into()
        }
        None if is_among(&snapshot.disk.by_products) => {
            "A by-product. It is not in the digest, and is never installed from a proposal.".into()
        }
        None if entry.link.is_some() => "There is no file to show at the other end.".into(),
        None => "There is no such file.".into(),
    };
    doc.line(Text::of(&why, theme.muted));
    doc
}

fn binary(path: &str, file: &File, label: &str, theme: &Theme) -> Doc {
    let mut doc = Doc::default();
    doc.labelled("Type", Text::of(label, Style::new().bold()), theme);
    let size = format!("{} ({} bytes)", human::size(file.size), file.size);
    doc.labelled("Size", Text::plain(&size), theme);
    doc.labelled("SHA-256", Text::plain(&file.hash.to_string()), theme);
    let bytes = file.scannable().filter(|bytes| archive::is_archive(bytes));
    let mut budget = archive::MAX_UNPACKED_BYTES;
    let members = bytes
        .and_then(|bytes| archive::unpack(path, bytes, Keep::Scannable, &mut budget).ok())
        .unwrap_or_default();
    for (index, (name, member)) in members.iter().enumerate() {
        let size = member.file.as_ref().map(|file| human::size(file.size));
        let text = Text::plain(name).and(&format!("  {}", size.unwrap_or_default()), theme.muted);
        doc.labelled(if index == 0 { "Holds" } else { "" }, text, theme);
    }
    doc
}
