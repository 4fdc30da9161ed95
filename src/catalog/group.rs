//! A plugin as one entry of the queue. Its parts keep their own lineages and digests.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Entry, Installation, ScanResult, Status, Summary};
use crate::clients::Scope;

use crate::item::ItemKind;
use crate::scan::Report;
use crate::snapshot::{self, Entries, Snapshot};
use crate::tree::Location;

/// One group for each plugin in which several items wait.
pub fn groups(entries: &[Entry]) -> Vec<Entry> {
    let mut by_plugin: BTreeMap<&Path, Vec<&Entry>> = BTreeMap::new();
    for entry in entries.iter().filter(|entry| entry.is_waiting()) {
        if let Some(key) = entry.group_key() {
            by_plugin.entry(key).or_default().push(entry);
        }
    }
    by_plugin.retain(|_, parts| parts.len() > 1);
    by_plugin.into_values().map(group_of).collect()
}

fn group_of(mut parts: Vec<&Entry>) -> Entry {
    // A part that is gone has the path of an earlier version, so it must not be the first.
    parts.sort_by_cached_key(|part| (part.status == Status::Missing, part.folder_in_plugin()));
    let first = parts[0];
    let plugin = first.location().plugin.clone().unwrap_or_default();
    let installation = Installation {
        location: Location {
            path: plugin.path.clone(),
            route: plugin.path.clone(),
            root: first.location().root.clone(),
            kind: ItemKind::Plugin,
            plugin: Some(plugin.clone()),
            ..Location::default()
        },
        ..Installation::clone(&first.installation)
    };
    let status = match parts.iter().all(|part| part.status == first.status) {
        true => first.status,
        false => Status::Changed,
    };
    let mut group = Entry::new(installation, status, summarise(&plugin.name, &parts));
    group.id = first.group_id().unwrap_or_default();
    group.trusted_version = parts.iter().find_map(|part| part.trusted_version.clone());
    (group.origin, group.former_origin) = (first.origin.clone(), first.former_origin.clone());
    group.is_newly_covered = parts.iter().all(|part| part.is_newly_covered);
    let is_all_rejected = parts
        .iter()
        .all(|part| part.rejection.is_some() || part.status == Status::Missing);
    group.rejection = first.rejection.clone().filter(|_| is_all_rejected);
    group.parts = parts.into_iter().cloned().collect();
    group
}

fn summarise(name: &str, parts: &[&Entry]) -> ScanResult {
    let mut summary = Summary {
        name: name.into(),
        ..Summary::default()
    };
    let (mut report, mut versions) = (Report::default(), Entries::new());
    for part in parts {
        let folder = part.folder_in_plugin();
        // The group's digest covers what each part is, and what it is compared with.
        let version = format!(
            "{:?}",
            (part.status, part.digest_without_state(), part.trusted)
        );
        versions.insert(folder.clone(), snapshot::Entry::link(version));
        if part.status != Status::Missing {
            report.add_part(&folder, &part.report);
        }
        if part.kind() == ItemKind::Plugin {
            summary.description.clone_from(&part.summary.description);
        }
        summary.modified = summary.modified.max(part.since().unwrap_or_default());
        summary.why_incomplete = summary
            .why_incomplete
            .or(part.summary.why_incomplete.clone());
    }
    report.sort();
    summary.digest = Some(Snapshot::new(versions).digest());
    ScanResult {
        summary: Arc::new(summary),
        report: Arc::new(report),
    }
}

impl Entry {
    pub fn is_group(&self) -> bool {
        !self.parts.is_empty()
    }

    /// The same for all the items of a plugin. A skill that is proposed into one is not yet its.
    fn group_key(&self) -> Option<&Path> {
        let is_member = self.proposed.is_none() || self.installation.scope == Scope::Plugin;
        let plugin = self.plugin().filter(|_| is_member)?;
        // An update shares the installed plugin's key, and must not join its group.
        Some(if self.proposed.is_some() {
            &plugin.path
        } else {
            &plugin.key
        })
    }

    /// The id by which the waiting items of its plugin are read and decided together.
    pub fn group_id(&self) -> Option<String> {
        Some(format!("g{}", Entry::id_of(self.group_key()?)))
    }

    /// A group's parts, or else the entry itself.
    pub fn items(&self) -> &[Entry] {
        if self.is_group() {
            &self.parts
        } else {
            std::slice::from_ref(self)
        }
    }

    /// Its plugin's name and version, after the version that was trusted if that differs.
    pub fn plugin_versions(&self) -> String {
        let Some(plugin) = self.plugin() else {
            return String::new();
        };
        match self.trusted_version.as_ref().zip(plugin.version.as_ref()) {
            Some((old, new)) if old != new => format!("{} {old} → {new}", plugin.name),
            _ => plugin.title(),
        }
    }

    /// Its name as a heading, with the versions for a plugin.
    pub fn title(&self) -> String {
        match self.kind() {
            ItemKind::Plugin => self.plugin_versions(),
            _ => self.name().into(),
        }
    }

    /// What it is called among the parts of its plugin.
    pub fn part_name(&self) -> &str {
        if self.kind() == ItemKind::Plugin {
            "plugin files"
        } else {
            self.name()
        }
    }

    /// Where its files are in its group's snapshot.
    pub fn folder_in_plugin(&self) -> String {
        self.location().path_in_plugin().unwrap_or_default()
    }

    /// Where the files of one of its `items` are in its own snapshot.
    pub fn folder_of(&self, item: &Entry) -> String {
        match self.is_group() {
            true => item.folder_in_plugin(),
            false => String::new(),
        }
    }

    /// The item that has one of this entry's files, and the file's path in that item.
    pub fn item_with<'p>(&self, path: &'p str) -> (&Entry, &'p str) {
        let in_part = |part| {
            Some((
                part,
                path.strip_prefix(&(Entry::folder_in_plugin(part) + "/"))?,
            ))
        };
        let own = self
            .parts
            .iter()
            .find(|part| part.folder_in_plugin().is_empty());
        self.parts
            .iter()
            .find_map(in_part)
            .unwrap_or((own.unwrap_or(self), path))
    }
}
