//! Linux and macOS.

use std::ffi::OsString;
use std::fs::{DirBuilder, File, Metadata, OpenOptions, Permissions};
pub use std::fs::{read_link, remove_file};
use std::hash::Hash;
use std::io;
use std::os::unix::ffi::OsStringExt;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use rustix::fs::{Access, CWD, OFlags, RenameFlags};
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit, setrlimit};

/// The highest soft limit on open files that every release of macOS accepts.
const MACOS_OPEN_MAX: u64 = 10_240;

pub fn os_string(bytes: Vec<u8>) -> OsString {
    OsString::from_vec(bytes)
}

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

/// Options under which a file that is created gets this mode, and opening a pipe does not block.
pub fn open_options(mode: u32) -> OpenOptions {
    let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
    let mut options = File::options();
    options.mode(mode).custom_flags(flags);
    options
}

pub fn create_folders(folder: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(mode).create(folder)
}

pub fn may_write(path: &Path) -> bool {
    // Root could write regardless, but a read-only mode shows that somebody did not want that.
    let is_marked = path
        .metadata()
        .is_ok_and(|found| !found.permissions().readonly());
    is_marked && rustix::fs::access(path, Access::WRITE_OK).is_ok()
}

/// Renames, failing if something is already at `to`.
pub fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    match rustix::fs::renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // Network filesystems lack the flag.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) if to.symlink_metadata().is_err() => {
            std::fs::rename(from, to)
        }
        result => Ok(result?),
    }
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

/// macOS lets a process watch a twelfth as many paths as it may open files, and starts at 256.
pub fn make_room_for_watches() {
    let mut limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(MACOS_OPEN_MAX);
    if cfg!(target_os = "macos") && limit.current.is_some_and(|current| current < wanted) {
        limit.current = Some(wanted);
        // If this fails and the watches run out, the catalog polls.
        let _ = setrlimit(Resource::Nofile, limit);
    }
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

/// A command that runs the user's command line, with whatever arguments are added to it.
pub fn command_from_line(line: &str) -> std::process::Command {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &format!("{line} \"$@\""), "editor"]);
    shell
}

/// Ends the process at once, with no clean-up.
pub fn kill_self() {
    let _ = signal_hook::low_level::raise(signal_hook::consts::SIGKILL);
}
