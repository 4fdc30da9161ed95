//! What differs between operating systems. It is written for Unix; Windows has no port.

use std::fs::{File, Metadata, Permissions};
use std::hash::Hash;
use std::io;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

pub const IS_MACOS: bool = cfg!(target_os = "macos");

pub fn is_executable(found: &Metadata) -> bool {
    found.mode() & 0o100 != 0
}

pub fn is_open_to_others(found: &Metadata) -> bool {
    found.mode() & 0o077 != 0
}

/// When the content, the name or the mode last changed, in Unix seconds.
pub fn changed_at(found: &Metadata) -> i64 {
    found.ctime()
}

/// A value that changes with any write, even one that restores the modification time.
pub fn change_signature(found: &Metadata) -> impl Hash {
    let modified = (found.mtime(), found.mtime_nsec());
    let changed = (found.ctime(), found.ctime_nsec());
    (modified, changed, found.len(), found.mode(), found.ino())
}

pub fn create_new(path: &Path, is_executable: bool) -> io::Result<File> {
    let mode = if is_executable { 0o777 } else { 0o666 };
    File::options()
        .write(true)
        .create_new(true)
        .mode(mode)
        .open(path)
}

/// The permission bits.
pub fn mode_of(found: &Metadata) -> u32 {
    found.mode() & 0o7777
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    std::fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Gives `path` the owner and the group of `model`, as far as this user may.
pub fn copy_owner(path: &Path, model: &Metadata) {
    let owner = rustix::process::geteuid().is_root().then(|| model.uid());
    // Only root may change the owner, and a user may choose only a group of their own.
    let _ = std::os::unix::fs::lchown(path, owner, Some(model.gid()));
}

/// When running as root, as under `sudo`, gives `path` the owner of its parent folder, so that the
/// user can still change it afterwards.
pub fn inherit_owner(path: &Path) {
    if rustix::process::geteuid().is_root()
        && let Some(parent) = path.parent().and_then(|parent| parent.metadata().ok())
        && parent.uid() != 0
    {
        copy_owner(path, &parent);
    }
}

/// An id that survives renaming the folder. `None` if the filesystem has no creation times, since
/// inode numbers alone are soon reused.
pub fn folder_id(folder: &Path) -> Option<String> {
    let found = folder.metadata().ok()?;
    let created = found.created().ok()?.duration_since(std::time::UNIX_EPOCH);
    Some(format!("{}-{}", found.ino(), created.ok()?.as_nanos()))
}

/// How many folders a user may watch. Only Linux has such a limit.
pub fn watch_limit() -> Option<usize> {
    let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?;
    limit.trim().parse().ok()
}

/// Lowers this thread's priority. Only Linux has a priority for each thread.
pub fn lower_thread_priority() {
    if cfg!(target_os = "linux") {
        // If this fails, the work just runs at normal priority.
        let _ = rustix::process::nice(10);
    }
}

/// Runs the program in place of this one, so that its signals and its exit code are its own.
pub fn hand_over(program: &mut std::process::Command) -> io::Result<std::process::ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(program))
}
