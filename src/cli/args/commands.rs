//! The commands. Their doc comments are their help.

use std::path::PathBuf;

use clap::Subcommand;

use super::options::*;
use crate::gate::Client;
use crate::snapshot::Digest;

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
        /// Also show values that look like secrets
        #[arg(long)]
        unmasked: bool,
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
    /// Stop expecting the skills of a root that is gone for good
    Forget {
        root: PathBuf,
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
    /// Free space in the store; the history stays unless you drop it
    Gc(Gc),
    /// Print a script that completes commands and options in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, for `man`
    Manual,
}
