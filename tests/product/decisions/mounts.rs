//! Decisions in a container, where a root, a skill or a part of one is a mount.

use crate::sandbox::*;

/// Runs a script in a mount namespace of its own, with the binary as `sv`.
fn with_mounts(sandbox: &Sandbox, script: &str) {
    let unshare = |script: &str| {
        let mut command = sandbox.command("unshare", "--map-root-user --mount sh -exc");
        command.args([script, BINARY]).output()
    };
    if !unshare("mount -t tmpfs none ../tmp").is_ok_and(|probe| probe.status.success()) {
        return eprintln!("skipped: there are no mount namespaces here");
    }
    let ended = unshare(&format!("sv() {{ \"$0\" \"$@\"; }}\n{script}")).unwrap();
    let said = [ended.stdout, ended.stderr].concat();
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&said));
}

#[test]
fn every_decision_crosses_a_mount() {
    for mounted in ["skills", "skills/tally", "skills/tally/scripts"] {
        let sandbox = Sandbox::new();
        sandbox.approved_skill("tally");
        let script = format!(
            "mount --bind .claude/{mounted} .claude/{mounted}
            skill=.claude/skills/tally; cp -a $skill ../good
            echo more >> $skill/scripts/run.sh; cp -a $skill ../edited
            sv reject tally --yes; diff -r $skill ../good
            sv undo --yes; diff -r $skill ../edited
            sv disable tally --yes; test ! -e $skill/SKILL.md
            sv enable tally --yes; diff -r $skill ../edited
            sv move tally --to user --yes; diff -r $HOME/$skill ../edited
            sv undo --yes; diff -r $skill ../edited"
        );
        with_mounts(&sandbox, &script);
    }
}

#[test]
fn a_full_disk_is_called_that() {
    let sandbox = Sandbox::new();
    add_skill(&sandbox.root, "tally");
    let script = "mkdir $SKILLVET_HOME; mount -t tmpfs -o size=1m none $SKILLVET_HOME
        sv baseline --yes; cat /dev/zero > $SKILLVET_HOME/fill || true
        sv reject tally --yes 2> ../said || true
        grep 'is full' ../said; test -e .claude/skills/tally/SKILL.md
        rm $SKILLVET_HOME/fill; sv reject tally --yes";
    with_mounts(&sandbox, script);
}

#[test]
#[cfg(debug_assertions)]
fn an_interrupted_copy_leaves_no_half_of_a_skill_live() {
    let sandbox = Sandbox::new();
    write(
        sandbox.root.join("tally/SKILL.md"),
        skill_md("tally", "Count."),
    );
    let script = "mkdir -p $HOME/.claude/skills; mount -t tmpfs none $HOME/.claude/skills
        SKILLVET_TEST_KILL_AT=copied sv move tally --to user --yes || true
        test -e $HOME/.claude/skills/tally/SKILL.md
        echo edit >> .claude/skills/tally/SKILL.md
        sv list 2>&1 | grep 'may be your work'
        test ! -e $HOME/.claude/skills/tally/SKILL.md";
    with_mounts(&sandbox, script);
}
