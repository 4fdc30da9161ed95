//! Recognises secrets, and keeps them out of printed reports.

use std::collections::BTreeSet;

use regex::Match;

use crate::text::pattern;

/// The keys in `text` that have the format of a known service, and are not placeholders.
pub fn real_keys(text: &str) -> impl Iterator<Item = Match<'_>> {
    let formats = pattern!(
        r"(?x-u)
        (?:AKIA|ASIA)[0-9A-Z]{16}\b
        | gh[pousr]_[0-9A-Za-z]{36,} | github_pat_[0-9A-Za-z_]{50,} | glpat-[0-9A-Za-z_-]{20,}
        | sk-(?:ant-|proj-|or-)[0-9A-Za-z_-]{32,} | sk-[0-9A-Za-z]{40,}
        | [sr]k_live_[0-9A-Za-z]{20,}
        | xox[abprs]-[0-9]{8,}-[0-9A-Za-z-]{20,}
        | AIza[0-9A-Za-z_-]{35}
        | npm_[0-9A-Za-z]{36} | pypi-AgE[0-9A-Za-z_-]{50,} | hf_[0-9A-Za-z]{34}
        | -----BEGIN\ [A-Z\ ]*PRIVATE\ KEY-----(?:(?:\s|\\n)+[0-9A-Za-z+/=]{40,})+"
    );
    let keys = formats.find_iter(text);
    keys.filter(|key| !is_placeholder(key.as_str()))
}

/// Whether a key is a made-up example, as is common in documentation.
fn is_placeholder(key: &str) -> bool {
    let distinct: BTreeSet<char> = key.chars().collect();
    distinct.len() < 12
        || pattern!("(?i-u)example|xxxx|your|placeholder|fake|dummy|redacted|12345678|abcdefg")
            .is_match(key)
}

/// Replaces all but the start of each likely secret with stars. Offsets stay the same, and only
/// single words are masked, so a mask can never hide a sentence.
pub fn mask_secrets(text: &str) -> String {
    let assigned = pattern!(
        r#"(?i-u:bearer |basic |(?:key|token|secret|password|passwd)["']?\s*[:= ]\s*["']?|://[a-z0-9_]+:)(eyJ[0-9A-Za-z_.-]{12,}|[0-9A-Za-z_+=-]{12,})"#
    );
    let has_digit = |value: &Match| value.as_str().bytes().any(|byte| byte.is_ascii_digit());
    let values = assigned
        .captures_iter(text)
        .filter_map(|found| found.get(1))
        .filter(has_digit);
    let mut masked = text.to_owned();
    for secret in real_keys(text).chain(values) {
        let header = secret.as_str().find("KEY-----");
        let shown = header.map_or(4, |at| at + 8);
        let star = |letter: char| if letter.is_whitespace() { letter } else { '*' };
        let stars: String = secret.as_str()[shown..].chars().map(star).collect();
        masked.replace_range(secret.start() + shown..secret.end(), &stars);
    }
    masked
}
