//! The thread that reads keys, the mouse and resizes.

use std::io;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use crossterm::event::{self, Event};

use super::responses::{Filtered, ResponseFilter};
use crate::sys::signals::SIGHUP;
use crate::tui::app::Message;

/// How long keys that could be the start of a response wait for the rest of it.
const RESPONSE_TIMEOUT: Duration = Duration::from_millis(150);

/// Reads no further until each event is acknowledged as handled. An event may start an editor,
/// whose keys must not be read here.
pub fn read_input(messages: Sender<Message>, acknowledgements: Receiver<()>) {
    std::thread::spawn(move || {
        let mut filter = ResponseFilter::default();
        while let Ok(batch) = next_messages(&mut filter) {
            for message in batch {
                let is_input = matches!(message, Message::Input(_));
                if messages.send(message).is_err() || (is_input && acknowledgements.recv().is_err())
                {
                    return;
                }
            }
        }
        let _ = messages.send(Message::Signal(SIGHUP));
    });
}

fn next_messages(filter: &mut ResponseFilter) -> io::Result<Vec<Message>> {
    let filtered = if filter.is_holding_keys() && !event::poll(RESPONSE_TIMEOUT)? {
        filter.release()
    } else {
        match event::read()? {
            Event::Key(key) => filter.feed(key),
            other => {
                let held = filter.release().into_iter().map(as_message);
                return Ok(held.chain([Message::Input(other)]).collect());
            }
        }
    };
    Ok(filtered.into_iter().map(as_message).collect())
}

fn as_message(filtered: Filtered) -> Message {
    match filtered {
        Filtered::Key(key) => Message::Input(Event::Key(key)),
        Filtered::Background { is_light } => Message::Background { is_light },
    }
}
