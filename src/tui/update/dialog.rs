//! The dialog that states what a decision will do, and takes the reviewer's consent.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::style::Style;
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::{decide, dispatch, modal};
use crate::review::{Tone, admission};
use crate::store::records::{self, Kind};
use crate::text::human;
use crate::tui::actions::Action;
use crate::tui::doc::{Doc, Paragraph, Text};
use crate::tui::event::Effect;
use crate::tui::state::App;
use crate::tui::state::modal::{Consent, Dialog, Modal, Prepared, Request};
use crate::tui::state::pager::Pager;
use crate::txn::Plan;

pub fn open(app: &mut App, prepared: Prepared) -> Vec<Effect> {
    let Some(Modal::Waiting(typed_ahead)) = app.modal.take() else {
        return Vec::new();
    };
    let Some(first) = prepared.plans.first() else {
        match prepared.skipped.is_empty() {
            true if matches!(prepared.request, Request::Fix(_)) => app.say(
                "Nothing here is mechanical; the rest needs you.",
                Tone::Notice,
            ),
            true => app.say("There is nothing here for that to do.", Tone::Notice),
            false => app.modal = Some(super::pages::outcomes(&[], &prepared.skipped, &app.theme)),
        }
        return Vec::new();
    };
    let title = match &prepared.request {
        Request::ApproveAll(_) => format!("Approve {}", human::count(prepared.plans.len(), "item")),
        Request::RejectAll(_) => format!("Reject {}", human::count(prepared.plans.len(), "item")),
        _ => first.title.clone(),
    };
    let consent = match (first.kind, &first.confirmation) {
        (_, Some(word)) => Consent::Confirmation(word.clone()),
        (Kind::Reject | Kind::Accept, _) => Consent::Reason {
            is_required: first.kind == Kind::Accept,
        },
        _ => Consent::Yes,
    };
    let pager = Pager::of(describe(app, &prepared));
    let mut dialog = Dialog {
        title,
        prepared,
        consent,
        input: Input::default(),
        pager,
        was_drawn: false,
    };
    withdraw_if_outdated(app, &mut dialog);
    app.modal = Some(Modal::Dialog(Box::new(dialog)));
    // A reason may be typed ahead. Consent may not, to a dialog that nobody has seen.
    let is_text = |key: &KeyEvent| {
        matches!(
            key.code,
            KeyCode::Char(_) | KeyCode::Backspace | KeyCode::Esc
        )
    };
    let takes_reason = matches!(&app.modal, Some(Modal::Dialog(dialog)) if matches!(dialog.consent, Consent::Reason { .. }));
    typed_ahead
        .into_iter()
        .filter(|key| is_text(key) && takes_reason)
        .flat_map(|key| modal::on_key(app, key))
        .collect()
}

/// One sentence, and for an approval in part another that says what is written.
fn gist_of(plan: &Plan) -> String {
    let mut effects = plan.actions().flat_map(|action| &action.effects);
    let is_in_part = effects.any(|effect| matches!(effect, records::Effect::InPart));
    let consequences = plan.consequences.iter().take(1 + usize::from(is_in_part));
    consequences
        .filter_map(|consequence| consequence.split_inclusive(". ").next())
        .collect()
}

fn describe(app: &App, prepared: &Prepared) -> Doc {
    let theme = &app.theme;
    let mut doc = Doc::default();
    let mut warn = Vec::new();
    let is_bulk = matches!(
        prepared.request,
        Request::ApproveAll(_) | Request::RejectAll(_)
    );
    for (index, plan) in prepared.plans.iter().enumerate() {
        let name = plan.actions().next().map_or("", |action| &action.name);
        let about = |text: &str| {
            if is_bulk {
                format!("{name}: {text}")
            } else {
                text.into()
            }
        };
        if is_bulk {
            let consequence = gist_of(plan);
            doc.paragraph(Paragraph::hanging(
                Text::of("• ", theme.muted),
                Text::of(name, Style::new().bold()).and(&format!("  {consequence}"), theme.muted),
            ));
        } else {
            for (index, consequence) in plan.consequences.iter().enumerate() {
                doc.line(Text::plain(consequence));
                for line in plan.patch_under(index) {
                    let style = if line.starts_with('+') {
                        theme.added
                    } else {
                        theme.removed
                    };
                    doc.paragraph(Paragraph::hanging(Text::plain("  "), Text::of(line, style)));
                }
            }
        }
        let style = if plan.confirmation.is_some() {
            theme.danger
        } else {
            theme.warning
        };
        warn.extend(
            plan.warnings
                .iter()
                .map(|warning| Text::of(&about(warning), style)),
        );
        if let Some(change) = prepared.changes.get(index) {
            let item = prepared.items.get(index);
            if item.is_some_and(|entry| app.picks.is_outdated(entry)) {
                let notice = "It changed after you left parts out, so this approves all of it.";
                warn.push(Text::of(&about(notice), theme.danger));
            }
            let unread = app.seen.unread(change);
            let notice = format!(
                "{} of {} not read: {}.",
                unread.len(),
                human::count(change.files.len(), "file"),
                human::some_of(&unread, if is_bulk { 2 } else { 8 })
            );
            warn.extend((!unread.is_empty()).then(|| Text::of(&about(&notice), theme.warning)));
            warn.extend(
                change
                    .facts
                    .iter()
                    .filter(|fact| matches!(fact.label, "Rejected" | "Rewrite"))
                    .map(|fact| {
                        Text::of(
                            &about(&format!("{}: {}.", fact.label, fact.text)),
                            theme.danger,
                        )
                    }),
            );
        }
    }
    let skipped = prepared.skipped.iter().map(|(name, why)| {
        Text::of(
            &format!("{name} is skipped and stays queued: {why}."),
            theme.danger,
        )
    });
    let warnings: Vec<Text> = skipped.chain(warn).collect();
    let mut lines = Doc::default();
    warnings.into_iter().for_each(|warning| {
        lines.paragraph(Paragraph::hanging(Text::of("▲ ", theme.warning), warning))
    });
    // In a long list, what is left out and what is unread must not be below the fold.
    let (first, mut second) = if is_bulk { (lines, doc) } else { (doc, lines) };
    let mut doc = first;
    if !doc.blocks.is_empty() && !second.blocks.is_empty() {
        doc.gap();
    }
    second
        .blocks
        .drain(..)
        .for_each(|block| doc.add(block.shape, (0, doc.blocks.len())));
    if !prepared.admission.is_empty() {
        doc.gap();
        doc.facts(&prepared.admission, theme);
        admission::QUESTIONS.iter().for_each(|(label, question)| {
            doc.labelled(label, Text::of(question, theme.accent), theme)
        });
    }
    doc
}

/// The dialog stays up, or the rest of a half-typed reason would run as commands.
fn withdraw_if_outdated(app: &App, dialog: &mut Dialog) {
    let Some(entry) = dialog.outdated_item(&app.listing) else {
        return;
    };
    let mut doc = Doc::default();
    doc.line(Text::of(
        &format!("{} has changed, so nothing was decided.", entry.name()),
        app.theme.warning,
    ));
    doc.line(Text::plain("Close this to see it as it is now."));
    (dialog.consent, dialog.pager) = (Consent::Withdrawn, Pager::of(doc));
}

pub fn on_key(app: &mut App, mut dialog: Box<Dialog>, key: KeyEvent) -> Option<Effect> {
    let typed = dialog.input.value().trim().to_owned();
    let is_agreed = match (&dialog.consent, key.code) {
        (_, KeyCode::Esc)
        | (Consent::Withdrawn, KeyCode::Enter)
        | (Consent::Yes, KeyCode::Char('n' | 'q')) => return None,
        (Consent::Yes, KeyCode::Char('y')) => true,
        (Consent::Reason { is_required }, KeyCode::Enter) => !(*is_required && typed.is_empty()),
        (Consent::Confirmation(word), KeyCode::Enter) => *word == typed,
        _ => false,
    };
    if is_agreed && dialog.was_drawn {
        withdraw_if_outdated(app, &mut dialog);
        if dialog.consent == Consent::Withdrawn {
            app.modal = Some(Modal::Dialog(dialog));
            return None;
        }
        let items = dialog.prepared.items.iter();
        app.picks
            .start_deciding(items.map(|entry| entry.id.clone()).collect());
        app.modal = Some(Modal::Waiting(Vec::new()));
        let reason = if matches!(dialog.consent, Consent::Reason { .. }) {
            typed
        } else {
            String::new()
        };
        return Some(Effect::Apply {
            plans: dialog.prepared.plans,
            skipped: dialog.prepared.skipped,
            reason,
        });
    }
    let is_typing = matches!(
        dialog.consent,
        Consent::Reason { .. } | Consent::Confirmation(_)
    ) && !matches!(
        key.code,
        KeyCode::Up | KeyCode::Down | KeyCode::PageUp | KeyCode::PageDown
    );
    let offers_more = dialog.consent == Consent::Yes && !dialog.prepared.admission.is_empty();
    match (app.keymap.action(key), dialog.prepared.request.clone()) {
        _ if is_typing => drop(
            dialog
                .input
                .handle_event(&crossterm::event::Event::Key(key)),
        ),
        (Some(Action::SaveNote), Request::Approve(entry, _)) if offers_more => {
            return Some(decide::ask(app, Request::Note(entry)));
        }
        (Some(Action::Reject), Request::Approve(entry, _)) if offers_more => {
            return Some(decide::ask(app, Request::Reject(entry)));
        }
        (Some(Action::ApproveInto), Request::Approve(entry, choices)) if offers_more => {
            decide::ask_for_root(app, *entry, choices);
            return None;
        }
        (action, _) => action
            .and_then(dispatch::motion_of)
            .into_iter()
            .for_each(|motion| dialog.pager.slide(motion)),
    }
    app.modal = Some(Modal::Dialog(dialog));
    None
}
