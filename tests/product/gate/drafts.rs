//! Which writes start a skill, and how its draft and its proposal keep in step.

use serde_json::json;

use super::draft_named_in;
use crate::sandbox::{Sandbox, add_skill, link, read, set_mode, skill_md, tree, write};
use crate::terminal::Terminal;

fn proposals(sandbox: &Sandbox) -> usize {
    sandbox.json("proposals")["proposals"]
        .as_array()
        .unwrap()
        .len()
}

#[test]
fn a_skill_arrives_whole_through_held_writes_and_its_draft() {
    let sandbox = Sandbox::new();
    let skill = sandbox.root.join("tally");
    let draft = draft_named_in(&sandbox.claude_writes(skill.join("scripts/run.sh"), "wc\n"));
    assert!(
        sandbox
            .refusal(&sandbox.approval("tally"))
            .contains("no SKILL.md yet")
    );
    assert_eq!(sandbox.claude_writes(draft.join("notes.md"), "x"), "");
    write(draft.join("notes.md"), "x");
    sandbox.claude_writes(skill.join("SKILL.md"), &skill_md("tally", "Count."));

    let edit = json!({ "file_path": skill.join("scripts/run.sh"), "old_string": "wc", "new_string": "wc -w" });
    sandbox.claude("", "Edit", edit.clone());
    let before = proposals(&sandbox);
    assert!(sandbox.claude("", "Edit", edit).contains("held for review"));
    assert_eq!(
        proposals(&sandbox),
        before,
        "a duplicate delivery changed something"
    );

    set_mode(draft.join("scripts/run.sh"), 0o755);
    assert_eq!(sandbox.queue(), "tally proposed");
    sandbox.approve("tally");
    assert_eq!(tree(&skill), tree(&draft));
    assert_eq!(
        tree(&skill)[std::path::Path::new("scripts/run.sh")],
        ("wc -w\n".into(), true)
    );
    assert_eq!((tree(&skill).len(), sandbox.queue()), (3, String::new()));
}

#[test]
fn parallel_writes_all_land_in_one_item() {
    let sandbox = Sandbox::new();
    let skill = sandbox.root.join("tally");
    std::thread::scope(|scope| {
        for number in 0..50 {
            let name = if number == 0 {
                "SKILL.md".into()
            } else {
                format!("{number}.md")
            };
            let (sandbox, file) = (&sandbox, skill.join(name));
            scope.spawn(move || {
                let reason = sandbox.claude_writes(file, &skill_md("tally", "x"));
                assert!(reason.contains("held for review"), "{reason}");
            });
        }
    });
    sandbox.approve("tally");
    assert_eq!(tree(&skill).len(), 50);
}

#[test]
fn an_edit_of_a_draft_reaches_the_screen() {
    let sandbox = Sandbox::new();
    let mut screen = Terminal::open(&sandbox, "");
    let reason = sandbox.claude_writes(
        sandbox.root.join("tally/SKILL.md"),
        &skill_md("tally", "First."),
    );
    screen.press("2");
    screen.sees("First.");
    write(
        draft_named_in(&reason).join("SKILL.md"),
        skill_md("tally", "Second."),
    );
    screen.sees("Second.");
}

#[test]
fn rejected_bytes_are_not_queued_again_and_a_mended_file_keeps_the_rest() {
    let sandbox = Sandbox::new();
    let (skill, text) = (sandbox.root.join("tally"), skill_md("tally", "Count."));
    sandbox.claude_writes(skill.join("SKILL.md"), &text);
    sandbox.claude_writes(skill.join("run.sh"), "wc");
    sandbox.run("reject tally --reason too-thin --yes");
    assert!(
        sandbox
            .claude_writes(skill.join("SKILL.md"), &text)
            .contains("too-thin")
    );
    assert_eq!(sandbox.queue(), "");
    sandbox.claude_writes(skill.join("SKILL.md"), &skill_md("tally", "Count well."));
    sandbox.approve("tally");
    assert_eq!(read(skill.join("run.sh")), "wc");
}

#[test]
fn a_held_update_keeps_what_a_person_changed_meanwhile() {
    let sandbox = Sandbox::new();
    let skill = sandbox.approved_skill("tally");
    let strict = |file: &str| {
        sandbox.claude(
            "--strict",
            "Write",
            json!({ "file_path": skill.join(file), "content": "x" }),
        )
    };
    strict("one.md");
    write(skill.join("mine.md"), "mine");
    strict("two.md");
    sandbox.approve("p2");
    assert!(
        ["one.md", "two.md", "mine.md"]
            .iter()
            .all(|file| skill.join(file).exists())
    );
}

#[test]
fn a_root_is_recognised_however_the_path_reaches_it() {
    let sandbox = Sandbox::new();
    link(sandbox.project.join("short"), ".claude/skills");
    link(sandbox.project.join("deep"), ".claude/skills/x/y");
    link(
        sandbox.project.join("dangling.md"),
        ".claude/skills/dangling/SKILL.md",
    );
    std::fs::create_dir(sandbox.project.join("shared")).unwrap();
    link(sandbox.project.join(".agents/skills"), "../shared");
    let paths = [
        "~/.codex/skills/a/SKILL.md",
        "absent/../.claude/skills/b/SKILL.md",
        "short/c/skill.md",
        "deep/../../d/SKILL.md",
        "dangling.md",
        "shared/e/SKILL.md",
        ".claude/skills/group/f/scripts/run.sh",
    ];
    for path in paths {
        assert!(
            sandbox.claude_writes(path, "x").contains("held for review"),
            "{path}"
        );
    }
    let names = ["a", "b", "c", "d", "dangling", "e", "f"].map(|name| format!("{name} proposed"));
    let mut queued: Vec<String> = sandbox.queue().split(", ").map(String::from).collect();
    queued.sort();
    assert_eq!(queued, names);
    assert!(
        sandbox
            .claude_writes("../other/.gemini/skills/g/SKILL.md", "x")
            .contains("held for review")
    );
}

#[test]
fn what_is_no_skill_is_left_alone_until_it_gets_a_main_file() {
    let sandbox = Sandbox::new();
    write(sandbox.root.join("shared/style.md"), "mine");
    let skill = add_skill(&sandbox.root, "tally");
    for path in ["README.md", "shared/more.md", "shared/scripts/a.sh"] {
        assert_eq!(
            sandbox.claude_writes(sandbox.root.join(path), "x"),
            "",
            "{path}"
        );
    }
    assert!(
        sandbox
            .claude_writes(sandbox.root.join("SKILL.md"), "x")
            .contains("NAME/SKILL.md")
    );
    assert!(
        sandbox
            .claude_writes(".pi/skills/loose.md", "x")
            .contains("held for review")
    );
    assert!(
        sandbox
            .claude_writes(skill.join("inner/SKILL.md"), "x")
            .contains("held for review")
    );
    sandbox.claude_writes(
        sandbox.root.join("shared/SKILL.md"),
        &skill_md("shared", "x"),
    );
    sandbox.approve("shared");
    assert_eq!(read(sandbox.root.join("shared/style.md")), "mine");
}

#[test]
fn a_link_in_a_draft_leads_no_write_out_of_it() {
    let sandbox = Sandbox::new();
    let skill = sandbox.root.join("tally");
    let draft = draft_named_in(&sandbox.claude_writes(skill.join("a.md"), "x"));
    link(draft.join("out"), &sandbox.root);
    link(draft.join("b.md"), sandbox.root.join("b.md"));
    assert!(
        sandbox
            .claude_writes(skill.join("out/c.md"), "x")
            .contains("is a link")
    );
    sandbox.claude_writes(skill.join("b.md"), "x");
    assert!(
        sandbox
            .claude_writes(draft.join("out/new/SKILL.md"), "x")
            .contains("held for review")
    );

    std::fs::remove_dir_all(&draft).unwrap();
    link(&draft, &sandbox.root);
    assert!(
        sandbox
            .claude_writes(skill.join("SKILL.md"), "x")
            .contains("is a link")
    );
    assert!(tree(&sandbox.root).is_empty());
}

#[test]
fn a_patch_moves_in_only_what_the_agent_could_read_and_says_what_it_dropped() {
    let sandbox = Sandbox::new();
    write(sandbox.project.join("mine.md"), skill_md("tally", "Count."));
    write(sandbox.top.join("home/private.md"), "private");
    let moving = |from: &str| {
        let patch = format!(
            "*** Begin Patch\n*** Update File: {from}\n*** Move to: .claude/skills/tally/SKILL.md\n*** End Patch"
        );
        sandbox.claude("", "apply_patch", json!({ "command": patch }))
    };
    assert!(moving("~/private.md").contains("no such text file"));
    assert!(moving("mine.md").contains("other files in this call"));
    sandbox.approve("tally");
    assert_eq!(
        read(sandbox.root.join("tally/SKILL.md")),
        skill_md("tally", "Count.")
    );
}

#[test]
fn a_folder_that_turns_out_to_be_a_category_gives_way_to_its_skill() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.claude_writes(sandbox.root.join("group/DESCRIPTION.md"), "x"),
        ""
    );
    let skill = sandbox.root.join("group/tally");
    sandbox.claude_writes(skill.join("run.py"), "print(1)");
    sandbox.claude_writes(skill.join("SKILL.md"), &skill_md("tally", "Count."));
    assert_eq!(sandbox.queue(), "tally proposed");
    sandbox.approve("tally");
    assert_eq!(read(skill.join("run.py")), "print(1)");
}

#[test]
fn a_draft_outdates_a_decision_and_is_itself_retired_by_another_proposal() {
    let sandbox = Sandbox::new();
    let reason = sandbox.claude_writes(
        sandbox.root.join("tally/SKILL.md"),
        &skill_md("tally", "One."),
    );
    let (draft, approval) = (draft_named_in(&reason), sandbox.approval("p1"));
    write(draft.join("more.md"), "x");
    assert!(sandbox.refusal(&approval).starts_with("stale"));

    sandbox.propose("tally", "Two.");
    write(draft.join("test.log"), "x");
    assert_eq!(sandbox.json("queue")["items"][0]["id"], "p3");
    sandbox.claude_writes(sandbox.root.join("tally/last.md"), "x");
    assert!(read(draft.join("SKILL.md")).contains("Two."));
    assert!(
        draft
            .with_file_name(".overtaken-p2")
            .join("test.log")
            .exists()
    );
}

#[test]
fn a_write_after_a_held_removal_starts_from_the_installed_skill() {
    let sandbox = Sandbox::new();
    let skill = sandbox.approved_skill("tally");
    sandbox.claude(
        "--strict",
        "Bash",
        json!({ "command": "rm .claude/skills/tally/SKILL.md" }),
    );
    let rewrite =
        json!({ "file_path": skill.join("SKILL.md"), "content": skill_md("tally", "New.") });
    sandbox.claude("--strict", "Write", rewrite);
    sandbox.approve("tally");
    assert_eq!(tree(&skill).len(), 2);
}
