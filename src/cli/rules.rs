//! `rules`: lists the rules, or explains one.

use serde_json::{Value, json};

use super::args::RulesFormat;
use super::output;
use crate::catalog::Workspace;
use crate::error::{Code, Result};
use crate::report;

pub fn rules(workspace: &Workspace, id: Option<&str>, format: RulesFormat) -> Result<()> {
    let book = &workspace.book;
    let one = id
        .map(|id| book.find(id))
        .transpose()
        .map_err(|problem| Code::NotFound.because(problem))?;
    match (format, one) {
        (RulesFormat::Json, _) => {
            let rules = one.map_or_else(|| book.rules(), |rule| vec![rule]);
            let rules = rules.iter().map(|rule| report::json::rule(book, rule));
            output::json(json!({ "rules": rules.collect::<Value>() }))
        }
        (_, Some(rule)) => output::text(&report::rules::explain(book, rule)),
        (RulesFormat::Markdown, None) => output::text(&report::rules::reference(book)),
        (RulesFormat::Text, None) => output::text(&report::rules::list(book)),
    }
}
