//! Approve: trusts a skill or installs a proposal, whole, in part or in another root.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::common::checks::{self, cannot_be, digest_of, finding_warning, refuse};
use super::common::writes::{install, removal_write};
use crate::catalog::{Depth, Entry, Installation, Status, Workspace, lineage};
use crate::clients::Scope;
use crate::diff::{self, Omission, merge};
use crate::error::{Code, Result};
use crate::item::{ItemKind, Skill};
use crate::scan::{Finding, Severity};
use crate::snapshot::Snapshot;
use crate::store::records::{Action, Effect, Kind, Level};
use crate::store::{Ledger, Lineage};
use crate::sys::fs;
use crate::text::human;
use crate::tree::{Location, Plugin};
use crate::txn::plan::{Content, Plan, Step, Write};

const ONLY_READ: &str = "Trusts exactly these bytes, and installs nothing. Install or update the plugin with your \
                         client; only what then differs is queued.";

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
    if choices.into.is_some() {
        checks::check_is_skill_folder(entry, "approved into another root")?;
    }
    let is_written = entry.kind() != ItemKind::Plugin && entry.installation.scope != Scope::Plugin;
    if !choices.omitted.is_empty() && !is_written {
        let why = "skillvet does not rewrite a plugin, so it cannot leave changes out; decide on each part";
        return Err(cannot_be(entry, "approved in part", why.into()));
    }
    if entry.is_group() {
        return approve_group(workspace, ledger, entry);
    }
    let mut plan = Plan::new(Kind::Approve, format!("Approve {name}"), ledger);
    if entry.status == Status::Missing {
        plan.say(format!(
            "Forgets {name}, which is gone. If it comes back it will be new."
        ));
        plan.steps
            .push(Step::on(entry, vec![Effect::Forget]).ignoring_disk());
        return Ok(plan);
    }
    let proposed = entry.proposed.as_deref();
    if let Some(proposed) = proposed.filter(|open| open.proposal.is_removal()) {
        if !choices.omitted.is_empty() || choices.into.is_some() {
            return Err(refuse(format!(
                "removing {name} is approved whole, or not at all"
            )));
        }
        let write = removal_write(workspace, &mut plan, entry)
            .map_err(|obstacle| cannot_be(entry, "removed", obstacle))?;
        let proposal = proposed.proposal.id;
        plan.title = format!("Remove {name}");
        plan.steps
            .push(Step::on(entry, vec![Effect::Forget, Effect::Close { proposal }]).writing(write));
        return Ok(plan);
    }
    let digest = digest_of(entry)?;
    if proposed.is_some_and(|proposed| !entry.location().can_hold(&proposed.result)) {
        let problem = match entry.kind().is_file() {
            true => "is not one file of that name",
            false => "has no SKILL.md yet",
        };
        return Err(refuse(format!(
            "{name} {problem}. Wait for the agent to finish it, or reject it"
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
    if proposed.is_some()
        && let Some(file) = merge::conflicts(&version).first()
    {
        return Err(Code::Conflict.because(format!(
            "{file} was changed both here and in the proposal. Edit it to settle \
             that: `e` in the TUI, or `skillvet approve {} --edit`",
            entry.id
        )));
    }
    warn_of_danger(&mut plan, &result);
    if let Some(open) = proposed.filter(|open| !open.proposal.not_fetched.is_empty()) {
        plan.warn(format!(
            "{name} is incomplete: {} stayed behind in a submodule or in Git LFS.",
            human::some_of(&open.proposal.not_fetched, 4)
        ));
    }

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
    if let Some(old) = entry.renamed_from() {
        effects.extend(inherited(ledger.lineage(&old.identity.lineage), entry));
    }
    match &choices.into {
        Some(root) => approve_into(workspace, ledger, &mut plan, entry, version, effects, root)?,
        None if is_as_found => {
            plan.say(match entry.status {
                Status::Baseline => "Marks it as read. Nothing on disk changes.",
                _ => {
                    "Trusts exactly these bytes. Nothing on disk changes, and any later change \
             is queued again."
                }
            });
            plan.steps.push(Step::on(entry, effects));
        }
        None if !is_written => {
            plan.say(ONLY_READ);
            effects.push(Effect::Vacate);
            plan.steps.push(Step {
                fresh: Some(version),
                ..Step::on(entry, effects).ignoring_disk()
            });
            // They stay trusted until the client's update, and are then not missed.
            for dropped in proposed.iter().flat_map(|open| &open.proposal.drops) {
                let identity = lineage::identify(workspace, ledger, dropped);
                let action = Action::new(
                    &dropped.default_name(),
                    identity,
                    dropped.clone(),
                    vec![Effect::Vacate],
                );
                plan.steps.push(Step::recording(Action {
                    is_old_name: true,
                    ..action
                }));
            }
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
    if let Some(old) = entry.renamed_from() {
        plan.say(format!(
            "Forgets its old place, {}.",
            workspace.env.shorten(old.path())
        ));
        plan.add_old_name(approve(workspace, ledger, old, &Choices::default())?);
    }
    Ok(plan)
}

/// A renamed skill keeps its state files and its accepted findings.
fn inherited(old: &Lineage, entry: &Entry) -> Vec<Effect> {
    let marks = old
        .state
        .iter()
        .cloned()
        .map(|path| Effect::MarkState { path });
    let findings = entry.report.findings.iter();
    let accepted = findings.filter(|finding| old.accepted.contains_key(&finding.id));
    let accept = |finding: &Finding| Effect::Accept {
        finding: finding.id.clone(),
        rule: finding.rule.clone(),
    };
    marks.chain(accepted.map(accept)).collect()
}

/// One decision for all the parts, so one undo takes it back.
fn approve_group(workspace: &Workspace, ledger: &Ledger, group: &Entry) -> Result<Plan> {
    let title = group.plugin().map(Plugin::title).unwrap_or_default();
    let mut plan = Plan::new(Kind::Approve, format!("Approve {title}"), ledger);
    for part in group.items() {
        plan.add_part(approve(workspace, ledger, part, &Choices::default())?);
    }
    plan.warnings
        .retain(|warning| warning.ends_with("Git LFS."));
    warn_of_danger(&mut plan, group);
    let (gone, there): (Vec<&Entry>, Vec<&Entry>) = group
        .items()
        .iter()
        .partition(|part| part.status == Status::Missing);
    plan.say(match group.status {
        Status::Proposed => ONLY_READ,
        _ => "Trusts exactly these bytes. Nothing on disk changes, and any later change is queued again.",
    });
    for (verb, parts) in [("Covers", there), ("Forgets what is gone:", gone)] {
        if !parts.is_empty() {
            plan.say(format!(
                "{verb} {}.",
                human::some_of(parts.into_iter().map(Entry::part_name), 8)
            ));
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
    if entry.kind() == ItemKind::Skill && Skill::parse(&version).unreadable.is_some() {
        return Err(refuse(
            "without SKILL.md there is no skill; keep it in, or reject the whole".into(),
        ));
    }
    if version.digest() == old.digest() {
        return Err(refuse("every change is left out; reject it instead".into()));
    }
    if let Some(obstacle) = checks::why_not_restorable(entry, &version) {
        return Err(cannot_be(entry, "approved in part", obstacle));
    }
    let mut scanned = workspace.summarise(&version, &entry.installation, Depth::Findings);
    for finding in &mut Arc::make_mut(&mut scanned.report).findings {
        let mut same = entry
            .report
            .findings
            .iter()
            .filter(|whole| whole.id == finding.id)
            .peekable();
        finding.is_old = same.peek().is_some()
            && same.all(|whole| whole.is_old && whole.severity >= finding.severity);
    }
    Ok((
        Arc::new(version),
        Entry::new(entry.installation.clone(), entry.status, scanned)
            .with_ledger(workspace, ledger),
    ))
}

fn warn_of_danger(plan: &mut Plan, entry: &Entry) {
    let threats: Vec<_> = entry.report.new_threats(Severity::High).collect();
    plan.warnings
        .extend(threats.iter().copied().take(3).map(finding_warning));
    if threats.len() > 3 {
        plan.warn(format!("And {} more like these.", threats.len() - 3));
    }
    // A fixed word, since the skill's name could be one letter or impossible to type.
    plan.confirmation = entry.is_dangerous().then(|| "dangerous".into());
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
    let route = root.join(entry.location().route.file_name().unwrap_or_default());
    let shown = workspace.env.shorten(&route);
    if fs::is_present(&route) {
        return Err(refuse(format!(
            "{shown} exists already. To update it, use `skillvet propose` with --into {}",
            workspace.env.shorten(&root)
        )));
    }
    let cannot = |why| cannot_be(entry, "moved", why);
    if fs::real_path(&route).starts_with(entry.path()) {
        return Err(cannot("it would lie inside itself".into()));
    }
    let installation = Installation::at(workspace, Location::new(root, route));
    let mut moved = Entry::new(installation, Status::Proposed, entry.scan_result())
        .with_ledger(workspace, ledger);
    moved.state.clear();
    plan.say(format!(
        "Installs it at {shown} and trusts exactly these bytes."
    ));
    let mut arrival = install(workspace, ledger, plan, &moved, version.clone(), effects)?;
    if !entry.status.is_on_disk() {
        plan.steps.push(arrival);
        return Ok(());
    }
    if let Some(obstacle) = checks::why_not_movable(entry.path()) {
        return Err(cannot(obstacle));
    }
    let mut leaving = Plan::new(Kind::Approve, String::new(), ledger);
    let mut removal = removal_write(workspace, &mut leaving, entry).map_err(cannot)?;
    plan.warnings.extend(leaving.warnings);
    if matches!(removal.content, Content::Removed) {
        let old = workspace.env.shorten(entry.path());
        plan.say(format!("Its folder moves there from {old}."));
        removal.content = Content::Unchanged;
        let is_in_part = arrival.action.effects.contains(&Effect::InPart);
        let marks = ledger
            .lineage(&entry.identity.lineage)
            .state
            .iter()
            .cloned();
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
