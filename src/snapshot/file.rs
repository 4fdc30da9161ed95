//! One file of a snapshot. A small one is held in memory, and a large one is streamed.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Hash;
use crate::sys::fs;

/// Larger files are hashed as a stream and not scanned.
pub const MAX_SCANNED_BYTES: u64 = 16 << 20;

/// How much of an archive to hold in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    /// Every file small enough to scan and show.
    Scannable,
    /// Everything, as storing needs.
    All,
}

#[derive(Debug, Clone)]
pub struct File {
    pub hash: Hash,
    pub size: u64,
    pub executable: bool,
    content: Arc<Content>,
}

#[derive(Debug)]
enum Content {
    Bytes(Box<[u8]>),
    /// A large file that stays on disk. It is checked against the hash whenever it is copied.
    At(PathBuf),
    /// A large archive member that was hashed and not kept.
    Discarded,
}

impl File {
    pub fn new(bytes: impl Into<Box<[u8]>>, executable: bool) -> File {
        let bytes = bytes.into();
        File {
            hash: Hash::of(&bytes),
            size: bytes.len() as u64,
            executable,
            content: Arc::new(Content::Bytes(bytes)),
        }
    }

    /// A large file, whose bytes stay at `path`.
    pub fn at(path: &Path, hash: Hash, size: u64, executable: bool) -> File {
        File {
            hash,
            size,
            executable,
            content: Arc::new(Content::At(path.into())),
        }
    }

    /// Content that `keep` excludes is hashed and dropped. `likely_size` sizes the buffer.
    pub(super) fn read(
        mut content: impl Read,
        likely_size: u64,
        executable: bool,
        keep: Keep,
    ) -> io::Result<File> {
        let most = match keep {
            Keep::All => u64::MAX,
            Keep::Scannable => MAX_SCANNED_BYTES + 1,
        };
        let mut start = Vec::with_capacity(likely_size.min(MAX_SCANNED_BYTES + 1) as usize);
        if (content.by_ref().take(most).read_to_end(&mut start)? as u64) < most {
            return Ok(File::new(start, executable));
        }
        let (hash, size) = fs::copy_and_hash(start.chain(content), io::sink())?;
        Ok(File {
            hash: Hash(hash),
            size,
            executable,
            content: Arc::new(Content::Discarded),
        })
    }

    /// The content, if it is in memory.
    pub fn content(&self) -> Option<&[u8]> {
        match &*self.content {
            Content::Bytes(bytes) => Some(bytes),
            Content::At(_) | Content::Discarded => None,
        }
    }

    /// The content, if the file is within the limit for scanning and showing.
    pub fn scannable(&self) -> Option<&[u8]> {
        self.content().filter(|_| self.size <= MAX_SCANNED_BYTES)
    }

    /// The content for display, if it is text.
    pub fn text(&self) -> Option<String> {
        let bytes = self
            .scannable()
            .filter(|bytes| crate::text::looks_like_text(bytes))?;
        Some(crate::text::Shown::of(bytes).text.into())
    }

    /// A large file may have changed since it was hashed; `copy_to` makes sure that it has not.
    pub fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        match &*self.content {
            Content::Bytes(bytes) => Ok(Box::new(&bytes[..])),
            Content::At(path) => Ok(Box::new(fs::open_regular(path)?.take(self.size))),
            Content::Discarded => Err(io::Error::other("its content is not loaded")),
        }
    }

    pub fn copy_to(&self, copy: impl Write) -> io::Result<()> {
        match fs::copy_and_hash(self.open()?, copy)? {
            (hash, _) if Hash(hash) == self.hash => Ok(()),
            _ => Err(io::Error::other("its source has changed or is damaged")),
        }
    }
}

impl PartialEq for File {
    fn eq(&self, other: &File) -> bool {
        (self.hash, self.executable) == (other.hash, other.executable)
    }
}
