//! Bytes to text, as editors really save it.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16,
    /// Not valid UTF-8; the stray bytes were read as Windows-1252.
    Legacy,
}

#[derive(Debug, Clone)]
pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: Encoding,
}

/// UTF-16 shows itself by a byte-order mark, or by ASCII letters alternating with zeros.
fn utf16_flavour(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let flavour = match bytes {
        [0xFF, 0xFE, ..] => Some(UTF_16LE),
        [0xFE, 0xFF, ..] => Some(UTF_16BE),
        [9..127, 0, 9..127, 0, 9..127, 0, 9..127, 0, ..] => Some(UTF_16LE),
        [0, 9..127, 0, 9..127, 0, 9..127, 0, 9..127, ..] => Some(UTF_16BE),
        _ => None,
    };
    // Plain words anywhere give away a disguise: read as UTF-16, a script would look like noise.
    let is_plain_words = |run: &[u8]| run.len() >= 10 && run.contains(&b' ');
    flavour.filter(|_| {
        !bytes
            .split(|byte| !matches!(byte, b' '..=b'~'))
            .any(is_plain_words)
    })
}

pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (mut text, encoding) = match utf16_flavour(bytes) {
        Some(flavour) => (flavour.decode_with_bom_removal(bytes).0, Encoding::Utf16),
        None => decode_narrow(bytes),
    };
    if !text.contains('\n') && text.contains('\r') {
        text = text.replace('\r', "\n").into();
    }
    Decoded { text, encoding }
}

fn decode_narrow(bytes: &[u8]) -> (Cow<'_, str>, Encoding) {
    let (bytes, encoding) = match bytes.strip_prefix(b"\xEF\xBB\xBF") {
        Some(rest) => (rest, Encoding::Utf8WithBom),
        None => (bytes, Encoding::Utf8),
    };
    if let Some(text) = UTF_8.decode_without_bom_handling_and_without_replacement(bytes) {
        return (text, encoding);
    }
    // Piece by piece, so that one stray byte cannot garble the valid UTF-8 around it.
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    (text.into(), Encoding::Legacy)
}

/// Whether the content is mostly text. A few control bytes do not make it binary, or one NUL
/// would hide a script from review.
pub fn looks_like_text(bytes: &[u8]) -> bool {
    let sample = &bytes[..bytes.len().min(8192)];
    let is_control = |byte: u8| (byte < b' ') & !(b'\t'..=b'\r').contains(&byte) & (byte != 0x1B);
    utf16_flavour(sample).is_some() || super::count_bytes(sample, is_control) * 20 <= sample.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_gives_the_same_text() {
        let text = "---\nname: café\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for (bytes, encoding) in [
            (text.as_bytes().to_vec(), Encoding::Utf8),
            (b"---\rname: caf\xC3\xA9\r".to_vec(), Encoding::Utf8),
            (
                [b"\xEF\xBB\xBF", text.as_bytes()].concat(),
                Encoding::Utf8WithBom,
            ),
            ([b"\xFF\xFE".as_slice(), &little].concat(), Encoding::Utf16),
            ([b"\xFE\xFF".as_slice(), &big].concat(), Encoding::Utf16),
            (little.clone(), Encoding::Utf16),
            (b"---\nname: caf\xE9\n".to_vec(), Encoding::Legacy),
        ] {
            let decoded = decode(&bytes);
            assert_eq!((&*decoded.text, decoded.encoding), (text, encoding));
        }
    }

    #[test]
    fn a_false_mark_or_a_stray_nul_hides_nothing() {
        assert!(
            decode(b"\xFF\xFE\necho plain\n")
                .text
                .contains("echo plain")
        );
        assert!(
            decode(b"#\0 \0 \0\n\0echo plain\n")
                .text
                .contains("echo plain")
        );
        assert!(looks_like_text(b"#!/bin/sh\necho one two three\0\n"));
        assert!(!looks_like_text(&[0, 1, 2, 3, 200, 0, 0, 7]));
    }
}
