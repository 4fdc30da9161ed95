//! Opens the workspace, with the settings and the roots that the arguments ask for.

use std::path::{Path, PathBuf};

use super::args::TuiOptions;
use super::output;
use crate::catalog::Workspace;
use crate::config::{Config, OneOrMany};
use crate::error::{Code, Result};
use crate::sys::{self, Env};
use crate::tui;

pub fn open(policy: Option<&Path>, adjust: impl FnOnce(&Env, &mut Config)) -> Result<Workspace> {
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

pub fn open_for_tui(live: &TuiOptions, policy: Option<&Path>) -> Result<Workspace> {
    let workspace = open(policy, |env, config| {
        config.poll |= live.poll;
        config.theme = live.screen.theme.unwrap_or(config.theme);
        add_inboxes(env, config, &live.inbox);
    })?;
    workspace.viewing(&live.view.paths)
}

pub fn add_inboxes(env: &Env, config: &mut Config, inboxes: &[PathBuf]) {
    let mut all = config.inbox.as_slice().to_vec();
    all.extend(inboxes.iter().map(|inbox| env.absolute(inbox)));
    config.inbox = OneOrMany::Many(all);
}

/// Makes `paths` the roots. A missing path is an error, unless skills are trusted or proposed
/// there.
pub fn with_roots(workspace: &Workspace, paths: &[PathBuf]) -> Result<Workspace> {
    let view = workspace.viewing(paths)?;
    for root in view
        .roots
        .iter()
        .filter(|root| !paths.is_empty() && !sys::fs::is_present(&root.path))
    {
        let ledger = workspace.store.ledger()?;
        let trusted = ledger.expected_locations();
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
