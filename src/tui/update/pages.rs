//! Pages to read: the help, a rule, where skillvet looked, and how decisions came out.

use ratatui::style::Style;

use crate::catalog::Status;
use crate::catalog::filter::QUALIFIERS;
use crate::error::{Code, Error, Result};
use crate::scan::Finding;
use crate::text::human;
use crate::tui::actions::{self, Keymap};
use crate::tui::doc::{Doc, Paragraph, Text};
use crate::tui::state::App;
use crate::tui::state::modal::Modal;
use crate::tui::state::pager::Pager;
use crate::tui::theme::Theme;
use crate::txn::Applied;

pub fn page(title: &str, doc: Doc) -> Modal {
    Modal::Page {
        title: title.into(),
        pager: Pager::of(doc),
    }
}

pub fn help(keymap: &Keymap, theme: &Theme) -> Modal {
    let mut doc = Doc::default();
    let heading = |doc: &mut Doc, title: &str| doc.line(Text::of(title, theme.accent.bold()));
    let row = |doc: &mut Doc, lead: Text, text: &str| {
        doc.paragraph(Paragraph::hanging(
            Text::plain("  ").then(lead).fit(22, Style::new()),
            Text::plain(text),
        ))
    };
    for group in actions::groups() {
        heading(&mut doc, group[0].group);
        for definition in group {
            row(
                &mut doc,
                Text::of(
                    &keymap.keys(definition.action).collect::<Vec<_>>().join(" "),
                    Style::new().bold(),
                ),
                definition.help,
            );
        }
        doc.gap();
    }
    heading(&mut doc, "Statuses");
    for (status, meaning) in [
        (
            Status::New,
            "On disk and never trusted; agents load it already",
        ),
        (
            Status::Changed,
            "Differs from what was trusted; agents load it already",
        ),
        (Status::Proposed, "Waiting, and not on disk"),
        (Status::Missing, "Trusted, and now gone"),
        (Status::Disabled, "Set aside; no agent loads it"),
        (Status::Baseline, "Trusted as found, unread"),
        (Status::Approved, "Exactly what a person approved"),
        (
            Status::Unavailable,
            "Its root cannot be read; trust is kept",
        ),
    ] {
        let (sign, style) = theme.status(status);
        row(
            &mut doc,
            Text::of(&format!("{sign} {}", status.name()), style),
            meaning,
        );
    }
    doc.gap();
    doc.line(Text::plain(&format!(
        "The filter also takes {QUALIFIERS}, as in \"pdf status:new severity:high\"."
    )));
    page("Help", doc)
}

pub fn rule(finding: &Finding, app: &App) -> Option<Modal> {
    let (rule, theme) = (app.workspace.book.find(&finding.rule).ok()?, &app.theme);
    let mut doc = Doc::default();
    doc.line(
        Text::of(finding.severity.name(), theme.severity(finding.severity))
            .and(&format!("  {}", finding.message), Style::new().bold()),
    );
    doc.line(Text::of(
        &format!(
            "{} · {} · {} confidence",
            finding.location(),
            rule.group(),
            finding.confidence.name()
        ),
        theme.muted,
    ));
    doc.gap();
    for (label, text) in finding
        .accepted
        .iter()
        .map(|reason| ("Accepted", reason.clone()))
        .chain(crate::report::rules::explanation(rule))
    {
        doc.labelled(
            label,
            Text::of(
                &text,
                if matches!(label, "Flags" | "Passes") {
                    theme.muted
                } else {
                    Style::new()
                },
            ),
            theme,
        );
    }
    Some(page(&rule.id, doc))
}

pub fn notes(app: &App) -> Modal {
    let mut doc = Doc::default();
    for note in &app.listing.notes {
        doc.paragraph(Paragraph::hanging(
            Text::of("▲ ", app.theme.warning),
            Text::plain(note),
        ));
    }
    if !app.listing.notes.is_empty() {
        doc.gap();
    }
    let count_in = |root: &std::path::Path| {
        app.listing
            .entries
            .iter()
            .filter(|entry| entry.status.is_on_disk() && entry.installation.location.root == root)
            .count()
    };
    let mut roots: Vec<_> = app
        .workspace
        .roots
        .iter()
        .map(|root| (count_in(&root.path), root))
        .collect();
    roots.sort_by_key(|(count, _)| *count == 0);
    for (count, root) in roots {
        let (found, style) = if count > 0 {
            (format!("  {}", human::count(count, "skill")), Style::new())
        } else {
            (String::new(), app.theme.muted)
        };
        doc.labelled(
            root.scope.name(),
            Text::of(&app.workspace.env.shorten(&root.path), style).and(&found, app.theme.accent),
            &app.theme,
        );
    }
    page("Where skillvet looks", doc)
}

pub fn failure(error: &Error, theme: &Theme) -> Modal {
    let mut doc = Doc::default();
    doc.line(Text::of(&format!("{}.", error.message), theme.warning));
    page(
        if matches!(error.code, Code::Io | Code::Store) {
            "That failed"
        } else {
            "Nothing was changed"
        },
        doc,
    )
}

pub fn outcomes(
    results: &[(String, Result<Applied>)],
    skipped: &[(String, String)],
    theme: &Theme,
) -> Modal {
    let mut doc = Doc::default();
    let mut row = |sign: &str, style: Style, text: String| {
        doc.paragraph(Paragraph::hanging(
            Text::of(sign, style),
            Text::plain(&text),
        ))
    };
    for (title, error) in results
        .iter()
        .filter_map(|(title, result)| Some((title, result.as_ref().err()?)))
    {
        row("✗ ", theme.danger, format!("{title}: {error}."));
    }
    for (name, why) in skipped {
        row("▲ ", theme.warning, format!("skipped {name}: {why}."));
    }
    let done: Vec<&Applied> = results
        .iter()
        .filter_map(|(_, result)| result.as_ref().ok())
        .collect();
    for applied in &done {
        row(
            "✓ ",
            theme.good,
            [applied.headline.clone()]
                .iter()
                .chain(&applied.remarks)
                .cloned()
                .collect::<Vec<_>>()
                .join(". "),
        );
    }
    page(
        &format!(
            "{} of {} decided",
            done.len(),
            results.len() + skipped.len()
        ),
        doc,
    )
}
