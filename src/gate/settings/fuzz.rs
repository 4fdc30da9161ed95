//! Fuzzes the editing of a client's settings.

use std::path::Path;

use serde_json::json;

use super::{Document, Step, value_at};
use crate::fuzz;

const YAML: &[&str] = &[
    "# mine\nmodel: a # b\nhooks:\n  pre:\n  - command: one\n    timeout: 5\n  post: []\nz: 1\n",
    "---\nhooks: {}\nlist:\n    - a\n    - b: |\n        text\n",
    "hooks:\r\n    pre: null\r\n",
    "base: &a\n  pre: [x]\nhooks: *a\n",
];
const JSON: &[&str] = &["{\n  // mine\n  \"hooks\": { \"pre\": [{ \"a\": 1 },], },\n  \"z\": 1\n}"];
const TOML: &[&str] = &["# mine\nz = 1\n[hooks]\npre = [{ a = 1 }]\n[[other.list]]\na.b = 'c'\n"];

/// An edit is refused, or adds the entry and leaves the other settings as they were.
fn add_and_remove(name: &str, text: &str) {
    let parse = |text: String| Document::parse(Path::new(name), text);
    let Ok(mut settings) = parse(text.into()) else {
        return;
    };
    let (before, entry) = (
        settings.value().clone(),
        json!({ "command": "skillvet hook" }),
    );
    if settings.insert(&["hooks", "pre"], &entry, true).is_err() {
        return assert_eq!(settings.value(), &before);
    }
    let mut settings = parse(settings.into_text()).unwrap();
    let last = before["hooks"]["pre"].as_array().map_or(0, Vec::len);
    let key_path = [Step::Key("hooks"), Step::Key("pre"), Step::Index(last)];
    assert_eq!(value_at(settings.value(), &key_path), Some(&entry));
    if settings.remove(&key_path).is_ok() {
        assert_eq!(value_at(settings.value(), &key_path), None);
    }
    assert_eq!(settings.value()["z"], before["z"]);
}

#[test]
fn fuzz_settings() {
    for (name, seeds) in [("a.yaml", YAML), ("a.json", JSON), ("a.toml", TOML)] {
        fuzz::text(name, seeds, |text, _| add_and_remove(name, text));
    }
}
