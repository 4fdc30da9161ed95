//! The options of the larger commands, and those that several commands share.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::clients::registry;
use crate::config::ThemeChoice;
use crate::gate::Client;
use crate::scan::Severity;
use crate::snapshot::Digest;

#[derive(Args)]
pub struct TuiOptions {
    #[command(flatten)]
    pub view: PathOptions,
    #[command(flatten)]
    pub screen: ThemeOptions,
    /// Poll for changes instead of using file-system events, as network drives need
    #[arg(long)]
    pub poll: bool,
    /// Turn skills dropped into this folder into proposals
    #[arg(long, value_name = "DIR")]
    pub inbox: Vec<PathBuf>,
}

#[derive(Args)]
pub struct PathOptions {
    /// Skills, or folders above skills [default: every client's roots]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct ThemeOptions {
    /// Colours for a dark or a light terminal [default: ask the terminal]
    #[arg(long)]
    pub theme: Option<ThemeChoice>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Sarif,
    Github,
    Markdown,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum RulesFormat {
    Text,
    Json,
    Markdown,
}

#[derive(Args, Clone, Copy)]
pub struct Output {
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    pub format: Format,
}

#[derive(Args)]
pub struct DecisionOptions {
    /// The reason, recorded in the history and shown to the proposer
    #[arg(long, default_value = "", hide_default_value = true)]
    pub reason: String,
    #[command(flatten)]
    pub confirm: ConfirmFlags,
}

#[derive(Args)]
pub struct ConfirmFlags {
    /// Do not ask for confirmation
    #[arg(long, short)]
    pub yes: bool,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub view: PathOptions,
    /// Exit with 1 on a security finding or specification error this severe or worse
    #[arg(long, value_name = "SEVERITY", default_value = "high")]
    pub fail_on: Severity,
    /// Also print less severe, accepted and repeated findings (JSON always has them)
    #[arg(long)]
    pub all: bool,
    /// Report only the findings that are new since this git revision
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
    /// Also ask this language model for a second opinion
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// Its OpenAI-compatible endpoint [default: Ollama's, on this machine]
    #[arg(long, value_name = "URL", requires = "model")]
    pub model_url: Option<String>,
    /// How to print the result
    #[arg(long, value_enum, default_value = "text")]
    pub format: CheckFormat,
}

#[derive(Args)]
pub struct Approve {
    pub item: String,
    /// The digest that you reviewed; needed with --yes
    #[arg(long)]
    pub digest: Option<Digest>,
    /// Install it in this root instead
    #[arg(long, value_name = "ROOT")]
    pub into: Option<PathBuf>,
    /// Edit it first, then review the result
    #[arg(long, conflicts_with_all = ["yes", "dry_run", "digest"])]
    pub edit: bool,
    #[command(flatten)]
    pub decision: DecisionOptions,
}

#[derive(Args)]
pub struct Propose {
    /// A folder, a SKILL.md, a zip, .skill or tar archive, a git URL, owner/repo, or - for standard input
    pub source: PathBuf,
    /// The root that the skill is meant for; without it, pick from the source's skills and plugins
    #[arg(long, value_name = "ROOT")]
    pub into: Option<PathBuf>,
    /// Why the skill is needed
    #[arg(long, default_value = "", hide_default_value = true)]
    pub reason: String,
    /// Who proposes it [default: your user name]
    #[arg(long, value_name = "NAME")]
    pub by: Option<String>,
    /// The git branch, tag or commit; or write URL#REF
    #[arg(long = "ref", value_name = "REF")]
    pub revision: Option<String>,
    /// The folder inside the repository; or write URL#REF:FOLDER
    #[arg(long, value_name = "FOLDER")]
    pub subdir: Option<String>,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Setup {
    pub client: Client,
    /// Register for this project only, instead of for the user
    #[arg(long)]
    pub project: bool,
    /// Also require approval of updates and deletions, and block the use of untrusted skills
    #[arg(long, conflicts_with = "remove")]
    pub strict: bool,
    /// Also propose a short skill that teaches agents to propose
    #[arg(long, conflicts_with = "remove")]
    pub skill: bool,
    /// Remove the registration
    #[arg(long)]
    pub remove: bool,
    #[command(flatten)]
    pub confirm: ConfirmFlags,
}

#[derive(Args)]
pub struct BudgetOptions {
    #[command(flatten)]
    pub view: PathOptions,
    /// Only this client, with every skill that it lists
    #[arg(long, value_parser = client_name)]
    pub client: Option<String>,
    /// Exit with 1 if the skills take more characters than this in some client's listing
    #[arg(long, value_name = "N")]
    pub max_chars: Option<usize>,
    #[command(flatten)]
    pub output: Output,
}

fn client_name(name: &str) -> Result<String, String> {
    let known: Vec<&str> = registry::loading_rules()
        .map(|rules| rules.id.as_str())
        .collect();
    let found = known.contains(&name).then(|| name.into());
    found.ok_or_else(|| format!("use one of {}", known.join(", ")))
}

#[derive(Args)]
pub struct ItemOptions {
    pub item: String,
    #[command(flatten)]
    pub decision: DecisionOptions,
}

#[derive(Args)]
pub struct Gc {
    /// Also drop the files of rejected and replaced versions, which undo and restore need
    #[arg(long)]
    pub drop_history: bool,
    /// Drop only the files of decisions older than this
    #[arg(long, value_name = "DAYS", requires = "drop_history")]
    pub older_than: Option<u32>,
    /// Also delete this stored folder that belongs to no decision; `gc --dry-run` lists them
    #[arg(long, value_name = "FOLDER")]
    pub drop_unknown: Vec<String>,
    #[command(flatten)]
    pub confirm: ConfirmFlags,
}

#[derive(Args)]
pub struct Queue {
    #[command(flatten)]
    pub view: PathOptions,
    /// Print only how many items wait; quick enough for a shell prompt
    #[arg(long)]
    pub count: bool,
    /// First turn skills dropped into this folder into proposals
    #[arg(long, value_name = "DIR")]
    pub inbox: Vec<PathBuf>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Diff {
    pub item: String,
    /// Compare two versions from `log` instead, by the start of their digests
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"])]
    pub between: Vec<String>,
    /// Compare with this git revision instead of the trusted version
    #[arg(long, value_name = "REV", conflicts_with = "between")]
    pub since: Option<String>,
    /// Compare a new item with this trusted one
    #[arg(long, value_name = "ITEM", conflicts_with_all = ["between", "since"])]
    pub against: Option<String>,
    /// Compare a proposal with the round that was last sent back
    #[arg(long, conflicts_with_all = ["between", "since", "against"])]
    pub round: bool,
    /// Also show the lines that were only moved, rewrapped or repeated
    #[arg(long)]
    pub plain: bool,
    /// Also show values that look like secrets
    #[arg(long)]
    pub unmasked: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Lock {
    /// Skills, or folders above skills [default: the working directory]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Say what would happen, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Verify {
    /// Skills, or folders above skills [default: the working directory]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Use the lock of this git revision, so that a branch cannot approve itself
    #[arg(long, value_name = "REV")]
    pub lock_from: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Reject {
    pub item: String,
    /// Refuse if the item's digest is no longer this one
    #[arg(long)]
    pub digest: Option<Digest>,
    #[command(flatten)]
    pub decision: DecisionOptions,
}

#[derive(Args)]
pub struct Baseline {
    #[command(flatten)]
    pub view: PathOptions,
    /// Only those whose exact bytes are trusted at another path, as after a rename
    #[arg(long)]
    pub adopt: bool,
    /// Only the new or changed skills that match the repository's skillvet.lock
    #[arg(long, conflicts_with = "adopt")]
    pub lock: bool,
    /// Only the plugins, commands, agents and configs that an earlier release did not review
    #[arg(long, conflicts_with_all = ["adopt", "lock"])]
    pub covered: bool,
    #[command(flatten)]
    pub decision: DecisionOptions,
}

#[derive(Args)]
pub struct Accept {
    pub item: String,
    /// A finding's id from `show`, or a rule id for all its findings in this skill
    pub finding: String,
    #[command(flatten)]
    pub decision: DecisionOptions,
}

#[derive(Args)]
pub struct State {
    pub item: String,
    /// A file or folder inside the skill
    pub path: String,
    /// Stop treating the path as state
    #[arg(long)]
    pub remove: bool,
    #[command(flatten)]
    pub decision: DecisionOptions,
}

#[derive(Args)]
pub struct Restore {
    pub item: String,
    /// The start of a digest from `log`
    pub version: String,
    #[command(flatten)]
    pub decision: DecisionOptions,
}

#[derive(Args)]
pub struct New {
    /// Its name, or a path that ends in it
    pub name: PathBuf,
    /// The folder to make it in [default: the working directory]
    #[arg(long, value_name = "ROOT")]
    pub into: Option<PathBuf>,
    #[command(flatten)]
    pub decision: DecisionOptions,
}

#[derive(Args)]
pub struct Revise {
    /// A proposal, or a changed item whose comments are to be printed
    pub item: String,
    /// LINE may be a range such as 3-5, or empty; comments from the terminal UI are sent too
    #[arg(long, value_name = "FILE:LINE:TEXT")]
    pub comment: Vec<String>,
    /// Refuse if the item's digest is no longer this one
    #[arg(long)]
    pub digest: Option<Digest>,
    #[command(flatten)]
    pub decision: DecisionOptions,
}

#[derive(Args)]
pub struct Pair {
    pub item: String,
    /// For how long, up to eight hours
    #[arg(long, default_value_t = crate::decide::pair::DEFAULT_MINUTES, value_parser = clap::value_parser!(u16).range(1..=480))]
    pub minutes: u16,
    /// End it now
    #[arg(long, conflicts_with = "minutes")]
    pub end: bool,
    #[command(flatten)]
    pub decision: DecisionOptions,
}

#[derive(Args)]
pub struct Try {
    /// What someone might ask an agent, in quotes
    pub request: String,
    /// Skills to rank along with the installed ones, and to show wherever they come
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Also ask this language model to choose among the best matches
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// Its OpenAI-compatible endpoint [default: Ollama's, on this machine]
    #[arg(long, value_name = "URL", requires = "model")]
    pub model_url: Option<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
pub struct Update {
    /// Skills or plugins [default: all that have an origin]
    #[arg(value_name = "ITEM")]
    pub item: Vec<String>,
    /// Do not ask first. This confirms no host that only a claim names
    #[arg(long, short)]
    pub yes: bool,
    /// Fetch from this host even if only a claim names it; `file` means this machine
    #[arg(long, value_name = "HOST")]
    pub allow_host: Vec<String>,
    #[command(flatten)]
    pub output: Output,
}
