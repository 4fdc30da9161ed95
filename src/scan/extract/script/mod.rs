//! Python, JavaScript and TypeScript: statements with the origins of their values, the commands
//! they run, and the words in their strings and comments.

mod javascript;
mod outline;
mod python;

use super::{in_language, lines, remarks, syntax};
use crate::item::content::Language;
use crate::scan::inspection::Inspection;
use crate::scan::judge::{self, Form};
use crate::scan::source::Source;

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

    if !source.setting.is_sample {
        (inspection.capabilities).observe_code_where(source.text, &|at| script.is_live(at));
    }
    for range in &script.statements {
        let statement = source.part(range.clone());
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
    remarks::strings(inspection, source, &script.strings);
    remarks::comments(inspection, source, &script.comments);
    script
        .unparsed
        .iter()
        .for_each(|range| lines(inspection, &source.part(range.clone()), Form::Line));
    true
}
