//! The installed skills that a `PATH` leaves out of view, with which those in view are compared.

use std::sync::Arc;

use rayon::prelude::*;

use super::similarity::Features;
use super::{Depth, Entry, Installation, Status, Workspace, discover};
use crate::item::{ItemKind, MAIN_FILE, Skill};
use crate::snapshot::{self, Entries, File, MAX_SCANNED_BYTES, Snapshot};
use crate::sys::fs;

/// Only `SKILL.md` is read, so their statuses and digests mean nothing.
pub fn find(
    workspace: &Workspace,
    is_in_view: impl Fn(&Installation) -> bool + Sync,
) -> Arc<[Entry]> {
    if workspace.roots.starts_with(&workspace.known_roots) || workspace.since.is_some() {
        return Arc::default();
    }
    let installed = discover::search(workspace, &workspace.known_roots).installations;
    let others = installed
        .into_par_iter()
        .filter(|one| one.location.kind == ItemKind::Skill && !is_in_view(one));
    others
        .filter_map(|one| read(workspace, one))
        .collect::<Vec<_>>()
        .into()
}

fn read(workspace: &Workspace, installation: Arc<Installation>) -> Option<Entry> {
    let bytes = fs::read_start(
        &installation.location.path.join(MAIN_FILE),
        MAX_SCANNED_BYTES,
    )
    .ok()?;
    let main = snapshot::Entry::file(File::new(bytes, false));
    let snapshot = Snapshot::new(Entries::from([(MAIN_FILE.to_owned(), main)]));
    let mut scanned = workspace.summarise(&snapshot, &installation, Depth::Digest);
    Arc::make_mut(&mut scanned.summary).features = Features::of(&Skill::parse(&snapshot));
    Some(Entry::new(installation, Status::Baseline, scanned))
}
