//! Takes over the terminal, and gives it back whatever happens.

mod input;
mod responses;

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste};
use crossterm::style::Print;
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};

use crate::sys::signals;
pub use input::read_input;

/// Clicks and the wheel, but not every movement, which would wake an idle program.
const ENABLE_MOUSE: &str = "\x1b[?1000h\x1b[?1006h";
const SAVE_TITLE: &str = "\x1b[22;0t";
const RESTORE_TITLE: &str = "\x1b[23;0t";
const ASK_FOR_BACKGROUND: &str = "\x1b]11;?\x07";

static IS_OWNED: AtomicBool = AtomicBool::new(false);

pub fn take_over() -> io::Result<()> {
    if !IS_OWNED.swap(true, Ordering::SeqCst) {
        terminal::enable_raw_mode()?;
        execute!(
            io::stdout(),
            Print(SAVE_TITLE),
            EnterAlternateScreen,
            Print(ENABLE_MOUSE),
            EnableBracketedPaste
        )?;
    }
    Ok(())
}

/// Safe to call at any time, from any thread.
pub fn restore() {
    if IS_OWNED.swap(false, Ordering::SeqCst) {
        // The terminal may be gone, and then there is nothing to restore.
        let _ = execute!(
            io::stdout(),
            DisableBracketedPaste,
            DisableMouseCapture,
            LeaveAlternateScreen,
            cursor::Show,
            Print(RESTORE_TITLE)
        );
        let _ = terminal::disable_raw_mode();
    }
}

pub fn set_title(waiting: usize) -> io::Result<()> {
    let title = if waiting > 0 {
        format!("skillvet ({waiting} waiting)")
    } else {
        "skillvet".into()
    };
    execute!(io::stdout(), terminal::SetTitle(title))
}

/// Asks the terminal to put the text on the clipboard, which also works over ssh.
pub fn copy(text: &str) -> io::Result<()> {
    execute!(
        io::stdout(),
        crossterm::clipboard::CopyToClipboard::to_clipboard_from(text)
    )
}

pub fn ring_bell() -> io::Result<()> {
    io::stdout().write_all(b"\x07")
}

/// Stops the process as Ctrl-Z would, and returns when it is continued.
pub fn suspend() -> io::Result<()> {
    restore();
    signals::suspend()
}

/// The answer arrives as key input, if at all, and nothing waits for it.
pub fn ask_for_background() -> io::Result<()> {
    // These terminals would print the query, or forward it to every attached terminal.
    let name = std::env::var("TERM").unwrap_or_default();
    match name.split('.').next() {
        Some("" | "dumb" | "screen" | "Eterm") => Ok(()),
        _ => execute!(io::stdout(), Print(ASK_FOR_BACKGROUND)),
    }
}

/// Guesses the background from the environment, for a terminal that does not answer.
pub fn seems_light() -> bool {
    std::env::var("COLORFGBG")
        .is_ok_and(|colours| colours.ends_with(";15") || colours.ends_with(";7"))
}
