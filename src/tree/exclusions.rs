//! The folders that the search for skills skips, and the files that a digest leaves out.

use std::path::Path;

use crate::snapshot::{ancestors, base_name, join, parent};

/// A link to `/` must not make the search endless.
pub const MAX_FOLDERS: usize = 200_000;

/// Folders of installed dependencies, each with whether the finder skips it by name alone.
const DEPENDENCY_FOLDERS: [(&str, bool); 5] = [
    ("node_modules", true),
    (".venv", true),
    ("site-packages", true),
    ("venv", false),
    ("bower_components", false),
];

/// Whether a folder is git's or a package manager's. Only its name counts, so that no file in a
/// checkout can take a folder out of the review.
pub fn is_tool_folder(name: &str) -> bool {
    name == ".git" || DEPENDENCY_FOLDERS.contains(&(name, true))
}

pub fn is_kernel_folder(real: &Path) -> bool {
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
    // With flags of zero, Python checks the bytecode against its source's timestamp. Other bytecode
    // may run unchecked, so it stays in the digest.
    let module = name.split('.').next().unwrap_or_default();
    let source = join(parent(folder), &format!("{module}.py"));
    matches!(start()[..], [_, _, b'\r', b'\n', 0, 0, 0, 0, ..]) && exists(&source)
}
