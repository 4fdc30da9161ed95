//! What a released skillvet wrote opens whole. The fixtures are never written again: a new format
//! gets a folder of its own.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::*;

/// The fixtures have this where the sandbox's path belongs.
const TOP: &str = "/sandbox";

fn fixture(sandbox: &Sandbox, name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1");
    read(folder.join(name)).replace(TOP, sandbox.top.to_str().unwrap())
}

fn unpack() -> Sandbox {
    let sandbox = Sandbox::new();
    let files: BTreeMap<String, String> =
        serde_json::from_str(&fixture(&sandbox, "files.json")).unwrap();
    for (path, content) in files {
        let path = sandbox.top.join(path);
        match content.strip_prefix("-> ") {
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
    write(
        sandbox.store().join("config.toml"),
        fixture(&sandbox, "config.toml"),
    );
    write(
        sandbox.project.join("skillvet.lock"),
        fixture(&sandbox, "skillvet.lock"),
    );
    let store = rusqlite::Connection::open(sandbox.store().join("store.db")).unwrap();
    store
        .execute_batch(&fixture(&sandbox, "store.sql"))
        .unwrap();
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

#[test]
fn the_store_lock_and_config_of_format_1_give_the_same_answers() {
    let sandbox = unpack();
    let answers: BTreeMap<String, Value> =
        serde_json::from_str(&fixture(&sandbox, "answers.json")).unwrap();
    assert!(answers.len() > 5);
    for (command, answer) in answers {
        assert_has(&sandbox.json(&command), &answer, &command);
    }
}

#[test]
fn every_decision_of_format_1_can_still_be_taken_back() {
    let sandbox = unpack();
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
