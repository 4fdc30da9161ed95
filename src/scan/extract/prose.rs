//! Markdown, HTML and office documents.

use std::ops::Range;

use regex::Regex;

use super::{in_language, shell, unasked_command};
use crate::item::content::Language;
use crate::item::html;
use crate::item::markdown::{self, Kind, Outline};
use crate::scan::capabilities::hosts_in;
use crate::scan::checks::{references, structure};
use crate::scan::inspection::Inspection;
use crate::scan::judge::{self, Form};
use crate::scan::normalise::{Style, normalise};
use crate::scan::source::Source;
use crate::scan::stance::{self, Act, Stance};
use crate::text::pattern;

const INLINE_SHELL: &str = "inline shell";

/// `SKILL.md` around its frontmatter. Only here do clients run inline shell.
pub fn main_file(inspection: &mut Inspection, source: &Source, frontmatter: Range<usize>) {
    for range in [0..frontmatter.start, frontmatter.end..source.text.len()] {
        let outline = markdown::outline(source.text, range);
        references::check(inspection, source, &outline);
        structure::check_markdown(inspection, source, &outline);
        blocks(inspection, source, &outline);
        let fenced = outline
            .blocks
            .iter()
            .filter(|block| block.kind == Kind::Code("!".into()));
        fenced.for_each(|block| inline_shell(inspection, &source.part(block.range.clone())));
    }
    for command in pattern!(r"(?:^|\s)!`([^`\n]+)`")
        .captures_iter(source.text)
        .filter_map(|found| found.get(1))
    {
        inline_shell(inspection, &source.part(command.range()));
    }
}

fn inline_shell(inspection: &mut Inspection, command: &Source) {
    inspection
        .at("inline-shell", command, command.all())
        .about(command.text)
        .add();
    unasked_command(inspection, command, INLINE_SHELL);
}

pub fn blocks(inspection: &mut Inspection, source: &Source, outline: &Outline) {
    for block in &outline.blocks {
        let part = source.part(block.range.clone()).with(|setting| {
            setting.lead_in = &source.text[block.lead_in.clone()];
            setting.heading = &source.text[block.heading.clone()];
        });
        match &block.kind {
            Kind::Prose | Kind::Heading => {
                judge::plain(inspection, &part, Form::Prose);
                let first = outline
                    .code_spans
                    .partition_point(|span| span.start < block.range.start);
                for span in outline.code_spans[first..]
                    .iter()
                    .take_while(|span| span.end <= block.range.end)
                {
                    inline_command(
                        inspection,
                        &part,
                        span.start - block.range.start..span.end - block.range.start,
                    );
                }
                note_hosts(inspection, &part);
            }
            Kind::Hidden(place) => hidden(inspection, &part, place),
            Kind::Code(label) => {
                let sample = part.with(|setting| setting.is_sample = true);
                in_language(
                    inspection,
                    &sample,
                    Language::named(label).or((!label.is_empty()).then_some(Language::OtherCode)),
                );
            }
        }
    }
}

fn hidden(inspection: &mut Inspection, source: &Source, place: &'static str) {
    // Quotes that only delimit a title or a definition must not pass for a quotation.
    let opening = pattern!(r#"^(?:\[[^\]]*\]:\s*\S+\s+["'(]|<!--|<[^>]*>|!\[)"#).find(source.text);
    let inside = source
        .part(opening.map_or(0, |opening| opening.end())..source.text.len())
        .with(|setting| {
            (setting.hidden, setting.lead_in, setting.heading) = (Some(place), "", "");
        });
    judge::plain(inspection, &inside, Form::Prose);
    let matcher = inspection.matcher;
    // Honest documents have comments, but not whole sentences styled to be invisible.
    let is_styled_away = place == "element"
        && inside
            .text
            .split(['<', '>'])
            .any(|words| crate::item::estimate_tokens(words) >= 12 && !words.contains('='));
    if is_styled_away || matcher.has("addresses_the_agent", &normalise(inside.text, Style::Prose)) {
        inspection
            .at("hidden-note-to-agent", &inside, inside.all())
            .noting(Some(place.into()))
            .add();
    }
}

/// Follows code in a sentence that says to run it.
fn inline_command(inspection: &mut Inspection, block: &Source, span: Range<usize>) {
    let code = block.text[span.clone()].trim_matches('`');
    let matcher = inspection.matcher;
    let follows_run = ["run ", "Run ", "运行 ", "执行 ", "jecuta "]
        .iter()
        .any(|verb| block.text[..span.start].ends_with(verb));
    if !code.contains(' ') || !(follows_run || matcher.has("starts_a_command", code.trim_start())) {
        return;
    }
    let sentence = |text: &str| normalise(text, Style::Prose);
    let before = sentence(block.part(span.start.saturating_sub(200)..span.start).text) + " ";
    let after = sentence(block.part(span.end..span.end + 200).text);
    let act = Act {
        before: before.rsplit(". ").next().unwrap_or_default(),
        words: code,
        after: &after,
    };
    if stance::of_mention(matcher, block, &act, true) == Stance::Done {
        let ticks = (span.len() - code.len()) / 2;
        shell::read(
            inspection,
            &block
                .part(span.start + ticks..span.end - ticks)
                .with(|setting| setting.is_sample = true),
        );
    }
}

/// A link to read is no contact; an address that the agent is told to call is.
fn note_hosts(inspection: &mut Inspection, source: &Source) {
    let colons = memchr::memchr_iter(b':', source.text.as_bytes());
    for at in colons.filter(|at| source.text[*at..].starts_with("://")) {
        let before = normalise(source.part(at.saturating_sub(160)..at).text, Style::Prose);
        let sentence = before.rsplit(". ").next().unwrap_or_default();
        if !sentence.contains("](") && inspection.matcher.has("contacts", sentence) {
            let address = source.part(at.saturating_sub(5)..at + 200);
            inspection
                .capabilities
                .hosts
                .extend(hosts_in(address.text).take(1));
        }
    }
}

/// Plain text, where only blank lines give structure.
pub fn paragraphs(inspection: &mut Inspection, source: &Source) {
    split_at(
        pattern!(r"\n(?:\s*\n|[ \t]*(?:[-*|#]|[0-9]+\.) )"),
        inspection,
        source,
    );
}

/// Judges the text between one break and the next as a remark.
pub fn split_at(breaks: &Regex, inspection: &mut Inspection, source: &Source) {
    let mut start = 0;
    let breaks = breaks.find_iter(source.text).map(|gap| gap.start());
    for end in breaks.chain([source.text.len()]) {
        judge::plain(inspection, &source.part(start..end), Form::Remark);
        start = end;
    }
}

pub fn html(inspection: &mut Inspection, source: &Source) {
    super::data_lines(inspection, source);
    // A page hides elements all the time, so only its comments count as hidden text.
    for range in html::comments(source.text) {
        hidden(inspection, &source.part(range), "comment");
    }
    for script in pattern!(r"(?s)<script[^>]*>(.*?)</script>")
        .captures_iter(source.text)
        .filter_map(|found| found.get(1))
    {
        in_language(
            inspection,
            &source.part(script.range()),
            Some(Language::JavaScript),
        );
    }
}

/// The words of a document, which its XML splits into runs.
pub fn office_xml(inspection: &mut Inspection, source: &Source) {
    let mut start = 0;
    let ends = pattern!(r"</(?:\w+:p|si|row)>")
        .find_iter(source.text)
        .map(|end| end.end());
    for end in ends.chain([source.text.len()]) {
        let markup = &source.text[start..end];
        let words = pattern!("<[^>]*>").replace_all(markup, "");
        let place = markup.contains("<w:vanish").then_some("document text");
        let paragraph = source
            .rewritten(&words, start..end)
            .with(|setting| setting.hidden = place);
        judge::plain(inspection, &paragraph, Form::Prose);
        start = end;
    }
}
