//! `lock` in a checkout that has less, more or other bytes than a colleague's.

use super::{add_submodule, clone_of, commit, lock_of, repository};
use crate::sandbox::{add_skill, link, read, write};

#[test]
fn a_sparse_checkout_keeps_what_it_omits() {
    let origin = repository();
    let pool = origin.project.join("pool");
    for name in ["whole", "part", "gone"] {
        add_skill(&pool, name);
    }
    link(origin.root.join("whole"), "../../pool/whole");
    link(origin.project.join(".agents/skills"), "../.claude/skills");
    origin.run("baseline . --yes");
    origin.run("lock");
    commit(&origin);

    let clone = clone_of(&origin);
    clone.git("sparse-checkout set --no-cone /* !/.agents !/pool/whole !/pool/part/scripts");
    clone.run("baseline . --yes");
    let written = clone.run("lock");
    assert!(
        written.contains("pool/part: this checkout lacks"),
        "{written}"
    );
    assert_eq!(lock_of(&clone), lock_of(&origin));
    clone.git("rm -r --quiet pool/gone");
    commit(&clone);
    let removal = serde_json::json!([{ "key": "pool/gone", "change": "removed" }]);
    assert_eq!(clone.json("lock")["changes"], removal);
}

#[test]
fn an_empty_submodule_keeps_its_entries() {
    let origin = repository();
    add_submodule(&origin);
    link(origin.root.join("thief"), "../../vendor/thief");
    origin.approve("thief");
    assert!(origin.run("lock").contains("added    vendor/thief"));
    commit(&origin);

    let clone = clone_of(&origin);
    clone.run("lock");
    assert_eq!(lock_of(&clone), lock_of(&origin));
    clone.git("rm --quiet vendor");
    assert!(clone.run("lock").contains("removed  vendor/thief"));
}

#[test]
fn what_git_ignores_is_not_added_and_is_named_as_unchecked() {
    let sandbox = repository();
    write(
        sandbox.project.join(".gitignore"),
        "mine\nworktrees/\n/.agents\n",
    );
    sandbox.git("worktree add --quiet .claude/worktrees/other");
    add_skill(&sandbox.root, "mine");
    link(sandbox.project.join(".agents/skills"), "../.claude/skills");
    sandbox.run("baseline . --yes");
    let (before, written) = (lock_of(&sandbox), sandbox.run("lock"));
    assert_eq!(written.matches(": git ignores it").count(), 2, "{written}");
    assert_eq!(lock_of(&sandbox), before);
    let report = sandbox.run("verify");
    assert!(
        report.contains("unchecked .claude/skills/mine: git ignores it"),
        "{report}"
    );

    sandbox.git("add --force .claude/skills/mine");
    assert!(
        sandbox
            .exits(1, "verify")
            .contains("new      .claude/skills/mine")
    );
    assert!(sandbox.run("lock").contains("added    .claude/skills/mine"));
}

#[test]
fn an_ignored_file_in_a_skill_is_locked_with_a_warning() {
    let sandbox = repository();
    write(sandbox.project.join(".gitignore"), "*.log\n");
    write(sandbox.root.join("tally/out/run.log"), "Done.");
    sandbox.approve("tally");
    let written = sandbox.run("lock");
    assert!(
        written.contains("tally: git ignores out/run.log"),
        "{written}"
    );
    assert_eq!(
        sandbox.json("lock")["warnings"][0]["key"],
        ".claude/skills/tally"
    );
    sandbox.run("verify");
}

#[test]
fn crlf_replaces_an_entry_only_once_it_is_committed() {
    let sandbox = repository();
    let (main, before) = (sandbox.root.join("tally/SKILL.md"), lock_of(&sandbox));
    write(&main, read(&main).replace('\n', "\r\n"));
    sandbox.approve("tally");
    assert!(sandbox.run("lock").contains("only its line endings differ"));
    assert_eq!(lock_of(&sandbox), before);
    commit(&sandbox);
    assert!(
        sandbox
            .run("lock")
            .contains("updated  .claude/skills/tally")
    );
    sandbox.run("verify");
}
