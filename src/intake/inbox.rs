//! Folders where an agent or a person drops a skill to propose it.

use std::path::PathBuf;

use super::Source;
use super::proposals::{Proposer, Receipt, drafts, submit};
use crate::catalog::Workspace;

use crate::error::{Code, Result};
use crate::sys::fs;

const INBOX: &str = "inbox";

/// Proposes whatever is new in the draft folders and the inboxes, without changing them. Returns a
/// message for each failure.
pub fn sweep(workspace: &Workspace) -> Vec<String> {
    let mut problems = super::drafts::sweep(workspace);
    for inbox in workspace.config.inbox.as_slice() {
        let name = workspace.env.shorten(inbox);
        if workspace.is_in_client_root(inbox) {
            problems.push(format!(
                "the inbox {name} is inside a client's root, so what is dropped there is \
             live at once; move it"
            ));
            continue;
        }
        let mut dropped = fs::names_in(inbox).unwrap_or_default();
        dropped.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
        let dropped = dropped.iter().map(|name| inbox.join(name));
        let failures = dropped
            .filter(|path| !path.is_symlink())
            .filter_map(|path| propose_dropped(workspace, Source::Path(path)).err());
        problems.extend(failures.map(|error| format!("in the inbox {name}: {error}")));
    }
    problems
}

fn propose_dropped(workspace: &Workspace, source: Source) -> Result<()> {
    let proposer = Proposer {
        by: INBOX.into(),
        reason: String::new(),
        source: source.describe(),
    };
    let mut drafts = drafts(workspace, &source, &inbox_target(workspace)?, &proposer)?;
    // A skill that stays in the inbox after a decision is not proposed again.
    let ledger = workspace.store.ledger()?;
    drafts.retain(|draft| {
        let from_here = ledger.proposals.iter().rfind(|earlier| {
            earlier.source == proposer.source && earlier.name == draft.proposal.name
        });
        from_here.is_none_or(|earlier| earlier.digest != draft.proposal.digest)
            && draft.preview_receipt(&ledger) != Receipt::Unchanged
    });
    if drafts.is_empty() {
        Ok(())
    } else {
        submit(workspace, &drafts).map(drop)
    }
}

/// The configured root, or else the first current root that exists.
fn inbox_target(workspace: &Workspace) -> Result<PathBuf> {
    let mut roots = workspace.roots.iter();
    let first = roots.find(|root| root.takes_skills() && root.path.is_dir());
    let configured = workspace.config.inbox_into.as_ref();
    let target = configured.or(first.map(|root| &root.path));
    let problem = "there is no root to propose into; name one as PATH, or set `inbox_into`";
    target.cloned().ok_or_else(|| Code::Config.because(problem))
}
