//! Picks the reader for a piece of code by its language.

use super::{embedded_text, hidden, observe, script, shell, unparsed};
use crate::item::content::Language;
use crate::item::{HiddenIn, html};
use crate::scan::Capability;
use crate::scan::normalise::{Style, normalise};
use crate::scan::patterns::Passage;
use crate::scan::rules::{Matcher, Target};
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::pattern;

/// The parsers are given this function as a callback, to read code nested in other code.
pub fn read(scan: &mut Scan, source: &Source, language: Option<Language>) {
    let is_sample = source.context.is_sample && language != Some(Language::Shell);
    let is_program = |language| {
        !matches!(
            language,
            Language::Markdown | Language::Html | Language::Data
        )
    };
    if is_sample && language.is_some_and(is_program) {
        observe::code(scan, source, None);
    }
    let is_parsed = match language {
        _ if source.is_nested_too_deep() => false,
        Some(Language::Shell) => shell::read(scan, source, read),
        Some(language @ (Language::Python | Language::JavaScript | Language::TypeScript)) => {
            let is_skipped = is_sample && !is_worth_parsing(scan.matcher, source.text);
            is_skipped || script::read(scan, source, language, read)
        }
        _ => false,
    };
    match language {
        _ if is_parsed => {}
        Some(Language::Html) => read_html(scan, source),
        Some(Language::Data) => unparsed::data_lines(scan, source),
        Some(Language::Markdown) | None => {
            embedded_text::paragraphs(scan, source);
            unparsed::lines(scan, source, Passage::Command);
        }
        Some(_) => {
            if !is_sample {
                observe::code(scan, source, None);
            }
            unparsed::lines(scan, source, Passage::UnparsedLine);
        }
    }
}

/// Parsing is the slowest step, and most samples lack the words that any rule requires. Statements
/// are matched as code, and strings and comments as prose, so both forms are tried.
fn is_worth_parsing(matcher: &Matcher, sample: &str) -> bool {
    let as_code = normalise(sample, Style::Code);
    let has_candidates = |text: &str| {
        let mut clauses = matcher.candidates(text, false).into_iter();
        clauses.any(|clause| !matches!(clause.target, Target::Frontmatter | Target::Mcp))
    };
    has_candidates(&as_code)
        || matcher.has("starts_a_process", &as_code)
        || has_candidates(&normalise(sample, Style::Prose))
}

/// Reads a command that `trigger` runs without the user or the agent asking for it.
pub fn read_unasked_command(scan: &mut Scan, source: &Source, trigger: &str) {
    scan.note(
        Capability::Unasked,
        &format!("{trigger}: {}", source.text),
        source,
    );
    (scan.unasked_commands).push((source.text.into(), trigger.into()));
    let source = (source.clone()).with(|context| context.unasked = Some(trigger));
    read(scan, &source, Some(Language::Shell));
}

fn read_html(scan: &mut Scan, source: &Source) {
    unparsed::data_lines(scan, source);
    // A page hides elements all the time, so only its comments count as hidden text.
    for range in html::comments(source.text) {
        hidden::read(scan, &source.part(range), HiddenIn::Comment);
    }
    let scripts = pattern!(r"(?s)<script[^>]*>(.*?)</script>").captures_iter(source.text);
    for script in scripts.filter_map(|found| found.get(1)) {
        let script = source.part(script.range());
        read(scan, &script, Some(Language::JavaScript));
    }
}
