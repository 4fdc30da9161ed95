//! Plugin caches, where each update lands in a new version folder and old ones linger.

use std::path::{Path, PathBuf};

use super::install::{Install, Reader};

use crate::sys::{fs, names};
use crate::text::pattern;

const VERSION_DEPTH: usize = 3;

/// The version folder that `path` lies in, for a cache at `cache`.
pub fn version_folder(cache: &Path, path: &Path) -> Option<PathBuf> {
    let below = path.strip_prefix(cache).ok()?.components();
    let below: Vec<_> = below.take(VERSION_DEPTH).collect();
    (below.len() == VERSION_DEPTH).then(|| cache.components().chain(below).collect())
}

/// `path` with its version replaced by `*`, which is the same for every update.
pub fn without_version(cache: &Path, path: &Path) -> Option<PathBuf> {
    let version = version_folder(cache, path)?;
    let inside = path.strip_prefix(&version).ok()?;
    Some(version.with_file_name("*").join(inside))
}

/// The version folders of one plugin.
pub struct Cached {
    pub marketplace: String,
    pub name: String,
    pub versions: Vec<PathBuf>,
}

fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let (folder, names) = (folder.to_owned(), fs::names_in(folder).unwrap_or_default());
    let paths = names.into_iter().map(move |name| folder.join(name));
    paths.filter(|path| path.is_dir())
}

pub fn list(cache: &Path) -> Vec<Cached> {
    let plugins = folders_in(cache).flat_map(|marketplace| folders_in(&marketplace));
    let cached = |plugin: PathBuf| Cached {
        marketplace: names::file_name(plugin.parent().unwrap_or(cache)),
        name: names::file_name(&plugin),
        versions: folders_in(&plugin).collect(),
    };
    plugins.map(cached).collect()
}

impl Cached {
    pub fn id(&self) -> String {
        format!("{}@{}", self.name, self.marketplace)
    }

    /// The greatest version, if they all have numbers.
    pub fn greatest(&self) -> Option<&PathBuf> {
        let has_numbers = self
            .versions
            .iter()
            .all(|path| version_number(path).is_some());
        let greatest = self.versions.iter().max_by_key(|path| version_number(path));
        greatest.filter(|_| has_numbers)
    }

    /// Makes `loaded` the version that is reviewed, and the others stale. Nothing inside a folder
    /// is consulted, or a plugin could declare itself out of review.
    pub fn add_only(&self, reader: &mut Reader, loaded: &Path, install: Install) {
        let others = self.versions.iter().filter(|version| *version != loaded);
        reader.found.stale.extend(others.cloned());
        let install = Install {
            versionless: Some(loaded.with_file_name("*")),
            version: Some(names::file_name(loaded)),
            ..install
        };
        reader.add(loaded, install);
    }

    /// For a cache with no record of which version is loaded.
    pub fn add_newest(&self, reader: &mut Reader, install: Install) {
        let modified =
            |folder: &&PathBuf| folder.metadata().and_then(|found| found.modified()).ok();
        // Versions named by commit can be ordered only by age.
        let newest = self
            .greatest()
            .or_else(|| self.versions.iter().max_by_key(modified));
        if let Some(newest) = newest {
            self.add_only(reader, newest, install);
        }
    }
}

pub fn add_newest(reader: &mut Reader) {
    for plugin in list(&reader.root.real) {
        plugin.add_newest(reader, reader.install(&plugin.id(), &plugin.name));
    }
}

/// A sort key in which a release comes after its own pre-releases.
fn version_number(folder: &Path) -> Option<(Vec<u64>, bool, String)> {
    let name = names::file_name(folder);
    let parts = pattern!(r"^v?([0-9]+(?:\.[0-9]+)+)(.*)$").captures(&name)?;
    let (_, [numbers, suffix]) = parts.extract();
    let numbers = numbers.split('.').map(|number| number.parse().ok());
    let numbers = numbers.collect::<Option<_>>()?;
    Some((numbers, suffix.is_empty(), suffix.into()))
}
