//! What counts as a skill, and what a broken one does to its neighbours.

use crate::sandbox::*;

#[test]
fn each_real_folder_is_listed_once_whatever_leads_to_it() {
    let sandbox = Sandbox::new();
    let root = &sandbox.root;
    add_skill(&root.join("group"), "deep");
    link(root.join("again"), "group/deep");
    link(root.join("group/loop"), "..");
    link(root.join("dead"), "nowhere");
    add_skill(&root.join("group/deep/templates"), "nested");
    add_skill(&root.join("node_modules"), "dependency");
    add_skill(&root.join("node_modules"), "linked");
    link(root.join("linked"), "node_modules/linked");
    write(root.join(".gitignore"), "*\n");
    add_skill(&root.join(".git"), "stowed");
    link(root.join("tools"), ".git");
    add_skill(&sandbox.top.join(".skillvet-stage-1"), "posing");
    link(root.join("posing"), sandbox.top.join(".skillvet-stage-1"));
    assert_eq!(
        sandbox.statuses(),
        "posing new, stowed new, deep new, linked new"
    );
    let notes = sandbox.json("list")["notes"].to_string();
    assert!(
        notes.contains("dead is a link that leads nowhere")
            && notes.contains("node_modules was not searched"),
        "{notes}"
    );
}

#[test]
fn a_broken_skill_is_listed_with_its_cause() {
    let sandbox = Sandbox::new();
    let text = skill_md("a", "Café.");
    let utf16: Vec<u8> = format!("\u{FEFF}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    write(sandbox.root.join("a/SKILL.md"), utf16);
    link(sandbox.root.join("b/SKILL.md"), "gone.md");
    write(sandbox.root.join("c/skill.md"), skill_md("c", "Go."));
    write(sandbox.root.join("d/SKILL.md"), "");
    add_skill(&sandbox.root, "e");
    add_skill(&sandbox.root.join("e.bak"), "e");
    write(sandbox.root.join("f/SKILL.md"), skill_md("f", "Go."));
    write(sandbox.root.join("f.old/SKILL.md"), skill_md("f", "Go."));
    let report = sandbox.json("check");
    let worst = |skill: &serde_json::Value| {
        skill["findings"][0]["rule"]
            .as_str()
            .unwrap_or("none")
            .to_owned()
    };
    let found: Vec<String> = report["skills"]
        .as_array()
        .unwrap()
        .iter()
        .map(worst)
        .collect();
    assert_eq!(
        found[..4],
        [
            "utf16-encoding",
            "skill-unreadable",
            "file-name-case",
            "frontmatter-missing"
        ]
    );
    assert_eq!(found[4..], ["name-collision"; 4]);
}

#[test]
fn a_clients_root_is_searched_even_inside_a_skill() {
    let sandbox = Sandbox::new();
    write(sandbox.project.join("SKILL.md"), skill_md("project", "Go."));
    add_skill(&sandbox.root, "inner");
    assert_eq!(
        sandbox.json("list .")["skills"].as_array().unwrap().len(),
        2
    );
}
