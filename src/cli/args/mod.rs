//! The command line's definition. It is a public interface: add to it, and never rename.

mod commands;
mod options;

use std::path::PathBuf;

use clap::{CommandFactory, Parser};

pub use commands::{Command, Role};
pub use options::*;

/// Headings, each with the commands under it.
type Groups = &'static [(&'static str, &'static [&'static str])];

const FRONT_PAGE: Groups = &[
    (
        "Review a folder or a source",
        &["demo", "check", "propose", "update"],
    ),
    (
        "Approve what agents propose",
        &[
            "setup", "queue", "diff", "approve", "revise", "reject", "undo", "run",
        ],
    ),
    ("Watch while you write", &["new", "watch", "try"]),
];

const GROUPS: Groups = &[
    (
        "Inspect skills",
        &["demo", "list", "show", "check", "rules"],
    ),
    (
        "Review changes",
        &[
            "queue", "diff", "approve", "revise", "reject", "baseline", "accept", "state", "forget",
        ],
    ),
    ("History", &["log", "undo", "restore", "gc"]),
    ("Propose skills", &["propose", "proposals", "update"]),
    ("Write skills", &["new", "watch", "try", "pair", "fix"]),
    (
        "Organise skills",
        &["budget", "disable", "enable", "move", "note", "role"],
    ),
    ("Share approvals with a team", &["lock", "verify"]),
    (
        "Make agents ask before they add a skill",
        &["setup", "run", "doctor", "hook", "mcp"],
    ),
    ("Shell support", &["completions", "manual"]),
];

pub const FOOTER: &str = "\
A client is an agent program, such as Claude Code. A root is a folder that holds skills.
PATH is a skill, its SKILL.md, or any folder above skills. With none, every client's roots for this
user and project are used. ITEM is a queue id, a path, a name or KIND:NAME.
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
    pub live: TuiOptions,
    /// Review the changes since this git revision, ignoring your own decisions
    #[arg(long, value_name = "REV", conflicts_with = "inbox")]
    pub since: Option<String>,
    /// Add a team's severities, rules and budget from this file
    #[arg(long, value_name = "FILE", global = true, display_order = 100)]
    pub config: Option<PathBuf>,
    /// List every command
    #[arg(long, exclusive = true, display_order = 101)]
    pub help_all: bool,
}

/// An item may be a path, which need not be UTF-8.
fn allow_non_utf8(argument: clap::Arg) -> clap::Arg {
    use clap::builder::{PathBufValueParser, TypedValueParser};
    let as_text = PathBufValueParser::new().map(|path| crate::sys::names::to_text(&path));
    match argument.get_id().as_str() {
        "item" | "path" => argument.value_parser(as_text),
        _ => argument,
    }
}

/// The parser, whose `--help` has only the commands of the three jobs.
pub fn parser() -> clap::Command {
    listing(
        FRONT_PAGE,
        "`skillvet --help-all` lists every command, and `skillvet help COMMAND` explains one.",
    )
}

pub fn full_help() -> String {
    listing(GROUPS, FOOTER).render_help().ansi().to_string()
}

fn listing(groups: Groups, footer: &str) -> clap::Command {
    let command = Cli::command().mut_subcommands(|command| command.mut_args(allow_non_utf8));
    let style = command.get_styles().clone();
    let (header, literal) = (style.get_header(), style.get_literal());
    let mut listing = String::new();
    for (group, names) in groups {
        listing += &format!("{header}{group}:{header:#}\n");
        for found in names
            .iter()
            .filter_map(|name| command.find_subcommand(name))
        {
            listing += &format!(
                "  {literal}{:<13}{literal:#}{}\n",
                found.get_name(),
                found.get_about().unwrap_or_default()
            );
        }
        listing.push('\n');
    }
    let options = format!("{header}Options:{header:#}\n{{options}}");
    let top = "{about}\n\n{usage-heading} {usage}";
    command.help_template(format!("{top}\n\n{listing}{options}\n\n{footer}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn help_lists_every_command() {
        parser().debug_assert();
        let help = listing(GROUPS, FOOTER).render_help().to_string();
        for command in Cli::command().get_subcommands() {
            assert!(
                help.contains(&format!("\n  {} ", command.get_name())),
                "{}",
                command.get_name()
            );
        }
    }
}
