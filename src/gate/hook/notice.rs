//! The line that a person sees when an agent starts. It has counts only, since a model may see it too.

use serde_json::json;

use crate::catalog::Workspace;
use crate::config::Config;
use crate::review::queue::Waiting;
use crate::sys::Env;
use crate::text::human;

/// `None` if nothing waits, or if that cannot be told: a notice must never be in the way.
pub fn reply(env: Env) -> Option<String> {
    let config = Config::load(&env).ok()?;
    let waiting = Waiting::in_view(&Workspace::new(env, config).ok()?).ok()?;
    let counts = [
        (waiting.live.len(), "unreviewed item", "live"),
        (waiting.proposals, "proposal", "waiting"),
    ];
    let counts = counts.iter().filter(|(count, ..)| *count > 0);
    let phrases: Vec<String> = counts
        .map(|(count, noun, state)| format!("{} {state}", human::count(*count, noun)))
        .collect();
    let message = format!(
        "skillvet: {}. Run `skillvet` to review.",
        phrases.join(", ")
    );
    (!phrases.is_empty()).then(|| json!({ "systemMessage": message }).to_string())
}
