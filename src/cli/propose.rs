//! `propose` and `proposals`.

use serde_json::{Value, json};

use super::args::{Output, Propose};
use crate::catalog::Workspace;
use crate::error::Result;
use crate::intake::proposals::{self, Draft, Origin, Receipt};
use crate::intake::{Source, plugins};
use crate::item::ItemKind;
use crate::report::{self, safe};
use crate::text::human;

pub fn propose(workspace: &Workspace, propose: &Propose) -> Result<()> {
    let source = Source::parse(
        &workspace.env,
        &propose.source,
        propose.revision.clone(),
        propose.subdir.clone(),
    );
    let by = propose.by.clone().unwrap_or(workspace.env.user().into());
    let origin = Origin {
        by,
        reason: propose.reason.clone(),
        source: source.describe(),
    };
    let drafts = match &propose.into {
        Some(root) => proposals::drafts(workspace, &source, root, &origin)?,
        None => plugins::drafts(workspace, &source, &origin)?,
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
        super::output::note(&format!(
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
