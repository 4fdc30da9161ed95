//! What a change means: the diff, and above it the few facts that a decision turns on.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Fact, Tone};
use crate::catalog::{Entry, Installation, Workspace};
use crate::diff::{self, FileChange};
use crate::error::Result;
use crate::item::Skill;
use crate::scan::{Category, Finding, Report, Severity};
use crate::snapshot::{self, Digest, Snapshot};
use crate::text::human;
use crate::tree;

/// Smaller skills are read whole anyway.
const MIN_LINES_FOR_REWRITE: usize = 10;

#[derive(Debug, Clone, Default)]
pub struct Change {
    pub old: Arc<Snapshot>,
    pub new: Arc<Snapshot>,
    pub files: Vec<FileChange>,
    /// Of the new side.
    pub report: Arc<Report>,
    /// The ids of findings that the old side has too.
    known_findings: HashSet<String>,
    pub facts: Vec<Fact>,
}

impl Change {
    /// What approving an entry would trust, against what is trusted now.
    pub fn of(workspace: &Workspace, entry: &Entry) -> Result<Change> {
        let (old, new) = workspace.versions_to_compare(entry)?;
        let mut change = Change::compare(
            workspace,
            &entry.installation,
            old,
            new,
            entry.report.clone(),
        );
        let mut facts = super::circumstances::of(workspace, entry);
        facts.append(&mut change.facts);
        Ok(Change { facts, ..change })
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
        let stored = |digest: Option<Digest>| {
            digest.map_or(Ok(Snapshot::default()), |digest| {
                workspace.store.snapshot(digest)
            })
        };
        let (old, new) = (stored(old)?, stored(new)?);
        let report = Arc::new(scan_unless_empty(workspace, &new, installation));
        Ok(Change::compare(workspace, installation, old, new, report))
    }

    fn compare(
        workspace: &Workspace,
        installation: &Installation,
        old: Snapshot,
        new: Snapshot,
        report: Arc<Report>,
    ) -> Change {
        let before = scan_unless_empty(workspace, &old, installation);
        let mut change = Change {
            files: diff::between(&old, &new),
            known_findings: before
                .findings
                .iter()
                .map(|finding| finding.id.clone())
                .collect(),
            old: Arc::new(old),
            new: Arc::new(new),
            report,
            facts: Vec::new(),
        };
        if !change.new.entries().is_empty() {
            change.note_extent();
            change.note_capabilities(&before);
            change.note_findings();
            change.note_trigger();
        }
        change
    }

    pub fn is_new_skill(&self) -> bool {
        self.old.entries().is_empty()
    }

    pub fn is_fresh(&self, finding: &Finding) -> bool {
        finding.accepted.is_none() && !self.known_findings.contains(&finding.id)
    }

    fn note(&mut self, label: &'static str, text: String, tone: Tone) {
        self.facts.push(Fact { label, text, tone });
    }

    fn note_extent(&mut self) {
        if self.files.len() > 1 {
            let lines =
                |count: fn(&FileChange) -> usize| self.files.iter().map(count).sum::<usize>();
            let (added, removed) = (
                lines(FileChange::lines_added),
                lines(FileChange::lines_removed),
            );
            let names = human::some_of(
                self.files
                    .iter()
                    .map(|file| snapshot::base_name(&file.path)),
                3,
            );
            self.note(
                "Files",
                format!("+{added} −{removed} in {names}"),
                Tone::Plain,
            );
        }
        let is_own = |path: &str| tree::dependency_folder(path).is_none();
        let had: usize = self
            .old
            .files()
            .filter(|(path, _)| is_own(path))
            .filter_map(|(_, file)| file.text())
            .map(|text| text.lines().count())
            .sum();
        let lost: usize = self
            .files
            .iter()
            .filter(|file| is_own(&file.path))
            .map(FileChange::lines_removed)
            .sum();
        if had >= MIN_LINES_FOR_REWRITE && lost * 2 > had {
            self.note(
                "Rewrite",
                format!("most of the skill is replaced or deleted: {lost} of its {had} lines go"),
                Tone::Alarm,
            );
        }
    }

    fn note_capabilities(&mut self, before: &Report) {
        let now = &self.report.capabilities;
        let (gained, lost) = (
            now.minus(&before.capabilities),
            before.capabilities.minus(now),
        );
        let is_telling = [
            &gained.unasked,
            &gained.tools,
            &gained.hosts,
            &gained.secrets,
        ]
        .iter()
        .any(|kind| !kind.is_empty());
        let (gained, lost) = (gained.phrases(4).join(" · "), lost.phrases(3).join(" · "));
        match (self.is_new_skill(), gained.is_empty()) {
            (true, true) => self.note(
                "Can",
                "nothing found that runs, contacts or installs anything".into(),
                Tone::Quiet,
            ),
            (false, true) => self.note(
                "Now also",
                "nothing new that it runs, contacts or reads".into(),
                Tone::Quiet,
            ),
            (is_new, false) => self.note(
                if is_new { "Can" } else { "Now also" },
                gained,
                if is_telling {
                    Tone::Notice
                } else {
                    Tone::Plain
                },
            ),
        }
        if !lost.is_empty() {
            self.note("No longer", lost, Tone::Quiet);
        }
    }

    fn note_findings(&mut self) {
        let counted: Vec<&Finding> = self
            .report
            .findings
            .iter()
            .filter(|finding| finding.severity > Severity::Info)
            .collect();
        let fresh: Vec<&&Finding> = counted
            .iter()
            .filter(|finding| self.is_fresh(finding))
            .collect();
        let accepted = counted
            .iter()
            .filter(|finding| finding.accepted.is_some())
            .count();
        let of_severity = |severity: Severity| {
            (
                fresh
                    .iter()
                    .filter(|finding| finding.severity == severity)
                    .count(),
                format!("new {}", severity.name()),
            )
        };
        let counts = [
            Severity::Critical,
            Severity::High,
            Severity::Medium,
            Severity::Low,
        ]
        .map(of_severity)
        .into_iter();
        let counts = counts.chain([
            (counted.len() - fresh.len() - accepted, "as before".into()),
            (accepted, "accepted".into()),
        ]);
        let parts: Vec<String> = counts
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .collect();
        let tone = match fresh
            .iter()
            .filter(|finding| finding.category <= Category::Spec)
            .map(|finding| finding.severity)
            .max()
        {
            Some(Severity::High | Severity::Critical) => Tone::Alarm,
            Some(Severity::Medium) => Tone::Notice,
            _ => Tone::Quiet,
        };
        self.note(
            "Findings",
            if parts.is_empty() {
                "none".into()
            } else {
                parts.join(" · ")
            },
            tone,
        );
    }

    fn note_trigger(&mut self) {
        let (old, new) = (Skill::parse(&self.old), Skill::parse(&self.new));
        let (before, after) = (old.cost(""), new.cost(""));
        if self.is_new_skill() {
            self.note(
                "Catalog",
                format!(
                    "adds ~{} tokens to every conversation",
                    after.catalog_tokens
                ),
                Tone::Plain,
            );
        } else if (old.name(""), old.trigger()) == (new.name(""), new.trigger()) {
            self.note("Catalog", "trigger text unchanged".into(), Tone::Quiet);
        } else {
            let growth = after.catalog_tokens as i64 - before.catalog_tokens as i64;
            self.note(
                "Catalog",
                format!("the trigger text changed ({growth:+} tokens in every conversation)"),
                Tone::Notice,
            );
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
