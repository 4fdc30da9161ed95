//! The installers' records, and which of them are only claims.

use super::*;

#[test]
fn each_installers_record_gives_an_origin() {
    let gh = "---\nname: tally\ndescription: Counts.\nmetadata:\n  github-repo: https://git.example/a/kit\n  github-path: skills/tally\n---\nGo.\n";
    let apm = "dependencies:\n- repo_url: a/kit\n  host: git.example\n  deployed_files: [.claude/skills/tally]\n";
    let clawhub = r#"{"registry": "https://git.example/a", "slug": "kit"}"#;
    let lock = installers_lock("https://me:secret@git.example/a/kit");
    for (top, file, content, recorder, is_claim) in [
        (
            "home",
            ".agents/.skill-lock.json",
            lock.as_str(),
            "npx-skills",
            false,
        ),
        ("home", ".apm/apm.lock.yaml", apm, "apm", false),
        ("project", "skills-lock.json", &lock, "npx-skills", true),
        ("project", "apm.lock.yaml", apm, "apm", true),
        (
            "home",
            ".claude/skills/tally/SKILL.md",
            gh,
            "gh-skill",
            true,
        ),
        (
            "home",
            ".claude/skills/tally/.clawhub/origin.json",
            clawhub,
            "clawhub",
            true,
        ),
    ] {
        let sandbox = Sandbox::new();
        add_skill(&sandbox.top.join(top).join(".claude/skills"), "tally");
        assert_eq!(sandbox.origin(), Value::Null);
        write(sandbox.top.join(top).join(file), content);
        let origin = sandbox.origin();
        assert_eq!(
            [&origin["url"], &origin["recorded_by"], &origin["claim"]],
            [
                &json!("https://git.example/a/kit"),
                &json!(recorder),
                &json!(is_claim)
            ],
            "{file}"
        );
        assert_eq!(sandbox.run("diff tally").contains("only a claim"), is_claim);
    }
}

#[test]
fn a_changed_origin_leads_the_review_and_needs_consent() {
    let sandbox = Sandbox::new();
    let skill = add_skill(&sandbox.top.join("home/.claude/skills"), "tally");
    let lock = sandbox.top.join("home/.agents/.skill-lock.json");
    write(&lock, installers_lock("https://git.example/a/kit"));
    sandbox.approve("tally");
    write(&lock, installers_lock("https://git.example/other/kit"));
    append(skill.join("SKILL.md"), "More.\n");
    let diff = sandbox.run("diff tally");
    let top: String = diff.lines().take(3).collect();
    assert!(
        top.contains("it came from git.example/a/kit:skills/tally"),
        "{diff}"
    );
    assert_eq!(sandbox.update(""), "tally skipped");
}

#[test]
fn yes_does_not_confirm_a_claimed_host() {
    let sandbox = Sandbox::new();
    sandbox.release("tally", "Newer.", "First");
    add_skill(&sandbox.root, "tally");
    write(
        sandbox.project.join("skills-lock.json"),
        installers_lock(&sandbox.url()),
    );
    assert_eq!(sandbox.update(""), "tally skipped");
    assert_eq!(sandbox.update("--allow-host git.example"), "tally skipped");
    assert_eq!(sandbox.update("--allow-host file"), "tally staged");
    sandbox.approve("p1");
    assert_eq!(sandbox.update(""), "tally current");
    let lock = sandbox.project.join("skills-lock.json");
    write(
        &lock,
        read(&lock).replace("\"skillPath\"", "\"ref\": \"other\", \"skillPath\""),
    );
    assert_eq!(sandbox.update(""), "tally skipped");
}

#[test]
fn a_skill_that_only_shares_the_name_has_no_origin() {
    let (sandbox, url) = (Sandbox::new(), "https://git.example/a/kit");
    add_skill(&sandbox.top.join("home/.agents/skills"), "tally");
    write(
        sandbox.top.join("home/.agents/.skill-lock.json"),
        installers_lock(url),
    );
    write(
        sandbox.top.join("home/.claude/skills/tally/SKILL.md"),
        skill_md("tally", "Mine."),
    );
    let skills = &sandbox.json("list")["skills"];
    assert_eq!(
        [&skills[0]["origin"]["url"], &skills[1]["origin"]],
        [&json!(url), &Value::Null]
    );
}

#[test]
fn the_catalog_shows_an_origin_and_filters_by_it() {
    let sandbox = with_fetched_skill();
    sandbox.approved_skill("zebra");
    let mut terminal = crate::terminal::Terminal::open(&sandbox, "");
    terminal.sees("upstream:skills/tally").sees("zebra");
    terminal
        .press("/origin:upstream")
        .loses("zebra")
        .sees("tally");
}
