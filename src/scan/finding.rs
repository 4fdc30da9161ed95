//! Findings, and what they add up to.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::capabilities::Capabilities;
use super::evidence::Evidence;
use crate::item::ItemKind;

/// Defines an enum whose variants have stable lower-case names, for JSON and flags.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
        #[serde(rename_all = "lowercase")]
        pub enum $name { $($variant),+ }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $($name::$variant => $text),+ }
            }
        }
    };
}

named!(Severity { Info = "info", Low = "low", Medium = "medium", High = "high", Critical = "critical" });
named!(Confidence { Low = "low", Medium = "medium", High = "high" });
named!(Category { Security = "security", Spec = "spec", Client = "client", Catalog = "catalog", Quality = "quality" });
named!(
    /// The best verdict is `clear`: rules cannot show that a skill is safe.
    Verdict { Clear = "clear", Caution = "caution", Dangerous = "dangerous" }
);

impl Severity {
    pub fn one_lower(self) -> Severity {
        match self {
            Severity::Critical => Severity::High,
            Severity::High => Severity::Medium,
            Severity::Medium => Severity::Low,
            Severity::Low | Severity::Info => Severity::Info,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub rule: String,
    pub category: Category,
    pub family: Option<String>,
    pub severity: Severity,
    pub confidence: Confidence,
    pub file: String,
    /// `None` for a finding about a whole file.
    pub span: Option<Span>,
    pub message: String,
    /// How to fix it. The text belongs to the rule, and all its findings share it.
    #[serde(skip)]
    pub remedy: Arc<str>,
    /// A hash of the flagged text, so it survives edits elsewhere in the file.
    pub id: String,
    /// The reviewer's reason, if the finding was accepted.
    pub accepted: Option<String>,
    /// The trusted version that the item is compared with has it too.
    #[serde(skip)]
    pub is_old: bool,
}

/// Lines and columns count from 1; columns count characters.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    /// Part of the first line, safe to print and with secrets masked.
    pub excerpt: String,
    /// The bytes of `excerpt` that the finding points at.
    pub marked: Range<usize>,
    /// The words that matched: each line's number, and the bytes of that line.
    pub matched: Box<[(usize, Range<usize>)]>,
}

impl Finding {
    pub fn line(&self) -> Option<usize> {
        self.span.as_ref().map(|span| span.line)
    }

    /// `file:line`, or the file alone.
    pub fn location(&self) -> String {
        match self.line() {
            Some(line) => format!("{}:{line}", self.file),
            None => self.file.clone(),
        }
    }

    /// The skill's own file and line. A finding inside an archive is about the whole archive.
    pub fn place_in_skill(&self) -> (&str, Option<usize>) {
        let file = crate::snapshot::archive::outermost(&self.file);
        (file, self.line().filter(|_| file == self.file))
    }

    /// The message, for a report that can point only at the archive and not into it.
    pub fn message_with_member(&self) -> String {
        match self.place_in_skill().0 == self.file {
            true => self.message.clone(),
            false => format!(
                "{}, in {}",
                self.message,
                crate::text::visible::line(&self.location())
            ),
        }
    }

    /// What is the same for one finding in two versions of an item. A config's ids come from its
    /// whole file, which is not stored.
    pub fn identity_in(&self, kind: ItemKind) -> String {
        let excerpt = self.span.as_ref().map(|span| &span.excerpt);
        match kind {
            ItemKind::Config => format!("{:?}", (&self.rule, &self.message, excerpt)),
            _ => self.id.clone(),
        }
    }

    /// Whether a change brings it in, and nobody has accepted it.
    pub fn is_new(&self) -> bool {
        self.accepted.is_none() && !self.is_old
    }

    pub fn is_open_threat(&self, at_least: Severity) -> bool {
        self.category == Category::Security && self.severity >= at_least && self.accepted.is_none()
    }

    /// Whether it is advice that changes nothing in how a client loads or uses the skill.
    pub fn is_minor(&self) -> bool {
        let is_about_cost = self.rule == "content-ratio" && self.severity == Severity::Low;
        self.category > Category::Spec && (self.severity == Severity::Info || is_about_cost)
    }

    /// Whether it counts for `--fail-on`.
    pub fn fails(&self, threshold: Severity) -> bool {
        self.category <= Category::Spec && self.severity >= threshold && self.accepted.is_none()
    }
}

/// Gathers the repeats of each rule, in the order of their first findings. High findings that say
/// different things stay apart, so that a harmless one cannot cover for another.
pub fn fold_repeats<'f>(findings: impl IntoIterator<Item = &'f Finding>) -> Vec<Vec<&'f Finding>> {
    let mut folds: Vec<Vec<&Finding>> = Vec::new();
    let mut positions = HashMap::new();
    for finding in findings {
        let message = (finding.severity >= Severity::High).then_some(&finding.message);
        let key = (
            &finding.rule,
            finding.severity.name(),
            &finding.accepted,
            message,
        );
        let position = *positions.entry(key).or_insert(folds.len());
        if position == folds.len() {
            folds.push(Vec::new());
        }
        folds[position].push(finding);
    }
    folds
}

/// How much of a skill was scanned, and how much could not be read.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub files_scanned: usize,
    pub bytes_scanned: u64,
    pub files_unread: usize,
    pub bytes_unread: u64,
}

impl std::ops::AddAssign for Coverage {
    fn add_assign(&mut self, more: Coverage) {
        self.files_scanned += more.files_scanned;
        self.bytes_scanned += more.bytes_scanned;
        self.files_unread += more.files_unread;
        self.bytes_unread += more.bytes_unread;
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Report {
    /// Worst first, and accepted ones last.
    pub findings: Vec<Finding>,
    pub capabilities: Capabilities,
    /// In the order of the capabilities.
    pub evidence: Vec<Evidence>,
    pub coverage: Coverage,
    /// Only the items that apply to this skill.
    pub checklist: Vec<ChecklistItem>,
}

/// One item of the checklist in `checks/procedure.rs`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ChecklistItem {
    /// The rule that fires where there is no evidence.
    pub rule: String,
    pub label: String,
    /// The file and line that meet the item, if any do.
    pub evidence: Option<(String, usize)>,
}

impl Report {
    pub fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings
            .iter()
            .filter(|finding| finding.accepted.is_none())
    }

    pub fn worst(&self) -> Option<Severity> {
        let findings = self.open_findings().filter(|finding| !finding.is_minor());
        findings.map(|finding| finding.severity).max()
    }

    /// The worst security finding or specification error that the trusted version lacks.
    pub fn worst_new(&self) -> Option<Severity> {
        let new = self
            .findings
            .iter()
            .filter(|finding| finding.is_new() && finding.fails(Severity::Low));
        new.map(|finding| finding.severity).max()
    }

    /// The security findings that the trusted version lacks, the worst first.
    pub fn new_threats(&self, at_least: Severity) -> impl Iterator<Item = &Finding> {
        self.open_threats(at_least)
            .filter(|finding| !finding.is_old)
    }

    fn open_threats(&self, at_least: Severity) -> impl Iterator<Item = &Finding> {
        (self.findings.iter()).filter(move |finding| finding.is_open_threat(at_least))
    }

    fn worst_threat(&self) -> Option<Severity> {
        let threats = self.open_threats(Severity::Low);
        threats.map(|finding| finding.severity).max()
    }

    pub fn verdict(&self) -> Verdict {
        match self.worst_threat() {
            Some(Severity::High | Severity::Critical) => Verdict::Dangerous,
            Some(Severity::Medium) => Verdict::Caution,
            // An unread file is never clear, even if its finding was accepted or lowered.
            _ if self.coverage.files_unread > 0 => Verdict::Caution,
            _ => Verdict::Clear,
        }
    }

    /// A score from 0 to 100. The worst finding picks a band, and each further rule at that level
    /// moves up within it, so many small findings never outrank one severe one.
    pub fn risk(&self) -> usize {
        let unread = (self.coverage.files_unread > 0).then_some(Severity::Medium);
        let Some(worst) = self.worst_threat().max(unread) else {
            return 0;
        };
        let (floor, ceiling) = match worst {
            Severity::Critical => (90, 100),
            Severity::High => (70, 89),
            Severity::Medium => (30, 59),
            Severity::Low | Severity::Info => (5, 20),
        };
        let serious = self.open_threats(worst.min(Severity::High));
        let rules: BTreeSet<&str> = serious.map(|finding| finding.rule.as_str()).collect();
        (floor + 4 * rules.len().saturating_sub(1)).min(ceiling)
    }

    /// Takes in the report of an item that lies in `folder`. Call `sort` afterwards.
    pub fn add_part(&mut self, folder: &str, part: &Report) {
        let relocated = |finding: &Finding| Finding {
            file: crate::snapshot::join(folder, &finding.file),
            ..finding.clone()
        };
        self.findings.extend(part.findings.iter().map(relocated));
        self.capabilities.add(&part.capabilities);
        // What a skill has from its plugin's files is the plugin's to show.
        let own = part
            .evidence
            .iter()
            .filter(|one| folder.is_empty() || !one.file.starts_with("../"));
        self.evidence.extend(own.map(|one| Evidence {
            file: crate::snapshot::join(folder, &one.file).into(),
            ..one.clone()
        }));
        self.coverage += part.coverage;
    }

    pub fn is_spec_valid(&self) -> bool {
        self.findings
            .iter()
            .all(|finding| finding.category != Category::Spec)
    }

    pub fn sort(&mut self) {
        self.evidence
            .sort_by(|one, other| (one.kind, &one.value).cmp(&(other.kind, &other.value)));
        self.findings.sort_by_cached_key(|finding| {
            let is_accepted = finding.accepted.is_some();
            let rank = (is_accepted, Reverse(finding.severity), finding.category);
            let location = (finding.file.clone(), finding.line());
            (rank, location, finding.rule.clone())
        });
    }
}
