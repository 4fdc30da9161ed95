//! The command line, which is the contract: add to it, and never rename.

use std::path::PathBuf;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};

use crate::clients::loading::LOADERS;
use crate::config::ThemeChoice;
use crate::gate::Client;
use crate::scan::Severity;
use crate::snapshot::Digest;

const GROUPS: &[(&str, &[&str])] = &[
    ("Look", &["demo", "list", "show", "check", "rules"]),
    (
        "Decide",
        &[
            "queue", "diff", "approve", "reject", "baseline", "accept", "state",
        ],
    ),
    ("Go back", &["log", "undo", "restore"]),
    ("Propose", &["propose", "proposals"]),
    ("Write", &["new", "watch", "fix"]),
    (
        "Curate",
        &["budget", "disable", "enable", "move", "note", "role"],
    ),
    ("Share", &["lock", "verify"]),
    ("Gate agents", &["setup", "doctor", "hook", "mcp"]),
];

const FOOTER: &str = "\
PATH is a skill, its SKILL.md, or any folder above skills. With none, every client's roots for this
user and project are used. ITEM is a queue id, a skill's path, or its name.
Exit codes: 0 done, 1 a check found something, 2 failed or refused.";

/// Browse, review and approve Agent Skills. Without a command, opens the terminal UI.
#[derive(Parser)]
#[command(
    name = "skillvet",
    version,
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = false
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub live: Live,
    /// Review what differs from this git revision, with no earlier state
    #[arg(long, value_name = "REV", conflicts_with = "inbox")]
    pub since: Option<String>,
    /// Add a team's severities, rules and budget from this file
    #[arg(long, value_name = "FILE", global = true, display_order = 100)]
    pub config: Option<PathBuf>,
}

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

/// The parser, with the commands in `--help` grouped by job.
pub fn parser() -> clap::Command {
    let command = Cli::command();
    let style = command.get_styles().clone();
    let (header, literal) = (style.get_header(), style.get_literal());
    let mut listing = String::new();
    for (group, names) in GROUPS {
        listing += &format!("{header}{group}:{header:#}\n");
        for found in names
            .iter()
            .filter_map(|name| command.find_subcommand(name))
        {
            listing += &format!(
                "  {literal}{:<11}{literal:#}{}\n",
                found.get_name(),
                found.get_about().unwrap_or_default()
            );
        }
        listing.push('\n');
    }
    command.help_template(format!("{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listing}{header}Options:{header:#}\n{{options}}\n\n{FOOTER}"))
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
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
    /// Show the change, and make none
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    pub output: Output,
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

#[derive(Subcommand)]
pub enum Role {
    /// List the roles
    List(Output),
    /// Name a set of skills
    Save {
        name: String,
        /// Skill names, in which * and ? are wildcards
        #[arg(required = true, value_name = "PATTERN")]
        patterns: Vec<String>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Disable every skill that is not in a role
    Apply {
        name: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Enable what a role disabled
    Off(Consent),
    /// Forget a role
    Delete {
        name: String,
        #[command(flatten)]
        consent: Consent,
    },
}

#[derive(Subcommand)]
pub enum Command {
    /// Try the terminal UI on a throwaway set of skills
    Demo(Screen),
    /// List skills with their status
    List {
        #[command(flatten)]
        view: View,
        #[command(flatten)]
        output: Output,
    },
    /// Print one skill: its files, findings and text
    Show {
        item: String,
        #[command(flatten)]
        output: Output,
    },
    /// Scan skills and MCP configs for findings
    Check(Check),
    /// List the rules, or explain one
    Rules {
        id: Option<String>,
        /// How to print the result
        #[arg(long, value_enum, default_value = "text")]
        format: RulesFormat,
    },
    /// List what waits for a decision, the riskiest first
    Queue {
        #[command(flatten)]
        view: View,
        /// Print only how many items wait; quick enough for a shell prompt
        #[arg(long)]
        count: bool,
        /// First turn skills dropped into this folder into proposals
        #[arg(long, value_name = "DIR")]
        inbox: Vec<PathBuf>,
        #[command(flatten)]
        output: Output,
    },
    /// Show what changed since a skill was trusted
    Diff {
        item: String,
        /// Compare two versions from `log` instead, by the start of their digests
        #[arg(long, num_args = 2, value_names = ["OLD", "NEW"])]
        between: Vec<String>,
        /// Compare with this git revision instead
        #[arg(long, value_name = "REV", conflicts_with = "between")]
        since: Option<String>,
        #[command(flatten)]
        output: Output,
    },
    /// Write the trusted skills to skillvet.lock, for a team to share
    Lock {
        /// Skills, or folders above skills [default: the working directory]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Say what would happen, and change nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Hold the skills on disk against skillvet.lock
    Verify {
        /// Skills, or folders above skills [default: the working directory]
        #[arg(value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Use the lock of this git revision, so that a branch cannot approve itself
        #[arg(long, value_name = "REV")]
        lock_from: Option<String>,
        #[command(flatten)]
        output: Output,
    },
    /// Trust a skill as it is, or install a proposal
    Approve(Approve),
    /// Move a new skill out, put the trusted version back, or close a proposal
    Reject {
        item: String,
        /// Refuse if the item's digest is no longer this one
        #[arg(long)]
        digest: Option<Digest>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Trust every new skill as found, except the dangerous ones
    Baseline {
        #[command(flatten)]
        view: View,
        /// Only those whose exact bytes are trusted at another path, as after a rename
        #[arg(long)]
        adopt: bool,
        /// Only those whose exact bytes the repository's skillvet.lock has, changed ones too
        #[arg(long, conflicts_with = "adopt")]
        lock: bool,
        #[command(flatten)]
        consent: Consent,
    },
    /// Accept a finding, for as long as its text is unchanged
    Accept {
        item: String,
        /// A finding's id from `show`, or a rule id for all its findings in this skill
        finding: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Mark a path that a skill writes into itself, such as a log, as state
    State {
        item: String,
        /// A file or folder inside the skill
        path: String,
        /// Take the mark off
        #[arg(long)]
        remove: bool,
        #[command(flatten)]
        consent: Consent,
    },
    /// List decisions, the newest first
    Log {
        item: Option<String>,
        /// Include decisions about other roots
        #[arg(long, conflicts_with = "item")]
        all: bool,
        #[command(flatten)]
        output: Output,
    },
    /// Take back a decision, by default the last in these roots
    Undo {
        decision: Option<i64>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Bring back an earlier version of a skill
    Restore {
        item: String,
        /// The start of a digest from `log`
        version: String,
        #[command(flatten)]
        consent: Consent,
    },
    /// Stage a new or changed skill for review
    Propose(Propose),
    /// List proposals and what became of them
    Proposals(Output),
    /// Start a skill that passes every rule
    New {
        /// Its name, or a path that ends in it
        name: PathBuf,
        /// The folder to make it in [default: the working directory]
        #[arg(long, value_name = "ROOT")]
        into: Option<PathBuf>,
        #[command(flatten)]
        consent: Consent,
    },
    /// Follow whichever skill was saved last, with its findings and sizes
    Watch {
        #[command(flatten)]
        live: Live,
        /// Print an event for each save, in place of the terminal UI
        #[arg(long, value_enum)]
        format: Option<Format>,
    },
    /// Repair what is mechanical, after a preview
    Fix {
        #[command(flatten)]
        view: View,
        #[command(flatten)]
        consent: Consent,
    },
    /// Show what the skills cost each client in every conversation
    Budget(BudgetOptions),
    /// Set a skill aside, so that no agent loads it
    Disable(OnItem),
    /// Bring a disabled skill back
    Enable(OnItem),
    /// Move a skill to the user's or the project's root
    Move {
        #[command(flatten)]
        on: OnItem,
        /// `user`, `project`, or a root's path
        #[arg(long, value_name = "WHERE")]
        to: PathBuf,
    },
    /// Turn a skill into a note, which costs no conversation anything
    Note(OnItem),
    /// Name sets of skills, and switch between them
    #[command(args_conflicts_with_subcommands = true)]
    Role {
        #[command(subcommand)]
        command: Option<Role>,
        #[command(flatten)]
        output: Output,
    },
    /// Register the hook and the MCP server with a client
    Setup(Setup),
    /// Check the roots, the store and each client's hook, and try the hook out
    Doctor {
        /// Check only this client, and fail if it is not set up
        client: Option<Client>,
        #[command(flatten)]
        output: Output,
    },
    /// Answer a client's pre-tool hook; `setup` registers it
    Hook {
        /// Who calls, where the payload does not tell
        #[arg(long)]
        client: Option<Client>,
        /// Also hold updates and deletions, and refuse to use a skill that is not trusted
        #[arg(long)]
        strict: bool,
    },
    /// Serve agents over MCP on standard input and output; `setup` registers it
    Mcp {
        /// Who calls, which decides where a skill goes by default
        #[arg(long)]
        client: Option<Client>,
    },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn help_lists_every_command() {
        parser().debug_assert();
        let help = parser().render_help().to_string();
        for command in Cli::command().get_subcommands() {
            assert!(
                help.contains(&format!("\n  {} ", command.get_name())),
                "{}",
                command.get_name()
            );
        }
    }
}
