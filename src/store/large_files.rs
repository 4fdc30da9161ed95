//! Files too large to hold in memory. They are kept beside the database, named by their hash.

use std::io::{self, Read};
use std::path::Path;

use crate::error::{Context, Result};
use crate::snapshot::Hash;
use crate::sys::fs;

/// Returns the hash and the size of what was stored. The caller must hold the write lock.
pub fn add(folder: &Path, content: impl Read) -> Result<(Hash, u64)> {
    let partial = folder.join("partial");
    let write = || -> io::Result<(Hash, u64)> {
        fs::create_private_folder(folder)?;
        fs::remove_tree(&partial)?;
        let mut copy = fs::open_private(&partial)?;
        let (hash, size) = fs::copy_and_hash(content, &mut copy)?;
        copy.sync_all()?;
        std::fs::rename(&partial, folder.join(Hash(hash).to_string()))?;
        fs::sync_folder(folder);
        Ok((Hash(hash), size))
    };
    let written = write().inspect_err(|_| drop(fs::remove_tree(&partial)));
    written.context("store a large file in", folder)
}
