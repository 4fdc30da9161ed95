//! File names as text, without loss: a name need not be UTF-8, yet must be written back exactly.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::platform;

/// A byte that is not text becomes this private-use code point plus its value.
const ESCAPE_BASE: u32 = 0x10_FE00;

/// The byte that `character` encodes, if it is one of the escapes.
pub fn escaped_byte(character: char) -> Option<u8> {
    // ASCII is never escaped, or text could spell `/` and `..` in a way that no check would see.
    u8::try_from(u32::from(character).checked_sub(ESCAPE_BASE)?)
        .ok()
        .filter(|byte| !byte.is_ascii())
}

/// With `/` between its parts on every system.
pub fn to_text(path: &Path) -> String {
    with_slashes(bytes_to_text(path.as_os_str().as_encoded_bytes()))
}

pub fn with_slashes(path: String) -> String {
    if platform::IS_WINDOWS {
        path.replace(MAIN_SEPARATOR, "/")
    } else {
        path
    }
}

pub fn bytes_to_text(bytes: &[u8]) -> String {
    let escape = |byte: &u8| char::from_u32(ESCAPE_BASE + u32::from(*byte));
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if escaped_byte(character).is_some() {
                text.extend(character.to_string().as_bytes().iter().filter_map(escape));
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    text
}

pub fn to_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    bytes
}

pub fn to_path(text: &str) -> PathBuf {
    match platform::IS_WINDOWS {
        true => to_argument(&text.replace('/', "\\")).into(),
        false => to_argument(text).into(),
    }
}

/// For a program such as git, which wants `/` on every system.
pub fn to_argument(text: &str) -> std::ffi::OsString {
    platform::os_string(to_bytes(text))
}

/// The last part of a path, or nothing.
pub fn file_name(path: &Path) -> String {
    path.file_name()
        .map(|name| to_text(Path::new(name)))
        .unwrap_or_default()
}

/// For `#[serde(with)]`: serde's own path support fails on names that are not UTF-8.
pub mod lossless {
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&super::to_text(path))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
        String::deserialize(from).map(|text| super::to_path(&text))
    }

    pub mod optional {
        use std::path::PathBuf;

        use serde::{Deserialize, Deserializer, Serialize, Serializer};

        use crate::sys::names::{to_path, to_text};

        pub fn serialize<S: Serializer>(path: &Option<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
            path.as_deref().map(to_text).serialize(to)
        }

        pub fn deserialize<'de, D: Deserializer<'de>>(
            from: D,
        ) -> Result<Option<PathBuf>, D::Error> {
            Option::<String>::deserialize(from).map(|text| text.as_deref().map(to_path))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn any_name_round_trips(bytes: Vec<u8>) {
            proptest::prop_assert_eq!(to_bytes(&bytes_to_text(&bytes)), bytes);
        }
    }

    #[test]
    fn a_name_inside_the_escape_range_round_trips() {
        let name = Path::new("a\u{10FEC1}");
        assert_eq!(to_path(&to_text(name)), name);
    }

    #[test]
    fn no_text_turns_into_a_separator_or_a_dot() {
        assert!(
            !to_bytes("\u{10FE2E}\u{10FE2E}\u{10FE2F}")
                .iter()
                .any(u8::is_ascii)
        );
    }
}
