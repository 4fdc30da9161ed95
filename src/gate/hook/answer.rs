//! What the hook can answer, and the reply that tells a client so.

use serde_json::{Value, json};

use super::question::Question;
use crate::gate::dialects::Dialect;

/// There is no explicit allow, which would skip the user's own permission prompt.
pub enum Answer {
    Silent,
    /// With a question, the user may approve the resulting proposal in the client's dialog.
    Deny(String, Option<Question>),
    /// Left to the client's own prompt.
    Ask(String),
}

impl Answer {
    pub fn into_reply(self, dialect: &Dialect) -> Option<Value> {
        let (mut reply, question) = match self {
            Answer::Silent => return None,
            Answer::Deny(reason, question) => ((dialect.reply)("deny", &reason), question),
            Answer::Ask(reason) => ((dialect.reply)("ask", &reason), None),
        };
        if dialect.extension.is_some() {
            reply["question"] = json!(question);
        }
        Some(reply)
    }
}
