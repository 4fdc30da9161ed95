//! Reads a skill as it was at a commit, by the rules of `snapshot::read`, so that a skill which
//! has not changed has the same digest on both sides.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tree::{Blob, Node, Tree};
use crate::snapshot::{self, Entries, Entry, File, Links, Snapshot, credentials, links};
use crate::sys::{fs, git, names};

pub fn snapshot(tree: &Tree, folder: &Path) -> io::Result<Snapshot> {
    let mut outline = Outline {
        tree,
        top: folder,
        visited: HashSet::from([folder.into()]),
        pending: Vec::new(),
        entries: Entries::new(),
        blobs: BTreeMap::new(),
        outside: Vec::new(),
    };
    outline.enter(folder, "");
    while let Some((path, location)) = outline.pending.pop() {
        // The disk's side stops here too, and says so.
        if outline.entries.len() >= snapshot::MAX_FILES {
            break;
        }
        outline.visit(path, &location);
    }
    outline.fill_in()
}

/// A skill's paths, and where the content of each is to be had.
struct Outline<'a> {
    tree: &'a Tree,
    top: &'a Path,
    visited: HashSet<PathBuf>,
    /// Each path in the skill with its location, the next one last.
    pending: Vec<(String, PathBuf)>,
    entries: Entries,
    /// By repository.
    blobs: BTreeMap<Arc<Path>, Vec<(String, Blob)>>,
    /// Files outside the checkout. The branch cannot have changed them, so they count as they are.
    outside: Vec<String>,
}

impl Outline<'_> {
    fn enter(&mut self, folder: &Path, prefix: &str) {
        let names = self.tree.names_in(folder);
        for name in names.iter().rev().filter(|name| *name != ".git") {
            let location = folder.join(name);
            let is_foreign = !location.starts_with(self.top);
            if location != self.top && !(is_foreign && credentials::is_store(&location)) {
                let path = snapshot::join(prefix, &names::file_name(&location));
                self.pending.push((path, location));
            }
        }
    }

    fn visit(&mut self, path: String, location: &Path) {
        match self.tree.node(location) {
            Some(Node::Folder) => self.enter(location, &path),
            Some(Node::Link(target)) => {
                let link = Entry::link(names::to_text(&target));
                self.entries.insert(path.clone(), link);
                self.read_through(path, location);
            }
            Some(Node::Committed(blob)) => {
                self.entries.entry(path.clone()).or_default();
                let in_repository = self.blobs.entry(blob.repository.clone()).or_default();
                in_repository.push((path, blob));
            }
            Some(Node::OnDisk) => {
                self.entries.entry(path.clone()).or_default();
                self.outside.push(path);
            }
            None => {}
        }
    }

    fn read_through(&mut self, path: String, link: &Path) {
        let in_skill = |path: &str| self.top.join(names::to_path(path));
        let target_of = |step: &str| match self.tree.node(&in_skill(step))? {
            Node::Link(target) => Some(names::to_text(&target)),
            _ => None,
        };
        if links::resolve(&path, target_of).is_some() {
            return;
        }
        let Some(destination) = self.tree.resolve(link) else {
            return;
        };
        // A revision gets no say in what is read from this machine: only the installed skill does.
        let is_readable = self.tree.is_from_commit(&destination)
            || fs::real_path(&in_skill(&path)) == destination;
        if !is_readable || credentials::is_store(&destination) {
            return;
        }
        let is_folder = matches!(self.tree.node(&destination), Some(Node::Folder));
        if !is_folder || self.visited.insert(destination.clone()) {
            self.visit(path, &destination);
        }
    }

    fn fill_in(mut self) -> io::Result<Snapshot> {
        let mut bytes_left = snapshot::MAX_BYTES;
        for (repository, blobs) in &self.blobs {
            let ids: Vec<&str> = blobs.iter().map(|(_, blob)| blob.id.as_str()).collect();
            let contents = git::read_blobs(repository, &ids, bytes_left)?;
            for ((path, blob), bytes) in blobs.iter().zip(contents) {
                let file = File::new(bytes.ok_or_else(git::not_fetched)?, blob.is_executable);
                bytes_left -= file.size;
                self.entries.entry(path.clone()).or_default().file = Some(file);
            }
        }
        let installed = LazyCell::new(|| snapshot::read(self.top, Links::ReadThrough));
        for path in &self.outside {
            let file = (installed.entries().get(path)).and_then(|entry| entry.file.clone());
            self.entries.entry(path.clone()).or_default().file = file;
        }
        let kept = self.entries.iter().filter(|(path, entry)| {
            *entry != &Entry::default() && !is_by_product(path, entry, &self.entries)
        });
        let kept = kept.map(|(path, entry)| (path.clone(), entry.clone()));
        Ok(Snapshot::new(kept.collect()))
    }
}

fn is_by_product(path: &str, entry: &Entry, entries: &Entries) -> bool {
    let bytes = entry.file.as_ref().and_then(File::content);
    let start = || bytes.unwrap_or_default().iter().take(8).copied().collect();
    let exists = |source: &str| entries.contains_key(source);
    snapshot::is_by_product(path, entry.link.is_none(), start, exists)
}
