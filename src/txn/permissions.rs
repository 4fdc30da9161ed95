//! Sets the permissions of restored files: those that they had when trusted, but never wider than
//! they are now.

use std::io;
use std::path::{Path, PathBuf};

use crate::snapshot::MAX_FILES;
use crate::store::Modes;
use crate::sys::{fs, names, platform};

pub fn read(folder: &Path) -> Modes {
    let entries = fs::walk(folder).filter_entry(|entry| entry.file_name() != ".git");
    let mode_of = |entry: walkdir::DirEntry| {
        let found = entry.path().symlink_metadata().ok()?;
        let path = names::to_text(entry.path().strip_prefix(folder).ok()?);
        (!found.is_symlink()).then(|| (path, platform::mode_of(&found)))
    };
    let entries = entries.flatten().take(2 * MAX_FILES);
    entries.filter_map(mode_of).collect()
}

/// Gives what is in `staged` the owner and the modes that it should have in `folder`.
pub fn apply(staged: &Path, folder: &Path, trusted: &Modes) -> io::Result<()> {
    let owner = folder.ancestors().find_map(|above| above.metadata().ok());
    let entries = fs::walk(staged).map(|entry| entry.map_err(fs::walk_error));
    for entry in entries.collect::<io::Result<Vec<_>>>()?.iter().rev() {
        let found = entry.path().symlink_metadata()?;
        if let Some(owner) = &owner {
            platform::copy_owner(entry.path(), owner);
        }
        let path = entry.path().strip_prefix(staged).unwrap_or(entry.path());
        // Joining an empty path would add a slash, and an item may be one file.
        let live: PathBuf = folder.iter().chain(path).collect();
        let live = live.symlink_metadata().ok();
        let live = live.filter(|live| live.file_type() == found.file_type());
        // Group and world access can only shrink. The owner's bits and the execute bits are
        // restored.
        let present = live.map(|live| platform::mode_of(&live));
        let mode = match (trusted.get(&names::to_text(path)), present) {
            (Some(trusted), Some(present)) => trusted & (present | 0o711),
            (Some(trusted), None) => *trusted,
            (None, Some(present)) => present & !0o002,
            (None, None) => continue,
        };
        if found.is_dir() {
            platform::set_mode(entry.path(), mode | 0o500)?;
        } else if found.is_file() {
            let is_executable = platform::is_executable(&found);
            platform::set_mode(entry.path(), file_mode(mode, is_executable))?;
        }
    }
    Ok(())
}

/// The execute bit is part of the digest, so it must follow the version and not the saved mode.
fn file_mode(mode: u32, is_executable: bool) -> u32 {
    let mode = (mode & 0o777) | 0o400;
    match (mode & 0o100 != 0, is_executable) {
        (false, true) => mode | ((mode & 0o444) >> 2),
        (true, false) => mode & !0o111,
        _ => mode,
    }
}
