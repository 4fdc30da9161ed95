//! Approve: trusts a skill or installs a proposal, whole, in part or in another root.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::obstacles::{self, digest_of, refuse};
use super::reject::removal;
use crate::catalog::{Depth, Entry, Installation, Status, Workspace};
use crate::diff::{self, Omission, merge};
use crate::error::{Code, Result};
use crate::intake::proposals;
use crate::item::Skill;
use crate::scan::Severity;
use crate::snapshot::Snapshot;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind, Level};
use crate::sys::{fs, names};
use crate::text::human;
use crate::tree::{Location, read_if_present};
use crate::txn::plan::{Content, Plan, Step, Write};

/// The reviewer's options: changes to leave out, and another root to install in.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub omitted: BTreeSet<Omission>,
    pub into: Option<PathBuf>,
}

pub fn approve(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    choices: &Choices,
) -> Result<Plan> {
    let name = entry.name();
    let mut plan = Plan::new(Kind::Approve, format!("Approve {name}"), ledger);
    if entry.status == Status::Missing {
        plan.say(format!(
            "Forgets {name}, which is gone. If it comes back it will be new."
        ));
        plan.steps
            .push(Step::on(entry, vec![Effect::Forget]).whatever_the_disk());
        return Ok(plan);
    }
    if let Some(proposed) = entry
        .proposed
        .as_ref()
        .filter(|proposed| proposed.proposal.is_removal())
    {
        if !choices.omitted.is_empty() || choices.into.is_some() {
            return Err(refuse(format!(
                "removing {name} is approved whole, or not at all"
            )));
        }
        let write = removal(workspace, &mut plan, entry)
            .map_err(|obstacle| refuse(format!("{name} cannot be removed: {obstacle}")))?;
        let proposal = proposed.proposal.id;
        plan.title = format!("Remove {name}");
        plan.steps.push(Step {
            write: Some(write),
            ..Step::on(entry, vec![Effect::Forget, Effect::Close { proposal }])
        });
        return Ok(plan);
    }
    let digest = digest_of(entry)?;
    if entry
        .proposed
        .as_ref()
        .is_some_and(|proposed| !proposed.result.has_main_file())
    {
        return Err(refuse(format!(
            "{name} has no SKILL.md yet. Wait for the agent to finish it, or reject it"
        )));
    }
    if entry.status == Status::Approved {
        return Err(refuse(format!(
            "{name} is approved already, and has not changed since"
        )));
    }
    if let Some(cause) = &entry.summary.why_incomplete {
        return Err(refuse(format!(
            "{name} cannot be approved, because {cause}. Fix that, or reject it"
        )));
    }
    let (version, result) = chosen_version(workspace, ledger, entry, &choices.omitted)?;
    if let Some(file) = merge::conflicts(&version)
        .first()
        .filter(|_| entry.proposed.is_some())
    {
        return Err(Code::Conflict.because(format!("{file} was changed both on disk and in the proposal. Edit it to settle that: `e` in the TUI, or `skillvet approve {} --edit`", entry.id)));
    }
    warn_of_danger(&mut plan, &result);

    let is_as_found = entry.status.is_on_disk() && choices.omitted.is_empty();
    let stays = is_as_found && choices.into.is_none();
    let mut effects = vec![Effect::Trust {
        // `version` may have newer state files, and is stored only if it is written to disk.
        digest: if stays { digest } else { version.digest() },
        level: Level::Approved,
    }];
    effects.extend(entry.proposed.iter().map(|proposed| Effect::Close {
        proposal: proposed.proposal.id,
    }));
    if !choices.omitted.is_empty() {
        effects.push(Effect::InPart);
        plan.say(format!(
            "Leaves out {}. The whole version stays in the history.",
            human::count(choices.omitted.len(), "change")
        ));
    }
    match &choices.into {
        Some(root) => approve_into(workspace, ledger, &mut plan, entry, version, effects, root)?,
        None if is_as_found => {
            plan.say(match entry.status {
                Status::Baseline => "Marks it as read. Nothing on disk changes.",
                _ => "Trusts exactly these bytes. Nothing on disk changes, and any later change is queued again.",
            });
            plan.steps.push(Step::on(entry, effects));
        }
        None => {
            let verb = if entry.on_disk().is_some() {
                "Replaces"
            } else {
                "Installs it at"
            };
            plan.say(format!(
                "{verb} {} and trusts exactly these bytes.",
                workspace.env.shorten(entry.path())
            ));
            let step = install(workspace, ledger, &mut plan, entry, version, effects)?;
            plan.steps.push(step);
        }
    }
    Ok(plan)
}

/// What approving would trust, and the entry as it would then be scanned.
fn chosen_version(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    omitted: &BTreeSet<Omission>,
) -> Result<(Arc<Snapshot>, Entry)> {
    if omitted.is_empty() {
        return Ok((workspace.snapshot_of(entry)?, entry.clone()));
    }
    let (old, new) = workspace.versions_to_compare(entry)?;
    let version = diff::apply_except(&new, &diff::between(&old, &new), omitted);
    if Skill::parse(&version).unreadable.is_some() {
        return Err(refuse(
            "without SKILL.md there is no skill; keep it in, or reject the whole".into(),
        ));
    }
    if version.digest() == old.digest() {
        return Err(refuse("every change is left out; reject it instead".into()));
    }
    let scanned = workspace.summarise(&version, &entry.installation, Depth::Findings);
    Ok((
        Arc::new(version),
        Entry::new(entry.installation.clone(), entry.status, scanned).against(workspace, ledger),
    ))
}

fn warn_of_danger(plan: &mut Plan, entry: &Entry) {
    let grave: Vec<_> = entry
        .report
        .findings
        .iter()
        .filter(|finding| finding.is_open_threat(Severity::High))
        .collect();
    let named = grave.iter().take(3).map(|finding| {
        format!(
            "{} at {}: {}",
            finding.severity.name(),
            finding.location(),
            finding.message
        )
    });
    plan.warnings.extend(
        named.chain((grave.len() > 3).then(|| format!("And {} more like these.", grave.len() - 3))),
    );
    // A fixed word, since the skill's name could be one letter or impossible to type.
    plan.confirmation = entry.is_dangerous().then(|| "dangerous".into());
}

/// The step that writes a version to the entry's location.
pub(super) fn install(
    workspace: &Workspace,
    ledger: &Ledger,
    plan: &mut Plan,
    entry: &Entry,
    version: Arc<Snapshot>,
    effects: Vec<Effect>,
) -> Result<Step> {
    let location = &entry.installation.location;
    if let Some(obstacle) = obstacles::against_writing(workspace, &entry.installation) {
        return Err(refuse(format!(
            "{} cannot be written: {obstacle}",
            entry.name()
        )));
    }
    let expected_there = ledger
        .lineages
        .values()
        .flat_map(|lineage| &lineage.locations)
        .any(|known| known.root == location.root);
    if expected_there
        && !location.root.is_dir()
        && crate::sys::git::Checkout::containing(&location.root).is_none()
    {
        return Err(refuse(format!(
            "{} is unavailable. Mount it, or create the folder again",
            workspace.env.shorten(&location.root)
        )));
    }
    let live = read_if_present(&location.path);
    // A draft that was based on this folder includes its files, even if it had no SKILL.md.
    let base = entry
        .proposed
        .as_ref()
        .and_then(|proposed| proposed.proposal.base);
    if base.is_none() || base != live.as_ref().map(Snapshot::digest) {
        let rest = live.as_ref().map(|live| live.without(&entry.state));
        proposals::check_is_a_skill(workspace, &location.path, rest.as_ref())?;
    }
    if let Some(live) = &live {
        if let Some(limit) = &live.disk.limit {
            return Err(refuse(format!(
                "the skill on disk cannot be replaced, because {limit}; reject it first"
            )));
        }
        obstacles::check_links(live, &version, false)?;
        plan.say("What it replaces is kept, and undo brings it back.");
    }
    plan.warnings.extend(obstacles::checkout_warning(
        workspace,
        &location.path,
        Some(&version),
    ));
    let write = Write {
        content: Content::Version(version.digest()),
        state: entry.state.clone(),
        ..Write::default()
    };
    Ok(Step {
        fresh: Some(version),
        write: Some(write),
        ..Step::on(entry, effects)
    })
}

fn approve_into(
    workspace: &Workspace,
    ledger: &Ledger,
    plan: &mut Plan,
    entry: &Entry,
    version: Arc<Snapshot>,
    effects: Vec<Effect>,
    root: &Path,
) -> Result<()> {
    let root = workspace.env.absolute(root);
    let route = root.join(names::to_path(&names::file_name(
        &entry.installation.location.route,
    )));
    let shown = workspace.env.shorten(&route);
    if fs::is_present(&route) {
        return Err(refuse(format!(
            "{shown} exists already. To update it, use `skillvet propose` with --into {}",
            workspace.env.shorten(&root)
        )));
    }
    let cannot = |why: String| refuse(format!("{} cannot be moved: {why}", entry.name()));
    if fs::real_path(&route).starts_with(entry.path()) {
        return Err(cannot("it would lie inside itself".into()));
    }
    let installation = Installation::at(
        workspace,
        Location {
            path: fs::real_path(&route),
            route,
            root,
            links: Vec::new(),
        },
    );
    let mut moved =
        Entry::new(installation, Status::Proposed, entry.scanned()).against(workspace, ledger);
    moved.state.clear();
    plan.say(format!(
        "Installs it at {shown} and trusts exactly these bytes."
    ));
    let mut arrival = install(workspace, ledger, plan, &moved, version.clone(), effects)?;
    if !entry.status.is_on_disk() {
        plan.steps.push(arrival);
        return Ok(());
    }
    if let Some(obstacle) = obstacles::against_relocating(entry.path()) {
        return Err(cannot(obstacle));
    }
    let mut leaving = Plan::new(Kind::Approve, String::new(), ledger);
    let mut removal = removal(workspace, &mut leaving, entry).map_err(cannot)?;
    plan.warnings.extend(leaving.warnings);
    if matches!(removal.content, Content::Removed) {
        let old = workspace.env.shorten(entry.path());
        plan.say(format!("Its folder moves there from {old}."));
        removal.content = Content::Unchanged;
        let is_in_part = arrival.action.effects.contains(&Effect::InPart);
        let marks = entry.state.iter().cloned();
        (arrival.action.effects).extend(marks.map(|path| Effect::MarkState { path }));
        arrival.write = Some(Write {
            content: match is_in_part {
                true => Content::Version(version.digest()),
                false => Content::Unchanged,
            },
            from: Some(entry.path().into()),
            state: entry.state.clone(),
            ..Write::default()
        });
    } else {
        plan.consequences.extend(leaving.consequences);
    }
    let departure = Step::on(entry, vec![Effect::Vacate]).writing(removal);
    plan.steps.extend([arrival, departure]);
    Ok(())
}
