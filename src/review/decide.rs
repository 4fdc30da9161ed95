//! Plans for approving and rejecting.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::change::Change;
use super::obstacles;
use super::plan::{Content, Plan, Step, Write};
use crate::catalog::discover::{self, Site};
use crate::catalog::{Depth, Entry, Status, Workspace, read_if_present};
use crate::error::{Code, Error, Result};
use crate::scan::Severity;
use crate::skill::Skill;
use crate::snapshot::diff::{self, Omission};
use crate::snapshot::{Digest, Keep, Snapshot, merge};
use crate::store::Ledger;
use crate::store::records::{Effect, Kind, Level, Link, Place};
use crate::sys::{fs, names};
use crate::text::human;

pub use super::note::save_as_note;

/// The reviewer's departures from approving an item whole and where it is.
#[derive(Debug, Clone, Default)]
pub struct Choices {
    pub omitted: BTreeSet<Omission>,
    pub into: Option<PathBuf>,
}

fn refuse(message: String) -> Error {
    Code::Refused.because(message)
}

pub(super) fn digest_of(entry: &Entry) -> Result<Digest> {
    let problem = match entry.status {
        Status::Unavailable => "cannot be read, so there is nothing to decide; its trust is kept",
        Status::Config => {
            "is an MCP config, which skillvet scans but does not manage; edit it to change it"
        }
        _ => "has not been read yet; try again in a moment",
    };
    entry
        .digest()
        .filter(|_| entry.status != Status::Config)
        .ok_or_else(|| refuse(format!("{} {problem}", entry.name())))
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
    digest_of(entry)?;
    if entry.status == Status::Approved {
        return Err(refuse(format!(
            "{name} is approved already, and has not changed since"
        )));
    }
    if let Some(gap) = &entry.summary.gap {
        return Err(refuse(format!(
            "{name} cannot be approved, because {gap}. Fix that, or reject it"
        )));
    }
    let (version, result) = chosen_version(workspace, ledger, entry, &choices.omitted)?;
    if let Some(file) = merge::conflicts(&version)
        .first()
        .filter(|_| entry.offer.is_some())
    {
        return Err(Code::Conflict.because(format!("{file} was changed both on disk and in the proposal. Edit it to settle that: `e` in the TUI, or `skillvet approve {} --edit`", entry.id)));
    }
    warn_of_danger(&mut plan, &result);

    let mut effects = vec![Effect::Trust {
        digest: version.digest(),
        level: Level::Approved,
    }];
    effects.extend(entry.offer.iter().map(|offer| Effect::Close {
        proposal: offer.proposal.id,
    }));
    let is_as_found = entry.status.is_on_disk() && Some(version.digest()) == entry.digest();
    if !choices.omitted.is_empty() {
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
    let change = Change::of(workspace, entry)?;
    let version = diff::apply_except(&change.new, &change.files, omitted);
    if Skill::parse(&version).unreadable.is_some() {
        return Err(refuse(
            "without SKILL.md there is no skill; keep it in, or reject the whole".into(),
        ));
    }
    if version.digest() == change.old.digest() {
        return Err(refuse("every change is left out; reject it instead".into()));
    }
    let summary = Arc::new(workspace.summarise(&version, &entry.site, Depth::Findings));
    Ok((
        Arc::new(version),
        Entry::new(entry.site.clone(), entry.status, summary).against(workspace, ledger),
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
            finding.place(),
            finding.message
        )
    });
    plan.warnings.extend(
        named.chain((grave.len() > 3).then(|| format!("And {} more like these.", grave.len() - 3))),
    );
    // The name is the author's, and could be one letter or impossible to type.
    plan.password = entry.is_dangerous().then(|| "dangerous".into());
}

/// The step that puts a version on disk at the entry's place.
fn install(
    workspace: &Workspace,
    ledger: &Ledger,
    plan: &mut Plan,
    entry: &Entry,
    version: Arc<Snapshot>,
    effects: Vec<Effect>,
) -> Result<Step> {
    let place = &entry.site.place;
    if let Some(obstacle) = obstacles::against_writing(workspace, &entry.site) {
        return Err(refuse(format!(
            "{} cannot be written: {obstacle}",
            entry.name()
        )));
    }
    let expected_there = ledger
        .lineages
        .values()
        .flat_map(|lineage| &lineage.places)
        .any(|known| known.root == place.root);
    if expected_there
        && !place.root.is_dir()
        && crate::sys::git::Checkout::containing(&place.root).is_none()
    {
        return Err(refuse(format!(
            "{} is unavailable. Mount it, or create the folder again",
            workspace.env.shorten(&place.root)
        )));
    }
    let live = read_if_present(&place.path, Keep::Scannable);
    obstacles::check_is_a_skill(workspace, &place.path, live.as_ref())?;
    if let Some(live) = &live {
        obstacles::check_links(live, &version, false)?;
        plan.say("What it replaces is kept, and undo brings it back.");
    }
    plan.warnings.extend(obstacles::checkout_warning(
        workspace,
        &place.path,
        Some(&version),
    ));
    let write = Write {
        content: Content::Version(version.digest(), place.path.clone()),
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
    let route = root.join(names::to_path(&names::file_name(&entry.site.place.route)));
    let shown = workspace.env.shorten(&route);
    if fs::is_present(&route) {
        return Err(refuse(format!(
            "{shown} exists already. To update it, use `skillvet propose` with --into {}",
            workspace.env.shorten(&root)
        )));
    }
    if fs::real_path(&route).starts_with(entry.path())
        || !version.surroundings.destinations.is_empty()
    {
        return Err(refuse(format!(
            "{} cannot move to {shown}: it would lie inside itself, or its links would lead elsewhere",
            entry.name()
        )));
    }
    let site = Site::at(
        workspace,
        Place {
            path: fs::real_path(&route),
            route,
            root,
            links: Vec::new(),
        },
    );
    let mut moved =
        Entry::new(site, Status::Proposed, entry.summary.clone()).against(workspace, ledger);
    moved.state.clear();
    plan.say(format!(
        "Installs it at {shown} and trusts exactly these bytes."
    ));
    let mut step = install(workspace, ledger, plan, &moved, version.clone(), effects)?;
    if entry.status.is_on_disk() {
        step.write = Some(Write {
            content: Content::Version(version.digest(), entry.path().into()),
            ..Write::default()
        });
        let removal = removal(workspace, plan, entry)
            .map_err(|obstacle| refuse(format!("{} cannot be moved: {obstacle}", entry.name())))?;
        plan.steps.extend([
            step,
            Step {
                write: Some(removal),
                ..Step::on(entry, vec![Effect::Vacate])
            },
        ]);
    } else {
        plan.steps.push(step);
    }
    Ok(())
}

pub fn reject(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    let digest = digest_of(entry)?;
    let mut plan = Plan::new(Kind::Reject, format!("Reject {}", entry.name()), ledger);
    if let Some(offer) = &entry.offer {
        plan.say(
            "Closes the proposal. Nothing on disk changes, and the proposer can read your reason.",
        );
        let effects = vec![
            Effect::Close {
                proposal: offer.proposal.id,
            },
            Effect::Reject {
                digest: offer.proposal.digest,
            },
        ];
        plan.steps
            .push(Step::on(entry, effects).whatever_the_disk());
        return Ok(plan);
    }
    if entry.status == Status::Missing {
        put_back(workspace, &mut plan, entry, digest)?;
        return Ok(plan);
    }
    // With state in it, the digest on disk is not the one that is trusted.
    let revoked = entry
        .trusted
        .filter(|_| !entry.status.awaits_decision())
        .unwrap_or(digest);
    let mut effects = vec![Effect::Reject { digest: revoked }];
    let write = match entry.trusted.filter(|_| entry.status == Status::Changed) {
        Some(trusted) => match obstacles::against_writing(workspace, &entry.site) {
            Some(obstacle) => Err(obstacle),
            None => Ok(restoration(workspace, &mut plan, entry, trusted)?),
        },
        None => removal(workspace, &mut plan, entry).inspect(|_| effects.push(Effect::Vacate)),
    };
    if let Err(obstacle) = &write {
        effects.push(Effect::StillLive);
        plan.say("Records the rejection. Nothing on disk changes.");
        plan.warnings
            .push(format!("Agents can still load it: {obstacle}."));
    }
    plan.steps.push(Step {
        write: write.ok(),
        ..Step::on(entry, effects)
    });
    Ok(plan)
}

/// The write that brings a trusted version back.
pub(super) fn restoration(
    workspace: &Workspace,
    plan: &mut Plan,
    entry: &Entry,
    trusted: Digest,
) -> Result<Write> {
    let version = workspace
        .store
        .snapshot(trusted, Keep::Scannable)?
        .without(&entry.state);
    if let Some(live) = read_if_present(entry.path(), Keep::Scannable) {
        obstacles::check_links(&live, &version, true)?;
    }
    let kept = if entry.path().exists() {
        " What is there now is kept, and undo brings it back."
    } else {
        ""
    };
    plan.say(format!(
        "Puts trusted version {} back at {}.{kept}",
        trusted.short(),
        workspace.env.shorten(entry.path())
    ));
    plan.warnings.extend(obstacles::checkout_warning(
        workspace,
        entry.path(),
        Some(&version),
    ));
    Ok(Write {
        content: Content::Version(trusted, entry.path().into()),
        state: entry.state.clone(),
        discard: entry.summary.alarming_state.clone(),
        ..Write::default()
    })
}

/// The write that takes a skill out of every root, or what prevents it.
fn removal(workspace: &Workspace, plan: &mut Plan, entry: &Entry) -> Result<Write, String> {
    let place = &entry.site.place;
    let everywhere = discover::search(workspace, &workspace.known_roots).sites;
    let mut links: Vec<Link> = place.links.clone();
    let others = everywhere
        .into_iter()
        .filter(|site| site.place.path == place.path)
        .flat_map(|site| site.place.links);
    links.extend(others.filter(|link| !place.links.contains(link)));
    if let Some(link) = links
        .iter()
        .find(|link| !link.path.parent().is_some_and(fs::is_writable))
    {
        return Err(format!(
            "the link {} is in a read-only folder",
            workspace.env.shorten(&link.path)
        ));
    }

    let shown = workspace.env.shorten(&place.path);
    let moves_folder = obstacles::lies_in_a_root(workspace, place);
    if moves_folder {
        if let Some(obstacle) = obstacles::against_writing(workspace, &entry.site)
            .or_else(|| obstacles::against_moving(workspace, &place.path))
        {
            return Err(obstacle);
        }
        plan.say(format!(
            "Moves {shown} out of its root. It is kept whole, and undo brings it back."
        ));
        plan.warnings
            .extend(obstacles::checkout_warning(workspace, &place.path, None));
    } else if !links
        .iter()
        .any(|link| link.path == fs::real_location(&place.route))
    {
        return Err(format!(
            "it is reached through a linked folder that may hold other skills; remove that link, or {shown}, yourself"
        ));
    }
    if !links.is_empty() {
        let named = human::some_of(
            links.iter().map(|link| workspace.env.shorten(&link.path)),
            4,
        );
        let rest = if moves_folder {
            String::new()
        } else {
            format!(" The folder {shown} stays where it is.")
        };
        plan.say(format!("Removes the link at {named}.{rest}"));
    }
    Ok(Write {
        content: if moves_folder {
            Content::Removed
        } else {
            Content::Unchanged
        },
        unlink: links,
        ..Write::default()
    })
}

fn put_back(workspace: &Workspace, plan: &mut Plan, entry: &Entry, trusted: Digest) -> Result<()> {
    let place = &entry.site.place;
    let leftover = read_if_present(&place.path, Keep::Scannable);
    let is_intact = leftover
        .as_ref()
        .is_some_and(|folder| Skill::parse(folder).unreadable.is_none());
    let mut write = Write::default();
    if !is_intact {
        let home =
            if place.path.starts_with(fs::real_path(&place.root)) && place.route != place.root {
                Some(place.root.as_path())
            } else {
                place.path.parent()
            };
        let is_gone = home.filter(|home| !home.is_dir()).map(|home| {
            format!(
                "{} is not there; mount or create it first",
                workspace.env.shorten(home)
            )
        });
        if let Some(obstacle) =
            is_gone.or_else(|| obstacles::against_writing(workspace, &entry.site))
        {
            return Err(refuse(format!(
                "{} cannot be put back: {obstacle}",
                entry.name()
            )));
        }
        write = restoration(workspace, plan, entry, trusted)?;
    }
    write.link = place
        .links
        .iter()
        .filter(|link| !fs::is_present(&link.path) && link.path.parent().is_some_and(Path::is_dir))
        .cloned()
        .collect();
    for link in &write.link {
        plan.say(format!(
            "Makes the link at {} again.",
            workspace.env.shorten(&link.path)
        ));
    }
    if is_intact && write.link.is_empty() {
        return Err(refuse(format!(
            "{} is still at {}, but no root leads there; link it again yourself, or approve to forget it",
            entry.name(),
            workspace.env.shorten(&place.path)
        )));
    }
    let mut step = Step {
        write: Some(write),
        ..Step::on(entry, Vec::new())
    };
    step.action.before = leftover.map(|folder| folder.digest());
    plan.steps.push(step);
    Ok(())
}

/// Trusts new skills as found, without claiming that anyone read them.
pub fn baseline<'a>(ledger: &Ledger, entries: impl IntoIterator<Item = &'a Entry>) -> Plan {
    let mut plan = Plan::new(Kind::Baseline, "Trust what is already there".into(), ledger);
    for entry in entries
        .into_iter()
        .filter(|entry| entry.status == Status::New)
    {
        match (why_not_in_bulk(entry), entry.digest()) {
            (None, Some(digest)) => plan.steps.push(Step::on(
                entry,
                vec![Effect::Trust {
                    digest,
                    level: Level::Baseline,
                }],
            )),
            (reason, _) => plan
                .skipped
                .push((entry.name().into(), reason.unwrap_or_default())),
        }
    }
    plan.say(format!("Trusts {} as found, marked as unread. Nothing on disk changes, and any later change is queued.", human::count(plan.steps.len(), "skill")));
    plan
}

/// Why an item must be decided on by itself.
pub fn why_not_in_bulk(entry: &Entry) -> Option<String> {
    let rejected = entry
        .rejection
        .as_ref()
        .filter(|_| entry.status != Status::Missing)
        .map(|_| "it was rejected before".into());
    entry
        .is_dangerous()
        .then(|| "it is dangerous".into())
        .or(rejected)
        .or(entry.summary.gap.clone())
}

/// Carries trust over to skills whose exact bytes are trusted at another path.
pub fn adopt<'a>(ledger: &Ledger, entries: impl IntoIterator<Item = &'a Entry>) -> Plan {
    let mut plan = Plan::new(
        Kind::Adopt,
        "Adopt skills that are trusted elsewhere".into(),
        ledger,
    );
    let mut adopted = 0;
    for entry in entries
        .into_iter()
        .filter(|entry| entry.status == Status::New)
    {
        let Some(((old_path, level), digest)) = entry.same_as.clone().zip(entry.digest()) else {
            continue;
        };
        let mut step = Step::on(entry, vec![Effect::Trust { digest, level }]);
        // If it moved, rather than being copied, it keeps its history, acceptances and state marks.
        let was_there = |place: &&Place| place.path == old_path && !old_path.exists();
        if let Some((id, place)) = ledger
            .lineages
            .iter()
            .find_map(|(id, lineage)| Some((id, lineage.places.iter().find(was_there)?)))
        {
            step.action.identity.lineage.clone_from(id);
            let mut vacated = step.clone().whatever_the_disk();
            (vacated.action.place, vacated.action.effects) = (place.clone(), vec![Effect::Vacate]);
            plan.steps.push(vacated);
        }
        plan.steps.push(step);
        adopted += 1;
    }
    plan.say(format!(
        "Trusts {} whose bytes you already trusted at another path. Nothing on disk changes.",
        human::count(adopted, "skill")
    ));
    plan
}
