//! How shells and editors decode a file that is not plain UTF-8. A file could look harmless in one
//! decoding and not in another, so the scan checks them all.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::decode::{Encoding, decode};

const RAW_HEADING: &str = "──── The same file as a shell reads it: raw bytes, without NULs ────";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decoding {
    /// UTF-8, unless a byte-order mark says otherwise.
    Standard,
    /// As a shell reads it: never as UTF-16, and skipping NULs.
    Shell,
    /// As an editor reads it: UTF-16 even without a byte-order mark, invalid bytes as Windows-1252,
    /// and CR as the line ending if there is no LF.
    Editor,
}

impl Decoding {
    pub fn text(self, bytes: &[u8]) -> Cow<'_, str> {
        match self {
            Decoding::Shell if is_utf16(bytes) => as_windows_1252(&without_nuls(bytes)).into(),
            Decoding::Standard | Decoding::Shell => decode(bytes).text,
            Decoding::Editor => decode_like_an_editor(bytes),
        }
    }

    /// The decodings of `bytes` that give other text than the standard one.
    pub fn others(bytes: &[u8]) -> Vec<Decoding> {
        if utf8_fault(bytes).is_none() && (bytes.contains(&b'\n') || !bytes.contains(&b'\r')) {
            return Vec::new();
        }
        let standard = decode(bytes).text;
        let mut others = vec![Decoding::Shell, Decoding::Editor];
        others.retain(|decoding| decoding.text(bytes) != standard);
        others
    }
}

fn utf16_order(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    match bytes {
        [0xFF, 0xFE, ..] | [9..127, 0, 9..127, 0, 9..127, 0, 9..127, 0, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] | [0, 9..127, 0, 9..127, 0, 9..127, 0, 9..127, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// Whether the bytes look like UTF-16, with or without a byte-order mark.
pub fn is_utf16(bytes: &[u8]) -> bool {
    utf16_order(bytes).is_some()
}

fn without_nuls(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().copied().filter(|byte| *byte != 0).collect()
}

/// Decodes only the invalid bytes as Windows-1252, so the valid UTF-8 around them stays intact.
fn as_windows_1252(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    text
}

fn decode_like_an_editor(bytes: &[u8]) -> Cow<'_, str> {
    // In real UTF-16, every space and line end has a NUL.
    let text = match utf16_order(bytes).filter(|_| bytes.contains(&0)) {
        Some(order) => order.decode_with_bom_removal(bytes).0,
        None => as_windows_1252(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes)).into(),
    };
    match text.contains('\n') {
        true => text,
        false => text.replace('\r', "\n").into(),
    }
}

/// Why the bytes are not UTF-8, if they are not.
pub fn utf8_fault(bytes: &[u8]) -> Option<String> {
    if is_utf16(bytes) {
        return Some("it is saved as UTF-16".into());
    }
    let (valid, rest) = bytes.split_at(str::from_utf8(bytes).err()?.valid_up_to());
    let line = 1 + super::count_bytes(valid, |byte| byte == b'\n');
    Some(format!(
        "byte {} in line {line} is of another encoding, such as GBK or Windows-1252",
        rest[..1].escape_ascii()
    ))
}

/// Whether the content is mostly text. A few control bytes do not make it binary, or one NUL
/// would hide a script from review.
pub fn looks_like_text(bytes: &[u8]) -> bool {
    let sample = &bytes[..bytes.len().min(8192)];
    let is_control = |byte: u8| (byte < b' ') & !(b'\t'..=b'\r').contains(&byte) & (byte != 0x1B);
    is_utf16(sample) || super::count_bytes(sample, is_control) * 20 <= sample.len()
}

/// A file's text for display. Invalid bytes are escaped, and UTF-16 text is followed by what a
/// shell would read, if that differs.
pub struct Shown<'a> {
    pub text: Cow<'a, str>,
    /// The line at which the shell's version starts.
    pub raw_from: Option<usize>,
}

impl Shown<'_> {
    pub fn of(bytes: &[u8]) -> Shown<'_> {
        let decoded = decode(bytes);
        let mut text = match decoded.encoding {
            Encoding::Invalid => spelled_out(bytes).into(),
            _ => decoded.text,
        };
        let mut raw_from = None;
        if is_utf16(bytes) {
            let raw = without_nuls(bytes);
            let unmarked = raw
                .strip_prefix(b"\xFF\xFE")
                .or(raw.strip_prefix(b"\xFE\xFF"));
            if as_windows_1252(unmarked.unwrap_or(&raw)) != text {
                let above = format!("{text}\n{RAW_HEADING}\n");
                raw_from = Some(above.lines().count() + 1);
                text = (above + &spelled_out(&raw)).into();
            }
        }
        Shown { text, raw_from }
    }

    /// The displayed lines to point at for a finding that was made in a non-standard decoding.
    pub fn lines_of_other_decodings(&self) -> RangeInclusive<usize> {
        self.raw_from.unwrap_or(1)..=self.text.lines().count().max(1)
    }
}

fn spelled_out(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_utf8_has_one_decoding() {
        for text in ["", "café\r\n", "\u{FEFF}a\n", "a\rb\n"] {
            assert_eq!(Decoding::others(text.as_bytes()), []);
        }
        assert_eq!(Decoding::others(b"a\rb"), [Decoding::Editor]);
    }

    #[test]
    fn what_is_shown_hides_no_byte() {
        assert_eq!(Shown::of(b"caf\xE9\n").text, "caf\\xe9\n");
        assert_eq!(Shown::of(b"\xFF\xFEo\0k\0\n\0").text, "ok\n");
        let disguised = Shown::of(b"\xFF\xFE\necho\tplain\n");
        let line = disguised.raw_from.unwrap() + 1;
        assert_eq!(disguised.text.lines().nth(line - 1), Some("echo\tplain"));
    }

    #[test]
    fn a_stray_nul_does_not_make_a_script_binary() {
        assert!(looks_like_text(b"#!/bin/sh\necho one two three\0\n"));
        assert!(!looks_like_text(&[0, 1, 2, 3, 200, 0, 0, 7]));
    }
}
