//! The random key with which a config's secrets are hashed. It never leaves the store's folder.

use std::io::{self, Write};
use std::path::PathBuf;

use super::Store;
use crate::snapshot::Hash;
use crate::sys::{fs, platform};

impl Store {
    pub(super) fn secret_key_file(&self) -> PathBuf {
        self.folder.join("secrets.key")
    }

    /// It is made on first use. `None` if the store cannot be written.
    pub fn secret_key(&self) -> Option<String> {
        let read = || String::from_utf8(fs::read_start(&self.secret_key_file(), 64).ok()?).ok();
        // If another process has made one meanwhile, that one is read.
        read().or_else(|| {
            let _ = self.create_secret_key();
            read()
        })
    }

    fn create_secret_key(&self) -> io::Result<()> {
        let mut key = Hash([0; 32]);
        getrandom::fill(&mut key.0).map_err(|cause| io::Error::other(cause.to_string()))?;
        fs::create_private_folder(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(key.to_string().as_bytes())?;
        file.as_file().sync_all()?;
        file.persist_noclobber(self.secret_key_file())?;
        platform::inherit_owner(&self.secret_key_file());
        Ok(())
    }
}
