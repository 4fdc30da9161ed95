//! Plugin caches, where each update lands in a new version folder and old ones linger.

use std::path::{Path, PathBuf};

use crate::sys::{fs, names};
use crate::text::pattern;

const VERSION_DEPTH: usize = 3;

/// The version folder that `path` lies in, for a cache at `cache`.
pub fn version_folder(cache: &Path, path: &Path) -> Option<PathBuf> {
    let below: Vec<_> = path
        .strip_prefix(cache)
        .ok()?
        .components()
        .take(VERSION_DEPTH)
        .collect();
    (below.len() == VERSION_DEPTH).then(|| cache.components().chain(below).collect())
}

/// `path` with its version replaced by `*`, which is the same for every update.
pub fn without_version(cache: &Path, path: &Path) -> Option<PathBuf> {
    let version = version_folder(cache, path)?;
    Some(
        version
            .with_file_name("*")
            .join(path.strip_prefix(&version).ok()?),
    )
}

/// Whether a newer version has replaced this version folder. Nothing inside the folder is
/// consulted, or a plugin could declare itself out of review.
pub fn is_superseded(cache: &Path, version: &Path) -> bool {
    let listing = version.parent().and_then(|plugin| plugin.read_dir().ok());
    let siblings: Vec<PathBuf> = listing
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .filter(|path| path.is_dir())
        .collect();
    let installed = installed_paths(cache);
    if siblings.iter().any(|sibling| installed.contains(sibling)) {
        return !installed.iter().any(|path| path == version);
    }
    let newest = match siblings
        .iter()
        .all(|sibling| version_number(sibling).is_some())
    {
        true => siblings
            .iter()
            .max_by_key(|sibling| version_number(sibling)),
        // Versions named by commit have no order but their age.
        false => siblings
            .iter()
            .max_by_key(|sibling| sibling.metadata().and_then(|found| found.modified()).ok()),
    };
    newest.is_some_and(|newest| newest != version)
}

/// The file in which Claude Code records the version that it loads.
pub fn registry(cache: &Path) -> PathBuf {
    cache.with_file_name("installed_plugins.json")
}

fn installed_paths(cache: &Path) -> Vec<PathBuf> {
    let bytes = fs::read_start(&registry(cache), 16 << 20).unwrap_or_default();
    let registry: serde_json::Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let plugins = registry["plugins"]
        .as_object()
        .into_iter()
        .flat_map(|plugins| plugins.values());
    plugins
        .flat_map(|installs| {
            installs
                .as_array()
                .map_or(std::slice::from_ref(installs), Vec::as_slice)
        })
        .filter_map(|install| install["installPath"].as_str())
        .map(|path| fs::real_path(Path::new(path)))
        .collect()
}

/// The numbers, then whether it is a release, which outranks its own pre-releases.
fn version_number(folder: &Path) -> Option<(Vec<u64>, bool, String)> {
    let name = names::file_name(folder);
    let [numbers, suffix] = pattern!(r"^v?([0-9]+(?:\.[0-9]+)+)(.*)$")
        .captures(&name)?
        .extract()
        .1;
    let numbers = numbers
        .split('.')
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    Some((numbers, suffix.is_empty(), suffix.into()))
}
