//! `gc`: frees space in the store.

use super::args::Gc;
use super::decide;
use crate::catalog::Workspace;
use crate::error::Result;
use crate::report;
use crate::sys;
use crate::txn::garbage::{self, Request, Retention};

const DAY: i64 = 24 * 3600;

pub fn gc(workspace: &Workspace, options: &Gc) -> Result<()> {
    let days = i64::from(options.older_than.unwrap_or_default());
    let retain = match options.drop_history {
        true => Retention::After(sys::now() - days * DAY),
        false => Retention::Everything,
    };
    let (confirm, unknown) = (&options.confirm, &options.drop_unknown);
    let request = Request { retain, unknown };
    let loses_something = options.drop_history || !unknown.is_empty();
    if loses_something && !confirm.yes && !confirm.dry_run {
        let preview = report::garbage::text(&garbage::find(workspace, request)?, retain, false);
        decide::ask_to_confirm(&(preview + "Go ahead? [y/N] "), None, "--yes")?;
    }
    let is_applied = !confirm.dry_run;
    let garbage = match is_applied {
        true => garbage::collect(workspace, request)?,
        false => garbage::find(workspace, request)?,
    };
    confirm.output.print(
        || report::garbage::text(&garbage, retain, is_applied),
        || report::garbage::to_json(&garbage, is_applied),
    )
}
