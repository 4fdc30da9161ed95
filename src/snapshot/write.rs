//! Writes a snapshot out as a folder.

use std::fs;
use std::io;
use std::path::Path;

use super::{Entry, File, Snapshot};
use crate::error::{Code, Context, Result};
use crate::sys::{self, names, platform, windows_rules};

impl Snapshot {
    /// Creates `folder` with this snapshot's own files and links.
    pub fn write_to(&self, folder: &Path) -> Result<()> {
        fs::create_dir(folder).context("create", folder)?;
        write_entries(self.without_link_targets().entries().iter(), folder)
    }

    /// Updates `folder` from `found`, its present content, to this snapshot. Equal files are not
    /// touched.
    pub fn write_over(&self, folder: &Path, found: &Snapshot) -> Result<()> {
        fs::create_dir_all(folder).context("create", folder)?;
        for (path, _) in not_in(found, self) {
            let on_disk = folder.join(names::to_path(path));
            sys::fs::remove_file(&on_disk).context("remove", &on_disk)?;
        }
        write_entries(not_in(self, found), folder)
    }

    /// Creates `folder` with only the entries that `other` lacks, or has in another form.
    pub fn write_difference(&self, other: &Snapshot, folder: &Path) -> Result<()> {
        fs::create_dir(folder).context("create", folder)?;
        write_entries(not_in(self, other), folder)
    }
}

fn not_in<'s>(
    one: &'s Snapshot,
    other: &Snapshot,
) -> impl Iterator<Item = (&'s String, &'s Entry)> {
    (one.entries().iter()).filter(|(path, entry)| other.entries().get(*path) != Some(entry))
}

fn write_entries<'s>(
    entries: impl Iterator<Item = (&'s String, &'s Entry)>,
    folder: &Path,
) -> Result<()> {
    let mut links = Vec::new();
    for (path, entry) in entries {
        if path.split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(Code::Refused.because(format!("{path:?} is not a path inside a skill")));
        }
        windows_rules::check_name(path).map_err(|problem| Code::Refused.because(problem))?;
        let relative = names::to_path(path);
        let on_disk = folder.join(&relative);
        let parent = on_disk.parent().unwrap_or(folder);
        fs::create_dir_all(parent).context("create", parent)?;
        if let Some(target) = &entry.link {
            links.push((names::to_path(target), on_disk));
        } else if let Some(file) = &entry.file {
            write_file(file, &on_disk).context("write", &on_disk)?;
        }
    }
    // Links come last, so nothing is written through one even where names differ only by case.
    for (target, on_disk) in links {
        platform::symlink(&target, &on_disk).context("create", &on_disk)?;
    }
    Ok(())
}

fn write_file(file: &File, path: &Path) -> io::Result<()> {
    let mut handle = sys::fs::create_new(path, file.executable)?;
    file.copy_to(&mut handle)?;
    handle.sync_all()
}
