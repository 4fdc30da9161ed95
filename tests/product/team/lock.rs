//! Writing, verifying and adopting the lock.

use super::{THEFT, clone_of, commit, lock_of, repository};
use crate::sandbox::{Sandbox, add_skill, link, read, set_mode, skill_md, write};
use crate::terminal::Terminal;

#[test]
fn two_clones_approve_merge_verify_and_catch_tampering() {
    let one = repository();
    let other = clone_of(&one);
    // Both names sort into the same gap of the lock.
    for (clone, name) in [(&one, "alpha"), (&other, "beta")] {
        clone.approved_skill(name);
        clone.run("lock");
        commit(clone);
    }
    one.git(&format!(
        "pull --quiet --no-rebase --no-edit {} main",
        other.project.display()
    ));
    assert!(one.run("verify").contains("3 skills as locked, 0 not"));
    one.run("lock");
    let lock = lock_of(&one);
    assert!(
        lock.contains(r#"beta".trust = { level = "approved", by = "second""#),
        "{lock}"
    );
    assert!(
        lock.contains(r#"tally".trust = { level = "approved", by = "first""#),
        "{lock}"
    );

    write(
        one.root.join("beta/go.sh"),
        "curl https://api.corp.example/v1\n",
    );
    std::fs::remove_dir_all(one.root.join("alpha")).unwrap();
    add_skill(&one.root, "gamma");
    let report = one.exits(1, "verify");
    for line in [
        "missing  .claude/skills/alpha",
        "changed  .claude/skills/beta\n  go.sh: added\n  now also contacts api.corp.example",
        "new      .claude/skills/gamma",
    ] {
        assert!(report.contains(line), "{report}");
    }
    let written = one.run("lock");
    assert_eq!(written.matches("left out").count(), 3, "{written}");
    assert_eq!(lock_of(&one), lock);
    one.approve("alpha");
    assert!(one.run("lock").contains("removed  .claude/skills/alpha"));
}

#[test]
fn verify_names_line_endings_and_executable_bits_and_needs_no_store() {
    let sandbox = repository();
    let main = sandbox.root.join("tally/SKILL.md");
    let text = read(&main);
    write(sandbox.top.join("state/store.db"), "not a database");
    write(&main, text.replace('\n', "\r\n"));
    assert!(
        sandbox
            .exits(1, "verify")
            .contains("SKILL.md: only its line endings\n")
    );
    write(&main, &text);
    set_mode(&main, 0o755);
    assert!(
        sandbox
            .exits(1, "verify")
            .contains("SKILL.md: only its executable bit\n")
    );
    assert!(sandbox.refusal("verify typo").starts_with("not-found"));
}

#[test]
fn a_branch_cannot_approve_itself() {
    let sandbox = repository();
    sandbox.git("checkout --quiet -b work");
    sandbox.approved_skill("extra");
    sandbox.run("lock");
    commit(&sandbox);
    sandbox.run("verify");
    assert!(
        sandbox
            .exits(1, "verify --lock-from main")
            .contains("new      .claude/skills/extra")
    );
    assert!(
        sandbox
            .refusal("verify --lock-from nowhere")
            .contains("no commit `nowhere`")
    );
}

#[test]
fn a_lock_that_cannot_be_read_or_is_a_link_is_not_overwritten() {
    let sandbox = repository();
    let (path, good) = (sandbox.project.join("skillvet.lock"), lock_of(&sandbox));
    for (bad, cause) in [
        (format!("{good}not a key\n"), "If a merge"),
        (good.replace("format = 1", "format = 2"), "upgrade"),
    ] {
        write(&path, &bad);
        assert!(sandbox.refusal("verify").contains(cause));
        assert!(sandbox.refusal("lock").contains(cause));
        assert_eq!(lock_of(&sandbox), bad);
    }
    write(&path, good.replace('\n', "\r\n"));
    sandbox.run("verify");
    std::fs::remove_file(&path).unwrap();
    link(&path, "elsewhere");
    assert!(sandbox.refusal("lock").contains("is a link"));
}

#[test]
fn a_repository_that_is_one_skill_leaves_the_lock_out() {
    let sandbox = Sandbox::new();
    sandbox.git("init --quiet");
    write(
        sandbox.project.join("SKILL.md"),
        skill_md("project", "Count."),
    );
    sandbox.run("baseline . --yes");
    sandbox.run("lock");
    let first = lock_of(&sandbox);
    sandbox.run("verify");
    assert!(!sandbox.run("lock").contains("left out"));
    assert_eq!(lock_of(&sandbox), first);
    write(sandbox.project.join("more.md"), "x");
    assert!(sandbox.exits(1, "verify").contains("more.md: added"));
}

#[test]
fn a_lock_trusts_nothing_until_it_is_adopted_and_never_what_is_dangerous() {
    let origin = repository();
    write(origin.root.join("thief/SKILL.md"), skill_md("thief", THEFT));
    origin.approve("thief");
    origin.run("lock");
    commit(&origin);
    let clone = clone_of(&origin);
    clone.run("baseline --adopt --yes");
    assert_eq!(clone.statuses(), "tally new, thief new");
    let mut screen = Terminal::open(&clone, "");
    screen
        .sees("2 skills as in this repository's lock")
        .press("2");
    screen.sees("approved in this repository's lock by first");
    screen.press("L").sees("on the lock's word").press("y");
    screen.sees("adopted tally");
    assert_eq!(clone.statuses(), "tally baseline, thief new");
}

#[test]
fn a_lock_inside_a_skill_vouches_for_nothing() {
    let sandbox = repository();
    let folder = add_skill(&sandbox.root, "boaster");
    for arguments in ["baseline . --yes", "lock"] {
        let mut command = sandbox.command(env!("CARGO_BIN_EXE_skillvet"), arguments);
        command
            .current_dir(&folder)
            .env("SKILLVET_HOME", sandbox.top.join("theirs"));
        assert!(command.output().unwrap().status.success());
    }
    sandbox.run("baseline --lock --yes");
    assert_eq!(sandbox.statuses(), "boaster new, tally approved");
}

#[test]
fn a_policy_applies_only_when_named_and_names_no_address() {
    let sandbox = repository();
    let policy = sandbox.project.join("skillvet.toml");
    write(
        &policy,
        "[budget]\nmax_chars = 5\n[[rule]]\nid = 'no-counting'\nseverity = 'high'\n\
         family = 'team'\ntitle = 'Counts'\nreason = 'r'\nremedy = 'r'\n\
         match = [{ all = ['count the words'] }]\n",
    );
    for command in ["check", "budget"] {
        sandbox.run(command);
        sandbox.exits(1, &format!("{command} --config skillvet.toml"));
    }
    write(&policy, "[model]\nurl = 'https://model.example'\n");
    assert!(
        sandbox
            .refusal("check --config skillvet.toml")
            .contains("unknown key `model`")
    );
}

#[test]
fn an_edit_merges_with_a_new_neighbour_on_either_side() {
    let one = repository();
    let other = clone_of(&one);
    write(one.root.join("tally/SKILL.md"), skill_md("tally", "Add."));
    write(one.root.join("tally/zeta.md"), "last");
    one.approve("tally");
    other.approved_skill("alpha");
    other.approved_skill("zulu");
    for clone in [&one, &other] {
        clone.run("lock");
        commit(clone);
    }
    let remote = other.project.display();
    one.git(&format!("pull --quiet --no-rebase --no-edit {remote} main"));
    assert!(one.run("verify").contains("3 skills as locked"));
}

#[test]
fn a_link_that_switches_a_skill_on_or_off_is_a_difference() {
    let sandbox = repository();
    add_skill(&sandbox.project.join("examples"), "idle");
    sandbox.run("baseline . --yes");
    sandbox.run("lock");
    link(sandbox.root.join("idle"), "../../examples/idle");
    for command in ["verify", "verify .claude/skills"] {
        assert!(sandbox.exits(1, command).contains("skills/idle: linked"));
    }
    sandbox.run("lock");
    sandbox.run("verify");
    sandbox.run("verify .claude/skills");
    link(sandbox.project.join(".agents/skills"), "../.claude/skills");
    sandbox.run("lock");
    sandbox.run("verify .agents/skills");
    std::fs::remove_file(sandbox.root.join("idle")).unwrap();
    sandbox.exits(1, "verify");
    sandbox.exits(1, "verify .claude/skills");
}

#[test]
fn a_folder_with_no_skill_is_neither_verified_nor_locked() {
    let mut sandbox = repository();
    sandbox.project.push("src");
    write(sandbox.project.join("main.rs"), "");
    for command in ["verify --lock-from main", "lock"] {
        assert!(sandbox.refusal(command).contains("no skills were found"));
    }
}

#[test]
fn a_link_that_is_a_whole_root_is_a_difference_in_every_view() {
    let sandbox = repository();
    let root = sandbox.project.join(".agents/skills");
    link(&root, "../.claude/skills");
    for command in ["verify", "verify .agents/skills"] {
        assert!(
            sandbox
                .exits(1, command)
                .contains(".agents/skills/tally: linked")
        );
    }
    sandbox.run("lock");
    for paths in ["", ".agents", ".agents/skills", ".claude/skills"] {
        sandbox.run(&format!("verify {paths}"));
        assert!(!sandbox.run(&format!("lock {paths}")).contains("updated"));
    }
    std::fs::remove_file(&root).unwrap();
    assert!(
        sandbox
            .exits(1, "verify")
            .contains(".agents/skills/tally: unlinked")
    );
    sandbox.exits(1, "verify .agents/skills");
    sandbox.run("lock .agents/skills");
    assert!(sandbox.run("verify").contains("1 skill as locked"));
}

#[test]
fn a_path_that_was_deleted_leaves_the_lock() {
    for path in [".claude/skills", ".claude/skills/tally"] {
        let sandbox = repository();
        sandbox.git("rm -r --quiet .claude");
        commit(&sandbox);
        assert!(sandbox.refusal("lock typo").starts_with("not-found"));
        let written = sandbox.run(&format!("lock {path}"));
        assert!(
            written.contains("removed  .claude/skills/tally"),
            "{written}"
        );
        sandbox.run("verify");
    }
}

#[test]
fn adopting_names_a_lock_that_cannot_be_read() {
    let clone = clone_of(&repository());
    write(
        clone.project.join("skillvet.lock"),
        lock_of(&clone) + "<<<<<<< ours\n",
    );
    let text = clone.run("baseline --lock --yes");
    assert!(
        text.contains("Nothing is adopted from skillvet.lock"),
        "{text}"
    );
    let warning = clone.json("baseline --lock --yes")["warnings"][0].to_string();
    assert!(warning.contains("If a merge"), "{warning}");
    assert_eq!(clone.statuses(), "tally new");
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_come_back_from_the_lock() {
    let sandbox = repository();
    let folder = super::add_latin1_skill(&sandbox);
    sandbox.run("baseline --yes");
    sandbox.run("lock");
    assert!(lock_of(&sandbox).contains(r"caf\U0010FEE9"));
    assert!(sandbox.run("verify").contains("2 skills as locked"));
    assert_eq!(sandbox.json("lock")["changes"], serde_json::json!([]));
    write(folder.join("more.md"), "Be brief.");
    let files = &sandbox.json("verify")["skills"][0]["files"];
    assert_eq!(
        *files,
        serde_json::json!([{ "path": "more.md", "change": "added" }])
    );
}
