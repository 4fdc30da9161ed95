//! Tests that the live catalog follows changes on disk.

use super::*;
use crate::config::Config;
use crate::sys::Env;

struct Scene {
    _top: tempfile::TempDir,
    root: PathBuf,
    live: Live,
}

impl Scene {
    fn new(poll: bool) -> Scene {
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
        let mut scene = Scene {
            _top: top,
            root,
            live: Live::start(Arc::new(workspace)).unwrap(),
        };
        scene.wait_for("two", "First.");
        scene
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
        let mut scene = Scene::new(poll);
        let untouched = scene.summary("one").unwrap();
        write(&scene.root, "two", "Second.");
        scene.wait_for("two", "Second.");
        assert!(Arc::ptr_eq(&untouched, &scene.summary("one").unwrap()));
    }
}

#[test]
fn lost_events_and_lost_watches_lose_no_change() {
    for (signal, mode) in [
        (Signal::Overflow, Mode::Watching),
        (Signal::Exhausted, Mode::OutOfWatches),
    ] {
        let mut scene = Scene::new(false);
        // With the watcher gone, the one signal is all that the catalog hears.
        scene.live.watches = None;
        write(&scene.root, "two", "Unheard.");
        write(&scene.root, "three", "Unheard.");
        scene.live.rescan.0.send(signal).unwrap();
        scene.wait_for("two", "Unheard.");
        scene.wait_for("three", "Unheard.");
        assert_eq!(scene.live.mode, mode);
    }
}

#[test]
fn a_store_is_read_again_once_it_is_mended() {
    let mut scene = Scene::new(false);
    let store = scene.live.workspace.store.clone();
    drop(store.writer().unwrap());
    let [_, database] = store.watched_paths();
    let whole = std::fs::read(&database).unwrap();
    std::fs::write(&database, "Not a database.").unwrap();
    while scene.live.step().is_ok() {}

    let before = scene.live.catalog.ledger.clone();
    std::fs::write(&database, whole).unwrap();
    while Arc::ptr_eq(&before, &scene.live.catalog.ledger) {
        let _ = scene.live.step();
    }
    assert!(!scene.live.is_ledger_stale);
}
