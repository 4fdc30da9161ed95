//! Disabling, moving, notes and roles. Each leaves a skill's files as they were, and is undone.

use crate::sandbox::{Sandbox, add_skill, link, read, tree, write};
use crate::terminal::Terminal;

fn with_skills(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    names
        .iter()
        .for_each(|name| drop(add_skill(&sandbox.root, name)));
    sandbox.run("baseline --yes");
    sandbox
}

#[test]
fn a_disabled_skill_comes_back_whole_with_its_links_and_its_status() {
    let sandbox = with_skills(&["changed", "tally"]);
    write(
        sandbox.root.join("tally/.git/HEAD"),
        "ref: refs/heads/main\n",
    );
    write(sandbox.root.join("changed/more.md"), "x");
    link(
        sandbox.project.join(".agents/skills/tally"),
        "../../.claude/skills/tally",
    );
    let before = tree(&sandbox.project);
    for name in ["tally", "changed"] {
        sandbox.run(&format!("disable {name} --yes"));
    }
    assert!(tree(&sandbox.project).is_empty());
    assert_eq!(
        (sandbox.statuses(), sandbox.queue()),
        ("changed disabled, tally disabled".into(), String::new())
    );
    assert!(sandbox.run("show tally").contains("Count the words."));
    assert!(
        sandbox
            .refusal("reject tally --yes")
            .contains("enable it first")
    );

    sandbox.run("enable tally --yes");
    sandbox.run("undo --yes");
    assert!(tree(&sandbox.project).is_empty());
    sandbox.run("enable tally --yes");
    sandbox.run("undo 3 --yes");
    assert_eq!(
        (tree(&sandbox.project), sandbox.statuses()),
        (before, "changed changed, tally baseline".into())
    );
    assert!(
        sandbox
            .refusal("enable tally --yes")
            .contains("not disabled")
    );
    std::fs::remove_dir_all(sandbox.root.join("changed")).unwrap();
    assert_eq!(sandbox.queue(), "changed missing");
}

#[test]
fn enabling_overwrites_nothing() {
    let sandbox = with_skills(&["tally"]);
    sandbox.run("disable tally --yes");
    write(sandbox.root.join("tally/mine.txt"), "mine");
    assert!(
        sandbox
            .refusal("enable tally --yes")
            .contains("move it first")
    );
}

#[test]
fn a_move_keeps_the_bytes_and_the_trust() {
    let sandbox = with_skills(&["tally"]);
    let (before, moved) = (
        tree(&sandbox.root.join("tally")),
        sandbox.top.join("home/.claude/skills/tally"),
    );
    sandbox.run("move tally --to user --yes");
    assert_eq!(
        (tree(&moved), sandbox.statuses()),
        (before.clone(), "tally baseline".into())
    );
    assert!(
        sandbox
            .refusal("move tally --to user --yes")
            .contains("exists already")
    );
    sandbox.run("move tally --to project --yes");
    assert_eq!(
        (tree(&sandbox.root.join("tally")), moved.exists()),
        (before.clone(), false)
    );
    sandbox.run("undo --yes");
    sandbox.run("undo --yes");
    assert_eq!(
        (tree(&sandbox.root.join("tally")), sandbox.statuses()),
        (before, "tally baseline".into())
    );
}

#[test]
fn of_a_skill_that_is_only_linked_in_only_the_link_is_moved_or_disabled() {
    let sandbox = Sandbox::new();
    let real = add_skill(&sandbox.top.join("dotfiles"), "tally");
    link(sandbox.root.join("tally"), &real);
    sandbox.approve("tally");
    let (before, moved) = (tree(&real), sandbox.top.join("home/.claude/skills/tally"));
    sandbox.run("move tally --to user --yes");
    assert!(moved.is_symlink() && tree(&sandbox.root).is_empty());
    sandbox.run("disable tally --yes");
    assert_eq!(
        (moved.exists(), sandbox.statuses()),
        (false, "tally disabled".into())
    );
    sandbox.run("enable tally --yes");
    assert_eq!(
        (tree(&real), sandbox.statuses()),
        (before, "tally approved".into())
    );
}

#[test]
fn a_trusted_skill_becomes_a_note_and_comes_back() {
    let sandbox = with_skills(&["tally"]);
    let before = tree(&sandbox.root);
    sandbox.run("note tally --yes");
    assert!(read(sandbox.top.join("state/notes/tally.md")).contains("Count the words."));
    assert_eq!(sandbox.statuses(), "");
    sandbox.run("undo --yes");
    assert_eq!(
        (tree(&sandbox.root), sandbox.statuses()),
        (before, "tally baseline".into())
    );
}

#[test]
fn a_role_disables_the_rest_and_is_switched_back() {
    let sandbox = with_skills(&["db-load", "db-save", "mine", "web"]);
    sandbox.run("disable mine --yes");
    let before = tree(&sandbox.root);
    assert!(
        sandbox
            .run("role save data db-* wbe --yes")
            .contains("No skill here is named wbe")
    );
    sandbox.run("role save front web mine --yes");
    assert!(
        sandbox
            .run("role apply data --dry-run")
            .contains("claude    3 → 2 skills")
    );
    assert!(
        sandbox
            .refusal("role apply date --yes")
            .contains("did you mean `data`")
    );
    assert_eq!(tree(&sandbox.root), before);

    sandbox.run("role apply data --yes");
    assert_eq!(
        sandbox.statuses(),
        "db-load baseline, db-save baseline, mine disabled, web disabled"
    );
    assert!(
        sandbox
            .run("role apply front --yes")
            .contains("you disabled it yourself")
    );
    assert_eq!(
        sandbox.statuses(),
        "db-load disabled, db-save disabled, mine disabled, web baseline"
    );
    sandbox.run("undo --yes");
    assert_eq!(sandbox.json("role")["roles"][0]["applied"], true);
    assert!(
        sandbox
            .refusal("role delete data --yes")
            .contains("switch it off")
    );
    sandbox.run("role off --yes");
    assert_eq!(tree(&sandbox.root), before);

    sandbox.run("role delete data --yes");
    assert!(!sandbox.run("role").contains("data"));
    sandbox.run("undo --yes");
    assert!(
        sandbox.run("role list").contains("data")
            && sandbox.run("log").contains("saved the role front")
    );
}

#[test]
fn the_budget_tab_curates() {
    let sandbox = with_skills(&["dearest-one", "second", "web"]);
    let before = tree(&sandbox.root);
    let mut screen = Terminal::open(&sandbox, "");
    screen
        .sees("watching")
        .press("3")
        .sees("3 skills for claude")
        .sees("% of 8,000");
    screen
        .press(" P")
        .sees("Name the role")
        .press("solo\r")
        .sees("3 → 1 skills")
        .press("y")
        .sees("saved the role solo");
    screen
        .press("4")
        .sees("History 2")
        .press("3p")
        .sees("Apply which role?");
    screen
        .press("\r")
        .sees("Disables 2 skills")
        .press("y")
        .sees("1 skill for claude")
        .sees("role solo");
    screen
        .press("Go")
        .sees("Enable web")
        .press("y")
        .sees("2 skills for claude");
    screen.press("4").sees("History 4");
    screen
        .press("3M")
        .sees("~/.claude/skills")
        .press("\r")
        .sees("Move web")
        .press("y")
        .sees("user 43");
    screen
        .press("u")
        .sees("Undo: moved web")
        .press("y")
        .loses("user 43");
    screen
        .press("p")
        .sees("off")
        .press("\r")
        .sees("Switch the role solo off")
        .press("y")
        .sees("3 skills for claude");
    assert_eq!(tree(&sandbox.root), before);
    screen.press("]").sees("3 skills for copilot");
}
