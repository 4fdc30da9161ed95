//! Python, JavaScript and TypeScript: statements with the origins of their values, the commands
//! they run, and the words in their strings and comments.

mod javascript;
mod outline;
mod python;

use std::ops::Range;

use super::{in_language, lines, syntax};
use crate::scan::inspection::Inspection;
use crate::scan::judge::{self, Form};
use crate::scan::source::Source;
use crate::skill::content::Language;

/// Returns whether the text could be parsed.
pub fn read(inspection: &mut Inspection, source: &Source, language: Language) -> bool {
    let parsed = match language {
        _ if source.text.len() > syntax::MAX_PARSED_BYTES => None,
        Language::Python => python::outline(source.text),
        _ => javascript::outline(source.text, language),
    };
    let Some(mut script) = parsed else {
        return false;
    };
    script.bind_arguments();

    for range in &script.statements {
        let statement = source.part(range.clone());
        inspection.capabilities.observe_code(statement.text);
        if !source.setting.is_sample {
            inspection.note_change(statement.text);
        }
        judge::passage(inspection, &statement, Form::Code, &|| {
            script.flow.origins(range.clone())
        });
    }
    for call in script.calls.iter().filter(|call| call.runs_a_command()) {
        // Python's `exec` takes Python.
        if language == Language::Python && call.callee == "exec" {
            continue;
        }
        let command = script.command_of(call);
        let origins = script.flow.origins(call.range.clone());
        let source = source
            .rewritten(&command, call.range.clone())
            .with(|setting| setting.inherited = &origins);
        in_language(inspection, &source, Some(Language::Shell));
    }
    for range in joined(&script.strings, source.text)
        .into_iter()
        .chain(joined(&script.comments, source.text))
    {
        if range.len() >= 16 {
            super::prose::paragraphs(inspection, &source.part(range));
        }
    }
    script
        .unparsed
        .iter()
        .for_each(|range| lines(inspection, &source.part(range.clone()), Form::Line));
    true
}

/// Neighbouring comments, and strings that only continue each other, are one text.
fn joined(ranges: &[Range<usize>], text: &str) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        let continues = |last: &Range<usize>| {
            let gap = text.get(last.end..range.start).unwrap_or("no");
            gap.matches('\n').count() <= 1
                && gap
                    .chars()
                    .all(|character| character.is_whitespace() || "\"'+f".contains(character))
        };
        match joined.last_mut() {
            Some(last) if continues(last) => last.end = range.end,
            _ => joined.push(range.clone()),
        }
    }
    joined
}
