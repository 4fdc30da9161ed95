//! Windows has no job control, and ends the process itself when its console is closed.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

// The numbers that Linux uses, for the exit code.
pub const SIGHUP: i32 = 1;
pub const SIGINT: i32 = 2;
pub const SIGQUIT: i32 = 3;
pub const SIGCONT: i32 = 18;
pub const SIGTSTP: i32 = 20;

/// There is nothing to report: in the terminal UI, Ctrl-C arrives as a key.
pub fn forward(_report: impl Fn(i32) + Clone + Send + 'static) -> io::Result<()> {
    ignore_interrupts()
}

/// Ctrl-C reaches every process of a console, also when it is meant for an editor or an agent.
pub fn ignore_interrupts() -> io::Result<()> {
    signal_hook::flag::register(SIGINT, Arc::new(AtomicBool::new(false))).map(drop)
}

pub fn suspend() -> io::Result<()> {
    Ok(())
}
