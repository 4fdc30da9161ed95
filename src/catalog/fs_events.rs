//! File-system watches, and the metadata stamps that are compared when polling.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use notify::event::ModifyKind;
use notify::{ErrorKind, EventKind, EventKindMask, PathOp, RecommendedWatcher, Watcher};
use walkdir::WalkDir;

use crate::sys::platform;

/// What the operating system reported.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FsEvent {
    Touched(PathBuf),
    /// Removed or renamed, which also ends any watch on it.
    Gone(PathBuf),
    /// Events were lost.
    Overflow,
    /// The system's limit on watches was reached.
    Exhausted,
}

/// Folders to watch, and whether to watch below each.
pub type FoldersToWatch = BTreeMap<PathBuf, bool>;

pub struct Watches {
    watcher: RecommendedWatcher,
    held: FoldersToWatch,
}

fn is_watch_limit_error(error: &notify::Error) -> bool {
    matches!(error.kind, ErrorKind::MaxFilesWatch)
}

fn translate_event(event: notify::Result<notify::Event>) -> Vec<FsEvent> {
    match event {
        Err(error) if is_watch_limit_error(&error) => vec![FsEvent::Exhausted],
        Ok(event) if !event.need_rescan() => {
            let is_gone = matches!(
                event.kind,
                EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
            );
            let signal = if is_gone {
                FsEvent::Gone
            } else {
                FsEvent::Touched
            };
            event.paths.into_iter().map(signal).collect()
        }
        _ => vec![FsEvent::Overflow],
    }
}

impl Watches {
    pub fn start(report: impl Fn(FsEvent) + Send + 'static) -> Option<Watches> {
        platform::make_room_for_watches();
        // Opens and reads are masked, or reading a skill would ask for it to be read again.
        let config = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE)
            .with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(
            move |event| translate_event(event).into_iter().for_each(&report),
            config,
        )
        .ok()?;
        Some(Watches {
            watcher,
            held: FoldersToWatch::new(),
        })
    }

    /// Drops the watches at and below `path`, so that a folder made anew there is watched anew.
    pub fn forget(&mut self, path: &Path) {
        let below = self
            .held
            .range(path.to_owned()..)
            .map(|(held, _)| held)
            .take_while(|held| held.starts_with(path));
        self.release(below.cloned().collect());
    }

    /// Together, since on macOS each call restarts the stream of events.
    fn release(&mut self, paths: Vec<PathBuf>) {
        let mut pending: Vec<PathOp> = paths.iter().map(PathOp::unwatch).collect();
        while !pending.is_empty() {
            // One fails if the system has ended the watch by itself.
            let failure = self.watcher.update_paths(pending).err();
            pending = failure
                .filter(|failure| failure.origin.is_some())
                .map_or(Vec::new(), |failure| failure.remaining);
        }
        for path in paths {
            self.held.remove(&path);
        }
    }

    /// Returns the folders that are newly watched, or `None` if the system has no watches left.
    pub fn update(&mut self, mut wanted: FoldersToWatch) -> Option<FoldersToWatch> {
        let deep: FoldersToWatch = wanted
            .iter()
            .filter(|(_, is_deep)| **is_deep)
            .map(|(path, _)| (path.clone(), true))
            .collect();
        wanted.retain(|path, _| {
            !path
                .ancestors()
                .skip(1)
                .any(|above| deep.contains_key(above))
        });
        let stale: Vec<PathBuf> = self
            .held
            .iter()
            .filter(|(path, is_deep)| wanted.get(*path) != Some(is_deep))
            .map(|(path, _)| path.clone())
            .collect();
        self.release(stale);

        wanted.retain(|path, _| !self.held.contains_key(path));
        let watch = |(path, is_deep): (&PathBuf, &bool)| match is_deep {
            true => PathOp::watch_recursive(path),
            false => PathOp::watch_non_recursive(path),
        };
        // Together, since each call waits for the watcher's thread.
        let mut pending: Vec<PathOp> = wanted.iter().map(watch).collect();
        while let Err(failure) = self.watcher.update_paths(pending) {
            if is_watch_limit_error(&failure.source) {
                return None;
            }
            // It went away or cannot be read; its parent's watch says when that changes.
            wanted.remove(failure.origin?.as_path());
            pending = failure.remaining;
        }
        self.held.extend(wanted.clone());
        Some(wanted)
    }

    pub fn count(&self) -> usize {
        self.held.len()
    }
}

/// Changes whenever anything at or below `paths` does. It reads no content, so it is what polling
/// and recovery from lost events compare.
pub fn stamp<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for top in paths {
        let walk = WalkDir::new(top)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git");
        for entry in walk.flatten().take(crate::snapshot::MAX_FILES) {
            let Ok(found) = entry.path().symlink_metadata() else {
                continue;
            };
            (entry.path(), platform::change_signature(&found)).hash(&mut hasher);
        }
    }
    hasher.finish()
}

#[cfg(test)]
mod tests {
    use notify::event::Flag;

    use super::*;

    #[test]
    fn lost_events_and_exhaustion_are_reported() {
        let overflow = notify::Event::new(EventKind::Other).set_flag(Flag::Rescan);
        assert_eq!(translate_event(Ok(overflow)), [FsEvent::Overflow]);
        assert_eq!(
            translate_event(Err(notify::Error::generic("anything else"))),
            [FsEvent::Overflow]
        );
        assert_eq!(
            translate_event(Err(notify::Error::new(ErrorKind::MaxFilesWatch))),
            [FsEvent::Exhausted]
        );
    }
}
