//! `update` of a skill: staged, merged, refused, and never live before approval.

use super::*;
use crate::terminal::Terminal;

#[test]
fn an_update_waits_in_the_queue_and_keeps_local_edits() {
    let sandbox = with_fetched_skill();
    assert_eq!(sandbox.update(""), "tally current");
    let main = sandbox.root.join("tally/SKILL.md");
    write(&main, read(&main).replace("One.", "Mine."));
    sandbox.approve("tally");
    assert_eq!(sandbox.update(""), "tally current");

    sandbox.release("tally", &STEPS.replace("Five.", "Theirs."), "Reword");
    let before = tree(&sandbox.root);
    assert!(sandbox.refusal("update").contains("--yes"));
    assert_eq!(sandbox.update(""), "tally staged");
    assert_eq!(sandbox.update("tally"), "tally already-queued");
    assert_eq!(tree(&sandbox.root), before);
    let diff = sandbox.run("diff p2");
    assert!(diff.contains("Reword") && !diff.contains("First"), "{diff}");

    sandbox.approve("p2");
    assert!(read(&main).contains("Mine.") && read(&main).contains("Theirs."));
    assert_eq!(
        (sandbox.update(""), sandbox.queue()),
        ("tally current".into(), String::new())
    );
}

#[test]
fn a_rejected_update_returns_only_when_upstream_moves() {
    let sandbox = with_fetched_skill();
    sandbox.release("tally", "Second.", "Second");
    sandbox.update("");
    sandbox.run("reject p2 --yes");
    sandbox.release("other", "Unrelated.", "Other");
    assert_eq!(sandbox.update(""), "tally rejected");
    sandbox.release("tally", "Third.", "Third");
    assert_eq!(sandbox.update(""), "tally staged");
    sandbox.approve("p3");
    assert!(read(sandbox.root.join("tally/SKILL.md")).ends_with("\nThird.\n"));
}

#[test]
fn what_upstream_takes_back_is_taken_back() {
    for way in ["revert --no-edit HEAD", "reset --hard HEAD^"] {
        let sandbox = with_fetched_skill();
        sandbox.release("tally", &STEPS.replace("Five.", "Bad."), "Second");
        sandbox.update("");
        sandbox.approve("p2");
        let main = sandbox.root.join("tally/SKILL.md");
        write(&main, read(&main).replace("One.", "Mine."));
        sandbox.git(&format!("-C ../upstream {way}"));
        assert_eq!(sandbox.update(""), "tally staged", "{way}");
        sandbox.approve("p3");
        assert_eq!(
            read(&main),
            skill_md("tally", &STEPS.replace("One.", "Mine."))
        );
    }
}

#[test]
fn an_update_does_not_replace_an_agents_proposal() {
    let sandbox = with_fetched_skill();
    sandbox.propose("tally", "The agent's own.");
    sandbox.release("tally", "Second.", "Second");
    assert_eq!(sandbox.update(""), "tally skipped");
    assert!(sandbox.run("diff p2").contains("The agent's own."));
}

#[test]
fn a_rename_and_a_removal_upstream_are_named() {
    let sandbox = with_fetched_skill();
    sandbox.git("-C ../upstream mv skills/tally skills/count");
    sandbox.publish("Rename");
    assert!(
        sandbox
            .run("update --yes")
            .contains("renamed it to skills/count")
    );
    let sandbox = with_fetched_skill();
    std::fs::remove_dir_all(sandbox.upstream().join("skills")).unwrap();
    sandbox.publish("Remove");
    assert_eq!(sandbox.update(""), "tally removed");
}

#[test]
fn a_dead_or_silent_source_costs_one_line() {
    let sandbox = with_fetched_skill();
    sandbox.release("tally", "Second.", "Second");
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let record =
        |url: String| json!({ "sourceType": "git", "sourceUrl": url, "skillPath": "SKILL.md" });
    let skills = json!({ "dead": record(sandbox.url() + "-gone"), "slow": record(format!("git://{}/kit", silent.local_addr().unwrap())) });
    write(
        sandbox.top.join("home/.agents/.skill-lock.json"),
        json!({ "skills": skills }).to_string(),
    );
    for name in ["dead", "slow"] {
        add_skill(&sandbox.top.join("home/.agents/skills"), name);
    }
    write(
        sandbox.store().join("config.toml"),
        "fetch_timeout_seconds = 5\n",
    );
    let said = sandbox.exits(1, "update --yes");
    assert_eq!(said.matches("failed:").count(), 2, "{said}");
    assert!(
        said.contains("no end after 5 s") && said.contains("staged as p2"),
        "{said}"
    );
}

#[test]
fn approval_brings_the_installers_record_up_to_date() {
    let sandbox = Sandbox::new();
    sandbox.release("tally", STEPS, "First");
    write(
        sandbox.top.join("home/.agents/skills/tally/SKILL.md"),
        skill_md("tally", STEPS),
    );
    let lock = sandbox.top.join("home/.agents/.skill-lock.json");
    write(&lock, installers_lock(&sandbox.url()));
    sandbox.run("baseline --yes");
    sandbox.release("tally", "Second.", "Second");
    assert_eq!(sandbox.update(""), "tally staged");
    assert_eq!(read(&lock), installers_lock(&sandbox.url()));
    sandbox.approve("p1");
    let mut written: Value = serde_json::from_str(&read(&lock)).unwrap();
    let hash = std::mem::replace(
        &mut written["skills"]["tally"]["skillFolderHash"],
        json!("old"),
    );
    assert_eq!(hash.as_str().unwrap().len(), 64);
    assert_eq!(written.to_string(), installers_lock(&sandbox.url()));
    sandbox.run("undo --yes");
    assert!(read(&lock).contains("\"old\""));
    assert_eq!(sandbox.update(""), "tally already-queued");
}

#[test]
fn one_key_fetches_and_the_queue_opens() {
    let sandbox = with_fetched_skill();
    sandbox.release("tally", "Second.", "Shorten");
    let mut terminal = Terminal::open(&sandbox, "");
    terminal
        .sees("watching")
        .press("U")
        .sees("Fetch from 1 source");
    terminal.press("y").sees("Shorten").sees("Second.");
    assert_eq!(sandbox.queue(), "tally proposed");
}
