//! Works out which paths to move out of a skill's folder, and which to move in, to make it a given
//! version. `.git`, state and unchanged files stay.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use crate::item;
use crate::snapshot::{self, Snapshot};
use crate::sys::transfer::TemporaryAccess;
use crate::sys::{fs, names, platform};

pub struct Swap<'a> {
    pub folder: &'a Path,
    /// The folder as it is, read without following links.
    pub live: &'a Snapshot,
    pub wanted: &'a Snapshot,
    pub state: &'a [String],
    /// State files to remove anyway.
    pub discard: &'a [String],
}

enum Disposition {
    Stays,
    Leaves,
    /// A folder whose children are decided one by one.
    Descend,
}

impl Swap<'_> {
    /// The paths to move out. `SKILL.md` is first, so that no client loads a mix of two versions.
    pub fn leaving(&self) -> io::Result<Vec<String>> {
        let by_products = self.live.disk.by_products.iter();
        let by_products: HashSet<&str> = by_products.map(String::as_str).collect();
        let repositories = (by_products.iter().copied()).filter(|path| path.ends_with("/.git"));
        let fixed = self.state.iter().map(String::as_str).chain(repositories);
        let above_fixed: HashSet<&str> = fixed.flat_map(snapshot::ancestors).collect();

        let (mut leaving, mut pending) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = pending.pop() {
            for path in paths_in(self.folder, &folder)? {
                if by_products.contains(path.as_str()) || snapshot::base_name(&path) == ".git" {
                    continue;
                }
                match self.disposition(&path, above_fixed.contains(path.as_str())) {
                    Disposition::Stays => {}
                    Disposition::Leaves => leaving.push(path),
                    Disposition::Descend => pending.push(path),
                }
            }
        }
        leaving.sort_by_key(|path| !item::is_main_file(path));
        Ok(leaving)
    }

    fn disposition(&self, path: &str, holds_fixed_part: bool) -> Disposition {
        let on_disk = self.folder.join(names::to_path(path));
        let found = on_disk.symlink_metadata();
        let can_be_entered =
            found.is_ok_and(|found| found.is_dir() && platform::mode_of(&found) & 0o500 == 0o500);
        if snapshot::is_within_any(path, self.state) {
            let mut discarded = self.discard.iter();
            return match discarded.find(|file| snapshot::is_within(file, path)) {
                Some(file) if file == path => Disposition::Leaves,
                Some(_) if can_be_entered => Disposition::Descend,
                _ => Disposition::Stays,
            };
        }
        // If reading stopped at a size limit, a folder may only seem to be empty.
        let has_content = || self.live.has_entries_below(path) || self.live.disk.limit.is_some();
        let [wanted, live] = [self.wanted, self.live].map(|side| side.entries().get(path));
        match (wanted, live) {
            (Some(_), _) if wanted == live => Disposition::Stays,
            (Some(_), _) | (_, Some(_)) => Disposition::Leaves,
            _ if !can_be_entered => Disposition::Leaves,
            _ if holds_fixed_part || self.wanted.has_entries_below(path) => Disposition::Descend,
            _ if has_content() => Disposition::Leaves,
            _ => Disposition::Stays,
        }
    }

    /// The paths in `source` that have room once the `leaving` ones are gone. `SKILL.md` is last.
    pub fn arriving(&self, source: &Path, leaving: &[String]) -> io::Result<Vec<String>> {
        let leaving: HashSet<&String> = leaving.iter().collect();
        let (mut arriving, mut pending) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = pending.pop() {
            let present: HashSet<String> = paths_in(self.folder, &folder)?.into_iter().collect();
            for path in paths_in(source, &folder)? {
                let is_folder = |top: &Path| fs::is_folder(&top.join(names::to_path(&path)));
                if !present.contains(&path) || leaving.contains(&path) {
                    arriving.push(path);
                } else if is_folder(source)
                    && is_folder(self.folder)
                    && snapshot::base_name(&path) != ".git"
                {
                    pending.push(path);
                }
            }
        }
        arriving.sort_by_key(|path| item::is_main_file(path));
        Ok(arriving)
    }
}

fn paths_in(top: &Path, folder: &str) -> io::Result<Vec<String>> {
    let on_disk = top.join(names::to_path(folder));
    let _access = TemporaryAccess::folder(&on_disk);
    let path_of = |name| snapshot::join(folder, &names::to_text(Path::new(&name)));
    Ok(fs::names_in(&on_disk)?.into_iter().map(path_of).collect())
}
