//! File systems that take several spellings for one name. That varies by disk and even by folder, so
//! the disk is asked.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::names;

/// How many of a folder's names are tried, since one without letters tells nothing.
const NAMES_TRIED: usize = 4;

/// The same for all the spellings that macOS or Windows takes for one name.
pub fn fold(name: &str) -> String {
    match name.is_ascii() {
        true => name.to_ascii_lowercase(),
        false => name.to_uppercase().to_lowercase().nfc().collect(),
    }
}

pub fn fold_path(path: &Path) -> PathBuf {
    names::to_path(&fold(&names::to_text(path)))
}

/// Whether case is ignored on the way to `path`, which need not exist.
pub fn is_ignored_at(path: &Path) -> bool {
    let Some(folder) = path.ancestors().find(|above| above.is_dir()) else {
        return false;
    };
    let children = folder.read_dir().into_iter().flatten().flatten();
    let mut children = children.take(NAMES_TRIED).map(|child| child.path());
    folder.ancestors().any(has_other_spelling) || children.any(|child| has_other_spelling(&child))
}

fn has_other_spelling(path: &Path) -> bool {
    let name = names::file_name(path);
    let upper = name.to_ascii_uppercase();
    let other = if upper == name {
        name.to_ascii_lowercase()
    } else {
        upper
    };
    // Some file systems give each spelling its own inode number, so times are compared.
    let stamp = |path: &Path| {
        path.metadata()
            .and_then(|found| Ok((found.modified()?, found.len())))
            .ok()
    };
    other != name
        && stamp(&path.with_file_name(names::to_path(&other)))
            .is_some_and(|twin| Some(twin) == stamp(path))
}

/// `path`, with each part that exists spelled as its folder lists it.
pub fn as_listed(path: &Path) -> PathBuf {
    let mut listed = PathBuf::new();
    for part in path {
        let folded = fold_path(part.as_ref());
        let children = listed.read_dir().into_iter().flatten().flatten();
        let names = children.map(|child| child.file_name());
        let mut alike: Vec<_> = names
            .filter(|name| fold_path(name.as_ref()) == folded)
            .collect();
        let is_exact = alike.iter().any(|name| name == part) || !listed.join(part).exists();
        listed.push::<&OsStr>(alike.pop().as_deref().filter(|_| !is_exact).unwrap_or(part));
    }
    listed
}

#[cfg(test)]
mod tests {
    #[test]
    fn case_and_form_fold_alike() {
        assert_eq!(
            super::fold("S\u{212A}ill\u{17F}/CAFE\u{301}"),
            "skills/café"
        );
    }
}
