//! The state of one scan: the skill, and what has been found in it so far.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::capabilities::Capability;
use super::decodings::AmbiguousFiles;
use super::evidence::{EvidenceLog, sanitise};
use super::finding::{Finding, Report, Severity};
use super::normalise::{Style, normalise};
use super::rules::{Matcher, Rulebook};
use super::source::{Source, TextFile};
use crate::item::plugin::Manifests;
use crate::item::{ItemKind, Skill};
use crate::snapshot::{Hash, Snapshot, archive};
use crate::text::{self, Decoding, visible};

/// More findings of one rule and severity in one file tell a reviewer nothing new.
const MAX_REPEATS: usize = 25;

pub struct Scan<'a> {
    pub book: &'a Rulebook,
    pub matcher: &'a Matcher,
    pub snapshot: &'a Snapshot,
    pub kind: ItemKind,
    /// The files that are commands or agent definitions.
    pub prompt_files: BTreeSet<String>,
    /// The name and description, normalised: what the skill says it does.
    pub description: String,
    pub main_file: String,
    /// All of `SKILL.md`.
    pub instructions: &'a str,
    /// The same in lower case, without spaces and hyphens.
    pub compact_instructions: OnceCell<String>,
    /// How bytes become text in this pass.
    pub decoding: Decoding,
    pub ambiguous_files: AmbiguousFiles,
    pub report: Report,
    pub evidence: EvidenceLog,
    /// Each command that runs unasked, with what runs it.
    pub unasked_commands: Vec<(String, String)>,
    /// Commands and code that change something, such as a push or a deletion.
    pub changes: Vec<String>,
    /// The first command in `SKILL.md` that changes something on another machine.
    pub first_remote_write: Option<Range<usize>>,
    /// Links from one of the skill's files to another.
    pub links: BTreeSet<(String, String)>,
    promises_read_only: bool,
    /// Indexes into `report.findings`, by rule and file.
    by_rule: HashMap<(String, String), Vec<usize>>,
    /// How often each rule has matched on each line of each file, at each severity.
    by_line: BTreeMap<(String, String, usize, Severity), usize>,
}

/// Where a finding points. Its `Span` is built only if it is kept, since long lines make that slow.
type Location<'t> = (&'t TextFile<'t>, Range<usize>);

/// Builds a finding. Nothing is recorded until `add` is called.
#[must_use]
pub struct FindingBuilder<'i, 'a> {
    scan: &'i mut Scan<'a>,
    finding: Finding,
    location: Option<Location<'i>>,
    /// The part of the location that matched, if that is less than all of it.
    words: Option<Range<usize>>,
    evidence: String,
    is_lowered: bool,
}

/// Each frontmatter field's place, and its normalised text.
pub fn normalised_fields(skill: &Skill) -> impl Iterator<Item = (Range<usize>, String)> {
    skill.frontmatter.fields.iter().map(|field| {
        let text = format!("{}: {}", field.key, field.value);
        (field.range.clone(), normalise(&text, Style::Prose))
    })
}

impl<'a> Scan<'a> {
    pub fn new(
        book: &'a Rulebook,
        kind: ItemKind,
        skill: &'a Skill,
        snapshot: &'a Snapshot,
    ) -> Self {
        let matcher = book.matcher();
        let description = match kind {
            ItemKind::Plugin => {
                let manifests = Manifests::of(snapshot);
                let [name, purpose] =
                    ["name", "description"].map(|key| manifests.text(key).unwrap_or_default());
                format!("{name}. {purpose}")
            }
            _ => format!("{}. {}", skill.name(""), skill.trigger()),
        };
        Scan {
            book,
            matcher,
            snapshot,
            kind,
            prompt_files: BTreeSet::new(),
            description: normalise(&description, Style::Prose),
            main_file: skill.main_file.clone(),
            instructions: &skill.text,
            compact_instructions: OnceCell::new(),
            decoding: Decoding::Standard,
            ambiguous_files: AmbiguousFiles::default(),
            report: Report::default(),
            evidence: EvidenceLog::default(),
            unasked_commands: Vec::new(),
            changes: Vec::new(),
            first_remote_write: None,
            links: BTreeSet::new(),
            promises_read_only: normalised_fields(skill)
                .any(|(_, said)| matcher.has("claims_read_only", &said)),
            by_rule: HashMap::new(),
            by_line: BTreeMap::new(),
        }
    }

    /// Starts a finding about part of a text.
    pub fn flag<'i>(
        &'i mut self,
        rule: &str,
        source: &Source<'i>,
        range: Range<usize>,
    ) -> FindingBuilder<'i, 'a> {
        let location = (source.file, source.locate(range));
        let context = &source.context;
        // Hiding a text or running it unasked changes the id, so an earlier acceptance lapses.
        let evidence = format!(
            "\0{}{}",
            context.hidden.is_some(),
            context.unasked.is_some()
        );
        self.start_finding(rule, source.file.path, Some(location), evidence)
    }

    /// Starts a finding about all of a text.
    pub fn flag_all<'i>(&'i mut self, rule: &str, source: &Source<'i>) -> FindingBuilder<'i, 'a> {
        self.flag(rule, source, source.all())
    }

    /// Starts a finding about a whole file.
    pub fn flag_file(&mut self, rule: &str, path: &str) -> FindingBuilder<'_, 'a> {
        let entry = self.snapshot.entries().get(archive::outermost(path));
        let hash = entry
            .and_then(|entry| entry.file.as_ref())
            .map(|file| file.hash.to_string());
        let link = entry.and_then(|entry| entry.link.as_deref());
        let evidence = hash.unwrap_or_default() + link.unwrap_or_default();
        self.start_finding(rule, path, None, evidence)
    }

    fn start_finding<'i>(
        &'i mut self,
        rule: &str,
        path: &str,
        location: Option<Location<'i>>,
        evidence: String,
    ) -> FindingBuilder<'i, 'a> {
        FindingBuilder {
            finding: self.book.blank_finding(rule, path),
            scan: self,
            location,
            words: None,
            evidence,
            is_lowered: false,
        }
    }

    /// Whether so many findings of this kind are on record that another would be dropped.
    pub fn is_at_limit(&self, rule: &str, path: &str, severity: Severity) -> bool {
        let known = self
            .by_rule
            .get(&(rule.into(), path.into()))
            .map_or(&[][..], Vec::as_slice);
        let as_severe = known
            .iter()
            .filter(|index| self.report.findings[**index].severity >= severity);
        as_severe.count() >= MAX_REPEATS
    }

    /// Counts a match, and returns whether its file or its line already has too many.
    fn is_over_limit(&mut self, finding: &Finding, line: usize) -> bool {
        if self.is_at_limit(&finding.rule, &finding.file, finding.severity) {
            return true;
        }
        let (rule, path) = (finding.rule.clone(), finding.file.clone());
        let key = (rule, path, line, finding.severity);
        let count = self.by_line.entry(key).or_default();
        *count += 1;
        *count > MAX_REPEATS
    }

    fn record(&mut self, finding: Finding) {
        if self.is_at_limit(&finding.rule, &finding.file, finding.severity) {
            return;
        }
        let findings = &mut self.report.findings;
        let known = self
            .by_rule
            .entry((finding.rule.clone(), finding.file.clone()))
            .or_default();
        // A command is checked twice: alone, and in its sentence, which may start a line earlier.
        let overlaps = |other: &Finding| {
            let spans = other.span.as_ref().zip(finding.span.as_ref());
            spans.is_some_and(|(one, two)| one.line <= two.end_line && two.line <= one.end_line)
        };
        let is_same = |other: &Finding| match other.line() == finding.line() {
            true => finding.family.is_some() || other.message == finding.message,
            false => {
                finding.family.is_some() && other.message == finding.message && overlaps(other)
            }
        };
        match known.iter().find(|index| is_same(&findings[**index])) {
            Some(index) if findings[*index].severity <= finding.severity => {
                findings[*index] = finding
            }
            Some(_) => {}
            None => {
                known.push(findings.len());
                findings.push(finding);
            }
        }
    }

    /// Records a capability, at the line where `source` starts.
    pub fn note(&mut self, kind: Capability, value: &str, source: &Source) {
        let line = source
            .file
            .lines()
            .line_of(source.locate(source.all()).start);
        self.evidence.add(kind, value, source.file.path, line);
    }

    /// Remembers a statement that changes something, if the skill promised not to.
    pub fn note_change(&mut self, statement: &str) {
        let matcher = self.matcher;
        let is_lasting =
            |code: &str| matcher.has("changes_something", code) && !matcher.has("temporary", code);
        if self.promises_read_only && is_lasting(&normalise(statement, Style::Code)) {
            self.changes.push(sanitise(statement));
        }
    }

    /// Remembers the first command that changes a remote system. `words` has no quotes or wrappers.
    pub fn note_remote_write(&mut self, command: &Source, words: &str) {
        // A command inside a sentence is often only mentioned, not run.
        let is_in_a_sentence = || command.with_surroundings(1).starts_with('`');
        let writes = || (self.matcher).has("writes_outside", &words.to_ascii_lowercase());
        let is_wanted = self.first_remote_write.is_none() && command.file.path == self.main_file;
        if is_wanted && !is_in_a_sentence() && writes() {
            self.first_remote_write = Some(command.locate(command.all()));
        }
    }

    pub fn count_unread(&mut self, bytes: u64) {
        self.report.coverage.files_unread += 1;
        self.report.coverage.bytes_unread += bytes;
    }

    pub fn count_file(&mut self, bytes: u64, is_read: bool) {
        if !is_read {
            return self.count_unread(bytes);
        }
        self.report.coverage.files_scanned += 1;
        self.report.coverage.bytes_scanned += bytes;
    }

    /// Runs `check` on the fresh scan `again` with another decoding, and takes in what it finds.
    pub fn repeat_as(&mut self, decoding: Decoding, mut again: Scan, check: impl Fn(&mut Scan)) {
        (again.decoding, again.evidence) = (decoding, self.evidence.clone());
        check(&mut again);
        self.evidence = again.evidence;
        (self.ambiguous_files).merge_threats(&mut self.report.findings, again.report.findings);
    }

    pub fn finish(mut self, is_complete: bool) -> Report {
        if !is_complete {
            let main_file = self.main_file.clone();
            self.flag_file("unread-file", &main_file)
                .message("The scan stopped early; this is a bug in skillvet")
                .add();
            self.count_unread(0);
        }
        (self.report.capabilities, self.report.evidence) = self.evidence.finish();
        self.report.sort();
        self.report.findings.shrink_to_fit();
        self.report
    }
}

impl FindingBuilder<'_, '_> {
    /// Replaces the rule's title with a message about this case.
    pub fn message(mut self, message: impl Into<String>) -> Self {
        self.finding.message = message.into();
        self
    }

    /// Appends `: detail` to the message, shortened and with secrets masked.
    pub fn detail(mut self, detail: impl AsRef<str>) -> Self {
        let detail = super::mask_secrets(&text::one_line(text::head(detail.as_ref(), 1000)));
        self.finding.message += &format!(": {}", text::width::truncate(&detail, 100));
        self
    }

    /// Appends `(note)` to the message, such as why the severity was lowered.
    pub fn note(mut self, note: Option<String>) -> Self {
        let note = note.map(|note| format!(" ({note})"));
        self.finding.message.extend(note);
        self
    }

    /// `words` is a range of the file.
    pub fn underlining(mut self, words: Range<usize>) -> Self {
        self.words = Some(words);
        self
    }

    pub fn severity(mut self, severity: Severity) -> Self {
        self.is_lowered = severity < self.finding.severity;
        if self.is_lowered {
            self.finding.confidence = super::Confidence::Low;
        }
        self.finding.severity = severity;
        self
    }

    /// Makes the finding's id depend on `evidence`, so that changing it ends an acceptance.
    pub fn depending_on(mut self, evidence: &str) -> Self {
        self.evidence += evidence;
        self
    }

    pub fn add(mut self) {
        let finding = &mut self.finding;
        if let Some(chosen) = self.scan.book.chosen_severity(&finding.rule) {
            finding.severity = if self.is_lowered {
                chosen.min(finding.severity)
            } else {
                chosen
            };
        }
        let mut written = "";
        if let Some((file, range)) = self.location {
            let line = file.lines().line_of(range.start);
            if self.scan.is_over_limit(finding, line) {
                return;
            }
            let (span, lines) = file.span(range.clone(), self.words.unwrap_or(range));
            finding.span = Some(span);
            written = lines.trim();
        }
        let (rule, path) = (&finding.rule, &finding.file);
        finding.id = Hash::of_parts(&[rule, "\0", path, "\0", written, &self.evidence]).short(32);
        finding.message = visible::line(&finding.message);
        self.scan.record(self.finding);
    }
}
