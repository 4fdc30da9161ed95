//! Moves a file or a folder, by renaming it or, across a mount, by copying it. Each file is whole
//! at one of the two ends at every moment, so an interrupted move can be finished or taken back.

use std::ffi::OsString;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::{fault_point, fs, platform};

/// Renames, even in a read-only folder. Returns `false` if a copy is needed instead: the move
/// crosses a mount, or `to` is a folder without files, such as a mount point.
pub fn try_rename(from: &Path, to: &Path) -> io::Result<bool> {
    let parents = [parent_of(from), parent_of(to)];
    let _parents = parents.map(TemporaryAccess::folder);
    let mut moved = TemporaryAccess::folder(from);
    match fs::rename_new(from, to) {
        Ok(()) => {
            moved.path = to.into();
            parents.into_iter().for_each(fs::sync_folder);
            Ok(true)
        }
        Err(cause) => match cause.kind() {
            ErrorKind::CrossesDevices | ErrorKind::ResourceBusy if fs::holds_no_file(to) => {
                Ok(false)
            }
            ErrorKind::AlreadyExists if fs::is_folder(from) && fs::holds_no_file(to) => Ok(false),
            _ => Err(cause),
        },
    }
}

/// What to do when a file differs between the source and the destination.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnDifference {
    /// Overwrite the destination: the source was written to after it was copied.
    CopyAgain,
    /// Leave the source and the destination, since either could be someone's work.
    KeepBoth,
}

/// A move by copying.
pub struct Transfer<'a> {
    /// The name that a file has until its copy is complete. No other file may have it.
    pub scratch_name: &'a str,
    pub on_difference: OnDifference,
}

impl Transfer<'_> {
    /// Nothing is removed until everything is copied. Part of `from` may be at `to` already.
    pub fn run(&self, from: &Path, to: &Path) -> io::Result<()> {
        let parents = [parent_of(from), parent_of(to)];
        let _parents = parents.map(TemporaryAccess::folder);
        self.copy(from, to)?;
        self.remove(from, to)
    }

    fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        let found = from.symlink_metadata()?;
        if !found.is_dir() {
            return match fs::is_present(to) {
                true => Ok(()),
                false => self.copy_file(from, to, &found),
            };
        }
        if !fs::is_present(to) {
            fs::create_private_folder(to)?;
            platform::copy_owner(to, &found);
            platform::set_mode(to, platform::mode_of(&found))?;
        }
        if fs::is_folder(to) {
            let _access = [from, to].map(TemporaryAccess::folder);
            for name in self.children(from, to)? {
                self.copy(&from.join(&name), &to.join(&name))?;
            }
            fs::sync_folder(to);
        }
        Ok(())
    }

    fn remove(&self, from: &Path, to: &Path) -> io::Result<()> {
        let found = from.symlink_metadata()?;
        if found.is_dir() {
            return self.remove_folder(from, to);
        }
        // A pipe or a socket holds no data, and is not copied.
        if (found.is_file() || found.is_symlink()) && !is_same_file(from, to)? {
            if self.on_difference == OnDifference::KeepBoth && fs::is_present(to) {
                return Ok(());
            }
            self.copy_file(from, to, &found)?;
        }
        fs::remove_file(from).map_err(|cause| with_path(from, cause))?;
        fault_point("removed");
        Ok(())
    }

    fn remove_folder(&self, from: &Path, to: &Path) -> io::Result<()> {
        if !fs::is_present(to) {
            self.copy(from, to)?;
        }
        if fs::is_folder(to) {
            let _access = [from, to].map(TemporaryAccess::folder);
            for name in self.children(from, to)?.into_iter().rev() {
                self.remove(&from.join(&name), &to.join(&name))?;
            }
        }
        match std::fs::remove_dir(from) {
            // A mount point can only be emptied.
            Err(_) if fs::holds_no_file(from) => Ok(()),
            Err(_) if self.on_difference == OnDifference::KeepBoth => Ok(()),
            result => result.map_err(|cause| with_path(from, cause)),
        }
    }

    /// `SKILL.md` is last, so that no client loads half a skill.
    fn children(&self, from: &Path, to: &Path) -> io::Result<Vec<OsString>> {
        for folder in [from, to] {
            fs::remove_tree(&folder.join(self.scratch_name))?;
        }
        let names = fs::names_in(from).map_err(|cause| with_path(from, cause))?;
        let mut names = Vec::from_iter(names);
        names.sort_by_key(|name| name.eq_ignore_ascii_case("SKILL.md"));
        Ok(names)
    }

    fn copy_file(&self, from: &Path, to: &Path, found: &Metadata) -> io::Result<()> {
        let scratch = to.with_file_name(self.scratch_name);
        fs::remove_tree(&scratch)?;
        if found.is_symlink() {
            platform::symlink(&fs::read_link(from)?, &scratch)?;
            platform::copy_owner(&scratch, found);
        } else if found.is_file() {
            let mut copy = fs::open_private(&scratch)?;
            if fs::copy_and_hash(open(from)?, &mut copy)? != hash_of(&scratch)? {
                return Err(io::Error::other("the copy differs from the original"));
            }
            platform::copy_owner(&scratch, found);
            copy.set_permissions(found.permissions())?;
            copy.set_modified(found.modified()?)?;
            copy.sync_all()?;
        } else {
            return Ok(());
        }
        std::fs::rename(&scratch, to)?;
        fault_point("copied");
        Ok(())
    }
}

pub fn remove_even_if_locked(path: &Path) -> io::Result<()> {
    let _parent = fs::is_present(path).then(|| TemporaryAccess::folder(parent_of(path)));
    fs::remove_tree(path)
}

fn parent_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// An error deep in a folder must say which file it is about.
fn with_path(path: &Path, cause: io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
}

fn open(file: &Path) -> io::Result<File> {
    let _readable = TemporaryAccess::with(file, 0o400);
    fs::open_regular(file).map_err(|cause| with_path(file, cause))
}

fn hash_of(file: &Path) -> io::Result<([u8; 32], u64)> {
    fs::copy_and_hash(open(file)?, io::sink())
}

fn is_same_file(one: &Path, other: &Path) -> io::Result<bool> {
    let (Ok(first), Ok(second)) = (one.symlink_metadata(), other.symlink_metadata()) else {
        return Ok(false);
    };
    if first.is_symlink() && second.is_symlink() {
        return Ok(fs::read_link(one)? == std::fs::read_link(other)?);
    }
    Ok(first.is_file()
        && second.is_file()
        && platform::is_executable(&first) == platform::is_executable(&second)
        && hash_of(one)? == hash_of(other)?)
}

/// Grants the owner missing permissions until it is dropped. Otherwise a skill could block its own
/// rejection by making a part of itself read-only.
pub struct TemporaryAccess {
    path: PathBuf,
    earlier_mode: Option<u32>,
}

impl TemporaryAccess {
    pub fn folder(path: &Path) -> TemporaryAccess {
        TemporaryAccess::with(path, if fs::is_folder(path) { 0o700 } else { 0 })
    }

    fn with(path: &Path, rights: u32) -> TemporaryAccess {
        let found = path.symlink_metadata().ok();
        let mode = found.as_ref().map(platform::mode_of);
        let lacking = mode.filter(|mode| mode & rights != rights);
        TemporaryAccess {
            path: path.into(),
            earlier_mode: lacking.filter(|mode| platform::set_mode(path, mode | rights).is_ok()),
        }
    }
}

impl Drop for TemporaryAccess {
    fn drop(&mut self) {
        if let Some(mode) = self.earlier_mode {
            // It fails only if the path is gone.
            let _ = platform::set_mode(&self.path, mode);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transfer(on_difference: OnDifference, from: &Path, to: &Path) {
        let transfer = Transfer {
            scratch_name: ".scratch",
            on_difference,
        };
        transfer.run(from, to).unwrap();
    }

    fn write(top: &Path, files: &[(&str, &str)]) {
        for (path, text) in files {
            std::fs::create_dir_all(parent_of(&top.join(path))).unwrap();
            std::fs::write(top.join(path), text).unwrap();
        }
    }

    #[test]
    fn a_copy_keeps_modes_links_and_empty_folders() {
        let top = tempfile::tempdir().unwrap();
        let (from, to) = (top.path().join("from"), top.path().join("to"));
        write(&from, &[("locked/run", "x"), ("secret", "y")]);
        std::fs::create_dir(from.join("empty")).unwrap();
        platform::symlink("nowhere", from.join("link")).unwrap();
        let modes = [("locked/run", 0o750), ("locked", 0o550), ("secret", 0)];
        for (path, mode) in modes {
            platform::set_mode(&from.join(path), mode).unwrap();
        }

        transfer(OnDifference::CopyAgain, &from, &to);
        assert!(!from.exists() && to.join("empty").is_dir() && to.join("link").is_symlink());
        for (path, mode) in modes {
            assert_eq!(platform::mode_of(&to.join(path).metadata().unwrap()), mode);
        }
        fs::remove_tree(&to).unwrap();
    }

    #[test]
    fn a_file_that_differs_is_copied_again_or_kept_at_both_ends() {
        let cases = [
            (OnDifference::CopyAgain, None, "later"),
            (OnDifference::KeepBoth, Some("later"), "earlier"),
        ];
        for (on_difference, at_source, at_target) in cases {
            let top = tempfile::tempdir().unwrap();
            let (from, to) = (top.path().join("from"), top.path().join("to"));
            write(
                &from,
                &[("log", "later"), ("same", "x"), ("only/here", "y")],
            );
            write(&to, &[("log", "earlier"), ("same", "x"), (".scratch", "")]);

            transfer(on_difference, &from, &to);
            let read = |path: PathBuf| std::fs::read_to_string(path).ok();
            assert_eq!(read(from.join("log")).as_deref(), at_source);
            assert_eq!(read(to.join("log")).as_deref(), Some(at_target));
            assert_eq!(read(to.join("only/here")).as_deref(), Some("y"));
            assert!(!from.join("same").exists() && !to.join(".scratch").exists());
        }
    }
}
