//! How much room a client gives its listing of skills, by its own formula and the user's settings.

use serde::Deserialize;
use serde_json::Value;

use super::paths::Expander;
use super::settings;
use crate::sys::Env;
use crate::text::{human, pattern};

/// Under `[client.loading]`, as `limit`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LimitRules {
    pub formula: Option<Formula>,
    chars: usize,
    /// The client's settings files, the strongest first.
    files: Vec<String>,
    context_tokens: usize,
    fraction: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Formula {
    /// Past the limit, the least used skills keep only their names.
    Claude,
    /// Past the limit, all descriptions are cut to one length, and then skills are left out.
    Codex,
}

pub struct Limit {
    pub chars: usize,
    /// Set if the settings change how much of one description is listed.
    pub max_description: Option<usize>,
    /// Where the figure comes from, for people.
    pub why: String,
}

impl LimitRules {
    pub fn limit(&self, env: &Env) -> Limit {
        let mut paths = Expander::new(env);
        let files = self
            .files
            .iter()
            .flat_map(|template| paths.expand(template));
        let documents: Vec<Value> = files.map(|(file, _)| settings::load(&file)).collect();
        let setting = |pointer: &str| {
            documents
                .iter()
                .find_map(|document| document.pointer(pointer))
        };
        let number = |pointer: &str| setting(pointer)?.as_u64().map(|number| number as usize);
        let variable = |name: &str| {
            env.variable(name)
                .or_else(|| setting(&format!("/env/{name}"))?.as_str())
        };
        let (chars, why) = match self.formula {
            None => (self.chars, "fixed".into()),
            Some(Formula::Claude) => match variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")
                .and_then(|value| value.parse().ok())
            {
                Some(chars @ 1..) => (chars, "set by SLASH_COMMAND_TOOL_CHAR_BUDGET".into()),
                _ => {
                    let model = variable("ANTHROPIC_MODEL").or_else(|| setting("/model")?.as_str());
                    self.of_claude(
                        model,
                        setting("/skillListingBudgetFraction").and_then(Value::as_f64),
                    )
                }
            },
            Some(Formula::Codex) => match number("/skills/max_context_tokens") {
                Some(tokens) => (
                    tokens.saturating_mul(4),
                    "set by skills.max_context_tokens".into(),
                ),
                None => share(
                    number("/model_context_window").unwrap_or(self.context_tokens),
                    self.fraction,
                    4,
                ),
            },
        };
        Limit {
            chars,
            max_description: number("/skillListingMaxDescChars"),
            why,
        }
    }

    fn of_claude(&self, model: Option<&str>, fraction: Option<f64>) -> (usize, String) {
        let is_long = model.is_some_and(|model| model.contains("[1m]"));
        // Models after 4.6 have a finer tokenizer, and an alias means the newest.
        let is_older = model.is_none_or(|model| {
            pattern!(r"haiku|claude-3|-4(?:[-.][0-6])?(?:$|-[0-9]{8}|-v|[\[@])").is_match(model)
        });
        let context = if is_long {
            1_000_000
        } else {
            self.context_tokens
        };
        let (chars, why) = share(
            context,
            fraction.unwrap_or(self.fraction),
            if is_older { 4 } else { 3 },
        );
        match model {
            Some(model) => (chars, format!("{why}, for {model}")),
            None => (
                chars,
                format!("{why}; no `model` is set, and with others it is 6,000 to 30,000"),
            ),
        }
    }
}

fn share(context_tokens: usize, fraction: f64, chars_per_token: usize) -> (usize, String) {
    let chars = context_tokens as f64 * fraction * chars_per_token as f64;
    let percent = (fraction * 1e4).round() / 100.0;
    (
        chars.round() as usize,
        format!(
            "{percent}% of a {}-token context",
            human::number(context_tokens)
        ),
    )
}
