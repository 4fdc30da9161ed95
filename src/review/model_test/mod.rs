//! A model-based test: random edits, proposals, decisions, renames and undos on one skill, checked
//! against a simple model.

mod event;
mod model;
mod world;

use proptest::prelude::*;

use event::{Event, any_event};
use world::World;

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
