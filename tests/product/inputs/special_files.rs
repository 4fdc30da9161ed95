//! Pipes, devices and link loops, in every place where a file is expected.

use std::path::Path;

use serde_json::json;
use tar::EntryType;

use super::{checked, findings, finish, hook_payload, packing};
use crate::sandbox::{BINARY, Sandbox, add_skill, link, skill_md, write};

type MakeAt = fn(&Path);

const KINDS: [(&str, MakeAt); 4] = [
    ("pipe", pipe),
    ("zero", |path| link(path, "/dev/zero")),
    ("null", |path| link(path, "/dev/null")),
    ("loop", |path| link(path, path.file_name().unwrap())),
];

fn pipe(path: &Path) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(path)
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn in_a_root_and_in_a_skill_they_are_reported_and_never_read() {
    let sandbox = Sandbox::new();
    add_skill(&sandbox.root, "neighbour");
    for (kind, make) in KINDS {
        make(&sandbox.root.join(kind));
        make(&sandbox.root.join(format!("main-{kind}/SKILL.md")));
        let holder = add_skill(&sandbox.root, &format!("holds-{kind}"));
        [".git", ".DS_Store", "odd"]
            .iter()
            .for_each(|name| make(&holder.join(name)));
    }
    let circle = add_skill(&sandbox.root, "circle");
    link(circle.join("here"), ".");
    link(circle.join("whole"), &circle);

    let report = sandbox.attempt("check --format json").json();
    for (kind, _) in KINDS {
        let holder = checked(&report, &format!("holds-{kind}"));
        assert!(findings(holder).contains("odd: "), "{holder}");
        assert_ne!(holder["verdict"], "clear", "{holder}");
        assert_eq!(
            checked(&report, &format!("main-{kind}"))["spec_valid"],
            false
        );
    }
    assert_eq!(checked(&report, "neighbour")["verdict"], "clear");
    sandbox.survives_every_survey();
    sandbox.survives_browsing(10);
}

#[test]
fn a_rejection_takes_them_out_and_undo_brings_the_links_back() {
    for (kind, make) in KINDS {
        let sandbox = Sandbox::new();
        let within = sandbox.approved_skill("changed").join("odd");
        let main = sandbox.root.join("new/SKILL.md");
        for (item, path) in [("changed", within), ("new", main)] {
            make(&path);
            let before = path.read_link().ok();
            for words in ["show", "diff", "note --dry-run", "disable --dry-run"] {
                sandbox.attempt(&format!("{words} {item}"));
            }
            let approval = sandbox.attempt(&format!("approve {item} --dry-run"));
            if kind != "loop" {
                approval.says(2, "not a regular file");
            }
            sandbox
                .attempt(&format!("reject {item} --yes"))
                .says(0, "Done");
            assert!(path.symlink_metadata().is_err(), "{kind} in {item}");
            sandbox.attempt("undo --yes").says(0, "Done");
            // A pipe holds no data, and is not made again.
            assert_eq!(path.read_link().ok(), before, "{kind} in {item}");
        }
    }
}

#[test]
fn as_a_config_or_a_lock_they_are_named_in_the_error() {
    for (kind, make) in KINDS {
        let sandbox = Sandbox::new();
        sandbox.approved_skill("tally");
        for name in [
            "skillvet.lock",
            "policy.toml",
            ".claude/settings.json",
            ".gitattributes",
        ] {
            make(&sandbox.project.join(name));
        }
        sandbox.attempt("verify").says(2, "skillvet.lock");
        sandbox.attempt("lock").says(2, "skillvet.lock");
        sandbox
            .attempt("setup claude --project --yes")
            .says(2, "settings.json");
        sandbox.attempt("doctor");
        sandbox.attempt("list").says(0, "tally");

        make(&sandbox.top.join("state/config.toml"));
        for words in ["list", "list --config policy.toml"] {
            match kind {
                "null" => sandbox.attempt(words).says(0, "tally"),
                _ => sandbox.attempt(words).says(2, "config.toml"),
            }
        }
    }
}

#[test]
fn as_an_mcp_config_they_do_not_pass_in_silence() {
    for (_, make) in KINDS {
        let sandbox = Sandbox::new();
        make(&sandbox.project.join(".mcp.json"));
        for words in ["check", "check .", "check .mcp.json"] {
            let printed = sandbox.attempt(words).printed;
            assert!(printed.contains(".mcp.json"), "{words}: {printed}");
        }
    }
}

#[test]
fn they_are_not_proposed_but_as_links() {
    for (kind, make) in KINDS {
        let sandbox = Sandbox::new();
        let propose =
            |source: &str| sandbox.attempt(&format!("propose {source} --into .claude/skills"));
        make(&sandbox.project.join("odd"));
        propose("odd").says(2, "odd");
        make(&sandbox.project.join("main/SKILL.md"));
        propose("main").says(2, "SKILL.md");
        make(&add_skill(&sandbox.project, "holder").join("odd"));
        match kind {
            "pipe" => propose("holder").says(2, "not a regular file"),
            _ => propose("holder").says(0, "Proposed holder"),
        }
        sandbox.attempt("queue --inbox .").says(0, "");
        assert_eq!(std::fs::read_dir(&sandbox.root).unwrap().count(), 0);
    }
}

#[test]
fn in_an_archive_they_are_unread_and_not_proposed() {
    let sandbox = Sandbox::new();
    let main = skill_md("kit", "Count.");
    for kind in [EntryType::Fifo, EntryType::Char, EntryType::Block] {
        let members = [
            (&b"SKILL.md"[..], EntryType::Regular, main.as_bytes()),
            (b"odd", kind, b""),
        ];
        write(
            add_skill(&sandbox.root, "tally").join("kit.tar"),
            packing::tar(&members),
        );
        sandbox.attempt("check").says(0, "kit.tar!/odd");
        let proposal = "propose .claude/skills/tally/kit.tar --into .claude/skills";
        sandbox.attempt(proposal).says(2, "odd cannot be read");
    }
}

#[test]
fn the_hook_does_not_read_one_that_an_agent_edits() {
    for (_, make) in KINDS {
        let sandbox = Sandbox::new();
        make(&sandbox.project.join("odd"));
        make(&sandbox.approved_skill("tally").join("odd"));
        let edit =
            json!({ "file_path": ".claude/skills/tally/odd", "old_string": "a", "new_string": "" });
        let copy = json!({ "command": "cp odd .claude/skills/new/SKILL.md" });
        let mut hook = sandbox.command(BINARY, "hook --client claude --strict");
        finish(&mut hook, hook_payload("Edit", edit).as_bytes())
            .in_order()
            .says(0, "");
        finish(&mut hook, hook_payload("Bash", copy).as_bytes())
            .in_order()
            .says(0, "deny");
    }
}
