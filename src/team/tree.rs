//! The files of this machine, as they are or with one checkout put back to a commit.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::snapshot::MAX_BYTES;
use crate::sys::git::{self, Checkout};
use crate::sys::names;

#[derive(Debug, Clone)]
pub enum Node {
    Folder,
    Link(PathBuf),
    Committed(Blob),
    OnDisk,
}

#[derive(Debug, Clone)]
pub struct Blob {
    /// The checkout or submodule that has it.
    pub repository: Arc<Path>,
    pub id: String,
    pub is_executable: bool,
}

/// Paths are absolute. Nothing is checked out, so no filter runs and no link is created.
#[derive(Default)]
pub struct Tree {
    /// Below this folder the commit answers, and elsewhere the disk.
    top: Option<PathBuf>,
    nodes: HashMap<PathBuf, Node>,
    names_by_folder: HashMap<PathBuf, Vec<OsString>>,
}

impl Tree {
    pub fn on_disk() -> Tree {
        Tree::default()
    }

    pub fn at_commit(top: &Path, commit: &str) -> io::Result<Tree> {
        let mut tree = Tree {
            top: Some(top.into()),
            ..Tree::default()
        };
        tree.nodes.insert(top.into(), Node::Folder);
        tree.add_commit(top.into(), commit)?;
        Ok(tree)
    }

    fn add_commit(&mut self, repository: Arc<Path>, commit: &str) -> io::Result<()> {
        let mut links = Vec::new();
        for record in git::list_tree(&repository, commit)? {
            let path = repository.join(names::to_path(&record.path));
            match record.mode.as_str() {
                git::LINK => links.push((path, record.id)),
                git::FOLDER => self.add(path, Node::Folder),
                git::SUBMODULE => self.add_submodule(path, &record.id),
                mode => {
                    let blob = Blob {
                        repository: repository.clone(),
                        is_executable: mode == git::EXECUTABLE,
                        id: record.id,
                    };
                    self.add(path, Node::Committed(blob));
                }
            }
        }
        // A partial clone may lack these, and what they led to is then new.
        let ids: Vec<&str> = links.iter().map(|(_, id)| id.as_str()).collect();
        let targets = git::read_blobs(&repository, &ids, MAX_BYTES).unwrap_or_default();
        for ((path, _), target) in links.into_iter().zip(targets) {
            if let Some(target) = target {
                let target = names::to_path(&names::bytes_to_text(&target));
                self.add(path, Node::Link(target));
            }
        }
        Ok(())
    }

    /// One that lacks the commit stays empty, so that all its skills are new.
    fn add_submodule(&mut self, path: PathBuf, commit: &str) {
        self.add(path.clone(), Node::Folder);
        if Checkout::containing(&path).is_some_and(|checkout| checkout.top == path) {
            let _ = self.add_commit(path.into(), commit);
        }
    }

    fn add(&mut self, path: PathBuf, node: Node) {
        if let Some((folder, name)) = path.parent().zip(path.file_name()) {
            let names = self.names_by_folder.entry(folder.into()).or_default();
            names.push(name.into());
            self.nodes.insert(path, node);
        }
    }

    pub fn is_from_commit(&self, path: &Path) -> bool {
        self.top.as_ref().is_some_and(|top| path.starts_with(top))
    }

    /// What is at `location`, in which only the last part may be a link.
    pub fn node(&self, location: &Path) -> Option<Node> {
        if self.is_from_commit(location) {
            return self.nodes.get(location).cloned();
        }
        let kind = location.symlink_metadata().ok()?.file_type();
        if kind.is_symlink() {
            return location.read_link().ok().map(Node::Link);
        }
        Some(match kind.is_dir() {
            true => Node::Folder,
            false => Node::OnDisk,
        })
    }

    /// Sorted.
    pub fn names_in(&self, folder: &Path) -> Vec<OsString> {
        let mut names = match self.is_from_commit(folder) {
            true => (self.names_by_folder.get(folder).cloned()).unwrap_or_default(),
            false => {
                let listing = folder.read_dir().into_iter().flatten().flatten();
                listing.map(|child| child.file_name()).collect()
            }
        };
        names.sort();
        names
    }

    /// The real path of what `path` leads to, if anything is there.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let (mut reached, mut ahead) = (PathBuf::new(), path.to_owned());
        let mut hops = 0;
        loop {
            let mut parts = ahead.components();
            let Some(part) = parts.next() else {
                return Some(reached);
            };
            let mut rest = parts.as_path().to_owned();
            match part {
                Component::CurDir => {}
                Component::ParentDir => _ = reached.pop(),
                name => reached.push(name),
            }
            if let Node::Link(target) = self.node(&reached)? {
                hops += 1;
                if hops > crate::sys::fs::MAX_LINKS {
                    return None;
                }
                reached.pop();
                rest = target.join(rest);
            }
            ahead = rest;
        }
    }

    /// The real path of the folder that `path` leads to.
    pub fn folder_at(&self, path: &Path) -> Option<PathBuf> {
        let real = self.resolve(path)?;
        matches!(self.node(&real)?, Node::Folder).then_some(real)
    }
}
