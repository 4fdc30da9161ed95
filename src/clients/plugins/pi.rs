//! pi's records: `packages` in the `settings.json` beside its `npm` and `git` folders.

use std::path::{Path, PathBuf};

use super::install::{Install, Reader, describe_source};
use crate::item::data::{items, strings};
use crate::sys::{fs, names};
use crate::text::pattern;

pub fn read(reader: &mut Reader) {
    let (env, root) = (reader.env, &reader.root.path);
    let settings = reader.load(&root.with_file_name("settings.json"));
    let top = root.parent().unwrap_or(root);
    let project = top.parent().filter(|_| names::file_name(top) == ".pi");
    for package in items(&settings["packages"]) {
        let Some(source) = package.as_str().or(package["source"].as_str()) else {
            continue;
        };
        let folder = env.anchor(top, &folder_of(source));
        // The `npm` root also stands for the packages that are used in place.
        if folder.starts_with(top.join("git")) != root.ends_with("git") {
            continue;
        }
        if !folder.is_dir() {
            let problem = format!(
                "{} is a pi package of one file, and is not reviewed",
                env.shorten(&folder)
            );
            reader
                .found
                .problems
                .extend(folder.is_file().then_some(problem));
            continue;
        }
        let folder = fs::real_path(&folder);
        // Or a checkout could have any folder of the user's read and stored.
        if project.is_some_and(|project| !folder.starts_with(fs::real_path(project))) {
            let shown = env.shorten(&folder);
            let problem =
                format!("{shown} is a pi package outside this project; name it to review it");
            reader.found.problems.push(problem);
            continue;
        }
        let mut install = Install {
            source: describe_source(&source.into()),
            chosen_skills: package
                .get("skills")
                .map(|list| strings(list).map(String::from).collect()),
            ..reader.install(source, &names::file_name(&folder))
        };
        if let Some(command) = install
            .disable_command
            .as_mut()
            .filter(|_| project.is_some())
        {
            *command += " --local";
        }
        reader.add(&folder, install);
    }
}

/// From the folder of the settings.
fn folder_of(source: &str) -> PathBuf {
    if let Some(found) = pattern!("^npm:(@?[^@]+)").captures(source) {
        return Path::new("npm/node_modules").join(&found[1]);
    }
    let address = pattern!(
        r"^(?:git:(?:[a-z]+://|//)?|[a-z]+://)(?:[^/@]+@)?([^/:]+)(?::[0-9]+)?[/:]([^@#]+?)(?:\.git)?/?(?:[@#].*)?$"
    );
    match address.captures(source) {
        Some(found) => Path::new("git").join(&found[1]).join(&found[2]),
        None => source.into(),
    }
}
