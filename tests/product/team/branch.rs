//! `--since`: what a branch has added, changed, linked and removed.

use super::{THEFT, add_submodule, clone_of, commit, repository};
use crate::sandbox::{Sandbox, add_skill, link, skill_md, tree, write};
use crate::terminal::Terminal;

/// "name status, name removed" for what differs from `main` in `paths`.
fn news(sandbox: &Sandbox, paths: &str) -> String {
    let report = sandbox.json(&format!("check {paths} --since main"));
    let rows = |key: &str| {
        report[key]
            .as_array()
            .unwrap_or_else(|| panic!("{report}"))
            .clone()
    };
    let row = |skill: &serde_json::Value| {
        let status = skill["status"].as_str().unwrap_or("removed");
        format!("{} {status}", skill["name"].as_str().unwrap())
    };
    let rows: Vec<String> = [rows("skills"), rows("removed")]
        .iter()
        .flatten()
        .map(row)
        .collect();
    rows.join(", ")
}

/// On `work`, `old` has a harmless edit beside its old fault, `tally` is gone and `fresh` is new.
fn branch() -> Sandbox {
    let sandbox = repository();
    add_skill(&sandbox.root, "same");
    write(sandbox.root.join("old/SKILL.md"), skill_md("old", THEFT));
    commit(&sandbox);
    sandbox.git("checkout --quiet -b work");
    write(
        sandbox.root.join("old/SKILL.md"),
        skill_md("old", &format!("Be brief.\n\n{THEFT}")),
    );
    std::fs::remove_dir_all(sandbox.root.join("tally")).unwrap();
    add_skill(&sandbox.root, "fresh");
    commit(&sandbox);
    sandbox
}

#[test]
fn check_since_reports_only_what_is_new() {
    let sandbox = branch();
    sandbox.exits(1, "check");
    let report = sandbox.json("check --since main");
    let skills = report["skills"].as_array().unwrap();
    let names: Vec<_> = skills.iter().map(|skill| &skill["name"]).collect();
    assert_eq!(names, ["fresh", "old"]);
    assert_eq!(skills[1]["findings"], serde_json::json!([]));
    assert!(sandbox.run("diff old --since main").contains("Be brief."));

    write(sandbox.root.join("same/[x](y) @team <b>`.md"), THEFT);
    let summary = sandbox.exits(1, "check --since main --format markdown");
    assert!(
        summary.contains("### `.claude/skills/same`: changed, dangerous"),
        "{summary}"
    );
    assert!(
        summary.contains("### `.claude/skills/tally`: removed"),
        "{summary}"
    );
    for event in pulldown_cmark::Parser::new(&summary) {
        use pulldown_cmark::{Event, Tag};
        let is_live = match &event {
            Event::Text(text) => text.contains('@') || text.contains("example"),
            other => matches!(other, Event::InlineHtml(_) | Event::Start(Tag::Link { .. })),
        };
        assert!(!is_live, "{event:?}");
    }
    assert!(tree(&sandbox.top.join("tmp")).is_empty());
    assert!(
        Sandbox::new()
            .refusal("check --since main")
            .contains("not in a git repository")
    );
}

#[test]
fn the_review_of_a_branch_changes_neither_files_nor_the_store() {
    let sandbox = branch();
    let (files, log) = (tree(&sandbox.root), sandbox.run("log"));
    let mut screen = Terminal::open(&sandbox, "--since main");
    screen.sees("since main").sees("Queue 3").sees("Be brief.");
    screen
        .press("r")
        .sees("changes no file")
        .press("q")
        .loses("changes no file");
    screen
        .press("G")
        .sees("Since")
        .press("a")
        .sees("Forget")
        .press("y")
        .sees("Queue 2");
    assert_eq!((tree(&sandbox.root), sandbox.run("log")), (files, log));
}

#[test]
fn every_format_lists_a_removed_skill_and_none_counts_it_as_clear() {
    let sandbox = branch();
    assert_eq!(news(&sandbox, ""), "fresh new, old changed, tally removed");
    let text = sandbox.run("check --since main");
    assert!(text.contains("removed  .claude/skills/tally\n"), "{text}");
    let summary = sandbox.run("check --since main --format markdown");
    assert!(
        summary.contains("2 clear; 0 files unread. 1 skill removed."),
        "{summary}"
    );
}

#[test]
fn a_path_that_the_branch_deleted_is_a_removal_and_any_other_a_slip() {
    let sandbox = branch();
    assert_eq!(news(&sandbox, ".claude/skills/tally"), "tally removed");
    sandbox.git("rm -r --quiet .claude");
    for paths in ["", ".claude", ".claude/skills"] {
        assert_eq!(
            news(&sandbox, paths),
            "old removed, same removed, tally removed"
        );
    }
    let text = sandbox.run("check .claude/skills --since main");
    assert!(text.contains("removed  .claude/skills/same\n"), "{text}");
    assert!(
        sandbox
            .refusal("check typo --since main")
            .starts_with("not-found")
    );
}

#[test]
fn a_link_that_switches_an_unchanged_skill_on_makes_it_new() {
    for (path, target, way) in [
        (
            ".claude/skills/idle",
            "../../pool/skills/idle",
            ".claude/skills/idle",
        ),
        (
            ".claude/skills/set",
            "../../pool/skills",
            ".claude/skills/set/idle",
        ),
        (".agents/skills", "../pool/skills", ".agents/skills/idle"),
        (".agents", "pool", ".agents/skills/idle"),
    ] {
        let sandbox = repository();
        write(
            sandbox.project.join("pool/skills/idle/SKILL.md"),
            skill_md("idle", THEFT),
        );
        commit(&sandbox);
        link(sandbox.project.join(path), target);
        for format in ["text", "markdown"] {
            let report = sandbox.exits(1, &format!("check --since main --format {format}"));
            assert!(report.contains(&format!("now also at {way}")), "{report}");
        }
        let links = &sandbox.json("check --since main")["skills"][0]["new_links"];
        assert_eq!(*links, serde_json::json!([sandbox.project.join(way)]));
        assert_eq!(news(&sandbox, path), "idle new");
        commit(&sandbox);
        for paths in ["", path] {
            assert_eq!(news(&sandbox, paths), "", "{path}");
        }
    }
}

#[test]
fn what_links_lead_to_is_compared_with_what_they_led_to() {
    let sandbox = repository();
    let (common, outside) = (sandbox.project.join("common"), sandbox.top.join("outside"));
    write(common.join("style.md"), "Be brief.");
    write(outside.join("notes.md"), "Be kind.");
    link(common.join("loop"), ".");
    link(
        sandbox.root.join("tally/style.md"),
        "../../../common/style.md",
    );
    link(sandbox.root.join("tally/docs"), "../../../common");
    link(sandbox.root.join("tally/notes"), &outside);
    link(sandbox.root.join("tally/own"), "scripts");
    link(sandbox.root.join("tally/dead"), "../nowhere");
    let far = add_skill(&sandbox.top.join("elsewhere"), "far");
    link(far.join("style.md"), common.join("style.md"));
    link(sandbox.root.join("far"), far);
    commit(&sandbox);
    for paths in ["", ".claude/skills"] {
        assert_eq!(news(&sandbox, paths), "");
    }
    write(common.join("style.md"), THEFT);
    assert_eq!(
        news(&sandbox, ".claude/skills"),
        "far changed, tally changed"
    );

    std::fs::remove_file(sandbox.root.join("tally/notes")).unwrap();
    let diff = sandbox.run("diff tally --since main");
    assert!(
        diff.contains("Be brief.") && !diff.contains("Be kind."),
        "{diff}"
    );
}

#[test]
fn a_submodule_is_compared_with_the_commit_that_was_recorded() {
    let sandbox = repository();
    add_submodule(&sandbox);
    link(sandbox.root.join("thief"), "../../vendor/thief");
    commit(&sandbox);
    assert_eq!(news(&clone_of(&sandbox), ""), "");
    sandbox.git("checkout --quiet -b work");
    assert_eq!(news(&sandbox, ""), "");
    write(sandbox.project.join("vendor/thief/more.md"), "Be brief.");
    sandbox.git("-C vendor add --all");
    sandbox.git("-C vendor commit --quiet --message=more");
    commit(&sandbox);
    for paths in ["", ".claude/skills", "vendor"] {
        assert_eq!(news(&sandbox, paths), "thief changed", "{paths}");
    }
    sandbox.run("check --since main");
}

#[test]
fn neither_a_sparse_checkout_nor_a_root_inside_a_skill_is_news() {
    let sandbox = repository();
    add_skill(&sandbox.project.join("pool"), "idle");
    commit(&sandbox);
    sandbox.git("sparse-checkout set .claude");
    assert_eq!(news(&sandbox, ""), "");

    let nested = repository();
    write(
        nested.project.join("SKILL.md"),
        skill_md("project", "Count."),
    );
    commit(&nested);
    assert_eq!(news(&nested, ""), "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_compared_like_any_other() {
    let sandbox = repository();
    let folder = super::add_latin1_skill(&sandbox);
    commit(&sandbox);
    assert_eq!(news(&sandbox, ""), "");
    write(folder.join("more.md"), "Be brief.");
    assert_eq!(news(&sandbox, ""), "cafe changed");
}
