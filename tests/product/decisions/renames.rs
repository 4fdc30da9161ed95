//! What is kept stays findable when a project or the home folder is renamed.

use crate::sandbox::*;

fn with_a_disabled_skill() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.approved_skill("tally");
    sandbox.run("disable tally --yes");
    sandbox
}

#[test]
fn a_disabled_skill_comes_back_in_its_renamed_project_and_in_no_other() {
    for command in ["enable tally --yes", "undo --yes"] {
        let mut sandbox = with_a_disabled_skill();
        sandbox.rename_project("renamed");
        let renamed = sandbox.project.clone();
        sandbox.work_in(sandbox.top.join("unrelated"));
        assert_eq!(sandbox.statuses(), "");

        sandbox.work_in(renamed);
        assert_eq!(sandbox.statuses(), "tally disabled");
        sandbox.run(command);
        sandbox.run("baseline --adopt --yes");
        assert_eq!(sandbox.statuses(), "tally approved");
        assert!(sandbox.root.join("tally/SKILL.md").exists());
    }
}

#[test]
fn one_whose_project_cannot_be_found_is_listed_and_can_be_enabled_here_or_forgotten() {
    for forgets in [false, true] {
        let mut sandbox = with_a_disabled_skill();
        std::fs::remove_dir_all(&sandbox.project).unwrap();
        sandbox.work_in(sandbox.top.join("clone"));
        std::fs::create_dir_all(&sandbox.root).unwrap();
        assert_eq!(sandbox.statuses(), "tally disabled");
        let (command, words, statuses) = match forgets {
            true => ("forget ../project --yes", "their only copy", ""),
            false => ("enable tally --yes", "goes into this one", "tally approved"),
        };
        assert!(sandbox.run(command).contains(words));
        assert_eq!(sandbox.statuses(), statuses);
    }
}

#[test]
#[cfg(debug_assertions)]
fn a_home_that_is_copied_elsewhere_takes_its_roles_and_its_journal_along() {
    let mut sandbox = Sandbox::new();
    let settle_in = |sandbox: &mut Sandbox, name: &str| {
        let home = sandbox.top.join(name);
        let shown = home.display();
        let variables = [
            ("HOME", format!("{shown}")),
            ("SKILLVET_HOME", format!("{shown}/store")),
        ];
        sandbox.variables.extend(variables);
        sandbox.work_in(home);
    };
    settle_in(&mut sandbox, "home");
    let skill = sandbox.approved_skill("tally");
    sandbox.approved_skill("spare");
    sandbox.run("role save counting tally --yes");
    sandbox.run("role apply counting --yes");
    append(skill.join("SKILL.md"), "More.\n");
    sandbox.kill_at("moved-0", "reject tally --yes");

    assert!(
        sandbox
            .command("cp", "-a . ../new-home")
            .status()
            .unwrap()
            .success()
    );
    std::fs::remove_dir_all(&sandbox.project).unwrap();
    settle_in(&mut sandbox, "new-home");
    sandbox.run("role off --yes");
    assert_eq!(sandbox.statuses(), "spare approved, tally new");
    assert!(read(sandbox.root.join("tally/SKILL.md")).ends_with("More.\n"));
}

#[test]
#[cfg(debug_assertions)]
fn an_interrupted_decision_waits_for_its_project_and_holds_up_no_other() {
    let mut sandbox = Sandbox::new();
    append(sandbox.approved_skill("tally").join("SKILL.md"), "More.\n");
    let before = tree(&sandbox.project);
    sandbox.kill_at("moved-0", "reject tally --yes");
    sandbox.rename_project("far/away");
    let moved = sandbox.project.clone();

    sandbox.work_in(sandbox.top.join("unrelated"));
    let said = String::from_utf8(sandbox.output("list").stderr).unwrap();
    assert!(said.contains("project, which is not there now"), "{said}");
    add_skill(&sandbox.root, "other");
    sandbox.run("reject other --yes");
    sandbox.run("gc --drop-history --yes");

    sandbox.work_in(moved);
    assert_eq!(sandbox.statuses(), "tally new");
    assert_eq!(tree(&sandbox.project), before);
}

#[test]
#[cfg(debug_assertions)]
fn work_done_between_a_kill_and_its_recovery_is_kept() {
    for point in ["moved-0", "moved-1"] {
        let sandbox = Sandbox::new();
        let file = sandbox.approved_skill("tally").join("SKILL.md");
        append(&file, "Before the kill.\n");
        sandbox.kill_at(point, "reject tally --yes");
        write(&file, skill_md("tally", "After the kill."));
        let said = String::from_utf8(sandbox.output("list").stderr).unwrap();
        assert!(said.contains("may be your work"), "{said}");

        sandbox.run("gc --drop-history --yes");
        let kept = tree(&sandbox.store().join("kept")).into_values();
        let all = kept.map(|file| file.0).collect::<String>() + &read(&file);
        assert!(all.contains("Before the kill.") && all.contains("After the kill."));
    }
}

#[test]
fn a_disabled_skill_outlasts_another_at_its_path() {
    let mut sandbox = with_a_disabled_skill();
    let first = sandbox.project.clone();
    sandbox.rename_project("earlier");
    let earlier = sandbox.project.clone();
    sandbox.work_in(first);
    add_skill(&sandbox.root, "tally");
    sandbox.run("disable tally --yes");
    sandbox.run("gc --drop-history --yes");
    sandbox.run("enable tally --yes");

    sandbox.work_in(earlier);
    assert_eq!(sandbox.statuses(), "tally disabled");
    sandbox.run("enable tally --yes");
    assert!(sandbox.root.join("tally/SKILL.md").exists());
}

#[test]
#[cfg(debug_assertions)]
fn an_interrupted_decision_waits_for_its_volume() {
    let sandbox = Sandbox::new();
    append(sandbox.approved_skill("tally").join("SKILL.md"), "More.\n");
    let before = tree(&sandbox.project);
    sandbox.kill_at("moved-0", "reject tally --yes");
    let volume = sandbox.top.join("volume");
    std::fs::rename(&sandbox.root, &volume).unwrap();
    std::fs::create_dir(&sandbox.root).unwrap();
    let said = String::from_utf8(sandbox.output("list").stderr).unwrap();
    assert!(said.contains("Mount it"), "{said}");

    std::fs::rename(&volume, &sandbox.root).unwrap();
    assert_eq!(sandbox.statuses(), "tally changed");
    assert_eq!(tree(&sandbox.project), before);
}
