//! Every kind of decision that writes, and what must hold however it ends.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Output;

use crate::sandbox::*;

/// Sets a sandbox up, and gives the command to run in it.
pub type Scene = fn(&Sandbox) -> String;

pub const SCENES: [(&str, Scene); 10] = [
    ("approve a new skill", |sandbox| {
        add_skill(&sandbox.root, "tally");
        sandbox.approval("tally")
    }),
    ("install an update", |sandbox| {
        sandbox.approved_skill("tally");
        sandbox.propose("tally", "Count the lines.");
        sandbox.approval("p1")
    }),
    ("reject a change", |sandbox| {
        tamper(&sandbox.approved_skill("tally"));
        "reject tally --yes".into()
    }),
    ("reject a change in a repository", |sandbox| {
        let skill = sandbox.approved_skill("tally");
        write(skill.join(".git/HEAD"), "ref: refs/heads/main\n");
        tamper(&skill);
        "reject tally --yes".into()
    }),
    ("undo a rejection", |sandbox| {
        tamper(&sandbox.approved_skill("tally"));
        sandbox.run("reject tally --yes");
        "undo 2 --yes".into()
    }),
    ("disable a linked skill", |sandbox| {
        linked_skill(sandbox);
        "disable tally --yes".into()
    }),
    ("enable a linked skill", |sandbox| {
        linked_skill(sandbox);
        sandbox.run("disable tally --yes");
        "enable tally --yes".into()
    }),
    ("move", |sandbox| {
        sandbox.approved_skill("tally");
        "move tally --to user --yes".into()
    }),
    ("turn into a note", |sandbox| {
        sandbox.approved_skill("tally");
        "note tally --yes".into()
    }),
    ("apply a role", |sandbox| {
        for name in ["alpha", "beta", "gamma"] {
            add_skill(&sandbox.root, name);
        }
        sandbox.run("role save first alpha --yes");
        "role apply first --yes".into()
    }),
];

fn tamper(skill: &Path) {
    write(skill.join("scripts/run.sh"), "echo tampered\n");
    write(skill.join("SKILL.md"), skill_md("tally", "Tampered."));
    write(skill.join("more/extra.md"), "More.\n");
}

fn linked_skill(sandbox: &Sandbox) {
    add_skill(&sandbox.project.join(".agents/skills"), "tally");
    link(sandbox.root.join("tally"), "../../.agents/skills/tally");
    sandbox.approve("tally");
}

type Files = BTreeMap<PathBuf, (String, bool)>;

#[derive(Debug, PartialEq)]
struct State {
    statuses: String,
    decisions: usize,
    files: [Files; 2],
}

fn files(sandbox: &Sandbox) -> [Files; 2] {
    [tree(&sandbox.project), tree(&sandbox.top.join("home"))]
}

impl State {
    /// The first command also settles whatever was interrupted.
    fn of(sandbox: &Sandbox) -> State {
        State {
            decisions: sandbox.json("log --all")["decisions"]
                .as_array()
                .unwrap()
                .len(),
            statuses: sandbox.statuses(),
            files: files(sandbox),
        }
    }
}

/// A scene that can be played again and again from the same start.
pub struct Rehearsal {
    pub sandbox: Sandbox,
    pub command: String,
    start: tempfile::TempDir,
    before: State,
    after: State,
}

fn copy(from: &Path, to: &Path) {
    let mut command = std::process::Command::new("cp");
    assert!(
        command
            .arg("-a")
            .arg(from.join("."))
            .arg(to)
            .status()
            .unwrap()
            .success()
    );
}

impl Rehearsal {
    pub fn of(sandbox: Sandbox, scene: Scene) -> Rehearsal {
        let command = scene(&sandbox);
        let (before, start) = (State::of(&sandbox), tempfile::tempdir().unwrap());
        for (number, folder) in Self::folders(&sandbox).iter().enumerate() {
            copy(folder, &start.path().join(number.to_string()));
        }
        sandbox.run(&command);
        let after = State::of(&sandbox);
        assert_eq!(after.decisions, before.decisions + 1);
        Rehearsal {
            sandbox,
            command,
            start,
            before,
            after,
        }
    }

    fn folders(sandbox: &Sandbox) -> [PathBuf; 3] {
        [
            sandbox.project.clone(),
            sandbox.top.join("home"),
            sandbox.store(),
        ]
    }

    pub fn rewind(&self) {
        for (number, folder) in Self::folders(&self.sandbox).iter().enumerate() {
            std::fs::remove_dir_all(folder).unwrap();
            copy(&self.start.path().join(number.to_string()), folder);
        }
    }

    /// Disk and history are both as before or both as after, and the other is one command away.
    pub fn check(&self, ended: &Output, fault: &str) {
        let context = format!("`{}` with {fault}: {ended:?}", self.command);
        let complaint = String::from_utf8_lossy(&ended.stderr);
        assert!(!complaint.contains("panicked"), "{context}");
        let now = State::of(&self.sandbox);
        if now.decisions == self.before.decisions {
            assert_eq!(now, self.before, "{context}");
            assert!(!ended.status.success(), "{context}");
            self.sandbox.run(&self.command);
            assert_eq!(files(&self.sandbox), self.after.files, "{context}");
        } else {
            assert_eq!(now, self.after, "{context}");
            assert_ne!(ended.status.code(), Some(2), "{context}");
            let undone = self
                .sandbox
                .output(&format!("undo {} --yes", now.decisions));
            assert!(undone.status.success(), "{context}\n{undone:?}");
            assert_eq!(files(&self.sandbox), self.before.files, "{context}");
        }
    }
}
