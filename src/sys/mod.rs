//! The operating system: the environment, file operations and git. All platform-specific code is
//! here.

pub mod editor;
mod env;
pub mod fetch;
pub mod fs;
pub mod git;
pub mod names;
pub mod panic;
pub mod platform;
pub mod scratch;
pub mod signals;
pub mod transfer;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use env::Env;

/// Seconds since the Unix epoch.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// A point at which a test can kill a debug build, or make it panic. The test picks the point by
/// name or by its position in the run. Release builds ignore it.
pub fn fault_point(name: &str) {
    static PASSED: AtomicUsize = AtomicUsize::new(0);
    if !cfg!(debug_assertions) {
        return;
    }
    let nth = (PASSED.fetch_add(1, Ordering::Relaxed) + 1).to_string();
    let armed = |variable| std::env::var(variable).is_ok_and(|point| point == name || point == nth);
    if armed("SKILLVET_TEST_KILL_AT") {
        let _ = signal_hook::low_level::raise(signal_hook::consts::SIGKILL);
    }
    assert!(!armed("SKILLVET_TEST_PANIC_AT"), "test panic at {name}");
}
