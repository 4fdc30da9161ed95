//! Reads Python, JavaScript and TypeScript: their statements, the commands that they run, and
//! their strings and comments.

mod outline;
mod tree;

use super::observe::{self, Parsed};
use super::syntax::ReadNested;
use super::{embedded_text, unparsed};
use crate::item::content::Language;
use crate::scan::patterns::{self, Passage};
use crate::scan::source::Source;
use crate::scan::state::Scan;

/// Returns whether the text could be parsed.
pub fn read(scan: &mut Scan, source: &Source, language: Language, read_nested: ReadNested) -> bool {
    let Some(mut script) = tree::outline(source.text, language) else {
        return false;
    };
    script.bind_arguments();

    if !source.context.is_sample {
        let parsed = Parsed {
            is_executed: &|at| script.is_executed(at),
            flow: &script.flow,
        };
        observe::code(scan, source, Some(&parsed));
    }
    for range in &script.statements {
        let statement = source.part(range.clone());
        if !source.context.is_sample {
            scan.note_change(statement.text);
        }
        let origins = || script.flow.origins(range.clone());
        patterns::check_with_origins(scan, &statement, Passage::Code, Some(&origins));
    }
    for call in script.calls.iter().filter(|call| call.runs_a_command()) {
        // Python's `exec` runs Python code, not a shell command.
        if language == Language::Python && call.callee == "exec" {
            continue;
        }
        let command = script.command_of(call);
        let origins = script.flow.origins(call.range.clone());
        let source = source
            .derived(&command, call.range.clone())
            .with(|context| context.inherited_origins = &origins);
        read_nested(scan, &source, Some(Language::Shell));
    }
    embedded_text::strings(scan, source, &script.strings);
    embedded_text::comments(scan, source, &script.comments);
    for range in script.unparsed {
        unparsed::lines(scan, &source.part(range), Passage::UnparsedLine);
    }
    true
}
