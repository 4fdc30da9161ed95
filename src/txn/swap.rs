//! Works out which paths to move out of a skill's folder, and which to move in, to make it a given
//! version. `.git`, state and unchanged files stay.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use crate::item;
use crate::snapshot::{self, Snapshot};
use crate::sys::transfer::Unlocked;
use crate::sys::{fs, names, platform};

pub struct Swap<'a> {
    pub folder: &'a Path,
    /// The folder as it is, read without following links.
    pub live: &'a Snapshot,
    pub wanted: &'a Snapshot,
    pub state: &'a [String],
    /// Files in the state that leave all the same.
    pub discard: &'a [String],
}

enum Fate {
    Stays,
    Leaves,
    /// A folder whose children are decided one by one.
    Depends,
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
                match self.fate(&path, above_fixed.contains(path.as_str())) {
                    Fate::Stays => {}
                    Fate::Leaves => leaving.push(path),
                    Fate::Depends => pending.push(path),
                }
            }
        }
        leaving.sort_by_key(|path| !item::is_main_file(path));
        Ok(leaving)
    }

    fn fate(&self, path: &str, holds_fixed_part: bool) -> Fate {
        let on_disk = self.folder.join(names::to_path(path));
        let found = on_disk.symlink_metadata();
        let can_be_entered =
            found.is_ok_and(|found| found.is_dir() && platform::mode_of(&found) & 0o500 == 0o500);
        if snapshot::is_within_any(path, self.state) {
            let mut discarded = self.discard.iter();
            return match discarded.find(|file| snapshot::is_within(file, path)) {
                Some(file) if file == path => Fate::Leaves,
                Some(_) if can_be_entered => Fate::Depends,
                _ => Fate::Stays,
            };
        }
        // Past a limit, the snapshot does not know what a folder holds.
        let has_content = || self.live.has_entries_below(path) || self.live.disk.limit.is_some();
        let [wanted, live] = [self.wanted, self.live].map(|side| side.entries().get(path));
        match (wanted, live) {
            (Some(_), _) if wanted == live => Fate::Stays,
            (Some(_), _) | (_, Some(_)) => Fate::Leaves,
            _ if !can_be_entered => Fate::Leaves,
            _ if holds_fixed_part || self.wanted.has_entries_below(path) => Fate::Depends,
            _ if has_content() => Fate::Leaves,
            _ => Fate::Stays,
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
    let _unlocked = Unlocked::folder(&on_disk);
    let path_of = |name| snapshot::join(folder, &names::to_text(Path::new(&name)));
    Ok(fs::names_in(&on_disk)?.into_iter().map(path_of).collect())
}
