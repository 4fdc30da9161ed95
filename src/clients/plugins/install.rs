//! An installed plugin, and what the readers of the clients' records share.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::clients::loading::PluginRules;
use crate::clients::paths::Expander;
use crate::clients::{Root, Scope, settings};
use crate::item::marketplace;
use crate::item::origin::{Origin, Recorder, on_host, text_of, without_password};
use crate::sys::{Env, fs, names};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Install {
    /// Those that load it. The first has installed it.
    pub clients: Vec<&'static str>,
    /// What the client's commands call it.
    pub id: String,
    pub name: String,
    /// The client's folder of plugins. A linked plugin lies elsewhere.
    pub root: PathBuf,
    /// In a cache, its path with `*` for the version, which is the same after every update.
    pub versionless: Option<PathBuf>,
    pub version: Option<String>,
    /// Where the client got it.
    pub source: Option<String>,
    pub origin: Option<Origin>,
    pub entry: Option<marketplace::Entry>,
    /// Patterns of the skills that the user chose, if not all.
    pub chosen_skills: Option<Vec<String>>,
    pub off: Option<Off>,
    pub disable_command: Option<String>,
}

/// Why a client does not load a plugin here.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Off {
    pub why: String,
    /// Whether the user's own settings say so. A checkout's cannot keep a plugin out of the queue.
    pub is_users_choice: bool,
}

#[derive(Debug, Default)]
pub struct Installed {
    /// By the plugin's real folder.
    pub plugins: BTreeMap<PathBuf, Vec<Install>>,
    /// The version folders that linger in a cache after an update or a removal.
    pub stale: BTreeSet<PathBuf>,
    /// The files that were consulted, present or not.
    pub records: BTreeSet<PathBuf>,
    pub problems: Vec<String>,
}

/// Reads the records of one folder of plugins.
pub struct Reader<'a> {
    pub env: &'a Env,
    pub root: &'a Root,
    rules: &'static PluginRules,
    pub found: &'a mut Installed,
    marketplaces: HashMap<PathBuf, Vec<marketplace::Entry>>,
}

/// One of the files that have `enabledPlugins`.
pub struct EnabledPlugins {
    file: String,
    is_users: bool,
    pub by_id: Value,
}

impl<'a> Reader<'a> {
    pub fn new(
        env: &'a Env,
        root: &'a Root,
        rules: &'static PluginRules,
        found: &'a mut Installed,
    ) -> Reader<'a> {
        Reader {
            env,
            root,
            rules,
            found,
            marketplaces: HashMap::new(),
        }
    }

    pub fn load(&mut self, file: &Path) -> Value {
        self.found.records.insert(file.into());
        settings::load(file)
    }

    /// `templates` start with the file that wins.
    pub fn enabled_plugins(&mut self, templates: &[&str]) -> Vec<EnabledPlugins> {
        let mut paths = Expander::new(self.env);
        let files = templates.iter().flat_map(|template| paths.expand(template));
        let read = |(file, scope): (PathBuf, Scope)| EnabledPlugins {
            by_id: self
                .load(&file)
                .get("enabledPlugins")
                .cloned()
                .unwrap_or_default(),
            file: self.env.shorten(&file),
            is_users: scope != Scope::Project,
        };
        files.map(read).collect()
    }

    /// The entry for the plugin `name`, in the marketplace whose file or top folder is `path`.
    pub fn entry(&mut self, path: &Path, name: &str) -> Option<marketplace::Entry> {
        let entries = self.marketplaces.entry(path.into()).or_insert_with(|| {
            let mut files = marketplace::FILES.iter().map(|file| path.join(file));
            let file = files.find(|file| file.is_file()).unwrap_or(path.into());
            self.found.records.insert(file.clone());
            marketplace::parse(&file, &settings::text_of(&file))
        });
        entries.iter().find(|entry| entry.name == name).cloned()
    }

    /// An install that is enabled, of which nothing else is known yet.
    pub fn install(&self, id: &str, name: &str) -> Install {
        let command = self.rules.disable.as_ref();
        // Quoting would be right for `@` too, but nobody writes an id that way.
        let is_plain = id
            .chars()
            .all(|sign| sign.is_ascii_alphanumeric() || "@:/._-".contains(sign));
        let word = if is_plain {
            id.into()
        } else {
            shell_words::quote(id)
        };
        Install {
            clients: self.root.clients.clone(),
            id: id.into(),
            name: name.into(),
            root: self.root.path.clone(),
            disable_command: command.map(|command| command.replace("{id}", &word)),
            ..Install::default()
        }
    }

    pub fn add(&mut self, folder: &Path, install: Install) {
        let real = fs::real_path(folder);
        if self.env.home.starts_with(&real) {
            let (id, shown) = (&install.id, real.display());
            let problem =
                format!("the plugin {id} is not reviewed, since {shown} holds your home folder");
            return self.found.problems.push(problem);
        }
        self.found.plugins.entry(real).or_default().push(install);
    }
}

/// Why the settings leave the plugin `id` off, if one of them names it.
pub fn turned_off(settings: &[EnabledPlugins], id: &str) -> Option<Off> {
    let deciding = settings.iter().find(|one| !one.by_id[id].is_null())?;
    (deciding.by_id[id] != true).then(|| Off {
        why: format!("{} turns the plugin off", deciding.file),
        is_users_choice: deciding.is_users,
    })
}

/// Where a record's `source` points: an address, a repository or a path.
pub fn describe_source(source: &Value) -> Option<String> {
    let mut keys = ["repo", "url", "package", "path", "source"].iter();
    let written = source
        .as_str()
        .or_else(|| keys.find_map(|key| source[key].as_str()))?;
    Some(without_password(written))
}

/// Where a marketplace's plugin comes from: the entry's own source, or else a folder of the marketplace.
pub fn origin_of(marketplace: &Value, entry: Option<&marketplace::Entry>) -> Option<Origin> {
    let (source, folder) = match entry {
        Some(marketplace::Entry {
            folder: Some(folder),
            ..
        }) => (marketplace, names::to_text(folder)),
        Some(entry) => {
            let source = &entry.fields["source"];
            (source, text_of(&source["path"]).unwrap_or_default())
        }
        None => return None,
    };
    let kind = source["source_type"]
        .as_str()
        .or(source["source"].as_str())?;
    let written = describe_source(source)?;
    let is_git = matches!(kind, "github" | "git" | "git-subdir")
        || (kind == "url" && !std::ptr::eq(source, marketplace));
    let url = if is_git {
        on_host("github.com", &written)
    } else {
        written
    };
    let origin = Origin::new(Recorder::Marketplace, &url, &folder);
    Some(Origin {
        revision: text_of(&source["sha"]).or(text_of(&source["ref"])),
        is_not_git: !is_git || origin.is_not_git,
        ..origin
    })
}
