//! Where a search for skills stops.

use std::ffi::OsString;
use std::path::Path;

/// A link to `/` must not make the search endless.
pub const MAX_FOLDERS: usize = 200_000;

/// Whether a folder is git's or a package manager's, going by its name and the names in it.
pub fn belongs_to_a_tool(name: &str, mut children: impl Iterator<Item = OsString>) -> bool {
    [".git", "node_modules", ".venv", "site-packages"].contains(&name)
        || children.any(|child| child == "pyvenv.cfg")
}

pub fn belongs_to_the_kernel(real: &Path) -> bool {
    ["/proc", "/sys", "/dev"].map(Path::new).contains(&real)
}
