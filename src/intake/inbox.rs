//! Folders where an agent or a person drops a skill to propose it.

use std::path::PathBuf;

use super::Source;
use super::proposals::{Origin, Receipt, drafts, submit};
use crate::catalog::Workspace;
use crate::clients::Scope;
use crate::error::{Code, Result};
use crate::sys::names;

const INBOX: &str = "inbox";

/// Proposes whatever is new in the draft folders and the inboxes, without changing them. Returns a
/// message for each failure.
pub fn sweep(workspace: &Workspace) -> Vec<String> {
    let mut problems = super::drafts::sweep(workspace);
    for inbox in workspace.config.inbox.as_slice() {
        let name = workspace.env.shorten(inbox);
        if workspace
            .known_roots
            .iter()
            .any(|root| !root.clients.is_empty() && root.holds(inbox))
        {
            problems.push(format!("the inbox {name} is inside a client's root, so what is dropped there is live at once; move it"));
            continue;
        }
        let dropped = inbox
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|item| item.file_type().is_ok_and(|kind| !kind.is_symlink()));
        let mut dropped: Vec<PathBuf> = dropped
            .map(|item| item.path())
            .filter(|path| !names::file_name(path).starts_with('.'))
            .collect();
        dropped.sort();
        let failures = dropped
            .into_iter()
            .filter_map(|path| propose_dropped(workspace, Source::Path(path)).err());
        problems.extend(failures.map(|error| format!("in the inbox {name}: {error}")));
    }
    problems
}

fn propose_dropped(workspace: &Workspace, source: Source) -> Result<()> {
    let origin = Origin {
        by: INBOX.into(),
        reason: String::new(),
        source: source.describe(),
    };
    let mut drafts = drafts(workspace, &source, &inbox_target(workspace)?, &origin)?;
    // What was decided on stays decided, though it still lies in the inbox.
    let ledger = workspace.store.ledger()?;
    drafts.retain(|draft| {
        let from_here = ledger.proposals.iter().rfind(|earlier| {
            earlier.source == origin.source && earlier.name == draft.proposal.name
        });
        from_here.is_none_or(|earlier| earlier.digest != draft.proposal.digest)
            && draft.receipt(&ledger) != Receipt::Unchanged
    });
    if drafts.is_empty() {
        Ok(())
    } else {
        submit(workspace, &drafts).map(drop)
    }
}

/// The configured root, or else the first one in view that exists.
fn inbox_target(workspace: &Workspace) -> Result<PathBuf> {
    let first = workspace
        .roots
        .iter()
        .find(|root| root.scope <= Scope::Folder && root.path.is_dir())
        .map(|root| root.path.clone());
    workspace
        .config
        .inbox_into
        .clone()
        .or(first)
        .ok_or_else(|| {
            Code::Config
                .because("there is no root to propose into; name one as PATH, or set `inbox_into`")
        })
}
