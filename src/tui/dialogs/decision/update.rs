//! Opens the decision dialog, and applies its plans once the reviewer agrees.

use crossterm::event::{Event, KeyCode, KeyEvent};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::state::{Consent, DecisionDialog};
use super::{Prepared, Request, summary, trust};
use crate::decide::bulk;
use crate::text::human;
use crate::tui::actions::Action;
use crate::tui::app::{App, Task};
use crate::tui::dialogs::{Dialog, Page, outcome};
use crate::tui::document::{Doc, Text};
use crate::tui::widgets::Pager;

pub fn open(app: &mut App, prepared: Prepared) {
    let Some(Dialog::Waiting(typed_ahead)) = app.dialog.take() else {
        return;
    };
    let Some(first) = prepared.plans.first() else {
        return report_nothing_to_do(app, &prepared);
    };
    let items = human::count(prepared.plans.len(), "item");
    let title = match &prepared.request {
        Request::ApproveAll(_) => format!("Approve {items}"),
        Request::RejectAll(_) => format!("Reject {items}"),
        _ => first.title.clone(),
    };
    let mut dialog = DecisionDialog {
        page: Page::new(title, summary::document(app, &prepared)),
        consent: Consent::needed_for(first),
        prepared,
        input: Input::default(),
        was_drawn: false,
    };
    withdraw_if_outdated(app, &mut dialog);
    // Keys typed before the dialog opened may fill in a reason, but never confirm it.
    if dialog.takes_reason() {
        for key in typed_ahead {
            match key.code {
                KeyCode::Esc => return,
                KeyCode::Char(_) | KeyCode::Backspace => {
                    dialog.input.handle_event(&Event::Key(key));
                }
                _ => {}
            }
        }
    }
    app.dialog = Some(Dialog::Decision(Box::new(dialog)));
}

fn report_nothing_to_do(app: &mut App, prepared: &Prepared) {
    match prepared.request {
        _ if !prepared.skipped.is_empty() => outcome::show_list(app, None, &prepared.skipped),
        Request::Fix(_) => app.notify("Nothing here is mechanical; the rest needs you."),
        _ => app.notify("There is nothing here for that to do."),
    }
}

/// The dialog stays up, or the rest of a half-typed reason would run as commands.
fn withdraw_if_outdated(app: &App, dialog: &mut DecisionDialog) {
    let Some(entry) = dialog.outdated_item(&app.listing) else {
        return;
    };
    let notice = format!("{} has changed, so nothing was decided.", entry.name());
    let mut doc = Doc::default();
    doc.line(Text::of(&notice, app.theme.warning));
    doc.line(Text::plain("Close this to see it as it is now."));
    dialog.consent = Consent::Withdrawn;
    dialog.page.pager = Pager::of(doc);
}

pub fn on_key(app: &mut App, mut dialog: Box<DecisionDialog>, key: KeyEvent) {
    let typed = dialog.input.value().trim();
    let agrees = match (&dialog.consent, key.code) {
        (_, KeyCode::Esc)
        | (Consent::Withdrawn, KeyCode::Enter)
        | (Consent::Yes, KeyCode::Char('n' | 'q')) => return,
        (Consent::Yes, KeyCode::Char('y')) => true,
        (Consent::Reason { is_required }, KeyCode::Enter) => !(*is_required && typed.is_empty()),
        (Consent::TypedWord(word), KeyCode::Enter) => word == typed,
        _ => false,
    };
    let scrolls = matches!(
        key.code,
        KeyCode::Up | KeyCode::Down | KeyCode::PageUp | KeyCode::PageDown
    );
    if agrees && dialog.was_drawn {
        withdraw_if_outdated(app, &mut dialog);
        if dialog.consent != Consent::Withdrawn {
            return apply(app, *dialog);
        }
    } else if dialog.has_text_field() && !scrolls {
        dialog.input.handle_event(&Event::Key(key));
    } else if let Some(action) = app.keymap.action(key) {
        if let Some(motion) = action.motion() {
            dialog.page.pager.scroll_view(motion);
        } else if let Some(entry) = dialog.misnamed_skill().filter(|_| action == Action::Move) {
            return app.request_decision(Request::RenameFolder(Box::new(entry.clone())));
        } else if dialog.offers_alternatives()
            && let Request::Approve(entry, choices) = dialog.prepared.request.clone()
        {
            match action {
                Action::SaveNote => return app.request_decision(Request::Note(entry)),
                Action::Reject => return app.request_decision(Request::Reject(entry)),
                Action::ApproveInto => return trust::ask_for_root(app, entry, choices),
                _ => {}
            }
        }
    }
    app.dialog = Some(Dialog::Decision(dialog));
}

fn apply(app: &mut App, dialog: DecisionDialog) {
    let reason = match dialog.takes_reason() {
        true => dialog.input.value().trim().to_owned(),
        false => String::new(),
    };
    let ids = dialog.prepared.items.iter().map(|entry| entry.id.clone());
    app.queue.picks.start_deciding(ids.collect());
    if let Some(plan) = bulk::merge(dialog.prepared.plans).map(Box::new) {
        let skipped = dialog.prepared.skipped;
        app.wait_for(Task::Apply {
            plan,
            skipped,
            reason,
        });
    }
}
