//! Owning the terminal, and giving it back whatever happens.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use crossterm::event::{DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste};
use crossterm::style::Print;
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};

use super::Message;
use crate::sys::signals::{self, SIGHUP};

/// Clicks and the wheel, but not every movement, which would wake an idle program.
const ENABLE_MOUSE: &str = "\x1b[?1000h\x1b[?1006h";
const SAVE_TITLE: &str = "\x1b[22;0t";
const RESTORE_TITLE: &str = "\x1b[23;0t";

static IS_OWNED: AtomicBool = AtomicBool::new(false);

pub fn take() -> io::Result<()> {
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

pub fn ring() -> io::Result<()> {
    io::stdout().write_all(b"\x07")
}

/// Stops the process as Ctrl-Z would, and returns when it is continued.
pub fn suspend() -> io::Result<()> {
    restore();
    signals::suspend()
}

pub fn has_light_background() -> bool {
    // A reply that comes after we stop waiting would be read as keys.
    let patience = if std::env::var_os("SSH_CONNECTION").is_some() {
        1000
    } else {
        100
    };
    let mut options = terminal_colorsaurus::QueryOptions::default();
    options.timeout = Duration::from_millis(patience);
    match terminal_colorsaurus::theme_mode(options) {
        Ok(mode) => mode == terminal_colorsaurus::ThemeMode::Light,
        Err(_) => std::env::var("COLORFGBG")
            .is_ok_and(|colours| colours.ends_with(";15") || colours.ends_with(";7")),
    }
}

/// Reads one event, then waits for its turn, so that it takes no keys from an editor.
pub fn read_input(messages: Sender<Message>, turns: Receiver<()>) {
    std::thread::spawn(move || {
        loop {
            let message = crossterm::event::read().map_or(Message::Signal(SIGHUP), Message::Input);
            if messages.send(message).is_err() || turns.recv().is_err() {
                return;
            }
        }
    });
}
