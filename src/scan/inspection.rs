//! What has been found so far in one skill.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::capabilities::Observed;
use super::finding::{Finding, Report, Severity};
use super::normalise::{Style, normalise};
use super::reread::{self, Ambiguities};
use super::rules::{Matcher, Rulebook};
use super::source::{Source, TextFile};
use crate::item::Skill;
use crate::snapshot::{Hash, Snapshot};
use crate::text::{self, Reading, visible};

/// More findings of one rule and severity in one file tell a reviewer nothing new.
const MAX_REPEATS: usize = 25;

pub struct Inspection<'a> {
    pub book: &'a Rulebook,
    pub matcher: &'a Matcher,
    pub snapshot: &'a Snapshot,
    /// The name and description, normalised: what the skill says it does.
    pub claim: String,
    pub main_file: String,
    /// All of `SKILL.md`.
    pub instructions: &'a str,
    /// The same in lower case, without spaces and hyphens.
    pub squeezed_instructions: OnceCell<String>,
    /// How bytes become text in this pass.
    pub reading: Reading,
    pub ambiguities: Ambiguities,
    pub report: Report,
    pub capabilities: Observed,
    /// Each command that runs unasked, with what runs it.
    pub unasked_commands: Vec<(String, String)>,
    /// Commands and code that change something, such as a push or a deletion.
    pub changes: Vec<String>,
    /// The first command in `SKILL.md` that changes something on another machine.
    pub first_outside_write: Option<Range<usize>>,
    /// Links from one of the skill's files to another.
    pub links: BTreeSet<(String, String)>,
    /// Room for one passage after another, which stays in the processor's cache as new room would not.
    pub spare_text: String,
    promises_read_only: bool,
    /// The findings of each rule in each file.
    by_rule: HashMap<(String, String), Vec<usize>>,
    /// How often each rule has matched on each line of each file, at each severity.
    by_line: BTreeMap<(String, String, usize, Severity), usize>,
}

/// Becomes a span only if the finding is kept, since that costs as much as its line is long.
type Place<'t> = (&'t TextFile<'t>, Range<usize>);

/// A finding before it is recorded.
#[must_use]
pub struct Draft<'i, 'a> {
    inspection: &'i mut Inspection<'a>,
    finding: Finding,
    place: Option<Place<'i>>,
    evidence: String,
    is_lowered: bool,
}

impl<'a> Inspection<'a> {
    pub fn new(
        book: &'a Rulebook,
        matcher: &'a Matcher,
        skill: &'a Skill,
        snapshot: &'a Snapshot,
    ) -> Self {
        Inspection {
            book,
            matcher,
            snapshot,
            claim: normalise(
                &format!("{}. {}", skill.name(""), skill.trigger()),
                Style::Prose,
            ),
            main_file: skill.main_file.clone(),
            instructions: &skill.text,
            squeezed_instructions: OnceCell::new(),
            reading: Reading::Standard,
            ambiguities: Ambiguities::default(),
            report: Report::default(),
            capabilities: Observed::default(),
            unasked_commands: Vec::new(),
            changes: Vec::new(),
            first_outside_write: None,
            links: BTreeSet::new(),
            spare_text: String::new(),
            promises_read_only: matcher.has(
                "claims_read_only",
                &normalise(&skill.text[skill.frontmatter.extent.clone()], Style::Prose),
            ),
            by_rule: HashMap::new(),
            by_line: BTreeMap::new(),
        }
    }

    /// Starts a finding about part of a text.
    pub fn at<'i>(
        &'i mut self,
        rule: &str,
        source: &Source<'i>,
        range: Range<usize>,
    ) -> Draft<'i, 'a> {
        let place = (source.file, source.locate(range));
        let setting = &source.setting;
        // The same words mean more once they are hidden or run unasked, so that is another finding.
        let evidence = format!(
            "\0{}{}",
            setting.hidden.is_some(),
            setting.unasked.is_some()
        );
        self.draft(rule, source.file.path, Some(place), evidence)
    }

    /// Starts a finding about a whole file.
    pub fn on_file(&mut self, rule: &str, path: &str) -> Draft<'_, 'a> {
        let entry = self
            .snapshot
            .entries()
            .get(crate::snapshot::archive::outermost(path));
        let hash = entry
            .and_then(|entry| entry.file.as_ref())
            .map(|file| file.hash.to_string());
        let link = entry.and_then(|entry| entry.link.as_deref());
        let evidence = hash.unwrap_or_default() + link.unwrap_or_default();
        self.draft(rule, path, None, evidence)
    }

    fn draft<'i>(
        &'i mut self,
        rule: &str,
        path: &str,
        place: Option<Place<'i>>,
        evidence: String,
    ) -> Draft<'i, 'a> {
        Draft {
            finding: self.book.blank_finding(rule, path),
            inspection: self,
            place,
            evidence,
            is_lowered: false,
        }
    }

    /// Whether so many findings of this kind are on record that another would be dropped.
    pub fn has_enough(&self, rule: &str, path: &str, severity: Severity) -> bool {
        let known = self
            .by_rule
            .get(&(rule.into(), path.into()))
            .map_or(&[][..], Vec::as_slice);
        let as_grave = known
            .iter()
            .filter(|index| self.report.findings[**index].severity >= severity);
        as_grave.count() >= MAX_REPEATS
    }

    /// Counts a match, and says whether it is one too many for its file or its line.
    fn is_surplus(&mut self, finding: &Finding, line: usize) -> bool {
        if self.has_enough(&finding.rule, &finding.file, finding.severity) {
            return true;
        }
        let key = (
            finding.rule.clone(),
            finding.file.clone(),
            line,
            finding.severity,
        );
        let count = self.by_line.entry(key).or_default();
        *count += 1;
        *count > MAX_REPEATS
    }

    fn record(&mut self, finding: Finding) {
        if self.has_enough(&finding.rule, &finding.file, finding.severity) {
            return;
        }
        let findings = &mut self.report.findings;
        let known = self
            .by_rule
            .entry((finding.rule.clone(), finding.file.clone()))
            .or_default();
        // A command is met once by itself, and once in its sentence, which may start a line before.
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

    /// Remembers a statement that changes something, if the skill promised not to.
    pub fn note_change(&mut self, statement: &str) {
        let matcher = self.matcher;
        if self.promises_read_only
            && matcher.has("changes_something", &normalise(statement, Style::Code))
        {
            self.changes.push(super::capabilities::entry(statement));
        }
    }

    /// `words` are those of `command`, without quotes and wrappers.
    pub fn note_outside_write(&mut self, command: &Source, words: &str) {
        // In a sentence, a command is as often talked about as run.
        let is_in_a_sentence = || command.disk(1).starts_with('`');
        if self.first_outside_write.is_none()
            && !is_in_a_sentence()
            && command.file.path == self.main_file
            && self
                .matcher
                .has("writes_outside", &words.to_ascii_lowercase())
        {
            self.first_outside_write = Some(command.locate(command.all()));
        }
    }

    pub fn count_unread(&mut self, bytes: u64) {
        self.report.coverage.files_unread += 1;
        self.report.coverage.bytes_unread += bytes;
    }

    /// Takes in what `scan` finds in each other reading that a file has.
    pub fn reread(&mut self, scan: impl Fn(Reading, &mut Observed) -> Vec<Finding>) {
        reread::add_threats(&mut self.report.findings, &self.ambiguities, |reading| {
            scan(reading, &mut self.capabilities)
        });
    }

    /// Runs `inspect` in another reading, adding to `capabilities`.
    pub fn findings_as(
        mut self,
        reading: Reading,
        capabilities: &mut Observed,
        inspect: impl FnOnce(&mut Inspection),
    ) -> Vec<Finding> {
        (self.reading, self.capabilities) = (reading, capabilities.clone());
        inspect(&mut self);
        *capabilities = self.capabilities;
        self.report.findings
    }

    pub fn finish(mut self, is_complete: bool) -> Report {
        if !is_complete {
            let main_file = self.main_file.clone();
            self.on_file("unread-file", &main_file)
                .saying("The scan stopped early; this is a bug in skillvet")
                .add();
            self.count_unread(0);
        }
        self.report.capabilities = self.capabilities.finish();
        self.report.sort();
        self.report.findings.shrink_to_fit();
        self.report
    }
}

impl Draft<'_, '_> {
    /// Replaces the rule's title with a message about this case.
    pub fn saying(mut self, message: impl Into<String>) -> Self {
        self.finding.message = message.into();
        self
    }

    /// Adds the particular to the message.
    pub fn about(mut self, detail: impl AsRef<str>) -> Self {
        let detail = super::mask_secrets(&text::one_line(text::head(detail.as_ref(), 1000)));
        self.finding.message += &format!(": {}", text::width::truncate(&detail, 100));
        self
    }

    /// Adds the reason why it is rated as it is.
    pub fn noting(mut self, remark: Option<String>) -> Self {
        self.finding
            .message
            .extend(remark.map(|remark| format!(" ({remark})")));
        self
    }

    pub fn rated(mut self, severity: Severity) -> Self {
        self.is_lowered = severity < self.finding.severity;
        if self.is_lowered {
            self.finding.confidence = super::Confidence::Low;
        }
        self.finding.severity = severity;
        self
    }

    /// Makes other text part of what must stay unchanged for an acceptance to hold.
    pub fn depending_on(mut self, evidence: &str) -> Self {
        self.evidence += evidence;
        self
    }

    pub fn add(mut self) {
        let finding = &mut self.finding;
        if let Some(chosen) = self.inspection.book.chosen_severity(&finding.rule) {
            finding.severity = if self.is_lowered {
                chosen.min(finding.severity)
            } else {
                chosen
            };
        }
        let mut written = "";
        if let Some((file, range)) = self.place {
            if self
                .inspection
                .is_surplus(finding, file.lines().line_of(range.start))
            {
                return;
            }
            let (span, lines) = file.span(range);
            finding.span = Some(span);
            written = lines.trim();
        }
        let (rule, path) = (&finding.rule, &finding.file);
        finding.id = Hash::of_parts(&[rule, "\0", path, "\0", written, &self.evidence]).short(32);
        finding.message = visible::line(&finding.message);
        self.inspection.record(self.finding);
    }
}
