//! What a released skillvet wrote opens whole. The fixtures are never written again: a new format
//! gets a folder of its own.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::*;

/// The fixtures have this where the sandbox's path belongs.
const TOP: &str = "/sandbox";

fn fixture(sandbox: &Sandbox, name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    read(folder.join(name)).replace(TOP, sandbox.top.to_str().unwrap())
}

/// The files and the store in one folder of fixtures.
fn unpack(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let files: BTreeMap<String, String> =
        serde_json::from_str(&fixture(&sandbox, &format!("{folder}/files.json"))).unwrap();
    for (path, content) in files {
        let (is_folder, path) = (path.ends_with('/'), sandbox.top.join(path));
        match content.strip_prefix("-> ") {
            _ if is_folder => std::fs::create_dir_all(path).unwrap(),
            Some(target) => link(path, target),
            None => {
                write(&path, &content);
                set_mode(
                    path,
                    if content.starts_with("#!") {
                        0o755
                    } else {
                        0o644
                    },
                );
            }
        }
    }
    std::fs::create_dir_all(sandbox.store()).unwrap();
    let store = rusqlite::Connection::open(sandbox.store().join("store.db")).unwrap();
    let statements = fixture(&sandbox, &format!("{folder}/store.sql"));
    store.execute_batch(&statements).unwrap();
    sandbox
}

fn unpack_with_lock_and_config() -> Sandbox {
    let sandbox = unpack("format-1");
    let config = fixture(&sandbox, "format-1/config.toml");
    write(sandbox.store().join("config.toml"), config);
    let lock = fixture(&sandbox, "format-1/skillvet.lock");
    write(sandbox.project.join("skillvet.lock"), lock);
    sandbox
}

/// A later release may add keys.
fn assert_has(found: &Value, expected: &Value, place: &str) {
    match (found, expected) {
        (Value::Object(_), Value::Object(keys)) => {
            for (key, value) in keys {
                assert_has(&found[key], value, &format!("{place}.{key}"));
            }
        }
        (Value::Array(items), Value::Array(wanted)) if items.len() == wanted.len() => {
            for (item, wanted) in items.iter().zip(wanted) {
                assert_has(item, wanted, place);
            }
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

fn assert_gives_the_same_answers(sandbox: &Sandbox, folder: &str) {
    let answers = fixture(sandbox, &format!("{folder}/answers.json"));
    let answers: BTreeMap<String, Value> = serde_json::from_str(&answers).unwrap();
    assert!(answers.len() > 1);
    for (command, answer) in answers {
        assert_has(&sandbox.json(&command), &answer, &command);
    }
}

#[test]
fn the_store_lock_and_config_of_format_1_give_the_same_answers_before_and_after_migrating() {
    let sandbox = unpack_with_lock_and_config();
    assert_gives_the_same_answers(&sandbox, "format-1");
    sandbox.run("gc");
    assert_gives_the_same_answers(&sandbox, "format-1");
}

#[test]
fn what_an_earlier_release_did_not_track_is_baselined_in_one_action() {
    let sandbox = unpack("format-1");
    let before = sandbox.queue();
    write(sandbox.project.join(".claude/commands/sum.md"), "Add up.");
    assert!(sandbox.run("diff sum").contains("now also covered"));
    sandbox.run("baseline --covered --yes");
    assert_eq!(sandbox.queue(), before);
}

#[test]
fn every_decision_of_format_1_can_still_be_taken_back() {
    let sandbox = unpack_with_lock_and_config();
    sandbox.approve("waiting");
    assert!(read(sandbox.root.join("waiting/SKILL.md")).contains("Second try."));
    while sandbox.output("undo --yes").status.success() {}
    let log = sandbox.json("log");
    let stands = |decision: &&Value| decision["undone_by"].is_null() && decision["kind"] != "undo";
    assert_eq!(
        log["decisions"].as_array().unwrap().iter().find(stands),
        None
    );
    assert_eq!(
        read(sandbox.root.join("tally/extra.md")),
        "Rejected words.\n"
    );
}

#[test]
fn undoing_a_move_or_an_enable_of_format_1_keeps_later_work() {
    let sandbox = unpack("format-1/enabled-and-moved");
    write(sandbox.root.join("tally/.git/HEAD"), "later");
    write(
        sandbox.top.join("home/.claude/skills/roamer/.git/HEAD"),
        "later",
    );
    for command in ["undo", "undo", "gc --drop-history", "enable tally"] {
        sandbox.run(&format!("{command} --yes"));
    }
    for name in ["tally", "roamer"] {
        assert_eq!(read(sandbox.root.join(name).join(".git/HEAD")), "later");
    }
}

#[test]
fn a_journal_that_was_left_half_done_is_settled() {
    let journals = [
        ("format-1/half-swapped", false),
        ("format-1/half-swapped", true),
        ("format-1/swapped", false),
        ("format-1/half-swapped-in-place", true),
        ("format-1/committed", false),
        ("format-1/committed", true),
        ("format-2/half-swapped", false),
    ];
    for (folder, is_renamed) in journals {
        let mut sandbox = unpack(folder);
        if is_renamed {
            sandbox.rename_project("renamed");
        }
        let said = String::from_utf8(sandbox.output("list").stderr).unwrap();
        assert!(said.contains("has now been"), "{folder}: {said}");
        if folder.ends_with("committed") {
            assert!(!sandbox.root.join("tally/extra.md").exists());
            if is_renamed {
                sandbox.rename_project("project");
            }
            sandbox.run("undo --yes");
        }
        let mut files = tree(&sandbox.project);
        files.retain(|path, _| !path.ends_with(".git/HEAD"));
        let texts: Vec<String> = files.into_values().map(|file| file.0).collect();
        let tampered = skill_md("tally", "Tampered.");
        assert_eq!(texts, [&tampered, "More.\n", "Same.\n"], "{folder}");
    }
}

#[test]
fn a_large_file_in_a_database_of_format_1_comes_back() {
    let sandbox = Sandbox::new();
    let model = add_skill(&sandbox.root, "tally").join("model.bin");
    write(&model, vec![0; 17 << 20]);
    sandbox.approve("tally");
    let blobs = sandbox.store().join("blobs");
    let hash = tree(&blobs).into_keys().next().unwrap();
    let as_format_1 = format!(
        "DROP TABLE modes; PRAGMA user_version = 1;
        INSERT INTO blobs VALUES (x'{}', zeroblob(17 << 20));",
        hash.display()
    );
    let store = rusqlite::Connection::open(sandbox.store().join("store.db")).unwrap();
    store.execute_batch(&as_format_1).unwrap();
    std::fs::remove_dir_all(blobs).unwrap();

    std::fs::remove_file(&model).unwrap();
    sandbox.run("reject tally --yes");
    assert_eq!(sandbox.statuses(), "tally approved");
}

#[test]
fn a_store_of_format_2_opens_whole() {
    let sandbox = unpack("format-2");
    assert_gives_the_same_answers(&sandbox, "format-2");
    sandbox.run("reject secretive --yes");
    assert_eq!(mode(sandbox.root.join("secretive/settings.env")), 0o600);
    while sandbox.output("undo --yes").status.success() {}
    assert_eq!(
        sandbox.statuses(),
        "roamer new, secretive new, spare new, tally new"
    );
    assert_eq!(read(sandbox.root.join("tally/extra.md")), "More.\n");
}
