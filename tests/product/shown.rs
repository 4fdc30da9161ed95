//! Only what is on screen is decided, and only by keys that a person pressed.

use std::path::PathBuf;

use crate::sandbox::*;
use crate::terminal::{ESCAPE, Terminal};

const STEPS: &str = "One.\n\nTwo.\n\nThree.\n\nFour.\n\nFive.";

fn steps(first: &str, last: &str) -> String {
    skill_md("tally", &STEPS.replace("One", first).replace("Five", last))
}

/// A trusted skill with two changed hunks, and a queue in which the second is left out.
fn with_a_hunk_left_out(sandbox: &Sandbox) -> (PathBuf, Terminal) {
    let file = sandbox.root.join("tally/SKILL.md");
    write(&file, steps("One", "Five"));
    sandbox.approve("tally");
    write(&file, steps("Wanted", "Refused"));
    let mut terminal = Terminal::open(sandbox, "");
    terminal.sees("watching").press("2").sees("+ Refused.");
    terminal.press("}} ").sees("✗ + Refused.");
    (file, terminal)
}

fn with_a_new_skill(sandbox: &Sandbox) -> Terminal {
    add_skill(&sandbox.root, "tally");
    let mut terminal = Terminal::open(sandbox, "");
    terminal.sees("watching").press("2").sees("+ Count");
    terminal
}

#[test]
fn a_bulk_approval_leaves_out_what_was_left_out() {
    let sandbox = Sandbox::new();
    let (file, mut terminal) = with_a_hunk_left_out(&sandbox);
    add_skill(&sandbox.root, "zebra");
    terminal.sees("+ zebra").sees("✗ + Refused.");
    terminal.press("hj").sees("+ Count").sees("1 part left out");
    terminal.press("*a").sees("tally  Leaves out 1 change");
    terminal.press("y").sees("Done: approved 2 skills");
    assert_eq!(read(file), steps("Wanted", "Five"));
    assert_eq!(sandbox.statuses(), "tally approved, zebra approved");
}

#[test]
fn a_new_version_drops_picks_and_marks_and_says_so() {
    let sandbox = Sandbox::new();
    let (file, mut terminal) = with_a_hunk_left_out(&sandbox);
    terminal.press("*").sees("1 marked");
    write(file, steps("Other", "Refused"));
    terminal.sees("tally changed: marks and picks are dropped");
    terminal.sees("+ Other.").loses("1 marked").loses("✗");
    terminal.press("a").sees("so this approves all of it");
}

#[test]
fn trusting_as_found_skips_a_skill_with_a_file_left_out() {
    let sandbox = Sandbox::new();
    let mut terminal = with_a_new_skill(&sandbox);
    terminal.press("]] ").sees("1 part left out");
    terminal.press("b").sees("skipped tally: you left parts");
    assert_eq!(sandbox.statuses(), "tally new");
}

#[test]
fn a_screen_that_is_too_small_takes_only_the_key_that_quits() {
    let sandbox = Sandbox::new();
    let mut terminal = with_a_new_skill(&sandbox);
    terminal.press("a").sees("y approve");
    // There is room for the panes here, but not for the dialog's words.
    terminal.resize(60, 8).sees("esc closes the dialog");
    terminal.press("y").settle();
    terminal.resize(20, 4).sees("esc closes the dial…");
    terminal.press(ESCAPE).loses("esc closes");
    assert_eq!(terminal.press("ayryq").finish(), 0);
    assert_eq!(sandbox.statuses(), "tally new");
}

#[test]
fn a_late_answer_about_the_background_sets_the_theme_and_is_not_typing() {
    for end in ["\x07", "\x1b\\"] {
        let sandbox = Sandbox::new();
        let mut terminal = with_a_new_skill(&sandbox);
        assert!(terminal.raw.contains("\x1b]11;?"));
        terminal.press("r").sees("Reason").press("be").sees(": be");
        let dark = terminal.screen().contents_formatted();
        terminal.press("\x1b]11;rgb:fa").settle();
        terminal.press("fa/eeee/dddd").settle().press(end);
        terminal.until("the light theme", |terminal| {
            terminal.screen().contents_formatted() != dark
        });
        terminal.press("cause").sees("(optional): because");
    }
}

#[test]
fn a_watcher_error_waits_until_the_dialog_is_closed() {
    let sandbox = Sandbox::new();
    sandbox.approved_skill("alpha");
    let mut terminal = with_a_new_skill(&sandbox);
    terminal.press("r").sees("Reason").press("be").sees(": be");
    write(
        sandbox.store().join("store.db"),
        "This is no database. ".repeat(500),
    );
    // The watcher reports in order, so the error has come by the time that this has.
    for name in ["yak", "zebra"] {
        add_skill(&sandbox.root, name);
        terminal.sees(&format!("arrived: {name}"));
    }
    terminal.press("cause").sees("(optional): because");
    terminal.press(ESCAPE).sees("That failed");
}

#[test]
fn a_write_to_state_keeps_picks_and_marks() {
    let sandbox = Sandbox::new();
    let file = sandbox.root.join("tally/SKILL.md");
    let log = sandbox.root.join("tally/run.log");
    write(&file, steps("One", "Five"));
    write(&log, "one\n");
    sandbox.approve("tally");
    sandbox.run("state tally run.log --yes");
    write(&file, steps("Wanted", "Refused"));
    let mut terminal = Terminal::open(&sandbox, "");
    terminal.sees("watching").press("2").sees("+ Refused.");
    terminal.press("}} ").sees("✗ + Refused.");
    terminal.press("*").sees("1 marked");
    write(&log, "one\ntwo\n");
    add_skill(&sandbox.root, "zebra");
    terminal.sees("+ zebra").sees("1 marked");
    terminal.press("a").sees("Leaves out 1 change");
    terminal.press("y").loses("Leaves out").loses("+ Refused.");
    assert_eq!(read(file), steps("Wanted", "Five"));
    assert_eq!(read(log), "one\ntwo\n");
}

#[test]
fn a_decision_that_waits_for_the_store_says_so() {
    let sandbox = Sandbox::new();
    sandbox.approved_skill("alpha");
    let mut terminal = with_a_new_skill(&sandbox);
    terminal.press("a").sees("y approve");
    let lock = std::fs::File::open(sandbox.store().join("lock")).unwrap();
    lock.lock().unwrap();
    terminal.press("y").sees("Waiting for another skillvet");
    lock.unlock().unwrap();
    terminal.sees("Done: ").loses("Waiting for");
}

#[test]
fn a_root_that_is_gone_is_mentioned_and_can_be_forgotten() {
    let sandbox = Sandbox::new();
    let team = sandbox.top.join("home/team");
    let config = sandbox.store().join("config.toml");
    write(config, "roots = ['~/team', '~/typo']");
    add_skill(&team, "tally");
    sandbox.approve("tally");
    std::fs::remove_dir_all(team).unwrap();
    let mut terminal = Terminal::open(&sandbox, "");
    terminal.sees("watching").press("!").sees("~/typo");
    terminal.press(ESCAPE).loses("~/typo");
    terminal.press("2").sees("? ~/team").press("a");
    terminal.sees("No longer expects 1 skill").press("y");
    terminal.sees("Done: ").loses("? ~/team");
    assert_eq!(sandbox.statuses(), "");
}
