//! Writing a skill: `new`, `fix` and `watch`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox, link, read, set_mode, skill_md, tree, write};
use crate::terminal::Terminal;

/// As editors do: a whole new file, renamed over the old one.
fn save(file: &Path, change: impl FnOnce(String) -> String) {
    let scratch = file.with_extension("md.swp");
    write(&scratch, change(read(file)));
    std::fs::rename(scratch, file).unwrap();
}

fn is_lit(terminal: &Terminal, text: &str) -> bool {
    let (screen, lit) = (terminal.screen(), vt100::Color::Idx(28));
    let row = screen.rows(0, u16::MAX).position(|row| row.contains(text));
    row.is_some_and(|row| {
        (0..screen.size().1.get())
            .any(|column| screen.cell(row as u16, column).unwrap().bgcolor() == lit)
    })
}

#[test]
fn a_skill_goes_from_new_to_clean_on_the_screen() {
    let mut sandbox = Sandbox::new();
    let another = "---\nname: another\ndescription: Draws a map.\n---\nDraw.\n";
    write(sandbox.root.join("another/SKILL.md"), another);
    sandbox.run("new tally --into .claude/skills");
    assert_eq!(
        sandbox.json("check .claude/skills/tally")["skills"][0]["findings"],
        json!([])
    );
    let (skill, editor) = (sandbox.root.join("tally"), sandbox.top.join("vi"));
    write(
        &editor,
        format!(
            "#!/bin/sh\necho \"$@\" > {}/edited\n",
            sandbox.top.display()
        ),
    );
    set_mode(&editor, 0o755);
    sandbox
        .variables
        .push(("EDITOR", editor.display().to_string()));

    let (main, mut screen) = (skill.join("SKILL.md"), Terminal::open(&sandbox, "watch"));
    screen.sees("watching").sees("/500");
    save(&main, |text| {
        text.replace("Say what this does.", "Counts: words.") + "\nSee [the list](list.md).\n"
    });
    screen.sees("2 new").sees("is not quoted").sees("28/500");
    screen.until("the changed line lights up", |screen| {
        is_lit(screen, "description: Counts")
    });
    screen.until("it fades", |screen| !is_lit(screen, "description: Counts"));
    let drawn = screen.screen().contents();
    assert!(
        !drawn.contains("approve") && !drawn.contains("unreviewed"),
        "{drawn}"
    );

    screen
        .press("f")
        .sees("+ description: \"Counts: words.")
        .press("y")
        .sees("1 fixed");
    screen
        .press("ne")
        .until("the editor opens at the finding", |_| {
            std::fs::read_to_string(sandbox.top.join("edited"))
                .is_ok_and(|words| words.starts_with("+28 "))
        });
    save(&main, |text| {
        text.replace("See [the list](list.md).", "```sh\nnpm publish\n```")
    });
    screen.sees("1 fixed").sees("○ Previews its writes");
    save(&main, |text| {
        text.replace("npm publish", "npm publish --dry-run\nnpm publish")
    });
    screen.sees("✓ Previews its writes").sees("Findings 0");
    screen.press("cgjjj\r").sees("▶29");
    assert_eq!(
        sandbox.json("check .claude/skills/tally")["skills"][0]["findings"],
        json!([])
    );
}

#[test]
fn new_refuses_a_bad_name_or_a_taken_folder_and_can_be_undone() {
    let sandbox = Sandbox::new();
    assert!(sandbox.refusal("new Tally_2").contains("lower-case"));
    sandbox.run("new 2024 --dry-run");
    assert!(!sandbox.project.join("2024").exists());
    sandbox.run("new 2024");
    assert_eq!(
        sandbox.json("check 2024")["skills"][0]["findings"],
        json!([])
    );
    assert!(sandbox.refusal("new 2024").contains("exists already"));
    sandbox.run("undo --yes");
    assert!(!sandbox.project.join("2024").exists());
}

#[test]
fn fix_previews_touches_nothing_else_keeps_trust_and_is_undone() {
    let sandbox = Sandbox::new();
    let skill = sandbox.root.join("tally");
    let text = |name, description| {
        format!(
            "---\r\nname: {name}  # mine\r\ndescription: {description}\r\n---\r\nRun `./run.sh`.  "
        )
    };
    write(
        skill.join("skill.md"),
        format!("\u{FEFF}{}", text("Other", "Use when: asked")),
    );
    write(skill.join("run.sh"), "#!/bin/sh\n");
    sandbox.run("baseline --yes");
    let before = tree(&skill);
    assert!(sandbox.run("fix --dry-run").contains("+ name: tally"));
    assert!(sandbox.refusal("fix").starts_with("unconfirmed"));
    assert_eq!(tree(&skill), before);

    sandbox.run("fix --yes");
    let expected = [
        ("SKILL.md", text("tally", "\"Use when: asked\""), false),
        ("run.sh", "#!/bin/sh\n".into(), true),
    ];
    assert_eq!(
        tree(&skill),
        expected
            .map(|(path, text, runs)| (path.into(), (text, runs)))
            .into()
    );
    assert_eq!(sandbox.statuses(), "tally baseline");
    assert!(sandbox.run("fix --yes").contains("nothing to do"));
    sandbox.run("undo --yes");
    assert_eq!(tree(&skill), before);
}

#[test]
fn fix_writes_through_no_link() {
    let sandbox = Sandbox::new();
    let (real, text) = (
        sandbox.top.join("dotfiles/tally.md"),
        skill_md("other", "Count."),
    );
    write(&real, &text);
    link(sandbox.root.join("tally/SKILL.md"), &real);
    assert!(
        sandbox
            .run("fix --yes")
            .contains("nothing is written through a link")
    );
    assert_eq!(read(real), text);
}

#[test]
fn the_stream_has_one_event_for_each_save() {
    let sandbox = Sandbox::new();
    sandbox.run("new tally --into .claude/skills");
    let mut watcher = sandbox
        .command(BINARY, "watch --format json")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(watcher.stdout.take().unwrap()).lines();
    let mut next = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    assert_eq!(
        next(),
        json!({ "schema": 1, "event": "ready", "skills": 1 })
    );

    let main = sandbox.root.join("tally/SKILL.md");
    save(&main, |text| text + "See [it](gone.md).\n");
    let event = next();
    assert_eq!(
        event["files"],
        json!([{ "path": "SKILL.md", "removed": false, "lines": [27] }])
    );
    assert_eq!(
        [&event["event"], &event["new"][0]["rule"]],
        ["changed", "broken-reference"]
    );
    save(&main, |text| text.replace("See [it]", "Read [it]"));
    let reworded = next();
    assert_eq!([&reworded["fixed"], &reworded["new"]], [&json!([]); 2]);
    std::fs::rename(main.parent().unwrap(), sandbox.top.join("away")).unwrap();
    assert_eq!(next()["event"], "removed");
    watcher.kill().unwrap();
    watcher.wait().unwrap();
}
