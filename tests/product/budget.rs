//! What skills cost each client, what each client does with them, and findings across skills.

use serde_json::Value;

use crate::sandbox::{Sandbox, add_skill, write};

fn described(name: &str, description: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n")
}

fn messages(sandbox: &Sandbox, item: &str, rule: &str) -> String {
    let findings = sandbox.json(&format!("show {item}"))["findings"].take();
    let of_rule = findings
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["rule"] == rule);
    of_rule
        .map(|finding| format!("{} {}", finding["severity"], finding["message"]))
        .collect()
}

fn fates(sandbox: &Sandbox, item: &str) -> String {
    let matrix = sandbox.json(&format!("show {item}"))["client_matrix"].take();
    let telling = matrix
        .as_array()
        .unwrap()
        .iter()
        .filter(|one| one["fate"] != "elsewhere");
    let each: Vec<String> = telling
        .map(|one| format!("{} {}", one["client"], one["fate"]).replace('"', ""))
        .collect();
    each.join(", ")
}

#[test]
fn a_budget_is_the_listing_as_the_client_renders_it() {
    let sandbox = Sandbox::new();
    let user = sandbox.top.join("home/.claude/skills");
    write(
        sandbox.root.join("a/SKILL.md"),
        described("a", "Has <b>.\nwhen_to_use: Now.", "Go."),
    );
    write(
        user.join("long/SKILL.md"),
        described("long", &"x".repeat(2000), "Go."),
    );
    write(
        user.join("manual/SKILL.md"),
        described("manual", "d\ndisable-model-invocation: true", "Go."),
    );
    let claude = || sandbox.json("budget --client claude")["clients"][0].take();
    let (short, long) = (
        "- a: Has &lt;b&gt;. - Now.\n".len(),
        "- long: \n".len() + 1536,
    );
    assert_eq!(
        claude()["by_scope"],
        serde_json::json!({ "project": short, "user": long })
    );
    assert_eq!(
        [&claude()["skills"][0]["chars"], &claude()["over_limit"]],
        [&Value::from(long), &true.into()]
    );
    sandbox.run(&format!(
        "budget --client claude --max-chars {}",
        short + long
    ));
    assert!(
        sandbox
            .exits(
                1,
                &format!("budget --client claude --max-chars {}", short + long - 1)
            )
            .contains("Over --max-chars")
    );
    assert!(sandbox.refusal("budget --client cloude").contains("claude"));
}

#[test]
fn codex_is_charged_for_descriptions_only_once_it_lists_them() {
    let sandbox = Sandbox::new();
    write(
        sandbox.project.join(".agents/skills/a/SKILL.md"),
        described("a", &"x".repeat(100), "Go."),
    );
    let chars = || {
        sandbox.json("budget --client codex")["clients"][0]["chars"]
            .as_u64()
            .unwrap()
    };
    let names_only = chars();
    write(
        sandbox.top.join("home/.codex/config.toml"),
        "features.omit_skill_descriptions = false",
    );
    assert_eq!(chars(), names_only + 100);
}

#[test]
fn the_matrix_says_who_loads_a_skill_and_who_wins_a_name() {
    let sandbox = Sandbox::new();
    let shared = sandbox.project.join(".agents/skills");
    write(
        shared.join("group/deep/SKILL.md"),
        described("deep", "Use when: asked", "Go."),
    );
    let expected = "codex loads, gemini skipped, copilot unknown, vscode unknown, cursor unknown, opencode loads, pi skipped, omp skipped, openclaw loads";
    assert_eq!(fates(&sandbox, "deep"), expected);
    assert!(
        messages(&sandbox, "deep", "client-skips").contains("pi (a value with `: ` is not quoted)")
    );

    add_skill(&sandbox.root, "tally");
    add_skill(&sandbox.top.join("home/.claude/skills"), "tally");
    let item = ".claude/skills/tally";
    assert_eq!(
        fates(&sandbox, item),
        "claude shadowed, copilot loads, vscode unknown, cursor unknown, opencode unknown, omp loads"
    );
    assert!(messages(&sandbox, item, "name-collision").contains("claude (that one wins)"));

    write(
        sandbox.top.join("home/.hermes/skills/wordy/SKILL.md"),
        described("wordy", &"x".repeat(61), "Go."),
    );
    assert!(messages(&sandbox, "wordy", "client-cuts").contains("hermes (it shows 60 of"));
}

#[test]
fn catalog_findings_prompt_a_look_and_leave_the_verdict_alone() {
    let sandbox = Sandbox::new();
    let words = |topic: &str| {
        (0..80)
            .map(|number| format!("{topic}{number} "))
            .collect::<String>()
    };
    let trigger = "Use to merge, split, rotate, stamp, encrypt or compress portable documents.";
    let user = sandbox.top.join("home/.claude/skills");
    let skills = [
        (&sandbox.root, "one", "Use for apples.", words("a")),
        (&user, "copy", "Use for pears.", words("a") + "more"),
        (&sandbox.root, "pdf", trigger, words("b")),
        (&sandbox.root, "rival", trigger, words("c")),
        (&sandbox.root, "thin", &"d".repeat(100), "b".repeat(299)),
        (&sandbox.root, "lean", &"e".repeat(100), "b".repeat(300)),
        (&sandbox.root, "ample", &"f".repeat(100), "b".repeat(500)),
        (
            &user,
            "tied",
            "Use for deploys.",
            "Work in ~/code/billing-api.".into(),
        ),
        (
            &sandbox.root,
            "local",
            "Use for tests.",
            "Work in ~/code/billing-api.".into(),
        ),
    ];
    for (root, name, description, body) in skills {
        write(
            root.join(name).join("SKILL.md"),
            described(name, description, &body),
        );
    }
    let expected = [
        ("one", "near-duplicate", "skills/copy"),
        ("pdf", "trigger-overlap", "skills/rival"),
        ("thin", "content-ratio", "\"low\""),
        ("lean", "content-ratio", "\"info\""),
        ("tied", "tied-to-a-project", "billing-api"),
    ];
    let report = sandbox.json("check --fail-on info");
    let of = |name: &str, rule: &str| {
        let skill = report["skills"]
            .as_array()
            .unwrap()
            .iter()
            .find(|skill| skill["name"] == name)
            .unwrap();
        let findings = skill["findings"].as_array().unwrap().iter();
        findings
            .filter(|finding| finding["rule"] == rule)
            .map(Value::to_string)
            .collect::<String>()
    };
    expected
        .iter()
        .for_each(|(name, rule, words)| assert!(of(name, rule).contains(words), "{name} {rule}"));
    assert_eq!(
        [
            of("ample", "content-ratio"),
            of("local", "tied-to-a-project"),
            of("pdf", "near-duplicate")
        ],
        ["", "", ""]
    );
    sandbox.run("check --fail-on info");
}
