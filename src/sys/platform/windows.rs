//! Windows. A mode says only whether a file is read-only; who may open it is inherited from its folder.

use std::fs::{self, File, Metadata, OpenOptions};
use std::hash::Hash;
use std::io::{self, ErrorKind};
use std::os::windows::fs::{FileTypeExt, MetadataExt, symlink_dir, symlink_file};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, UNIX_EPOCH};

use crate::sys::{signals, windows_rules};

const PRIVILEGE_NOT_HELD: i32 = 1314;
const FIRST_PAUSE: Duration = Duration::from_millis(10);

/// No name with other bytes is ever written, since `windows_rules::check_name` refuses it.
pub fn os_string(bytes: Vec<u8>) -> std::ffi::OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

pub fn is_executable(_: &Metadata) -> bool {
    false
}

pub fn is_open_to_others(_: &Metadata) -> bool {
    false
}

/// When the file was last written or else copied here, in Unix seconds.
pub fn changed_at(found: &Metadata) -> i64 {
    let latest = found.modified().ok().max(found.created().ok());
    let since = latest.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    since.unwrap_or_default().as_secs().cast_signed()
}

/// A write that keeps the size and restores the time is not noticed, so polling can miss it.
pub fn change_signature(found: &Metadata) -> impl Hash {
    (
        found.last_write_time(),
        found.creation_time(),
        found.len(),
        found.file_attributes(),
    )
}

pub fn open_options(_mode: u32) -> OpenOptions {
    File::options()
}

pub fn create_folders(folder: &Path, _mode: u32) -> io::Result<()> {
    fs::create_dir_all(folder)
}

pub fn may_write(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|found| mode_of(&found) & 0o200 != 0)
}

/// Renames, failing if something is already at `to`.
pub fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    windows_rules::retry_while_open(FIRST_PAUSE, || match to.symlink_metadata() {
        Ok(_) => Err(ErrorKind::AlreadyExists.into()),
        Err(_) => fs::rename(from, to),
    })
}

/// A link to a folder is itself a folder.
pub fn remove_file(path: &Path) -> io::Result<()> {
    match path.symlink_metadata()?.file_type().is_symlink_dir() {
        true => fs::remove_dir(path),
        false => windows_rules::retry_while_open(FIRST_PAUSE, || fs::remove_file(path)),
    }
}

/// Reads junctions too, and without the `\\?\` that no client would write.
pub fn read_link(link: &Path) -> io::Result<PathBuf> {
    Ok(dunce::simplified(&fs::read_link(link)?).into())
}

/// A symbolic link needs a privilege. A junction needs none, but can only hold a folder's full path.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    let (target, link) = (target.as_ref(), link.as_ref());
    let is_file = link.with_file_name(target).is_file();
    let made = if is_file {
        symlink_file(target, link)
    } else {
        symlink_dir(target, link)
    };
    match made {
        Err(cause) if cause.raw_os_error() != Some(PRIVILEGE_NOT_HELD) => Err(cause),
        Err(_) if target.is_absolute() && !is_file => junction::create(target, link),
        Err(_) => Err(io::Error::other(
            "Windows lets you make this link only in Developer Mode; turn that on",
        )),
        Ok(()) => Ok(()),
    }
}

/// The read-only mark of a folder means something else, and stops no write.
pub fn mode_of(found: &Metadata) -> u32 {
    match found.permissions().readonly() {
        _ if found.is_dir() => 0o700,
        true => 0o400,
        false => 0o600,
    }
}

pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let found = path.metadata()?;
    let mut permissions = found.permissions();
    permissions.set_readonly(found.is_file() && mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

pub fn copy_owner(_path: &Path, _model: &Metadata) {}

pub fn inherit_owner(_path: &Path) {}

/// An id that survives renaming the folder.
pub fn folder_id(folder: &Path) -> Option<String> {
    let created = folder.metadata().ok()?.creation_time();
    (created != 0).then(|| created.to_string())
}

pub fn make_room_for_watches() {}

pub fn lower_thread_priority() {}

/// Runs the program and waits, since Windows cannot replace a process.
pub fn hand_over(program: &mut Command) -> io::Result<ExitCode> {
    signals::ignore_interrupts()?;
    let code = program
        .status()?
        .code()
        .and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}

/// A command that runs the user's command line, with whatever arguments are added to it. No shell
/// is used, since `cmd` would expand the `%` and `&` in a skill's file names.
pub fn command_from_line(line: &str) -> Command {
    let words = match Path::new(line).is_file() {
        true => vec![line.into()],
        false => shell_words::split(&line.replace('\\', "/")).unwrap_or_default(),
    };
    let name = words.first().map_or(line, String::as_str);
    let search_path = std::env::var("PATH").unwrap_or_default();
    let folders = std::env::split_paths(&search_path).filter(|folder| folder.is_absolute());
    let mut candidates =
        folders.flat_map(|folder| windows_rules::with_program_endings(&folder.join(name)));
    let mut command = Command::new(
        candidates
            .find(|path| path.is_file())
            .unwrap_or(name.into()),
    );
    command.args(words.iter().skip(1));
    command
}

/// Ends the process at once, with no clean-up.
pub fn kill_self() {
    std::process::abort();
}
