//! `revise`: sends a proposal back, or prints the comments on an item that has no proposer.

use serde_json::{Value, json};

use super::args::Revise;
use super::decide::{check_digest, confirm_and_apply};
use crate::catalog::Workspace;
use crate::error::{Code, Result};
use crate::review::{comments, find};
use crate::{decide, report};

pub fn revise(workspace: &Workspace, options: &Revise) -> Result<()> {
    let find::Found {
        workspace,
        listing,
        entry,
    } = find::item(workspace, &options.item)?;
    check_digest(&workspace, &entry, options.digest)?;
    let snapshot = workspace.snapshot_of(&entry)?;
    let mut all = comments::unsent(&workspace, &listing.ledger, &entry, &snapshot);
    for written in &options.comment {
        all.push(comments::parse(written, &snapshot)?);
    }
    let reason = options.decision.reason.trim();
    if all.is_empty() && reason.is_empty() {
        return Err(Code::Usage
            .because("say what should change, with --comment FILE:LINE:TEXT or --reason"));
    }
    if entry.proposed.is_some() {
        let plan = decide::revise(&listing.ledger, &entry, all)?;
        return confirm_and_apply(&workspace, &plan, &options.decision);
    }
    let markdown = comments::to_paste(&workspace, &entry, reason, &all);
    let as_text = || {
        super::output::note("it is no proposal, so nothing was sent; paste this to the agent");
        markdown.clone()
    };
    let each = all.iter().map(report::json::comment);
    let as_json =
        || json!({ "applied": false, "comments": each.collect::<Value>(), "markdown": markdown });
    options.decision.confirm.output.print(as_text, as_json)
}
