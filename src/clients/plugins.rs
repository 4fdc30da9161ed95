//! Plugin caches, where each update lands in a new version folder and old ones linger.

use std::path::{Path, PathBuf};

use serde_json::Value;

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
    let modified = |folder: &&PathBuf| folder.metadata().and_then(|found| found.modified()).ok();
    let newest = match siblings.iter().all(|path| version_number(path).is_some()) {
        true => siblings.iter().max_by_key(|path| version_number(path)),
        // Versions named by commit can be ordered only by age.
        false => siblings.iter().max_by_key(modified),
    };
    newest.is_some_and(|newest| newest != version)
}

/// The file in which Claude Code records the version that it loads.
pub fn install_record(cache: &Path) -> PathBuf {
    cache.with_file_name("installed_plugins.json")
}

fn installed_paths(cache: &Path) -> Vec<PathBuf> {
    let bytes = fs::read_start(&install_record(cache), 16 << 20).unwrap_or_default();
    let record: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let plugins = record["plugins"].as_object().into_iter().flatten();
    plugins
        .flat_map(|(_, installs)| match installs {
            Value::Array(several) => several.as_slice(),
            one => std::slice::from_ref(one),
        })
        .filter_map(|install| install["installPath"].as_str())
        .map(|path| fs::real_path(Path::new(path)))
        .collect()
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
