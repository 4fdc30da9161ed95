//! File operations that never block on a pipe, never overwrite and never follow a link unasked.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Access, CWD, OFlags, RenameFlags};
use rustix::io::Errno;
use walkdir::WalkDir;

use super::platform;

/// As many links as Linux follows for one path.
pub const MAX_LINKS: usize = 40;

/// Resolves links in the part of `path` that exists and keeps the rest as written.
pub fn real_path(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => real_path(parent).join(name),
        _ => path.to_owned(),
    }
}

/// The file that writing to `path` would reach, through links that lead nowhere yet and through
/// folders still to be made.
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
        if let Some(target) = fs::read_link(&resolved).ok().filter(|_| links < MAX_LINKS) {
            links += 1;
            resolved.pop();
            after = target.join(after);
        }
        rest = after;
    }
}

/// `path` with each `..` taken as text, whatever links it passes.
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

/// Where a link leads, even if nothing is there yet.
pub fn link_destination(link: &Path) -> Option<PathBuf> {
    Some(real_path(&link.parent()?.join(fs::read_link(link).ok()?)))
}

/// True for anything at `path`, a dead link included.
pub fn is_present(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub fn is_writable(path: &Path) -> bool {
    // The mode counts even for root, who could write anyway: read-only was somebody's intent.
    let marked_writable = path
        .metadata()
        .is_ok_and(|found| !found.permissions().readonly());
    marked_writable && rustix::fs::access(path, Access::WRITE_OK).is_ok()
}

pub fn same_filesystem(one: &Path, other: &Path) -> bool {
    matches!((one.metadata(), other.metadata()), (Ok(a), Ok(b)) if a.dev() == b.dev())
}

/// Opens a regular file. Something swapped for a pipe or a device is an error, not a hang.
pub fn open_regular(path: &Path) -> io::Result<File> {
    let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits().cast_signed();
    let file = File::options().read(true).custom_flags(flags).open(path)?;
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

/// Renames, failing if something is already at `to`.
pub fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    match rustix::fs::renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // Network filesystems lack the flag.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) if !is_present(to) => fs::rename(from, to),
        result => Ok(result?),
    }
}

/// Puts a whole new file at `path` in one step, with the old one's permissions. A link there is
/// replaced, not followed.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    let mut file = builder
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(folder)?;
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

/// Creates a folder, and its parents, that only the user can enter.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::DirBuilderExt;
    fs::DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)
}

/// Opens a file for appending. If it is new, only the user can read it.
pub fn open_private(path: &Path) -> io::Result<File> {
    File::options()
        .append(true)
        .create(true)
        .mode(0o600)
        .open(path)
}

pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = open_private(path)?;
    file.set_len(0)?;
    file.write_all(bytes)
}

/// Creates the file if need be, and lets only the user read it.
pub fn make_private_file(path: &Path) -> io::Result<()> {
    // Opening a database that this process has open would drop SQLite's locks on it.
    match path.metadata() {
        Ok(found) if !platform::is_open_to_others(&found) => Ok(()),
        Ok(found) => fs::set_permissions(path, fs::Permissions::from_mode(found.mode() & 0o700)),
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

fn walk(top: &Path) -> walkdir::IntoIter {
    WalkDir::new(top)
        .follow_root_links(false)
        .sort_by_file_name()
        .into_iter()
}

/// walkdir's own message leaves the cause out.
pub fn walk_error(error: walkdir::Error) -> io::Error {
    let path = error.path().map(Path::to_owned).unwrap_or_default();
    let kind = io::Error::from(error).kind();
    io::Error::new(kind, format!("{}: {kind}", path.display()))
}

/// `base` joined with the part of `path` below `top`.
fn rebased(path: &Path, top: &Path, base: &Path) -> PathBuf {
    let below = path.strip_prefix(top).unwrap_or(path);
    base.components().chain(below.components()).collect()
}

/// Copies a file, link or folder with its modes and times. Pipes and sockets hold no data and
/// are left out.
pub fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    let mut folder_modes = Vec::new();
    for entry in walk(from) {
        let entry = entry.map_err(walk_error)?;
        let copy = rebased(entry.path(), from, to);
        let metadata = entry.path().symlink_metadata()?;
        if metadata.is_dir() {
            fs::create_dir_all(&copy)?;
            folder_modes.push((copy, platform::folder_permissions_like(&metadata)));
        } else if metadata.is_symlink() {
            symlink(fs::read_link(entry.path())?, &copy)?;
        } else if metadata.is_file() {
            let mut file = File::create_new(&copy)?;
            io::copy(&mut open_regular(entry.path())?, &mut file)?;
            file.set_permissions(metadata.permissions())?;
            file.set_modified(metadata.modified()?)?;
            file.sync_all()?;
        }
    }
    for (folder, permissions) in folder_modes {
        fs::set_permissions(folder, permissions)?;
    }
    Ok(())
}

/// One thing in a tree: its path, its type and executable bit, and what it holds.
type Described = (PathBuf, u32, Option<Vec<u8>>);

fn describe(top: &Path) -> io::Result<Vec<Described>> {
    let describe_one = |entry: Result<walkdir::DirEntry, walkdir::Error>| {
        let path = entry.map_err(walk_error)?.into_path();
        let metadata = path.symlink_metadata()?;
        let content = if metadata.is_symlink() {
            Some(fs::read_link(&path)?.into_os_string().into_encoded_bytes())
        } else if metadata.is_file() {
            Some(hash_stream(open_regular(&path)?)?.0.to_vec())
        } else {
            metadata.is_dir().then(Vec::new)
        };
        Ok((
            rebased(&path, top, Path::new("")),
            metadata.mode() & 0o170_100,
            content,
        ))
    };
    walk(top).map(describe_one).collect()
}

/// Whether two trees hold the same names, bytes, executable bits and links.
pub fn same_tree(one: &Path, other: &Path) -> bool {
    matches!((describe(one), describe(other)), (Ok(a), Ok(b)) if a == b)
}

/// The SHA-256 and the length of everything `reader` yields.
pub fn hash_stream(mut reader: impl Read) -> io::Result<([u8; 32], u64)> {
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
        length += count as u64;
    }
}

/// Removes a file, link or folder, read-only parts included. Nothing there is no error.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    let Ok(metadata) = path.symlink_metadata() else {
        return Ok(());
    };
    if !metadata.is_dir() {
        return fs::remove_file(path);
    }
    for folder in walk(path)
        .flatten()
        .filter(|entry| entry.file_type().is_dir())
    {
        let _ = fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o700));
    }
    fs::remove_dir_all(path)
}

/// Moves a tree. Across filesystems the original goes only once the copy is verified, and
/// calling this again after an interruption finishes the job.
pub fn move_tree(from: &Path, to: &Path) -> io::Result<()> {
    if !is_present(to) {
        if rename_new(from, to).is_ok() {
            return Ok(());
        }
        let partial = to.with_extension("partial");
        remove_tree(&partial)?;
        copy_tree(from, &partial)?;
        if !describe(from)?
            .into_iter()
            .filter(|found| found.2.is_some())
            .eq(describe(&partial)?)
        {
            return Err(io::Error::other("the copy differs from the original"));
        }
        rename_new(&partial, to)?;
        sync_folder(to.parent().unwrap_or(to));
    }
    remove_tree(from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_keeps_modes_and_links_and_a_difference_is_noticed() {
        let top = tempfile::tempdir().unwrap();
        let (from, to) = (top.path().join("from"), top.path().join("to"));
        fs::create_dir_all(from.join("empty")).unwrap();
        fs::write(from.join("run"), "x").unwrap();
        fs::set_permissions(from.join("run"), fs::Permissions::from_mode(0o750)).unwrap();
        symlink("nowhere", from.join("link")).unwrap();

        copy_tree(&from, &to).unwrap();
        assert!(same_tree(&from, &to));
        assert_eq!(to.join("run").metadata().unwrap().mode() & 0o777, 0o750);

        fs::write(to.join("run"), "y").unwrap();
        assert!(!same_tree(&from, &to));
    }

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
