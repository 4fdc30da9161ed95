//! Helpers for the `/`-separated paths inside a skill.

/// The folders above `path`, outermost first.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn parent(path: &str) -> &str {
    ancestors(path).last().unwrap_or_default()
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.into()
    } else {
        format!("{folder}/{name}")
    }
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn is_within_any(path: &str, folders: &[String]) -> bool {
    folders.iter().any(|folder| is_within(path, folder))
}

/// Whether it is named like the files in which macOS keeps another file's extended attributes.
pub fn is_apple_double(path: &str) -> bool {
    base_name(path).starts_with("._")
}
