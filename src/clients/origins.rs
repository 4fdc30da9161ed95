//! The records that installers keep outside the skills: `npx skills`, `gh skill` and APM.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{path_of, settings};
use crate::item::MAIN_FILE;
use crate::item::data::{items, members, strings};
use crate::item::origin::{Origin, Recorder, on_host, text_of};
use crate::snapshot;
use crate::sys::{Env, fs, names};

/// The second is where it is kept if the variable is set.
const USERS_LOCKS: [&str; 2] = [
    "~/.agents/.skill-lock.json",
    "${XDG_STATE_HOME:-~/.local/state}/skills/.skill-lock.json",
];
/// How far above a root its project's records may lie, as from `.claude/skills`.
const LEVELS_TO_PROJECT: usize = 2;

/// Reads each record once.
pub struct Records<'a> {
    env: &'a Env,
    users: Recorded,
    by_project: HashMap<PathBuf, Recorded>,
    /// The files that exist, and so are worth watching.
    pub files: BTreeSet<PathBuf>,
}

#[derive(Default)]
struct Recorded {
    by_name: HashMap<String, Origin>,
    /// Where `npx skills` keeps the copy that it links to.
    shared_root: PathBuf,
    by_folder: HashMap<PathBuf, Origin>,
}

impl<'a> Records<'a> {
    pub fn new(env: &'a Env) -> Records<'a> {
        let mut files = BTreeSet::new();
        let locks = USERS_LOCKS.map(|template| path_of(template, env));
        let users = Recorded::read(
            &locks,
            &env.home.join(".apm/apm.lock.yaml"),
            &env.home,
            &mut files,
        );
        Records {
            env,
            users,
            by_project: HashMap::new(),
            files,
        }
    }

    /// The origin of the skill that `root` reaches at `route`.
    pub fn origin_of(&mut self, root: &Path, route: &Path, is_users: bool) -> Option<Origin> {
        if is_users {
            return self.users.origin_of(route);
        }
        let above = root.ancestors().take(LEVELS_TO_PROJECT + 1);
        let mut projects = above
            .chain(route.ancestors().nth(LEVELS_TO_PROJECT + 1))
            .filter(|folder| *folder != self.env.home);
        let origin = projects.find_map(|project| {
            let read = || {
                Recorded::read(
                    &[project.join("skills-lock.json")],
                    &project.join("apm.lock.yaml"),
                    project,
                    &mut self.files,
                )
            };
            self.by_project
                .entry(project.into())
                .or_insert_with(read)
                .origin_of(route)
        })?;
        Some(Origin {
            is_claim: true,
            ..origin
        })
    }
}

impl Recorded {
    fn read(
        locks: &[PathBuf],
        apm_lock: &Path,
        top: &Path,
        files: &mut BTreeSet<PathBuf>,
    ) -> Recorded {
        let mut load = |file: &Path| {
            files.extend(file.is_file().then(|| file.to_owned()));
            settings::load(file)
        };
        let mut recorded = Recorded {
            shared_root: top.join(".agents/skills"),
            ..Recorded::default()
        };
        for lock in locks {
            for (key, record) in members(&load(lock)["skills"]) {
                let origin = of_npx_skills(lock, key, record);
                recorded
                    .by_name
                    .extend(origin.map(|origin| (folder_name(key), origin)));
            }
        }
        for dependency in items(&load(apm_lock)["dependencies"]) {
            let Some(origin) = of_apm(dependency) else {
                continue;
            };
            for file in strings(&dependency["deployed_files"]) {
                let folder = file.strip_suffix("/SKILL.md").unwrap_or(file);
                recorded
                    .by_folder
                    .insert(fs::without_dots(&top.join(folder)), origin.clone());
            }
        }
        recorded
    }

    /// Whether the installer's own copy is another skill than the one at `route`.
    fn is_a_namesake(&self, route: &Path) -> bool {
        let main_file =
            |skill: &Path| fs::read_start(&skill.join(MAIN_FILE), snapshot::MAX_SCANNED_BYTES).ok();
        let shared = self.shared_root.join(route.file_name().unwrap_or_default());
        shared != route && main_file(&shared).is_some_and(|its| Some(its) != main_file(route))
    }

    fn origin_of(&self, route: &Path) -> Option<Origin> {
        let by_name = || {
            self.by_name
                .get(&names::file_name(route))
                .filter(|_| !self.is_a_namesake(route))
        };
        self.by_folder.get(route).or_else(by_name).cloned()
    }
}

/// The installer names a folder after its skill, in lower case and with hyphens.
fn folder_name(key: &str) -> String {
    crate::text::pattern!("[^a-z0-9._]+")
        .replace_all(&key.to_lowercase(), "-")
        .trim_matches(['.', '-'])
        .into()
}

fn of_npx_skills(lock: &Path, key: &str, record: &Value) -> Option<Origin> {
    let kind = record["sourceType"].as_str().unwrap_or_default();
    let source = text_of(&record["sourceUrl"]).or(text_of(&record["source"]))?;
    let url = match kind {
        "github" | "gitlab" => on_host(&format!("{kind}.com"), &source),
        _ => source,
    };
    let origin = Origin::new(
        Recorder::NpxSkills,
        &url,
        snapshot::parent(record["skillPath"].as_str().unwrap_or_default()),
    );
    Some(Origin {
        revision: text_of(&record["ref"]).or(text_of(&record["pinnedRef"])),
        installed: text_of(&record["skillFolderHash"]).or(text_of(&record["computedHash"])),
        is_not_git: origin.is_not_git || matches!(kind, "well-known" | "local" | "node_modules"),
        record: Some(lock.into()),
        key: key.into(),
        ..origin
    })
}

fn of_apm(dependency: &Value) -> Option<Origin> {
    let host = dependency["host"].as_str().unwrap_or("github.com");
    let url = match text_of(&dependency["local_path"]) {
        Some(path) => path,
        None => on_host(
            host,
            dependency["repo_url"]
                .as_str()?
                .trim_start_matches(&format!("{host}/")),
        ),
    };
    Some(Origin {
        revision: text_of(&dependency["resolved_ref"]),
        installed: text_of(&dependency["resolved_commit"]),
        ..Origin::new(
            Recorder::Apm,
            &url,
            dependency["virtual_path"].as_str().unwrap_or_default(),
        )
    })
}
