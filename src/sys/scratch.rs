//! A temporary folder that can be removed while other threads still use it.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::error::{Context, Result};

pub struct Scratch {
    holder: TempDir,
    path: PathBuf,
}

impl Scratch {
    pub fn named(prefix: &str) -> Result<Scratch> {
        let holder = tempfile::Builder::new().prefix(prefix).tempdir();
        let holder = holder.context("create", &std::env::temp_dir())?;
        let path = super::fs::real_path(holder.path()).join("in-use");
        std::fs::create_dir(&path).context("create", &path)?;
        Ok(Scratch { holder, path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    /// Removal fails if another thread creates a file meanwhile, as even reading the store does.
    /// Renaming first stops new files, and `holder` then removes any that were being created.
    fn drop(&mut self) {
        let retired = self.holder.path().join("retired");
        let _ = std::fs::rename(&self.path, &retired);
        let _ = std::fs::remove_dir_all(retired);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_removed_while_a_thread_creates_files_in_it() {
        let scratch = Scratch::named("skillvet-test-").unwrap();
        let (holder, path) = (scratch.holder.path().to_owned(), scratch.path().to_owned());
        let (started, has_started) = std::sync::mpsc::channel();
        let writer = std::thread::spawn(move || {
            for number in 0..100_000 {
                if std::fs::write(path.join(number.to_string()), "").is_err() {
                    return;
                }
                let _ = started.send(());
            }
        });
        has_started.iter().take(200).for_each(drop);
        drop(scratch);
        writer.join().unwrap();
        assert!(!holder.exists());
    }
}
