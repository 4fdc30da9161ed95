//! The command line: parses arguments, calls the domain, and prints what comes back.

mod args;
mod budget;
mod check;
mod completions_and_manual;
mod decide;
mod demo;
mod diff_and_log;
mod gate;
mod gc;
mod list_and_show;
mod lock_and_verify;
mod open_workspace;
mod output;
mod progress;
mod propose;
mod queue;
mod revise;
mod role;
mod rules;
mod run;
mod try_request;
mod update;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::FromArgMatches;

use crate::catalog::Workspace;
use crate::error::{Code, Error, Result};
use crate::mcp;
use crate::report;
use crate::review::find;
use crate::sys::{self, Env};
use crate::team::since;
use crate::text;
use crate::tui::{self, Ending, Job, Tui};
use crate::txn;
use args::{Cli, Command};
use open_workspace::{open, open_for_tui, with_roots};

const FOUND_SOMETHING: u8 = 1;
const FAILED: u8 = 2;

pub fn main() -> ExitCode {
    sys::panic::exit_on_panic(tui::restore_terminal);
    let arguments: Vec<String> = std::env::args_os()
        .map(|argument| argument.to_string_lossy().into())
        .collect();
    // Known before parsing, so that a usage error is JSON too.
    let own_arguments = arguments
        .split(|word| word == "--")
        .next()
        .unwrap_or_default();
    let wants_json = own_arguments
        .windows(2)
        .any(|pair| pair == ["--format", "json"] || pair[1] == "--format=json");
    let outcome = match args::parser()
        .try_get_matches()
        .and_then(|matches| Cli::from_arg_matches(&matches))
    {
        Ok(cli) => run(cli),
        Err(usage) if usage.use_stderr() && arguments.get(1).is_some_and(|word| word == "hook") => {
            Ok(gate::hook_after_usage_error(
                &arguments,
                usage_error(&usage),
            ))
        }
        Err(usage) if wants_json && usage.use_stderr() => Err(usage_error(&usage)),
        Err(usage) => safe_usage_error(usage, &arguments).exit(),
    };
    outcome.unwrap_or_else(|error| {
        match wants_json {
            true => drop(output::json(report::json::error(&error))),
            false => output::error(&error),
        }
        ExitCode::from(FAILED)
    })
}

/// Makes a usage error safe to print: clap echoes arguments, and a shell's `*` can put a skill's
/// name in one.
fn safe_usage_error(usage: clap::Error, arguments: &[String]) -> clap::Error {
    let visible: Vec<String> = arguments
        .iter()
        .map(|word| text::visible::line(word))
        .collect();
    if visible == arguments {
        return usage;
    }
    let again = args::parser().try_get_matches_from(visible).err();
    again.unwrap_or_else(|| clap::Error::new(usage.kind()))
}

fn usage_error(usage: &clap::Error) -> Error {
    let printed = usage.to_string();
    let problem = printed.split("\nUsage:").next().unwrap_or_default();
    Code::Usage.because(text::one_line(problem.trim_start_matches("error: ")))
}

fn run(cli: Cli) -> Result<ExitCode> {
    let policy = cli.config.as_deref();
    if cli.help_all {
        return output::text(&args::full_help()).map(|()| ExitCode::SUCCESS);
    }
    match cli.command {
        Some(Command::Demo(screen)) => {
            require_terminal()?;
            let ending = demo::run(&mut Tui::open(screen.theme.unwrap_or_default())?)?;
            Ok(exit_code(ending))
        }
        Some(Command::Watch { live, format: None }) => {
            run_tui(open_for_tui(&live, policy)?, Job::Author)
        }
        Some(Command::Watch {
            live,
            format: Some(format),
        }) => watch::stream(open_for_tui(&live, policy)?, format).map(|()| ExitCode::SUCCESS),
        Some(Command::Completions { shell }) => {
            completions_and_manual::completions(shell).map(|()| ExitCode::SUCCESS)
        }
        Some(Command::Manual) => completions_and_manual::manual().map(|()| ExitCode::SUCCESS),
        // These four must start even where the config or the store is broken.
        Some(Command::Hook { client, strict }) => Ok(gate::hook(client, strict, None)),
        Some(Command::Doctor { client, output }) => {
            gate::doctor(open(policy, |_, _| {}), client, output).map(check_status)
        }
        Some(Command::Mcp { client }) => {
            mcp::serve(Env::from_process()?, client).map(|()| ExitCode::SUCCESS)
        }
        Some(Command::Setup(setup)) => {
            gate::setup(&setup, || open(None, |_, _| {})).map(|()| ExitCode::SUCCESS)
        }
        Some(Command::Run {
            review_only: true, ..
        }) => run_tui(open(policy, |_, _| {})?, Job::BeforeRun),
        Some(Command::Propose(options)) if propose::opens_a_list(&options) => {
            let workspace = open(policy, |_, _| {})?;
            let offer = propose::offer(&workspace, &options)?;
            run_tui(workspace, Job::Pick(offer.into()))
        }
        Some(Command::Run { command, .. }) => {
            let workspace = open(policy, |_, _| {})?;
            txn::recover(&workspace)?
                .iter()
                .for_each(|remark| output::note(remark));
            run::run(&workspace, &command, policy)
        }
        Some(command) => {
            let workspace = open(policy, |_, _| {})?;
            // These only read, and must work where the store cannot be written.
            if !matches!(
                command,
                Command::Check(_)
                    | Command::Rules { .. }
                    | Command::Budget(_)
                    | Command::Try(_)
                    | Command::Verify(_)
                    | Command::Diff(args::Diff { since: Some(_), .. })
            ) {
                txn::recover(&workspace)?
                    .iter()
                    .for_each(|remark| output::note(remark));
            }
            // The process is about to end, and freeing the compiled rules takes a while.
            std::mem::forget(workspace.book.clone());
            dispatch(&workspace, command)
        }
        None => {
            check_for_mistyped_command(&cli.live.view.paths)?;
            let view = open_for_tui(&cli.live, policy)?;
            let Some(revision) = &cli.since else {
                return run_tui(view, Job::Review);
            };
            let branch = since::open(&view, revision, &cli.live.view.paths)?;
            let code = run_tui(branch.workspace.clone(), Job::Branch)?;
            lock_and_verify::keep_approvals(&view, &branch, code == ExitCode::SUCCESS)?;
            Ok(code)
        }
    }
}

fn run_tui(view: Workspace, job: Job) -> Result<ExitCode> {
    require_terminal()?;
    let remarks = txn::recover(&view)?;
    let mut tui = Tui::open(view.config.theme)?;
    match tui.run(view, job, &remarks)? {
        Ending::Demo => demo::run(&mut tui).map(exit_code),
        ending => Ok(exit_code(ending)),
    }
}

fn check_status(found_something: bool) -> ExitCode {
    ExitCode::from(if found_something { FOUND_SOMETHING } else { 0 })
}

/// A shell's convention for a process that a signal ended.
fn exit_code(ending: Ending) -> ExitCode {
    match ending {
        Ending::Signal(signal) => ExitCode::from(128 + signal as u8),
        _ => ExitCode::SUCCESS,
    }
}

fn dispatch(workspace: &Workspace, command: Command) -> Result<ExitCode> {
    match command {
        Command::Check(options) => {
            return Ok(match check::check(workspace, &options)? {
                check::Outcome::Passed => ExitCode::SUCCESS,
                check::Outcome::ReachedThreshold => ExitCode::from(FOUND_SOMETHING),
                check::Outcome::ModelFailed => ExitCode::from(FAILED),
            });
        }
        Command::Verify(options) => {
            return lock_and_verify::verify(workspace, &options).map(check_status);
        }
        Command::Update(options) => return update::update(workspace, &options).map(check_status),
        Command::Lock(options) => lock_and_verify::lock(workspace, &options),
        Command::Budget(options) => {
            return budget::budget(&with_roots(workspace, &options.view.paths)?, &options)
                .map(check_status);
        }
        Command::Demo(_)
        | Command::Watch { .. }
        | Command::Hook { .. }
        | Command::Doctor { .. }
        | Command::Mcp { .. }
        | Command::Completions { .. }
        | Command::Manual
        | Command::Run { .. }
        | Command::Setup(_) => {
            unreachable!("`run` starts these without a workspace")
        }
        Command::List { view, output } => {
            list_and_show::list(&with_roots(workspace, &view.paths)?, output)
        }
        Command::Show { item, output } => list_and_show::show(workspace, &item, output),
        Command::Rules { id, format } => rules::rules(workspace, id.as_deref(), format),
        Command::Queue(options) => queue::queue(workspace, &options),
        Command::Diff(options) => diff_and_log::diff(workspace, &options),
        Command::Log { item, all, output } => {
            diff_and_log::log(workspace, item.as_deref(), all, output)
        }
        Command::Approve(approve) => decide::approve(workspace, &approve),
        Command::Reject(options) => decide::reject(workspace, &options),
        Command::Baseline(options) => decide::baseline(workspace, &options),
        Command::Accept(options) => decide::accept(workspace, &options),
        Command::State(options) => decide::state(workspace, &options),
        Command::Forget { root, decision } => decide::forget(workspace, &root, &decision),
        Command::Undo { id, decision } => decide::undo(workspace, id, &decision),
        Command::Restore(options) => decide::restore(workspace, &options),
        Command::Gc(options) => gc::gc(workspace, &options),
        Command::New(options) => decide::new(workspace, &options),
        Command::Fix {
            view,
            rename_folder,
            decision,
        } => decide::fix(
            &with_roots(workspace, &view.paths)?,
            rename_folder,
            &decision,
        ),
        Command::Revise(options) => revise::revise(workspace, &options),
        Command::Pair(options) => decide::pair(workspace, &options),
        Command::Try(options) => try_request::try_request(workspace, &options),
        Command::Disable {
            item: None,
            decision,
            ..
        } => decide::disable_unused(workspace, &decision),
        Command::Disable {
            item: Some(item),
            decision,
            ..
        } => decide::on_item(
            &find::skill(workspace, &item)?,
            &decision,
            crate::decide::disable,
        ),
        Command::Enable(on) => {
            let found = find::disabled(workspace, &on.item)?;
            decide::on_item(&found, &on.decision, crate::decide::enable)
        }
        Command::Note(on) => {
            let found = find::item(workspace, &on.item)?;
            decide::on_item(&found, &on.decision, crate::decide::save_as_note)
        }
        Command::Move { on, to } => decide::move_to_root(workspace, &on.item, &to, &on.decision),
        Command::Role { command, output } => {
            role::role(workspace, command.unwrap_or(args::Role::List(output)))
        }
        Command::Propose(propose) => propose::propose(workspace, &propose),
        Command::Proposals(output) => propose::list(workspace, output),
    }
    .map(|()| ExitCode::SUCCESS)
}

/// The TUI accepts a folder that does not exist yet, so a typo such as `chek` is caught here.
fn check_for_mistyped_command(paths: &[PathBuf]) -> Result<()> {
    let Some(word) = paths
        .first()
        .filter(|path| !path.exists())
        .and_then(|path| path.to_str())
        .filter(|word| !word.contains(['/', '.']))
    else {
        return Ok(());
    };
    let parser = args::parser();
    if parser.find_subcommand(word).is_some() {
        return Err(Code::Usage.because(format!("options go after the command: skillvet {word} …")));
    }
    let hint = text::suggestion(word, parser.get_subcommands().map(clap::Command::get_name));
    let hint = if hint.is_empty() {
        format!("; write ./{word} to wait for that folder, or see `skillvet --help`")
    } else {
        hint
    };
    Err(Code::Usage.because(format!("`{word}` is neither a command nor a folder{hint}")))
}

fn require_terminal() -> Result<()> {
    if output::has_terminal() {
        return Ok(());
    }
    Err(Code::Usage.because(
        "the terminal UI needs a terminal. These work without one: skillvet list, show, check, \
         queue, diff, approve, reject, baseline, undo, log, propose, budget, \
         and watch with --format",
    ))
}
