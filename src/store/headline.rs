//! The short summary of a decision that the log shows.

use std::collections::BTreeSet;

use super::records::{Decision, Effect, Kind, RoleChange};
use crate::item::ItemKind;

/// "approved pdf", "baselined 12 skills".
pub fn headline(decision: &Decision) -> String {
    let actions = || decision.actions.iter().filter(|action| !action.is_old_name);
    let unread = match actions().filter(|action| action.is_unread).count() {
        0 => String::new(),
        count if count == actions().count() => " unread".into(),
        count => format!(", {count} unread"),
    };
    let names: BTreeSet<&str> = actions().map(|action| action.name.as_str()).collect();
    let skills = actions().filter(|action| action.effects != [Effect::Vacate]);
    let subject = match names.first() {
        Some(only) if names.len() == 1 => only.to_string(),
        _ => match whole_plugin(decision) {
            Some(name) => format!("the plugin {name}"),
            None => ItemKind::tally(skills.map(|action| action.location.kind)),
        },
    };
    let effects: Vec<&Effect> = actions()
        .flat_map(|action| &action.effects)
        .filter(|effect| !matches!(effect, Effect::Fulfil { .. }))
        .collect();
    match &decision.role {
        Some(RoleChange::Save { name, .. }) => return format!("saved the role {name}"),
        Some(RoleChange::Delete { name }) => return format!("deleted the role {name}"),
        Some(RoleChange::Switch { name: Some(name) }) => return format!("applied the role {name}"),
        Some(RoleChange::Switch { name: None }) => return "switched the role off".into(),
        None => {}
    }
    match (decision.kind, decision.undoes, &effects[..]) {
        (_, Some(undone), _) if names.is_empty() => format!("undid decision {undone}"),
        (Kind::Approve, _, [Effect::Forget, Effect::Close { .. }]) => format!("removed {subject}"),
        (_, Some(undone), _) => format!("undid decision {undone} on {subject}"),
        (_, _, [Effect::Pair { until }]) if *until > decision.at => {
            format!("opened {subject} for editing")
        }
        (Kind::Pair, ..) => format!("ended the editing of {subject}"),
        (Kind::Note, ..) => format!("saved {subject} as a note"),
        (Kind::Approve, _, [Effect::Forget]) => format!("forgot {subject}"),
        (Kind::Reject, _, []) => format!("put back {subject}"),
        (Kind::State, _, [Effect::MarkState { path }]) => {
            format!("marked {path} as state in {subject}")
        }
        (.., [Effect::UnmarkState { path }]) => format!("unmarked {path} as state in {subject}"),
        (.., [Effect::Accept { rule, .. }, ..]) => format!("accepted {rule} in {subject}"),

        _ if names.len() == 1 && effects.contains(&&Effect::InPart) => {
            format!(
                "approved {subject} in part{}",
                if unread.is_empty() { "" } else { ", unread" }
            )
        }
        (Kind::Reject, ..) if effects.contains(&&Effect::StillLive) => {
            format!("rejected {subject}, still live")
        }
        (kind, ..) => format!("{} {subject}{unread}", kind.past_tense()),
    }
}

/// The plugin's name, if the decision is about the parts of one.
fn whole_plugin(decision: &Decision) -> Option<&str> {
    let mut plugins = decision
        .actions
        .iter()
        .map(|action| action.location.plugin.as_deref());
    let first = plugins.next()??;
    let is_one = plugins.all(|other| other.is_some_and(|other| other.key == first.key));
    is_one.then_some(&first.name)
}
