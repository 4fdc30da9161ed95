//! The commands. Their doc comments are their help.

use std::path::PathBuf;

use clap::Subcommand;

use super::options::*;
use crate::gate::Client;

#[derive(Subcommand)]
pub enum Role {
    /// List the roles
    List(Output),
    /// Save a set of skills under a name
    Save {
        name: String,
        /// Skill names, in which * and ? are wildcards
        #[arg(required = true, value_name = "PATTERN")]
        patterns: Vec<String>,
        #[command(flatten)]
        decision: DecisionOptions,
    },
    /// Disable every skill that is not in a role
    Apply {
        name: String,
        #[command(flatten)]
        decision: DecisionOptions,
    },
    /// Enable what a role disabled
    Off(DecisionOptions),
    /// Delete a role
    Delete {
        name: String,
        #[command(flatten)]
        decision: DecisionOptions,
    },
}

#[derive(Subcommand)]
pub enum Command {
    /// Try the terminal UI on a throwaway set of skills
    Demo(ThemeOptions),
    /// List skills with their status
    List {
        #[command(flatten)]
        view: PathOptions,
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
    /// List the skills and proposals that need review, the worst new finding first
    Queue(Queue),
    /// Show what changed since a skill was trusted
    Diff(Diff),
    /// Write the trusted skills to skillvet.lock, for a team to share
    Lock(Lock),
    /// Check that the skills on disk match skillvet.lock
    Verify(Verify),
    /// Trust a skill as it is, or install a proposal
    Approve(Approve),
    /// Remove a new skill, revert a changed one, or decline a proposal
    Reject(Reject),
    /// Send a proposal back to its proposer, with comments
    Revise(Revise),
    /// Let agents edit one skill freely for a while, and review the result once
    Pair(Pair),
    /// Estimate which skill an agent would choose for a request
    Try(Try),
    /// Trust every new skill without reading it, except the dangerous ones
    Baseline(Baseline),
    /// Accept a finding as harmless, until the text that caused it changes
    Accept(Accept),
    /// Mark a log or cache in a skill, so that changes to it need no review
    State(State),
    /// Forget the skills of a root that was deleted or unmounted for good
    Forget {
        root: PathBuf,
        #[command(flatten)]
        decision: DecisionOptions,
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
    /// Undo a decision, by default the last one in the current roots
    Undo {
        #[arg(value_name = "DECISION")]
        id: Option<i64>,
        #[command(flatten)]
        decision: DecisionOptions,
    },
    /// Bring back an earlier version of a skill
    Restore(Restore),
    /// Fetch newer versions from where items came from, and queue them for review
    Update(Update),
    /// Start an agent, once nothing unreviewed is live
    Run {
        /// The program and its arguments, after --
        #[arg(
            last = true,
            required_unless_present = "review_only",
            value_name = "PROGRAM"
        )]
        command: Vec<std::ffi::OsString>,
        /// Only open the queue, and end when nothing unreviewed is live
        #[arg(long, hide = true)]
        review_only: bool,
    },
    /// Queue skills for review, from a folder, an archive or a git repository
    Propose(Propose),
    /// List proposals and what became of them
    Proposals(Output),
    /// Create a skill from a template
    New(New),
    /// Show a skill's findings and size each time you save it
    Watch {
        #[command(flatten)]
        live: TuiOptions,
        /// Print an event for each save, in place of the terminal UI
        #[arg(long, value_enum)]
        format: Option<Format>,
    },
    /// Repair simple faults, such as unquoted values, after a preview
    Fix {
        #[command(flatten)]
        view: PathOptions,
        /// Where a name and its folder differ, rename the folder and change nothing else
        #[arg(long)]
        rename_folder: bool,
        #[command(flatten)]
        decision: DecisionOptions,
    },
    /// Show how much context the skills take in each client
    Budget(BudgetOptions),
    /// Move a skill out of its root, so that no agent loads it
    Disable {
        #[arg(required_unless_present = "unused")]
        item: Option<String>,
        /// Every skill that the clients' own records show as never used
        #[arg(long, conflicts_with = "item")]
        unused: bool,
        #[command(flatten)]
        decision: DecisionOptions,
    },
    /// Bring a disabled skill back
    Enable(ItemOptions),
    /// Move a skill to the user's or the project's root
    Move {
        #[command(flatten)]
        on: ItemOptions,
        /// `user`, `project`, or a root's path
        #[arg(long, value_name = "WHERE")]
        to: PathBuf,
    },
    /// Replace a skill with a plain note that no client loads
    Note(ItemOptions),
    /// Save named sets of skills, and switch between them
    #[command(args_conflicts_with_subcommands = true)]
    Role {
        #[command(subcommand)]
        command: Option<Role>,
        #[command(flatten)]
        output: Output,
    },
    /// Register the hook and the MCP server with a client
    Setup(Setup),
    /// Check that the roots, the store and each client's hook work
    Doctor {
        /// Check only this client, and fail if it is not set up
        client: Option<Client>,
        #[command(flatten)]
        output: Output,
    },
    /// Allow or deny an agent's tool call; `setup` makes the client run this
    Hook {
        /// The client that runs the hook [default: detected from its input]
        #[arg(long)]
        client: Option<Client>,
        /// Also require approval of updates and deletions, and block the use of untrusted skills
        #[arg(long)]
        strict: bool,
    },
    /// Run the MCP server for agents; `setup` makes the client run this
    Mcp {
        /// The calling client, whose root is the default for proposals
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
