//! Reads an item of any kind into its snapshot.

use std::io;

use super::credentials;
use super::location::Location;
use super::read::{Links, Part, read_part};
use super::view::Tree;
use crate::item::{ItemKind, marketplace};
use crate::snapshot::{Entries, Entry, File, MAX_SCANNED_BYTES, Snapshot};
use crate::sys::git::{Checkout, TreeFile};
use crate::sys::names;

/// What is installed at `location`, if anything of its shape is.
pub fn read_if_present(location: &Location) -> Option<Snapshot> {
    let is_there = match location.kind.is_file() {
        true => location.path.exists() && !location.path.is_dir(),
        false => location.path.is_dir(),
    };
    is_there.then(|| read_item(&Tree::on_disk(), location, Links::ReadThrough).ok())?
}

/// It fails only if git cannot supply a commit's files. A config comes whole, with its other settings.
pub fn read_item(tree: &Tree, location: &Location, links: Links) -> io::Result<Snapshot> {
    let is_linked = location.route != location.path && location.kind != ItemKind::Config;
    if location.kind.is_file() && is_linked && credentials::is_store(&location.path) {
        return Ok(withheld(location));
    }
    if location.kind == ItemKind::Config && is_too_large_to_parse(tree, location) {
        let unread = Entry {
            unread: Some("it is larger than the 16 MiB limit".into()),
            ..Entry::default()
        };
        return Ok(Snapshot::new(Entries::from([(
            location.file_name(),
            unread,
        )])));
    }
    let plugin = location.as_plugin();
    let part = Part {
        file_name: location.kind.is_file().then(|| location.file_name()),
        inner: Some(&location.inner),
        has_client_markers: plugin.is_some_and(|plugin| !plugin.installs.is_empty()),
    };
    let mut snapshot = read_part(tree, &location.path, links, part)?;
    // A skill's digest is its folder's, unless its entry adds something to review.
    let is_reviewed = |entry: &&marketplace::Entry| {
        location.kind == ItemKind::Plugin || entry.declares_components()
    };
    let entries: Vec<_> = plugin
        .iter()
        .flat_map(|plugin| &plugin.entries)
        .filter(is_reviewed)
        .collect();
    if !entries.is_empty() {
        let file = File::new(marketplace::entry_file(entries).into_bytes(), false);
        snapshot = snapshot.with(marketplace::ENTRY_FILE, Entry::file(file));
    }
    Ok(snapshot)
}

/// A config that cannot be parsed has no snapshot, so hashing it would be wasted.
fn is_too_large_to_parse(tree: &Tree, location: &Location) -> bool {
    let size = || location.path.metadata().map_or(0, |found| found.len());
    tree.is_on_disk(&location.path) && size() > MAX_SCANNED_BYTES
}

fn withheld(location: &Location) -> Snapshot {
    let link = Entry::link(names::to_text(&location.path));
    let mut snapshot = Snapshot::new(Entries::from([(location.file_name(), link)]));
    snapshot.disk.withheld.push(location.file_name());
    snapshot
}

/// The item's files as a commit has them.
pub fn committed_files(checkout: &Checkout, commit: &str, location: &Location) -> Vec<TreeFile> {
    if !location.kind.is_file() {
        return checkout.files_at(commit, &location.path);
    }
    let mut files = checkout.files_at(commit, location.path.parent().unwrap_or(&location.path));
    files.retain(|file| file.path == names::file_name(&location.path));
    files
        .iter_mut()
        .for_each(|file| file.path = location.file_name());
    files
}
