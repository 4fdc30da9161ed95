//! Recognises a plugin's folder: by a client's record, a manifest, or a marketplace's entry.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::plugin::Plugin;
use super::view::{Child, Tree};
use crate::clients::plugins::Install;
use crate::item::marketplace;
use crate::item::plugin::Manifests;
use crate::sys::names;

/// Other programs have a `plugin.json` or a `package.json` too, so those count only beside one of
/// these.
const COMPONENTS: [&str; 9] = [
    "skills",
    "commands",
    "agents",
    "prompts",
    "extensions",
    "hooks",
    "hooks.json",
    "mcp.json",
    ".mcp.json",
];

/// How far above a plugin its marketplace's top is looked for.
const MAX_DEPTH_IN_MARKETPLACE: usize = 4;

pub struct PluginFinder<'a> {
    tree: &'a Tree,
    /// By the plugin's real folder.
    pub installs: &'a BTreeMap<PathBuf, Vec<Install>>,
    entries: HashMap<PathBuf, Vec<marketplace::Entry>>,
    /// The marketplaces' files that have been read.
    pub marketplaces: HashSet<PathBuf>,
    known: HashMap<PathBuf, Arc<Plugin>>,
}

impl<'a> PluginFinder<'a> {
    pub fn new(tree: &'a Tree) -> PluginFinder<'a> {
        static NONE: BTreeMap<PathBuf, Vec<Install>> = BTreeMap::new();
        PluginFinder {
            tree,
            installs: &NONE,
            entries: HashMap::new(),
            marketplaces: HashSet::new(),
            known: HashMap::new(),
        }
    }

    /// The installed plugin that a search from `start` is already inside. Marketplaces above it are
    /// read too, so that a plugin has one digest wherever the search starts.
    pub fn around(&mut self, start: &Path) -> Option<Arc<Plugin>> {
        let above = || start.ancestors().skip(1);
        for folder in above().take(MAX_DEPTH_IN_MARKETPLACE) {
            self.read_marketplaces(folder, |_| true);
        }
        let top = above().find(|folder| self.installs.contains_key(*folder))?;
        self.at(top, &self.tree.children(top, usize::MAX).ok()?)
    }

    /// The plugin whose top is the real folder `folder`, if it is one.
    pub fn at(&mut self, folder: &Path, children: &[Child]) -> Option<Arc<Plugin>> {
        if let Some(known) = self.known.get(folder) {
            return Some(known.clone());
        }
        let has = |path: &str| {
            let first = path.split('/').next().unwrap_or(path);
            children.iter().any(|child| child.name == first)
        };
        self.read_marketplaces(folder, has);
        let has_components = || COMPONENTS.iter().any(|name| has(name));
        let is_named = self.installs.contains_key(folder) || self.entries.contains_key(folder);
        let counts = |path: &str| match path {
            "plugin.json" | "package.json" => has(path) && (is_named || has_components()),
            _ => path != marketplace::ENTRY_FILE && has(path),
        };
        let manifests =
            Manifests::read(|path| counts(path).then(|| self.tree.text(&folder.join(path)))?);
        if !is_named && manifests.paths().next().is_none() {
            return None;
        }
        let plugin = Arc::new(self.describe(folder, &manifests));
        self.known.insert(folder.into(), plugin.clone());
        Some(plugin)
    }

    fn describe(&self, folder: &Path, manifests: &Manifests) -> Plugin {
        let installs = self.installs.get(folder).cloned().unwrap_or_default();
        let recorded = installs.iter().filter_map(|install| install.entry.clone());
        let mut entries: Vec<_> = recorded.collect();
        if installs.is_empty() {
            entries.extend(self.entries.get(folder).into_iter().flatten().cloned());
        }
        let only_name = entries
            .first()
            .filter(|first| entries.iter().all(|one| one.name == first.name));
        let listed_name = only_name.map(|entry| entry.name.clone());
        // What a marketplace's file inside the plugin says is reviewed in that file. A client's copy
        // of such an entry must not make the installed plugin differ from its source.
        let listed = self.entries.get(folder).into_iter().flatten();
        let inside = listed.filter(|entry| entry.file.starts_with(folder));
        let own: Vec<String> = inside
            .map(|entry| marketplace::entry_file([entry]))
            .collect();
        entries.retain(|entry| {
            entry.declares_components() || !own.contains(&marketplace::entry_file([entry]))
        });
        let install = installs.first();
        let name = manifests
            .text("name")
            .or(install.map(|one| one.name.clone()))
            .or(listed_name);
        Plugin {
            name: name.unwrap_or_else(|| names::file_name(folder)),
            path: folder.into(),
            key: install
                .and_then(|one| one.versionless.clone())
                .unwrap_or(folder.into()),
            version: manifests
                .text("version")
                .or(install.and_then(|one| one.version.clone())),
            declared_skills: manifests.declared("skills").collect(),
            entries,
            installs,
        }
    }

    fn read_marketplaces(&mut self, top: &Path, may_have: impl Fn(&str) -> bool) {
        for file in marketplace::FILES.into_iter().filter(|file| may_have(file)) {
            let file = top.join(file);
            if self.marketplaces.contains(&file) {
                continue;
            }
            let Some(text) = self.tree.text(&file) else {
                continue;
            };
            for entry in marketplace::parse(&file, &text) {
                if let Some(folder) = &entry.folder {
                    let real = self.tree.real_path(&top.join(folder));
                    self.entries.entry(real).or_default().push(entry);
                }
            }
            self.marketplaces.insert(file);
        }
    }
}
