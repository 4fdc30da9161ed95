//! The help page: every key, and what each status means.

use super::Page;
use crate::catalog::Status;
use crate::catalog::filter::QUALIFIERS;
use crate::tui::actions::TABLE;
use crate::tui::document::{Doc, Text};
use crate::tui::keymap::Keymap;
use crate::tui::theme::Theme;

#[rustfmt::skip]
const STATUSES: [(Status, &str); 8] = [
    (Status::New, "On disk and never trusted; agents load it already"),
    (Status::Changed, "Differs from what was trusted; agents load it already"),
    (Status::Proposed, "Waiting, and not on disk"),
    (Status::Missing, "Trusted, and now gone"),
    (Status::Disabled, "Set aside; no agent loads it"),
    (Status::Baseline, "Trusted as found, unread"),
    (Status::Approved, "Exactly what a person approved"),
    (Status::Unavailable, "Its root cannot be read; trust is kept"),
];

pub fn page(keymap: &Keymap, theme: &Theme) -> Page {
    let mut doc = Doc::default();
    for group in TABLE.chunk_by(|one, next| one.group == next.group) {
        doc.line(Text::of(group[0].group, theme.accent.bold()));
        for definition in group {
            let keys: Vec<&str> = keymap.keys(definition.action).collect();
            add_row(&mut doc, Text::bold(&keys.join(" ")), definition.help);
        }
        doc.blank_line();
    }
    doc.line(Text::of("Statuses", theme.accent.bold()));
    for (status, meaning) in STATUSES {
        let (sign, style) = theme.status(status);
        let label = Text::of(&format!("{sign} {}", status.name()), style);
        add_row(&mut doc, label, meaning);
    }
    doc.blank_line();
    doc.line(Text::plain(&format!(
        "The filter also takes {QUALIFIERS}, as in \"pdf status:new severity:high\"."
    )));
    Page::new("Help", doc)
}

fn add_row(doc: &mut Doc, label: Text, meaning: &str) {
    doc.item(
        Text::spaces(2).then(label).with_width(22),
        Text::plain(meaning),
    );
}
