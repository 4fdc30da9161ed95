//! Revise: sends a proposal back to its proposer, with comments.

use super::common::checks::refuse;
use crate::catalog::Entry;
use crate::error::Result;
use crate::store::Ledger;
use crate::store::records::{Comment, Effect, Kind};
use crate::text::human;
use crate::txn::plan::{Plan, Step};

pub fn revise(ledger: &Ledger, entry: &Entry, comments: Vec<Comment>) -> Result<Plan> {
    let Some(open) = &entry.proposed else {
        return Err(refuse(format!(
            "{} is not a proposal, so it cannot be sent back",
            entry.name()
        )));
    };
    let mut plan = Plan::new(Kind::Revise, format!("Send back {}", entry.name()), ledger);
    plan.say(format!(
        "Asks {} for changes, with {}. Nothing on disk changes, and their next proposal is round {}.",
        open.proposal.by,
        human::count(comments.len(), "comment"),
        open.thread.round() + 1
    ));
    for comment in &comments {
        plan.say(format!("{}: {}", comment.place(), comment.text));
    }
    let (proposal, digest) = (open.proposal.id, open.result.digest());
    let effects = vec![
        Effect::Close { proposal },
        Effect::SendBack { digest, comments },
    ];
    plan.steps.push(Step {
        fresh: Some(open.result.clone()),
        ..Step::on(entry, effects).ignoring_disk()
    });
    Ok(plan)
}
