//! Package names that are one slip away from a popular one.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::scan::inspection::Inspection;
use crate::scan::normalise::{Style, normalise};
use crate::scan::source::Source;

/// Shorter names have too many honest neighbours.
const MIN_LENGTH: usize = 5;

#[derive(Debug, Clone, Copy)]
pub enum Registry {
    Python,
    Node,
    Rust,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Names {
    popular: String,
    /// Real packages that happen to be close to a popular one.
    neighbours: String,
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
pub fn check(inspection: &mut Inspection, name: &Source, registry: Registry) {
    let names = match registry {
        Registry::Python => &LISTS.python,
        Registry::Node => &LISTS.node,
        Registry::Rust => &LISTS.rust,
    };
    let written = match registry {
        Registry::Node => name.text.to_lowercase(),
        // These registries take `-`, `_` and `.` for the same.
        Registry::Python | Registry::Rust => name.text.to_lowercase().replace(['_', '.'], "-"),
    };
    if names
        .popular
        .split_whitespace()
        .chain(names.neighbours.split_whitespace())
        .any(|known| known == written)
    {
        return;
    }
    if let Some(meant) = names
        .popular
        .split_whitespace()
        .find(|popular| imitates(&written, popular))
    {
        inspection
            .at("typosquat-package", name, name.all())
            .about(format!("{} is not {meant}", name.text))
            .add();
    }
}

fn imitates(written: &str, popular: &str) -> bool {
    let shared = written
        .bytes()
        .filter(|byte| popular.as_bytes().contains(byte))
        .count();
    if written.len().abs_diff(popular.len()) > 3 || popular.len() < 4 || shared + 3 < written.len()
    {
        return false;
    }
    // Inside the owner's own scope, a near name is the owner's.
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
    let distance = strsim::damerau_levenshtein(written, popular);
    let shares_ends = written.chars().next() == popular.chars().next()
        && written.chars().last() == popular.chars().last();
    as_seen(written) == as_seen(popular)
        || (distance == 1 && popular.len() >= MIN_LENGTH && written.len() >= MIN_LENGTH)
        || (distance == 2 && popular.len() >= 9 && shares_ends && !popular.contains(['-', '/']))
}

/// The name as a quick glance takes it in.
fn as_seen(name: &str) -> String {
    let plain = normalise(name, Style::Code)
        .replace("rn", "m")
        .replace("vv", "w")
        .replace(['-', '_', '.'], "");
    let mut letters: Vec<char> = plain
        .replace(['1', 'i'], "l")
        .replace('0', "o")
        .replace('5', "s")
        .replace('3', "e")
        .chars()
        .collect();
    letters.dedup();
    letters.into_iter().collect()
}
