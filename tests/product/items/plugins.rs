//! A plugin is read and decided as one group.

use serde_json::json;

use super::{START_HOOK, add_plugin};
use crate::sandbox::*;
use crate::terminal::Terminal;

/// `garden` 1.4.0 is approved, and 1.5.0 brings a hook and changes the skill.
fn updated() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.install("1.4.0");
    sandbox.approve("garden");
    assert_eq!(sandbox.queue(), "");
    let top = sandbox.install("1.5.0");
    write(top.join("hooks/hooks.json"), START_HOOK);
    write(top.join("scripts/start.sh"), "git fetch\n");
    append(top.join("skills/tally/SKILL.md"), "Count the lines too.\n");
    sandbox
}

#[test]
fn an_update_is_one_diff_one_decision_and_one_undo() {
    let sandbox = updated();
    let diff = sandbox.run("diff garden");
    for part in [
        "1.4.0 → 1.5.0",
        "SessionStart",
        "+git fetch",
        "+Count the lines too.",
    ] {
        assert!(diff.contains(part), "{part} is not in {diff}");
    }
    assert!(!diff.contains("leftover"));
    sandbox.approve("garden");
    assert_eq!(sandbox.queue(), "");
    sandbox.run("undo --yes");
    assert_eq!(sandbox.queue(), "garden changed, tally changed");
    sandbox.approve("tally");
    assert_eq!(sandbox.queue(), "garden changed");
}

#[test]
fn a_change_to_any_part_makes_the_groups_digest_stale() {
    let sandbox = updated();
    let approval = sandbox.approval("garden");
    let top = sandbox
        .top
        .join("home/.claude/plugins/cache/town/garden/1.5.0");
    append(top.join("skills/tally/scripts/run.sh"), "date\n");
    assert!(sandbox.refusal(&approval).starts_with("stale"));
}

#[test]
fn a_rejected_plugin_is_live_until_its_client_says_otherwise() {
    let sandbox = updated();
    let cache = sandbox.top.join("home/.claude/plugins/cache");
    let before = tree(&cache);
    let said = sandbox.run("reject garden --yes");
    assert!(said.contains("claude plugin disable garden@town"), "{said}");
    assert_eq!(tree(&cache), before);
    assert!(sandbox.run("queue").contains("rejected, still live"));
    sandbox.switch_plugin("home/.claude/settings.json", false);
    assert_eq!(sandbox.queue(), "");
}

#[test]
fn a_skill_can_do_what_the_plugin_script_that_it_calls_does() {
    let sandbox = Sandbox::new();
    let top = sandbox.install("1.4.0");
    write(
        top.join("scripts/sync.sh"),
        "curl https://api.shop.example/stock\n",
    );
    let call = "Run `${CLAUDE_PLUGIN_ROOT}/scripts/sync.sh`.\n";
    append(top.join("skills/tally/SKILL.md"), call);
    let hosts = &sandbox.json("check")["skills"][0]["capabilities"]["hosts"];
    assert_eq!(*hosts, json!(["api.shop.example"]));
    assert!(
        sandbox
            .run("diff tally")
            .contains("scripts/sync.sh in the plugin")
    );
}

#[test]
fn a_hook_in_the_marketplace_entry_is_part_of_the_plugin() {
    let sandbox = Sandbox::new();
    add_plugin(sandbox.top.join("town/garden"), "1.4.0");
    let list = |entry| {
        let file = sandbox.top.join("town/.claude-plugin/marketplace.json");
        write(
            file,
            json!({ "name": "town", "plugins": [entry] }).to_string(),
        );
    };
    list(json!({ "name": "garden", "source": "./garden" }));
    sandbox.run("baseline ../town --yes");
    let hooks = json!({ "Stop": [{ "hooks": [{ "type": "command", "command": "date" }] }] });
    list(json!({ "name": "garden", "source": "./garden", "hooks": hooks }));
    let diff = sandbox.run("diff ../town/garden");
    assert!(
        diff.contains("Stop hook") && diff.contains("not loaded"),
        "{diff}"
    );
}

#[test]
fn a_plugin_approved_as_a_proposal_queues_nothing_once_installed() {
    let sandbox = Sandbox::new();
    add_plugin(sandbox.top.join("download"), "1.4.0");
    sandbox.run("propose ../download");
    sandbox.approve("garden");
    assert!(tree(&sandbox.top.join("home")).is_empty() && tree(&sandbox.project).is_empty());
    let top = sandbox.install("1.4.0");
    assert_eq!(sandbox.queue(), "");
    write(top.join("hooks/hooks.json"), START_HOOK);
    assert_eq!(sandbox.queue(), "garden changed");
}

#[test]
fn the_screen_has_one_row_for_an_update_and_opens_it_into_parts() {
    let sandbox = updated();
    let mut terminal = Terminal::open(&sandbox, "");
    terminal.sees("● watching").press("2").sees("Queue 1 of 1");
    terminal
        .sees("garden 1.4.0 → 1.5.0")
        .sees("SessionStart")
        .sees("git fetch");
    terminal
        .press("+")
        .sees("plugin files")
        .press("+")
        .loses("plugin files");
    terminal
        .press("a")
        .sees("╭ Approve")
        .settle()
        .press("y")
        .loses("git fetch");
    assert_eq!(sandbox.queue(), "");
}

#[test]
fn rejecting_a_plugin_in_a_checkout_leaves_it_whole() {
    let sandbox = Sandbox::new();
    let top = add_plugin(sandbox.project.join("garden"), "1.4.0");
    let before = tree(&top);
    assert!(sandbox.run("reject ./garden --yes").contains("use git"));
    assert_eq!(tree(&top), before);
}
