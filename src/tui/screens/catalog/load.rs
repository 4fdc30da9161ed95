//! Loads one file of one skill, on a worker.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::catalog::{Depth, Entry, Status, Workspace};
use crate::error::Result;
use crate::item::Skill;
use crate::scan::read_first::ReadFirst;
use crate::snapshot::{Digest, Snapshot};

use crate::tui::document::highlight::Highlighter;
use crate::tui::document::{Doc, file};
use crate::tui::theme::Theme;

const CACHE_BYTES: u64 = 32 << 20;
const CACHE_ENTRIES: usize = 16;

/// Which file of which version is wanted, and how. A new key means a new load.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PreviewKey {
    pub id: String,
    pub digest: Option<Digest>,
    /// `None` for the main file.
    pub path: Option<String>,
    pub is_raw: bool,
    pub is_light: bool,
}

/// The content of the skill on screen.
#[derive(Clone)]
pub struct Preview {
    pub entry: Entry,
    pub snapshot: Arc<Snapshot>,
    pub skill: Arc<Skill>,
    /// How each path differs from the trusted version.
    pub changes: Arc<BTreeMap<String, Status>>,
    pub path: String,
    pub is_raw: bool,
    /// `None` until the passages have been ranked.
    pub read_first: Option<Arc<ReadFirst>>,
}

#[derive(Default)]
pub struct PreviewLoader {
    /// The snapshots that were shown last, by id and newest first.
    cache: VecDeque<(String, Arc<Snapshot>)>,
    /// The last ranking, which stays as the reader goes from file to file.
    ranking: Option<(Digest, Arc<ReadFirst>)>,
}

impl PreviewLoader {
    /// A large file is delivered plain at once, and in colour when that is ready. The ranking of the
    /// passages comes last.
    pub fn load(
        &mut self,
        workspace: &Workspace,
        key: &PreviewKey,
        entry: Entry,
        theme: &Theme,
        is_wanted: &dyn Fn() -> bool,
        deliver: impl Fn(Result<(Box<Preview>, Arc<Doc>)>),
    ) {
        let is_scanned = entry.status != Status::Reading;
        let mut preview = match self.preview(workspace, key, entry) {
            Ok(preview) => preview,
            Err(error) => return deliver(Err(error)),
        };
        let (snapshot, path) = (&preview.snapshot, &preview.path);
        let bytes = snapshot.file(path).map_or(0, |file| file.size);
        let mut doc = Arc::default();
        for highlighter in Highlighter::passes(theme, bytes, is_wanted) {
            doc = Arc::new(file::render(
                snapshot,
                &preview.entry.report,
                path,
                preview.is_raw,
                &highlighter,
            ));
            if is_wanted() {
                deliver(Ok((Box::new(preview.clone()), doc.clone())));
            }
        }
        if preview.read_first.is_none() && is_scanned && is_wanted() {
            let first = Arc::new(workspace.book.read_first(
                snapshot,
                &preview.entry.report,
                |_, _| true,
            ));
            self.ranking = Some((snapshot.digest(), first.clone()));
            preview.read_first = Some(first);
            deliver(Ok((Box::new(preview), doc)));
        }
    }

    fn preview(
        &mut self,
        workspace: &Workspace,
        key: &PreviewKey,
        mut entry: Entry,
    ) -> Result<Preview> {
        // The selected skill is read at once, without waiting for the scan to reach it.
        let snapshot = if entry.status == Status::Reading
            && let Some(snapshot) = workspace.read_if_present(entry.location())
        {
            let read = workspace.summarise(&snapshot, &entry.installation, Depth::Digest);
            entry.summary = read.summary;
            Arc::new(snapshot)
        } else {
            self.snapshot(workspace, &entry)?
        };
        let skill = Skill::parse_item(&snapshot, entry.kind());
        let path = key.path.clone().unwrap_or(skill.main_file.clone());
        let ranking = self
            .ranking
            .clone()
            .filter(|(digest, _)| *digest == snapshot.digest());
        Ok(Preview {
            read_first: ranking.map(|(_, first)| first),
            is_raw: key.is_raw || !file::is_safe_to_render(&snapshot, &path),
            changes: Arc::new(changes(workspace, &entry, &snapshot).unwrap_or_default()),
            skill: Arc::new(skill),
            entry,
            snapshot,
            path,
        })
    }

    fn snapshot(&mut self, workspace: &Workspace, entry: &Entry) -> Result<Arc<Snapshot>> {
        let cache = &mut self.cache;
        let cached = cache.iter().position(|(id, snapshot)| {
            *id == entry.id && Some(snapshot.digest()) == entry.digest()
        });
        let snapshot = match cached.and_then(|index| cache.remove(index)) {
            Some((_, snapshot)) => snapshot,
            None => workspace.snapshot_of(entry)?,
        };
        cache.truncate(CACHE_ENTRIES - 1);
        cache.push_front((entry.id.clone(), snapshot.clone()));
        while self.cache.len() > 1 && self.cached_bytes() > CACHE_BYTES {
            self.cache.pop_back();
        }
        Ok(snapshot)
    }

    fn cached_bytes(&self) -> u64 {
        self.cache
            .iter()
            .map(|(_, snapshot)| snapshot.total_bytes())
            .sum()
    }
}

fn changes(
    workspace: &Workspace,
    entry: &Entry,
    snapshot: &Snapshot,
) -> Option<BTreeMap<String, Status>> {
    if !matches!(entry.status, Status::Changed | Status::Proposed) {
        return None;
    }
    let trusted = workspace.store.snapshot(entry.trusted?).ok()?;
    let mut changes = BTreeMap::new();
    for (path, now) in snapshot.entries() {
        match trusted.entries().get(path) {
            None => changes.insert(path.clone(), Status::New),
            Some(before) if before != now => changes.insert(path.clone(), Status::Changed),
            Some(_) => None,
        };
    }
    Some(changes)
}
