//! Bytes to text: UTF-8, unless a byte-order mark says otherwise.

use std::borrow::Cow;

use encoding_rs::UTF_8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16,
    /// Not valid UTF-8; each stray byte became U+FFFD.
    Invalid,
}

#[derive(Debug, Clone)]
pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: Encoding,
}

pub fn decode(bytes: &[u8]) -> Decoded<'_> {
    let (text, used, has_errors) = UTF_8.decode(bytes);
    let encoding = match (used == UTF_8, has_errors) {
        (false, _) => Encoding::Utf16,
        (true, true) => Encoding::Invalid,
        (true, false) if text.len() < bytes.len() => Encoding::Utf8WithBom,
        (true, false) => Encoding::Utf8,
    };
    Decoded { text, encoding }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_byte_order_mark_changes_the_encoding() {
        let text = "まずはじめに とてもだいじです\n";
        let marked = format!("\u{FEFF}{text}");
        let wide = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
        for (bytes, text, encoding) in [
            (marked.clone().into_bytes(), text, Encoding::Utf8WithBom),
            (wide(u16::to_le_bytes), text, Encoding::Utf16),
            (wide(u16::to_be_bytes), text, Encoding::Utf16),
            (b"a\rb\r".to_vec(), "a\rb\r", Encoding::Utf8),
            (b"caf\xE9".to_vec(), "caf\u{FFFD}", Encoding::Invalid),
        ] {
            let decoded = decode(&bytes);
            assert_eq!((&*decoded.text, decoded.encoding), (text, encoding));
        }
    }
}
