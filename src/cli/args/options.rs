//! The groups of options that commands take.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use crate::clients::loading::LOADERS;
use crate::config::ThemeChoice;
use crate::gate::Client;
use crate::scan::Severity;
use crate::snapshot::Digest;

#[derive(Args)]
pub struct Live {
    #[command(flatten)]
    pub view: View,
    #[command(flatten)]
    pub screen: Screen,
    /// Poll for changes instead of being told of them, as network drives need
    #[arg(long)]
    pub poll: bool,
    /// Turn skills dropped into this folder into proposals
    #[arg(long, value_name = "DIR")]
    pub inbox: Vec<PathBuf>,
}

#[derive(Args)]
pub struct View {
    /// Skills, or folders above skills [default: every client's roots]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Screen {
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
pub struct Consent {
    /// Why, for the history and for the proposer
    #[arg(long, default_value = "", hide_default_value = true)]
    pub reason: String,
    #[command(flatten)]
    pub go_ahead: GoAhead,
}

#[derive(Args)]
pub struct GoAhead {
    /// Do not ask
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
    pub view: View,
    /// Exit with 1 on a security finding or specification error this grave
    #[arg(long, value_name = "SEVERITY", default_value = "high")]
    pub fail_on: Severity,
    /// Also print info and accepted findings (JSON and SARIF always have them)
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
    pub consent: Consent,
}

#[derive(Args)]
pub struct Propose {
    /// A folder, a SKILL.md, a zip, .skill or tar archive, a git URL, or - for standard input
    pub source: PathBuf,
    /// The root that the skill is meant for
    #[arg(long, value_name = "ROOT")]
    pub into: PathBuf,
    /// Why it is worth having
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
    /// For this project, and not for you in every project
    #[arg(long)]
    pub project: bool,
    /// Also hold updates and deletions, and refuse to use a skill that is not trusted
    #[arg(long, conflicts_with = "remove")]
    pub strict: bool,
    /// Also propose a short skill that teaches agents to propose
    #[arg(long, conflicts_with = "remove")]
    pub skill: bool,
    /// Take the registration out again
    #[arg(long)]
    pub remove: bool,
    #[command(flatten)]
    pub go_ahead: GoAhead,
}

#[derive(Args)]
pub struct BudgetOptions {
    #[command(flatten)]
    pub view: View,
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
    let known: Vec<&str> = LOADERS.iter().map(|loader| loader.id.as_str()).collect();
    let found = known.contains(&name).then(|| name.into());
    found.ok_or_else(|| format!("use one of {}", known.join(", ")))
}

#[derive(Args)]
pub struct OnItem {
    pub item: String,
    #[command(flatten)]
    pub consent: Consent,
}

#[derive(Args)]
pub struct Gc {
    /// Also drop the files of rejected and replaced versions, which undo and restore need
    #[arg(long)]
    pub drop_history: bool,
    /// Only those of decisions older than this
    #[arg(long, value_name = "DAYS", requires = "drop_history")]
    pub older_than: Option<u32>,
    /// Also delete this kept folder, which no decision names; `gc` lists them
    #[arg(long, value_name = "FOLDER")]
    pub drop_unknown: Vec<String>,
    #[command(flatten)]
    pub go_ahead: GoAhead,
}
