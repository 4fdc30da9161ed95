//! Proposals from every source.

use crate::sandbox::*;

#[test]
fn every_source_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    let expected = tree(&add_skill(&sandbox.top.join("kit/skills"), "tally"));
    add_skill(&sandbox.top.join("kit/skills"), "other");
    assert!(
        sandbox
            .command("tar", "-czf ../kit.tgz -C ../kit .")
            .status()
            .unwrap()
            .success()
    );
    write(
        sandbox.top.join("kit/.gitattributes"),
        "*.md export-ignore\n",
    );
    for step in [
        "init -q -b main",
        "add .",
        "commit -qm one",
        "tag v1",
        "rm -qr skills",
        "commit -qm two",
    ] {
        sandbox.git(&format!("-C ../kit {step}"));
    }
    let url = format!("file://{}/kit", sandbox.top.display());
    for (source, count) in [
        ("../kit.tgz".into(), 2),
        (format!("{url}#v1"), 2),
        (format!("{url} --ref v1 --subdir skills/tally"), 1),
    ] {
        let reply = sandbox.json(&format!("propose {source} --into .claude/skills"));
        assert_eq!(
            reply["proposals"].as_array().unwrap().len(),
            count,
            "{reply}"
        );
    }
    assert_eq!(sandbox.queue(), "other proposed, tally proposed");
    sandbox.approve("tally");
    assert_eq!(tree(&sandbox.root.join("tally")), expected);
}

#[test]
fn a_lone_file_from_standard_input_keeps_the_other_files() {
    let sandbox = Sandbox::new();
    let skill = sandbox.approved_skill("tally");
    write(sandbox.top.join("draft"), skill_md("tally", "Piped."));
    let input = std::fs::File::open(sandbox.top.join("draft")).unwrap();
    assert!(
        sandbox
            .command(BINARY, "propose - --into .claude/skills")
            .stdin(input)
            .output()
            .unwrap()
            .status
            .success()
    );
    sandbox.approve("tally");
    assert!(
        read(skill.join("SKILL.md")).contains("Piped.") && skill.join("scripts/run.sh").exists()
    );
}

#[test]
fn a_name_cannot_lead_out_of_the_root() {
    let sandbox = Sandbox::new();
    for name in ["../out", "/tmp/out", ".hidden", "a/b"] {
        write(sandbox.top.join("draft/SKILL.md"), skill_md(name, "Go."));
        assert!(
            sandbox
                .refusal("propose ../draft --into .claude/skills")
                .starts_with("bad-source"),
            "{name}"
        );
    }
    assert_eq!(sandbox.queue(), "");
}

#[test]
fn a_thread_has_one_open_proposal_and_remembers_a_rejection() {
    let sandbox = Sandbox::new();
    sandbox.propose("tally", "First.");
    let first = sandbox.approval("tally");
    sandbox.propose("tally", "Second.");
    assert!(sandbox.refusal(&first).starts_with("stale"));
    sandbox.run("reject tally --yes --reason too-thin");
    let outcomes = sandbox.json("proposals")["proposals"].clone();
    assert_eq!(
        [
            &outcomes[0]["status"],
            &outcomes[0]["decision"]["reason"],
            &outcomes[1]["status"]
        ],
        ["rejected", "too-thin", "superseded"]
    );
    sandbox.propose("tally", "Second.");
    assert!(
        sandbox
            .run("diff tally")
            .contains("these exact bytes were rejected just now: too-thin")
    );
}

#[test]
fn a_proposal_that_was_fulfilled_on_disk_does_not_come_back() {
    let sandbox = Sandbox::new();
    let skill = sandbox.approved_skill("tally");
    sandbox.propose("tally", "Second.");
    write(skill.join("SKILL.md"), skill_md("tally", "Second."));
    sandbox.approve(sandbox.json("list")["skills"][0]["id"].as_str().unwrap());
    write(skill.join("SKILL.md"), skill_md("tally", "Third."));
    assert_eq!(sandbox.queue(), "tally changed");
}
