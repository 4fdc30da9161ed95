//! One skill opened for editing, for a limited time.

use serde_json::json;

use crate::sandbox::*;
use crate::terminal::Terminal;

fn strict_write(sandbox: &Sandbox, path: &str) -> String {
    let input =
        json!({ "file_path": sandbox.root.join(path), "content": skill_md("tally", "Other.") });
    sandbox.claude("--strict", "Write", input)
}

#[test]
fn a_strict_hook_lets_only_the_open_skill_be_changed_and_used() {
    let sandbox = Sandbox::new();
    let (tally, other) = (
        sandbox.approved_skill("tally"),
        sandbox.approved_skill("other"),
    );
    let asked = sandbox.claude(
        "--strict",
        "Bash",
        json!({ "command": "skillvet pair tally --yes" }),
    );
    assert!(asked.contains("the user's to run"));
    sandbox.run("pair tally --yes");
    append(tally.join("SKILL.md"), "More.\n");
    link(tally.join("next"), &other);
    let uses = || sandbox.claude("--strict", "Skill", json!({ "skill": "tally" }));
    assert_eq!(
        (strict_write(&sandbox, "tally/SKILL.md"), uses()),
        Default::default()
    );
    for outside in [
        "other/SKILL.md",
        "tally/next/SKILL.md",
        "tally/inner/SKILL.md",
    ] {
        assert_ne!(strict_write(&sandbox, outside), "", "{outside}");
    }
    assert!(sandbox.run("queue").contains("open for editing until"));
    sandbox.run("pair tally --end --yes");
    assert!(uses().contains("no person has approved"));
    assert_ne!(strict_write(&sandbox, "tally/SKILL.md"), "");
}

#[test]
fn an_approval_ends_it() {
    let sandbox = Sandbox::new();
    add_skill(&sandbox.root, "tally");
    sandbox.run("pair tally --minutes 5 --yes");
    sandbox.approve("tally");
    assert!(
        sandbox
            .refusal("pair tally --end --yes")
            .contains("is not open")
    );
    assert!(
        sandbox
            .refusal("pair tally --minutes 9999 --yes")
            .starts_with("usage")
    );
}

#[test]
fn the_header_shows_it_and_the_change_arrives_when_the_time_is_up() {
    let sandbox = Sandbox::new();
    let tally = sandbox.approved_skill("tally");
    let mut terminal = Terminal::open(&sandbox, "");
    terminal
        .sees("watching")
        .press("E")
        .sees("Nothing is trusted")
        .press("y")
        .sees("✎ tally until");
    append(tally.join("SKILL.md"), "A further step.\n");
    terminal.sees("A further step.").loses("arrived");
    let store = rusqlite::Connection::open(sandbox.store().join("store.db")).unwrap();
    let soon = "UPDATE decisions SET body = json_set(body, '$.actions[0].effects[0].until', unixepoch() + 3) WHERE id = 2";
    store.execute(soon, []).unwrap();
    write(sandbox.store().join("changed"), "now");
    terminal.sees("arrived: tally").loses("✎");
}
