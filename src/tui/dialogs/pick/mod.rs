//! The list of a source's skills and plugins, from which some are picked to be read and placed.

mod state;

pub use state::Picker;

use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::prompt::{self, Question};
use super::{Dialog, outcome};
use crate::clients::{self, Scope};
use crate::error::Result;
use crate::intake::offer::Offer;
use crate::intake::proposals::Receipt;
use crate::item::ItemKind;
use crate::review::Tone;
use crate::text::{human, one_line};
use crate::tui::actions::Action;
use crate::tui::app::{App, Effect, Ending, Task};
use crate::tui::document::Text;
use crate::tui::widgets::{Canvas, HINT_ROWS, Motion, toggle};

pub fn on_key(app: &mut App, mut picker: Picker, key: KeyEvent) {
    let selected = picker.list.selected().copied().unwrap_or_default();
    match app.keymap.action(key) {
        Some(Action::Back | Action::Quit) => return app.effects.push(Effect::End(Ending::Quit)),
        _ if key.code == KeyCode::Enter => {
            let picked = if picker.marked.is_empty() {
                vec![selected]
            } else {
                Vec::from_iter(picker.marked)
            };
            return place(app, picker.offer, picked);
        }
        Some(Action::Pick) => {
            toggle(&mut picker.marked, selected);
            picker.list.apply(Motion::By(1));
        }
        Some(Action::PickAll) if picker.marked.is_empty() => {
            let choices = picker.offer.choices.iter().enumerate();
            let kind = picker.offer.choices[selected].kind;
            picker.marked = choices
                .filter(|(_, choice)| choice.kind == kind)
                .map(|(index, _)| index)
                .collect();
        }
        Some(Action::PickAll) => picker.marked.clear(),
        action => action
            .and_then(Action::motion)
            .into_iter()
            .for_each(|motion| picker.list.apply(motion)),
    }
    app.dialog = Some(Dialog::Pick(picker));
}

/// A plugin has no root, since its client installs it.
fn place(app: &mut App, offer: Arc<Offer>, picked: Vec<usize>) {
    if picked
        .iter()
        .all(|index| offer.choices[*index].kind == ItemKind::Plugin)
    {
        return app.wait_for(Task::Propose(offer, picked, Default::default()));
    }
    let env = &app.workspace.env;
    let in_use = app.listing.entries.iter().filter(|entry| {
        entry.kind() == ItemKind::Skill && entry.installation.scope < Scope::Folder
    });
    let usual = [Scope::User, Scope::Project].into_iter().flat_map(|scope| {
        ["claude", clients::DEFAULT_CLIENT].map(|client| clients::own_root(env, client, scope))
    });
    let mut roots = Vec::new();
    for root in in_use
        .map(|entry| entry.location().root.clone())
        .chain(usual)
        .map(|root| env.shorten(&root))
    {
        roots.extend((!roots.contains(&root)).then_some(root));
    }
    prompt::open(app, Question::RootToProposeInto(offer, picked), roots);
}

pub fn on_proposed(app: &mut App, receipts: Result<Vec<Receipt>>) {
    app.dialog = None;
    let ids: Vec<i64> = match receipts {
        Ok(receipts) => receipts.iter().filter_map(Receipt::id).collect(),
        Err(error) => return outcome::show_failure(app, &error),
    };
    app.pending_selection = ids.first().map(|id| format!("p{id}"));
    let message = match ids.len() {
        0 => "That is installed already, byte for byte.".into(),
        count => format!(
            "{} to read. Nothing is installed until you approve.",
            human::count(count, "item")
        ),
    };
    app.say(message, Tone::Plain);
}

pub fn draw(app: &App, picker: &Picker, canvas: &mut Canvas) {
    let (theme, choices) = (&app.theme, &picker.offer.choices);
    let hints = [
        (app.keymap.key(Action::Pick), "mark"),
        (app.keymap.key(Action::PickAll), "all"),
        ("enter", "continue"),
        ("esc", "quit"),
    ];
    let mut inside = canvas.popup(
        &picker.offer.proposer.source,
        picker.rows(),
        picker.list.scroll,
        &hints,
    );
    for (row, is_selected, index) in picker.list.visible() {
        let mark = Text::of(
            if picker.marked.contains(index) {
                "■ "
            } else {
                "  "
            },
            theme.accent,
        );
        let choice = &choices[*index];
        let mut entries = app.listing.entries.iter();
        let had = match entries
            .find(|entry| entry.kind() == choice.kind && entry.name() == choice.name)
        {
            Some(entry) if entry.proposed.is_some() => "in the queue · ",
            Some(entry) if entry.status.is_on_disk() => "installed · ",
            _ => "",
        };
        let kind = Text::of(had, theme.accent).and(choice.kind.name(), theme.muted);
        inside.list_row(row, is_selected, (mark.and_plain(&choice.name), kind));
    }
    if let Some(index) = picker.list.selected() {
        let rows = (inside.height() - HINT_ROWS.min(inside.height())) as u16;
        let area = Rect {
            height: rows,
            ..inside.area
        };
        inside.at(area).details(
            picker.list.scroll.height,
            &Text::of(&one_line(&choices[*index].description), theme.muted),
        );
    }
}
