//! Linux and macOS.

use std::io;

use rustix::event::{PollFd, PollFlags};
use signal_hook::consts::SIGTERM;
pub use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTSTP};
use signal_hook::iterator::Signals;

/// Calls `report` with each signal that would end, stop or continue the process.
pub fn forward(report: impl Fn(i32) + Clone + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT])?;
    let report_hangup = report.clone();
    std::thread::spawn(move || signals.forever().for_each(report));
    // Only a session's leader is sent SIGHUP, and the input thread would spin on a dead terminal.
    std::thread::spawn(move || wait_for_hangup().then(|| report_hangup(SIGHUP)));
    Ok(())
}

/// Returns `false` at once if the system cannot poll a terminal, and SIGHUP is then relied on.
fn wait_for_hangup() -> bool {
    let stdin = io::stdin();
    loop {
        let mut watched = [PollFd::new(&stdin, PollFlags::empty())];
        match rustix::event::poll(&mut watched, None) {
            Ok(_) => return (watched[0].revents()).intersects(PollFlags::HUP | PollFlags::ERR),
            Err(rustix::io::Errno::INTR) => {}
            Err(_) => return false,
        }
    }
}

/// Stops the process as Ctrl-Z would, and returns when it is continued.
pub fn suspend() -> io::Result<()> {
    signal_hook::low_level::emulate_default_handler(SIGTSTP)
}
