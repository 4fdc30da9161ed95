//! Reads a folder into a snapshot. It cannot fail: what cannot be read is recorded as such.

use std::cmp::Ordering;
use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{
    Entries, Entry, File, Hash, MAX_BYTES, MAX_FILES, MAX_SCANNED_BYTES, Snapshot, Surroundings,
    credentials, links,
};
use crate::sys::{fs, names, platform};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Links {
    /// As an agent sees an installed skill.
    ReadThrough,
    /// For proposals, which get no say in what is read from this machine.
    NeverFollow,
}

pub fn read(folder: &Path, links: Links) -> Snapshot {
    read_within(folder, links, (MAX_FILES, MAX_BYTES))
}

fn read_within(folder: &Path, links: Links, limits: (usize, u64)) -> Snapshot {
    let top = fs::real_path(folder);
    let mut reader = Reader {
        visited: HashSet::from([top.clone()]),
        top,
        links,
        max_files: limits.0,
        bytes_left: limits.1,
        entries: Entries::new(),
        surroundings: Surroundings::default(),
    };
    reader.read_folder(&reader.top.clone(), "");
    Snapshot {
        surroundings: reader.surroundings,
        ..Snapshot::new(reader.entries)
    }
}

struct Reader {
    top: PathBuf,
    links: Links,
    max_files: usize,
    bytes_left: u64,
    visited: HashSet<PathBuf>,
    entries: Entries,
    surroundings: Surroundings,
}

/// The path in the snapshot of something found while walking `folder`, which stands at `prefix`.
fn path_of(found: &Path, folder: &Path, prefix: &str) -> String {
    let below = names::to_text(found.strip_prefix(folder).unwrap_or(found));
    if below.is_empty() {
        prefix.into()
    } else {
        super::join(prefix, &below)
    }
}

/// By name, but `SKILL.md` first, so that no limit is reached before it.
fn reading_order(one: &DirEntry, other: &DirEntry) -> Ordering {
    let is_other_file = |entry: &DirEntry| !entry.file_name().eq_ignore_ascii_case("SKILL.md");
    (is_other_file(one), one.file_name()).cmp(&(is_other_file(other), other.file_name()))
}

impl Reader {
    fn read_folder(&mut self, folder: &Path, prefix: &str) {
        let mut walk = WalkDir::new(folder).sort_by(reading_order).into_iter();
        while let Some(found) = walk.next() {
            if self.entries.len() >= self.max_files {
                self.surroundings.limit =
                    Some(format!("it has more than {} files", self.max_files));
            }
            if self.surroundings.limit.is_some() {
                return;
            }
            match found {
                Ok(found) => {
                    let path = path_of(found.path(), folder, prefix);
                    let descend = self.visit(&found, path, !prefix.is_empty());
                    if !descend && found.file_type().is_dir() {
                        walk.skip_current_dir();
                    }
                }
                Err(error) => {
                    let path = path_of(error.path().unwrap_or(folder), folder, prefix);
                    let cause = error.io_error().map_or("unreadable".into(), cause_of);
                    self.entries.entry(path).or_default().unread = Some(cause);
                }
            }
        }
    }

    /// Records one directory entry, and says whether to look inside it.
    fn visit(&mut self, found: &DirEntry, path: String, is_behind_link: bool) -> bool {
        let kind = found.file_type();
        if is_behind_link && found.depth() > 0 {
            if credentials::is_store(found.path()) {
                self.surroundings.withheld.push(path);
                return false;
            }
            if found.path() == self.top {
                return false;
            }
        }
        if found.depth() > 0 && self.is_by_product(&path, kind.is_file()) {
            self.list_by_product(found.path(), path);
            return false;
        }
        if let Ok(metadata) = found.path().symlink_metadata() {
            self.surroundings.modified = self
                .surroundings
                .modified
                .max(platform::changed_at(&metadata));
        }
        if kind.is_symlink() {
            self.read_link(found.path(), path);
        } else if !kind.is_dir() {
            self.read_file(found.path(), path);
        } else if found.depth() > 0
            && found
                .path()
                .read_dir()
                .is_ok_and(|mut d| d.next().is_none())
        {
            self.surroundings.empty_folders.push(path);
        }
        true
    }

    fn on_disk(&self, path: &str) -> PathBuf {
        self.top.join(names::to_path(path))
    }

    fn is_by_product(&self, path: &str, is_file: bool) -> bool {
        let start = || fs::read_start(&self.on_disk(path), 8).unwrap_or_default();
        super::is_by_product(path, is_file, start, |source| {
            self.on_disk(source).is_file()
        })
    }

    fn list_by_product(&mut self, found: &Path, path: String) {
        let is_finder_data = found.is_file()
            && fs::read_start(found, 8).is_ok_and(|start| start == b"\0\0\0\x01Bud1");
        if !is_finder_data {
            let inside = WalkDir::new(found)
                .follow_root_links(self.links == Links::ReadThrough)
                .sort_by_file_name()
                .into_iter()
                .flatten();
            let files = inside
                .filter(|entry| !entry.file_type().is_dir())
                .take(self.max_files);
            let paths = files.map(|file| path_of(file.path(), found, &path));
            self.surroundings.by_product_files.extend(paths);
        }
        self.surroundings.by_products.push(path);
    }

    fn read_link(&mut self, link: &Path, path: String) {
        let target_of = |link: &Path| std::fs::read_link(link).map(|to| names::to_text(&to));
        match target_of(link) {
            Ok(target) => self.entries.insert(path.clone(), Entry::link(target)),
            Err(error) => {
                return self.entries.entry(path).or_default().unread = Some(cause_of(&error));
            }
        };
        // A target in a by-product is not in the digest, so it is read through like any outsider.
        let is_in_digest = |inside: String| {
            let is_file = self.on_disk(&inside).is_file();
            !super::ancestors(&inside).any(|folder| self.is_by_product(folder, false))
                && !self.is_by_product(&inside, is_file)
        };
        let inside = links::resolve(&path, |step| target_of(&self.on_disk(step)).ok());
        if self.links == Links::NeverFollow || inside.is_some_and(is_in_digest) {
            return;
        }
        let Some(destination) = fs::link_destination(link) else {
            return;
        };
        if credentials::is_store(&destination) {
            return self.surroundings.withheld.push(path);
        }
        self.surroundings
            .destinations
            .insert(path.clone(), destination.clone());
        if destination.is_dir() {
            if self.visited.insert(destination.clone()) {
                self.read_folder(&destination, &path);
            }
        } else if destination.exists() {
            self.read_file(&destination, path);
        }
    }

    fn read_file(&mut self, on_disk: &Path, path: String) {
        let content = self.content_of(on_disk);
        // A script's temporary file can be gone again by now.
        if content.is_err() && on_disk.try_exists().is_ok_and(|exists| !exists) {
            return;
        }
        let entry = self.entries.entry(path).or_default();
        match content {
            Ok(file) => entry.file = Some(file),
            Err(error) => entry.unread = Some(cause_of(&error)),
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
            self.surroundings.limit = Some("it is larger than 1 GiB".into());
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
    use std::os::unix::fs::symlink;

    use super::*;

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
                fixture.read(Links::ReadThrough).own_part().digest(),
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
        assert_eq!(snapshot.surroundings.withheld, ["key", "up/.ssh"]);
    }

    #[test]
    fn a_socket_and_a_limit_are_gaps() {
        let fixture = Fixture::new();
        let folder = fixture.0.path().join("skill");
        fixture.write("skill/a", b"12345");
        let within = |limits| read_within(&folder, Links::ReadThrough, limits).gap();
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
