//! The language model's findings, as text and JSON.

use serde_json::{Value, json};

use super::{BOLD, DIM, YELLOW, paint, safe};
use crate::advisor::Answer;
use crate::catalog::Entry;
use crate::text::human;

/// "2 findings; dropped 1 that quoted nothing in the skill".
pub fn tally(answer: &Answer) -> String {
    let opinion = &answer.opinion;
    let mut text = human::count(opinion.findings.len(), "finding");
    match answer.error {
        Some(_) if opinion.findings.is_empty() => return "no answer".into(),
        Some(_) => text += " in the parts that it answered",
        None => {}
    }
    if opinion.dropped > 0 {
        text += &format!(
            "; dropped {} that quoted nothing in the skill",
            opinion.dropped
        );
    }
    if !opinion.unread.is_empty() {
        text += &format!("; not shown {}", human::some_of(&opinion.unread, 3));
    }
    text
}

pub fn text(answers: &[(&Entry, Answer)]) -> String {
    let Some((_, first)) = answers.first() else {
        return String::new();
    };
    let heading = format!("The opinion of the model {}", safe(&first.model));
    let mut out = format!("\n{}, which changes no verdict:\n", paint(BOLD, &heading));
    for (entry, answer) in answers {
        let name = paint(BOLD, &safe(entry.name()));
        out += &format!("{name}: {}\n", safe(&tally(answer)));
        for remark in &answer.opinion.findings {
            out += &format!(
                "  {} {}:{}  {}\n        {}\n",
                paint(YELLOW, "model"),
                safe(&remark.file),
                remark.line,
                safe(&remark.reason),
                paint(DIM, &format!("“{}”", safe(&remark.quotation)))
            );
        }
    }
    out
}

pub fn to_json(answer: &Answer) -> Value {
    let error = answer.error.as_ref().map(|error| &error.message);
    super::json::merged(
        json!({ "name": answer.model, "error": error }),
        json!(answer.opinion),
    )
}
