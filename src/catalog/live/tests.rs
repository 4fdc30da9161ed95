//! Tests that the live catalog follows changes on disk.

use super::*;
use crate::config::Config;
use crate::sys::Env;

struct Fixture {
    _top: tempfile::TempDir,
    root: PathBuf,
    live: Live,
}

impl Fixture {
    fn new(poll: bool) -> Fixture {
        let top = tempfile::tempdir().unwrap();
        let env = Env::confined_to(top.path());
        let root = env.cwd.join(".claude/skills");
        ["one", "two"]
            .iter()
            .for_each(|name| write(&root, name, "First."));
        let workspace = Workspace::new(
            env,
            Config {
                poll,
                ..Config::default()
            },
        )
        .unwrap();
        let mut fixture = Fixture {
            _top: top,
            root,
            live: Live::start(Arc::new(workspace)).unwrap(),
        };
        fixture.wait_for("two", "First.");
        fixture
    }

    fn summary(&self, name: &str) -> Option<Arc<crate::catalog::Summary>> {
        let entry = self.live.catalog.entry_at(&self.root.join(name))?;
        Some(entry.summary.clone())
    }

    fn wait_for(&mut self, name: &str, description: &str) {
        while self
            .summary(name)
            .is_none_or(|summary| summary.description != description)
        {
            self.live.step().unwrap();
        }
    }
}

fn write(root: &Path, name: &str, description: &str) {
    std::fs::create_dir_all(root.join(name)).unwrap();
    std::fs::write(
        root.join(name).join("SKILL.md"),
        format!("---\nname: {name}\ndescription: {description}\n---\n"),
    )
    .unwrap();
}

#[test]
fn only_the_touched_skill_is_read_again() {
    for poll in [false, true] {
        let mut fixture = Fixture::new(poll);
        let untouched = fixture.summary("one").unwrap();
        write(&fixture.root, "two", "Second.");
        fixture.wait_for("two", "Second.");
        assert!(Arc::ptr_eq(&untouched, &fixture.summary("one").unwrap()));
    }
}

#[test]
fn lost_events_and_lost_watches_lose_no_change() {
    for (event, mode) in [
        (FsEvent::Overflow, Mode::Watching),
        (FsEvent::Exhausted, Mode::OutOfWatches),
    ] {
        let mut fixture = Fixture::new(false);
        // With the watcher gone, the one event is all that the catalog hears.
        fixture.live.watches = None;
        write(&fixture.root, "two", "Unheard.");
        write(&fixture.root, "three", "Unheard.");
        fixture.live.rescan.0.send(event).unwrap();
        fixture.wait_for("two", "Unheard.");
        fixture.wait_for("three", "Unheard.");
        assert_eq!(fixture.live.mode, mode);
    }
}

#[test]
fn a_store_is_read_again_once_it_is_mended() {
    let mut fixture = Fixture::new(false);
    let store = fixture.live.workspace.store.clone();
    drop(store.writer().unwrap());
    let [_, database] = store.watched_paths();
    let whole = std::fs::read(&database).unwrap();
    std::fs::write(&database, "Not a database.").unwrap();
    while fixture.live.step().is_ok() {}

    let before = fixture.live.catalog.ledger.clone();
    std::fs::write(&database, whole).unwrap();
    while Arc::ptr_eq(&before, &fixture.live.catalog.ledger) {
        let _ = fixture.live.step();
    }
    assert!(!fixture.live.is_ledger_stale);
}

/// macOS allows about 21 watched paths unless it is asked for more.
#[test]
fn with_whole_roots_the_watches_do_not_grow_with_the_skills() {
    let mut fixture = Fixture::new(false);
    fixture.live.watches_whole_roots = true;
    let mut counts = Vec::new();
    for last in [1, 40] {
        (0..=last).for_each(|number| write(&fixture.root, &format!("more-{number}"), "First."));
        fixture.wait_for(&format!("more-{last}"), "First.");
        counts.push(fixture.live.watches.as_ref().unwrap().count());
    }
    assert!(counts[0] == counts[1] && counts[1] < 21, "{counts:?}");
    write(&fixture.root, "more-30", "Second.");
    fixture.wait_for("more-30", "Second.");
}
