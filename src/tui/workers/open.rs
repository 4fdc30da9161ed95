//! Loads one file of one skill for the viewer.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::Report;
use crate::catalog::{Depth, Entry, Status, Workspace};
use crate::error::Result;
use crate::item::Skill;
use crate::snapshot::Snapshot;
use crate::tree::read_if_present;
use crate::tui::doc::highlight::Highlighter;
use crate::tui::doc::source;
use crate::tui::event::Event;
use crate::tui::state::browser::{FileKey, Preview};
use crate::tui::theme::Theme;

const CACHE_BYTES: u64 = 32 << 20;
const CACHE_ENTRIES: usize = 16;
/// A larger file is shown plain at once, and in colour when that is ready.
pub const QUICK_TO_COLOUR: u64 = 4 << 10;

/// The snapshots that were shown last, newest first.
#[derive(Default)]
pub struct Cache(VecDeque<(String, Arc<Snapshot>)>);

impl Cache {
    fn get(&mut self, workspace: &Workspace, entry: &Entry) -> Result<Arc<Snapshot>> {
        let known = self.0.iter().position(|(id, snapshot)| {
            *id == entry.id && Some(snapshot.digest()) == entry.digest()
        });
        let snapshot = match known.and_then(|index| self.0.remove(index)) {
            Some((_, snapshot)) => snapshot,
            None => workspace.snapshot_of(entry)?,
        };
        self.0.push_front((entry.id.clone(), snapshot.clone()));
        while self.0.len() > CACHE_ENTRIES
            || (self.0.len() > 1
                && self
                    .0
                    .iter()
                    .map(|cached| cached.1.total_bytes())
                    .sum::<u64>()
                    > CACHE_BYTES)
        {
            self.0.pop_back();
        }
        Ok(snapshot)
    }
}

pub fn open(
    workspace: &Workspace,
    cache: &mut Cache,
    key: &FileKey,
    entry: &Entry,
    theme: &Theme,
    is_wanted: &dyn Fn() -> bool,
    report: &Report,
) {
    let preview = match preview(workspace, cache, key, entry) {
        Ok(preview) => preview,
        Err(error) => return report(Event::Opened(key.clone(), Err(error))),
    };
    let is_slow = preview
        .snapshot
        .file(&preview.path)
        .is_some_and(|file| file.size > QUICK_TO_COLOUR);
    for highlighter in is_slow
        .then(|| Highlighter::off(theme))
        .into_iter()
        .chain([Highlighter::new(theme, is_wanted)])
    {
        let doc = source::of_file(
            &preview.snapshot,
            &preview.path,
            preview.is_raw,
            &highlighter,
        );
        if is_wanted() {
            report(Event::Opened(
                key.clone(),
                Ok((Box::new(preview.clone()), Arc::new(doc))),
            ));
        }
    }
}

fn preview(
    workspace: &Workspace,
    cache: &mut Cache,
    key: &FileKey,
    entry: &Entry,
) -> Result<Preview> {
    let mut entry = entry.clone();
    // The selection need not wait its turn among a thousand skills.
    let unread = (entry.status == Status::Reading)
        .then(|| read_if_present(entry.path()))
        .flatten();
    let snapshot = match unread {
        Some(snapshot) => {
            entry.summary = workspace
                .summarise(&snapshot, &entry.installation, Depth::Digest)
                .summary;
            Arc::new(snapshot)
        }
        None => cache.get(workspace, &entry)?,
    };
    let skill = Skill::parse(&snapshot);
    let main_file = snapshot
        .entries()
        .keys()
        .next()
        .filter(|_| entry.status == Status::Config)
        .unwrap_or(&skill.main_file);
    let path = key.path.clone().unwrap_or_else(|| main_file.clone());

    let trusted = entry
        .trusted
        .filter(|_| matches!(entry.status, Status::Changed | Status::Proposed));
    let mut changes = BTreeMap::new();
    if let Some(trusted) = trusted.and_then(|digest| workspace.store.snapshot(digest).ok()) {
        let differing = snapshot
            .entries()
            .iter()
            .filter(|(path, now)| trusted.entries().get(*path) != Some(now));
        changes.extend(differing.map(|(path, _)| {
            (
                path.clone(),
                if trusted.entries().contains_key(path) {
                    Status::Changed
                } else {
                    Status::New
                },
            )
        }));
    }
    Ok(Preview {
        is_raw: key.is_raw || !source::is_fit_to_render(&snapshot, &path),
        entry,
        snapshot,
        skill: Arc::new(skill),
        changes: Arc::new(changes),
        path,
    })
}
