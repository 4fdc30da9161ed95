//! The system calls that differ between operating systems. Both files define the same functions.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

pub const IS_MACOS: bool = cfg!(target_os = "macos");
pub const IS_WINDOWS: bool = cfg!(windows);

/// Without one, no file in any snapshot is executable, so that what is written reads back the same.
pub const HAS_EXECUTE_BIT: bool = !IS_WINDOWS;

/// Whether one watch should cover a whole root. macOS allows few watches, and on Windows each holds
/// its folder open. Linux pays for every folder below a watch, even those that hold no skill.
pub const WATCHES_WHOLE_ROOTS: bool = IS_MACOS || IS_WINDOWS;

/// How many folders a user may watch. Only Linux has such a setting.
pub fn watch_limit() -> Option<usize> {
    let limit = std::fs::read_to_string("/proc/sys/fs/inotify/max_user_watches").ok()?;
    limit.trim().parse().ok()
}
