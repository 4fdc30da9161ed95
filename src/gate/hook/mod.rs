//! The pre-tool hook: a client's payload goes in, and silence, a denial or a question comes out.
//!
//! `payload` turns any client's call into `Act`s, `target` says what each path is, `policy`
//! decides, and `dialect` answers in the client's form.

mod act;
mod activation;
mod dialect;
#[cfg(test)]
mod fuzz;
mod hold;
mod patch;
mod payload;
mod policy;
mod question;
mod shell;
mod skill_tools;
mod target;
mod wording;

use std::io::Read;

use serde_json::Value;

use super::{Client, faults};
use crate::error::{Code, Error, Result};
use crate::sys::{self, Env};
use crate::text::{self, pattern};
pub use dialect::denial_in;
use policy::{Gate, Verdict};

pub const MAX_PAYLOAD_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Options {
    pub client: Option<Client>,
    pub strict: bool,
    /// What was wrong with the command line, which must not stop unrelated calls.
    pub usage_error: Option<Error>,
}

/// The reply to print, if any. It cannot fail, since a client takes a failure for a verdict.
pub fn answer(input: impl Read, options: &Options) -> Option<String> {
    let (raw, payload) = read(input);
    let client = dialect::detect(payload.as_ref().ok(), options.client);
    let env = Env::from_process();
    let outcome = sys::panic::contain(|| judge(env.clone()?, client, &payload?, options));
    let outcome = outcome.unwrap_or_else(|| Err(Code::Io.because("skillvet has a bug")));
    let (verdict, fault) = match outcome {
        Ok(judged) => judged,
        Err(fault) if mentions_skills(&raw) => (wording::failure(&fault), Some(fault)),
        Err(fault) => (Verdict::Silence, Some(fault)),
    };
    if let (Ok(env), Some(fault)) = (&env, fault) {
        let is_denied = !matches!(verdict, Verdict::Silence);
        // The store may be the very thing that is broken.
        let _ = faults::record(env, client, &fault.message, is_denied);
    }
    dialect::reply(client, verdict).map(|reply| reply.to_string())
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

/// An error here means that the call was not understood. A fault met later comes with a verdict.
fn judge(
    mut env: Env,
    client: Client,
    payload: &Value,
    options: &Options,
) -> Result<(Verdict, Option<Error>)> {
    let call = payload::understand(&mut env, client, payload)?;
    if call.acts.is_empty() {
        return Ok((Verdict::Silence, options.usage_error.clone()));
    }
    let (gate, config_error) = Gate::new(env, client, options.strict);
    let decided = match options.usage_error.clone().or(config_error) {
        Some(fault) => Err(fault),
        None => gate.decide(&call),
    };
    Ok(match decided {
        Ok(verdict) => (verdict, None),
        Err(fault) if gate.is_concerned(&call) => (wording::failure(&fault), Some(fault)),
        Err(fault) => (Verdict::Silence, Some(fault)),
    })
}

/// For a payload whose paths could not be made out.
fn mentions_skills(raw: &str) -> bool {
    pattern!(r#"(?i-u)skill\.md|[/\\-]skills?[/\\"]|manage_skill|skill_manage|"skill" ?:"#)
        .is_match(raw)
}
