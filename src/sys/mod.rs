//! The operating system: environment, careful file operations and git. No other module names a
//! platform.

pub mod editor;
mod env;
pub mod fs;
pub mod git;
pub mod names;
pub mod panic;
pub mod platform;
pub mod scratch;
pub mod signals;

pub use env::Env;

/// Seconds since the Unix epoch.
pub fn now() -> i64 {
    jiff::Timestamp::now().as_second()
}

/// Lets the test suite stop a debug build dead at a named point. Release builds ignore it.
pub fn fault_point(name: &str) {
    if !cfg!(debug_assertions) {
        return;
    }
    let armed = |variable| std::env::var(variable).is_ok_and(|point| point == name);
    if armed("SKILLVET_TEST_KILL_AT") {
        let _ = signal_hook::low_level::raise(signal_hook::consts::SIGKILL);
    }
    assert!(!armed("SKILLVET_TEST_PANIC_AT"), "test panic at {name}");
}
