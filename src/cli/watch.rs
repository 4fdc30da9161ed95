//! `watch --format`: prints an event for each save.

use std::sync::Arc;

use serde_json::json;

use super::args::Format;
use super::output;
use crate::catalog::Workspace;
use crate::catalog::live::Live;
use crate::catalog::saves::SaveTracker;
use crate::error::Result;
use crate::report;
use crate::text::human;

/// Prints an event for each save, until it is interrupted or nobody reads.
pub fn stream(workspace: Workspace, format: Format) -> Result<()> {
    let workspace = Arc::new(workspace);
    let mut live = Live::start(workspace.clone())?;
    let mut tracker = SaveTracker::default();
    let mut is_ready = false;
    loop {
        let has_changed = live.step()?;
        if live.backlog() > 0 || (is_ready && !has_changed) {
            continue;
        }
        let saves = tracker.catch_up(&workspace, &live.present());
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
        if !output::print_while_open(&events)? {
            return Ok(());
        }
    }
}
