//! A catalog that follows the disk, reading again only the skills that were touched.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::watch::{self, Signal, Wanted, Watches};
use super::{Catalog, Depth, Workspace, discover, lineage};
use crate::error::Result;
use crate::sys::git::Checkout;
use crate::sys::{fs, names};
use crate::{clients, skill};

/// A save is several events; they are taken together once the disk is quiet this long.
const QUIET: Duration = Duration::from_millis(60);
/// A storm that never lets up is still looked at this often.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Skills read between two reports of progress.
const BATCH: usize = 48;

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
pub struct Nudge(Sender<Signal>);

impl Nudge {
    pub fn look_again(&self) {
        // Nobody listens once the TUI has ended.
        let _ = self.0.send(Signal::Overflow);
    }
}

pub struct Live {
    workspace: Arc<Workspace>,
    pub catalog: Catalog,
    pub mode: Mode,
    watches: Option<Watches>,
    signals: Receiver<Signal>,
    nudge: Nudge,
    /// Skills to read, by real path.
    dirty: BTreeSet<PathBuf>,
    stamps: HashMap<PathBuf, u64>,
    /// The stamp of what is not a skill: the store, the inboxes and the MCP configs.
    other_stamp: u64,
}

impl Live {
    /// Finds the skills and returns at once; `step` does the rest.
    pub fn start(workspace: Arc<Workspace>) -> Result<Live> {
        let (sender, signals) = mpsc::channel();
        let nudge = Nudge(sender.clone());
        let watches = (!workspace.config.poll)
            .then(|| Watches::start(move |signal| drop(sender.send(signal))));
        let mode = match &watches {
            Some(Some(_)) => Mode::Watching,
            Some(None) => Mode::OutOfWatches,
            None => Mode::Polling,
        };
        let catalog = Catalog::discover(&workspace)?;
        let dirty = catalog
            .discovery
            .sites
            .iter()
            .map(|site| site.place.path.clone())
            .collect();
        // The first step sets up the watches, and catches up with what happened before them.
        nudge.look_again();
        Ok(Live {
            workspace,
            catalog,
            mode,
            watches: watches.flatten(),
            signals,
            nudge,
            dirty,
            stamps: HashMap::new(),
            other_stamp: 0,
        })
    }

    pub fn nudge(&self) -> Nudge {
        self.nudge.clone()
    }

    /// How many skills are waiting to be read.
    pub fn backlog(&self) -> usize {
        self.dirty.len()
    }

    /// Does one batch of reading, sleeping first until there is something to do. Returns whether
    /// anything may have changed.
    pub fn step(&mut self) -> Result<bool> {
        let signals = self.gather();
        let has_news = self.take_in(signals)?;
        let batch: HashSet<PathBuf> = std::iter::from_fn(|| self.dirty.pop_first())
            .take(BATCH)
            .collect();
        if batch.is_empty() {
            return Ok(has_news);
        }
        let stamps: Vec<(PathBuf, u64)> = batch
            .iter()
            .map(|path| (path.clone(), self.stamp_of(path)))
            .collect();
        let links_before: Vec<Vec<PathBuf>> = stamps
            .iter()
            .map(|(path, _)| self.destinations(path).to_vec())
            .collect();
        self.catalog.read(
            &self.workspace,
            Depth::Findings,
            |site| batch.contains(&site.place.path),
            || {},
        );
        // A link's target is known only now, and may have changed before it is watched.
        let relinked = stamps
            .iter()
            .zip(links_before)
            .filter(|((path, _), before)| self.destinations(path) != before);
        let relinked: Vec<PathBuf> = relinked.map(|((path, _), _)| path.clone()).collect();
        self.stamps.extend(stamps);
        if !relinked.is_empty() {
            self.update_watches();
            self.dirty.extend(relinked);
        }
        Ok(true)
    }

    fn gather(&self) -> Vec<Signal> {
        let first = match (self.dirty.is_empty(), self.mode) {
            (false, _) => return self.signals.try_iter().collect(),
            (true, Mode::Watching) => self.signals.recv().ok(),
            (true, _) => {
                return vec![
                    self.signals
                        .recv_timeout(POLL_INTERVAL)
                        .unwrap_or(Signal::Overflow),
                ];
            }
        };
        let started = Instant::now();
        let mut signals: Vec<Signal> = first.into_iter().collect();
        while signals.last() != Some(&Signal::Overflow) && started.elapsed() < LONGEST_WAIT {
            let Ok(signal) = self.signals.recv_timeout(QUIET) else {
                break;
            };
            signals.push(signal);
        }
        signals
    }

    fn take_in(&mut self, signals: Vec<Signal>) -> Result<bool> {
        let mut has_news = signals.contains(&Signal::Exhausted);
        if has_news {
            self.fall_back_to_polling();
        }
        let is_blind = has_news || signals.contains(&Signal::Overflow);
        let mut touched = BTreeSet::new();
        for signal in signals {
            if let (Signal::Gone(path), Some(watches)) = (&signal, &mut self.watches) {
                watches.forget(path);
            }
            if let Signal::Gone(path) | Signal::Touched(path) = signal {
                touched.insert(path);
            }
        }
        let mut must_search = is_blind;
        for path in &touched {
            self.dirty.extend(self.skills_touched_by(path));
            must_search |= self.could_move_skills(path);
            has_news |= path.ends_with("HEAD") || path.ends_with("index");
        }
        if must_search {
            has_news |= self.search_again();
        }
        if is_blind {
            let moved_on = self
                .stamps
                .iter()
                .filter(|(path, stamp)| self.stamp_of(path) != **stamp);
            self.dirty
                .extend(moved_on.map(|(path, _)| path.clone()).collect::<Vec<_>>());
        }
        if is_blind || !touched.is_empty() {
            has_news |= self.notice_other_changes()?;
        }
        Ok(has_news)
    }

    fn destinations(&self, skill: &Path) -> &[PathBuf] {
        self.catalog
            .summaries
            .get(skill)
            .map_or(&[], |summary| &summary.destinations)
    }

    fn stamp_of(&self, skill: &PathBuf) -> u64 {
        watch::stamp([skill].into_iter().chain(self.destinations(skill)))
    }

    fn skills_touched_by(&self, path: &Path) -> Vec<PathBuf> {
        let is_in_own_git = |skill: &Path| {
            path.strip_prefix(skill)
                .is_ok_and(|inside| inside.iter().any(|part| part == ".git"))
        };
        let holding = path
            .ancestors()
            .filter(|above| self.stamps.contains_key(*above) && !is_in_own_git(above));
        let linked = self.catalog.summaries.iter().filter(|(_, summary)| {
            summary
                .destinations
                .iter()
                .any(|to| path.starts_with(to) || to.starts_with(path))
        });
        holding
            .map(PathBuf::from)
            .chain(linked.map(|(skill, _)| skill.clone()))
            .collect()
    }

    /// Whether an event at `path` could add, remove or move a skill, or call for another watch.
    fn could_move_skills(&self, path: &Path) -> bool {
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
        let is_plain_file = path.symlink_metadata().is_ok_and(|found| found.is_file())
            && !clients::is_mcp_config_by_name(path);
        skill::is_main_file(&names::file_name(path))
            || (is_searched && !is_plain_file)
            || self.stamps.contains_key(path)
            || leads_to(&discovery.folders)
            || leads_to(&discovery.awaited)
            || self
                .other_paths()
                .iter()
                .any(|other| other.starts_with(path))
            || self
                .catalog
                .summaries
                .values()
                .flat_map(|summary| &summary.destinations)
                .any(|to| to.starts_with(path))
    }

    /// Searches until a search needs no new watch, so nothing can slip in between the two.
    fn search_again(&mut self) -> bool {
        let before = self.catalog.discovery.clone();
        loop {
            self.catalog.discovery = discover::search(&self.workspace, &self.workspace.roots);
            let added = self.update_watches();
            self.dirty.extend(
                added
                    .iter()
                    .filter(|path| self.stamps.contains_key(*path))
                    .cloned(),
            );
            if added.is_empty() {
                break;
            }
        }
        let now = &self.catalog.discovery;
        let known: HashMap<&PathBuf, _> = before
            .sites
            .iter()
            .map(|site| (&site.place.path, site))
            .collect();
        let arrived = now
            .sites
            .iter()
            .filter(|site| known.get(&site.place.path) != Some(site));
        self.dirty
            .extend(arrived.map(|site| site.place.path.clone()));
        let present: HashSet<&PathBuf> = now.sites.iter().map(|site| &site.place.path).collect();
        self.catalog
            .summaries
            .retain(|path, _| present.contains(path));
        self.stamps.retain(|path, _| present.contains(path));
        self.dirty.retain(|path| present.contains(path));
        (
            &before.sites,
            &before.notes,
            &before.unreachable,
            &before.configs,
        ) != (&now.sites, &now.notes, &now.unreachable, &now.configs)
    }

    fn other_paths(&self) -> Vec<PathBuf> {
        let inboxes = self
            .workspace
            .config
            .inbox
            .as_slice()
            .iter()
            .map(|inbox| fs::real_path(inbox));
        let configs = self
            .catalog
            .discovery
            .configs
            .iter()
            .map(|config| config.real.clone());
        inboxes
            .chain(configs)
            .chain([
                self.workspace.store.change_marker(),
                self.workspace.store.drafts(),
            ])
            .collect()
    }

    fn notice_other_changes(&mut self) -> Result<bool> {
        let stamp = watch::stamp(&self.other_paths());
        if std::mem::replace(&mut self.other_stamp, stamp) == stamp {
            return Ok(false);
        }
        let before = std::mem::replace(
            &mut self.catalog.ledger,
            Arc::new(self.workspace.store.ledger()?),
        );
        let now = &self.catalog.ledger;
        // A skill with state is weighed against the ledger when it is read.
        if before.last_id() != now.last_id()
            && before
                .lineages
                .values()
                .chain(now.lineages.values())
                .any(|lineage| !lineage.state.is_empty())
        {
            let has_state = |path: &&PathBuf| {
                let id = lineage::identify(&self.workspace, now, path).lineage;
                !before.lineage(&id).state.is_empty() || !now.lineage(&id).state.is_empty()
            };
            self.dirty
                .extend(self.stamps.keys().filter(has_state).cloned());
        }
        Ok(true)
    }

    fn update_watches(&mut self) -> Vec<PathBuf> {
        let wanted = if self.watches.is_some() {
            self.wanted()
        } else {
            Wanted::new()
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

    fn wanted(&self) -> Wanted {
        let discovery = &self.catalog.discovery;
        let destinations = self
            .catalog
            .summaries
            .values()
            .flat_map(|summary| &summary.destinations);
        let whole: Vec<PathBuf> = destinations.cloned().chain(self.other_paths()).collect();
        // Whether an absence is `missing` depends on git's HEAD.
        let checkouts = self
            .workspace
            .roots
            .iter()
            .filter(|root| root.scope != clients::Scope::Plugin)
            .filter_map(|root| Checkout::containing(&root.real));
        let mut wanted: Wanted = discovery
            .folders
            .iter()
            .cloned()
            .chain(checkouts.map(|checkout| checkout.git_dir))
            .map(|folder| (folder, false))
            .collect();
        for path in discovery.awaited.iter().chain(&whole) {
            // The nearest folder sees the path come and go, and the next sees that folder renamed.
            let levels = if path.exists() { 2 } else { 1 };
            wanted.extend(
                path.ancestors()
                    .skip(1)
                    .filter(|above| above.is_dir())
                    .take(levels)
                    .map(|above| (fs::real_path(above), false)),
            );
        }
        let skills = discovery.sites.iter().map(|site| site.place.path.clone());
        wanted.extend(
            skills
                .chain(whole.into_iter().filter(|path| path.is_dir()))
                .map(|folder| (folder, true)),
        );
        wanted
    }
}

#[cfg(test)]
mod tests;
