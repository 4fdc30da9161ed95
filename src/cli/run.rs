//! `run`: starts an agent once nothing unreviewed is live.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use super::{decide, output};
use crate::catalog::{Entry, Workspace};
use crate::error::{Code, Context, Result};
use crate::report::safe;
use crate::review::queue::Waiting;
use crate::sys::platform;
use crate::text::human;

pub fn run(workspace: &Workspace, command: &[OsString], policy: Option<&Path>) -> Result<ExitCode> {
    let Some((program, arguments)) = command.split_first() else {
        return Err(Code::Usage.because("name a program, as in `skillvet run -- claude`"));
    };
    let shown = safe(&program.to_string_lossy());
    let live = Waiting::in_view(workspace)?.live;
    if !live.is_empty() && !output::has_terminal() {
        let problem = format!(
            "{shown} was not started: {}. Run `skillvet` in a terminal to review",
            describe(&live)
        );
        return Err(Code::Refused.because(problem));
    }
    if !live.is_empty() {
        review(policy)?;
        let left = Waiting::in_view(workspace)?.live;
        if !left.is_empty() {
            let question = format!("Still, {}. Start anyway? [y/N] ", safe(&describe(&left)));
            decide::ask_to_confirm(&question, None, "")
                .map_err(|_| Code::Unconfirmed.because(format!("{shown} was not started")))?;
        }
    }
    // On Windows, npm installs an agent as `claude.cmd`, which only a shell's search finds.
    let name = program.to_str().filter(|_| platform::IS_WINDOWS);
    let found = name.and_then(|name| workspace.env.find_program(name));
    match platform::hand_over(Command::new(found.unwrap_or(program.into())).args(arguments)) {
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Err(Code::NotFound.because(
            format!("there is no program {shown}; check its name and your PATH"),
        )),
        ended => ended.context("start", Path::new(program)),
    }
}

fn describe(live: &[Entry]) -> String {
    format!(
        "agents can load {} that nobody has approved: {}",
        human::count(live.len(), "item"),
        human::some_of(live.iter().map(Entry::name), 4)
    )
}

/// In a process of its own, since the terminal UI's thread would go on reading the agent's keys.
fn review(policy: Option<&Path>) -> Result<()> {
    let own = Path::new("the skillvet program");
    let mut review = Command::new(std::env::current_exe().context("find", own)?);
    review.args(["run", "--review-only"]);
    review.args(policy.iter().flat_map(|file| [Path::new("--config"), file]));
    match review.status().context("start", own)?.success() {
        true => Ok(()),
        false => Err(Code::Unconfirmed.because("the review was cut short, so nothing was started")),
    }
}
