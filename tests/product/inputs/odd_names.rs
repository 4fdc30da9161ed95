//! Names that are not UTF-8, hold a line feed, or differ only by case.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use tar::EntryType;

use super::{SURVEYS, finish, packing};
use crate::sandbox::{BINARY, Sandbox, add_skill, skill_md, tree, write};

/// The first two look the same once they are made UTF-8.
const NAMES: [&[u8]; 6] = [
    b"caf\xE9",
    b"caf\xE8",
    b"two\nlines",
    b"twin",
    b"TWIN",
    b"-a !\\\"*",
];

fn named(name: &[u8]) -> &OsStr {
    OsStr::from_bytes(name)
}

/// A skill with a file of each odd name, and a second main file.
fn fill(folder: &Path) {
    write(folder.join("SKILL.md"), skill_md("odd", "Count."));
    write(folder.join("skill.md"), "Another text.");
    for name in NAMES {
        write(folder.join(named(name)).join(named(name)), name);
    }
}

impl Sandbox {
    fn ids_in_queue(&self) -> Vec<String> {
        let items = self.json("queue")["items"].take();
        let id = |item: &serde_json::Value| item["id"].as_str().unwrap().to_owned();
        items.as_array().unwrap().iter().map(id).collect()
    }
}

#[test]
fn skills_of_such_names_stay_apart_through_every_decision() {
    let sandbox = Sandbox::new();
    NAMES
        .iter()
        .for_each(|name| fill(&sandbox.root.join(named(name))));
    let before = tree(&sandbox.root);
    sandbox.survives_every_survey();
    sandbox.survives_browsing(NAMES.len());

    let ids = sandbox.ids_in_queue();
    assert_eq!(ids.len(), NAMES.len());
    for (done, id) in ids.iter().enumerate() {
        sandbox
            .attempt(&format!("reject {id} --yes"))
            .says(0, "Done");
        assert_eq!(
            std::fs::read_dir(&sandbox.root).unwrap().count(),
            NAMES.len() - 1
        );
        sandbox.attempt("undo --yes").says(0, "Done");
        sandbox.approve(id);
        assert_eq!(sandbox.ids_in_queue().len(), NAMES.len() - done - 1);
    }
    sandbox.attempt("lock").says(0, "");
    sandbox.attempt("verify").says(0, "");

    std::fs::remove_dir_all(&sandbox.root)
        .and_then(|()| std::fs::create_dir(&sandbox.root))
        .unwrap();
    sandbox.attempt("verify").says(1, "");
    for id in sandbox.ids_in_queue() {
        sandbox
            .attempt(&format!("reject {id} --yes"))
            .says(0, "Done");
    }
    assert_eq!(tree(&sandbox.root), before);
}

#[test]
fn files_of_such_names_are_installed_as_they_were_proposed() {
    let sandbox = Sandbox::new();
    let draft = sandbox.project.join("odd");
    fill(&draft);
    sandbox.run("propose odd --into .claude/skills");
    sandbox.approve("p1");
    assert_eq!(tree(&sandbox.root.join("odd")), tree(&draft));

    let main = skill_md("packed", "Count.");
    let mut members = vec![(&b"SKILL.md"[..], EntryType::Regular, main.as_bytes())];
    members.extend(NAMES.map(|name| (name, EntryType::Regular, name)));
    let archive = named(b"kit\xFF\n.tar");
    write(sandbox.project.join(archive), packing::tar(&members));
    sandbox
        .attempt_with("propose --into .claude/skills", &[archive])
        .says(0, "p2");
    sandbox.approve("p2");
    for name in NAMES {
        assert_eq!(
            std::fs::read(sandbox.root.join("packed").join(named(name))).unwrap(),
            name
        );
    }
}

#[test]
fn such_a_path_serves_as_an_argument() {
    let sandbox = Sandbox::new();
    let root = sandbox.project.join(named(b"r\xE9\not"));
    let folder = root.join(named(NAMES[0]));
    fill(&folder);
    for words in [
        "list",
        "check --all",
        "queue",
        "show",
        "diff",
        "reject --dry-run",
    ] {
        let ended = sandbox.attempt_with(words, &[folder.as_os_str()]);
        assert!(
            ended.code < Some(2) && ended.printed.contains("odd"),
            "{words}: {}",
            ended.printed
        );
    }
    sandbox
        .attempt_with("new tally --into", &[root.as_os_str()])
        .says(0, "Done");
    assert!(root.join("tally/SKILL.md").is_file());

    let config = root.join(named(b"\xFF.json"));
    write(
        &config,
        r#"{ "mcpServers": { "a": { "url": "http://mcp.example/" } } }"#,
    );
    sandbox
        .attempt_with("check --format json", &[config.as_os_str()])
        .says(1, "mcp.example");
    for words in [
        "",
        "rules",
        "undo",
        "reject odd --reason",
        "check --format json --since",
    ] {
        sandbox
            .attempt_with(words, &[named(b"\xFF")])
            .says(2, "error");
    }
}

#[test]
fn such_a_path_serves_as_the_working_directory_the_home_and_the_store() {
    let mut sandbox = Sandbox::new();
    let top = sandbox.top.join(named(b"t\xF6p\n"));
    sandbox.project = top.join("project");
    let folder = add_skill(&sandbox.project.join(".claude/skills"), "tally");
    add_skill(&top.join("home/.claude/skills"), "mine");
    sandbox.git("init");
    sandbox.git("commit --allow-empty -m start");
    let attempt = |words: &str| {
        let mut command = sandbox.command(BINARY, words);
        command
            .env("HOME", top.join("home"))
            .env("SKILLVET_HOME", top.join("state"));
        finish(&mut command, b"").in_order()
    };
    SURVEYS.iter().for_each(|words| drop(attempt(words)));
    attempt("list").says(0, "mine");
    attempt("check --since HEAD --all").says(0, "tally");
    for words in ["baseline --yes", "lock", "verify", "disable tally --yes"] {
        attempt(words).says(0, "");
    }
    assert!(!folder.exists() && top.join("state").is_dir());
    attempt("undo --yes").says(0, "Done");
    assert!(folder.exists());
    attempt("setup claude --dry-run");
}
