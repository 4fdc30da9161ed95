//! A lock from Linux, in a checkout as WSL or a Mac leaves it.

use super::{clone_of, commit, lock_of, repository};
use crate::sandbox::*;

fn show_all_as_executable(sandbox: &Sandbox) {
    for entry in walkdir::WalkDir::new(&sandbox.project) {
        set_mode(entry.unwrap().path(), 0o777);
    }
}

#[test]
fn where_every_file_shows_as_executable_git_has_the_bits() {
    let origin = repository();
    let clone = clone_of(&origin);
    clone.git("config core.fileMode false");
    show_all_as_executable(&clone);
    clone.run("verify");
    clone.run("baseline --lock --yes");
    assert_eq!(clone.queue(), "");

    append(clone.root.join("tally/SKILL.md"), "More.\n");
    clone.exits(1, "verify");
    clone.approve("tally");
    clone.run("lock");
    assert_eq!(lock_of(&clone).matches("executable = true").count(), 1);
    commit(&clone);
    clone_of(&clone).run("verify");

    show_all_as_executable(&clone);
    clone.git("update-index --chmod=+x .claude/skills/tally/SKILL.md");
    assert!(clone.exits(1, "verify").contains("only its executable bit"));
}

#[test]
fn a_commit_cannot_pose_as_such_a_disk() {
    let sandbox = repository();
    set_mode(sandbox.project.join("skillvet.lock"), 0o777);
    commit(&sandbox);
    set_mode(sandbox.root.join("tally/SKILL.md"), 0o777);
    assert!(
        sandbox
            .exits(1, "verify")
            .contains("only its executable bit")
    );
}

#[test]
fn what_a_mac_adds_or_respells_is_named_as_the_cause() {
    let sandbox = repository();
    let skill = sandbox.root.join("tally");
    write(skill.join("caf\u{e9}.md"), "Soup.");
    sandbox.approve("tally");
    sandbox.run("lock");
    std::fs::rename(skill.join("caf\u{e9}.md"), skill.join("cafe\u{301}.md")).unwrap();
    let said = sandbox.exits(1, "verify");
    assert!(
        said.contains("another Unicode form") && !said.contains("dot_clean"),
        "{said}"
    );
    write(skill.join("._SKILL.md"), b"\0\x05\x16\x07");
    assert!(sandbox.exits(1, "verify").contains("dot_clean"));
}
