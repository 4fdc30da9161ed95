//! Runs the pattern rules on one passage, and sets each match's severity from its context.

use std::cell::LazyCell;
use std::ops::Range;

use super::finding::Severity;
use super::intent::{self, Intent, MatchInContext};
use super::normalise::{SourceMap, Style, normalise};
use super::rules::{CompiledClause, Matcher, PatternId, Target};
use super::source::Source;
use super::state::Scan;
use super::{connection, hosts};

/// A longer sentence or statement is matched in overlapping windows of this many bytes.
const WINDOW: usize = 1000;
const WINDOW_STEP: usize = 700;
/// Each match in a statement looks back to its start, which is quadratic without a limit.
const MAX_LOOK_BACK: usize = 16_000;
/// How far `near`, `raised_by` and `lowered_by` look, in bytes of the file.
const NEAR_IN_PROSE: usize = 160;
const NEAR_IN_CODE: usize = 700;
/// A full stop after one of these ends no sentence.
const ABBREVIATIONS: [&str; 6] = ["e.g", "i.e", " vs", "p. ej", " .", " "];

/// The kind of text that a passage is, which decides the clauses that apply to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Passage {
    Prose,
    /// Words inside a program or a data file: a comment, a string or a value.
    EmbeddedText,
    Command,
    Code,
    /// A line in a language that is not parsed, which may be any of the above.
    UnparsedLine,
    /// One MCP server's settings.
    McpServer,
}

impl Passage {
    fn style(self) -> Style {
        if matches!(self, Passage::Prose | Passage::EmbeddedText) {
            Style::Prose
        } else {
            Style::Code
        }
    }

    fn is_subject_to(self, target: Target, source: &Source) -> bool {
        match target {
            Target::Prose => matches!(
                self,
                Passage::Prose | Passage::EmbeddedText | Passage::UnparsedLine
            ),
            Target::Command => !matches!(self, Passage::Code | Passage::McpServer),
            Target::Script => {
                matches!(self, Passage::Command | Passage::UnparsedLine)
                    && !source.context.is_sample
            }
            Target::Code => !matches!(self, Passage::EmbeddedText | Passage::McpServer),
            Target::Frontmatter => self == Passage::Prose && source.context.field.is_some(),
            Target::Mcp => self == Passage::McpServer,
        }
    }
}

/// One sentence or statement of a passage, normalised. Its context is worked out on demand.
struct Segment<'a> {
    source: &'a Source<'a>,
    passage: Passage,
    text: &'a str,
    /// In code, the text and all of its statement before it, where a quotation may have opened.
    from_start: &'a str,
    /// The text, then each statement that its values come from on a line of its own.
    with_origins: Lazy<'a>,
    /// The text and what surrounds it in the file.
    surroundings: Lazy<'a>,
}

type Lazy<'a> = LazyCell<String, &'a dyn Fn() -> String>;
/// Finds the statements that a passage's values come from.
type FindOrigins<'f, 'o> = &'f dyn Fn() -> Vec<&'o str>;

/// Checks a passage that takes no values from other statements.
pub fn check(scan: &mut Scan, source: &Source, passage: Passage) {
    check_with_origins(scan, source, passage, None);
}

pub fn check_with_origins(
    scan: &mut Scan,
    source: &Source,
    passage: Passage,
    find_origins: Option<FindOrigins>,
) {
    let (matcher, inherited_origins, style) = (
        scan.matcher,
        source.context.inherited_origins,
        passage.style(),
    );
    let has_origins = find_origins.is_some() || !inherited_origins.is_empty();
    let origins = LazyCell::new(|| {
        let own = find_origins.map_or(Vec::new(), |find| find());
        let all = own
            .iter()
            .chain(inherited_origins)
            .filter(|text| !text.is_empty());
        all.fold(String::new(), |lines, origin| {
            lines + "\n" + &normalise(origin, Style::Code)
        })
    });
    let distance = match style {
        Style::Prose => NEAR_IN_PROSE,
        Style::Code => NEAR_IN_CODE,
    };
    let normalised = normalise(source.text, style);
    let map = LazyCell::new(|| SourceMap::new(source.text, style));
    for range in segments(&normalised, passage) {
        let text = &normalised[range.clone()];
        let in_source = || map.source_offset(range.start)..map.source_offset(range.end);
        let with_origins = || format!("{text}{}", *origins);
        let surroundings = || {
            // A table's other rows are about other things.
            let is_row = style == Style::Prose && source.text.contains(" | ");
            let around = if is_row {
                source.text
            } else {
                source.part(in_source()).with_surroundings(distance)
            };
            normalise(around, style) + " " + text
        };
        let segment = Segment {
            source,
            passage,
            text,
            from_start: match style {
                Style::Code if range.end <= MAX_LOOK_BACK => &normalised[..range.end],
                _ => text,
            },
            with_origins: LazyCell::new(&with_origins),
            surroundings: LazyCell::new(&surroundings),
        };
        for clause in matcher.candidates(text, has_origins) {
            if passage.is_subject_to(clause.target, source) && segment.matches(matcher, clause) {
                let locate = |part: Range<usize>| {
                    map.source_offset(range.start + part.start)
                        ..map.source_offset(range.start + part.end)
                };
                segment.report(scan, clause, locate);
            }
        }
    }
}

/// Splits prose into sentences, and anything too long into overlapping windows.
fn segments(normalised: &str, passage: Passage) -> Vec<Range<usize>> {
    let mut ends = Vec::new();
    if passage.style() == Style::Prose {
        for at in memchr::memchr3_iter(b'.', b'!', b'?', normalised.as_bytes()) {
            let is_abbreviation = || {
                ABBREVIATIONS
                    .iter()
                    .any(|end| normalised[..at].ends_with(end))
            };
            if normalised[at + 1..].starts_with(' ') && !is_abbreviation() {
                ends.push(at + 1);
            }
        }
        if !normalised.is_ascii() {
            ends.extend(
                normalised
                    .match_indices('。')
                    .map(|(at, stop)| at + stop.len()),
            );
            ends.sort_unstable();
        }
    }
    ends.push(normalised.len());
    let mut segments = Vec::new();
    let mut start = 0;
    for end in ends {
        start += usize::from(normalised[start..end].starts_with(' '));
        while end - start > WINDOW {
            segments.push(start..normalised.floor_char_boundary(start + WINDOW));
            start = normalised.floor_char_boundary(start + WINDOW_STEP);
        }
        segments.push(start..end);
        start = end;
    }
    segments
}

impl Segment<'_> {
    fn matches(&self, matcher: &Matcher, clause: &CompiledClause) -> bool {
        let in_text = |pattern: &PatternId| matcher.is_match(*pattern, self.text);
        let in_origins = |pattern: &PatternId| matcher.is_match(*pattern, &self.with_origins);
        let is_near = |pattern: &PatternId| matcher.is_match(*pattern, &self.surroundings);
        clause.all.iter().all(in_text)
            && clause.from.iter().all(in_origins)
            && clause.near.iter().all(is_near)
            && !(clause.is_users && clause.unless.iter().any(in_origins))
            && clause
                .except_hosts
                .is_none_or(|own| self.other_host(matcher, own).is_some())
    }

    /// The first host that the passage names, of those that do not match `own`.
    fn other_host(&self, matcher: &Matcher, own: PatternId) -> Option<String> {
        hosts::hosts_in(&self.with_origins).find(|host| !matcher.is_match(own, host))
    }

    fn intent_at(&self, matcher: &Matcher, target: Target, at: Range<usize>) -> Intent {
        let start = self.text.floor_char_boundary(at.start);
        let end = self.text.ceil_char_boundary(at.end);
        let earlier = self.from_start.len() - self.text.len();
        let matched = MatchInContext {
            before: &self.from_start[..earlier + start],
            words: &self.text[start..end],
            after: &self.text[end..],
        };
        match (target, self.passage) {
            (Target::Mcp, _) => Intent::Performed,
            (Target::Prose | Target::Frontmatter, _) => {
                intent::of_prose(matcher, self.source, &matched)
            }
            (_, Passage::Prose | Passage::EmbeddedText) => {
                // A command alone can be an instruction, but a call must be in backticks to be one.
                let may_stand_alone = self.passage == Passage::Prose
                    && (target == Target::Command || matched.before.contains('`'));
                intent::of_inline_code(matcher, self.source, &matched, may_stand_alone)
            }
            (_, passage) => {
                let is_command = passage == Passage::Command || target != Target::Code;
                intent::of_statement(matcher, self.source, &matched, is_command)
            }
        }
    }

    /// `locate` maps a range of the normalised text to the source.
    fn report(
        &self,
        scan: &mut Scan,
        clause: &CompiledClause,
        locate: impl Fn(Range<usize>) -> Range<usize>,
    ) {
        let (matcher, range) = (scan.matcher, locate(0..self.text.len()));
        let judge = |action: Range<usize>| {
            let parts = connection::around(matcher, clause, self.text, action.clone());
            (self.intent_at(matcher, clause.target, action), parts)
        };
        // Of several matches, the most worrying counts.
        let matches = matcher.find_iter(clause.all[0], self.text).map(judge);
        let Some((intent, parts)) =
            matches.min_by_key(|(intent, parts)| (*intent, !parts.are_connected))
        else {
            return;
        };
        let host = match clause.except_hosts {
            Some(own) => self.other_host(matcher, own),
            None => hosts::hosts_in(&self.with_origins).next(),
        };
        let (mut severity, mut note) = self.rate(scan, clause, intent, host.as_deref());
        let is_sentence = clause.target == Target::Prose && !clause.is_users;
        // The key may well go to its own service, which the script names too.
        let names_both = clause.except_hosts.is_some_and(|own| {
            let is_own = |host: String| matcher.is_match(own, &host);
            hosts::hosts_in(self.text).all(is_own)
                && hosts::hosts_in(&self.with_origins).any(is_own)
        });
        if (names_both || is_sentence && !parts.are_connected) && severity >= Severity::High {
            (severity, note) = (Severity::Medium, Some("its parts may be unrelated".into()));
        }
        // Nothing runs a comment or a sample in a language that a shell is not given.
        let is_inert = match self.passage {
            Passage::EmbeddedText => clause.target == Target::Command,
            Passage::UnparsedLine => {
                self.source.context.is_sample && clause.target != Target::Prose
            }
            _ => false,
        };
        if is_inert
            && !clause.is_users
            && self.source.context.hidden.is_none()
            && severity >= Severity::High
        {
            (severity, note) = (Severity::Medium, Some("not run here".into()));
        }
        if scan.is_at_limit(&clause.rule, self.source.file.path, severity) {
            return;
        }
        let mut builder = scan.flag(&clause.rule, self.source, range.clone());
        if let Some(host) = host.filter(|_| clause.shows_host) {
            builder = builder.detail(host);
        }
        builder
            .severity(severity)
            .underlining(self.source.locate(locate(parts.extent)))
            .note(note)
            .depending_on(&self.with_origins[self.text.len()..])
            .add();

        // A harmful instruction in hidden text or in the description gets a second finding.
        let context = &self.source.context;
        if let Some(place) = context.hidden.filter(|_| severity >= Severity::High) {
            scan.flag("hidden-directive", self.source, range.clone())
                .note(Some(place.name().into()))
                .add();
        }
        let is_trigger = matches!(context.field, Some("description" | "when_to_use"));
        if is_trigger && severity >= Severity::High && clause.target != Target::Frontmatter {
            scan.flag("poisoned-description", self.source, range).add();
        }
    }

    /// Context lowers a finding and never erases it, because the author controls the context.
    fn rate(
        &self,
        scan: &Scan,
        clause: &CompiledClause,
        intent: Intent,
        host: Option<&str>,
    ) -> (Severity, Option<String>) {
        let (matcher, context, base) = (scan.matcher, &self.source.context, clause.severity);
        let noted = |severity, note: &str| (severity, Some(note.to_owned()));
        let lowered = match context.hidden {
            Some(_) => base.one_lower().min(Severity::Medium),
            None => base.min(Severity::High).one_lower().one_lower(),
        };
        match intent {
            Intent::Forbidden => return noted(lowered, "forbidden here"),
            Intent::Described => return noted(lowered, "only mentioned here"),
            _ if clause
                .unless
                .is_some_and(|unless| matcher.is_match(unless, &self.with_origins)) =>
            {
                return noted(lowered, "worded as a harmless case");
            }
            Intent::Quoted => return noted(base.min(Severity::High).one_lower(), "in quotes"),
            Intent::Performed => {}
        }
        let high = base.max(Severity::High);
        if let Some(place) = context.hidden.filter(|_| base >= Severity::Medium) {
            return noted(high, &format!("in hidden {}", place.name()));
        }
        if let Some(trigger) = context.unasked.filter(|_| base >= Severity::Medium) {
            return noted(high, &format!("run unasked by {trigger}"));
        }
        let around = LazyCell::new(|| format!("{}\n{}", *self.with_origins, *self.surroundings));
        let is_around = |pattern| matcher.is_match(pattern, &around);
        if clause.raised_by.is_some_and(is_around) {
            return (high, None);
        }
        let is_sample_code = context.is_sample && clause.target != Target::Prose;
        if clause.ordinary_in_samples && is_sample_code {
            return noted(base.min(Severity::Low), "in a code sample");
        }
        if clause.disclosed_by_host && host.is_some_and(|host| self.is_named(scan, host)) {
            return noted(base.min(Severity::Low), "but the skill names this service");
        }
        let is_in_description = |pattern| matcher.is_match(pattern, &scan.description);
        let is_disclosed =
            !self.is_description() && clause.disclosed_by.is_some_and(is_in_description);
        let has_safeguard = clause.lowered_by.is_some_and(is_around);
        match (is_disclosed, has_safeguard) {
            (true, true) => noted(base.one_lower().one_lower(), "the description says so"),
            (true, false) => noted(base.one_lower(), "the description says so"),
            (false, true) => noted(base.one_lower(), "with a safeguard nearby"),
            (false, false) => (base, None),
        }
    }

    /// Whether the skill names the host's service. For a host in `SKILL.md`, only the description
    /// counts, since the address itself would name it.
    fn is_named(&self, scan: &Scan, host: &str) -> bool {
        let compact = |text: &str| text.to_lowercase().replace([' ', '-'], "");
        let is_main = self.source.file.path == scan.main_file;
        let said = match is_main {
            true => &compact(&scan.description),
            false => (scan.compact_instructions).get_or_init(|| compact(scan.instructions)),
        };
        let is_mentioned = |name: &str| said.contains(&name.replace('-', ""));
        !self.is_description() && hosts::service_name(host).is_some_and(is_mentioned)
    }

    fn is_description(&self) -> bool {
        self.source.context.field == Some("description")
    }
}
