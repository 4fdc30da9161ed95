//! A failure names its cause, and exit code 2 means that nothing was done.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::process::Stdio;

use crate::sandbox::*;

#[test]
fn waiting_for_the_lock_is_said_and_ends_in_busy() {
    let sandbox = Sandbox::new();
    sandbox.approved_skill("tally");
    let lock = std::fs::File::open(sandbox.store().join("lock")).unwrap();
    lock.lock().unwrap();
    let error = &sandbox.json("reject tally --yes")["error"];
    assert!(
        error["code"] == "busy" && error["retryable"] == true,
        "{error}"
    );

    let mut command = sandbox.command(BINARY, "reject tally --yes");
    let mut waiting = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let said = BufReader::new(waiting.stderr.take().unwrap())
        .lines()
        .next();
    assert!(
        said.unwrap()
            .unwrap()
            .contains("Waiting for another skillvet")
    );
    lock.unlock().unwrap();
    assert!(waiting.wait().unwrap().success());
}

#[test]
#[cfg(target_os = "linux")]
fn a_decision_that_was_made_succeeds_even_if_that_cannot_be_printed() {
    let sandbox = Sandbox::new();
    let skill = add_skill(&sandbox.root, "tally");
    let mut command = sandbox.command(BINARY, "reject tally --yes");
    let ended = command
        .stdout(std::fs::File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert!(ended.status.success() && !skill.exists());
    assert!(String::from_utf8_lossy(&ended.stderr).contains("rejected tally, but"));
}

#[test]
fn a_configured_root_that_is_not_there_is_mentioned_and_can_be_forgotten() {
    let sandbox = Sandbox::new();
    write(sandbox.store().join("config.toml"), "roots = ['~/team']\n");
    for command in ["list", "check", "queue"] {
        let note = &sandbox.json(command)["notes"][0];
        assert!(note.as_str().unwrap().starts_with("~/team does not exist"));
    }
    assert!(
        sandbox
            .refusal("forget ~/team --yes")
            .contains("config.toml")
    );

    let root = sandbox.top.join("home/team");
    add_skill(&root, "tally");
    sandbox.approve("tally");
    assert!(sandbox.refusal("forget ~/team --yes").contains("is there"));
    std::fs::remove_dir_all(&root).unwrap();
    assert_eq!(sandbox.queue(), "~/team unavailable");
    sandbox.run("forget ~/team --yes");
    assert_eq!(sandbox.queue(), "");
    sandbox.run("undo --yes");
    assert_eq!(sandbox.queue(), "~/team unavailable");
}

#[test]
fn what_root_makes_in_a_users_folders_is_the_users() {
    if !rustix::process::geteuid().is_root() {
        return eprintln!("skipped: it needs root");
    }
    let sandbox = Sandbox::new();
    let skill = add_skill(&sandbox.root, "tally");
    add_skill(&sandbox.root, "spare");
    assert!(
        sandbox
            .command("chown", "-R 4242:4242 ..")
            .status()
            .unwrap()
            .success()
    );
    sandbox.run("baseline --yes");
    std::fs::remove_dir_all(skill.join("scripts")).unwrap();
    for command in ["reject tally", "move tally --to user", "note spare"] {
        sandbox.run(&format!("{command} --yes"));
    }
    for found in walkdir::WalkDir::new(&sandbox.top).into_iter().flatten() {
        assert_eq!(
            found.path().symlink_metadata().unwrap().uid(),
            4242,
            "{found:?}"
        );
    }
}
