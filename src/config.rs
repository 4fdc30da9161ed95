//! The user's settings, from `config.toml`, plus a team's policy file if `--config` names one.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Code, Context, Result};
use crate::sys::{Env, fs};
use crate::text::{self, pattern};

const MAX_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Searched as well as the clients' own roots.
    pub roots: Vec<PathBuf>,
    pub theme: ThemeChoice,
    pub poll: bool,
    pub bell: bool,
    pub inbox: OneOrMany<PathBuf>,
    /// The root that skills from an inbox are proposed into.
    pub inbox_into: Option<PathBuf>,
    pub notes: Option<PathBuf>,
    pub fetch_timeout_seconds: Option<u32>,
    pub gate: Gate,
    pub model: Model,
    pub budget: Budget,
    /// Key bindings by action name. The TUI validates them.
    pub keys: BTreeMap<String, OneOrMany<String>>,
    /// Severity overrides by rule id. The scanner validates these and `rule`, the user's own rules.
    pub severity: BTreeMap<String, String>,
    pub rule: Vec<toml::Table>,
}

/// The settings that a team's policy file may hold. It comes from a repository, so it cannot name a
/// folder, a program or an address.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Policy {
    budget: Budget,
    severity: BTreeMap<String, String>,
    rule: Vec<toml::Table>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    pub max_chars: Option<usize>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Model {
    pub name: Option<String>,
    pub url: String,
    /// The time limit for each request.
    pub timeout_seconds: u32,
}

impl Default for Model {
    fn default() -> Model {
        Model {
            name: None,
            url: "http://127.0.0.1:11434/v1".into(),
            timeout_seconds: 120,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    pub create: OnCreate,
}

/// What the hook does when an agent creates a skill.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OnCreate {
    /// Blocks the write, and queues the skill as a proposal.
    #[default]
    Hold,
    /// Has the client ask the user, if that client enforces its prompt.
    Ask,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ThemeChoice {
    #[default]
    Auto,
    Dark,
    Light,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> Default for OneOrMany<T> {
    fn default() -> Self {
        OneOrMany::Many(Vec::new())
    }
}

impl<T> OneOrMany<T> {
    pub fn as_slice(&self) -> &[T] {
        match self {
            OneOrMany::One(one) => std::slice::from_ref(one),
            OneOrMany::Many(many) => many,
        }
    }
}

impl Config {
    /// How long `update` waits for one source.
    pub fn fetch_timeout_seconds(&self) -> u64 {
        self.fetch_timeout_seconds.unwrap_or(120).into()
    }
    pub fn load(env: &Env) -> Result<Config> {
        let bytes = match read(&env.config_file) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(Config::default()),
            other => other.context("read", &env.config_file)?,
        };
        let mut config: Config = parse(&bytes, &env.config_file)?;
        config.resolve_paths(env);
        Ok(config)
    }

    /// Where both set something, the policy wins.
    pub fn add_policy(&mut self, file: &Path) -> Result<()> {
        let bytes = read(file).context("read", file)?;
        let policy: Policy = parse(&bytes, file)?;
        self.budget.max_chars = policy.budget.max_chars.or(self.budget.max_chars);
        self.severity.extend(policy.severity);
        let is_replaced = |own: &toml::Table| {
            policy
                .rule
                .iter()
                .any(|rule| rule.get("id") == own.get("id"))
        };
        self.rule.retain(|own| !is_replaced(own));
        self.rule.extend(policy.rule);
        Ok(())
    }

    /// Resolves relative paths against the config file's folder, not the working directory.
    fn resolve_paths(&mut self, env: &Env) {
        let folder = env.config_file.parent().unwrap_or(&env.home);
        let anchor = |path: &Path| match path.starts_with("~") {
            true => env.absolute(path),
            false => env.absolute(&folder.join(path)),
        };
        self.roots = self.roots.iter().map(|path| anchor(path)).collect();
        self.inbox = OneOrMany::Many(self.inbox.as_slice().iter().map(|p| anchor(p)).collect());
        self.inbox_into = self.inbox_into.as_deref().map(anchor);
        self.notes = self.notes.as_deref().map(anchor);
    }
}

fn read(file: &Path) -> io::Result<Vec<u8>> {
    // The usual way to say "no settings".
    if fs::real_path(file) == Path::new("/dev/null") {
        return Ok(Vec::new());
    }
    let bytes = fs::read_start(file, MAX_BYTES + 1)?;
    match bytes.len() as u64 > MAX_BYTES {
        true => Err(io::Error::other("it is larger than the 16 MiB limit")),
        false => Ok(bytes),
    }
}

fn parse<T: DeserializeOwned>(bytes: &[u8], file: &Path) -> Result<T> {
    // Accepts files saved as UTF-16 or Windows-1252. Valid TOML is decoded unchanged.
    let source = text::Decoding::Editor.text(bytes);
    toml::from_str(&source).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let problem = text::syntax_error(&source, offset, &explain(error.message()));
        Code::Config.because(format!("{}, {problem}", file.display()))
    })
}

/// Deserialises a table of the config into a type that another module defines.
pub fn read_table<T: DeserializeOwned>(table: &toml::Table) -> Result<T, String> {
    table
        .clone()
        .try_into()
        .map_err(|error: toml::de::Error| explain(error.message()))
}

/// The error for an invalid setting, for the modules that validate their own section.
pub fn invalid(section: &str, problem: impl std::fmt::Display) -> crate::error::Error {
    Code::Config.because(format!(
        "in {section} of your config.toml or --config file: {problem}"
    ))
}

/// Turns serde's list of every valid name into the one that was probably meant.
fn explain(message: &str) -> String {
    let mut names = pattern!("`([^`]*)`")
        .captures_iter(message)
        .map(|found| found.extract::<1>().1[0]);
    let what = match message {
        _ if message.starts_with("unknown field") => "key",
        _ if message.starts_with("unknown variant") => "value",
        _ => return message.into(),
    };
    let unknown = names.next().unwrap_or_default();
    let known: Vec<&str> = names.collect();
    match text::closest(&unknown.to_lowercase(), known.iter().copied()) {
        Some(meant) => format!("unknown {what} `{unknown}`; did you mean `{meant}`?"),
        None => format!(
            "unknown {what} `{unknown}`; use one of {}",
            known.join(", ")
        ),
    }
}
