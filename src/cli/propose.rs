//! `propose` and `proposals`.

use serde_json::{Value, json};
use std::path::{Path, PathBuf};

use super::args::{Format, Output, Propose};
use super::output;
use crate::catalog::Workspace;
use crate::error::{Code, Result};
use crate::intake::offer::Offer;
use crate::intake::proposals::{self, Draft, Proposer, Receipt};
use crate::intake::{Source, plugins};
use crate::item::{ItemKind, origin};
use crate::report::{self, safe};
use crate::sys::fs;
use crate::text::human;

/// Whether a person is there to pick from the source, and no root says that all its skills are meant.
pub fn opens_a_list(propose: &Propose) -> bool {
    propose.into.is_none()
        && !propose.dry_run
        && propose.output.format == Format::Text
        && output::has_terminal()
}

pub fn offer(workspace: &Workspace, propose: &Propose) -> Result<Offer> {
    let (source, proposer) = source_of(workspace, propose)?;
    Offer::of(&source, proposer)
}

fn source_of(workspace: &Workspace, propose: &Propose) -> Result<(Source, Proposer)> {
    let written = with_confirmed_host(workspace, &propose.source)?;
    let source = Source::parse(
        &workspace.env,
        &written,
        propose.revision.clone(),
        propose.subdir.clone(),
    );
    let proposer = Proposer {
        by: propose.by.clone().unwrap_or(workspace.env.user().into()),
        reason: propose.reason.clone(),
        source: source.describe(),
    };
    Ok((source, proposer))
}

/// Turns `owner/repo` into an address if the user agrees. A mistyped path must not reach a host.
fn with_confirmed_host(workspace: &Workspace, source: &Path) -> Result<PathBuf> {
    let written = source.to_string_lossy();
    let (name, rest) = written.split_at(written.find('#').unwrap_or(written.len()));
    let url = origin::on_host("github.com", name);
    if url == name || fs::is_present(&workspace.env.absolute(source)) {
        return Ok(source.into());
    }
    let problem = format!("there is no file or folder {}", safe(&written));
    match output::ask(&format!("{problem}. Fetch {url}? [y/N] ")) {
        Some(answer) if ["y", "yes"].contains(&answer.to_lowercase().as_str()) => {
            Ok((url + rest).into())
        }
        _ => Err(Code::Unconfirmed.because(format!(
            "{problem}; if you mean the repository, write {url}{rest}"
        ))),
    }
}

pub fn propose(workspace: &Workspace, propose: &Propose) -> Result<()> {
    let (source, proposer) = source_of(workspace, propose)?;
    let drafts = match &propose.into {
        Some(root) => proposals::drafts(workspace, &source, root, &proposer)?,
        None => plugins::drafts(workspace, &source, &proposer)?,
    };
    let receipts = if propose.dry_run {
        let ledger = workspace.store.ledger()?;
        drafts
            .iter()
            .map(|draft| draft.preview_receipt(&ledger))
            .collect()
    } else {
        proposals::submit(workspace, &drafts)?
    };
    let root = (propose.into.as_ref()).map(|into| workspace.root_at(workspace.env.absolute(into)));
    if let Some(root) = root
        && !workspace.known_roots.contains(&root)
        && !crate::clients::is_root_by_name(&root.path)
    {
        let shown = workspace.env.shorten(&root.path);
        output::note(&format!(
            "{shown} is no client's root, so only `skillvet queue {shown}` lists what waits there"
        ));
    }
    let results = || drafts.iter().zip(&receipts);
    let line = |(draft, receipt)| safe(&sentence(workspace, draft, receipt)) + "\n";
    let each = results().map(|(draft, receipt)| report::json::receipt(draft, receipt));
    propose.output.print(
        || results().map(line).collect(),
        || json!({ "applied": !propose.dry_run, "proposals": each.collect::<Value>() }),
    )
}

pub fn sentence(workspace: &Workspace, draft: &Draft, receipt: &Receipt) -> String {
    let name = &draft.proposal.name;
    let route = &draft.proposal.location.route;
    let location = match draft.proposal.location.kind {
        ItemKind::Plugin => "reading (the plugin's own files)".into(),
        _ if route.starts_with(workspace.store.proposed_plugins()) => {
            "reading (a skill of the plugin)".into()
        }
        _ => workspace.env.shorten(route),
    };
    let mut sentence = match receipt {
        Receipt::Staged(Some(id), _) => format!(
            "Proposed {name} for {location} as p{id}. It waits in the queue, and is not installed."
        ),
        Receipt::Staged(None, _) => format!("Would propose {name} for {location}."),
        Receipt::AlreadyQueued(id) => format!("{name} is in the queue already, as p{id}."),
        Receipt::Unchanged => format!("{name} is at {location} already, byte for byte."),
    };
    if let Receipt::Staged(_, older) = receipt {
        sentence.extend(
            older
                .iter()
                .map(|older| format!(" It supersedes p{older}.")),
        );
    }
    if !draft.proposal.not_fetched.is_empty() {
        sentence += &format!(
            " Not fetched, being in a submodule or Git LFS: {}.",
            human::some_of(&draft.proposal.not_fetched, 6)
        );
    }
    if !draft.left_out.is_empty() {
        sentence += &format!(" Left out: {}.", human::some_of(&draft.left_out, 3));
    }
    sentence
}

pub fn list(workspace: &Workspace, output: Output) -> Result<()> {
    let ledger = workspace.store.ledger()?;
    let proposals: Vec<_> = ledger.proposals.iter().rev().collect();
    let as_text = || match proposals.is_empty() {
        true => "No proposals yet.\n".into(),
        false => report::text::proposals(&workspace.env, &ledger, &proposals),
    };
    let each = (proposals.iter()).map(|proposal| report::json::proposal(&ledger, proposal));
    output.print(as_text, || json!({ "proposals": each.collect::<Value>() }))
}
