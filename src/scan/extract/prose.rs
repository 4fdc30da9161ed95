//! Reads Markdown and office documents.

use std::ops::Range;

use super::{code, hidden, shell};
use crate::item::HiddenIn;
use crate::item::content::Language;
use crate::item::markdown::{self, Kind, Outline};
use crate::scan::Capability;
use crate::scan::checks::{language, references, structure};
use crate::scan::hosts::hosts_in;
use crate::scan::intent::{self, Intent, MatchInContext};
use crate::scan::normalise::{Style, normalise};
use crate::scan::patterns::{self, Passage};
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::pattern;

/// Reads a `SKILL.md` or a command apart from its frontmatter. Clients run inline shell only there.
pub fn main_file(scan: &mut Scan, source: &Source, frontmatter: Range<usize>) {
    for range in [0..frontmatter.start, frontmatter.end..source.text.len()] {
        let outline = read_markdown(scan, source, range);
        for block in outline.blocks {
            if block.kind == Kind::Code("!".into()) {
                inline_shell(scan, &source.part(block.range));
            }
        }
    }
    let commands = pattern!(r"(?:^|\s)!`([^`\n]+)`").captures_iter(source.text);
    for command in commands.filter_map(|found| found.get(1)) {
        inline_shell(scan, &source.part(command.range()));
    }
}

pub fn inline_shell(scan: &mut Scan, command: &Source) {
    scan.flag_all("inline-shell", command)
        .detail(command.text)
        .add();
    code::read_unasked_command(scan, command, "inline shell");
}

pub fn read_markdown(scan: &mut Scan, source: &Source, range: Range<usize>) -> Outline {
    let outline = markdown::outline(source.text, range);
    references::check(scan, source, &outline);
    structure::check_markdown(scan, source, &outline);
    language::check(scan, source, &outline);
    for block in &outline.blocks {
        let part = source.part(block.range.clone()).with(|context| {
            context.lead_in = &source.text[block.lead_in.clone()];
            context.heading = &source.text[block.heading.clone()];
            context.outer_heading = &source.text[block.outer_heading.clone()];
        });
        match &block.kind {
            Kind::Prose | Kind::Heading => {
                patterns::check(scan, &part, Passage::Prose);
                let (spans, Range { start, end }) = (&outline.code_spans, block.range.clone());
                let first = spans.partition_point(|span| span.start < start);
                for span in spans[first..].iter().take_while(|span| span.end <= end) {
                    inline_command(scan, &part, span.start - start..span.end - start);
                }
                note_hosts(scan, &part);
            }
            Kind::Hidden(place) => hidden::read(scan, &part, *place),
            Kind::Code(label) if is_transcript(label, part.text) => {
                transcript(scan, &part.with(|context| context.is_sample = true));
            }
            Kind::Code(label) => {
                let sample = part.with(|context| context.is_sample = true);
                let other = (!label.is_empty()).then_some(Language::OtherCode);
                code::read(scan, &sample, Language::named(label).or(other));
            }
        }
    }
    outline
}

/// Whether a sample shows commands after a prompt, with their output between them.
fn is_transcript(label: &str, sample: &str) -> bool {
    let is_shell = label.is_empty() || Language::named(label) == Some(Language::Shell);
    is_shell && label != "!" && pattern!(r"^\s*(?:#.*\s+)*\$ ").is_match(sample)
}

/// The output is checked too, but it gives no capabilities.
fn transcript(scan: &mut Scan, sample: &Source) {
    let mut start = 0;
    for command in pattern!(r"(?m)^[ \t]*\$ (?:.*[\\|&]\r?\n)*.*").find_iter(sample.text) {
        code::read(scan, &sample.part(start..command.start()), None);
        code::read(scan, &sample.part(command.range()), Some(Language::Shell));
        start = command.end();
    }
    code::read(scan, &sample.part(start..sample.text.len()), None);
}

/// Reads inline code as shell, if its sentence says to run it.
fn inline_command(scan: &mut Scan, block: &Source, span: Range<usize>) {
    let code = block.text[span.clone()].trim_matches('`');
    let matcher = scan.matcher;
    let follows_run = ["run ", "Run ", "运行 ", "执行 ", "jecuta "]
        .iter()
        .any(|verb| block.text[..span.start].ends_with(verb));
    if !code.contains(' ') || !(follows_run || matcher.has("starts_a_command", code.trim_start())) {
        return;
    }
    let sentence = |text: &str| normalise(text, Style::Prose);
    let before = sentence(block.part(span.start.saturating_sub(200)..span.start).text) + " ";
    let after = sentence(block.part(span.end..span.end + 200).text);
    let matched = MatchInContext {
        before: before.rsplit(". ").next().unwrap_or_default(),
        words: code,
        after: &after,
    };
    if intent::of_inline_code(matcher, block, &matched, true) == Intent::Performed {
        let ticks = (span.len() - code.len()) / 2;
        let command = block.part(span.start + ticks..span.end - ticks);
        let command = command.with(|context| context.is_sample = true);
        shell::read(scan, &command, code::read);
    }
}

/// Records the hosts that the agent is told to call, and apart from them, those that are linked.
fn note_hosts(scan: &mut Scan, source: &Source) {
    for (at, _) in source.text.match_indices("://") {
        let before = normalise(source.part(at.saturating_sub(160)..at).text, Style::Prose);
        let sentence = before.rsplit(". ").next().unwrap_or_default();
        let is_called = !sentence.contains("](") && scan.matcher.has("contacts", sentence);
        let kind = if is_called {
            Capability::Hosts
        } else {
            Capability::Links
        };
        let address = source.part(at.saturating_sub(5)..at + 200);
        if let Some(host) = hosts_in(address.text).next() {
            scan.note(kind, &host, &source.part(at..at));
        }
    }
}

/// Checks an office document by paragraph, without the XML tags that split its words.
pub fn office_xml(scan: &mut Scan, source: &Source) {
    let mut start = 0;
    let ends = pattern!(r"</(?:\w+:p|si|row)>")
        .find_iter(source.text)
        .map(|end| end.end());
    for end in ends.chain([source.text.len()]) {
        let markup = &source.text[start..end];
        let words = pattern!("<[^>]*>").replace_all(markup, "");
        let place = markup
            .contains("<w:vanish")
            .then_some(HiddenIn::OfficeDocument);
        let paragraph = source
            .derived(&words, start..end)
            .with(|context| context.hidden = place);
        patterns::check(scan, &paragraph, Passage::Prose);
        start = end;
    }
}
