//! An edit is compared with, and gives way to, the trusted version of this checkout.

use crate::sandbox::*;

/// Plays `steps`, and gives the lines that are left once a stray edit is rejected.
fn after_rejecting(steps: &str) -> String {
    let sandbox = Sandbox::new();
    let skill = add_skill(&sandbox.root, "tally");
    write(skill.join("ignored.env"), "HOST=db\n");
    write(sandbox.project.join(".gitignore"), "*.env\n");
    let file = skill.join("steps.md");
    for step in format!("init -b main, edit one, add ., commit -m one, {steps}").split(", ") {
        match step.strip_prefix("edit ") {
            Some(word) => {
                append(&file, &format!("{word}\n"));
                sandbox.approve("tally");
            }
            None if step == "tweak" => append(&file, "unapproved\n"),
            None => sandbox.git(step),
        }
    }
    append(&file, "stray\n");
    let change = &sandbox.json("diff tally")["files"][0];
    assert_eq!(
        (&change["added"], &change["removed"]),
        (&1.into(), &0.into())
    );
    sandbox.run("reject tally --yes");
    read(file).trim().replace('\n', " ")
}

#[test]
fn another_branchs_version_is_never_put_back() {
    for steps in [
        "switch -c other, edit two, commit -am two, switch main",
        "switch -c other, edit two, edit three, commit -am three, switch main",
        "switch -c other, edit two, checkout ., switch main",
        "edit two, switch -c other, commit -am two, switch main",
        "edit two, commit -am two, reset --hard HEAD~",
        "switch -c other, edit two, tweak, commit -am two, switch main, switch -c third",
    ] {
        assert_eq!(after_rejecting(steps), "one", "{steps}");
    }
}

#[test]
fn what_was_approved_here_is_put_back_whether_or_not_it_is_committed() {
    for steps in [
        "edit two",
        "edit two, switch -c other",
        "edit two, stash, stash apply",
        "switch -c other, edit two, commit -am two, switch main, merge other",
        "edit two, stash, switch -c other, edit three, commit -am three, switch main, stash pop",
    ] {
        assert_eq!(after_rejecting(steps), "one two", "{steps}");
    }
}
