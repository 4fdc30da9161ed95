//! Code raises a rule by its id, so the ids in the code must agree with the rule files.

use std::path::Path;

use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use super::book;
use crate::scan::rules::RULE_FILES;

/// Strings in the scanner that look like a rule's id, and are neither that nor a family.
const OTHER_NAMES: [&str; 4] = ["allowed-tools", "apt-get", "argument-hint", "command-tool"];

fn read(path: &Path) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn every_id_in_the_code_is_a_rule() {
    let ids = Regex::new(r#"flag\w*\(\s*"([^"]*)"|"([a-z][a-z0-9]+(?:-[a-z0-9]+)+)""#).unwrap();
    let is_known =
        |id: &str| (book().rules().iter()).any(|rule| rule.id == id || rule.group() == id);
    let files = WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src/scan")).into_iter();
    let files = files.filter_entry(|file| file.file_name() != "tests");
    let is_rust = |file: &DirEntry| file.path().extension() == Some("rs".as_ref());
    for file in files.flatten().filter(is_rust) {
        let code = read(file.path());
        for (_, [id]) in ids.captures_iter(&code).map(|found| found.extract()) {
            let is_expected = is_known(id) || OTHER_NAMES.contains(&id);
            assert!(is_expected, "{id} in {file:?}");
        }
    }
}

#[test]
fn a_rule_without_patterns_is_beside_code_that_raises_it() {
    for rule in book().rules().iter().filter(|rule| rule.clauses.is_empty()) {
        let id = format!("\"{}\"", rule.id);
        let defines = |(_, text): &&(&str, &str)| text.contains(&format!("id = {id}"));
        let (path, _) = RULE_FILES.iter().find(defines).unwrap();
        assert!(path.starts_with("src"), "{id} is in {path}");
        assert!(
            read(&Path::new(path).with_extension("rs")).contains(&id),
            "{id}"
        );
    }
}
