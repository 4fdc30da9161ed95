//! Undo reverses a step on the skill as it is now, so that later work stays.

use std::path::Path;

use crate::sandbox::*;

fn work_in(skill: &Path) {
    write(skill.join(".git/refs/heads/feature"), "later");
    write(skill.join("data/journal"), "later");
}

fn has_the_work(skill: &Path) -> bool {
    let files = [".git/refs/heads/feature", "data/journal"];
    files.iter().all(|file| skill.join(file).exists())
}

#[test]
fn a_moved_skill_goes_back_with_all_that_it_holds_now() {
    for is_by_approval in [false, true] {
        let sandbox = Sandbox::new();
        let skill = add_skill(&sandbox.root, "tally");
        sandbox.run("state tally data --yes");
        sandbox.run(&match is_by_approval {
            true => sandbox.approval("tally") + " --into .agents/skills",
            false => "move tally --to .agents/skills --yes".into(),
        });
        assert_eq!(sandbox.json("show tally")["state"][0], "data");
        let moved = sandbox.project.join(".agents/skills/tally");
        work_in(&moved);
        write(moved.join("edit.md"), "An edit.");

        sandbox.run("undo --yes");
        assert!(has_the_work(&skill) && skill.join("edit.md").exists() && !moved.exists());
        sandbox.run("undo 3 --yes");
        assert!(has_the_work(&moved) && !skill.exists());
    }
}

#[test]
fn a_skill_that_is_disabled_again_keeps_its_work_through_gc() {
    let sandbox = Sandbox::new();
    let skill = sandbox.approved_skill("tally");
    sandbox.run("disable tally --yes");
    sandbox.run("enable tally --yes");
    work_in(&skill);
    for command in ["undo", "undo 2", "undo 5", "gc --drop-history"] {
        sandbox.run(&format!("{command} --yes"));
    }
    assert_eq!(sandbox.statuses(), "tally disabled");
    sandbox.run("enable tally --yes");
    assert!(has_the_work(&skill));
}

#[test]
fn undoing_an_install_leaves_later_commits_and_state_where_they_are() {
    let sandbox = Sandbox::new();
    sandbox.propose("tally", "Count.");
    sandbox.approve("p1");
    sandbox.run("state tally data --yes");
    let skill = sandbox.root.join("tally");
    work_in(&skill);

    sandbox.run("undo 1 --yes");
    assert!(has_the_work(&skill) && !skill.join("SKILL.md").exists());
    sandbox.approve("p1");
    assert!(has_the_work(&skill) && sandbox.statuses() == "tally approved");
}

#[test]
fn a_checkout_that_a_move_would_break_is_refused() {
    let ties = [
        (".git", "gitdir: ../../../.git/modules/tally\n"),
        (
            "vendor/.git",
            "gitdir: /srv/repository/.git/worktrees/vendor\n",
        ),
        (".git/worktrees/other/gitdir", "/srv/other/.git\n"),
    ];
    for (path, text) in ties {
        let sandbox = Sandbox::new();
        write(add_skill(&sandbox.root, "tally").join(path), text);
        let into = sandbox.approval("tally") + " --into .agents/skills";
        for command in ["move tally --to user --yes", &into] {
            assert!(
                sandbox.refusal(command).contains("Move it with git"),
                "{path}"
            );
        }
    }
    let sandbox = Sandbox::new();
    let own_submodule = add_skill(&sandbox.root, "tally").join("vendor/.git");
    write(own_submodule, "gitdir: ../.git/modules/vendor\n");
    sandbox.run("move tally --to user --yes");
}

#[test]
fn an_enable_is_not_undone_from_under_a_later_approval() {
    let sandbox = Sandbox::new();
    let skill = sandbox.approved_skill("tally");
    sandbox.run("disable tally --yes");
    sandbox.run("enable tally --yes");
    append(skill.join("SKILL.md"), "More.\n");
    sandbox.approve("tally");
    assert!(sandbox.refusal("undo 3 --yes").contains("skillvet disable"));
}

#[test]
fn kept_files_that_were_tampered_with_are_not_put_back() {
    let sandbox = Sandbox::new();
    append(sandbox.approved_skill("tally").join("SKILL.md"), "More.\n");
    sandbox.run("reject tally --yes");
    let mut kept = sandbox.store().join("kept").read_dir().unwrap();
    std::fs::remove_file(kept.next().unwrap().unwrap().path().join("SKILL.md")).unwrap();
    assert!(sandbox.refusal("undo --yes").contains("skillvet restore"));
    assert_eq!(sandbox.statuses(), "tally approved");
}

#[test]
#[cfg(debug_assertions)]
fn an_edit_after_an_interrupted_undo_outlives_the_history() {
    let sandbox = Sandbox::new();
    let file = sandbox.approved_skill("tally").join("SKILL.md");
    append(&file, "More.\n");
    sandbox.run("reject tally --yes");
    sandbox.kill_at("moved-1", "undo --yes");
    append(&file, "After the kill.\n");
    assert_eq!(sandbox.statuses(), "tally approved");
    sandbox.run("gc --drop-history --yes");
    let mut kept = tree(&sandbox.store().join("kept")).into_values();
    assert!(kept.any(|file| file.0.contains("After the kill.")));
}
