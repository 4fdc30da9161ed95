//! `propose SOURCE`: looking before installing.

use super::*;
use crate::terminal::Terminal;

#[test]
fn only_what_is_picked_is_queued() {
    let sandbox = Sandbox::new();
    for name in ["count", "tally", "weigh"] {
        sandbox.release(name, "Go.", "Add");
    }
    let mut terminal = Terminal::open(&sandbox, &format!("propose {}", sandbox.url()));
    terminal
        .sees("weigh")
        .sees("Counts words.")
        .press("j\r")
        .sees("which root");
    terminal.press("\r").sees("1 item to read");
    assert_eq!(sandbox.queue(), "tally proposed");
    assert!(tree(&sandbox.top.join("home")).is_empty() && tree(&sandbox.root).is_empty());
}

#[test]
fn a_shorthand_needs_consent_and_a_path_wins() {
    let sandbox = Sandbox::new();
    let refusal = sandbox.refusal("propose team/tally --into .claude/skills");
    assert!(
        refusal.contains("write https://github.com/team/tally"),
        "{refusal}"
    );
    add_skill(&sandbox.project.join("team"), "tally");
    sandbox.run("propose team/tally --into .claude/skills");
    assert_eq!(sandbox.queue(), "tally proposed");
}

#[test]
fn a_submodule_and_an_lfs_pointer_are_named() {
    let sandbox = Sandbox::new();
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    write(sandbox.upstream().join("skills/tally/model.bin"), pointer);
    sandbox.release("tally", "Go.", "First");
    sandbox.git(&format!(
        "-C ../upstream update-index --add --cacheinfo 160000,{},skills/tally/vendor",
        "1".repeat(40)
    ));
    sandbox.git("-C ../upstream commit --quiet --message=Vendor");
    let proposed = sandbox.run(&format!("propose {} --into .claude/skills", sandbox.url()));
    for said in [
        proposed,
        sandbox.run("diff p1"),
        sandbox.run("approve p1 --dry-run"),
    ] {
        assert!(said.contains("model.bin, vendor"), "{said}");
    }
}
