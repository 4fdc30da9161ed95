//! Finds and reads the skills or plugins in a proposed folder, archive or commit. No link is followed.

use std::path::Path;

use crate::clients::Root;
use crate::item::origin::Origin;
use crate::item::{self, ItemKind, MAIN_FILE};
use crate::snapshot::{Entries, Entry, Snapshot, ancestors, base_name, is_apple_double};
use crate::sys::git::Checkout;
use crate::sys::{names, windows_rules};
use crate::text::pattern;
use crate::tree::{self, Finder, Links, Location, Routes, Skipped, Tree};

/// The folder of metadata that macOS adds to a zip.
const MACOS_ZIP_DATA: &str = "__MACOSX";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    Skills,
    /// Each plugin's own item and its skills.
    Plugins,
}

/// One item that a source holds.
#[derive(Debug, Clone, Default)]
pub struct Candidate {
    /// The name of the folder it came in, if it came in one.
    pub folder_name: Option<String>,
    pub snapshot: Snapshot,
    /// Where it is in the source.
    pub location: Location,
    /// Only a `SKILL.md`, which says nothing about the skill's other files.
    pub is_lone_file: bool,
    /// By-products, which are never installed.
    pub left_out: Vec<String>,
    /// Its path from the top of the source.
    pub folder: String,
    /// Their content is not in the source.
    pub submodules: Vec<String>,
    pub origin: Option<Origin>,
}

pub fn in_folder(top: &Path, wanted: Wanted) -> Result<Vec<Candidate>, String> {
    let root = Root::folder(top.into());
    let own_name = names::file_name(&root.real);
    let found = in_tree(&Tree::on_disk(), root, Some(own_name), wanted)?;
    let omitted = Checkout::containing(top)
        .map(|checkout| checkout.omitted_paths())
        .unwrap_or_default();
    let with_submodules = |mut candidate: Candidate| {
        let inside = omitted
            .iter()
            .filter_map(|path| path.strip_prefix(&candidate.location.path).ok());
        candidate.submodules = inside.map(names::to_text).collect();
        candidate
    };
    found
        .into_iter()
        .map(with_submodules)
        .map(checked)
        .collect()
}

/// The skills among an archive's or a commit's files, whose paths are untrusted. `own_name` is the
/// folder name for a skill at the top level.
pub fn in_members(
    members: Vec<(String, Entry)>,
    own_name: Option<String>,
    wanted: Wanted,
) -> Result<Vec<Candidate>, String> {
    // A plugin with no name of its own is called after its folder.
    let folder = own_name
        .as_deref()
        .filter(|name| pattern!(r"^\w[\w.-]*$").is_match(name));
    let top = &Path::new("/members").join(folder.unwrap_or("plugin"));
    let tree = Tree::of_entries(top, safe_entries(members)?);
    let found = in_tree(&tree, Root::folder(top.into()), own_name, wanted)?;
    let cleaned = found.into_iter().map(without_packaging);
    cleaned.map(checked).collect()
}

fn in_tree(
    tree: &Tree,
    root: Root,
    own_name: Option<String>,
    wanted: Wanted,
) -> Result<Vec<Candidate>, String> {
    let finder = Finder::new(tree, Routes::Direct);
    let finder = finder.excluding(|route, _, _| route.ends_with(MACOS_ZIP_DATA));
    let found = finder.search(std::slice::from_ref(&root));
    let mut skipped = found.skipped.iter();
    let is_harmless = |why| {
        matches!(
            why,
            Skipped::Dependencies | Skipped::OtherDependencies | Skipped::OtherFile
        )
    };
    if let Some((path, why)) = skipped.find(|(_, why)| !is_harmless(*why)) {
        return Err(format!("{} {why}", path.display()));
    }
    let mut outermost: Vec<Location> = found.items.into_values().collect();
    outermost.retain(|location| match wanted {
        Wanted::Skills => location.kind == ItemKind::Skill,
        Wanted::Plugins => location.plugin.is_some(),
    });
    // A skill inside another is part of it.
    outermost.dedup_by(|inner, outer| {
        outer.kind == ItemKind::Skill && inner.path.starts_with(&outer.path)
    });
    let read = |mut location: Location| {
        // Its marketplace's entry is not installed with a skill.
        if wanted == Wanted::Skills && location.as_plugin().is_some() {
            location.plugin = None;
        }
        if let Err(cause) = tree.children(&location.path, 0) {
            let why = Skipped::Unreadable(cause.kind());
            return Err(format!("{} {why}", location.route.display()));
        }
        let snapshot = tree::read_item(tree, &location, Links::NeverFollow);
        let snapshot = snapshot.map_err(|cause| cause.to_string())?;
        Ok(Candidate {
            folder_name: match location.route == root.path {
                true => own_name.clone(),
                false => Some(names::file_name(&location.path)),
            },
            left_out: snapshot.disk.by_products.clone(),
            folder: location
                .route
                .strip_prefix(&root.path)
                .map(names::to_text)
                .unwrap_or_default(),
            snapshot,
            location,
            ..Candidate::default()
        })
    };
    outermost.into_iter().map(read).collect()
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
        windows_rules::check_name(&parts.join("/"))?;
        if entries.insert(parts.join("/"), entry).is_some() {
            return Err(format!("the entry {name} is there twice"));
        }
    }
    let is_below_an_entry = |path: &&String| ancestors(path).any(|up| entries.contains_key(up));
    match entries.keys().find(is_below_an_entry) {
        Some(path) => Err(format!(
            "the entry {path} would be written through a link or into a file"
        )),
        None => Ok(entries),
    }
}

/// Drops what macOS adds to a zip, and `.GIT`, which is `.git` on a disk that ignores case.
fn without_packaging(mut candidate: Candidate) -> Candidate {
    let is_packaging =
        |folder: &&str| base_name(folder).eq_ignore_ascii_case(".git") || *folder == MACOS_ZIP_DATA;
    let paths = candidate.snapshot.entries().keys();
    let folders = paths.filter_map(|path| ancestors(path).find(is_packaging));
    candidate.left_out.extend(folders.map(String::from));
    candidate.left_out.sort();
    candidate.left_out.dedup();
    let limit = candidate.snapshot.disk.limit.take();
    candidate.snapshot = candidate.snapshot.without(&candidate.left_out);
    candidate.snapshot.disk.limit = limit;
    candidate
}

/// Drops the `._` files in which macOS packs each file's extended attributes.
pub fn without_apple_doubles(mut candidate: Candidate) -> Candidate {
    let paths = candidate.snapshot.entries().keys();
    let doubles: Vec<String> = paths
        .filter(|path| is_apple_double(path))
        .cloned()
        .collect();
    candidate.snapshot = candidate.snapshot.without(&doubles);
    candidate.left_out.extend(doubles);
    candidate
}

/// Refuses a skill that could not be read completely.
fn checked(candidate: Candidate) -> Result<Candidate, String> {
    if let Some(problem) = candidate.snapshot.why_incomplete() {
        return Err(problem);
    }
    match item::Skill::parse(&candidate.snapshot).unreadable {
        Some(cause) if candidate.location.kind == ItemKind::Skill => {
            Err(format!("{MAIN_FILE}: {cause}"))
        }
        _ => Ok(candidate),
    }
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
            "__MACOSX/d/SKILL.md",
        ];
        let found = in_members(members(&names), None, Wanted::Skills).unwrap();
        let folders = found.iter().map(|one| one.folder_name.as_deref());
        assert_eq!(Vec::from_iter(folders), [Some("a"), Some("b")]);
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
            let problem = in_members(
                members(&[&["a/SKILL.md"], extra].concat()),
                None,
                Wanted::Skills,
            )
            .unwrap_err();
            assert!(problem.contains("stray"), "{problem}");
        }
    }
}
