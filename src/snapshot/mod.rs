//! A skill folder as one immutable value with one digest.

pub mod archive;
mod digest;
mod entry;
mod file;
#[cfg(test)]
mod fuzz;
mod hash;
pub mod links;
mod paths;
mod write;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use digest::Digest;
pub use entry::{Entries, Entry};
pub use file::{File, Keep, MAX_SCANNED_BYTES};
pub use hash::Hash;
pub use paths::{ancestors, base_name, is_apple_double, is_within, is_within_any, join, parent};

pub const MAX_FILES: usize = 50_000;
pub const MAX_BYTES: u64 = 1 << 30;

/// What was seen on disk besides the entries. None of it is in the digest.
#[derive(Debug, Clone, Default)]
pub struct DiskDetails {
    /// Files made by tools, which the digest leaves out: `.git`, `.DS_Store` and Python bytecode.
    pub by_products: Vec<String>,
    /// Every file in a by-product, except a genuine macOS `.DS_Store`.
    pub by_product_files: Vec<String>,
    pub empty_folders: Vec<String>,
    /// The swap files of an editor on this machine, which do not count as unread.
    pub editor_files: Vec<String>,
    /// The real path of each link's target, for the links that were followed.
    pub destinations: BTreeMap<String, PathBuf>,
    /// Links that lead to a credential store, and were not read.
    pub withheld: Vec<String>,
    /// The limit at which reading stopped.
    pub limit: Option<String>,
    /// The whole settings file that a config's servers and hooks were taken from.
    pub whole_file: Option<File>,
    /// The newest change to a file or folder, in Unix seconds.
    pub modified: i64,
}

#[derive(Debug, Clone)]
pub struct Snapshot {
    entries: Entries,
    digest: Digest,
    pub disk: DiskDetails,
}

impl Default for Snapshot {
    fn default() -> Snapshot {
        Snapshot::new(Entries::new())
    }
}

impl Snapshot {
    pub fn new(entries: Entries) -> Snapshot {
        Snapshot {
            digest: Digest::of(&entries),
            entries,
            disk: DiskDetails::default(),
        }
    }

    pub fn digest(&self) -> Digest {
        self.digest
    }

    pub fn entries(&self) -> &Entries {
        &self.entries
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &File)> {
        self.entries
            .iter()
            .filter_map(|(path, entry)| Some((path.as_str(), entry.file.as_ref()?)))
    }

    /// The file that a program opening `path` would get.
    pub fn file(&self, path: &str) -> Option<&File> {
        let direct = self.entries.get(path).and_then(|entry| entry.file.as_ref());
        direct.or_else(|| self.entries.get(&self.resolve(path)?)?.file.as_ref())
    }

    pub fn has_main_file(&self) -> bool {
        (self.entries.keys()).any(|path| path.eq_ignore_ascii_case("SKILL.md"))
    }

    /// Whether a file or folder is at `path`.
    pub fn has(&self, path: &str) -> bool {
        let empty_folders = &self.disk.empty_folders;
        let holds = |path: &str| {
            path.is_empty()
                || self.entries.contains_key(path)
                || self.has_entries_below(path)
                || empty_folders.iter().any(|empty| is_within(empty, path))
        };
        holds(path) || self.resolve(path).is_some_and(|real| holds(&real))
    }

    pub fn has_entries_below(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        let first_below = self.entries.range(prefix.clone()..).next();
        first_below.is_some_and(|(path, _)| path.starts_with(&prefix))
    }

    /// Follows `path` through this snapshot's links; `None` if it leaves the folder.
    pub fn resolve(&self, path: &str) -> Option<String> {
        links::resolve(path, |step| self.entries.get(step)?.link.clone())
    }

    /// The first link in `path`: one of its folders, or `path` itself.
    pub fn link_over<'a>(&self, path: &'a str) -> Option<&'a str> {
        let mut steps = ancestors(path).chain([path]);
        steps.find(|step| {
            self.entries
                .get(*step)
                .is_some_and(|entry| entry.link.is_some())
        })
    }

    /// The snapshot without the content that was read through links. The links themselves stay.
    pub fn without_link_targets(&self) -> Snapshot {
        let own = |(path, entry): (&String, &Entry)| match self.link_over(path) {
            None => Some((path.clone(), entry.clone())),
            Some(link) if link == path => Some((path.clone(), Entry::link(entry.link.clone()?))),
            Some(_) => None,
        };
        Snapshot::new(self.entries.iter().filter_map(own).collect())
    }

    pub fn with(mut self, path: &str, entry: Entry) -> Snapshot {
        self.entries.insert(path.into(), entry);
        self.digest = Digest::of(&self.entries);
        self
    }

    /// The entries, with their paths below `folder`.
    pub fn placed_in(&self, folder: &str) -> impl Iterator<Item = (String, Entry)> {
        (self.entries.iter()).map(move |(path, entry)| (join(folder, path), entry.clone()))
    }

    /// Everything except the given files and folders.
    pub fn without(&self, paths: &[String]) -> Snapshot {
        let mut entries = self.entries.clone();
        entries.retain(|path, _| !is_within_any(path, paths));
        Snapshot::new(entries)
    }

    /// Why part of the folder could not be read, if so.
    pub fn why_incomplete(&self) -> Option<String> {
        let unread = self.entries.iter().find_map(|(path, entry)| {
            let name = if path.is_empty() { "the folder" } else { path };
            Some(format!(
                "{name} cannot be read ({})",
                entry.unread.as_ref()?
            ))
        });
        self.disk.limit.clone().or(unread)
    }

    pub fn total_bytes(&self) -> u64 {
        self.files().map(|(_, file)| file.size).sum()
    }

    #[cfg(test)]
    pub fn of_texts(files: &[(&str, &str)]) -> Snapshot {
        let entry = |text: &str| Entry::file(File::new(text.as_bytes(), false));
        let named = |(path, text): &(&str, &str)| (path.to_string(), entry(text));
        Snapshot::new(files.iter().map(named).collect())
    }
}
