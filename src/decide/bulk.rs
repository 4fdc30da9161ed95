//! Many items in one decision, so that one undo takes it back.

use crate::txn::plan::Plan;

/// Whether two plans are about one path, as a changed skill and a proposal for it are.
pub fn overlap(one: &Plan, other: &Plan) -> bool {
    one.actions().any(|own| {
        other
            .actions()
            .any(|theirs| own.location.path == theirs.location.path)
    })
}

/// The plans must be of one kind, and must not overlap.
pub fn merge(plans: Vec<Plan>) -> Option<Plan> {
    plans.into_iter().reduce(|mut whole, part| {
        whole.steps.extend(part.steps);
        whole
    })
}
