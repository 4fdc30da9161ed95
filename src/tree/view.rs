//! `Tree`, the file system that the finder and the reader see: the disk, the disk with one checkout
//! as it was at a commit, or an archive. Nothing is checked out or unpacked onto the disk.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::FileType;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::snapshot::{Entries, Entry, File, MAX_BYTES, MAX_SCANNED_BYTES};
use crate::sys::git::{self, Checkout, TreeFile};
use crate::sys::{fs, names};
use crate::text;

#[derive(Debug, Clone)]
pub enum Node {
    Folder,
    Link,
    /// On the disk, and perhaps a device or a pipe.
    File {
        is_regular: bool,
    },
    Committed(Blob),
    Unpacked(Entry),
}

impl Node {
    fn of(kind: FileType) -> Node {
        if kind.is_symlink() {
            Node::Link
        } else if kind.is_dir() {
            Node::Folder
        } else {
            let is_regular = kind.is_file();
            Node::File { is_regular }
        }
    }

    pub fn is_regular_file(&self) -> bool {
        match self {
            Node::Folder | Node::Link => false,
            Node::File { is_regular } => *is_regular,
            Node::Committed(_) => true,
            Node::Unpacked(entry) => entry.file.is_some(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Blob {
    /// The checkout or submodule that has it.
    pub repository: Arc<Path>,
    pub id: String,
    pub is_executable: bool,
}

pub struct Child {
    pub name: OsString,
    pub node: Node,
}

/// A read-only file system. All its paths are absolute.
#[derive(Default)]
pub struct Tree {
    /// Paths below this folder are looked up in `nodes`, and all others on the disk.
    top: Option<PathBuf>,
    /// Folders need no node: the paths below them imply them.
    nodes: BTreeMap<PathBuf, Node>,
    link_targets: BTreeMap<PathBuf, PathBuf>,
}

impl Tree {
    pub fn on_disk() -> Tree {
        Tree::default()
    }

    pub fn at_commit(top: &Path, commit: &str) -> io::Result<Tree> {
        let mut tree = Tree::empty_below(top);
        tree.add_commit(top.into(), commit)?;
        Ok(tree)
    }

    /// A tree with nothing but `entries`, in `folder`.
    pub fn of_entries(folder: &Path, entries: Entries) -> Tree {
        let mut tree = Tree::empty_below(Path::new("/"));
        tree.nodes.insert(folder.into(), Node::Folder);
        for (path, entry) in entries {
            let path = folder.join(names::to_path(&path));
            match &entry.link {
                Some(target) => tree.add_link(path, target),
                None => _ = tree.nodes.insert(path, Node::Unpacked(entry)),
            }
        }
        tree
    }

    fn empty_below(top: &Path) -> Tree {
        Tree {
            top: Some(top.into()),
            nodes: BTreeMap::from([(top.into(), Node::Folder)]),
            link_targets: BTreeMap::new(),
        }
    }

    fn add_commit(&mut self, repository: Arc<Path>, commit: &str) -> io::Result<()> {
        let mut links = Vec::new();
        for record in git::list_tree(&repository, commit)? {
            let path = repository.join(names::to_path(&record.path));
            match record.mode.as_str() {
                git::LINK => links.push((path, record.id)),
                git::FOLDER => {}
                git::SUBMODULE => self.add_submodule(path, &record.id),
                mode => {
                    let blob = Blob {
                        repository: repository.clone(),
                        is_executable: git::is_executable(mode),
                        id: record.id,
                    };
                    self.nodes.insert(path, Node::Committed(blob));
                }
            }
        }
        // A partial clone may lack the links' targets. Skills behind such a link then count as new.
        let ids: Vec<&str> = links.iter().map(|(_, id)| id.as_str()).collect();
        let targets = git::read_blobs(&repository, &ids, MAX_BYTES).unwrap_or_default();
        for ((path, _), target) in links.into_iter().zip(targets) {
            if let Some(target) = target {
                self.add_link(path, &names::bytes_to_text(&target));
            }
        }
        Ok(())
    }

    /// A submodule that lacks the commit stays empty, so all its skills count as new.
    fn add_submodule(&mut self, path: PathBuf, commit: &str) {
        self.nodes.insert(path.clone(), Node::Folder);
        if Checkout::containing(&path).is_some_and(|checkout| checkout.top == path) {
            let _ = self.add_commit(path.into(), commit);
        }
    }

    fn add_link(&mut self, path: PathBuf, target: &str) {
        self.nodes.insert(path.clone(), Node::Link);
        self.link_targets.insert(path, names::to_path(target));
    }

    /// Whether this is the disk alone, with no commit or archive laid over it.
    pub fn is_plain_disk(&self) -> bool {
        self.top.is_none()
    }

    pub fn is_on_disk(&self, path: &Path) -> bool {
        self.top.as_ref().is_none_or(|top| !path.starts_with(top))
    }

    /// What is at `path`, in which only the last part may be a link.
    pub fn node(&self, path: &Path) -> Option<Node> {
        if self.is_on_disk(path) {
            return Some(Node::of(path.symlink_metadata().ok()?.file_type()));
        }
        let (first, node) = self.nodes.range(path.to_owned()..).next()?;
        match first == path {
            true => Some(node.clone()),
            false => first.starts_with(path).then_some(Node::Folder),
        }
    }

    /// Up to `limit` children of a real folder, sorted by name.
    pub fn children(&self, folder: &Path, limit: usize) -> io::Result<Vec<Child>> {
        if self.is_on_disk(folder) {
            return children_on_disk(folder, limit);
        }
        if !matches!(self.node(folder), Some(Node::Folder)) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let first = self.child_after(folder, OsStr::new(""));
        let all = std::iter::successors(first, |last| self.child_after(folder, &last.name));
        Ok(all.take(limit).collect())
    }

    fn child_after(&self, folder: &Path, name: &OsStr) -> Option<Child> {
        // This is the next possible name, so the search skips everything below `name`.
        let mut next = name.to_owned();
        next.push("\0");
        let (path, node) = self.nodes.range(folder.join(next)..).next()?;
        let mut below = path.strip_prefix(folder).ok()?.iter();
        Some(Child {
            name: below.next()?.into(),
            node: below.next().map_or(node, |_| &Node::Folder).clone(),
        })
    }

    pub fn link_target(&self, link: &Path) -> io::Result<PathBuf> {
        match self.is_on_disk(link) {
            true => fs::read_link(link),
            false => (self.link_targets.get(link).cloned()).ok_or(io::ErrorKind::NotFound.into()),
        }
    }

    /// Where a link leads, even if nothing is there yet.
    pub fn link_destination(&self, link: &Path) -> Option<PathBuf> {
        let target = self.link_target(&self.real_location(link)).ok()?;
        Some(self.real_path(&link.parent()?.join(target)))
    }

    /// `path` without links, as far as it exists.
    pub fn real_path(&self, path: &Path) -> PathBuf {
        match self.top {
            None => fs::real_path(path),
            Some(_) => (self.resolve(path)).unwrap_or_else(|| self.real_location(path)),
        }
    }

    /// Like `real_path`, but a link in the last part is not followed.
    pub fn real_location(&self, path: &Path) -> PathBuf {
        match path.parent().zip(path.file_name()) {
            Some((parent, name)) => self.real_path(parent).join(name),
            None => path.into(),
        }
    }

    /// What `path` leads to, through any links.
    pub fn follow(&self, path: &Path) -> Option<Node> {
        match self.top {
            None => Some(Node::of(path.metadata().ok()?.file_type())),
            Some(_) => self.node(&self.resolve(path)?),
        }
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        matches!(self.follow(path), Some(Node::Folder))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.follow(path).is_some_and(|node| node.is_regular_file())
    }

    /// The first eight bytes of a file, which say what kind of file it is.
    pub fn magic_number(&self, path: &Path) -> Vec<u8> {
        self.start_of(path, 8).unwrap_or_default()
    }

    /// A manifest's text, which is needed before any snapshot is read.
    pub fn text(&self, path: &Path) -> Option<String> {
        let bytes = self.start_of(path, MAX_SCANNED_BYTES)?;
        Some(text::decode(&bytes).text.into())
    }

    pub fn start_of(&self, path: &Path, length: u64) -> Option<Vec<u8>> {
        let start = |bytes: &[u8]| bytes.iter().take(length as usize).copied().collect();
        match self.follow(path)? {
            // Merely opening a device can have an effect.
            Node::File { is_regular: true } => fs::read_start(path, length).ok(),
            Node::Unpacked(entry) => entry.file?.content().map(start),
            Node::Committed(blob) => {
                let blobs = git::read_blobs(&blob.repository, &[&blob.id], MAX_BYTES);
                blobs.ok()?.pop()?.as_deref().map(start)
            }
            _ => None,
        }
    }

    /// The real path of what `path` leads to, if anything is there.
    fn resolve(&self, path: &Path) -> Option<PathBuf> {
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
            if let Node::Link = self.node(&reached)? {
                hops += 1;
                if hops > fs::MAX_LINKS {
                    return None;
                }
                rest = self.link_target(&reached).ok()?.join(rest);
                reached.pop();
            }
            ahead = rest;
        }
    }
}

fn children_on_disk(folder: &Path, limit: usize) -> io::Result<Vec<Child>> {
    let mut children = Vec::new();
    for found in folder.read_dir()?.take(limit) {
        let found = found?;
        let node = match found.file_type() {
            // It was deleted after it was listed.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
            kind => Node::of(kind?),
        };
        let name = found.file_name();
        children.push(Child { name, node });
    }
    children.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(children)
}

/// Files from git, as snapshot entries.
pub fn entries_of(files: Vec<TreeFile>) -> Vec<(String, Entry)> {
    let entry = |TreeFile { path, mode, bytes }| match String::as_str(&mode) {
        git::LINK => (path, Entry::link(names::bytes_to_text(&bytes))),
        mode => (
            path,
            Entry::file(File::new(bytes, git::is_executable(mode))),
        ),
    };
    files.into_iter().map(entry).collect()
}
