//! The page that explains a finding's rule.

use super::Page;
use crate::report::rules::{examples, explanation};
use crate::scan::Finding;
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::document::{Doc, Text};

pub fn explain(app: &mut App, finding: Option<Finding>) {
    let Some(finding) = finding else {
        return ask_to_select_finding(app);
    };
    let Ok(rule) = app.workspace.book.find(&finding.rule) else {
        return;
    };
    let (mut doc, theme) = (Doc::default(), &app.theme);
    let severity = Text::of(finding.severity.name(), theme.severity(finding.severity));
    doc.line(severity.then(Text::bold(&format!("  {}", finding.message))));
    let (location, confidence) = (finding.location(), finding.confidence.name());
    let details = format!("{location} · {} · {confidence} confidence", rule.group());
    doc.line(Text::of(&details, theme.muted));
    doc.blank_line();
    if let Some(reason) = &finding.accepted {
        doc.labelled("Accepted", Text::plain(reason), theme);
    }
    for (label, text) in explanation(rule) {
        doc.labelled(label, Text::plain(&text), theme);
    }
    let examples: Vec<_> = examples(rule).collect();
    if !examples.is_empty() {
        doc.blank_line();
        doc.line(Text::of("Examples, not from this skill:", theme.muted));
    }
    for (label, text) in examples {
        doc.labelled(label, Text::of(&text, theme.muted), theme);
    }
    app.show_page(Page::new(&rule.id, doc));
}

pub fn ask_to_select_finding(app: &mut App) {
    let key = app.keymap.key(Action::NextMatch);
    app.notify(format!("Move to a finding first; {key} goes to the next."));
}
