//! Text: decoding bytes, making it safe to draw, measuring it and wording numbers.

mod decode;
pub mod human;
pub mod invisible;
mod lines;
mod other_encodings;
mod runs;
pub mod shell;
mod syntax_errors;
pub mod terms;
pub mod visible;
pub mod width;

pub use decode::{Encoding, decode};
pub use lines::{LineIndex, lines_with_offsets};
pub use other_encodings::{Decoding, Shown, is_utf16, looks_like_text, utf8_fault};
pub use runs::long_runs;
pub use syntax_errors::{look_alike_near, syntax_error};

pub(crate) use crate::sys::pattern;

/// Evaluates a predicate for all 256 bytes at compile time, for hot loops.
macro_rules! byte_table {
    (|$byte:ident| $test:expr) => {{
        let mut table = [false; 256];
        let mut index = 0;
        while index < table.len() {
            let $byte = index as u8;
            table[index] = $test;
            index += 1;
        }
        table
    }};
}
pub(crate) use byte_table;

/// Counts matching bytes. Summing `u8`s in chunks is vectorised, which `filter` and `count` are
/// not.
pub fn count_bytes(bytes: &[u8], counts: impl Fn(u8) -> bool) -> usize {
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|byte| u8::from(counts(*byte))).sum::<u8>();
    bytes
        .chunks(128)
        .map(|chunk| usize::from(in_chunk(chunk)))
        .sum()
}

/// The capture groups of each match. `is_match` comes first because it is cheaper, and most texts
/// have no match.
pub fn groups<'t, const N: usize>(
    pattern: &'static regex::Regex,
    text: &'t str,
) -> impl Iterator<Item = [&'t str; N]> {
    let matches = pattern.is_match(text).then(|| pattern.captures_iter(text));
    matches.into_iter().flatten().map(|found| found.extract().1)
}

/// The candidate that `word` was most likely meant to be.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(word, candidate), candidate))
        .filter(|(likeness, _)| *likeness > 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}

/// "; did you mean `x`?", or nothing if no candidate is close.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    closest(word, candidates)
        .map(|meant| format!("; did you mean `{meant}`?"))
        .unwrap_or_default()
}

/// `text` with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The first `bytes` bytes at most, cut between characters.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Whether all of `text` fits `pattern`, in which `*` stands for any characters.
pub fn matches_wildcards(pattern: &str, text: &str) -> bool {
    let mut pieces = pattern.split('*');
    let after_start = text.strip_prefix(pieces.next().unwrap_or_default());
    let Some(end) = pieces.next_back() else {
        return after_start == Some("");
    };
    let middle = after_start.and_then(|rest| rest.strip_suffix(end));
    middle
        .and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1)))
        .is_some()
}
