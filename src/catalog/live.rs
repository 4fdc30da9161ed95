//! A catalog that follows the disk, reading again only the skills that were touched.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::cross_skill::CrossSkillFindings;
use super::discover::{self, Discovery};
use super::fs_events::{self, FoldersToWatch, FsEvent, Watches};
use super::{Catalog, Depth, Entry, Status, Workspace};
use crate::clients;
use crate::error::Result;
use crate::item::{self, ItemKind};
use crate::sys::git::Checkout;
use crate::sys::{fs, names, platform};

/// One save causes several events. They are handled together once none has come for this long.
const DEBOUNCE: Duration = Duration::from_millis(60);
/// Events that never pause are still handled this often.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Between polls it sleeps at least this many times as long as the last poll took.
const POLL_SLEEP_FACTOR: u32 = 10;
/// Skills read between two reports of progress.
const BATCH_SIZE: usize = 96;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Watching,
    Polling,
    /// Polling, because the system has no watches left.
    OutOfWatches,
}

/// Asks a live catalog to look at the disk again.
#[derive(Clone)]
pub struct Rescan(Sender<FsEvent>);

impl Rescan {
    pub fn request(&self) {
        // Sending fails only once the catalog has been dropped.
        let _ = self.0.send(FsEvent::Overflow);
    }
}

pub struct Live {
    /// Its roots follow the clients' settings.
    pub workspace: Arc<Workspace>,
    pub catalog: Catalog,
    pub mode: Mode,
    watches: Option<Watches>,
    watches_whole_roots: bool,
    signals: Receiver<FsEvent>,
    rescan: Rescan,
    /// Skills to read, by real path.
    dirty: BTreeSet<PathBuf>,
    /// A hash of each skill's file metadata when it was last read.
    stamps: HashMap<PathBuf, u64>,
    /// Where links lead, for the few skills that have any out of their folder.
    destinations: BTreeMap<PathBuf, Vec<PathBuf>>,
    just_read: Vec<usize>,
    cross_skill: CrossSkillFindings,
    poll_interval: Duration,
    /// The stamp of the store and the inboxes.
    other_stamp: u64,
    /// The stamp of the store when the ledger was read.
    store_stamp: u64,
    /// The last attempt to read the ledger failed.
    is_ledger_stale: bool,
}

impl Live {
    /// Finds the skills and returns at once; `step` does the rest.
    pub fn start(workspace: Arc<Workspace>) -> Result<Live> {
        let (sender, signals) = mpsc::channel();
        let rescan = Rescan(sender.clone());
        let watches = (!workspace.config.poll)
            .then(|| Watches::start(move |signal| drop(sender.send(signal))));
        let mode = match &watches {
            Some(Some(_)) => Mode::Watching,
            Some(None) => Mode::OutOfWatches,
            None => Mode::Polling,
        };
        let store_stamp = fs_events::stamp(&workspace.store.watched_paths());
        let catalog = Catalog::discover(&workspace)?;
        let dirty = catalog
            .discovery
            .installations
            .iter()
            .map(|installation| installation.location.path.clone())
            .collect();
        // The first step sets up the watches, and catches up with what happened before them.
        rescan.request();
        Ok(Live {
            workspace,
            catalog,
            mode,
            watches: watches.flatten(),
            watches_whole_roots: platform::WATCHES_WHOLE_ROOTS,
            signals,
            rescan,
            dirty,
            stamps: HashMap::new(),
            destinations: BTreeMap::new(),
            just_read: Vec::new(),
            cross_skill: CrossSkillFindings::default(),
            poll_interval: POLL_INTERVAL,
            other_stamp: 0,
            store_stamp,
            is_ledger_stale: false,
        })
    }

    pub fn rescan(&self) -> Rescan {
        self.rescan.clone()
    }

    pub fn present(&mut self) -> Vec<Entry> {
        let neighbours = self.catalog.neighbours(&self.workspace);
        let Catalog {
            ledger, entries, ..
        } = &mut self.catalog;
        self.cross_skill
            .update(&self.workspace, ledger, entries, &neighbours);
        entries.clone()
    }

    /// The skills that the last step read.
    pub fn just_read(&self) -> impl Iterator<Item = &Entry> {
        (self.just_read.iter()).map(|index| &self.catalog.entries[*index])
    }

    /// How many skills are waiting to be read.
    pub fn backlog(&self) -> usize {
        self.dirty.len()
    }

    /// Does one batch of reading, sleeping first until there is something to do. Returns whether
    /// anything may have changed.
    pub fn step(&mut self) -> Result<bool> {
        self.just_read.clear();
        let signals = self.wait_for_events();
        let started = Instant::now();
        let mut has_changed = self.handle_events(signals)?;
        if self.until_pairing_ends().is_some_and(|left| left.is_zero()) {
            self.read_ledger()?;
            has_changed = true;
        }
        self.poll_interval = POLL_INTERVAL.max(started.elapsed() * POLL_SLEEP_FACTOR);
        let batch: Vec<PathBuf> = std::iter::from_fn(|| self.dirty.pop_first())
            .take(BATCH_SIZE)
            .collect();
        let stamps: Vec<u64> = batch
            .par_iter()
            .map(|path| stamp_of(path, &self.destinations))
            .collect();
        let positions = batch
            .iter()
            .filter_map(|path| self.catalog.position_of(path));
        self.just_read = positions.collect();
        (self.catalog).read_at(&self.workspace, Depth::Findings, &self.just_read, || {});
        self.stamps.extend(batch.into_iter().zip(stamps));
        self.follow_links();
        Ok(has_changed || !self.just_read.is_empty())
    }

    /// A link's target is known only after reading, and may have changed before it is watched.
    fn follow_links(&mut self) {
        let mut is_relinked = false;
        for index in &self.just_read {
            let entry = &self.catalog.entries[*index];
            let now = &entry.summary.destinations;
            let before = self.destinations.remove(entry.path()).unwrap_or_default();
            if !now.is_empty() {
                self.destinations.insert(entry.path().into(), now.clone());
            }
            if *now != before {
                is_relinked = true;
                self.dirty.insert(entry.path().into());
            }
        }
        if is_relinked {
            self.update_watches();
        }
    }

    fn until_pairing_ends(&self) -> Option<Duration> {
        let first = self
            .catalog
            .entries
            .iter()
            .filter_map(|entry| entry.paired_until)
            .min()?;
        Some(Duration::from_secs(
            (first - crate::sys::now()).max(0) as u64
        ))
    }

    fn wait_for_events(&self) -> Vec<FsEvent> {
        let first = match (self.dirty.is_empty(), self.mode) {
            (false, _) => return self.signals.try_iter().collect(),
            (true, Mode::Watching) => match self.until_pairing_ends() {
                Some(left) => self.signals.recv_timeout(left).ok(),
                None => self.signals.recv().ok(),
            },
            (true, _) => {
                let signal = self.signals.recv_timeout(self.poll_interval);
                return vec![signal.unwrap_or(FsEvent::Overflow)];
            }
        };
        let started = Instant::now();
        let mut signals: Vec<FsEvent> = first.into_iter().collect();
        while signals.last() != Some(&FsEvent::Overflow) && started.elapsed() < LONGEST_WAIT {
            let Ok(signal) = self.signals.recv_timeout(DEBOUNCE) else {
                break;
            };
            signals.push(signal);
        }
        signals
    }

    fn handle_events(&mut self, signals: Vec<FsEvent>) -> Result<bool> {
        let mut has_changed = signals.contains(&FsEvent::Exhausted);
        if has_changed {
            self.fall_back_to_polling();
        }
        let lost_events = has_changed || signals.contains(&FsEvent::Overflow);
        let mut touched = BTreeSet::new();
        for signal in signals {
            if let (FsEvent::Gone(path), Some(watches)) = (&signal, &mut self.watches) {
                watches.forget(path);
            }
            if let FsEvent::Gone(path) | FsEvent::Touched(path) = signal {
                touched.insert(path);
            }
        }
        let mut must_search = lost_events;
        for path in &touched {
            self.dirty.extend(self.skills_touched_by(path));
            must_search |= self.may_change_discovery(path);
            has_changed |= path.ends_with("HEAD") || path.ends_with("index");
        }
        if must_search {
            has_changed |= self.search_again();
        }
        if lost_events {
            let stamps = self.stamps.par_iter();
            let moved_on =
                stamps.filter(|(path, stamp)| stamp_of(path, &self.destinations) != **stamp);
            self.dirty
                .par_extend(moved_on.map(|(path, _)| path.clone()));
        }
        if self.is_ledger_stale && (lost_events || !self.dirty.is_empty()) {
            // The error was reported by the first attempt.
            has_changed |= self.read_ledger().is_ok();
        }
        if lost_events || !touched.is_empty() {
            has_changed |= self.notice_other_changes()?;
        }
        Ok(has_changed)
    }

    fn skills_touched_by(&self, path: &Path) -> Vec<PathBuf> {
        let is_in_own_git = |skill: &Path| {
            path.strip_prefix(skill)
                .is_ok_and(|inside| inside.iter().any(|part| part == ".git"))
        };
        let is_in_another_item = |above: &Path| {
            let entry = self.catalog.entry_at(above);
            entry.is_some_and(|entry| {
                path.ancestors()
                    .skip(1)
                    .any(|inner| entry.location().inner.contains(inner))
            })
        };
        let holding = path.ancestors().filter(|above| {
            self.stamps.contains_key(*above) && !is_in_own_git(above) && !is_in_another_item(above)
        });
        let is_near = |to: &PathBuf| path.starts_with(to) || to.starts_with(path);
        let linked = self.destinations.iter();
        let linked = linked.filter(|(_, destinations)| destinations.iter().any(is_near));
        holding
            .map(PathBuf::from)
            .chain(linked.map(|(skill, _)| skill.clone()))
            .collect()
    }

    /// Whether an event at `path` could add, remove or move a skill, or call for another watch.
    fn may_change_discovery(&self, path: &Path) -> bool {
        let discovery = &self.catalog.discovery;
        let leads_to = |known: &BTreeSet<PathBuf>| {
            known
                .range(path.to_owned()..)
                .next()
                .is_some_and(|next| next.starts_with(path))
        };
        let is_searched = path
            .parent()
            .is_some_and(|parent| discovery.folders.contains(parent));
        let is_plain_file = path.symlink_metadata().is_ok_and(|found| found.is_file());
        // It may be a command, a manifest or a config.
        let name = names::file_name(path);
        let may_be_an_item = ItemKind::ALL.iter().any(|kind| kind.fits_file(&name));
        let holder = path
            .parent()
            .and_then(|parent| self.catalog.entry_at(parent));
        let is_in_a_skill = holder.is_some_and(|holder| holder.kind() == ItemKind::Skill);
        let is_a_save = is_plain_file && is_in_a_skill;
        (item::is_main_file(&name) && !is_a_save)
            || (is_searched && (!is_plain_file || may_be_an_item))
            || self.stamps.contains_key(path)
            || leads_to(&discovery.folders)
            || leads_to(&discovery.watched_paths)
            || self
                .other_paths()
                .iter()
                .any(|other| other.starts_with(path))
            || (self.destinations.values().flatten()).any(|to| to.starts_with(path))
    }

    /// Repeats the search until it adds no watch, so that no change between searching and watching
    /// is missed.
    fn search_again(&mut self) -> bool {
        if self
            .watches
            .as_ref()
            .is_some_and(|watches| watches.count() == 0)
        {
            self.update_watches();
        }
        let mut has_changed = false;
        loop {
            if let Some(fresh) = self.workspace.with_fresh_roots() {
                self.workspace = Arc::new(fresh);
            }
            let found = discover::search_view(&self.workspace);
            let before = self.catalog.rediscover(found);
            has_changed |= self.apply_discovery(&before);
            let added = self.update_watches();
            if added.is_empty() {
                return has_changed;
            }
            let is_newly_watched = |skill: &&PathBuf| {
                skill
                    .ancestors()
                    .any(|above| added.get(above) == Some(&true))
            };
            self.dirty
                .extend(self.stamps.keys().filter(is_newly_watched).cloned());
        }
    }

    /// Queues the skills that have arrived, and forgets those that have gone. Returns whether the
    /// discovery differs.
    fn apply_discovery(&mut self, before: &Discovery) -> bool {
        let now = &self.catalog.discovery;
        if before.installations != now.installations {
            for installation in before.installations_not_in(now) {
                let path = &installation.location.path;
                self.stamps.remove(path);
                self.destinations.remove(path);
                self.dirty.remove(path);
            }
            let arrived = now.installations_not_in(before);
            self.dirty
                .extend(arrived.map(|installation| installation.location.path.clone()));
            return true;
        }
        (&before.notes, &before.unreachable, &before.unreviewed)
            != (&now.notes, &now.unreachable, &now.unreviewed)
    }

    /// The watched paths that are not skills.
    fn other_paths(&self) -> Vec<PathBuf> {
        let Workspace { config, store, .. } = &*self.workspace;
        let inboxes = config.inbox.as_slice().iter();

        let mut paths: Vec<PathBuf> = inboxes.map(|inbox| fs::real_path(inbox)).collect();

        paths.extend(store.watched_paths());
        paths.push(store.drafts());
        paths
    }

    fn notice_other_changes(&mut self) -> Result<bool> {
        let stamp = fs_events::stamp(&self.other_paths());
        if std::mem::replace(&mut self.other_stamp, stamp) == stamp {
            return Ok(false);
        }
        let stamp = fs_events::stamp(&self.workspace.store.watched_paths());
        if std::mem::replace(&mut self.store_stamp, stamp) != stamp {
            self.read_ledger()?;
        }
        Ok(true)
    }

    fn read_ledger(&mut self) -> Result<()> {
        let ledger = self.workspace.store.ledger();
        self.is_ledger_stale = ledger.is_err();
        let before = self.catalog.replace_ledger(&self.workspace, ledger?);
        // A skill's state files are compared with the ledger when it is read, so it must be read
        // again.
        let has_state = |entry: &&Entry| {
            let had_state = !before.lineage(&entry.identity.lineage).state.is_empty();
            entry.status != Status::Reading && (had_state || !entry.state.is_empty())
        };
        let with_state = self.catalog.entries.iter().filter(has_state);
        self.dirty
            .extend(with_state.map(|entry| entry.path().into()));
        Ok(())
    }

    fn update_watches(&mut self) -> FoldersToWatch {
        let wanted = if self.watches.is_some() {
            self.folders_to_watch()
        } else {
            FoldersToWatch::new()
        };
        let added = self.watches.as_mut().map(|watches| watches.update(wanted));
        if added == Some(None) {
            self.fall_back_to_polling();
        }
        added.flatten().unwrap_or_default()
    }

    fn fall_back_to_polling(&mut self) {
        (self.watches, self.mode) = (None, Mode::OutOfWatches);
    }

    fn folders_to_watch(&self) -> FoldersToWatch {
        let discovery = &self.catalog.discovery;
        let destinations = self.destinations.values().flatten();
        let whole: Vec<PathBuf> = destinations.cloned().chain(self.other_paths()).collect();
        // Whether an absence is `missing` depends on git's HEAD.
        let checkouts = self
            .workspace
            .roots
            .iter()
            .filter(|root| root.scope != clients::Scope::Plugin)
            .filter_map(|root| Checkout::containing(&root.real));
        let mut wanted: FoldersToWatch = discovery
            .folders
            .iter()
            .cloned()
            .chain(checkouts.map(|checkout| checkout.git_dir))
            .map(|folder| (folder, false))
            .collect();
        for path in discovery.watched_paths.iter().chain(&whole) {
            // The parent reports the path's creation and removal, and the grandparent a rename of
            // the parent.
            let levels = if path.exists() { 2 } else { 1 };
            let folders = path.ancestors().skip(1).filter(|above| above.is_dir());
            for folder in folders.take(levels) {
                wanted.insert(fs::real_path(folder), false);
            }
        }
        let skills = discovery
            .installations
            .iter()
            // A file's folder is watched, since a save may replace the file.
            .filter(|installation| !installation.location.kind.is_file())
            .map(|installation| installation.location.path.clone());
        wanted.extend(
            skills
                .chain(whole.into_iter().filter(|path| path.is_dir()))
                .map(|folder| (folder, true)),
        );
        if self.watches_whole_roots {
            let roots = self
                .workspace
                .roots
                .iter()
                .filter(|root| root.real.is_dir());
            wanted.extend(roots.map(|root| (root.real.clone(), true)));
        }
        wanted
    }
}

fn stamp_of(skill: &PathBuf, destinations: &BTreeMap<PathBuf, Vec<PathBuf>>) -> u64 {
    let linked = destinations.get(skill).into_iter().flatten();
    fs_events::stamp([skill].into_iter().chain(linked))
}

#[cfg(test)]
mod tests;
