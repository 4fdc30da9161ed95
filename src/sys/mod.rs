//! The operating system: the environment, file operations and git. All platform-specific code is
//! here.

pub mod editor;
mod env;
pub mod fetch;
pub mod fs;
pub mod git;
pub mod letter_case;
pub mod names;
pub mod panic;
pub mod platform;
pub mod scratch;
pub mod signals;
pub mod transfer;
pub mod windows_rules;

use std::sync::atomic::{AtomicUsize, Ordering};

pub use env::Env;

/// A regular expression written in the source, compiled on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| {
            regex::Regex::new($source).expect("a pattern in the source is valid")
        });
        &*COMPILED
    }};
}
pub(crate) use pattern;

/// Seconds since the Unix epoch.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// Whether `program` is the running one. Either may be reached through a package manager's link.
pub fn is_own_program(program: &std::path::Path) -> bool {
    std::env::current_exe().is_ok_and(|own| fs::real_path(&own) == fs::real_path(program))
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
        platform::kill_self();
    }
    assert!(!armed("SKILLVET_TEST_PANIC_AT"), "test panic at {name}");
}
