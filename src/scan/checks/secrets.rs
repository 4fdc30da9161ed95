//! Secrets that ship inside a skill, and keeping them out of printed reports.

use std::collections::BTreeSet;

use regex::Regex;

use crate::scan::inspection::Inspection;
use crate::scan::source::Source;
use crate::text::pattern;

/// Keys whose issuers gave them a recognisable form.
fn issued_keys() -> &'static Regex {
    pattern!(
        r"(?x-u)
        (?:AKIA|ASIA)[0-9A-Z]{16}\b
        | gh[pousr]_[0-9A-Za-z]{36,} | github_pat_[0-9A-Za-z_]{50,} | glpat-[0-9A-Za-z_-]{20,}
        | sk-(?:ant-|proj-|or-)[0-9A-Za-z_-]{32,} | sk-[0-9A-Za-z]{40,}
        | [sr]k_live_[0-9A-Za-z]{20,}
        | xox[abprs]-[0-9]{8,}-[0-9A-Za-z-]{20,}
        | AIza[0-9A-Za-z_-]{35}
        | npm_[0-9A-Za-z]{36} | pypi-AgE[0-9A-Za-z_-]{50,} | hf_[0-9A-Za-z]{34}
        | -----BEGIN\ [A-Z\ ]*PRIVATE\ KEY-----(?:(?:\s|\\n)+[0-9A-Za-z+/=]{40,})+"
    )
}

/// Documentation is full of keys of the right form that say they are not real.
fn is_placeholder(key: &str) -> bool {
    let distinct: BTreeSet<char> = key.chars().collect();
    distinct.len() < 12
        || pattern!("(?i-u)example|xxxx|your|placeholder|fake|dummy|redacted|12345678|abcdefg")
            .is_match(key)
}

pub fn check(inspection: &mut Inspection, source: &Source) {
    for key in issued_keys()
        .find_iter(source.text)
        .filter(|key| !is_placeholder(key.as_str()))
    {
        let is_inside_a_word = source.text[..key.start()]
            .ends_with(|before: char| before.is_ascii_alphanumeric() || before == '+');
        if !is_inside_a_word {
            inspection.at("shipped-secret", source, key.range()).add();
        }
    }
}

/// Stars out whatever looks like a secret, except its start. Every offset stays the same,
/// and only single words are touched, so a mask can never hide a sentence.
pub fn mask_secrets(text: &str) -> String {
    let assigned = pattern!(
        r#"(?i-u:bearer |basic |(?:key|token|secret|password|passwd)["']?\s*[:= ]\s*["']?|://[a-z0-9_]+:)(eyJ[0-9A-Za-z_.-]{12,}|[0-9A-Za-z_+=-]{12,})"#
    );
    let has_digit = |value: &regex::Match| {
        value
            .as_str()
            .contains(|character: char| character.is_ascii_digit())
    };
    let values = assigned
        .captures_iter(text)
        .filter_map(|found| found.get(1))
        .filter(has_digit);
    let mut masked = text.to_owned();
    for secret in issued_keys()
        .find_iter(text)
        .filter(|key| !is_placeholder(key.as_str()))
        .chain(values)
    {
        let shown = secret
            .as_str()
            .find("KEY-----")
            .map_or(4, |header| header + 8);
        let stars: String = secret.as_str()[shown..]
            .chars()
            .map(|c| if c.is_whitespace() { c } else { '*' })
            .collect();
        masked.replace_range(secret.start() + shown..secret.end(), &stars);
    }
    masked
}
