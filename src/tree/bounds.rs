//! What the finder and the reader leave alone.

use std::ffi::OsStr;
use std::path::Path;

use crate::snapshot::{ancestors, base_name, join, parent};

/// A link to `/` must not make the search endless.
pub const MAX_FOLDERS: usize = 200_000;

/// Folders that a package manager fills, and whether their name alone keeps the finder out.
const DEPENDENCY_FOLDERS: [(&str, bool); 5] = [
    ("node_modules", true),
    (".venv", true),
    ("site-packages", true),
    ("venv", false),
    ("bower_components", false),
];

/// Whether a folder is git's or a package manager's, going by its name and the names in it.
pub fn belongs_to_a_tool<'a>(name: &str, mut children: impl Iterator<Item = &'a OsStr>) -> bool {
    name == ".git"
        || DEPENDENCY_FOLDERS.contains(&(name, true))
        || children.any(|child| child == "pyvenv.cfg")
}

pub fn belongs_to_the_kernel(real: &Path) -> bool {
    ["/proc", "/sys", "/dev"].map(Path::new).contains(&real)
}

/// The folder of installed dependencies that a path in a skill lies in.
pub fn dependency_folder(path: &str) -> Option<&str> {
    let names = DEPENDENCY_FOLDERS.map(|(name, _)| name);
    ancestors(path).find(|folder| names.contains(&base_name(folder)))
}

/// Whether `path` is a by-product that the digest leaves out. `start` gives a file's first
/// bytes, and `exists` says whether the skill has a path.
pub fn is_by_product(
    path: &str,
    is_file: bool,
    start: impl FnOnce() -> Vec<u8>,
    exists: impl FnOnce(&str) -> bool,
) -> bool {
    let (folder, name) = (parent(path), base_name(path));
    if name == ".git" || (is_file && name == ".DS_Store") {
        return true;
    }
    if !is_file || base_name(folder) != "__pycache__" || !name.ends_with(".pyc") {
        return false;
    }
    // Python compares only timestamp-checked bytecode (flags of zero) with its source.
    let module = name.split('.').next().unwrap_or_default();
    let source = join(parent(folder), &format!("{module}.py"));
    matches!(start()[..], [_, _, b'\r', b'\n', 0, 0, 0, 0, ..]) && exists(&source)
}
