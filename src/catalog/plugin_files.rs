//! A skill that runs its plugin's scripts can do what they can.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Installation, ScanResult, Workspace};
use crate::item::{ItemKind, plugin};
use crate::scan::{Capability, Evidence};
use crate::snapshot::{Entries, Entry, File, MAX_SCANNED_BYTES, Snapshot};
use crate::sys::{fs, names};
use crate::tree::Location;

/// Each is scanned once more for every skill that names it.
const MAX_FILES: usize = 32;

/// The paths, from the top of its plugin, that a skill names outside its own folder.
pub fn named_in(snapshot: &Snapshot, location: &Location) -> Vec<String> {
    let Some(own) = location.path_in_plugin().filter(|own| !own.is_empty()) else {
        return Vec::new();
    };
    let mut paths = BTreeSet::new();
    let contents = snapshot.files().filter_map(|(_, file)| file.scannable());
    for text in contents.filter_map(|bytes| str::from_utf8(bytes).ok()) {
        paths.extend(plugin::references(text).map(String::from));
    }
    paths.retain(|path| !crate::snapshot::is_within(path, &own));
    paths.into_iter().take(MAX_FILES).collect()
}

/// Adds those files' capabilities. Their findings stay with the plugin, so that each counts once.
pub fn inherit(workspace: &Workspace, installation: &Installation, scanned: &mut ScanResult) {
    let plugin = installation.location.plugin.as_ref();
    let Some(plugin) = plugin.filter(|_| !scanned.summary.plugin_files.is_empty()) else {
        return;
    };
    let summary = Arc::make_mut(&mut scanned.summary);
    let mut entries = Entries::new();
    for path in &summary.plugin_files {
        let real = fs::real_path(&plugin.path.join(names::to_path(path)));
        if real.starts_with(&plugin.path) && !real.is_dir() {
            let bytes = fs::read_start(&real, MAX_SCANNED_BYTES).ok();
            entries.extend(bytes.map(|bytes| (path.clone(), Entry::file(File::new(bytes, false)))));
            // So that the skill is read again when the file changes.
            summary.destinations.push(real);
        }
    }
    summary
        .plugin_files
        .retain(|path| entries.contains_key(path));
    let mut theirs = workspace
        .book
        .scan_other(&Snapshot::new(entries), ItemKind::Plugin);
    // The skill's call does not make a hook or a program run unasked.
    theirs.capabilities.unasked = Default::default();
    theirs
        .evidence
        .retain(|one| one.kind != Capability::Unasked);
    let depth = installation
        .location
        .path_in_plugin()
        .unwrap_or_default()
        .split('/')
        .count();
    let from_skill = |one: Evidence| Evidence {
        file: ("../".repeat(depth) + &one.file).into(),
        ..one
    };
    let report = Arc::make_mut(&mut scanned.report);
    report.capabilities.add(&theirs.capabilities);
    report
        .evidence
        .extend(theirs.evidence.into_iter().map(from_skill));
    report.sort();
}
