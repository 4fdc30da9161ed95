//! The language model's findings, as text and JSON.

use serde_json::{Value, json};

use super::{BOLD, DIM, YELLOW, paint, safe};
use crate::advisor::{Answer, Opinion};
use crate::catalog::Entry;
use crate::text::human;

/// "2 findings; 1 more dropped, since its quotation is not in the skill".
pub fn tally(opinion: &Opinion) -> String {
    let mut text = human::count(opinion.findings.len(), "finding");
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
        let Ok(opinion) = &answer.opinion else {
            out += &format!("{name}: no answer\n");
            continue;
        };
        out += &format!("{name}: {}\n", safe(&tally(opinion)));
        for remark in &opinion.findings {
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
    let error = answer.opinion.as_ref().err().map(|error| &error.message);
    let opinion = answer.opinion.clone().unwrap_or_default();
    super::json::merged(
        json!({ "name": answer.model, "error": error }),
        json!(opinion),
    )
}
