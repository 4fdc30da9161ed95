//! Reads and writes `skillvet.lock`, whose format is specified in `docs/formats.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::merged_lock;
use crate::catalog::{Entry, Workspace};
use crate::clients::Root;
use crate::error::{Code, Context, Result};
use crate::item::ItemKind;
use crate::scan::Capabilities;
use crate::snapshot::{self, Digest, Hash, Snapshot};
use crate::store::records::Level;
use crate::sys::{fs, git, names};
use crate::text::{self, LineIndex, invisible};
use crate::tree::{Finder, Routes, Tree};

pub const FILE: &str = "skillvet.lock";
/// The key of an item whose folder is the lock's own.
pub const TOP: &str = ".";
const FORMAT: i64 = 1;
const MAX_BYTES: u64 = 64 << 20;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Lock {
    /// By the path from the lock's folder.
    pub items: BTreeMap<String, Locked>,
    /// The tables of the kinds that `verify` checks. Earlier releases wrote none, and locked only
    /// skills.
    pub covers: Vec<String>,
}

/// Each kind has its own table, since earlier releases take all of `skill` for folders.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Tables {
    covers: Vec<String>,
    skill: BTreeMap<String, Locked>,
    file_skill: BTreeMap<String, Locked>,
    plugin: BTreeMap<String, Locked>,
    command: BTreeMap<String, Locked>,
    agent: BTreeMap<String, Locked>,
    config: BTreeMap<String, Locked>,
}

impl From<Tables> for Lock {
    fn from(tables: Tables) -> Lock {
        let Tables {
            covers,
            skill,
            file_skill,
            plugin,
            command,
            agent,
            config,
        } = tables;
        let mut items = BTreeMap::new();
        for (kind, table) in ItemKind::ALL
            .into_iter()
            .zip([skill, file_skill, plugin, command, agent, config])
        {
            items.extend(
                table
                    .into_iter()
                    .map(|(key, locked)| (key, Locked { kind, ..locked })),
            );
        }
        Lock { items, covers }
    }
}

fn table_of(kind: ItemKind) -> &'static str {
    match kind {
        ItemKind::FileSkill => "file-skill",
        _ => kind.name(),
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Locked {
    #[serde(skip)]
    pub kind: ItemKind,
    pub digest: Digest,
    pub trust: Approval,
    /// The other paths that lead to it. They are locked too, since a link can enable a skill for a
    /// client.
    #[serde(default)]
    pub links: BTreeSet<String>,
    /// What it can do, such as the hosts that it contacts.
    #[serde(default)]
    pub can: Capabilities,
    /// By finding id.
    #[serde(default)]
    pub accepted: BTreeMap<String, Acceptance>,
    #[serde(default, rename = "file")]
    pub files: BTreeMap<String, Fingerprint>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Approval {
    pub level: Level,
    pub by: String,
    pub at: String,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Acceptance {
    pub rule: String,
    pub reason: String,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    pub sha256: Option<Hash>,
    /// The hash with CRLF converted to LF, if the file has any CRLF.
    pub as_lf: Option<Hash>,
    pub executable: bool,
    pub link: Option<String>,
}

impl Fingerprint {
    pub fn of_each(snapshot: &Snapshot) -> BTreeMap<String, Fingerprint> {
        let entries = snapshot.entries().iter();
        entries
            .map(|(path, entry)| (path.clone(), Fingerprint::of(entry)))
            .collect()
    }

    fn of(entry: &snapshot::Entry) -> Fingerprint {
        let file = entry.file.as_ref();
        let text = file.and_then(|file| str::from_utf8(file.scannable()?).ok());
        Fingerprint {
            sha256: file.map(|file| file.hash),
            as_lf: text
                .filter(|text| text.contains("\r\n"))
                .map(|text| Hash::of(text.replace("\r\n", "\n").as_bytes())),
            executable: file.is_some_and(|file| file.executable),
            link: entry.link.clone(),
        }
    }

    /// Whether the two are the same once CRLF is read as LF, the executable bit aside.
    pub fn has_text_of(&self, other: &Fingerprint) -> bool {
        self.link == other.link && self.as_lf.or(self.sha256) == other.as_lf.or(other.sha256)
    }

    fn to_toml(&self) -> String {
        let fields = [
            self.sha256.map(|hash| format!("sha256 = \"{hash}\"")),
            self.as_lf.map(|hash| format!("as_lf = \"{hash}\"")),
            self.executable.then(|| "executable = true".into()),
            (self.link.as_deref()).map(|target| format!("link = {}", quoted(target))),
        ];
        let fields: Vec<String> = fields.into_iter().flatten().collect();
        format!("{{ {} }}", fields.join(", "))
    }
}

impl Approval {
    /// Who approved it and when, according to the lock. Nothing verifies this.
    pub fn phrase(&self) -> String {
        let how = match self.level {
            Level::Approved => "approved",
            Level::Baseline => "trusted unread",
        };
        let day = self.at.split('T').next().unwrap_or_default();
        let (by, day) = (text::head(&self.by, 60), text::head(day, 10));
        format!("{how} in this repository's lock by {by} on {day}")
    }
}

/// The key of `entry` in a lock in `folder`, if it lies below that.
pub fn key_of(entry: &Entry, folder: &Path) -> Option<String> {
    let mut paths = entry.location().paths();
    let relative = names::to_text(paths.find_map(|path| path.strip_prefix(folder).ok())?);
    Some(if relative.is_empty() {
        TOP.into()
    } else {
        relative
    })
}

/// Finds the links to each skill, as paths relative to the lock's folder.
pub struct Links<'a> {
    folder: &'a Path,
    aliases: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
}

impl<'a> Links<'a> {
    pub fn for_current_roots(workspace: &Workspace, folder: &'a Path) -> Links<'a> {
        let found = Finder::new(&Tree::on_disk(), Routes::PerClient).search(&workspace.roots);
        let aliases = found.aliases;
        Links { folder, aliases }
    }

    /// The paths below the folder, other than `key`, that lead to `entry`.
    pub fn to(&self, entry: &Entry, key: &str) -> BTreeSet<String> {
        // By real location, so that the answer is the same through a root that is itself a link.
        let direct = entry.location().paths().map(|path| fs::real_location(path));
        let aliases = self.aliases.get(entry.path()).into_iter().flatten();
        let relative = |path: PathBuf| path.strip_prefix(self.folder).ok().map(names::to_text);
        let others = direct.chain(aliases.cloned()).filter_map(relative);
        others
            .filter(|path| path != key && !path.is_empty())
            .collect()
    }
}

pub fn path_of(folder: &Path, key: &str) -> PathBuf {
    fs::without_dots(&folder.join(names::to_path(key)))
}

pub fn is_in_current_roots(workspace: &Workspace, folder: &Path, key: &str) -> bool {
    let path = path_of(folder, key);
    let mut roots = workspace.roots.iter().chain(&workspace.config_files);
    roots.any(|root| root.holds(&path))
}

impl Lock {
    pub fn covering_all_kinds(self) -> Lock {
        let covers = ItemKind::ALL.map(|kind| table_of(kind).into()).into();
        Lock { covers, ..self }
    }

    pub fn covers(&self, kind: ItemKind) -> bool {
        kind == ItemKind::Skill || self.covers.iter().any(|table| table == table_of(kind))
    }

    /// The lock in `folder`, if there is one.
    pub fn read(folder: &Path) -> Result<Option<Lock>> {
        let path = folder.join(FILE);
        match fs::read_start(&path, MAX_BYTES) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            bytes => Lock::parse(&bytes.context("read", &path)?, FILE).map(Some),
        }
    }

    /// Like `read`, but leaves out the items that a merge left in two versions, and names them.
    pub fn read_mending(folder: &Path) -> Result<(Lock, Vec<String>)> {
        let path = folder.join(FILE);
        match fs::read_start(&path, MAX_BYTES) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Default::default()),
            bytes => Lock::parse_mending(&bytes.context("read", &path)?),
        }
    }

    pub(super) fn parse_mending(bytes: &[u8]) -> Result<(Lock, Vec<String>)> {
        Lock::parse(bytes, FILE)
            .map(|lock| (lock, Vec::new()))
            .or_else(|fault| {
                let (text, doubled) =
                    merged_lock::without_doubles(&text::Decoding::Editor.text(bytes));
                Ok((
                    Lock::parse(text.as_bytes(), FILE).map_err(|_| fault)?,
                    doubled,
                ))
            })
    }

    /// The lock that `folder` had at a revision.
    pub fn read_at(folder: &Path, revision: &str) -> Result<Option<Lock>> {
        let commit = super::since::commit_named(folder, revision)?;
        let bytes = git::read_file(folder, &commit, FILE);
        let origin = format!("{FILE} at {revision}");
        bytes.map(|bytes| Lock::parse(&bytes, &origin)).transpose()
    }

    /// Whether a skill or a link in this lock, which lies in `folder`, is at or below `root`.
    pub fn expects(&self, folder: &Path, root: &Path) -> bool {
        let root = Root::folder(root.into());
        let mut paths =
            (self.items.iter()).flat_map(|(key, locked)| locked.links.iter().chain([key]));
        paths.any(|path| root.holds(&path_of(folder, path)))
    }

    fn parse(bytes: &[u8], origin: &str) -> Result<Lock> {
        #[derive(Deserialize)]
        struct Header {
            format: i64,
        }
        let source = text::Decoding::Editor.text(bytes);
        let unreadable = |error: toml::de::Error| {
            let line = LineIndex::new(&source).line_of(error.span().map_or(0, |span| span.start));
            Code::BadLock.because(format!(
                "{origin}, line {line}: {}. If a merge left two versions of a skill, review it and \
                 run `skillvet lock`",
                error.message()
            ))
        };
        let Header { format } = toml::from_str(&source).map_err(unreadable)?;
        if format != FORMAT {
            return Err(Code::BadLock.because(format!(
                "{origin} has format {format}, which this skillvet does not know; \
                 upgrade to read it"
            )));
        }
        toml::from_str::<Tables>(&source)
            .map(Lock::from)
            .map_err(unreadable)
    }

    /// Every line names its skill, so a diff needs no context and a merge may order lines freely.
    pub fn to_toml(&self) -> String {
        let mut out = format!("# Written by `skillvet lock`.\nformat = {FORMAT}\n");
        if !self.covers.is_empty() {
            let tables: Vec<String> = self.covers.iter().map(|table| quoted(table)).collect();
            out += &format!("covers = [{}]\n", tables.join(", "));
        }
        for (path, locked) in &self.items {
            let table = table_of(locked.kind);
            // The two comment lines keep edits to adjacent skills apart, so that git can merge
            // them.
            out += &format!("\n# {}\n", quoted(path));
            for (key, value) in locked.fields() {
                out += &format!("{table}.{}.{key} = {value}\n", quoted(path));
            }
            out += &format!("# end of {}\n", quoted(path));
        }
        out
    }
}

impl Locked {
    fn fields(&self) -> Vec<(String, String)> {
        let Approval { level, by, at } = &self.trust;
        let level = match level {
            Level::Approved => "approved",
            Level::Baseline => "baseline",
        };
        let (by, at) = (quoted(by), quoted(at));
        let trust = format!("{{ level = \"{level}\", by = {by}, at = {at} }}");
        let mut fields = vec![
            ("digest".into(), quoted(&String::from(self.digest))),
            ("trust".into(), trust),
        ];
        if !self.links.is_empty() {
            let links: Vec<String> = self.links.iter().map(|link| quoted(link)).collect();
            fields.push(("links".into(), format!("[{}]", links.join(", "))));
        }
        for (kind, entries) in self.can.kinds() {
            let entries: Vec<String> = entries.iter().map(|entry| quoted(entry)).collect();
            fields.push((
                format!("can.{}", kind.key()),
                format!("[{}]", entries.join(", ")),
            ));
        }
        for (id, Acceptance { rule, reason }) in &self.accepted {
            let value = format!("{{ rule = {}, reason = {} }}", quoted(rule), quoted(reason));
            fields.push((format!("accepted.{}", quoted(id)), value));
        }
        for (path, fingerprint) in &self.files {
            fields.push((format!("file.{}", quoted(path)), fingerprint.to_toml()));
        }
        fields
    }
}

/// A TOML string on one line, in which nothing is invisible to whoever reads the pull request.
fn quoted(text: &str) -> String {
    let is_unseen = |character: char| {
        character.is_control()
            || invisible::kind_of(character).is_some()
            || names::escaped_byte(character).is_some()
    };
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if is_unseen(character) => {
            format!("\\U{:08X}", u32::from(character))
        }
        _ => character.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
            #[test]
            fn any_text_round_trips_and_adds_no_line(text in "(?s).{0,20}") {
                let snapshot = Snapshot::of_texts(&[(&text, "one\r\n")]);
                let acceptance = Acceptance { rule: text.clone(), reason: text.clone() };
                let hosts = BTreeSet::from([text.clone()]).into();
                let locked = Locked {
    kind: ItemKind::FileSkill,
    digest: snapshot.digest(),
                    trust: Approval { level: Level::Approved, by: text.clone(), at: text.clone() },
                    can: Capabilities { hosts, ..Capabilities::default() },
                    links: [text.clone()].into(),
                    accepted: [(text.clone(), acceptance)].into(),
                    files: Fingerprint::of_each(&snapshot),
                };
                let lock = Lock { items: [(text, locked)].into(), covers: Vec::new() };
                let written = lock.to_toml();
                prop_assert_eq!(written.lines().count(), 11);
                prop_assert_eq!(Lock::parse(written.as_bytes(), FILE).unwrap(), lock);
            }
        }
}
