//! The pre-tool hook: a client's payload goes in, and silence, a denial or a question comes out.
//!
//! `payload` turns any client's call into actions, `target` says what each path is, `policy`
//! decides, and `answer` replies in the client's dialect.

mod activation;
mod answer;
mod messages;
mod notice;
mod payload;
mod policy;
mod propose;
mod question;
mod target;

use std::io::Read;

use serde_json::{Value, json};

use super::call::arguments;
use super::dialects::{SESSION_START_EVENT, TYPED_COMMAND_EVENT};
use super::{Client, MAX_PAYLOAD_BYTES, faults};
use crate::error::{Code, Error, Result};
use crate::sys::{self, Env};
use crate::text::{self, pattern};
use answer::Answer;
use policy::Gate;

pub struct Options {
    pub client: Option<Client>,
    pub strict: bool,
    /// What was wrong with the command line, which must not stop unrelated calls.
    pub usage_error: Option<Error>,
}

/// The reply to print, if any. It cannot fail, since a client would take a failure for an answer.
pub fn run(input: impl Read, options: &Options) -> Option<String> {
    let (raw, payload) = read(input);
    let client = Client::detect(payload.as_ref().unwrap_or(&Value::Null), options.client);
    let is_typed = payload
        .as_ref()
        .is_ok_and(|one| arguments::event(one) == Some(TYPED_COMMAND_EVENT));
    let env = Env::from_process();
    if let Ok(payload) = &payload
        && arguments::event(payload) == Some(SESSION_START_EVENT)
    {
        let mut env = env.ok()?;
        payload::move_to_agents_folder(&mut env, payload);
        return sys::panic::contain(|| notice::reply(env)).flatten();
    }
    let outcome = sys::panic::contain(|| judge(env.clone()?, client, &payload?, options));
    let outcome = outcome.unwrap_or_else(|| Err(Code::Io.because("skillvet has a bug")));
    let (answer, fault) = outcome.unwrap_or_else(|fault| failed(fault, mentions_skills(&raw)));
    if let (Ok(env), Some(fault)) = (&env, fault) {
        let is_denied = !matches!(answer, Answer::Silent);
        // The log is in the store, which may be what is broken.
        let _ = faults::record(env, client.id, &fault.message, is_denied);
    }
    let reply = match answer {
        Answer::Deny(reason, _) if is_typed => json!({ "decision": "block", "reason": reason }),
        other => other.into_reply(client.dialect)?,
    };
    Some(reply.to_string())
}

fn read(mut input: impl Read) -> (String, Result<Value>) {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Code::BadSource.because(format!("the client's payload cannot be read: {cause}"))
    };
    let mut bytes = Vec::new();
    let mut start = input.by_ref().take(MAX_PAYLOAD_BYTES as u64);
    // The rest is drained, or the client would see a broken pipe.
    let excess = (start.read_to_end(&mut bytes))
        .and_then(|_| std::io::copy(&mut input, &mut std::io::sink()));
    let raw = text::decode(&bytes).text.into_owned();
    let payload = match excess {
        Ok(0) => serde_json::from_str(&raw).map_err(|cause| unreadable(&cause)),
        Ok(_) => Err(unreadable(&"it is over the 32 MiB limit")),
        Err(cause) => Err(unreadable(&cause)),
    };
    (raw, payload)
}

/// Fails if the call was not understood. Any later fault is returned with an answer, for the log.
fn judge(
    mut env: Env,
    client: Client,
    payload: &Value,
    options: &Options,
) -> Result<(Answer, Option<Error>)> {
    let call = payload::parse(&mut env, client.dialect, payload)?;
    if call.actions.is_empty() {
        return Ok((Answer::Silent, options.usage_error.clone()));
    }
    let (gate, config_error) = Gate::new(env, client, options.strict);
    let decided = match options.usage_error.clone().or(config_error) {
        Some(fault) => Err(fault),
        None => gate.decide(&call),
    };
    Ok(match decided {
        Ok(answer) => (answer, None),
        Err(fault) => failed(fault, gate.may_touch_skills(&call)),
    })
}

/// A fault stops only a call that may touch a skill.
fn failed(fault: Error, may_touch_skills: bool) -> (Answer, Option<Error>) {
    match may_touch_skills {
        true => (Answer::Deny(messages::failure(&fault), None), Some(fault)),
        false => (Answer::Silent, Some(fault)),
    }
}

/// A guess from the text, for a payload that could not be parsed.
fn mentions_skills(raw: &str) -> bool {
    pattern!(r#"(?i-u)skill\.md|[/\\-]skills?[/\\"]|\.[a-z]+[/\\]+(?:commands|agents|prompts)[/\\]|manage_skill|skill_manage|"skill" ?:"#)
        .is_match(raw)
}
