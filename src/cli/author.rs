//! The commands for writing a skill.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::args::{Consent, Format};
use super::{decide, look, output};
use crate::catalog::Workspace;
use crate::catalog::follow::Follower;
use crate::catalog::live::Live;
use crate::decide::author;
use crate::error::Result;
use crate::report;
use crate::text::human;

pub fn new(workspace: &Workspace, folder: &Path, mut consent: Consent) -> Result<()> {
    let plan = author::scaffold(workspace, &workspace.store.ledger()?, folder)?;
    // Naming the skill is consent enough, since nothing is replaced.
    consent.go_ahead.yes = true;
    decide::carry_out(workspace, &plan, &consent)
}

pub fn fix(workspace: &Workspace, consent: &Consent) -> Result<()> {
    let catalog = look::read_all(workspace)?;
    let entries = catalog.present(workspace);
    let own = entries
        .iter()
        .filter(|entry| entry.installation.scope <= crate::clients::Scope::Folder);
    decide::carry_out(
        workspace,
        &author::fix(workspace, &catalog.ledger, own)?,
        consent,
    )
}

/// Prints an event for each save, until it is interrupted or nobody reads.
pub fn stream(workspace: Workspace, format: Format) -> Result<()> {
    let workspace = Arc::new(workspace);
    let mut live = Live::start(workspace.clone())?;
    let mut follower = Follower::default();
    let mut is_ready = false;
    loop {
        let has_news = live.step()?;
        if live.backlog() > 0 || (is_ready && !has_news) {
            continue;
        }
        let saves = follower.catch_up(&workspace, &live.present());
        let time = human::local_time(crate::sys::now());
        let events: String = match (std::mem::replace(&mut is_ready, true), format) {
            (false, Format::Text) => format!("Watching {}.\n", human::count(saves.len(), "skill")),
            (false, Format::Json) => {
                report::json::line(json!({ "event": "ready", "skills": saves.len() }))
            }
            (true, Format::Text) => saves
                .iter()
                .map(|save| report::watch::text(save, &time))
                .collect(),
            (true, Format::Json) => saves
                .iter()
                .map(report::watch::to_json)
                .map(report::json::line)
                .collect(),
        };
        if !output::is_read(&events)? {
            return Ok(());
        }
    }
}
