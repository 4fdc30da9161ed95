//! Decodes encoded text and scans what comes out.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::scan::extract;
use crate::scan::inspection::Inspection;
use crate::scan::source::Source;
use crate::text::{self, pattern};

const MIN_RUN: usize = 24;

pub fn check(inspection: &mut Inspection, source: &Source) {
    for range in runs(source.text) {
        let run = &source.text[range.clone()];
        rescan(
            inspection,
            source,
            range,
            from_hex(run).or_else(|| from_base64(run)),
        );
    }
    if source.text.contains(['\\', '%']) || source.text.contains("&#") {
        let escaped = pattern!(
            r"(?:\\x[0-9a-fA-F]{2}|\\u00[0-9a-fA-F]{2}|%[0-9a-fA-F]{2}|&#x[0-9a-fA-F]{2};|&#[0-9]{2,3};){8,}"
        );
        for run in escaped.find_iter(source.text) {
            rescan(
                inspection,
                source,
                run.range(),
                Some(from_escapes(run.as_str())),
            );
        }
    }
    if ["rot13", "ROT13", "rot_13", "ROT-13"]
        .iter()
        .any(|name| source.text.contains(name))
        && source.setting.depth == 0
    {
        for (offset, line) in text::lines_with_offsets(source.text) {
            let turned: String = line.chars().map(rot13).collect();
            extract::decoded(
                inspection,
                &hidden(source, &turned, offset..offset + line.len()),
            );
        }
    }
}

fn hidden<'a>(source: &Source<'a>, decoded: &'a str, range: Range<usize>) -> Source<'a> {
    source
        .rewritten(decoded, range)
        .with(|setting| setting.hidden = Some("encoded text"))
}

fn rescan(
    inspection: &mut Inspection,
    source: &Source,
    range: Range<usize>,
    bytes: Option<Vec<u8>>,
) {
    let decoded = bytes
        .map(|bytes| text::decode(&bytes))
        .filter(|decoded| decoded.encoding != text::Encoding::Legacy);
    let Some(decoded) = decoded.map(|decoded| decoded.text) else {
        return;
    };
    if decoded.contains(|character: char| character.is_control() && !character.is_whitespace()) {
        return;
    }
    if decoded.split(' ').count() >= 4 && !decoded.starts_with(['<', '{']) {
        inspection
            .at("encoded-text", source, range.clone())
            .about(format!("\"{decoded}\""))
            .add();
    }
    extract::decoded(inspection, &hidden(source, &decoded, range));
}

/// Long stretches of the base64 alphabet, which includes the hexadecimal digits. Full lines of
/// it run on into the next.
fn runs(text: &str) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let (mut start, mut line_start) = (0, 0);
    for (at, byte) in text.bytes().chain([b' ']).enumerate() {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_') {
            continue;
        }
        let is_wrapped = byte == b'\n' && start <= line_start && matches!(at - line_start, 64 | 76);
        if byte == b'\n' {
            line_start = at + 1;
        }
        if !is_wrapped {
            runs.extend((at - start >= MIN_RUN).then_some(start..at));
            start = at + 1;
        }
    }
    runs
}

fn from_base64(run: &str) -> Option<Vec<u8>> {
    let decode = |part: &str| {
        STANDARD_NO_PAD
            .decode(part.replace('-', "+").replace('_', "/").replace('\n', ""))
            .ok()
    };
    // Most long runs are names, hashes or images, which their first bytes give away.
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
