//! The actions that lead to a dialog about fixing, disabling or moving a skill, or about a role.

use super::{decide, modal};
use crate::catalog::Status;
use crate::clients::Scope;
use crate::decide::{equivalent_root, roles};
use crate::review::Tone;
use crate::tui::actions::Action;
use crate::tui::event::Effect;
use crate::tui::state::App;
use crate::tui::state::modal::{Purpose, Request};

pub fn act(app: &mut App, action: Action) -> Option<Effect> {
    let entry = app.entry().cloned().map(Box::new);
    match action {
        Action::Fix => return Some(decide::ask(app, Request::Fix(entry?))),
        Action::Switch if entry.as_ref()?.status == Status::Disabled => {
            return Some(decide::ask(app, Request::Enable(entry?)));
        }
        Action::Switch => return Some(decide::ask(app, Request::Disable(entry?))),
        Action::Move => {
            let entry = entry?;
            let scopes = [Scope::Project, Scope::User]
                .into_iter()
                .filter(|scope| *scope != entry.installation.scope);
            let roots = scopes.filter_map(|scope| equivalent_root(&app.workspace, &entry, scope));
            let roots = roots.map(|root| app.workspace.env.shorten(&root)).collect();
            modal::prompt(app, Purpose::MoveTo(entry), roots);
        }
        Action::SaveRole if app.spending.marked.is_empty() => {
            let [budget, pick] =
                [Action::Budget, Action::Pick].map(|action| app.keymap.key(action).to_owned());
            app.say(
                format!("First mark the role's skills with {pick}, in the budget ({budget})."),
                Tone::Notice,
            );
        }
        Action::SaveRole => modal::prompt(app, Purpose::NameRole, Vec::new()),
        _ if app.listing.ledger.roles.is_empty() => {
            let key = app.keymap.key(Action::SaveRole).to_owned();
            app.say(
                format!("There are no roles yet. Mark skills in the budget, and press {key}."),
                Tone::Notice,
            );
        }
        _ => {
            let ledger = &app.listing.ledger;
            let off = ledger.active_role.iter().map(|_| roles::OFF.to_owned());
            let choices = off.chain(ledger.roles.keys().cloned()).collect();
            modal::prompt(app, Purpose::ChooseRole, choices);
        }
    }
    None
}
