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

/// Differs after any write, even one that puts the modification time back.
pub fn change_mark(found: &Metadata) -> impl Hash {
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

/// Who may read and write `model`; its readers may also run it, if it `is_executable`.
pub fn file_permissions_like(model: &Metadata, is_executable: bool) -> Permissions {
    let readable = (model.mode() & 0o664) | 0o400;
    let runnable = if is_executable {
        (readable & 0o444) >> 2
    } else {
        0
    };
    Permissions::from_mode(readable | runnable)
}

/// Those of `model`, with full rights for the owner.
pub fn folder_permissions_like(model: &Metadata) -> Permissions {
    Permissions::from_mode(model.mode() | 0o700)
}

/// How many folders a user may watch. Only Linux has such a limit.
pub fn watch_limit() -> Option<usize> {
    let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?;
    limit.trim().parse().ok()
}

/// Lets other threads go first. Only on Linux is a priority that of one thread.
pub fn step_back() {
    if cfg!(target_os = "linux") {
        // At the usual priority, the work is only a little more in the way.
        let _ = rustix::process::nice(10);
    }
}

/// One byte in use holds a whole huge page.
pub fn avoid_huge_pages() {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
}
