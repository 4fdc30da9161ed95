//! Which decisions concern the roots that a command is working on.

use super::{Workspace, renamed_projects};
use crate::store::records::{Action, Decision};

/// Whether a decision is about the current roots, or was made from this folder about a named path.
pub fn concerns_these_roots(workspace: &Workspace, decision: &Decision) -> bool {
    let is_default_view = workspace.roots == workspace.known_roots;
    let is_in_view = |action: &Action| workspace.root_holding(&action.location).is_some();
    let has_moved_into_view = |action: &Action| {
        action.written.is_some()
            && renamed_projects::with_current_paths(workspace, action)
                .as_ref()
                .is_some_and(is_in_view)
    };
    (is_default_view && (decision.cwd == workspace.env.cwd || decision.actions.is_empty()))
        || decision
            .actions
            .iter()
            .any(|action| is_in_view(action) || has_moved_into_view(action))
}
