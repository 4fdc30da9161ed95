//! Decodes encoded text and scans what comes out.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::item::HiddenIn;
use crate::scan::extract::unparsed;
use crate::scan::patterns::{self, Passage};
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::{self, Decoding, byte_table, pattern};

const MIN_RUN: usize = 24;
const MIN_DECODED: usize = 8;

const IS_ENCODED: [bool; 256] =
    byte_table!(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_'));

pub fn check(scan: &mut Scan, source: &Source) {
    for range in runs(source.text) {
        let run = &source.text[range.clone()];
        let bytes = from_hex(run).or_else(|| from_base64(run));
        rescan(scan, source, range, &bytes.unwrap_or_default());
    }
    let escaped = pattern!(
        r"(?:\\x[0-9a-fA-F]{2}|\\u00[0-9a-fA-F]{2}|%[0-9a-fA-F]{2}|&#x[0-9a-fA-F]{2};|&#[0-9]{2,3};){8,}"
    );
    for run in escaped.find_iter(source.text) {
        rescan(scan, source, run.range(), &from_escapes(run.as_str()));
    }
    if pattern!("(?:rot|ROT)[-_]?13").is_match(source.text) && source.context.depth == 0 {
        for (offset, line) in text::lines_with_offsets(source.text) {
            let rotated: String = line.chars().map(rot13).collect();
            check_decoded(scan, &hidden(source, &rotated, offset..offset + line.len()));
        }
    }
}

/// Scans text that was hidden inside other text, and may be in any language.
pub fn check_decoded(scan: &mut Scan, source: &Source) {
    if !source.is_nested_too_deep() {
        patterns::check(scan, source, Passage::Prose);
        unparsed::lines(scan, source, Passage::UnparsedLine);
        check(scan, source);
    }
}

fn hidden<'a>(source: &Source<'a>, decoded: &'a str, range: Range<usize>) -> Source<'a> {
    source
        .derived(decoded, range)
        .with(|context| context.hidden = Some(HiddenIn::EncodedText))
}

fn rescan(scan: &mut Scan, source: &Source, range: Range<usize>, bytes: &[u8]) {
    // PowerShell's encoded commands are UTF-16, without a byte-order mark.
    if bytes.len() >= MIN_DECODED && (text::is_utf16(bytes) || str::from_utf8(bytes).is_ok()) {
        for decoding in [vec![Decoding::Standard], Decoding::others(bytes)].concat() {
            rescan_text(scan, source, range.clone(), &decoding.text(bytes));
        }
    }
}

fn rescan_text(scan: &mut Scan, source: &Source, range: Range<usize>, decoded: &str) {
    if decoded.contains(|character: char| character.is_control() && !character.is_whitespace()) {
        return;
    }
    if decoded.split(' ').count() >= 4 && !decoded.starts_with(['<', '{']) {
        scan.flag("encoded-text", source, range.clone())
            .detail(format!("\"{decoded}\""))
            .add();
    }
    check_decoded(scan, &hidden(source, decoded, range));
}

/// Long runs of base64 or hexadecimal characters. A full-width line continues on the next.
fn runs(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let is_encoded = |byte: u8| IS_ENCODED[usize::from(byte)];
    let mut runs = Vec::new();
    let mut end = 0;
    while let Some(first_line) = text::long_runs(&bytes[end..], MIN_RUN, is_encoded).next() {
        let (start, mut length) = (end + first_line.start, first_line.len());
        end = start + length;
        while matches!(length, 64 | 76) && bytes.get(end) == Some(&b'\n') {
            length = bytes[end + 1..]
                .iter()
                .take_while(|byte| is_encoded(**byte))
                .count();
            end += 1 + length;
        }
        runs.push(start..end);
    }
    runs
}

fn from_base64(run: &str) -> Option<Vec<u8>> {
    let decode = |part: &str| {
        let standard = || part.replace('-', "+").replace('_', "/").replace('\n', "");
        (STANDARD_NO_PAD.decode(part))
            .or_else(|_| STANDARD_NO_PAD.decode(standard()))
            .ok()
    };
    // Most long runs are names, hashes or images, so the start is tested for text first.
    let start = decode(&run[..16])?;
    let is_text = start
        .iter()
        .all(|byte| matches!(byte, 0 | 9..=13 | 32..=126))
        || start[..9]
            .utf8_chunks()
            .all(|chunk| chunk.invalid().len() < 3 && chunk.valid().len() > 5);
    is_text.then(|| decode(run))?
}

fn from_hex(run: &str) -> Option<Vec<u8>> {
    let pairs = run.as_bytes().chunks(2);
    pairs
        .map(|pair| u8::from_str_radix(std::str::from_utf8(pair).ok()?, 16).ok())
        .collect()
}

fn from_escapes(run: &str) -> Vec<u8> {
    let byte = |escape: &str| match escape.trim_start_matches('#').strip_prefix(['x', 'u']) {
        None if run.starts_with('&') => escape.trim_start_matches('#').parse().ok(),
        hex => u8::from_str_radix(hex.unwrap_or(escape), 16).ok(),
    };
    run.split(['\\', '%', '&', ';']).filter_map(byte).collect()
}

fn rot13(letter: char) -> char {
    match letter.to_ascii_lowercase() {
        'a'..='m' => (letter as u8 + 13) as char,
        'n'..='z' => (letter as u8 - 13) as char,
        _ => letter,
    }
}
