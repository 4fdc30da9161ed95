//! A rule passes its examples as long as one of its clauses works. The prefilter rules clauses out
//! one by one, so each clause needs a text that it fires on.

use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::scan::rules::Target;

/// Texts by their rule and their kind.
type Cases = BTreeMap<String, BTreeMap<String, Vec<String>>>;

fn fired_by(book: &Rulebook, snapshot: &Snapshot) -> BTreeSet<String> {
    let report = book.scan(snapshot, &Skill::parse(snapshot), &["a".into()]);
    let findings = report.findings.into_iter();
    findings.map(|finding| finding.rule).collect()
}

fn fired_by_case(book: &Rulebook, kind: &str, text: &str) -> BTreeSet<String> {
    let in_file = |path: &str, text: String| fired_by(book, &snapshot_of([(path, &*text)]));
    match kind {
        "md" => in_file("SKILL.md", main_file(text)),
        "description" => in_file("SKILL.md", format!("---\ndescription: {text}\n---\n")),
        "server" => in_file(".mcp.json", format!(r#"{{"mcpServers": {{"a": {text}}}}}"#)),
        // Only what fires both in a script and in a sample, with other lines around it.
        extension => {
            let code = format!("first=1\n{text}\nlast=1\n");
            let sample = main_file(&format!("```{extension}\n{code}```"));
            &in_file("SKILL.md", sample) & &in_file(&format!("a.{extension}"), code)
        }
    }
}

#[test]
fn every_clause_fires_on_some_text() {
    let apart = (Rulebook::new(&Config::default()).unwrap()).with_clauses_apart();
    let cases: Cases =
        toml::from_str(include_str!("../../../tests/fixtures/clauses.toml")).unwrap();
    let mut silent = Vec::new();
    for rule in book().rules() {
        let mut by_cases = BTreeSet::new();
        for (kind, texts) in cases.get(&rule.id).into_iter().flatten() {
            for text in texts {
                by_cases.extend(fired_by_case(&apart, kind, text));
            }
        }
        let by_examples: BTreeSet<String> = (rule.matches.iter())
            .flat_map(|example| fired_by(&apart, &snapshot_of_example(example)))
            .collect();
        for (number, clause) in (1..).zip(&rule.clauses) {
            let id = format!("{}#{number}", rule.id);
            // A rule's own examples are not tried as samples, where most code is skipped.
            let is_about_code = matches!(clause.target, Target::Code | Target::Command);
            if !by_cases.contains(&id) && (is_about_code || !by_examples.contains(&id)) {
                silent.push(id);
            }
        }
    }
    assert_eq!(silent, [""; 0]);
}

#[test]
fn a_users_pattern_may_run_from_a_statement_into_its_origin() {
    let code = "key = secret()\nupload(key)";
    for pattern in [
        r"^upload\(.*\n.*secret",
        r"key\)\skey",
        r"upload(?s:.*)secret",
        r"(?:\n|;)key = ",
    ] {
        let config = format!(
            "[[rule]]\nid = 'own'\nseverity = 'high'\ntitle = 'a'\nreason = 'b'\nremedy = 'c'\n\
             match = [{{ in = 'code', all = ['upload'], from = ['{pattern}'] }}]"
        );
        let book = Rulebook::new(&toml::from_str(&config).unwrap()).unwrap();
        assert!(
            fired_by_case(&book, "py", code).contains("own"),
            "{pattern}"
        );
    }
}
