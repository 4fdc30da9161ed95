//! `gc`: frees space in the store.

use super::args::Gc;
use super::decide;
use crate::catalog::Workspace;
use crate::error::Result;
use crate::report;
use crate::sys;
use crate::txn::garbage::{self, Request, Retain};

const DAY: i64 = 24 * 3600;

pub fn gc(workspace: &Workspace, options: &Gc) -> Result<()> {
    let days = i64::from(options.older_than.unwrap_or_default());
    let retain = match options.drop_history {
        true => Retain::After(sys::now() - days * DAY),
        false => Retain::Everything,
    };
    let (go_ahead, unknown) = (&options.go_ahead, &options.drop_unknown);
    let request = Request { retain, unknown };
    let loses_something = options.drop_history || !unknown.is_empty();
    if loses_something && !go_ahead.yes && !go_ahead.dry_run {
        let preview = report::garbage::text(&garbage::find(workspace, request)?, retain, false);
        decide::agree(&(preview + "Go ahead? [y/N] "), None, "--yes")?;
    }
    let is_applied = !go_ahead.dry_run;
    let garbage = match is_applied {
        true => garbage::collect(workspace, request)?,
        false => garbage::find(workspace, request)?,
    };
    go_ahead.output.print(
        || report::garbage::text(&garbage, retain, is_applied),
        || report::garbage::to_json(&garbage, is_applied),
    )
}
