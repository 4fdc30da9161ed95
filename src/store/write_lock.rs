//! The file lock that lets one process write at a time. The system releases it when the process
//! ends.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use super::Store;
use crate::error::{Code, Context, Result};
use crate::sys::fs;

const SILENT_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const PAUSE: Duration = Duration::from_millis(5);

impl Store {
    pub(super) fn lock(&self) -> Result<File> {
        let path = self.folder.join("lock");
        let lock = fs::open_private(&path).context("write to", &path)?;
        let started = Instant::now();
        let mut on_wait = self.on_wait.as_ref();
        while started.elapsed() < LONGEST_WAIT {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::Error(cause)) => return Err(cause).context("lock", &path),
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            }
            if let Some(show) = on_wait.take_if(|_| started.elapsed() > SILENT_WAIT) {
                show("Waiting for another skillvet to finish with the store…");
            }
        }
        Err(Code::Busy.because(format!(
            "another skillvet has held the store's lock for {} seconds, so nothing was changed. \
             Let it finish, or resume it if it was suspended, and try again",
            LONGEST_WAIT.as_secs()
        )))
    }
}
