//! The things that can happen to the skill, and how often each is drawn.

use proptest::prelude::*;

use super::model::{DisabledBy, Version};

#[derive(Debug, Clone, Copy)]
pub enum Event {
    Edit(Version),
    Delete,
    WriteState,
    Commit,
    RenameProject,
    Propose(Version),
    Approve,
    Reject,
    ApproveProposal,
    RejectProposal,
    Move,
    Disable(DisabledBy),
    Enable,
    Undo,
    Gc { drops_history: bool },
}

pub fn any_event() -> impl Strategy<Value = Event> {
    prop_oneof![
        4 => (0..4_u8).prop_map(Event::Edit),
        1 => Just(Event::Delete),
        3 => Just(Event::WriteState),
        3 => Just(Event::Commit),
        1 => Just(Event::RenameProject),
        1 => (0..4_u8).prop_map(Event::Propose),
        3 => Just(Event::Approve),
        3 => Just(Event::Reject),
        3 => Just(Event::ApproveProposal),
        1 => Just(Event::RejectProposal),
        2 => Just(Event::Move),
        1 => Just(Event::Disable(DisabledBy::User)),
        1 => Just(Event::Disable(DisabledBy::Role)),
        4 => Just(Event::Enable),
        6 => Just(Event::Undo),
        1 => any::<bool>().prop_map(|drops_history| Event::Gc { drops_history }),
    ]
}
