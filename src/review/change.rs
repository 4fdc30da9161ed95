//! One item's change as a reviewer sees it: the diff, and above it the facts that sum it up.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Fact, Tone, plugin_facts, provenance};
use crate::catalog::{Entry, Installation, Status, Workspace};
use crate::diff::{self, FileChange};
use crate::error::Result;
use crate::item::{ItemKind, Skill};
use crate::scan::{Category, Finding, Report, Severity};
use crate::snapshot::{self, Digest, Entries, Snapshot};
use crate::text::human;
use crate::tree;

/// A shorter skill gets no warning that it was rewritten, since it is read whole anyway.
const MIN_LINES_FOR_REWRITE: usize = 10;

#[derive(Debug, Clone, Default)]
pub struct Change {
    pub old: Arc<Snapshot>,
    pub new: Arc<Snapshot>,
    pub files: Vec<FileChange>,
    /// The scan of the new version.
    pub report: Arc<Report>,
    /// The ids of findings that the old version has too.
    old_finding_ids: HashSet<String>,
    pub facts: Vec<Fact>,
}

impl Change {
    /// What approving an entry would trust, against what is trusted now.
    pub fn of(workspace: &Workspace, entry: &Entry) -> Result<Change> {
        let (mut old, mut new, mut before) = (Entries::new(), Entries::new(), Report::default());
        for item in entry.items() {
            let folder = if entry.is_group() {
                item.folder_in_plugin()
            } else {
                String::new()
            };
            let (its_old, its_new) = workspace.versions_to_compare(item)?;
            before.add_part(
                &folder,
                &scan_unless_empty(workspace, &its_old, &item.installation),
            );
            old.extend(its_old.placed_in(&folder));
            new.extend(its_new.placed_in(&folder));
        }
        let (old, new) = (Snapshot::new(old), Snapshot::new(new));
        let mut change = Change::compare(entry.kind(), [old, new], &before, entry.report.clone());
        let mut first_facts = provenance::facts(workspace, entry);
        if entry.kind() == ItemKind::Plugin && entry.status != Status::Missing {
            let is_skill = |item: &&Entry| item.kind().is_skill() && item.status != Status::Missing;
            let skills: Vec<&Entry> = entry.items().iter().filter(is_skill).collect();
            let before = (!change.is_new_skill()).then_some(&before.capabilities);
            first_facts.extend(plugin_facts::brief(entry, &change.new, &skills, before));
        }
        change.facts.splice(0..0, first_facts);
        Ok(change)
    }

    /// For a decision that is about no skill.
    pub fn of_facts(facts: Vec<Fact>) -> Change {
        Change {
            facts,
            ..Change::default()
        }
    }

    /// Two stored versions; `None` is no version at all.
    pub fn between(
        workspace: &Workspace,
        installation: &Installation,
        old: Option<Digest>,
        new: Option<Digest>,
    ) -> Result<Change> {
        let stored = |digest: Option<Digest>| match digest {
            Some(digest) => workspace.store.snapshot(digest),
            None => Ok(Snapshot::default()),
        };
        let (old, new) = (stored(old)?, stored(new)?);
        let report = Arc::new(scan_unless_empty(workspace, &new, installation));
        let before = scan_unless_empty(workspace, &old, installation);
        Ok(Change::compare(
            installation.location.kind,
            [old, new],
            &before,
            report,
        ))
    }

    fn compare(
        kind: ItemKind,
        [old, new]: [Snapshot; 2],
        before: &Report,
        report: Arc<Report>,
    ) -> Change {
        let identity = |finding: &Finding| finding.identity_in(kind);
        let known: HashSet<String> = before.findings.iter().map(identity).collect();
        let old_findings =
            (report.findings.iter()).filter(|finding| known.contains(&identity(finding)));
        let mut change = Change {
            files: diff::between(&old, &new),
            old_finding_ids: old_findings.map(|finding| finding.id.clone()).collect(),
            old: Arc::new(old),
            new: Arc::new(new),
            report,
            facts: Vec::new(),
        };
        if !change.new.entries().is_empty() {
            let facts = [
                change.files_fact(),
                change.rewrite_fact(kind),
                Some(change.gained_capabilities_fact(kind, before)),
                change.lost_capabilities_fact(before),
                Some(change.findings_fact()),
                (kind.is_skill() || kind == ItemKind::Command || kind == ItemKind::Agent)
                    .then(|| change.trigger_fact(kind)),
            ];
            change.facts = facts.into_iter().flatten().collect();
        }
        change
    }

    pub fn is_new_skill(&self) -> bool {
        self.old.entries().is_empty()
    }

    /// Whether this change brings the finding in, and nobody has accepted it.
    pub fn is_new_finding(&self, finding: &Finding) -> bool {
        finding.accepted.is_none() && !self.old_finding_ids.contains(&finding.id)
    }

    fn files_fact(&self) -> Option<Fact> {
        let added: usize = self.files.iter().map(FileChange::lines_added).sum();
        let removed: usize = self.files.iter().map(FileChange::lines_removed).sum();
        let paths = self.files.iter().map(|file| file.path.as_str());
        let names = human::some_of(paths.map(snapshot::base_name), 3);
        let text = format!("+{added} −{removed} in {names}");
        (self.files.len() > 1).then(|| Fact::new("Files", text, Tone::Plain))
    }

    /// A warning if over half of the old lines go, not counting dependencies.
    fn rewrite_fact(&self, kind: ItemKind) -> Option<Fact> {
        let is_own = |path: &str| tree::dependency_folder(path).is_none();
        let old_files = self.old.files().filter(|(path, _)| is_own(path));
        let old_texts = old_files.filter_map(|(_, file)| file.text());
        let had: usize = old_texts.map(|text| text.lines().count()).sum();
        let changed_files = self.files.iter().filter(|file| is_own(&file.path));
        let lost: usize = changed_files.map(FileChange::lines_removed).sum();
        let text = format!(
            "most of the {} is replaced or deleted: {lost} of its {had} lines go",
            kind.name()
        );
        (had >= MIN_LINES_FOR_REWRITE && lost * 2 > had).then(|| Fact::warning("Rewrite", text))
    }

    fn gained_capabilities_fact(&self, kind: ItemKind, before: &Report) -> Fact {
        let (label, if_none) = match self.is_new_skill() {
            true => (
                "Can",
                "nothing found that runs, contacts or installs anything",
            ),
            false => ("Now also", "nothing new that it runs, contacts or reads"),
        };
        let mut gained = self.report.capabilities.minus(&before.capabilities);
        // A plugin's brief has a line for each of these.
        if kind == ItemKind::Plugin {
            gained.unasked = Default::default();
        }
        let risky_kinds = [
            &gained.unasked,
            &gained.tools,
            &gained.hosts,
            &gained.secrets,
        ];
        let is_risky = risky_kinds.iter().any(|kind| !kind.is_empty());
        match gained.phrases(4).join(" · ") {
            text if text.is_empty() => Fact::new(label, if_none, Tone::Quiet),
            text if is_risky => Fact::new(label, text, Tone::Notice),
            text => Fact::new(label, text, Tone::Plain),
        }
    }

    fn lost_capabilities_fact(&self, before: &Report) -> Option<Fact> {
        let lost = before.capabilities.minus(&self.report.capabilities);
        let text = lost.phrases(3).join(" · ");
        (!text.is_empty()).then(|| Fact::new("No longer", text, Tone::Quiet))
    }

    fn findings_fact(&self) -> Fact {
        use Severity::{Critical, High, Info, Low, Medium};
        let findings = self.report.findings.iter();
        let (new, others): (Vec<&Finding>, Vec<&Finding>) = findings
            .filter(|finding| finding.severity > Info)
            .partition(|finding| self.is_new_finding(finding));
        let mut counts = Vec::new();
        for severity in [Critical, High, Medium, Low] {
            let alike = new.iter().filter(|finding| finding.severity == severity);
            counts.push((alike.count(), format!("new {}", severity.name())));
        }
        let accepted = others.iter().filter(|finding| finding.accepted.is_some());
        let accepted = accepted.count();
        counts.push((others.len() - accepted, "as before".into()));
        counts.push((accepted, "accepted".into()));
        counts.retain(|(count, _)| *count > 0);
        if counts.is_empty() {
            return Fact::new("Findings", "none", Tone::Quiet);
        }
        let phrase = |(count, what): &(usize, String)| format!("{count} {what}");
        let phrases: Vec<String> = counts.iter().map(phrase).collect();
        // Advice on writing or on the catalog raises no alarm, however severe.
        let serious = new
            .iter()
            .filter(|finding| finding.category <= Category::Spec);
        let tone = match serious.map(|finding| finding.severity).max() {
            Some(High | Critical) => Tone::Alarm,
            Some(Medium) => Tone::Notice,
            _ => Tone::Quiet,
        };
        Fact::new("Findings", phrases.join(" · "), tone)
    }

    /// The trigger is the text that a client loads into every conversation.
    fn trigger_fact(&self, kind: ItemKind) -> Fact {
        let [old, new] = [&self.old, &self.new].map(|side| Skill::parse_item(side, kind));
        let (before, after) = (old.cost("").catalog_tokens, new.cost("").catalog_tokens);
        if self.is_new_skill() {
            let text = format!("adds ~{after} tokens to every conversation");
            Fact::new("Catalog", text, Tone::Plain)
        } else if (old.name(""), old.trigger()) == (new.name(""), new.trigger()) {
            Fact::new("Catalog", "trigger text unchanged", Tone::Quiet)
        } else {
            let growth = after as i64 - before as i64;
            let text =
                format!("the trigger text changed ({growth:+} tokens in every conversation)");
            Fact::new("Catalog", text, Tone::Notice)
        }
    }
}

fn scan_unless_empty(
    workspace: &Workspace,
    snapshot: &Snapshot,
    installation: &Installation,
) -> Report {
    if snapshot.entries().is_empty() {
        Report::default()
    } else {
        workspace.scan(snapshot, installation)
    }
}
