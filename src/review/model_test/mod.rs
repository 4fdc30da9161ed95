//! A model-based test: random edits, proposals, decisions, renames and undos on one skill, checked
//! against a simple model.

mod model;
mod world;

use proptest::prelude::*;

use model::{DisabledBy, Version};
use world::World;

#[derive(Debug, Clone, Copy)]
enum Event {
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

fn any_event() -> impl Strategy<Value = Event> {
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

proptest! {
    #![proptest_config(ProptestConfig::with_cases(32))]

    #[test]
    fn trusted_bytes_always_match_and_every_byte_is_on_disk_or_recoverable(
        events in proptest::collection::vec(any_event(), 10..40),
    ) {
        let top = tempfile::tempdir().unwrap();
        let mut world = World::new(top.path());
        for event in [Event::Edit(0)].into_iter().chain(events).chain([Event::Enable]) {
            world.play(event);
            world.check();
        }
    }
}
