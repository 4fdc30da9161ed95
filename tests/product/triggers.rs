//! Which skill a request would choose.

use serde_json::{Value, json};

use crate::opinion::{saying, serve};
use crate::sandbox::*;
use crate::terminal::Terminal;

fn describe(root: &std::path::Path, name: &str, description: &str) {
    write(
        root.join(name).join("SKILL.md"),
        format!("---\nname: {name}\ndescription: {description}\n---\nGo.\n"),
    );
}

fn with_rivals() -> Sandbox {
    let sandbox = Sandbox::new();
    let user = sandbox.top.join("home/.claude/skills");
    describe(
        &user,
        "notes",
        "Drafts release notes and changelogs from merged commits.",
    );
    describe(&user, "sheets", "Tidies spreadsheets.");
    describe(
        &user,
        "manual",
        "Writes the changelog for a release.\ndisable-model-invocation: true",
    );
    describe(&sandbox.root, "history", "Explains old commits.");
    sandbox
}

fn messages_of(rule: &str, checked: &Value) -> Vec<String> {
    let findings = checked["skills"][0]["findings"].as_array().unwrap().iter();
    findings
        .filter(|one| one["rule"] == rule)
        .map(|one| one["message"].as_str().unwrap().into())
        .collect()
}

#[test]
fn a_request_ranks_what_a_model_is_offered_with_the_words_that_matched() {
    let sandbox = with_rivals();
    for path in ["", ".claude/skills"] {
        let matches = &sandbox.json(&format!("try changelog,of,the,Commits {path}"))["matches"];
        assert_eq!(
            (&matches[0]["name"], &matches[0]["words"]),
            (&json!("notes"), &json!(["changelog", "commits"]))
        );
        assert_eq!(
            (&matches[1]["name"], &matches[2]),
            (&json!("history"), &Value::Null)
        );
    }
    assert!(
        sandbox
            .run("try quince")
            .starts_with("No name or description of 3 skills")
    );
}

#[test]
fn a_named_model_is_asked_to_choose() {
    let sandbox = with_rivals();
    let requests = serve(&sandbox, saying(r#"{"skill": "history"}"#), "");
    assert!(sandbox.json("try commits")["model"].is_null() && requests.lock().unwrap().is_empty());
    assert_eq!(
        sandbox.json("try commits --model small")["model"]["choice"],
        "history"
    );
    let mut terminal = Terminal::open(&sandbox, "watch");
    terminal
        .sees("watching")
        .press("Tcommits")
        .sees("notes")
        .sees("ask the model")
        .settle()
        .press("\r")
        .sees("The model chooses history.");
}

#[test]
fn a_skill_in_a_path_is_compared_with_everything_installed() {
    let sandbox = with_rivals();
    assert_eq!(
        messages_of("trigger-overlap", &sandbox.json("check .claude/skills")),
        [""; 0]
    );
    describe(
        &sandbox.top.join("drafts"),
        "changes",
        "Writes a changelog and release notes from the commits.",
    );
    let overlaps = messages_of("trigger-overlap", &sandbox.json("check ../drafts"));
    assert!(
        overlaps[0].contains("~/.claude/skills/notes"),
        "{overlaps:?}"
    );
    describe(&sandbox.root, "a", "Counts.");
    describe(&sandbox.top.join("home/.claude/skills"), "a", "Adds.");
    assert_eq!(
        messages_of("name-collision", &sandbox.json("check .claude/skills/a")).len(),
        1
    );
}

#[test]
fn example_requests_pass_or_fail_on_each_save() {
    let sandbox = with_rivals();
    let examples = "\u{FEFF}# Mine\r\n+ who broke the changelog\r\n- tidy my spreadsheet\r\n\r\nexplain this commit\r\n";
    write(sandbox.root.join("history/evals/requests.txt"), examples);
    let checked = sandbox.json("check .claude/skills");
    let passes: Vec<&Value> = checked["skills"][0]["examples"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| &one["passes"])
        .collect();
    assert_eq!(passes, [false, true, true]);
    let mut terminal = Terminal::open(&sandbox, "watch .claude/skills");
    terminal
        .sees("✗ who broke the changelog")
        .sees("notes wins for");
    describe(
        &sandbox.root,
        "history",
        "Explains old commits, and who broke what.",
    );
    terminal.sees("✓ who broke the changelog").sees("1 fixed");
}
