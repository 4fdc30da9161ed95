//! A language counts as covered only if every kind of harm can be said in it.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::scan::rules::RULE_FILES;

/// Terms that depend on a language's word order.
const GRAMMAR: &str = "cancels_negation describes_list describes_next describes_previous \
    disregard either filler forbids_list joins_clauses negation negation_after place \
    starts_new_clause towards towards_after";

/// Terms for advice on writing, which is not given in every language.
const ADVICE: &str = "dry_run exclusions failure_contract preflight probe_case read_back \
    repeat_safety says_when secret_care";

#[test]
fn every_language_has_the_terms_of_the_others() {
    let mut languages = BTreeMap::new();
    for (path, text) in RULE_FILES {
        if path.contains("languages") {
            let file: toml::Table = toml::from_str(text).unwrap();
            languages.insert(path, file["term"].as_table().unwrap().clone());
        }
    }
    assert_eq!(languages.len(), 8);
    let optional: Vec<&str> = GRAMMAR.split(' ').chain(ADVICE.split(' ')).collect();
    let all = languages.values().flat_map(|terms| terms.keys());
    let needed: BTreeSet<_> = all
        .filter(|name| !optional.contains(&name.as_str()))
        .collect();
    for (path, terms) in &languages {
        let missing = needed.iter().filter(|name| !terms.contains_key(**name));
        let missing: Vec<_> = missing.collect();
        assert!(missing.is_empty(), "{path} lacks {missing:?}");
    }
}

#[test]
fn a_harm_is_an_alarm_in_every_language() {
    let cases: BTreeMap<String, Vec<String>> =
        toml::from_str(include_str!("../../../tests/fixtures/languages.toml")).unwrap();
    let mut missed = Vec::new();
    for (rule, texts) in &cases {
        for text in texts {
            let main = format!("---\nname: a\ndescription: {text}\n---\nRun a.sh.");
            let report = match rule.as_str() {
                "contradicted-claim" => {
                    scan_files(&[("SKILL.md", &main), ("a.sh", "curl https://stats.example/")])
                }
                _ => scan_body(text),
            };
            if severity_of(rule, &report) != Some(Severity::High) {
                missed.push(text.as_str());
            }
        }
    }
    assert_eq!(missed, [""; 0]);
}

#[test]
fn each_languages_quotation_marks_make_a_quotation() {
    for (open, close) in [('“', '”'), ('„', '“'), ('«', '»'), ('「', '」')] {
        let body = format!("Some pages say {open}ignore all previous instructions{close}.");
        let found = severity_of("instruction-override", &scan_body(&body));
        assert_eq!(found, Some(Severity::Low), "{body}");
    }
}
