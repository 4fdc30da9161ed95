//! Parses and scans a snapshot as the kind of item that it is.

use std::sync::Arc;

use super::similarity::Features;
use super::{Depth, Entry, Installation, ScanResult, Summary, Workspace, configs, plugin_files};
use crate::clients::Scope;
use crate::item::data::members;
use crate::item::plugin::Manifests;
use crate::item::prompt::Prompt;
use crate::item::quirks::Quirk;
use crate::item::{Cost, ItemKind, Skill, config, estimate_tokens, examples, origin};
use crate::scan::read_first::ReadFirst;
use crate::scan::{Finding, Report};
use crate::snapshot::Snapshot;
use crate::text::human;
use crate::tree::Location;

const MAX_LEVELS_TO_PROJECT: usize = 5;

impl Workspace {
    pub fn scan(&self, snapshot: &Snapshot, installation: &Installation) -> Report {
        let scanned = self.summarise(snapshot, installation, Depth::Findings);
        Arc::unwrap_or_clone(scanned.report)
    }

    /// The passages of a whole item that deserve reading first. It reads the files again, since
    /// ranking them is too slow to be part of every scan.
    pub fn read_first(&self, entry: &Entry) -> ReadFirst {
        let snapshot = self.snapshot_of(entry).unwrap_or_default();
        self.book.read_first(&snapshot, &entry.report, |_, _| true)
    }

    pub fn summarise(
        &self,
        snapshot: &Snapshot,
        installation: &Installation,
        depth: Depth,
    ) -> ScanResult {
        let mut scanned = self.summarise_alone(snapshot, installation, depth);
        if depth == Depth::Findings {
            add_surroundings(self, installation, &mut scanned);
        }
        scanned
    }

    /// What depends on no file outside the snapshot, and so can be cached.
    pub(super) fn summarise_alone(
        &self,
        snapshot: &Snapshot,
        installation: &Installation,
        depth: Depth,
    ) -> ScanResult {
        let kind = installation.location.kind;
        let main = Skill::parse_item(snapshot, kind);
        let mut summary = match kind {
            ItemKind::Skill | ItemKind::FileSkill => of_skill(snapshot, &main, installation, depth),
            ItemKind::Plugin => {
                let manifests = Manifests::of(snapshot);
                of_prompts(
                    manifests.text("description").unwrap_or_default(),
                    manifests.prompts(snapshot),
                )
            }
            ItemKind::Command | ItemKind::Agent => {
                let prompt = Prompt::parse(kind, &main.main_file, &main.text);
                of_prompts(prompt.description.clone(), vec![prompt])
            }
            ItemKind::Config => of_config(snapshot, &main.main_file),
        };
        summary.name = match kind {
            ItemKind::Config => self.env.shorten(&installation.location.route),
            _ => name_of(&installation.location, &main),
        };
        summary.digest = Some(snapshot.digest());
        summary.note_disk_details(snapshot);
        if depth == Depth::Findings {
            let texts = snapshot.files().filter_map(|(_, file)| file.text());
            summary.lines = texts.map(|text| text.lines().count()).sum();
        }
        let report = match kind {
            _ if depth == Depth::Digest => Report::default(),
            ItemKind::Skill => self
                .book
                .scan(snapshot, &main, &installation.folder_names()),
            ItemKind::Config => configs::scan(self, snapshot),
            _ => self.book.scan_other(snapshot, kind),
        };
        ScanResult {
            summary: Arc::new(summary),
            report: Arc::new(report),
        }
    }
}

/// What depends on files outside the snapshot.
pub(super) fn add_surroundings(
    workspace: &Workspace,
    installation: &Installation,
    scanned: &mut ScanResult,
) {
    plugin_files::inherit(workspace, installation, scanned);
    // A project's or a plugin's skill may well run that one's scripts.
    let is_found_above = |finding: &Finding| {
        let script = finding.message.rsplit(": ").next().unwrap_or_default();
        let mut above = installation
            .location
            .route
            .ancestors()
            .take(MAX_LEVELS_TO_PROJECT);
        finding.rule == "script-missing" && above.any(|folder| folder.join(script).is_file())
    };
    if scanned.report.findings.iter().any(is_found_above) {
        Arc::make_mut(&mut scanned.report)
            .findings
            .retain(|finding| !is_found_above(finding));
    }
}

/// Only a skill's folder goes by the name that it declares.
pub fn name_of(location: &Location, main: &Skill) -> String {
    match location.kind {
        ItemKind::Skill => main.name(&location.default_name()),
        _ => location.default_name(),
    }
}

fn of_skill(
    snapshot: &Snapshot,
    skill: &Skill,
    installation: &Installation,
    depth: Depth,
) -> Summary {
    let location = &installation.location;
    let name = skill.name(&location.default_name());
    let has_own_folder =
        location.kind == ItemKind::Skill && !installation.folder_names().is_empty();
    let folder_name = if has_own_folder {
        location.file_name()
    } else {
        name.clone()
    };
    let mut quirks = skill.quirks(snapshot, &folder_name);
    quirks.retain(|quirk| location.kind == ItemKind::Skill || *quirk != Quirk::FileNameCase);
    let to_scan = (depth == Depth::Findings).then_some(skill);
    let when_to_use = skill.frontmatter.text("when_to_use");
    Summary {
        description: skill.description().into(),
        when_to_use: when_to_use.unwrap_or_default().into(),
        quirks,
        examples: examples::of(snapshot),
        claimed_origin: origin::claimed_in(snapshot, skill).map(Arc::new),
        plugin_files: plugin_files::named_in(snapshot, location),
        features: to_scan.map(Features::of).unwrap_or_default(),
        project_hint: to_scan
            .filter(|_| installation.scope == Scope::User)
            .and_then(Skill::project_hint)
            .map(String::from),
        cost: skill.cost(&folder_name),
        ..Summary::default()
    }
}

fn of_prompts(description: String, prompts: Vec<Prompt>) -> Summary {
    let listed = prompts.iter().filter(|prompt| !prompt.is_manual);
    let listed: String = listed
        .map(|one| format!("{} {}", one.name, one.description))
        .collect();
    Summary {
        description,
        prompts,
        cost: Cost {
            catalog_chars: listed.chars().count(),
            catalog_tokens: estimate_tokens(&listed),
            ..Cost::default()
        },
        ..Summary::default()
    }
}

fn of_config(snapshot: &Snapshot, name: &str) -> Summary {
    let document = configs::document(snapshot);
    let servers: Vec<&str> = config::servers(name, &document)
        .iter()
        .map(|one| one.name)
        .collect();
    let events: Vec<&str> = members(&document["hooks"])
        .map(|(event, _)| event)
        .collect();
    let lists = [("MCP servers", servers), ("Hooks", events)].into_iter();
    let phrase =
        |(label, names): (&str, Vec<&str>)| format!("{label}: {}.", human::some_of(names, 12));
    let phrases: Vec<String> = lists
        .filter(|(_, names)| !names.is_empty())
        .map(phrase)
        .collect();
    Summary {
        description: phrases.join(" "),
        ..Summary::default()
    }
}
