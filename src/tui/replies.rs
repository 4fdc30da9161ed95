//! Takes the terminal's replies out of the keys. They share one stream, and crossterm reports a
//! reply that it does not know as if it had been typed.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::text::pattern;

const ESCAPE: &str = "\x1b";

#[derive(Default)]
pub struct Replies {
    /// What has come of a reply so far, as the terminal sent it.
    begun: String,
    /// The keys in `begun`, for as long as a person could have typed them.
    held: Vec<KeyEvent>,
    is_certain: bool,
    has_background: bool,
}

#[derive(Debug, PartialEq)]
pub enum Heard {
    Key(KeyEvent),
    Background { is_light: bool },
}

impl Replies {
    /// Whether keys are held, which `release` should hand over if nothing follows them soon.
    pub fn is_in_doubt(&self) -> bool {
        !self.held.is_empty()
    }

    /// The reply may still go on, and the rest of it is then taken out all the same.
    pub fn release(&mut self) -> Vec<Heard> {
        self.held.drain(..).map(Heard::Key).collect()
    }

    pub fn hear(&mut self, key: KeyEvent) -> Vec<Heard> {
        let sent = as_sent(key);
        let so_far = format!("{}{sent}", self.begun);
        if sent.is_empty() || !could_be_reply(&so_far) {
            if self.begun.is_empty() {
                return vec![Heard::Key(key)];
            }
            let mut heard = self.release();
            self.start_over();
            heard.extend(self.hear(key));
            return heard;
        }
        if so_far.ends_with(['\x07', '\\']) || (so_far.contains('?') && so_far.ends_with('c')) {
            self.start_over();
            let background = background_in(&so_far);
            self.has_background |= background.is_some();
            return background.into_iter().collect();
        }
        // A person's Esc comes by itself, and is not followed by a reply's parameters.
        self.is_certain |= sent.len() > 1 || pattern!(r";|\?[0-9]{2}").is_match(&so_far);
        self.begun = so_far;
        self.held.push(key);
        if self.is_certain {
            self.held.clear();
        }
        match self.has_background && self.begun == ESCAPE {
            true => self.release(),
            false => Vec::new(),
        }
    }

    fn start_over(&mut self) {
        self.begun.clear();
        self.held.clear();
        self.is_certain = false;
    }
}

/// Empty for a key that is part of no reply.
fn as_sent(key: KeyEvent) -> String {
    match (key.code, key.modifiers) {
        (KeyCode::Esc, KeyModifiers::NONE) => ESCAPE.into(),
        (KeyCode::Char('g'), KeyModifiers::CONTROL) => "\x07".into(),
        (KeyCode::Char(sign), KeyModifiers::ALT) => format!("{ESCAPE}{sign}"),
        (KeyCode::Char(sign), KeyModifiers::NONE | KeyModifiers::SHIFT) => sign.into(),
        _ => String::new(),
    }
}

/// All or the start of a colour, or of the device attributes that often follow one.
fn could_be_reply(text: &str) -> bool {
    let colour = pattern!(r"^\x1B\](?:1|1[01]|1[01];[0-9A-Fa-f/:#rg]{0,32}(?:\x07|\x1B\\?)?)?$");
    let attributes = pattern!(r"^\x1B\[(?:\?|\?[0-9;]{1,64}c?)?$");
    text == ESCAPE || colour.is_match(text) || attributes.is_match(text)
}

fn background_in(reply: &str) -> Option<Heard> {
    let colour = reply.strip_prefix("\x1b]11;")?;
    let colour = colour.trim_end_matches(['\x07', '\x1b', '\\']);
    let colour = xterm_color::Color::parse(colour.as_bytes()).ok()?;
    let is_light = colour.perceived_lightness() > 0.5;
    Some(Heard::Background { is_light })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As crossterm reports what one read gave it.
    fn keys_of(piece: &str) -> Vec<KeyEvent> {
        let mut signs = piece.chars();
        let mut keys = Vec::new();
        while let Some(sign) = signs.next() {
            keys.push(match sign {
                '\x1b' => match signs.next() {
                    Some(next) => KeyEvent::new(KeyCode::Char(next), KeyModifiers::ALT),
                    None => KeyCode::Esc.into(),
                },
                '\x07' => KeyEvent::new(KeyCode::Char('g'), KeyModifiers::CONTROL),
                _ => KeyCode::Char(sign).into(),
            });
        }
        keys
    }

    /// With a pause after each piece.
    fn heard_from(pieces: &[&str]) -> Vec<Heard> {
        let (mut replies, mut heard) = (Replies::default(), Vec::new());
        for piece in pieces {
            for key in keys_of(piece) {
                heard.extend(replies.hear(key));
            }
            heard.extend(replies.release());
        }
        heard
    }

    fn typed(pieces: &[&str]) -> Vec<Heard> {
        let keys = pieces.iter().flat_map(|piece| keys_of(piece));
        keys.map(Heard::Key).collect()
    }

    #[test]
    fn a_reply_is_no_keys_wherever_it_is_split() {
        for reply in ["\x1b]11;rgb:eeee/FAFA/dddd\x1b\\", "\x1b]11;#eefadd\x07"] {
            for at in 0..reply.len() {
                let (start, rest) = reply.split_at(at);
                // An Esc with nothing after it for long cannot be told from the key.
                let mut expected = typed(if start == ESCAPE { &[ESCAPE] } else { &[] });
                expected.push(Heard::Background { is_light: true });
                expected.extend(typed(&["a"]));
                assert_eq!(heard_from(&[start, rest, "a"]), expected, "{start:?}");
            }
        }
    }

    #[test]
    fn a_reply_that_comes_byte_by_byte_is_no_keys() {
        let all = "\x1b]10;rgb:ff/ff/ff\x07\x1b]11;rgb:2e/34/40\x1b\\";
        let mut replies = Replies::default();
        let keys = all.chars().flat_map(|sign| keys_of(&sign.to_string()));
        let heard: Vec<Heard> = keys.flat_map(|key| replies.hear(key)).collect();
        assert_eq!(heard, [Heard::Background { is_light: false }]);
        assert_eq!(heard_from(&[ESCAPE, "[?62;4c"]), typed(&[ESCAPE]));
    }

    #[test]
    fn keys_that_start_like_a_reply_still_arrive_in_order() {
        for pieces in [
            &[ESCAPE, "]", "1", "1", "a"][..],
            &[ESCAPE, "]1j"],
            &[ESCAPE, "[", "?", ESCAPE, ESCAPE],
        ] {
            assert_eq!(heard_from(pieces), typed(pieces));
        }
        assert_eq!(heard_from(&["\x1b]11;rgb:2e", "qa"]), typed(&["qa"]));
    }
}
