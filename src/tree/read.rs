//! Reads a folder of a tree into a snapshot. What cannot be read is recorded as such.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::view::{Blob, Child, Node, Tree};
use super::{credentials, exclusions};
use crate::item;
use crate::snapshot::{
    self, DiskDetails, Entries, Entry, File, Hash, MAX_BYTES, MAX_FILES, MAX_SCANNED_BYTES,
    Snapshot, links,
};
use crate::sys::{fs, git, names, platform};

const MACOS_FINDER_FILE: &[u8] = b"\0\0\0\x01Bud1";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Links {
    /// Also reads what links out of the folder lead to, as an agent does with an installed skill.
    ReadThrough,
    /// For proposals, which must not be able to read this machine's files.
    NeverFollow,
}

/// Which part of what is at a path belongs to the item.
#[derive(Default)]
pub(super) struct Part<'a> {
    /// For an item that is one file, its path in the snapshot.
    pub file_name: Option<String>,
    /// The real paths of other items.
    pub inner: Option<&'a BTreeSet<PathBuf>>,
    /// Whether a client keeps its own notes in the folder.
    pub has_client_markers: bool,
}

/// Reads all of a folder on the disk.
pub fn read(folder: &Path, links: Links) -> Snapshot {
    Reader::walk(
        &Tree::on_disk(),
        folder,
        links,
        Part::default(),
        (MAX_FILES, MAX_BYTES),
    )
    .finish()
}

/// It fails only if git cannot supply a commit's files.
pub(super) fn read_part(
    tree: &Tree,
    path: &Path,
    links: Links,
    part: Part,
) -> io::Result<Snapshot> {
    let mut reader = Reader::walk(tree, path, links, part, (MAX_FILES, MAX_BYTES));
    reader.load_blobs()?;
    Ok(reader.finish())
}

struct Reader<'a> {
    part: Part<'a>,
    tree: &'a Tree,
    top: PathBuf,
    links: Links,
    max_files: usize,
    bytes_left: u64,
    /// A stack of the paths still to read.
    pending: Vec<Visit>,
    visited: HashSet<PathBuf>,
    entries: Entries,
    /// The committed files still to load, by repository, so that git is run once for each.
    blobs: BTreeMap<Arc<Path>, Vec<(String, Blob)>>,
    disk: DiskDetails,
}

struct Visit {
    /// The path in the snapshot.
    path: String,
    /// The absolute path in the tree.
    real: PathBuf,
    node: Node,
    is_behind_link: bool,
}

impl Visit {
    fn to(child: Child, path: &str, real: &Path, is_behind_link: bool) -> Visit {
        Visit {
            path: snapshot::join(path, &names::to_text(Path::new(&child.name))),
            real: real.join(child.name),
            node: child.node,
            is_behind_link,
        }
    }
}

impl<'a> Reader<'a> {
    fn walk(
        tree: &'a Tree,
        folder: &Path,
        links: Links,
        part: Part<'a>,
        limits: (usize, u64),
    ) -> Reader<'a> {
        let top = tree.real_path(folder);
        let file_name = part.file_name.clone();
        let mut reader = Reader {
            part,
            tree,
            top: top.clone(),
            links,
            max_files: limits.0,
            bytes_left: limits.1,
            pending: Vec::new(),
            visited: HashSet::from([top.clone()]),
            entries: Entries::new(),
            blobs: BTreeMap::new(),
            disk: DiskDetails::default(),
        };
        reader.note_change_time(&top);
        match tree.node(&top) {
            // A link here leads nowhere, and entering it records that as unread.
            Some(Node::Folder | Node::Link) | None => _ = reader.enter(&top, "", false),
            Some(node) => reader.read_node(node, &top, file_name.unwrap_or_default()),
        }
        while let Some(visit) = reader.pending.pop() {
            if reader.entries.len() >= reader.max_files {
                reader.disk.limit = Some(format!("it has more than {} files", reader.max_files));
            }
            if reader.disk.limit.is_some() {
                break;
            }
            reader.visit(visit);
        }
        reader
    }

    fn finish(self) -> Snapshot {
        let mut snapshot = Snapshot::new(self.entries);
        snapshot.disk = self.disk;
        snapshot
    }

    /// Queues what is in a folder, and says whether it is empty.
    fn enter(&mut self, real: &Path, path: &str, is_behind_link: bool) -> bool {
        let mut children = match self.tree.children(real, usize::MAX) {
            Ok(children) => children,
            Err(error) => {
                self.mark_unread(path.into(), &error);
                return false;
            }
        };
        // `SKILL.md` first, so that no limit is reached before it.
        children.sort_by_key(|child| !child.name.eq_ignore_ascii_case(item::MAIN_FILE));
        let is_empty = children.is_empty();
        let visit = |child| Visit::to(child, path, real, is_behind_link);
        self.pending.extend(children.into_iter().rev().map(visit));
        is_empty
    }

    fn visit(&mut self, visit: Visit) {
        if visit.is_behind_link && credentials::is_store(&visit.real) {
            return self.disk.withheld.push(visit.path);
        }
        if visit.real == self.top || self.is_another_item(&visit.real, &visit.path) {
            return;
        }
        if self.is_by_product(&visit.path, visit.node.is_regular_file()) {
            return self.list_by_product(visit);
        }
        let content = || self.tree.start_of(&visit.real, 256).unwrap_or_default();
        if self.part.has_client_markers
            && visit.node.is_regular_file()
            && item::plugin::is_client_marker(&visit.path, content)
        {
            return;
        }
        self.note_change_time(&visit.real);
        if !matches!(visit.node, Node::Folder) {
            self.read_node(visit.node, &visit.real, visit.path);
        } else if self.enter(&visit.real, &visit.path, visit.is_behind_link) {
            self.disk.empty_folders.push(visit.path);
        }
    }

    /// Another item's folder is noted as empty, so that a link to it is not taken for a dead one.
    fn is_another_item(&mut self, real: &Path, path: &str) -> bool {
        let is_inner = self.part.inner.is_some_and(|inner| inner.contains(real));
        if is_inner {
            self.disk.empty_folders.push(path.into());
        }
        is_inner
    }

    fn read_node(&mut self, node: Node, real: &Path, path: String) {
        match node {
            Node::Folder => {}
            Node::Link => self.read_link(real, path),
            Node::File { .. } => self.read_file(real, path),
            Node::Unpacked(entry) => _ = self.entries.insert(path, entry),
            Node::Committed(blob) => {
                self.entries.entry(path.clone()).or_default();
                let in_repository = self.blobs.entry(blob.repository.clone()).or_default();
                in_repository.push((path, blob));
            }
        }
    }

    fn note_change_time(&mut self, real: &Path) {
        if self.tree.is_on_disk(real)
            && let Ok(metadata) = real.symlink_metadata()
        {
            self.disk.modified = self.disk.modified.max(platform::changed_at(&metadata));
        }
    }

    fn mark_unread(&mut self, path: String, error: &io::Error) {
        self.entries.entry(path).or_default().unread = Some(cause_of(error));
    }

    fn in_tree(&self, path: &str) -> PathBuf {
        self.top.join(names::to_path(path))
    }

    fn is_by_product(&self, path: &str, is_file: bool) -> bool {
        let start = || self.tree.magic_number(&self.in_tree(path));
        let exists = |source: &str| self.tree.is_file(&self.in_tree(source));
        exclusions::is_by_product(path, is_file, start, exists)
    }

    fn list_by_product(&mut self, mut visit: Visit) {
        self.disk.by_products.push(visit.path.clone());
        if self.tree.magic_number(&visit.real) == MACOS_FINDER_FILE {
            return;
        }
        let is_followed = matches!(visit.node, Node::Link) && self.links == Links::ReadThrough;
        if is_followed && self.tree.is_folder(&visit.real) {
            self.disk.by_product_files.push(visit.path.clone());
            visit.node = Node::Folder;
        }
        let (mut pending, mut files) = (vec![visit], Vec::new());
        while let Some(inner) = pending.pop().filter(|_| files.len() < self.max_files) {
            if let Node::Folder = inner.node {
                let children = self.tree.children(&inner.real, usize::MAX);
                let visit = |child| Visit::to(child, &inner.path, &inner.real, false);
                pending.extend(children.unwrap_or_default().into_iter().rev().map(visit));
            } else {
                files.push(inner.path);
            }
        }
        self.disk.by_product_files.append(&mut files);
    }

    fn read_link(&mut self, link: &Path, path: String) {
        let tree = self.tree;
        let target_of = |link: &Path| tree.link_target(link).map(|to| names::to_text(&to));
        match target_of(link) {
            Ok(target) => self.entries.insert(path.clone(), Entry::link(target)),
            Err(error) => return self.mark_unread(path, &error),
        };
        // The digest leaves by-products out, so a link into one is followed like a link out of the
        // skill.
        let is_in_digest = |inside: String| {
            let is_file = tree.is_file(&self.in_tree(&inside));
            !snapshot::ancestors(&inside).any(|folder| self.is_by_product(folder, false))
                && !self.is_by_product(&inside, is_file)
        };
        let inside = links::resolve(&path, |step| target_of(&self.in_tree(step)).ok());
        if self.links == Links::ReadThrough
            && !inside.is_some_and(is_in_digest)
            && let Some(destination) = tree.link_destination(link)
        {
            self.read_through(destination, path);
        }
    }

    fn read_through(&mut self, destination: PathBuf, path: String) {
        // An old commit's link must not expose files that the installed skill does not link to as
        // well.
        if !self.tree.is_plain_disk()
            && self.tree.is_on_disk(&destination)
            && fs::real_path(&self.in_tree(&path)) != destination
        {
            return;
        }
        if credentials::is_store(&destination) {
            return self.disk.withheld.push(path);
        }
        if self.is_another_item(&destination, &path) {
            return;
        }
        (self.disk.destinations).insert(path.clone(), destination.clone());
        match self.tree.follow(&destination) {
            Some(Node::Folder) if self.visited.insert(destination.clone()) => {
                self.note_change_time(&destination);
                self.enter(&destination, &path, true);
            }
            Some(node) => self.read_node(node, &destination, path),
            None => {}
        }
    }

    fn load_blobs(&mut self) -> io::Result<()> {
        for (repository, blobs) in &self.blobs {
            let ids: Vec<&str> = blobs.iter().map(|(_, blob)| blob.id.as_str()).collect();
            let contents = git::read_blobs(repository, &ids, self.bytes_left)?;
            for ((path, blob), bytes) in blobs.iter().zip(contents) {
                let file = File::new(bytes.ok_or_else(git::not_fetched)?, blob.is_executable);
                self.bytes_left -= file.size;
                self.entries.entry(path.clone()).or_default().file = Some(file);
            }
        }
        Ok(())
    }

    fn read_file(&mut self, on_disk: &Path, path: String) {
        match self.content_of(on_disk) {
            Ok(file) => self.entries.entry(path).or_default().file = Some(file),
            // A script's temporary file can be gone again by now.
            Err(_) if on_disk.try_exists().is_ok_and(|exists| !exists) => {}
            Err(error) => self.mark_unread(path, &error),
        }
    }

    fn content_of(&mut self, on_disk: &Path) -> io::Result<File> {
        // Merely opening a device can have an effect.
        if !on_disk.metadata()?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let handle = fs::open_regular(on_disk)?;
        let metadata = handle.metadata()?;
        let executable = platform::is_executable(&metadata);
        let Some(left) = self.bytes_left.checked_sub(metadata.len()) else {
            self.disk.limit = Some("it is larger than 1 GiB".into());
            return Err(io::Error::other("past the size limit"));
        };
        self.bytes_left = left;
        let mut content = handle.take(metadata.len());
        if metadata.len() <= MAX_SCANNED_BYTES {
            let mut bytes = Vec::with_capacity(metadata.len() as usize);
            content.read_to_end(&mut bytes)?;
            return Ok(File::new(bytes, executable));
        }
        let (hash, size) = fs::copy_and_hash(content, io::sink())?;
        Ok(File::at(on_disk, Hash(hash), size, executable))
    }
}

fn cause_of(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::Other => error.to_string(),
        kind => kind.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::platform::symlink;

    struct Fixture(tempfile::TempDir);

    impl Fixture {
        fn new() -> Fixture {
            let fixture = Fixture(tempfile::tempdir().unwrap());
            fixture.write("skill/SKILL.md", b"text");
            fixture
        }

        fn write(&self, path: &str, bytes: &[u8]) {
            let path = self.0.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }

        fn link(&self, path: &str, target: &str) {
            symlink(target, self.0.path().join(path)).unwrap();
        }

        fn read(&self, links: Links) -> Snapshot {
            read(&self.0.path().join("skill"), links)
        }

        fn paths(&self) -> Vec<String> {
            self.read(Links::ReadThrough)
                .entries()
                .keys()
                .cloned()
                .collect()
        }
    }

    #[test]
    fn only_the_three_by_products_are_left_out() {
        let fixture = Fixture::new();
        let checked = b"\xa7\r\r\n\0\0\0\0rest";
        fixture.write("skill/.git/HEAD", b"x");
        fixture.write("skill/.DS_Store", b"x");
        fixture.write("skill/a.py", b"x");
        fixture.write("skill/__pycache__/a.cpython-311.pyc", checked);
        fixture.write(
            "skill/__pycache__/a.cpython-312.pyc",
            b"\xa7\r\r\n\x01\0\0\0rest",
        );
        fixture.write("skill/__pycache__/orphan.cpython-311.pyc", checked);
        fixture.write("skill/node_modules/x.js", b"x");
        let expected = [
            "SKILL.md",
            "__pycache__/a.cpython-312.pyc",
            "__pycache__/orphan.cpython-311.pyc",
            "a.py",
            "node_modules/x.js",
        ];
        assert_eq!(fixture.paths(), expected);
    }

    #[test]
    fn what_a_link_leads_to_is_in_the_digest_unless_it_is_a_proposal() {
        for (target, file) in [("../shared", "shared/a.md"), (".git/x", "skill/.git/x")] {
            let fixture = Fixture::new();
            fixture.write(file, b"one");
            fixture.link("skill/docs", target);
            let before = [Links::ReadThrough, Links::NeverFollow].map(|l| fixture.read(l).digest());
            fixture.write(file, b"two");
            assert_ne!(fixture.read(Links::ReadThrough).digest(), before[0]);
            assert_eq!(fixture.read(Links::NeverFollow).digest(), before[1]);
            assert_eq!(
                fixture
                    .read(Links::ReadThrough)
                    .without_link_targets()
                    .digest(),
                before[1]
            );
        }
    }

    #[test]
    fn a_credential_store_is_not_read_even_below_a_linked_folder() {
        let fixture = Fixture::new();
        fixture.write(".ssh/id_test", b"placeholder");
        fixture.link("skill/key", "../.ssh/id_test");
        fixture.link("skill/up", "..");
        let snapshot = fixture.read(Links::ReadThrough);
        assert_eq!(snapshot.files().count(), 1);
        assert_eq!(snapshot.disk.withheld, ["key", "up/.ssh"]);
    }

    #[test]
    fn a_dead_link_in_place_of_the_folder_is_unread() {
        let fixture = Fixture::new();
        fixture.link("dead", "nowhere");
        let snapshot = read(&fixture.0.path().join("dead"), Links::ReadThrough);
        assert!(snapshot.why_incomplete().is_some());
    }

    #[cfg(unix)]
    #[test]
    fn a_socket_or_a_limit_makes_the_snapshot_incomplete() {
        let fixture = Fixture::new();
        let folder = fixture.0.path().join("skill");
        fixture.write("skill/a", b"12345");
        let within = |limits| {
            let tree = Tree::on_disk();
            let reader = Reader::walk(&tree, &folder, Links::ReadThrough, Part::default(), limits);
            reader.finish().why_incomplete()
        };
        assert_eq!(within((2, 9)), None);
        assert!(within((1, 9)).unwrap().contains("more than 1 files"));
        assert!(within((2, 8)).unwrap().contains("larger than"));

        let _socket = std::os::unix::net::UnixListener::bind(folder.join("socket")).unwrap();
        assert_eq!(
            within((9, 99)).unwrap(),
            "socket cannot be read (not a regular file)"
        );
    }
}
