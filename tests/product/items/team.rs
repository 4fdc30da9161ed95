//! Locks cover every kind, and an earlier release's lock still verifies.

use crate::sandbox::*;

/// A committed lock with a skill and a command.
fn locked() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git("init --quiet --initial-branch=main");
    sandbox.approved_skill("tally");
    write(sandbox.project.join(".claude/commands/sum.md"), "Add up.\n");
    sandbox.approve("sum");
    sandbox.run("lock");
    sandbox.git("add --all");
    sandbox.git("commit --quiet --message=work");
    sandbox
}

/// Leaves what a release that knew only skills would write.
fn drop_other_kinds(sandbox: &Sandbox) {
    let file = sandbox.project.join("skillvet.lock");
    let mut lock: toml::Table = read(&file).parse().unwrap();
    assert!(lock.remove("covers").is_some() && lock.remove("command").is_some());
    write(file, lock.to_string());
}

#[test]
fn a_changed_command_fails_verify_and_is_in_the_branchs_review() {
    let sandbox = locked();
    sandbox.run("verify");
    append(
        sandbox.project.join(".claude/commands/sum.md"),
        "Round it.\n",
    );
    assert!(sandbox.exits(1, "verify").contains("sum.md"));
    assert_eq!(
        sandbox.json("check --since main")["others"][0]["kind"],
        "command"
    );
}

#[test]
fn a_lock_without_covers_verifies_and_names_what_is_unchecked() {
    let sandbox = locked();
    drop_other_kinds(&sandbox);
    assert!(sandbox.run("verify").contains("sum.md"));
    assert!(
        sandbox
            .exits(1, "verify --lock-from main")
            .contains("covers")
    );
}

#[test]
fn a_personal_config_that_git_ignores_does_not_fail_verify() {
    let sandbox = locked();
    write(sandbox.project.join(".gitignore"), "settings.local.json\n");
    write(
        sandbox.project.join(".claude/settings.local.json"),
        super::START_HOOK,
    );
    assert!(sandbox.run("verify").contains("git ignores it"));
}
