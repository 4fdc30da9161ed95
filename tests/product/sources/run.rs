//! `run --` and the notice: what happens when an agent starts.

use super::*;
use crate::terminal::Terminal;

#[test]
fn the_program_starts_only_when_nothing_unreviewed_is_live() {
    let sandbox = Sandbox::new();
    let skill = sandbox.approved_skill("tally");
    sandbox.propose("later", "It is not live.");
    write(
        sandbox.project.join("agent.sh"),
        "echo started \"$@\"; exit 7\n",
    );
    assert_eq!(
        sandbox.exits(7, "run -- sh agent.sh --help --format json"),
        "started --help --format json\n"
    );
    append(skill.join("SKILL.md"), "More.\n");
    assert_eq!(sandbox.exits(2, "run -- sh agent.sh"), "");
}

#[test]
fn the_queue_opens_first_and_the_agent_then_gets_the_keys() {
    let sandbox = Sandbox::new();
    append(sandbox.approved_skill("tally").join("SKILL.md"), "More.\n");
    write(
        sandbox.project.join("agent.sh"),
        "echo listening; read line; echo \"got $line\"\n",
    );
    let mut terminal = Terminal::open(&sandbox, "run -- sh agent.sh");
    terminal
        .sees("More.")
        .press("q")
        .sees("Start anyway?")
        .press("n\n");
    assert_eq!(terminal.finish(), 2);
    let mut terminal = Terminal::open(&sandbox, "run -- sh agent.sh");
    terminal
        .sees("More.")
        .press("r")
        .sees("Reject tally")
        .press("\r");
    assert_eq!(
        terminal
            .sees("listening")
            .press("hello\n")
            .sees("got hello")
            .finish(),
        0
    );
}

#[test]
fn the_notice_has_counts_and_nothing_from_a_skill() {
    let sandbox = Sandbox::new();
    let notice = || {
        let payload = json!({ "hook_event_name": "SessionStart", "cwd": sandbox.project });
        write(sandbox.top.join("payload"), payload.to_string());
        let mut hook = sandbox.command(BINARY, "hook --client claude");
        let output = hook
            .stdin(std::fs::File::open(sandbox.top.join("payload")).unwrap())
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    assert_eq!(notice(), "");
    add_skill(&sandbox.root, "tally");
    sandbox.propose("later", "Go.");
    let message = "skillvet: 1 unreviewed item live, 1 proposal waiting. Run `skillvet` to review.";
    assert_eq!(
        notice().trim(),
        json!({ "systemMessage": message }).to_string()
    );
}
