//! Changes on disk reach the screen.

use crate::sandbox::*;
use crate::terminal::Terminal;

fn follows_the_disk(arguments: &str, mode: &str) {
    let sandbox = Sandbox::new();
    let skill = add_skill(&sandbox.root, "tally");
    let mut terminal = Terminal::open(&sandbox, arguments);
    terminal.sees(mode);

    write(
        skill.join("SKILL.md.tmp"),
        skill_md("tally", "Saved atomically."),
    );
    std::fs::rename(skill.join("SKILL.md.tmp"), skill.join("SKILL.md")).unwrap();
    terminal.sees("Saved atomically.");

    write(skill.join("a/b/deep.md"), "x");
    terminal.sees("deep.md");
    (0..500).for_each(|round| {
        write(
            skill.join("SKILL.md"),
            skill_md("tally", &format!("Storm {round}.")),
        )
    });
    terminal.sees("Storm 499.");

    write(
        sandbox.top.join("shared/text.md"),
        skill_md("tally", "Behind a link."),
    );
    std::fs::remove_file(skill.join("SKILL.md")).unwrap();
    link(skill.join("SKILL.md"), sandbox.top.join("shared/text.md"));
    terminal.sees("Behind a link.");
    write(
        sandbox.top.join("shared/text.md"),
        skill_md("tally", "Target edited."),
    );
    terminal.sees("Target edited.");

    std::fs::rename(&skill, sandbox.root.join("moved")).unwrap();
    terminal.sees("skills/moved");
    std::fs::remove_dir_all(sandbox.project.join(".claude")).unwrap();
    terminal.sees("No skills found");
    add_skill(&sandbox.root, "reborn");
    terminal.sees("+ reborn");
    write(
        sandbox.root.join("reborn/SKILL.md"),
        skill_md("reborn", "Still watched."),
    );
    terminal.sees("Still watched.");

    add_skill(
        &sandbox.top.join("home/.pi/agent/skills/group"),
        "latecomer",
    );
    terminal
        .sees("+ latecomer")
        .sees("arrived: latecomer")
        .sees("Still watched.");
    terminal.until("the title", |terminal| {
        terminal.raw.contains("skillvet (2 waiting)")
    });
}

#[test]
fn by_watching() {
    follows_the_disk("", "watching 1 folder");
}

#[test]
fn by_polling() {
    follows_the_disk("--poll", "polling 1 folder");
}

#[test]
fn an_inbox_and_another_process_both_reach_the_queue() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox, "--inbox ../inbox");
    terminal.sees("watching").press("2");
    add_skill(&sandbox.top.join("inbox"), "dropped");
    terminal.sees("from inbox");
    sandbox.propose("sent", "Steps.");
    terminal.sees("from codex");
    sandbox.run("reject dropped --yes");
    terminal.loses("from inbox");
    assert_eq!(
        sandbox.json("queue --inbox ../inbox")["items"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}
