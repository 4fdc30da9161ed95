//! What `gc` frees, and what it must leave.

use crate::sandbox::*;

fn is_stored(sandbox: &Sandbox, words: &str) -> bool {
    let mut files = tree(&sandbox.store()).into_values();
    files.any(|(content, _)| content.contains(words))
}

/// A rejected change, a disabled skill, and a proposal that replaced another.
fn used_store() -> Sandbox {
    let sandbox = Sandbox::new();
    write(
        sandbox.approved_skill("tally").join("extra.md"),
        "Rejected words.",
    );
    sandbox.run("reject tally --yes");
    write(
        add_skill(&sandbox.root, "spare").join("extra.md"),
        "Disabled words.",
    );
    sandbox.run("disable spare --yes");
    sandbox.propose("fresh", "Replaced words.");
    sandbox.propose("fresh", "Proposed words.");
    sandbox
}

#[test]
fn only_what_no_history_needs_is_freed() {
    let sandbox = used_store();
    let log = sandbox.json("log");
    let freed = sandbox.json("gc --dry-run");
    assert_eq!(freed["versions"].as_array().unwrap().len(), 1);
    assert!(is_stored(&sandbox, "Replaced words."));

    assert!(sandbox.run("gc").contains("1 stored version"));
    assert!(!is_stored(&sandbox, "Replaced words."));
    assert_eq!(
        sandbox.json("gc --drop-history --older-than 1 --yes")["bytes"],
        0
    );
    assert_eq!(sandbox.json("log"), log);
    sandbox.run("undo 2 --yes");
    assert_eq!(read(sandbox.root.join("tally/extra.md")), "Rejected words.");

    sandbox.propose("fresh", "Replaced words.");
    sandbox.approve("fresh");
    assert!(read(sandbox.root.join("fresh/SKILL.md")).contains("Replaced words."));
}

#[test]
fn dropping_the_history_keeps_trust_disabled_skills_and_open_proposals() {
    let sandbox = used_store();
    let (log, statuses) = (sandbox.json("log"), sandbox.statuses());
    assert!(
        sandbox
            .refusal("gc --drop-history")
            .starts_with("unconfirmed")
    );
    assert!(is_stored(&sandbox, "Rejected words."));

    sandbox.run("gc --drop-history --yes");
    assert!(!is_stored(&sandbox, "Rejected words."));
    assert_eq!(
        (sandbox.json("log"), sandbox.statuses()),
        (log.clone(), statuses)
    );
    let rejected = log["decisions"][1]["skills"][0]["before"].as_str().unwrap();
    for command in ["undo 2 --yes", &format!("restore tally {rejected} --yes")] {
        assert!(
            sandbox.refusal(command).contains("skillvet gc"),
            "{command}"
        );
    }

    sandbox.run("enable spare --yes");
    assert_eq!(read(sandbox.root.join("spare/extra.md")), "Disabled words.");
    sandbox.approve("fresh");
    write(sandbox.root.join("tally/SKILL.md"), "Tampered.");
    sandbox.run("reject tally --yes");
    assert_eq!(
        sandbox.statuses(),
        "fresh approved, spare new, tally approved"
    );
}

#[test]
fn no_undo_brings_back_what_has_lost_its_files() {
    let scenes: [fn(&Sandbox); 3] = [
        |sandbox| {
            sandbox.approved_skill("tally");
            sandbox.run("note tally --yes");
        },
        |sandbox| {
            std::fs::remove_dir_all(sandbox.approved_skill("tally")).unwrap();
            sandbox.approve("tally");
        },
        |sandbox| {
            sandbox.propose("tally", "First.");
            sandbox.run("reject tally --yes");
            sandbox.propose("tally", "Second.");
            sandbox.run("reject tally --yes");
            sandbox.run("undo 1 --dry-run");
        },
    ];
    for (scene, decision) in scenes.into_iter().zip([2, 2, 1]) {
        let sandbox = Sandbox::new();
        scene(&sandbox);
        sandbox.run("gc --drop-history --yes");
        let refusal = sandbox.refusal(&format!("undo {decision} --yes"));
        assert!(refusal.contains("were dropped"), "{refusal}");
    }
}

#[test]
fn a_draft_goes_only_once_all_of_it_is_installed() {
    let sandbox = Sandbox::new();
    for name in ["done", "edited", "open", "versioned"] {
        sandbox.claude_writes(
            sandbox.root.join(name).join("SKILL.md"),
            &skill_md(name, "Go."),
        );
    }
    sandbox.approve("done");
    sandbox.approve("edited");
    sandbox.approve("versioned");
    let drafts = sandbox.store().join("drafts");
    let in_drafts = |name: &str| {
        let mut files = tree(&drafts).into_keys();
        files.find(|file| file.ends_with(format!("{name}/SKILL.md")))
    };
    write(
        drafts.join(in_drafts("edited").unwrap()),
        skill_md("edited", "Later work."),
    );
    let versioned = drafts.join(in_drafts("versioned").unwrap());
    write(
        versioned.with_file_name(".git/HEAD"),
        "ref: refs/heads/main",
    );
    sandbox.run("gc --drop-history --yes");
    let left = ["done", "edited", "open", "versioned"].map(|name| in_drafts(name).is_some());
    assert_eq!(left, [false, true, true, true]);
}

#[test]
fn a_folder_that_an_older_database_does_not_know_goes_only_by_name() {
    let sandbox = Sandbox::new();
    sandbox.approved_skill("tally");
    let database = sandbox.store().join("store.db");
    let older = std::fs::read(&database).unwrap();
    write(
        add_skill(&sandbox.root, "spare").join("extra.md"),
        "Only copy.",
    );
    sandbox.run("disable spare --yes");
    write(&database, older);

    let unknown = &sandbox.json("gc --drop-history --yes")["unknown"][0];
    assert!(unknown["skill"] == "spare" && is_stored(&sandbox, "Only copy."));
    assert!(sandbox.run("doctor").contains("no decision names"));
    let drop = format!("gc --drop-unknown {}", unknown["path"].as_str().unwrap());
    assert!(sandbox.run("gc").contains("--drop-unknown"));
    assert!(sandbox.refusal(&drop).starts_with("unconfirmed"));
    assert!(
        sandbox
            .refusal("gc --drop-unknown .. --yes")
            .starts_with("not-found")
    );
    sandbox.run(&format!("{drop} --yes"));
    assert!(!is_stored(&sandbox, "Only copy."));
}
