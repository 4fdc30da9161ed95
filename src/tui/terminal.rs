//! Owning the terminal, and giving it back whatever happens.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, Event,
};
use crossterm::style::Print;
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};

use super::Message;
use super::replies::{Heard, Replies};
use crate::sys::signals::{self, SIGHUP};

/// Clicks and the wheel, but not every movement, which would wake an idle program.
const ENABLE_MOUSE: &str = "\x1b[?1000h\x1b[?1006h";
const SAVE_TITLE: &str = "\x1b[22;0t";
const RESTORE_TITLE: &str = "\x1b[23;0t";
const ASK_FOR_BACKGROUND: &str = "\x1b]11;?\x07";
/// How long keys that could be the start of a reply wait for the rest of it.
const REPLY_PAUSE: Duration = Duration::from_millis(150);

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

/// The answer comes among the keys, if at all, and nothing waits for it.
pub fn ask_for_background() -> io::Result<()> {
    // These print the question, or pass it on to every terminal that is attached.
    let name = std::env::var("TERM").unwrap_or_default();
    match name.split('.').next() {
        Some("" | "dumb" | "screen" | "Eterm") => Ok(()),
        _ => execute!(io::stdout(), Print(ASK_FOR_BACKGROUND)),
    }
}

/// What the environment says, for a terminal that does not answer.
pub fn seems_light() -> bool {
    std::env::var("COLORFGBG")
        .is_ok_and(|colours| colours.ends_with(";15") || colours.ends_with(";7"))
}

/// After each event it waits for its turn, so that it takes no keys from an editor.
pub fn read_input(messages: Sender<Message>, turns: Receiver<()>) {
    std::thread::spawn(move || {
        let mut replies = Replies::default();
        while let Ok(batch) = next_messages(&mut replies) {
            for message in batch {
                let is_input = matches!(message, Message::Input(_));
                if messages.send(message).is_err() || (is_input && turns.recv().is_err()) {
                    return;
                }
            }
        }
        let _ = messages.send(Message::Signal(SIGHUP));
    });
}

fn next_messages(replies: &mut Replies) -> io::Result<Vec<Message>> {
    let heard = if replies.is_in_doubt() && !event::poll(REPLY_PAUSE)? {
        replies.release()
    } else {
        match event::read()? {
            Event::Key(key) => replies.hear(key),
            other => {
                let held = replies.release().into_iter().map(as_message);
                return Ok(held.chain([Message::Input(other)]).collect());
            }
        }
    };
    Ok(heard.into_iter().map(as_message).collect())
}

fn as_message(heard: Heard) -> Message {
    match heard {
        Heard::Key(key) => Message::Input(Event::Key(key)),
        Heard::Background { is_light } => Message::Background { is_light },
    }
}
