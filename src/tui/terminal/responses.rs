//! Separates the terminal's responses, such as its background colour, from the keys. Both come on
//! one stream, and crossterm reports a response that it does not know as if it had been typed.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::text::pattern;

const ESCAPE: &str = "\x1b";

#[derive(Default)]
pub struct ResponseFilter {
    /// What has come of a response so far, as the terminal sent it.
    partial: String,
    /// The keys in `partial`, for as long as a person could have typed them.
    held: Vec<KeyEvent>,
    is_surely_response: bool,
    has_background: bool,
}

#[derive(Debug, PartialEq)]
pub enum Filtered {
    Key(KeyEvent),
    Background { is_light: bool },
}

impl ResponseFilter {
    /// If so, call `release` unless more input follows soon.
    pub fn is_holding_keys(&self) -> bool {
        !self.held.is_empty()
    }

    /// Lets the held keys through. If they did start a response, its rest is still filtered out.
    pub fn release(&mut self) -> Vec<Filtered> {
        self.held.drain(..).map(Filtered::Key).collect()
    }

    pub fn feed(&mut self, key: KeyEvent) -> Vec<Filtered> {
        let sent = bytes_of(key);
        let so_far = format!("{}{sent}", self.partial);
        if sent.is_empty() || !could_be_response(&so_far) {
            if self.partial.is_empty() {
                return vec![Filtered::Key(key)];
            }
            let mut filtered = self.release();
            self.reset();
            filtered.extend(self.feed(key));
            return filtered;
        }
        if so_far.ends_with(['\x07', '\\']) || (so_far.contains('?') && so_far.ends_with('c')) {
            self.reset();
            let background = background_in(&so_far);
            self.has_background |= background.is_some();
            return background.into_iter().collect();
        }
        // A person's Esc comes by itself, and is not followed by a response's parameters.
        self.is_surely_response |= sent.len() > 1 || pattern!(r";|\?[0-9]{2}").is_match(&so_far);
        self.partial = so_far;
        self.held.push(key);
        if self.is_surely_response {
            self.held.clear();
        }
        match self.has_background && self.partial == ESCAPE {
            true => self.release(),
            false => Vec::new(),
        }
    }

    fn reset(&mut self) {
        self.partial.clear();
        self.held.clear();
        self.is_surely_response = false;
    }
}

/// What the terminal sent for a key. Empty for a key that no response contains.
fn bytes_of(key: KeyEvent) -> String {
    match (key.code, key.modifiers) {
        (KeyCode::Esc, KeyModifiers::NONE) => ESCAPE.into(),
        (KeyCode::Char('g'), KeyModifiers::CONTROL) => "\x07".into(),
        (KeyCode::Char(character), KeyModifiers::ALT) => format!("{ESCAPE}{character}"),
        (KeyCode::Char(character), KeyModifiers::NONE | KeyModifiers::SHIFT) => character.into(),
        _ => String::new(),
    }
}

/// All or the start of a colour, or of the device attributes that often follow one.
fn could_be_response(text: &str) -> bool {
    let colour = pattern!(r"^\x1B\](?:1|1[01]|1[01];[0-9A-Fa-f/:#rg]{0,32}(?:\x07|\x1B\\?)?)?$");
    let attributes = pattern!(r"^\x1B\[(?:\?|\?[0-9;]{1,64}c?)?$");
    text == ESCAPE || colour.is_match(text) || attributes.is_match(text)
}

fn background_in(response: &str) -> Option<Filtered> {
    let colour = response.strip_prefix("\x1b]11;")?;
    let colour = colour.trim_end_matches(['\x07', '\x1b', '\\']);
    let colour = xterm_color::Color::parse(colour.as_bytes()).ok()?;
    let is_light = colour.perceived_lightness() > 0.5;
    Some(Filtered::Background { is_light })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As crossterm reports what one read gave it.
    fn keys_of(piece: &str) -> Vec<KeyEvent> {
        let mut characters = piece.chars();
        let mut keys = Vec::new();
        while let Some(character) = characters.next() {
            keys.push(match character {
                '\x1b' => match characters.next() {
                    Some(next) => KeyEvent::new(KeyCode::Char(next), KeyModifiers::ALT),
                    None => KeyCode::Esc.into(),
                },
                '\x07' => KeyEvent::new(KeyCode::Char('g'), KeyModifiers::CONTROL),
                _ => KeyCode::Char(character).into(),
            });
        }
        keys
    }

    /// With a pause after each piece.
    fn filtered_from(pieces: &[&str]) -> Vec<Filtered> {
        let (mut filter, mut filtered) = (ResponseFilter::default(), Vec::new());
        for piece in pieces {
            for key in keys_of(piece) {
                filtered.extend(filter.feed(key));
            }
            filtered.extend(filter.release());
        }
        filtered
    }

    fn typed(pieces: &[&str]) -> Vec<Filtered> {
        let keys = pieces.iter().flat_map(|piece| keys_of(piece));
        keys.map(Filtered::Key).collect()
    }

    #[test]
    fn a_response_is_no_keys_wherever_it_is_split() {
        for response in ["\x1b]11;rgb:eeee/FAFA/dddd\x1b\\", "\x1b]11;#eefadd\x07"] {
            for at in 0..response.len() {
                let (start, rest) = response.split_at(at);
                // An Esc with nothing after it for long cannot be told from the key.
                let mut expected = typed(if start == ESCAPE { &[ESCAPE] } else { &[] });
                expected.push(Filtered::Background { is_light: true });
                expected.extend(typed(&["a"]));
                assert_eq!(filtered_from(&[start, rest, "a"]), expected, "{start:?}");
            }
        }
    }

    #[test]
    fn a_response_that_comes_byte_by_byte_is_no_keys() {
        let all = "\x1b]10;rgb:ff/ff/ff\x07\x1b]11;rgb:2e/34/40\x1b\\";
        let mut filter = ResponseFilter::default();
        let keys = all
            .chars()
            .flat_map(|character| keys_of(&character.to_string()));
        let filtered: Vec<Filtered> = keys.flat_map(|key| filter.feed(key)).collect();
        assert_eq!(filtered, [Filtered::Background { is_light: false }]);
        assert_eq!(filtered_from(&[ESCAPE, "[?62;4c"]), typed(&[ESCAPE]));
    }

    #[test]
    fn keys_that_start_like_a_response_still_arrive_in_order() {
        for pieces in [
            &[ESCAPE, "]", "1", "1", "a"][..],
            &[ESCAPE, "]1j"],
            &[ESCAPE, "[", "?", ESCAPE, ESCAPE],
        ] {
            assert_eq!(filtered_from(pieces), typed(pieces));
        }
        assert_eq!(filtered_from(&["\x1b]11;rgb:2e", "qa"]), typed(&["qa"]));
    }
}
