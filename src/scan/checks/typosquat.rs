//! Flags package names that are a typo away from a popular one.

use std::collections::HashSet;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::scan::Severity;
use crate::scan::normalise::{Style, normalise};
use crate::scan::source::Source;
use crate::scan::state::Scan;

/// Shorter names are too often a typo away from another real package.
const MIN_LENGTH: usize = 5;

#[derive(Debug, Clone, Copy)]
pub enum Registry {
    Python,
    Node,
    Rust,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Listed {
    popular: String,
    /// Real packages that happen to be close to a popular one.
    neighbours: String,
}

#[derive(Deserialize)]
#[serde(from = "Listed")]
struct Names {
    popular: Vec<String>,
    real: HashSet<String>,
}

impl From<Listed> for Names {
    fn from(listed: Listed) -> Names {
        let each = |list: &str| {
            list.split_whitespace()
                .map(String::from)
                .collect::<Vec<_>>()
        };
        let popular = each(&listed.popular);
        let real = popular
            .iter()
            .cloned()
            .chain(each(&listed.neighbours))
            .collect();
        Names { popular, real }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    python: Names,
    node: Names,
    rust: Names,
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../assets/packages.toml"))
        .expect("the bundled package list is valid")
});

/// `name` is the package's name and nothing else.
pub fn check(scan: &mut Scan, name: &Source, registry: Registry) {
    let names = match registry {
        Registry::Python => &LISTS.python,
        Registry::Node => &LISTS.node,
        Registry::Rust => &LISTS.rust,
    };
    let written = match registry {
        Registry::Node => name.text.to_lowercase(),
        // These registries treat `-`, `_` and `.` as equal.
        Registry::Python | Registry::Rust => name.text.to_lowercase().replace(['_', '.'], "-"),
    };
    if names.real.contains(&written) {
        return;
    }
    if let Some(meant) = names
        .popular
        .iter()
        .find(|popular| imitates(&written, popular))
    {
        // Nobody mistypes the subject of their skill, and the list cannot hold every real package.
        let mut words = (scan.description).split(|c: char| !c.is_alphanumeric() && c != '-');
        let is_subject = words.any(|word| word == written);
        let finding = scan
            .flag_all("typosquat-package", name)
            .detail(format!("{} is not {meant}", name.text));
        match is_subject {
            true => finding
                .severity(Severity::Medium)
                .note(Some("but the description names it".into())),
            false => finding,
        }
        .add();
    }
}

fn imitates(written: &str, popular: &str) -> bool {
    let is_foreign = |byte: &u8| !popular.as_bytes().contains(byte);
    if written.len().abs_diff(popular.len()) > 3
        || popular.len() < 4
        || written.bytes().filter(is_foreign).nth(3).is_some()
    {
        return false;
    }
    // A similar name in the same npm scope has the same owner.
    if written
        .split_once('/')
        .zip(popular.split_once('/'))
        .is_some_and(|(one, other)| one.0 == other.0)
    {
        return false;
    }
    // A version suffix is a convention, as in `urllib3`.
    let without_version = |name: &str| {
        name.trim_end_matches(|c: char| c.is_ascii_digit())
            .to_owned()
    };
    if without_version(written) == without_version(popular) && !written.ends_with(['0', '1']) {
        return false;
    }
    let shares_ends = written.chars().next() == popular.chars().next()
        && written.chars().last() == popular.chars().last();
    let max_typos = match popular.len() >= 9 && shares_ends && !popular.contains(['-', '/']) {
        true => 2,
        false => usize::from(popular.len().min(written.len()) >= MIN_LENGTH),
    };
    // Each typo adds at most one new letter, and counting those is quicker than the edit distance.
    let is_near = written
        .chars()
        .filter(|letter| !popular.contains(*letter))
        .count()
        <= max_typos
        && strsim::damerau_levenshtein(written, popular) <= max_typos;
    is_near || visual_form(written) == visual_form(popular)
}

/// The name with look-alike characters merged, such as `rn` with `m` and `0` with `o`.
fn visual_form(name: &str) -> Vec<u8> {
    let plain = normalise(name, Style::Code).into_bytes();
    let (mut rest, mut letters) = (&plain[..], Vec::with_capacity(plain.len()));
    while let [first, after @ ..] = rest {
        let letter;
        (letter, rest) = match (first, after) {
            (b'r', [b'n', after @ ..]) => (b'm', after),
            (b'v', [b'v', after @ ..]) => (b'w', after),
            (b'1' | b'i', _) => (b'l', after),
            (b'0', _) => (b'o', after),
            (b'5', _) => (b's', after),
            (b'3', _) => (b'e', after),
            _ => (*first, after),
        };
        if !b"-_.".contains(&letter) && letters.last() != Some(&letter) {
            letters.push(letter);
        }
    }
    letters
}
