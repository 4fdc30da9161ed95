//! Works out whether a path is in a skill, a root or the store. Only the folders on the path are
//! read, so the cost does not grow with the number of skills.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::clients::{self, Root, Scope, registry};
use crate::item::{self, ItemKind};
use crate::store::Store;
use crate::sys::{Env, fs, letter_case, names};
use crate::tree::{Link, Location};

/// A folder of one of these names is part of a skill, and not a skill or a category.
const RESOURCE_FOLDERS: &[&str] = &["scripts", "references", "assets", "templates", "evals"];

#[derive(Debug)]
pub enum Target {
    Elsewhere,
    /// skillvet's store or config.
    Store,
    InRoot(InRoot),
}

#[derive(Debug)]
pub struct InRoot {
    pub root: Root,
    /// The path's parts below the root.
    pub parts: Vec<String>,
}

/// A path inside an installed item, or inside one that writing to it would create.
#[derive(Debug)]
pub struct InSkill {
    pub location: Location,
    /// Empty for the skill's folder itself.
    pub file: String,
    pub is_installed: bool,
}

pub fn of(env: &Env, roots: &[Root], path: &Path) -> Target {
    // Some clients drop `..` before the system follows links, and some after.
    let plain = fs::without_dots(path);
    let mut spellings = vec![fs::resolve(&plain), plain];
    if spellings[1] != path {
        spellings.push(fs::resolve(path));
    }
    let ignores_case = spellings
        .iter()
        .any(|path| letter_case::is_ignored_at(path));
    if ignores_case {
        // Only the system knows the long name behind one of Windows's short ones.
        spellings.push(fs::real_path(&spellings[0]));
    }
    let key: Key = if ignores_case {
        |path| letter_case::fold_path(path).into()
    } else {
        |path| path.into()
    };
    if spellings.iter().any(|path| is_in_store(env, path, key)) {
        return Target::Store;
    }
    // The root in the path as written comes before the root in the resolved path.
    spellings.swap(0, 1);
    let Some(mut found) = spellings
        .iter()
        .find_map(|path| in_root(env, roots, path, key))
    else {
        return Target::Elsewhere;
    };
    if ignores_case {
        // A skill is known to the store by the spelling that its folder has.
        let listed = letter_case::as_listed(&found.path());
        let below = listed.iter().skip(found.root.path.iter().count());
        found.parts = below.map(|part| names::to_text(part.as_ref())).collect();
    }
    Target::InRoot(found)
}

/// Gives the form in which two paths are equal if they are one place on the disk.
type Key = fn(&Path) -> Cow<Path>;

fn is_in_store(env: &Env, path: &Path, key: Key) -> bool {
    let (path, data_dir) = (key(path), key(&env.data_dir));
    let store = Store::at(&data_dir);
    let is_ours = match env.cwd.starts_with(&env.data_dir) || env.home.starts_with(&env.data_dir) {
        // The folder holds the user's own files too, so only the store's files count.
        true => store.holds(&path),
        false => path.starts_with(&data_dir) && !path.starts_with(store.drafts()),
    };
    let is_config = |name: &str, own: &Path| path.ends_with(name) && path == key(&fs::resolve(own));
    let config_folder = env.config_file.parent();
    is_ours
        || is_config("config.toml", &env.config_file)
        || config_folder.is_some_and(|folder| is_config("skillvet", folder))
}

fn in_root(env: &Env, roots: &[Root], path: &Path, key: Key) -> Option<InRoot> {
    if key(path).starts_with(key(&Store::at(&env.data_dir).drafts())) {
        return None;
    }
    let keyed: Vec<_> = roots
        .iter()
        .map(|root| (root, [key(&root.path), key(&root.real)]))
        .collect();
    path.ancestors().find_map(|folder| {
        let here = key(folder);
        let of_another_project = |kind| Root {
            kind,
            scope: Scope::Project,
            clients: clients::loading_by_name(&here),
            ..Root::folder(folder.into())
        };
        let known = keyed.iter().find(|(_, keys)| keys.contains(&here));
        let root = (known.map(|(root, _)| Root::clone(root)))
            .or_else(|| clients::kind_by_name(&here).map(of_another_project))
            // A change to a client's hooks is queued, but not held.
            .filter(|root| root.kind != ItemKind::Config)?;
        let below = path.strip_prefix(folder).ok()?.iter();
        let parts = below.map(|part| names::to_text(part.as_ref())).collect();
        Some(InRoot { root, parts })
    })
}

fn has_main_file(folder: &Path) -> bool {
    let mut children = folder.read_dir().into_iter().flatten().flatten();
    children.any(|child| item::is_main_file(&child.file_name().to_string_lossy()))
}

fn has_any_file(folder: &Path) -> bool {
    let mut found = walkdir::WalkDir::new(folder).into_iter().flatten();
    found.any(|entry| !entry.file_type().is_dir())
}

impl InRoot {
    fn at_depth(&self, depth: usize) -> PathBuf {
        let mut path = self.root.path.clone();
        path.extend(self.parts[..depth].iter().map(|part| names::to_path(part)));
        path
    }

    pub fn path(&self) -> PathBuf {
        self.at_depth(self.parts.len())
    }

    /// Whether the root contains only skills. A plugin, or a folder from the user's config,
    /// holds other things too.
    pub fn is_for_skills_only(&self) -> bool {
        !matches!(self.root.scope, Scope::Plugin | Scope::Folder)
    }

    /// The item that this path is or would be, if a client loads it as one file. A Markdown page in a
    /// category counts only if `is_described`, since it may be a skill's reference.
    pub fn single_file(&self, is_described: bool) -> Option<InSkill> {
        let name = self.parts.last()?;
        let mut loading = registry::loading_rules()
            .filter(|rules| self.root.clients.contains(&rules.id.as_str()));
        let is_page = ItemKind::FileSkill.fits_file(name)
            && (is_described || (self.parts.len() == 1 && name != "README.md"))
            && loading.any(|rules| rules.loads_file_at(&self.root.path, self.parts.len()));
        let kind = match self.root.kind {
            _ if item::is_main_file(name) || self.installed_skill().is_some() => return None,
            kind if kind.fits_file(name) => kind,
            ItemKind::Skill if is_page && self.root.scope != Scope::Plugin => ItemKind::FileSkill,
            _ => return None,
        };
        let mut found = self.in_skill(self.parts.len(), self.path().is_file());
        (found.location.kind, found.file) = (kind, name.clone());
        Some(found)
    }

    /// Whether writing here makes a `SKILL.md` appear.
    pub fn adds_main_file(&self) -> bool {
        self.parts
            .last()
            .is_some_and(|name| item::is_main_file(name))
            && !self.path().exists()
    }

    /// Whether this is the folder or the main file of a skill that does not exist yet. A program
    /// that is given such a path is taken to create it.
    pub fn names_an_absent_skill(&self) -> bool {
        let is_folder = matches!(&self.parts[..], [name] if !name.contains('.'))
            && self.is_for_skills_only()
            && self.root.kind == ItemKind::Skill;
        let is_file = || {
            self.single_file(false)
                .is_some_and(|file| !file.is_installed)
        };
        // Otherwise it is a path in a repository, a container or on another machine.
        let is_on_this_machine = self.root.path.ancestors().nth(2).is_some_and(Path::exists);
        is_on_this_machine
            && (self.adds_main_file() || is_file() || (is_folder && !self.path().exists()))
    }

    /// Whether this is a root, a category, or a pattern for what is in one.
    pub fn contains_skills(&self) -> bool {
        let mut below = walkdir::WalkDir::new(self.path()).into_iter().flatten();
        self.parts.iter().any(|part| part.contains(['*', '$']))
            || below.any(|entry| {
                has_main_file(entry.path())
                    || self.root.kind.fits_file(&names::file_name(entry.path()))
            })
    }

    pub fn installed_skill(&self) -> Option<InSkill> {
        let depth = (1..=self.parts.len()).find(|depth| has_main_file(&self.at_depth(*depth)))?;
        Some(self.in_skill(depth, true))
    }

    /// The skill that a file written here would start or add to. `pending` has the skills that
    /// are proposed, and whether each has its `SKILL.md`.
    pub fn new_skill(&self, pending: &[(&Location, bool)]) -> Option<InSkill> {
        let folders = 1..self.parts.len();
        let is_pending = |depth: &usize| {
            let real = fs::resolve(&self.at_depth(*depth));
            // A proposed folder that has no SKILL.md yet may turn out to be a category.
            let matches = |(location, has_main): &(&Location, bool)| {
                location.path == real && (*has_main || !self.adds_main_file())
            };
            pending.iter().any(matches)
        };
        if let Some(depth) = folders.clone().rfind(is_pending) {
            return Some(self.in_skill(depth, false));
        }
        // Hermes describes a category in this file.
        if self.path().ends_with("DESCRIPTION.md")
            || (self.root.kind != ItemKind::Skill && !self.adds_main_file())
        {
            return None;
        }
        if self.adds_main_file() {
            return folders.last().map(|depth| self.in_skill(depth, false));
        }
        // A folder with files and no SKILL.md is a category, or what several skills share.
        let first_empty = (folders.clone()).find(|depth| !has_any_file(&self.at_depth(*depth)))?;
        let is_resources = |depth: &usize| RESOURCE_FOLDERS.contains(&self.parts[*depth].as_str());
        let depth = folders
            .take(self.parts.len() - 2)
            .find(is_resources)
            .unwrap_or(first_empty);
        (depth >= first_empty && self.is_for_skills_only()).then(|| self.in_skill(depth, false))
    }

    fn in_skill(&self, depth: usize, is_installed: bool) -> InSkill {
        let route = self.at_depth(depth);
        let link = fs::read_link(&route).map(|target| Link {
            path: fs::real_location(&route),
            target,
        });
        let location = Location {
            path: fs::resolve(&route),
            route,
            root: self.root.path.clone(),
            links: link.into_iter().collect(),
            ..Location::default()
        };
        InSkill {
            location,
            file: self.parts[depth..].join("/"),
            is_installed,
        }
    }
}
