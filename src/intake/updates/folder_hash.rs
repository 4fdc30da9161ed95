//! How `npx skills` hashes and copies a skill's folder.

use sha2::{Digest, Sha256};

use crate::snapshot::{self, Hash, Snapshot};

/// The ASCII signs in the order of JavaScript's `localeCompare`, which has them before the digits.
const SIGNS: &str = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/// The SHA-256 of each path and its content. For a name that is not ASCII the order may differ from
/// the installer's, which then only installs the same version again.
pub fn of(skill: &Snapshot) -> String {
    let is_hashed = |path: &str| {
        !path.split('/').any(|part| part == "node_modules") && skill.entries()[path].link.is_none()
    };
    let mut files: Vec<_> = skill.files().filter(|(path, _)| is_hashed(path)).collect();
    files.sort_by_cached_key(|(path, _)| collation_key(path));
    let mut hash = Sha256::new();
    for (path, file) in files {
        hash.update(path);
        hash.update(file.content().unwrap_or_default());
    }
    Hash(hash.finalize().into()).to_string()
}

/// Letter case only breaks a tie, and then the lower comes first.
fn collation_key(path: &str) -> (Vec<usize>, Vec<bool>) {
    let rank = |sign: char| {
        SIGNS
            .find(sign)
            .unwrap_or(SIGNS.len() + sign.to_ascii_lowercase() as usize)
    };
    (
        path.chars().map(rank).collect(),
        path.chars().map(char::is_uppercase).collect(),
    )
}

pub fn as_copied(skill: &Snapshot) -> Snapshot {
    let paths = skill.entries().keys();
    let dropped = paths.filter(|path| snapshot::base_name(path) == "metadata.json");
    skill.without(&dropped.cloned().collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn paths_sort_as_in_javascript() {
        let sorted = [
            "_a",
            "a_b",
            "a-b",
            "a.b",
            "a/b",
            "a1",
            "ab",
            "aB",
            "Ab",
            "scripts/x",
            "SKILL.md",
        ];
        assert!(sorted.is_sorted_by_key(|path| super::collation_key(path)));
    }
}
