//! The actions that ask to fix, disable or move a skill, to mark its state, or to change a role.

use super::Request;
use crate::catalog::Status;
use crate::clients::Scope;
use crate::decide::{equivalent_root, roles};
use crate::tui::actions::Action;
use crate::tui::app::App;
use crate::tui::dialogs::prompt::{self, Question};
use crate::tui::screens::Tab;
use crate::{item, snapshot};

pub fn fix(app: &mut App) {
    if let Some(entry) = app.entry().cloned().map(Box::new) {
        app.request_decision(Request::Fix(entry));
    }
}

pub fn toggle_pairing(app: &mut App) {
    if let Some(entry) = app.entry().cloned().map(Box::new) {
        app.request_decision(Request::TogglePairing(entry));
    }
}

pub fn toggle_enabled(app: &mut App) {
    if app.tab == Tab::Budget && !app.budget.marked_names.is_empty() {
        app.request_decision(Request::DisableAll(app.budget.marked()));
    } else if let Some(entry) = app.entry().cloned().map(Box::new) {
        app.request_decision(match entry.status {
            Status::Disabled => Request::Enable(entry),
            _ => Request::Disable(entry),
        });
    }
}

pub fn move_to_root(app: &mut App) {
    let Some(entry) = app.entry().cloned().map(Box::new) else {
        return;
    };
    let roots = [Scope::Project, Scope::User]
        .into_iter()
        .filter(|scope| *scope != entry.installation.scope)
        .filter_map(|scope| equivalent_root(&app.workspace, &entry, scope))
        .map(|root| app.workspace.env.shorten(&root))
        .collect();
    prompt::open(app, Question::RootToMoveTo(entry), roots);
}

/// Suggests the selected path, the folders above it, and whatever is marked already.
pub fn mark_state(app: &mut App, selected_path: Option<String>) {
    let Some(entry) = app.entry().cloned().map(Box::new) else {
        return;
    };
    let mut paths = Vec::new();
    if let Some(path) = selected_path.filter(|path| !item::is_main_file(path)) {
        paths.extend(snapshot::ancestors(&path).map(String::from));
        paths.push(path);
        paths.reverse();
    }
    for marked in &entry.state {
        if !paths.contains(marked) {
            paths.push(marked.clone());
        }
    }
    prompt::open(app, Question::StatePath(entry), paths);
}

pub fn save_role(app: &mut App) {
    if app.budget.marked_names.is_empty() {
        let [budget, pick] = [Action::Budget, Action::Pick].map(|action| app.keymap.key(action));
        let advice = format!("First mark the role's skills with {pick}, in the budget ({budget}).");
        return app.notify(advice);
    }
    prompt::open(app, Question::NewRoleName, Vec::new());
}

pub fn apply_role(app: &mut App) {
    let ledger = &app.listing.ledger;
    if ledger.roles.is_empty() {
        let key = app.keymap.key(Action::SaveRole);
        let advice = format!("There are no roles yet. Mark skills in the budget, and press {key}.");
        return app.notify(advice);
    }
    let off = ledger.active_role.iter().map(|_| roles::OFF.to_owned());
    let names = off.chain(ledger.roles.keys().cloned()).collect();
    prompt::open(app, Question::RoleToApply, names);
}
