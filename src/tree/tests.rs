//! The disk, a commit and an archive must agree on which skills there are, and on their digests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Finder, Links, Routes, Tree, read_item};
use crate::clients::Root;
use crate::snapshot::{Digest, Keep, archive};
use crate::sys::{fs, git, platform};

const FILES: [(&str, &[u8]); 10] = [
    ("shared/guide.md", b"Outside both skills."),
    ("kit/a/SKILL.md", b"A."),
    ("kit/a/run.py", b"#!/usr/bin/env python3"),
    ("kit/a/.DS_Store", b"\0\0\0\x01Bud1"),
    ("kit/a/__pycache__/run.pyc", b"\xa7\r\r\n\0\0\0\0"),
    ("kit/a/__pycache__/orphan.pyc", b"\xa7\r\r\n\0\0\0\0"),
    ("kit/a/.claude/skills/inner/SKILL.md", b"Inner."),
    ("kit/a-b/SKILL.md", b"B."),
    ("kit/a-b/docs/notes.md", b"Notes."),
    ("node_modules/c/SKILL.md", b"Not searched."),
];

const LINKS: [(&str, &str); 5] = [
    ("kit/a/guide.md", "../../shared/guide.md"),
    ("kit/a/finder", ".DS_Store"),
    ("kit/a/dead", "../nowhere"),
    ("kit/a-b/notes.md", "docs/notes.md"),
    ("kit/a-b/shared", "../../shared"),
];

fn write_skills(top: &Path) {
    for (path, bytes) in FILES {
        fs::replace_file(&top.join(path), bytes).unwrap();
    }
    for (path, target) in LINKS {
        platform::symlink(target, top.join(path)).unwrap();
    }
    platform::set_mode(&top.join("kit/a/run.py"), 0o755).unwrap();
}

fn commit_of(top: &Path) -> Tree {
    for command in [
        "init --quiet --template=",
        "add --all --force",
        "-c user.name=a -c user.email=a@example.com commit --quiet --message a",
    ] {
        let mut git = git::command();
        git.env("GIT_CONFIG_GLOBAL", "/dev/null");
        git::run(git.current_dir(top).args(command.split(' '))).unwrap();
    }
    Tree::at_commit(top, "HEAD").unwrap()
}

fn archive_of(top: &Path) -> Tree {
    let mut tar = tar::Builder::new(Vec::new());
    tar.follow_symlinks(false);
    tar.append_dir_all("", top).unwrap();
    let bytes = tar.into_inner().unwrap();
    let members = archive::unpack("a.tar", &bytes, Keep::All, &mut 1_000_000).unwrap();
    Tree::of_entries(top, members.into_iter().collect())
}

fn digests(tree: &Tree, top: &Path, routes: Routes, links: Links) -> BTreeMap<PathBuf, Digest> {
    let found = Finder::new(tree, routes).search(&[Root::folder(top.into())]);
    let digest = |(path, location): (PathBuf, _)| {
        let snapshot = read_item(tree, &location, links).unwrap();
        (path.strip_prefix(top).unwrap().into(), snapshot.digest())
    };
    found.items.into_iter().map(digest).collect()
}

#[test]
fn the_disk_a_commit_and_an_archive_give_the_same_digests() {
    let folder = tempfile::tempdir().unwrap();
    let top = &fs::real_path(folder.path());
    write_skills(top);
    let (disk, archive, commit) = (Tree::on_disk(), archive_of(top), commit_of(top));

    let installed = digests(&disk, top, Routes::First, Links::ReadThrough);
    let expected = ["kit/a", "kit/a/.claude/skills/inner", "kit/a-b"];
    assert_eq!(Vec::from_iter(installed.keys()), expected.map(Path::new));
    let proposed = digests(&disk, top, Routes::Direct, Links::NeverFollow);
    assert_eq!(proposed.len(), 2);
    for (path, digest) in &proposed {
        assert_ne!(*digest, installed[path], "{path:?} has links out of it");
    }

    // Neither of the others may depend on what is on the disk now.
    for name in ["kit", "shared"] {
        fs::remove_tree(&top.join(name)).unwrap();
    }
    let committed = digests(&commit, top, Routes::PerClient, Links::ReadThrough);
    assert_eq!(committed, installed);
    for tree in [&commit, &archive] {
        let unfollowed = digests(tree, top, Routes::Direct, Links::NeverFollow);
        assert_eq!(unfollowed, proposed);
    }
}
