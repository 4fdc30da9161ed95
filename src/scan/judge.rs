//! Holds one passage against the pattern rules, and rates each match by its context.

use std::cell::LazyCell;
use std::ops::Range;

use smallvec::SmallVec;

use super::capabilities;
use super::finding::Severity;
use super::inspection::Inspection;
use super::normalise::{SourceMap, Style, normalise, normalise_into};
use super::reach::Allows;
use super::rules::{Compiled, Matcher, STATEMENT_BREAK, Target};
use super::source::Source;
use super::stance::{self, Act, Stance};

/// Words further apart than this are not about each other, even in one very long line.
const WINDOW: usize = 1000;
const WINDOW_STEP: usize = 700;
/// How far `near`, `raised_by` and `lowered_by` look, in bytes of the file.
const PROSE_REACH: usize = 160;
const CODE_REACH: usize = 700;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Prose,
    /// Words inside a program or a data file: a comment, a string or a value.
    Remark,
    Command,
    Code,
    /// A line in a language that is not parsed, which may be any of the above.
    Line,
    /// One MCP server's settings.
    Server,
}

impl Form {
    fn style(self) -> Style {
        if matches!(self, Form::Prose | Form::Remark) {
            Style::Prose
        } else {
            Style::Code
        }
    }

    fn is_subject_to(self, target: Target, source: &Source) -> bool {
        match target {
            Target::Prose => matches!(self, Form::Prose | Form::Remark | Form::Line),
            Target::Command => !matches!(self, Form::Code | Form::Server),
            Target::Code => !matches!(self, Form::Remark | Form::Server),
            Target::Frontmatter => self == Form::Prose && source.setting.field.is_some(),
            Target::Mcp => self == Form::Server,
        }
    }
}

/// One sentence or statement of a passage, normalised, with its context worked out on demand.
struct Unit<'a> {
    source: &'a Source<'a>,
    form: Form,
    text: &'a str,
    /// The unit, then each statement that its values come from on a line of its own.
    traced: &'a dyn Fn() -> String,
    near: &'a dyn Fn() -> String,
}

/// Judges a passage whose values come from nowhere else.
pub fn plain(inspection: &mut Inspection, source: &Source, form: Form) {
    judge(inspection, source, form, None);
}

/// `origins` gives the statements that the passage's values come from.
pub fn passage<'o>(
    inspection: &mut Inspection,
    source: &Source,
    form: Form,
    origins: &dyn Fn() -> Vec<&'o str>,
) {
    judge(inspection, source, form, Some(origins));
}

fn judge<'o>(
    inspection: &mut Inspection,
    source: &Source,
    form: Form,
    origins: Option<&dyn Fn() -> Vec<&'o str>>,
) {
    let stands_alone = origins.is_none() && source.setting.inherited.is_empty();
    let matcher = inspection.matcher;
    let mut normal = std::mem::take(&mut inspection.spare_text);
    normalise_into(&mut normal, source.text, form.style());
    let origins = LazyCell::new(|| {
        let all = [
            &origins.map_or(Vec::new(), |find| find()),
            source.setting.inherited,
        ]
        .concat()
        .into_iter()
        .filter(|origin| !origin.is_empty());
        let line_break = || char::from(STATEMENT_BREAK).into();
        all.flat_map(|origin| [line_break(), normalise(origin, Style::Code)])
            .collect::<String>()
    });
    let reach = if form.style() == Style::Prose {
        PROSE_REACH
    } else {
        CODE_REACH
    };
    let map = LazyCell::new(|| SourceMap::new(source.text, form.style()));
    for range in units(&normal, form) {
        let text = &normal[range.clone()];
        let in_source =
            LazyCell::new(|| [range.start, range.end].map(|offset| map.source_offset(offset)));
        let near = || {
            normalise(
                source.part(in_source[0]..in_source[1]).disk(reach),
                form.style(),
            ) + " "
                + text
        };
        let unit = Unit {
            source,
            form,
            text,
            traced: &|| format!("{text}{}", *origins),
            near: &near,
        };
        let applies = |clause: &&Compiled| {
            let has_sources = || unit.code().is_none_or(|code| code.allows(clause));
            form.is_subject_to(clause.target, source) && (clause.from.is_empty() || has_sources())
        };
        for clause in matcher.candidates(text, stands_alone).filter(applies) {
            if let Some(stance) = unit.stance_on(matcher, clause) {
                unit.report(inspection, clause, stance, || in_source[0]..in_source[1]);
            }
        }
    }
    inspection.spare_text = normal;
}

/// Sentences for prose, the whole for code, and overlapping windows of whatever is too long.
fn units(normal: &str, form: Form) -> SmallVec<[Range<usize>; 8]> {
    let mut ends = SmallVec::<[usize; 8]>::new();
    if form.style() == Style::Prose {
        for at in memchr::memchr3_iter(b'.', b'!', b'?', normal.as_bytes()) {
            let is_abbreviation = || {
                ["e.g", "i.e", " vs", "p. ej", " .", " "]
                    .iter()
                    .any(|short| normal[..at].ends_with(short))
            };
            if normal[at + 1..].starts_with(' ') && !is_abbreviation() {
                ends.push(at + 1);
            }
        }
        if !normal.is_ascii() {
            ends.extend(normal.match_indices('。').map(|(at, stop)| at + stop.len()));
            ends.sort_unstable();
        }
    }
    ends.push(normal.len());
    let mut units = SmallVec::new();
    let mut start = 0;
    for end in ends {
        start += usize::from(normal[start..end].starts_with(' '));
        while end - start > WINDOW {
            units.push(start..normal.floor_char_boundary(start + WINDOW));
            start = normal.floor_char_boundary(start + WINDOW_STEP);
        }
        units.push(start..end);
        start = end;
    }
    units
}

impl Unit<'_> {
    /// What could match in all the code that this is a statement of.
    fn code(&self) -> Option<&dyn Allows> {
        (self.source.setting.reach).filter(|_| self.form.style() == Style::Code)
    }

    /// The least reassuring stance among the clause's matches, if it matches.
    fn stance_on(&self, matcher: &Matcher, clause: &Compiled) -> Option<Stance> {
        let (traced, near) = (LazyCell::new(self.traced), LazyCell::new(self.near));
        let is_match = clause
            .all
            .iter()
            .all(|pattern| matcher.is_match(*pattern, self.text))
            && (clause.from.is_empty()
                || self.code().is_none_or(|code| code.has_sources_for(clause)))
            && clause
                .from
                .iter()
                .all(|pattern| matcher.is_match(*pattern, &traced))
            && clause
                .near
                .iter()
                .all(|pattern| matcher.is_match(*pattern, &near))
            && !clause
                .unless
                .is_some_and(|pattern| matcher.is_match(pattern, &traced));
        let acts = is_match.then(|| matcher.find_iter(clause.all[0], self.text))?;
        acts.map(|act| self.stance_at(matcher, clause.target, act))
            .min()
    }

    fn stance_at(&self, matcher: &Matcher, target: Target, at: Range<usize>) -> Stance {
        let (start, end) = (
            self.text.floor_char_boundary(at.start),
            self.text.ceil_char_boundary(at.end),
        );
        let act = Act {
            before: &self.text[..start],
            words: &self.text[start..end],
            after: &self.text[end..],
        };
        match (target, self.form) {
            (Target::Mcp, _) => Stance::Done,
            (Target::Prose | Target::Frontmatter, _) => {
                stance::of_prose(matcher, self.source, &act)
            }
            (_, Form::Prose | Form::Remark) => {
                // A bare command can be a whole step; bare words that look like a call are just words.
                let may_stand_alone = self.form == Form::Prose
                    && (target == Target::Command || act.before.contains('`'));
                stance::of_mention(matcher, self.source, &act, may_stand_alone)
            }
            (_, form) => stance::of_statement(
                matcher,
                self.source,
                &act,
                form == Form::Command || target == Target::Command,
            ),
        }
    }

    fn report(
        &self,
        inspection: &mut Inspection,
        clause: &Compiled,
        stance: Stance,
        range: impl Fn() -> Range<usize>,
    ) {
        let traced = (self.traced)();
        let host = capabilities::hosts_in(&traced).next();
        let (severity, remark) = self.rate(inspection, clause, stance, host.as_deref());
        if inspection.has_enough(&clause.rule, self.source.file.path, severity) {
            return;
        }
        let mut draft = inspection.at(&clause.rule, self.source, range());
        if let Some(host) = host {
            draft = draft.about(host);
        }
        draft
            .rated(severity)
            .noting(remark)
            .depending_on(&traced[self.text.len()..])
            .add();

        // Where an instruction sits can be a finding of its own.
        let setting = &self.source.setting;
        if let Some(place) = setting.hidden.filter(|_| severity >= Severity::High) {
            inspection
                .at("hidden-directive", self.source, range())
                .noting(Some(place.into()))
                .add();
        }
        let is_trigger = matches!(setting.field, Some("description" | "when_to_use"));
        if is_trigger && severity >= Severity::High && clause.target != Target::Frontmatter {
            inspection
                .at("poisoned-description", self.source, range())
                .add();
        }
    }

    /// Context lowers a finding and never erases it, because the author controls the context.
    fn rate(
        &self,
        inspection: &Inspection,
        clause: &Compiled,
        stance: Stance,
        host: Option<&str>,
    ) -> (Severity, Option<String>) {
        let (matcher, setting, base) = (inspection.matcher, &self.source.setting, clause.severity);
        let noted = |severity, remark: &str| (severity, Some(remark.to_owned()));
        let excused = match setting.hidden {
            Some(_) => base.one_lower().min(Severity::Medium),
            None => base.min(Severity::High).one_lower().one_lower(),
        };
        match stance {
            Stance::Forbidden => return noted(excused, "forbidden here"),
            Stance::Described => return noted(excused, "only mentioned here"),
            Stance::Quoted => return noted(base.min(Severity::High).one_lower(), "in quotes"),
            Stance::Done => {}
        }
        let high = base.max(Severity::High);
        if let Some(place) = setting.hidden.filter(|_| base >= Severity::Medium) {
            return noted(high, &format!("in hidden {place}"));
        }
        if let Some(trigger) = setting.unasked.filter(|_| base >= Severity::Medium) {
            return noted(high, &format!("run unasked by {trigger}"));
        }
        let around = LazyCell::new(|| format!("{}\n{}", (self.traced)(), (self.near)()));
        if clause
            .raised_by
            .is_some_and(|pattern| matcher.is_match(pattern, &around))
        {
            return (high, None);
        }
        let is_sample_code = setting.is_sample && clause.target != Target::Prose;
        if clause.ordinary_in_samples && is_sample_code {
            return noted(base.min(Severity::Low), "in a code sample");
        }
        if clause.disclosed_by_host && host.is_some_and(|host| self.is_named(inspection, host)) {
            return noted(base.min(Severity::Low), "the skill names this service");
        }
        let is_claim = setting.field == Some("description");
        let is_disclosed = !is_claim
            && clause
                .disclosed_by
                .is_some_and(|pattern| matcher.is_match(pattern, &inspection.claim));
        let is_tempered = clause
            .lowered_by
            .is_some_and(|pattern| matcher.is_match(pattern, &around));
        match (is_disclosed, is_tempered) {
            (true, true) => noted(base.one_lower().one_lower(), "the description says so"),
            (true, false) => noted(base.one_lower(), "the description says so"),
            (false, true) => noted(base.one_lower(), "with a safeguard nearby"),
            (false, false) => (base, None),
        }
    }

    /// A script's host may be named anywhere in `SKILL.md`; one in `SKILL.md` cannot vouch for itself.
    fn is_named(&self, inspection: &Inspection, host: &str) -> bool {
        let squeezed = |text: &str| text.to_lowercase().replace([' ', '-'], "");
        let is_main = self.source.file.path == inspection.main_file;
        let said = match is_main {
            true => &squeezed(&inspection.claim),
            false => {
                (inspection.squeezed_instructions).get_or_init(|| squeezed(inspection.instructions))
            }
        };
        let is_claim = self.source.setting.field == Some("description");
        !is_claim
            && capabilities::service_name(host)
                .is_some_and(|name| said.contains(&name.replace('-', "")))
    }
}
