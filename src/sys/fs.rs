//! File operations that never block on a pipe, never overwrite and never follow a link unasked.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};

use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::platform;
pub use super::platform::{may_write as is_writable, read_link, remove_file, rename_new};

/// As many links as Linux follows for one path.
pub const MAX_LINKS: usize = 40;

/// Resolves links in the part of `path` that exists and keeps the rest as written.
pub fn real_path(path: &Path) -> PathBuf {
    if let Ok(real) = dunce::canonicalize(path) {
        return real;
    }
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.to_owned(),
    }
}

/// The file that a write to `path` would create. Unlike `real_path`, this follows dangling links.
pub fn resolve(path: &Path) -> PathBuf {
    let (mut resolved, mut rest) = (PathBuf::new(), path.to_owned());
    let mut links = 0;
    loop {
        let mut parts = rest.components();
        let Some(part) = parts.next() else {
            return resolved;
        };
        let mut after = parts.as_path().to_owned();
        step(&mut resolved, part);
        if let Some(target) = read_link(&resolved).ok().filter(|_| links < MAX_LINKS) {
            links += 1;
            resolved.pop();
            after = target.join(after);
        }
        rest = after;
    }
}

/// Removes `.` and `..` from `path` without looking at the disk.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    path.components().for_each(|part| step(&mut plain, part));
    plain
}

fn step(path: &mut PathBuf, part: Component) {
    match part {
        Component::ParentDir => _ = path.pop(),
        Component::CurDir => {}
        other => path.push(other),
    }
}

/// Like `real_path`, but a link in the last part stays a link.
pub fn real_location(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.to_owned(),
    }
}

/// True for anything at `path`, a dead link included.
pub fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Opens a regular file. Something swapped for a pipe or a device is an error, not a hang.
pub fn open_regular(path: &Path) -> io::Result<File> {
    let file = platform::open_options(0).read(true).open(path)?;
    if file.metadata()?.is_file() {
        Ok(file)
    } else {
        Err(io::Error::other("not a regular file"))
    }
}

/// Up to `limit` bytes from the start of a regular file.
pub fn read_start(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_regular(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn create_new(path: &Path, is_executable: bool) -> io::Result<File> {
    let mode = if is_executable { 0o777 } else { 0o666 };
    platform::open_options(mode)
        .write(true)
        .create_new(true)
        .open(path)
}

/// Replaces a file atomically, keeping its permissions. A link at `path` is replaced, not followed.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file =
        tempfile::Builder::new().make_in(folder, |scratch| create_new(scratch, false))?;
    if let Some(old) = path.symlink_metadata().ok().filter(fs::Metadata::is_file) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Flushes a folder's list of names, so that a rename in it survives a power cut.
pub fn sync_folder(folder: &Path) {
    // Some filesystems cannot do this, and the rename has happened either way.
    let _ = File::open(folder).and_then(|handle| handle.sync_all());
}

/// Creates a folder and its parents.
pub fn create_folder(folder: &Path) -> io::Result<()> {
    create_folder_with(folder, 0o777)
}

/// Creates a folder, and its parents, that only the user can enter.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    create_folder_with(folder, 0o700)
}

fn create_folder_with(folder: &Path, mode: u32) -> io::Result<()> {
    let above = folder.ancestors();
    let missing: Vec<&Path> = above.take_while(|path| !is_present(path)).collect();
    platform::create_folders(folder, mode)?;
    missing.into_iter().rev().for_each(platform::inherit_owner);
    Ok(())
}

/// Opens a file for appending. If it is new, only the user can read it.
pub fn open_private(path: &Path) -> io::Result<File> {
    // Windows locks only a file that is open for reading or for any write.
    let file = platform::open_options(0o600)
        .read(true)
        .append(true)
        .create(true)
        .open(path)?;
    platform::inherit_owner(path);
    Ok(file)
}

pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    open_private(path)?;
    fs::write(path, bytes)
}

/// Creates the file if need be, and lets only the user read it.
pub fn make_private_file(path: &Path) -> io::Result<()> {
    // Opening a database that this process has open would drop SQLite's locks on it.
    match path.metadata() {
        Ok(found) if !platform::is_open_to_others(&found) => Ok(()),
        Ok(found) => platform::set_mode(path, platform::mode_of(&found) & 0o700),
        Err(_) => open_private(path).map(drop),
    }
}

/// The bytes in all the files at or below `path`.
pub fn tree_size(path: &Path) -> u64 {
    let files = walk(path)
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files
        .filter_map(|file| file.metadata().ok())
        .map(|found| found.len())
        .sum()
}

/// Everything at and below `top`, by name, following no link.
pub fn walk(top: &Path) -> walkdir::IntoIter {
    WalkDir::new(top)
        .follow_root_links(false)
        .sort_by_file_name()
        .into_iter()
}

/// Converts walkdir's error to one that gives both the path and the cause.
pub fn walk_error(error: walkdir::Error) -> io::Error {
    let path = error.path().map(Path::to_owned).unwrap_or_default();
    let kind = io::Error::from(error).kind();
    io::Error::new(kind, format!("{}: {kind}", path.display()))
}

/// Whether there is nothing but folders at and below `path`.
pub fn holds_no_file(path: &Path) -> bool {
    let is_folder = |entry: walkdir::DirEntry| entry.file_type().is_dir();
    !is_present(path) || walk(path).all(|entry| entry.is_ok_and(is_folder))
}

/// Whether `path` is a folder itself, and not a link to one.
pub fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

/// The names in a folder, sorted.
pub fn names_in(folder: &Path) -> io::Result<BTreeSet<OsString>> {
    let listing = folder.read_dir()?;
    listing.map(|entry| Ok(entry?.file_name())).collect()
}

/// Copies `reader` into `copy`, and returns the content's SHA-256 and length.
pub fn copy_and_hash(mut reader: impl Read, mut copy: impl Write) -> io::Result<([u8; 32], u64)> {
    use sha2::Digest;
    let mut hasher = sha2::Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    let mut length = 0;
    loop {
        let count = reader.read(&mut buffer)?;
        if count == 0 {
            return Ok((hasher.finalize().into(), length));
        }
        hasher.update(&buffer[..count]);
        copy.write_all(&buffer[..count])?;
        length += count as u64;
    }
}

/// Removes a file, link or folder, even with read-only parts. A missing path is not an error.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    let Ok(metadata) = path.symlink_metadata() else {
        return Ok(());
    };
    if !metadata.is_dir() {
        return remove_file(path);
    }
    for folder in walk(path)
        .flatten()
        .filter(|entry| entry.file_type().is_dir())
    {
        let _ = platform::set_mode(folder.path(), 0o700);
    }
    fs::remove_dir_all(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rename_does_not_overwrite() {
        let top = tempfile::tempdir().unwrap();
        let (from, to) = (top.path().join("from"), top.path().join("to"));
        fs::write(&from, "new").unwrap();
        fs::write(&to, "old").unwrap();
        assert!(rename_new(&from, &to).is_err());
        assert_eq!(fs::read_to_string(to).unwrap(), "old");
    }
}
