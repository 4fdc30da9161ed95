//! A thread: the proposals for one path since the last that was approved or rejected. Each time one
//! is sent back, a new round begins.

use super::records::{Comment, Kind, Proposal};
use super::{Ledger, Outcome};
use crate::snapshot::Digest;

/// A version that was sent back.
#[derive(Debug, Clone)]
pub struct Round {
    pub digest: Digest,
    pub reason: String,
    pub comments: Vec<Comment>,
}

#[derive(Debug, Clone, Default)]
pub struct Thread {
    /// Oldest first.
    pub rounds: Vec<Round>,
    /// The proposer's version that the reviewer last edited, and the result.
    pub edit: Option<[Digest; 2]>,
}

impl Thread {
    /// The number of the round that follows those that were sent back.
    pub fn round(&self) -> usize {
        self.rounds.len() + 1
    }

    pub fn versions(&self) -> impl Iterator<Item = Digest> {
        let sent_back = self.rounds.iter().map(|round| round.digest);
        sent_back.chain(self.edit.into_iter().flatten())
    }
}

impl Outcome<'_> {
    pub fn round(self) -> Option<Round> {
        match self {
            Outcome::Decided(decision, action) if decision.kind == Kind::Revise => Some(Round {
                digest: action.subject()?,
                reason: decision.reason.clone(),
                comments: action.comments().into(),
            }),
            _ => None,
        }
    }
}

impl Ledger {
    /// What led up to a proposal.
    pub fn thread_before(&self, proposal: &Proposal) -> Thread {
        let is_earlier =
            |one: &&Proposal| one.id < proposal.id && one.location.path == proposal.location.path;
        let continues = |one: &&Proposal| match self.outcome(one.id) {
            Outcome::Superseded(_) => true,
            Outcome::Decided(decision, _) => decision.kind == Kind::Revise,
            Outcome::Open | Outcome::Fulfilled => false,
        };
        let newest_first: Vec<&Proposal> = self
            .proposals
            .iter()
            .rev()
            .filter(is_earlier)
            .take_while(continues)
            .collect();
        let mut since_edit = newest_first.iter().skip_while(|one| !one.is_edit);
        let (edited, original) = (since_edit.next(), since_edit.find(|one| !one.is_edit));
        let rounds = newest_first
            .iter()
            .rev()
            .filter_map(|one| self.outcome(one.id).round());
        Thread {
            rounds: rounds.collect(),
            edit: original
                .zip(edited)
                .map(|(original, edited)| [original.digest, edited.digest]),
        }
    }
}
