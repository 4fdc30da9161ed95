//! Comments, sending a proposal back, and the rounds that follow.

use serde_json::json;

use crate::sandbox::*;
use crate::terminal::{ESCAPE, Terminal};

fn steps(first: &str, last: &str) -> String {
    let middle: String = (1..30)
        .map(|n| format!("Step {n} counts part {n}.\n\n"))
        .collect();
    format!("{first}\n\n{middle}{last}")
}

fn open_queue(sandbox: &Sandbox) -> Terminal {
    let mut terminal = Terminal::open(sandbox, "");
    terminal.sees("watching").press("2").sees("Files ·");
    terminal
}

#[test]
fn the_next_round_is_a_diff_with_each_comment_at_its_line() {
    let sandbox = Sandbox::new();
    sandbox.propose("tally", &steps("Deploy to production.", "Report."));
    sandbox.run(
        "revise tally --comment SKILL.md:6:use-staging --comment scripts/run.sh:1-2:why --yes",
    );
    let sent = &sandbox.json("proposals")["proposals"][0];
    assert_eq!(sent["status"], "changes-requested");
    let first = json!({ "file": "SKILL.md", "line": 6, "end_line": 6, "text": "use-staging", "quote": "Deploy to production." });
    assert_eq!(sent["comments"][0], first);
    assert!(
        sandbox
            .run("proposals")
            .contains("`scripts/run.sh:1-2`: why\n       > #!/bin/sh")
    );
    assert_eq!(sandbox.queue(), "");

    sandbox.propose(
        "tally",
        &steps("First look.\n\nDeploy to staging.", "Report."),
    );
    sandbox.run("gc");
    assert_eq!(sandbox.json("queue")["items"][0]["round"], 2);
    let round = sandbox.run("diff tally --round");
    assert!(
        round.contains("» changed: use-staging") && !round.contains("Step 15"),
        "{round}"
    );
    assert!(round.contains(" #!/bin/sh\n» not changed: why"), "{round}");
    assert!(sandbox.run("diff tally").contains("+Step 15"));
    sandbox.approve("tally");
    sandbox.propose("tally", "Count.");
    assert_eq!(sandbox.json("queue")["items"][0]["round"], 1);
    assert!(
        sandbox
            .refusal("diff tally --round")
            .contains("never sent back")
    );
}

#[test]
fn a_comment_that_points_nowhere_is_refused_and_an_undo_reopens_the_proposal() {
    let sandbox = Sandbox::new();
    sandbox.propose("tally", "Count.");
    for (comment, cause) in [
        ("SKILL.md:99:x", "1 to 6"),
        ("SKILL.md:0:x", "1 to 6"),
        ("SKIL.md:1:x", "SKILL.md"),
        ("nonsense", "FILE:LINE:TEXT"),
    ] {
        let refusal = sandbox.refusal(&format!("revise tally --comment {comment} --yes"));
        assert!(
            refusal.starts_with("usage") && refusal.contains(cause),
            "{refusal}"
        );
    }
    assert!(sandbox.refusal("revise tally --yes").contains("--reason"));
    sandbox.run("revise tally --reason shorter --yes");
    sandbox.run("undo --yes");
    assert_eq!(sandbox.queue(), "tally proposed");
}

#[test]
fn the_hook_tells_the_agent_the_comments_and_refuses_it_the_command() {
    let sandbox = Sandbox::new();
    let file = sandbox.root.join("tally/SKILL.md");
    sandbox.claude_writes(&file, &skill_md("tally", "Deploy."));
    sandbox.run("revise tally --comment SKILL.md:6:say-where --yes");
    let same = sandbox.claude_writes(&file, &skill_md("tally", "Deploy."));
    assert!(
        same.contains("not queued again") && same.contains("say-where\n   > Deploy."),
        "{same}"
    );
    assert!(
        sandbox
            .claude_writes(&file, &skill_md("tally", "Deploy here."))
            .contains("say-where")
    );
    assert_eq!(sandbox.json("queue")["items"][0]["round"], 2);
    let own = sandbox.claude(
        "",
        "Bash",
        json!({ "command": "skillvet revise tally --reason x --yes" }),
    );
    assert!(own.contains("the user's to run"));
}

#[test]
fn a_reviewers_edit_is_carried_into_later_rounds() {
    let mut sandbox = Sandbox::new();
    sandbox
        .variables
        .push(("EDITOR", "sed -i s/Report/Summarise/".into()));
    sandbox.propose("tally", &steps("Deploy.", "Report."));
    sandbox.output("approve tally --edit");
    for first in ["Deploy here.", "Deploy there."] {
        sandbox.run("revise tally --reason where --yes");
        sandbox.run("gc");
        sandbox.propose("tally", &steps(first, "Report."));
        assert!(
            sandbox
                .run("diff tally")
                .contains("your edits to the earlier version are kept")
        );
    }
    sandbox.propose("tally", &steps("Deploy there.", "Tell."));
    assert!(
        sandbox
            .refusal(&sandbox.approval("tally"))
            .starts_with("conflict")
    );
    sandbox.propose("tally", &steps("Deploy there.", "Report."));
    sandbox.approve("tally");
    assert_eq!(
        read(sandbox.root.join("tally/SKILL.md")),
        skill_md("tally", &steps("Deploy there.", "Summarise."))
    );
}

#[test]
fn a_comment_outlasts_quitting_and_only_what_was_read_in_some_round_counts() {
    let sandbox = Sandbox::new();
    write(
        sandbox.top.join("drafts/tally/z.md"),
        steps("Far down.", "The end."),
    );
    sandbox.propose("tally", "Deploy.");
    let mut terminal = open_queue(&sandbox);
    terminal
        .press("]jjjjjVjC")
        .sees("Comment ›")
        .press("say where")
        .sees("» lines 5–6: say where");
    terminal.press("\x03").finish();

    let mut terminal = open_queue(&sandbox);
    terminal
        .sees("» lines 5–6: say where")
        .press("W")
        .sees("SKILL.md:5-6: say where")
        .press("\r")
        .sees("sent back tally");
    sandbox.propose("tally", "Deploy to staging.");
    terminal
        .sees("changed since the last round")
        .sees("» changed: say where")
        .sees("z.md in any round");
    terminal
        .press("a")
        .sees("1 of 3 files not read: z.md")
        .press(ESCAPE)
        .loses("not read: z.md");
    terminal
        .press("=")
        .sees("tally · proposed")
        .sees("2 of 3 read");
}

#[test]
fn comments_on_a_skill_on_disk_are_copied_as_markdown() {
    let sandbox = Sandbox::new();
    add_skill(&sandbox.root, "tally");
    let mut terminal = open_queue(&sandbox);
    terminal
        .press("]jjjjjjC")
        .sees("Comment ›")
        .press("which words\r")
        .sees("copy comments");
    terminal
        .press("W")
        .sees("Copied 1 comment")
        .sees("> Count the words.");
    assert_eq!(terminal.press("\x03").finish(), 0);
    assert!(
        sandbox
            .run("revise tally")
            .ends_with("1. `SKILL.md:6`: which words\n   > Count the words.\n")
    );
    assert_eq!(sandbox.queue(), "tally new");
}
