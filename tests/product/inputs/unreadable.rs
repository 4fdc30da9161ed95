//! Files and folders that may not be read.

use super::{Ended, SURVEYS, checked, findings, finish};
use crate::sandbox::{BINARY, Sandbox, add_skill, be_bound_by_permissions, set_mode, write};

struct Unprivileged {
    sandbox: Sandbox,
    /// Relative to the project.
    closed: &'static [&'static str],
}

impl Unprivileged {
    fn new(sandbox: Sandbox, closed: &'static [&'static str]) -> Unprivileged {
        be_bound_by_permissions();
        closed
            .iter()
            .for_each(|path| set_mode(sandbox.project.join(path), 0));
        Unprivileged { sandbox, closed }
    }

    #[track_caller]
    fn attempt(&self, words: &str) -> Ended {
        finish(&mut self.sandbox.command(BINARY, words), b"").in_order()
    }
}

impl Drop for Unprivileged {
    /// Or the sandbox could not be removed.
    fn drop(&mut self) {
        let paths = self
            .closed
            .iter()
            .map(|path| self.sandbox.project.join(path));
        paths
            .filter(|path| path.exists())
            .for_each(|path| set_mode(path, 0o700));
    }
}

#[test]
fn a_skill_that_cannot_be_read_whole_is_neither_clear_nor_approved() {
    let sandbox = Sandbox::new();
    for name in ["folder", "inner", "main", "neighbour"] {
        add_skill(&sandbox.root, name);
    }
    let closed = &[
        ".claude/skills/folder",
        ".claude/skills/inner/scripts",
        ".claude/skills/main/SKILL.md",
    ];
    let user = Unprivileged::new(sandbox, closed);
    let report = user.attempt("check --format json").json();
    assert_eq!(checked(&report, "neighbour")["verdict"], "clear");
    SURVEYS.iter().for_each(|words| drop(user.attempt(words)));

    for name in ["folder", "inner", "main"] {
        assert_eq!(checked(&report, name)["verdict"], "caution", "{name}");
        assert!(findings(checked(&report, name)).contains("permission denied"));
        user.attempt(&format!("approve {name} --dry-run"))
            .says(2, "permission denied");
        let proposal = format!("propose .claude/skills/{name} --into .agents/skills");
        user.attempt(&proposal).says(2, "permission denied");
    }
}

#[test]
fn a_rejection_keeps_what_it_cannot_read() {
    let sandbox = Sandbox::new();
    add_skill(&sandbox.root, "tally");
    let user = Unprivileged::new(sandbox, &[".claude/skills/tally/scripts"]);
    user.attempt("reject tally --yes").says(0, "Done");
    user.attempt("undo --yes").says(0, "Done");
    set_mode(user.sandbox.root.join("tally/scripts"), 0o700);
    assert!(user.sandbox.root.join("tally/scripts/run.sh").is_file());
}

#[test]
fn a_root_a_config_or_a_lock_that_cannot_be_read_is_named() {
    let sandbox = Sandbox::new();
    for name in [".mcp.json", "skillvet.lock", "policy.toml"] {
        write(sandbox.project.join(name), "");
    }
    let closed = &[
        ".claude/skills",
        ".mcp.json",
        "skillvet.lock",
        "policy.toml",
    ];
    let user = Unprivileged::new(sandbox, closed);
    SURVEYS.iter().for_each(|words| drop(user.attempt(words)));
    user.attempt("list")
        .says(0, ".claude/skills cannot be read");
    user.attempt("check .claude/skills")
        .says(2, "permission denied");
    user.attempt("check .mcp.json").says(0, "permission denied");
    user.attempt("verify").says(2, "skillvet.lock");
    user.attempt("list --config policy.toml")
        .says(2, "policy.toml");
}
