//! The command line: parses arguments, calls the domain, and prints what comes back.

mod args;
mod author;
mod check;
mod curate;
mod decide;
mod demo;
mod gate;
mod gc;
mod install;
mod look;
mod output;
mod propose;
mod team;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::FromArgMatches;

use crate::catalog::Workspace;
use crate::config::{Config, OneOrMany};
use crate::error::{Code, Error, Result};
use crate::mcp;
use crate::report;
use crate::report::diff::Secrets;
use crate::review::find;
use crate::sys::{self, Env};
use crate::team::since;
use crate::text;
use crate::tui::{self, Ending, Job, Screen};
use crate::txn;
use args::{Cli, Command, Live};

const FOUND_SOMETHING: u8 = 1;
const FAILED: u8 = 2;

pub fn main() -> ExitCode {
    sys::panic::exit_on_panic(tui::restore_terminal);
    let arguments: Vec<String> = std::env::args_os()
        .map(|argument| argument.to_string_lossy().into())
        .collect();
    // Known before parsing, so that a usage error is JSON too.
    let wants_json = arguments
        .windows(2)
        .any(|pair| pair == ["--format", "json"] || pair[1] == "--format=json");
    let outcome = match args::parser()
        .try_get_matches()
        .and_then(|matches| Cli::from_arg_matches(&matches))
    {
        Ok(cli) => run(cli),
        Err(usage) if usage.use_stderr() && arguments.get(1).is_some_and(|word| word == "hook") => {
            Ok(gate::hook_despite(&arguments, usage_error(&usage)))
        }
        Err(usage) if wants_json && usage.use_stderr() => Err(usage_error(&usage)),
        Err(usage) => fit_to_print(usage, &arguments).exit(),
    };
    outcome.unwrap_or_else(|error| {
        match wants_json {
            true => drop(output::json(report::json::error(&error))),
            false => output::complain(&error),
        }
        ExitCode::from(FAILED)
    })
}

/// Makes a usage error safe to print: clap echoes arguments, and a shell's `*` can put a skill's
/// name in one.
fn fit_to_print(usage: clap::Error, arguments: &[String]) -> clap::Error {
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
    match cli.command {
        Some(Command::Demo(screen)) => {
            require_terminal()?;
            let ending = demo::run(&mut Screen::open(screen.theme.unwrap_or_default())?)?;
            Ok(exit_code(ending))
        }
        Some(Command::Watch { live, format: None }) => {
            browse(open_live(&live, policy)?, Job::Author)
        }
        Some(Command::Watch {
            live,
            format: Some(format),
        }) => author::stream(open_live(&live, policy)?, format).map(|()| ExitCode::SUCCESS),
        Some(Command::Completions { shell }) => {
            install::completions(shell).map(|()| ExitCode::SUCCESS)
        }
        Some(Command::Manual) => install::manual().map(|()| ExitCode::SUCCESS),
        // These four must start even where the config or the store is broken.
        Some(Command::Hook { client, strict }) => Ok(gate::hook(client, strict, None)),
        Some(Command::Doctor { client, output }) => {
            gate::doctor(open(policy, |_, _| {}), client, output).map(found)
        }
        Some(Command::Mcp { client }) => {
            mcp::serve(Env::from_process()?, client).map(|()| ExitCode::SUCCESS)
        }
        Some(Command::Setup(setup)) => gate::setup(&setup).map(|()| ExitCode::SUCCESS),
        Some(command) => {
            let workspace = open(policy, |_, _| {})?;
            // These only read, and must work where the store cannot be written.
            if !matches!(
                command,
                Command::Check(_)
                    | Command::Rules { .. }
                    | Command::Budget(_)
                    | Command::Verify { .. }
                    | Command::Diff { since: Some(_), .. }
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
            let view = open_live(&cli.live, policy)?;
            let Some(revision) = &cli.since else {
                return browse(view, Job::Review);
            };
            let branch = since::open(&view, revision, &cli.live.view.paths)?;
            browse(branch.workspace.clone(), Job::Branch)
        }
    }
}

fn open_live(live: &Live, policy: Option<&Path>) -> Result<Workspace> {
    let workspace = open(policy, |env, config| {
        config.poll |= live.poll;
        config.theme = live.screen.theme.unwrap_or(config.theme);
        add_inboxes(env, config, &live.inbox);
    })?;
    workspace.viewing(&live.view.paths)
}

fn browse(view: Workspace, job: Job) -> Result<ExitCode> {
    require_terminal()?;
    let remarks = txn::recover(&view)?;
    let mut screen = Screen::open(view.config.theme)?;
    match screen.run(view, job, &remarks)? {
        Ending::Demo => demo::run(&mut screen).map(exit_code),
        ending => Ok(exit_code(ending)),
    }
}

fn found(something: bool) -> ExitCode {
    ExitCode::from(if something { FOUND_SOMETHING } else { 0 })
}

/// A shell's convention for a process that a signal ended.
fn exit_code(ending: Ending) -> ExitCode {
    if let Ending::Signal(signal) = ending {
        ExitCode::from(128 + signal as u8)
    } else {
        ExitCode::SUCCESS
    }
}

fn open(policy: Option<&Path>, adjust: impl FnOnce(&Env, &mut Config)) -> Result<Workspace> {
    let env = Env::from_process()?;
    let mut config = Config::load(&env)?;
    if let Some(file) = policy {
        config.add_policy(&env.absolute(file))?;
    }
    adjust(&env, &mut config);
    tui::check_keys(&config)?;
    let mut workspace = Workspace::new(env, config)?;
    workspace.store.on_wait(output::note);
    Ok(workspace)
}

fn add_inboxes(env: &Env, config: &mut Config, inboxes: &[PathBuf]) {
    let given = inboxes.iter().map(|inbox| env.absolute(inbox));
    config.inbox = OneOrMany::Many(
        config
            .inbox
            .as_slice()
            .iter()
            .cloned()
            .chain(given)
            .collect(),
    );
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
        Command::Verify {
            paths,
            lock_from,
            output,
        } => {
            return team::verify(workspace, &paths, lock_from.as_deref(), output).map(found);
        }
        Command::Lock {
            paths,
            dry_run,
            output,
        } => team::lock(workspace, &paths, dry_run, output),
        Command::Budget(options) => {
            return curate::budget(&viewing(workspace, &options.view.paths)?, &options).map(found);
        }
        Command::Demo(_)
        | Command::Watch { .. }
        | Command::Hook { .. }
        | Command::Doctor { .. }
        | Command::Mcp { .. }
        | Command::Completions { .. }
        | Command::Manual
        | Command::Setup(_) => {
            unreachable!("`run` starts these without a workspace")
        }
        Command::List { view, output } => look::list(&viewing(workspace, &view.paths)?, output),
        Command::Show { item, output } => look::show(workspace, &item, output),
        Command::Rules { id, format } => look::rules(workspace, id.as_deref(), format),
        Command::Queue {
            view,
            count,
            inbox,
            output,
        } => {
            let mut workspace = viewing(workspace, &view.paths)?;
            add_inboxes(&workspace.env, &mut workspace.config, &inbox);
            look::queue(&workspace, count, output)
        }
        Command::Diff {
            item,
            between,
            since,
            unmasked,
            output,
        } => {
            let folder = Some(sys::names::to_path(&item)).filter(|path| path.is_dir());
            let open = |revision: String| since::open(workspace, &revision, folder.as_slice());
            let branch = since.map(open).transpose()?;
            let view = branch.as_ref().map_or(workspace, |one| &one.workspace);
            let secrets = if unmasked {
                Secrets::Shown
            } else {
                Secrets::Masked
            };
            look::diff(view, &item, &between, secrets, output)
        }
        Command::Log { item, all, output } => look::log(workspace, item.as_deref(), all, output),
        Command::Approve(approve) => decide::approve(workspace, &approve),
        Command::Reject {
            item,
            digest,
            consent,
        } => decide::reject(workspace, &item, digest, &consent),
        Command::Baseline {
            view,
            adopt,
            lock,
            consent,
        } => {
            let grounds = match (adopt, lock) {
                (true, _) => decide::Grounds::TrustedElsewhere,
                (_, true) => decide::Grounds::Lock,
                _ => decide::Grounds::AsFound,
            };
            decide::baseline(&viewing(workspace, &view.paths)?, grounds, &consent)
        }
        Command::Accept {
            item,
            finding,
            consent,
        } => decide::accept(workspace, &item, &finding, &consent),
        Command::State {
            item,
            path,
            remove,
            consent,
        } => decide::state(workspace, &item, &path, remove, &consent),
        Command::Forget { root, consent } => decide::forget(workspace, &root, &consent),
        Command::Undo { decision, consent } => decide::undo(workspace, decision, &consent),
        Command::Restore {
            item,
            version,
            consent,
        } => decide::restore(workspace, &item, &version, &consent),
        Command::Gc(options) => gc::gc(workspace, &options),
        Command::New {
            name,
            into,
            consent,
        } => author::new(workspace, &into.unwrap_or_default().join(name), consent),
        Command::Fix { view, consent } => author::fix(&viewing(workspace, &view.paths)?, &consent),
        Command::Disable(on) => curate::on_skill(
            find::skill(workspace, &on.item)?,
            &on.consent,
            crate::decide::curate::disable,
        ),
        Command::Enable(on) => curate::on_skill(
            find::disabled(workspace, &on.item)?,
            &on.consent,
            crate::decide::curate::enable,
        ),
        Command::Note(on) => curate::on_skill(
            find::item(workspace, &on.item)?,
            &on.consent,
            crate::decide::save_as_note,
        ),
        Command::Move { on, to } => curate::relocate(workspace, &on.item, &to, &on.consent),
        Command::Role { command, output } => {
            curate::role(workspace, command.unwrap_or(args::Role::List(output)))
        }
        Command::Propose(propose) => propose::propose(workspace, &propose),
        Command::Proposals(output) => propose::list(workspace, output),
    }
    .map(|()| ExitCode::SUCCESS)
}

/// Makes `paths` the roots. A missing path is an error, unless skills are trusted or proposed
/// there.
fn viewing(workspace: &Workspace, paths: &[PathBuf]) -> Result<Workspace> {
    let view = workspace.viewing(paths)?;
    for root in view
        .roots
        .iter()
        .filter(|root| !paths.is_empty() && !sys::fs::is_present(&root.path))
    {
        let ledger = workspace.store.ledger()?;
        let trusted = ledger
            .lineages
            .values()
            .flat_map(|lineage| &lineage.locations);
        if !trusted
            .chain(ledger.proposals.iter().map(|proposal| &proposal.location))
            .any(|location| location.paths().any(|path| root.holds(path)))
        {
            return Err(Code::NotFound.because(format!(
                "{} does not exist; check the path",
                root.path.display()
            )));
        }
    }
    Ok(view)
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
    if std::io::stdin().is_terminal() && std::io::stdout().is_terminal() {
        return Ok(());
    }
    Err(Code::Usage.because(
        "the terminal UI needs a terminal. These work without one: skillvet list, show, check, \
         queue, diff, approve, reject, baseline, undo, log, propose, budget, and watch with --format",
    ))
}
