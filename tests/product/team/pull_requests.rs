//! The way from a pull request to a green CI, with an author's clone and a reviewer's.

use super::{clone_of, commit, lock_of, repository};
use crate::sandbox::*;
use crate::terminal::Terminal;

const IN_CI: &str = "verify --lock-from main";

/// Returns the line that would list the new key as a signer.
fn set_up_signing(sandbox: &Sandbox) -> String {
    let key = sandbox.top.join("key");
    let mut generate = sandbox.command("ssh-keygen", "-q -t ed25519 -f ../key");
    assert!(generate.args(["-N", ""]).status().unwrap().success());
    sandbox.git("config gpg.format ssh");
    sandbox.git(&format!("config user.signingkey {}", key.display()));
    format!("test@example.com {}", read(key.with_extension("pub")))
}

fn commit_signed(sandbox: &Sandbox) {
    sandbox.git("add --all");
    sandbox.git("commit --quiet -S --message=signed");
}

/// The reviewer is the only signer, and has checked out the author's change to `tally`.
fn pull_request() -> (Sandbox, Sandbox) {
    let reviewer = repository();
    write(
        reviewer.project.join("skillvet.signers"),
        set_up_signing(&reviewer),
    );
    commit(&reviewer);
    let author = clone_of(&reviewer);
    author.git("checkout --quiet -b work");
    append(author.root.join("tally/SKILL.md"), "Count the lines too.\n");
    commit(&author);
    author.git("push --quiet origin work");
    reviewer.git("checkout --quiet work");
    (author, reviewer)
}

#[test]
fn a_reviewers_signed_approval_turns_the_check_green() {
    let (author, reviewer) = pull_request();
    author.exits(1, IN_CI);
    let mut terminal = Terminal::open(&reviewer, "--since main");
    terminal
        .sees("Count the lines too.")
        .press("a")
        .sees("Approve tally")
        .press("y")
        .sees("approved tally");
    terminal
        .press("q")
        .sees("Write skillvet.lock?")
        .press("y\n");
    assert_eq!(terminal.finish(), 0);
    assert_eq!(reviewer.statuses(), "tally approved");
    commit_signed(&reviewer);
    author.git("pull --quiet origin work");
    author.run(IN_CI);

    append(author.root.join("tally/SKILL.md"), "And one more thing.\n");
    commit(&author);
    author.exits(1, IN_CI);
}

#[test]
fn an_author_who_edits_the_lock_too_cannot_pass_alone() {
    let (author, reviewer) = pull_request();
    author.approve("tally");
    author.run("lock");
    commit(&author);
    author.run("verify");
    assert!(author.exits(1, IN_CI).contains("unsigned"));

    author.git("reset --quiet HEAD^");
    append(
        author.project.join("skillvet.signers"),
        &set_up_signing(&author),
    );
    commit_signed(&author);
    assert!(author.exits(1, IN_CI).contains("unsigned skillvet.signers"));

    // A signer's commit vouches only for the entries that it changes.
    reviewer.git(&format!("pull --quiet {} work", author.project.display()));
    reviewer.git("checkout main -- skillvet.signers");
    reviewer.approved_skill("other");
    reviewer.run("lock");
    commit_signed(&reviewer);
    let said = reviewer.exits(1, IN_CI);
    assert!(
        said.contains("skills/tally") && !said.contains("skills/other"),
        "{said}"
    );
}

#[test]
fn nobody_becomes_a_signer_without_a_signature() {
    let sandbox = repository();
    sandbox.git("checkout --quiet -b work");
    write(
        sandbox.project.join("skillvet.signers"),
        set_up_signing(&sandbox),
    );
    commit_signed(&sandbox);
    assert!(
        sandbox
            .exits(1, IN_CI)
            .contains("unsigned skillvet.signers")
    );

    sandbox.git("branch --force main");
    append(sandbox.project.join("skillvet.signers"), "# signed\n");
    commit_signed(&sandbox);
    sandbox.run(IN_CI);
    append(sandbox.project.join("skillvet.signers"), "# not signed\n");
    commit(&sandbox);
    append(sandbox.project.join("skillvet.signers"), "# signed later\n");
    commit_signed(&sandbox);
    sandbox.exits(1, IN_CI);
}

#[test]
fn lock_mends_what_a_merge_of_two_edits_left() {
    let first = repository();
    let second = clone_of(&first);
    for (sandbox, file) in [(&first, "SKILL.md"), (&second, "scripts/run.sh")] {
        append(sandbox.root.join("tally").join(file), "date\n");
        sandbox.approve("tally");
        sandbox.run("lock");
        commit(sandbox);
    }
    second.git("pull --quiet --no-rebase --no-edit");
    assert!(second.refusal("verify").contains("skillvet lock"));
    assert!(second.run("lock").contains("a merge left two versions"));
    assert!(!lock_of(&second).contains("skills/tally"));
    second.approve("tally");
    second.run("lock");
    second.run("verify");
}
