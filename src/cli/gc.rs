//! `gc`.

use super::args::Gc;
use super::decide;
use crate::catalog::Workspace;
use crate::error::Result;
use crate::review::garbage::{self, Retain};
use crate::{report, sys};

const DAY: i64 = 24 * 3600;

pub fn gc(workspace: &Workspace, options: &Gc) -> Result<()> {
    let days = i64::from(options.older_than.unwrap_or_default());
    let retain = match options.drop_history {
        true => Retain::After(sys::now() - days * DAY),
        false => Retain::Everything,
    };
    let go_ahead = &options.go_ahead;
    if options.drop_history && !go_ahead.yes && !go_ahead.dry_run {
        let preview = report::garbage::text(&garbage::find(workspace, retain)?, retain, false);
        decide::agree(&(preview + "Go ahead? [y/N] "), None, "--yes")?;
    }
    let is_applied = !go_ahead.dry_run;
    let garbage = match is_applied {
        true => garbage::collect(workspace, retain)?,
        false => garbage::find(workspace, retain)?,
    };
    go_ahead.output.print(
        || report::garbage::text(&garbage, retain, is_applied),
        || report::garbage::to_json(&garbage, is_applied),
    )
}
