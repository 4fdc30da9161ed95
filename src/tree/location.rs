//! Where an item is. These types are stored, so a field may be added but never renamed.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::plugin::Plugin;
use crate::item::ItemKind;
use crate::snapshot::Snapshot;
use crate::sys::names::lossless;
use crate::sys::{fs, names};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The item's folder or file, with links resolved.
    #[serde(with = "lossless")]
    pub path: PathBuf,
    /// The path by which its root reaches it, with links unresolved.
    #[serde(with = "lossless")]
    pub route: PathBuf,
    #[serde(with = "lossless")]
    pub root: PathBuf,
    /// The symbolic links that lead straight to it.
    pub links: Vec<Link>,
    #[serde(default, skip_serializing_if = "is_skill_folder")]
    pub kind: ItemKind,
    /// The plugin that it is, or is a skill of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plugin: Option<Arc<Plugin>>,
    /// For a plugin, the real paths of the other items in it, which its snapshot leaves out.
    #[serde(skip)]
    pub inner: BTreeSet<PathBuf>,
}

fn is_skill_folder(kind: &ItemKind) -> bool {
    *kind == ItemKind::Skill
}

impl Location {
    /// Where a skill would be if it were put at `route`, in `root`.
    pub fn new(root: PathBuf, route: PathBuf) -> Location {
        Location {
            path: fs::real_path(&route),
            route,
            root,
            ..Location::default()
        }
    }

    /// The name of its folder or file, as its root reaches it.
    pub fn file_name(&self) -> String {
        names::file_name(&self.route)
    }

    /// What it is called unless it declares a name.
    pub fn default_name(&self) -> String {
        match self.as_plugin() {
            Some(plugin) => plugin.name.clone(),
            None => self.kind.item_name(&self.file_name()).into(),
        }
    }

    /// Whether `snapshot` has what a client needs to load an item here.
    pub fn can_hold(&self, snapshot: &Snapshot) -> bool {
        match self.kind {
            ItemKind::Skill => snapshot.has_main_file(),
            ItemKind::Plugin => true,
            _ => snapshot.entries().keys().eq([&self.file_name()]),
        }
    }

    /// Its plugin, if it is that plugin's own folder.
    pub fn as_plugin(&self) -> Option<&Plugin> {
        self.plugin
            .as_deref()
            .filter(|plugin| plugin.path == self.path)
    }

    /// Its path from the top of its plugin.
    pub fn path_in_plugin(&self) -> Option<String> {
        let top = &self.plugin.as_ref()?.path;
        let inside = self.paths().find_map(|path| path.strip_prefix(top).ok());
        Some(inside.map_or_else(|| self.file_name(), names::to_text))
    }

    /// Every path at which the item can be found.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.path, &self.route]
            .into_iter()
            .chain(self.links.iter().map(|link| &link.path))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    #[serde(with = "lossless")]
    pub path: PathBuf,
    #[serde(with = "lossless")]
    pub target: PathBuf,
}
