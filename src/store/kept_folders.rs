//! Tracks the names of kept folders, which hold what decisions took out of a root. When a folder is
//! put back and then taken out again by an undo, it is kept under a new name.

use std::collections::HashMap;
use std::path::PathBuf;

use super::records::{Action, Decision, Effect, Kind, Written};
use crate::snapshot::Digest;

/// For each kept folder that was kept again: its next name, and its digest at that time.
#[derive(Debug, Default)]
pub struct KeptRenames(HashMap<String, (String, Option<Digest>)>);

impl KeptRenames {
    /// Also fills in where each folder came from, which the store's format 1 did not record.
    pub fn of(decisions: &mut [Decision]) -> KeptRenames {
        let mut kept_renames = KeptRenames::default();
        let mut disabled_as: HashMap<PathBuf, String> = HashMap::new();
        for index in 0..decisions.len() {
            let (earlier, later) = decisions.split_at_mut(index);
            let decision = &mut later[0];
            mark_as_move(decision);
            let undone = (decision.undoes)
                .and_then(|id| earlier.binary_search_by_key(&id, |one| one.id).ok())
                .map_or(&[][..], |index| &earlier[index].actions);
            // An undo has the actions of its decision in reverse.
            let mut reversed = undone.iter().rev().filter_map(Action::change_of_folder);
            for action in &mut decision.actions {
                let Some(written) = action.written.as_mut().filter(|one| one.changed_folder) else {
                    continue;
                };
                let opposite = reversed.next();
                let source = match opposite {
                    Some(opposite) => opposite.kept.as_ref(),
                    None if action.effects.contains(&Effect::Expect) => {
                        disabled_as.get(&action.location.path)
                    }
                    None => None,
                };
                if action.before.is_none() && written.moved_from.is_none() {
                    let source = source.map(|name| kept_renames.latest(name).0.to_owned());
                    written.returned = written.returned.take().or(source);
                }
                let Some(kept) = &written.kept else { continue };
                if let Some(returned) = opposite.and_then(|opposite| opposite.returned.clone()) {
                    kept_renames
                        .0
                        .insert(returned, (kept.clone(), action.before));
                }
                if matches!(action.effects[..], [Effect::Disable { .. }]) {
                    disabled_as.insert(action.location.path.clone(), kept.clone());
                }
            }
        }
        kept_renames
    }

    /// A kept folder's current name, and its digest if it was kept again.
    pub fn latest<'a>(&'a self, name: &'a str) -> (&'a str, Option<Digest>) {
        let mut latest = (name, None);
        // The chain has no cycle unless the store is damaged, which the bound guards against.
        for _ in 0..self.0.len() {
            let Some((next, digest)) = self.0.get(latest.0) else {
                break;
            };
            latest = (next, *digest);
        }
        latest
    }
}

impl Action {
    /// What the action wrote, if it changed the skill's folder and not just links to it.
    pub fn change_of_folder(&self) -> Option<&Written> {
        self.written.as_deref().filter(|one| one.changed_folder)
    }
}

/// Format 1 recorded a move as one folder taken out and a copy of it put in.
fn mark_as_move(decision: &mut Decision) {
    let (Kind::Move | Kind::Approve | Kind::Undo, [first, second]) =
        (decision.kind, &mut decision.actions[..])
    else {
        return;
    };
    let (departure, arrival) = match first.after {
        None => (first, second),
        Some(_) => (second, first),
    };
    let is_move = (&departure.name, departure.before, departure.after)
        == (&arrival.name, arrival.after, arrival.before);
    if let (Some(left), Some(arrived)) = (&mut departure.written, &mut arrival.written)
        && is_move
        && left.changed_folder
        && arrived.changed_folder
    {
        left.changed_folder = false;
        arrived.moved_from = Some(departure.location.path.clone());
    }
}
