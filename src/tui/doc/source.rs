//! One file of a skill as a document: rendered, raw, or described if it is not text.

use ratatui::style::Style;

use super::highlight::Highlighter;
use super::{Doc, Paragraph, Shape, Text, markdown};
use crate::item;
use crate::item::content::{self, Kind};
use crate::item::frontmatter::Frontmatter;
use crate::snapshot::{File, Keep, Snapshot, archive};
use crate::text::{self, human};
use crate::tui::theme::Theme;

pub fn can_render(path: &str) -> bool {
    matches!(
        content::extension(path).as_str(),
        "md" | "markdown" | "mdx" | "mdc"
    )
}

/// Markdown would take a lone CR for a line's end, and would reflow what a shell reads.
pub fn is_fit_to_render(snapshot: &Snapshot, path: &str) -> bool {
    let is_ordinary = |file: File| {
        let shown = text::Shown::of(file.scannable().unwrap_or_default());
        shown.raw_from.is_none() && !shown.text.lines().any(|line| line.contains('\r'))
    };
    can_render(path) && archive::open(snapshot, path).is_none_or(is_ordinary)
}

pub fn of_file(snapshot: &Snapshot, path: &str, is_raw: bool, highlighter: &Highlighter) -> Doc {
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
    if is_raw || !can_render(path) {
        for (index, line) in highlighter.file(path, &text).into_iter().enumerate() {
            // A wrapped line keeps its indentation, so the shape of the code survives.
            let indent = line
                .content()
                .chars()
                .take_while(|character| *character == ' ')
                .count()
                .min(16);
            doc.add(
                Shape::Paragraph(Paragraph {
                    hang: Text::plain(&" ".repeat(indent)),
                    ..Paragraph::of(line)
                }),
                (0, index + 1),
            );
        }
    } else {
        let extent = Frontmatter::parse(&text).extent;
        // The skill's own frontmatter has a pane to itself.
        doc = markdown::render(&text, extent, !item::is_main_file(path), highlighter);
    }
    if doc.blocks.is_empty() {
        doc.line(Text::of(
            if text.is_empty() {
                "This file is empty."
            } else {
                "There is nothing after the frontmatter."
            },
            theme.muted,
        ));
    }
    doc
}

fn without_content(snapshot: &Snapshot, path: &str, theme: &Theme) -> Doc {
    let entry = snapshot.entries().get(path).cloned().unwrap_or_default();
    let mut doc = Doc::default();
    if let Some(target) = &entry.link {
        doc.labelled("Link to", Text::plain(target), theme);
    }
    let why = match entry.unread.or(snapshot.why_incomplete()) {
        Some(cause) => format!("Not read: {cause}."),
        None if snapshot
            .disk
            .withheld
            .iter()
            .any(|withheld| withheld == path) =>
        {
            "Not read: it leads into a credential store.".into()
        }
        None if snapshot.disk.by_products.iter().any(|known| known == path) => {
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
    doc.labelled(
        "Size",
        Text::plain(&format!("{} ({} bytes)", human::size(file.size), file.size)),
        theme,
    );
    doc.labelled("SHA-256", Text::plain(&file.hash.to_string()), theme);
    let bytes = file.scannable().filter(|bytes| archive::is_archive(bytes));
    let mut budget = archive::MAX_UNPACKED_BYTES;
    let members = bytes
        .and_then(|bytes| archive::unpack(path, bytes, Keep::Scannable, &mut budget).ok())
        .unwrap_or_default();
    for (index, (name, member)) in members.iter().enumerate() {
        let size = member
            .file
            .as_ref()
            .map(|file| human::size(file.size))
            .unwrap_or_default();
        doc.labelled(
            if index == 0 { "Holds" } else { "" },
            Text::plain(name).and(&format!("  {size}"), theme.muted),
            theme,
        );
    }
    doc
}
