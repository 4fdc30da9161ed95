//! The threads that do whatever touches the disk, so that the UI thread never waits for it.

mod jobs;
mod scan_result;
mod threads;
mod watcher;

pub use jobs::Report;
#[cfg(test)]
pub use jobs::{Loader, run_task};
pub use scan_result::{BulkTrust, Progress, ScanResult, ScanStatus};
pub use threads::Workers;
