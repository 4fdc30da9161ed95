//! Finds the skills in a list of members from an archive or a commit, whose names are untrusted.

use super::{Candidate, checked};
use crate::skill;
use crate::snapshot::{self, Entries, Entry, Snapshot, ancestors, base_name};

pub fn is_pruned(folder_name: &str) -> bool {
    matches!(
        folder_name,
        ".git" | "node_modules" | ".venv" | "site-packages" | "__MACOSX"
    )
}

/// `own_name` names a skill that lies at the very top.
pub fn skills_in(
    members: Vec<(String, Entry)>,
    own_name: Option<String>,
) -> Result<Vec<Candidate>, String> {
    let entries = safe_entries(members)?;
    let holds_main = entries.keys().filter(|path| {
        skill::is_main_file(base_name(path)) && !ancestors(path).map(base_name).any(is_pruned)
    });
    let folders: Vec<&str> = holds_main.map(|path| snapshot::parent(path)).collect();
    let is_outermost = |folder: &&str| {
        folder.is_empty()
            || !ancestors(folder)
                .chain([""])
                .any(|above| folders.contains(&above))
    };
    let mut outermost: Vec<&str> = folders.iter().copied().filter(is_outermost).collect();
    outermost.dedup();
    outermost
        .into_iter()
        .map(|folder| checked(candidate(&entries, folder, &own_name)))
        .collect()
}

fn safe_entries(members: Vec<(String, Entry)>) -> Result<Entries, String> {
    let mut entries = Entries::new();
    for (name, entry) in members {
        let parts: Vec<&str> = name
            .split('/')
            .filter(|part| !matches!(*part, "" | "."))
            .collect();
        let has_drive = name.as_bytes().get(1..3) == Some(b":/");
        if name.starts_with('/')
            || has_drive
            || parts.is_empty()
            || parts.contains(&"..")
            || name.contains('\0')
        {
            return Err(format!("the entry {name} would land outside the skill"));
        }
        if entries.insert(parts.join("/"), entry).is_some() {
            return Err(format!("the entry {name} is there twice"));
        }
    }
    match entries
        .keys()
        .find(|path| ancestors(path).any(|above| entries.contains_key(above)))
    {
        Some(path) => Err(format!(
            "the entry {path} would be written through a link or into a file"
        )),
        None => Ok(entries),
    }
}

fn candidate(all: &Entries, folder: &str, own_name: &Option<String>) -> Candidate {
    let prefix = snapshot::join(folder, "");
    let entries: Entries = all
        .iter()
        .filter_map(|(path, entry)| Some((path.strip_prefix(&prefix)?.to_owned(), entry.clone())))
        .collect();
    let (snapshot, left_out) = without_by_products(entries);
    let folder_name = if folder.is_empty() {
        own_name.clone()
    } else {
        Some(base_name(folder).into())
    };
    Candidate {
        folder_name,
        snapshot,
        is_lone_file: false,
        left_out,
    }
}

/// The snapshot, and the by-products that were left out of it.
fn without_by_products(mut entries: Entries) -> (Snapshot, Vec<String>) {
    let by_product_over = |path: &String| {
        let start = || {
            entries[path]
                .file
                .as_ref()
                .and_then(|file| file.content()?.get(..8))
                .unwrap_or_default()
                .to_vec()
        };
        let is_itself =
            snapshot::is_by_product(path, entries[path].file.is_some(), start, |source| {
                entries.contains_key(source)
            });
        // On a disk that ignores case, `.GIT` is `.git`.
        let is_ours_to_drop =
            |above: &&str| base_name(above).eq_ignore_ascii_case(".git") || *above == "__MACOSX";
        ancestors(path)
            .find(is_ours_to_drop)
            .map(String::from)
            .or(is_itself.then(|| path.clone()))
    };
    let mut left_out: Vec<String> = entries.keys().filter_map(by_product_over).collect();
    left_out.dedup();
    entries.retain(|path, _| !snapshot::is_within_any(path, &left_out));
    (Snapshot::new(entries), left_out)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::File;

    fn members(names: &[&str]) -> Vec<(String, Entry)> {
        let member = |name: &&str| match name.split_once(" -> ") {
            Some((name, target)) => (name.to_owned(), Entry::link(target)),
            None => (name.to_string(), Entry::file(File::new(*b"text", false))),
        };
        names.iter().map(member).collect()
    }

    #[test]
    fn each_outermost_skill_is_a_candidate_without_its_by_products() {
        let names = [
            "./kit/a/SKILL.md",
            "kit/a/inner/SKILL.md",
            "kit/a/.git/config",
            "kit/b/SKILL.md",
            "node_modules/c/SKILL.md",
        ];
        let found = skills_in(members(&names), None).unwrap();
        assert_eq!(
            found
                .iter()
                .map(|one| one.folder_name.as_deref())
                .collect::<Vec<_>>(),
            [Some("a"), Some("b")]
        );
        assert_eq!(
            found[0].snapshot.entries().keys().collect::<Vec<_>>(),
            ["SKILL.md", "inner/SKILL.md"]
        );
        assert_eq!(found[0].left_out, [".git"]);
    }

    #[test]
    fn an_entry_that_could_escape_is_refused_by_name() {
        for extra in [
            &["a/../../stray"][..],
            &["/etc/stray"],
            &["C:/stray"],
            &["a/out -> /tmp", "a/out/stray"],
            &["a/stray", "a/./stray"],
        ] {
            let problem = skills_in(members(&[&["a/SKILL.md"], extra].concat()), None).unwrap_err();
            assert!(problem.contains("stray"), "{problem}");
        }
    }
}
