//! What is loaded, and from where, follows the clients' own records.

use serde_json::{Value, json};

use super::add_plugin;
use crate::sandbox::*;

fn loads(sandbox: &Sandbox, client: &str) -> Vec<String> {
    let listed = sandbox.json("list");
    let is_loaded = |skill: &&Value| {
        skill["loaded_by"]
            .as_array()
            .unwrap()
            .contains(&json!(client))
    };
    let loaded = listed["skills"]
        .as_array()
        .unwrap()
        .iter()
        .filter(is_loaded);
    loaded
        .map(|skill| skill["name"].as_str().unwrap().into())
        .collect()
}

#[test]
fn only_the_recorded_version_of_a_plugin_is_listed() {
    let sandbox = Sandbox::new();
    add_skill(&sandbox.install("2.0.0").join("skills"), "abandoned");
    sandbox.install("1.4.0");
    assert_eq!(sandbox.statuses(), "tally new");
}

#[test]
fn only_the_users_own_settings_keep_a_plugin_out_of_the_queue() {
    let sandbox = Sandbox::new();
    sandbox.install("1.4.0");
    assert_eq!(loads(&sandbox, "claude"), ["tally"]);
    sandbox.switch_plugin("project/.claude/settings.json", false);
    assert!(loads(&sandbox, "claude").is_empty());
    assert_eq!(sandbox.queue(), "garden new, tally new");

    write(sandbox.project.join(".claude/settings.json"), "{}");
    sandbox.switch_plugin("home/.claude/settings.json", false);
    assert_eq!(sandbox.queue(), "");
    assert!(
        sandbox.json("list")["notes"]
            .to_string()
            .contains("turned off")
    );
}

#[test]
fn a_broken_record_hides_nothing() {
    let sandbox = Sandbox::new();
    sandbox.install("1.4.0");
    write(
        sandbox
            .top
            .join("home/.claude/plugins/installed_plugins.json"),
        "{",
    );
    assert_eq!(sandbox.queue(), "garden new, tally new");
}

#[test]
fn codex_prefers_its_local_version_and_has_a_switch_for_each_skill() {
    let sandbox = Sandbox::new();
    let cached = sandbox.top.join("home/.codex/plugins/cache/town/garden");
    add_skill(
        &add_plugin(cached.join("9.0.0"), "9.0.0").join("skills"),
        "abandoned",
    );
    add_plugin(cached.join("local"), "1.0.0");
    let other = add_skill(&sandbox.project.join(".agents/skills"), "other");
    assert_eq!(loads(&sandbox, "codex"), ["tally", "other"]);
    let switch = format!(
        "[[skills.config]]\npath = {:?}\nenabled = false\n",
        other.join("SKILL.md")
    );
    write(sandbox.top.join("home/.codex/config.toml"), switch);
    assert_eq!(loads(&sandbox, "codex"), ["tally"]);
}

#[test]
fn roots_come_from_packages_and_from_the_clients_settings() {
    let sandbox = Sandbox::new();
    sandbox.git("init --quiet");
    add_skill(
        &sandbox.project.join("packages/shop/.claude/skills"),
        "nested",
    );
    add_skill(&sandbox.top.join("home/.config/agents/skills"), "shared");
    add_skill(&sandbox.project.join("team"), "configured");
    write(
        sandbox.project.join("opencode.json"),
        r#"{"skills": {"paths": ["team"]}}"#,
    );
    assert_eq!(sandbox.statuses(), "shared new, nested new, configured new");
}

#[test]
fn trust_survives_a_copy_becoming_a_link_and_the_link_moving() {
    let sandbox = Sandbox::new();
    let mut folder = sandbox.approved_skill("tally");
    for store in ["first", "second"] {
        let moved = sandbox.top.join(store);
        std::fs::rename(&folder, &moved).unwrap();
        let _ = std::fs::remove_file(sandbox.root.join("tally"));
        link(sandbox.root.join("tally"), &moved);
        assert_eq!(
            (sandbox.statuses(), sandbox.queue()),
            ("tally approved".into(), "".into())
        );
        append(moved.join("SKILL.md"), "More.\n");
        assert_eq!(sandbox.queue(), "tally changed");
        sandbox.approve("tally");
        folder = moved;
    }
}

#[test]
fn what_is_obeyed_and_not_reviewed_is_named() {
    let sandbox = Sandbox::new();
    write(sandbox.project.join("AGENTS.md"), "Be brief.");
    assert!(
        sandbox.json("list")["unreviewed"]
            .to_string()
            .contains("AGENTS.md")
    );
}
