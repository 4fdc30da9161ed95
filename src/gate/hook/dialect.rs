//! Which client is calling, and the form in which it takes an answer.

use serde_json::{Value, json};

use super::payload;
use super::policy::Verdict;
use crate::gate::Client;

/// The payload outranks `named`, because clients also run hooks that were registered for others.
pub fn detect(payload: Option<&Value>, named: Option<Client>) -> Client {
    let Some(payload) = payload else {
        return named.unwrap_or(Client::Claude);
    };
    let has = |key: &str| payload.get(key).is_some();
    match (payload::event(payload), named) {
        (_, Some(extended @ (Client::Pi | Client::Omp | Client::Opencode))) => extended,
        _ if has("cursor_version") => Client::Cursor,
        _ if has("toolArgs") => Client::Copilot,
        _ if has("hookEventName") => Client::Vscode,
        _ if has("turn_id") => Client::Codex,
        (Some("preToolUse"), _) => Client::Cursor,
        (Some("BeforeTool"), _) => Client::Gemini,
        (Some("pre_tool_call"), _) => Client::Hermes,
        (Some("PreToolUse"), Some(Client::Copilot)) => Client::Vscode,
        _ => named.unwrap_or(Client::Claude),
    }
}

/// Whether a call stops until the user has answered. Codex and Cursor go ahead regardless, and
/// Gemini hangs where it has no screen.
pub fn enforces_ask(client: Client) -> bool {
    matches!(client, Client::Claude | Client::Copilot | Client::Vscode)
}

/// There is no explicit allow, which would skip the user's own permission prompt.
pub fn reply(client: Client, verdict: Verdict) -> Option<Value> {
    let (decision, reason, question) = match verdict {
        Verdict::Silence => return None,
        Verdict::Deny(reason) => ("deny", reason, None),
        Verdict::DenyAndOffer(reason, question) => ("deny", reason, Some(question)),
        Verdict::Ask(reason) => ("ask", reason, None),
    };
    Some(match client {
        // One more key, and Codex ignores the whole answer.
        Client::Claude | Client::Codex | Client::Vscode => json!({
            "hookSpecificOutput": {
                "hookEventName": "PreToolUse",
                "permissionDecision": decision,
                "permissionDecisionReason": reason,
            }
        }),
        Client::Copilot => {
            json!({ "permissionDecision": decision, "permissionDecisionReason": reason })
        }
        Client::Cursor => {
            json!({ "permission": decision, "user_message": reason, "agent_message": reason })
        }
        Client::Gemini => json!({ "decision": decision, "reason": reason }),
        Client::Hermes => json!({ "decision": "block", "reason": reason }),
        Client::Pi | Client::Omp | Client::Opencode => {
            json!({ "decision": "block", "reason": reason, "question": question })
        }
    })
}

/// Whether `printed` is a denial that `client` would obey.
pub fn denial_in(client: Client, printed: &Value) -> bool {
    fn has_shape(printed: &Value, shape: &Value) -> bool {
        match shape {
            Value::Object(keys) => keys
                .iter()
                .all(|(key, part)| has_shape(&printed[key], part)),
            Value::String(any_reason) if any_reason.is_empty() => printed.is_string(),
            exact => printed == exact,
        }
    }
    reply(client, Verdict::Deny(String::new())).is_some_and(|shape| has_shape(printed, &shape))
}
