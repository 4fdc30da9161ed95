//! Reads skills into summaries, and fetches their bytes again when they are wanted.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::discover::Site;
use super::likeness::Traits;
use super::{Entry, Reading, Status, Summary, Workspace, cache, lineage, neighbours};
use crate::clients::{Root, Scope};
use crate::error::{Code, Result};
use crate::scan::{self, Report, Severity};
use crate::skill::{self, Skill};
use crate::snapshot::{self, Entries, File, Keep, Links, Snapshot, archive};
use crate::store::records::Place;
use crate::store::{Cache, Ledger, Lineage};
use crate::sys::{fs, names};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Enough for the status.
    Digest,
    Findings,
}

/// The installed folder at `path`, if there is one.
pub fn read_if_present(path: &Path, keep: Keep) -> Option<Snapshot> {
    path.is_dir()
        .then(|| snapshot::read(path, Links::ReadThrough, keep))
}

impl Workspace {
    pub fn scan(&self, snapshot: &Snapshot, site: &Site) -> Report {
        self.book
            .scan(snapshot, &Skill::parse(snapshot), &site.folder_names())
    }

    pub fn summarise(&self, snapshot: &Snapshot, site: &Site, depth: Depth) -> Reading {
        let skill = Skill::parse(snapshot);
        let folder_name = names::file_name(&site.place.route);
        let scanned = (depth == Depth::Findings).then_some(&skill);
        let report = scanned.map(|skill| self.book.scan(snapshot, skill, &site.folder_names()));
        let name = skill.name(&folder_name);
        let mut summary = Summary {
            description: skill.description().into(),
            when_to_use: skill
                .frontmatter
                .text("when_to_use")
                .unwrap_or_default()
                .into(),
            quirks: skill.quirks(&folder_name),
            traits: scanned
                .map(|skill| Traits::of(&name, skill))
                .unwrap_or_default(),
            project_tie: scanned
                .filter(|_| site.scope == Scope::User)
                .and_then(Skill::project_tie)
                .map(String::from),
            digest: Some(snapshot.digest()),
            cost: skill.cost(&folder_name),
            name,
            ..Summary::default()
        };
        summary.note_surroundings_of(snapshot);
        Reading {
            summary: Arc::new(summary),
            report: Arc::new(report.unwrap_or_default()),
        }
    }

    /// The very snapshot that an entry stands for. If the disk has moved on, this is refused.
    pub fn snapshot_of(&self, entry: &Entry) -> Result<Arc<Snapshot>> {
        let snapshot = match (&entry.offer, entry.status, entry.digest()) {
            (Some(offer), ..) => return Ok(offer.result.clone()),
            (_, _, None) => Snapshot::default(),
            (_, Status::Missing | Status::Disabled, Some(digest)) => {
                self.store.snapshot(digest, Keep::Scannable)?
            }
            (_, Status::Config, _) => config_snapshot(entry.path()),
            _ => snapshot::read(entry.path(), Links::ReadThrough, Keep::Scannable),
        };
        match entry.digest() {
            Some(digest) if digest != snapshot.digest() => Err(Code::Stale.because(format!(
                "{} changed while it was being read; look at it again",
                entry.name()
            ))),
            _ => Ok(Arc::new(snapshot)),
        }
    }
}

/// Reads a skill that has been found.
pub fn entry(
    workspace: &Workspace,
    ledger: &Ledger,
    cache: &Cache,
    found: &Entry,
    depth: Depth,
) -> Entry {
    let site = &found.site;
    let snapshot = snapshot::read(&site.place.path, Links::ReadThrough, Keep::Scannable);
    let identity = lineage::identify(workspace, ledger, &site.place.path);
    let lineage = ledger.lineage(&identity.lineage);
    let has_state = !lineage.state.is_empty() && lineage.level_of(snapshot.digest()).is_none();
    // State is let through only as long as it raises no alarm, so it must be scanned.
    let mut reading = match has_state || depth == Depth::Findings {
        true => cache::reading(workspace, cache, &snapshot, site),
        false => workspace.summarise(&snapshot, site, depth),
    };
    if has_state {
        weigh_state(workspace, lineage, site, &snapshot, &mut reading);
    }
    neighbours::carry_over(&found.report, &mut reading.report);
    found.on_disk_as(reading, identity, ledger)
}

fn weigh_state(
    workspace: &Workspace,
    lineage: &Lineage,
    site: &Site,
    snapshot: &Snapshot,
    reading: &mut Reading,
) {
    let summary = Arc::make_mut(&mut reading.summary);
    let rest = snapshot.without(&lineage.state).digest();
    let stored = |digest| workspace.store.snapshot(digest, Keep::Scannable).ok();
    let same = lineage
        .trusted
        .iter()
        .rev()
        .filter_map(|trusted| stored(trusted.0))
        .find(|trusted| trusted.without(&lineage.state).digest() == rest);
    // Past a limit, the rest of the folder was not seen at all.
    summary.same_but_for_state = same
        .as_ref()
        .map(Snapshot::digest)
        .filter(|_| snapshot.surroundings.limit.is_none());

    let mut alarms: Vec<_> = reading
        .report
        .findings
        .iter()
        .filter(|finding| finding.is_open_threat(Severity::High))
        .collect();
    alarms.retain(|finding| {
        snapshot::is_within_any(archive::outermost(&finding.file), &lineage.state)
            && !lineage.accepted.contains_key(&finding.id)
    });
    // Some clients load a SKILL.md at any depth, so that is never mere state.
    let is_instructions = |path: &String| {
        skill::is_main_file(snapshot::base_name(path))
            && snapshot::is_within_any(path, &lineage.state)
    };
    let nested: Vec<_> = snapshot
        .entries()
        .iter()
        .filter(|(path, _)| is_instructions(path))
        .collect();
    if alarms.is_empty() && nested.is_empty() {
        return;
    }
    let trusted = same
        .or_else(|| stored(lineage.latest()?))
        .unwrap_or_default();
    let known: HashSet<String> = workspace
        .scan(&trusted, site)
        .findings
        .into_iter()
        .map(|finding| finding.id)
        .collect();
    let fresh = alarms
        .iter()
        .filter(|finding| !known.contains(&finding.id))
        .map(|finding| archive::outermost(&finding.file).to_owned());
    let changed = nested
        .into_iter()
        .filter(|(path, entry)| trusted.entries().get(*path) != Some(entry))
        .map(|(path, _)| path.clone());
    summary.alarming_state = fresh
        .chain(changed)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
}

fn config_snapshot(path: &Path) -> Snapshot {
    let entry = match fs::read_start(path, snapshot::MAX_SCANNED_BYTES + 1) {
        Ok(bytes) => snapshot::Entry::file(File::new(bytes, false)),
        Err(cause) => snapshot::Entry {
            unread: Some(cause.kind().to_string()),
            ..snapshot::Entry::default()
        },
    };
    Snapshot::new(Entries::from([(names::file_name(path), entry)]))
}

/// A client's settings file is listed only if it registers a server, or cannot be understood.
pub fn mcp_config(workspace: &Workspace, ledger: &Ledger, config: &Root) -> Option<Entry> {
    let name = names::file_name(&config.path);
    let snapshot = config_snapshot(&config.path);
    let servers = snapshot
        .file(&name)
        .and_then(|file| scan::mcp_server_names(&name, file));
    if servers.as_ref().is_some_and(Vec::is_empty) && config.scope != Scope::Folder {
        return None;
    }
    let summary = Summary {
        name: workspace.env.shorten(&config.path),
        description: servers.map_or("This MCP config cannot be read.".into(), |servers| {
            format!("MCP servers: {}", servers.join(", "))
        }),
        digest: Some(snapshot.digest()),
        ..Summary::default()
    };
    let reading = Reading {
        summary: Arc::new(summary),
        report: Arc::new(workspace.book.scan_mcp_config(&name, snapshot.file(&name))),
    };
    let place = Place {
        path: config.path.clone(),
        route: config.path.clone(),
        ..Place::default()
    };
    let site = Site {
        place,
        scope: config.scope,
        group: Default::default(),
        clients: config.clients.iter().copied().collect(),
        is_loaded_here: true,
        ways: Box::default(),
    };
    Some(Entry::new(site, Status::Config, reading).against(workspace, ledger))
}
