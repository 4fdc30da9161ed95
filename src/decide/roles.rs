//! Roles: named sets of skills. Applying one disables the rest, in one decision.

use std::collections::BTreeSet;

use super::common::checks::refuse;
use super::disable::disable_step;
use super::enable::enable_step;
use crate::catalog::{Entry, Status, Workspace, budget, discover, renamed_projects};
use crate::clients::Scope;
use crate::error::{Code, Result};
use crate::store::Ledger;
use crate::store::records::{Kind, RoleChange};
use crate::text::{self, human};
use crate::txn::plan::Plan;

/// In a prompt, this word switches the role off.
pub const OFF: &str = "off";

/// Returns a test of whether a skill's name matches one of `patterns`, in which `*` and `?` are wildcards.
pub fn name_matcher(patterns: &[String]) -> impl Fn(&Entry) -> bool + use<> {
    let expression = |pattern: &String| {
        let escaped = regex::escape(pattern);
        format!("^{}$", escaped.replace(r"\*", ".*").replace(r"\?", "."))
    };
    let set = regex::RegexSet::new(patterns.iter().map(expression)).unwrap_or_default();
    move |entry| set.is_match(entry.name())
}

fn patterns_of<'l>(ledger: &'l Ledger, name: &str) -> Result<&'l Vec<String>> {
    ledger.roles.get(name).ok_or_else(|| {
        let hint = text::suggestion(name, ledger.roles.keys().map(String::as_str));
        Code::NotFound.because(format!("there is no role `{name}`{hint}"))
    })
}

fn plan_for(ledger: &Ledger, title: String, change: RoleChange) -> Plan {
    Plan {
        role: Some(change),
        ..Plan::new(Kind::Role, title, ledger)
    }
}

pub fn save(
    workspace: &Workspace,
    ledger: &Ledger,
    entries: &[Entry],
    name: &str,
    patterns: Vec<String>,
) -> Result<Plan> {
    if name == OFF || !text::pattern!(r"^[\p{L}\p{N}_.-]{1,64}$").is_match(name) {
        return Err(Code::Usage.because(format!(
            "`{name}` cannot name a role; use one word other than `{OFF}`"
        )));
    }
    let change = RoleChange::Save {
        name: name.into(),
        patterns: patterns.clone(),
    };
    let mut plan = plan_for(ledger, format!("Save the role {name}"), change);
    let is_member = name_matcher(&patterns);
    let members: BTreeSet<&str> = entries
        .iter()
        .filter(|entry| entry.kind().is_skill() && is_member(entry))
        .map(Entry::name)
        .collect();
    plan.say(format!(
        "Has {}: {}. Nothing on disk changes.",
        human::count(members.len(), "skill"),
        human::some_of(members, 12)
    ));
    for pattern in &patterns {
        if !entries
            .iter()
            .any(name_matcher(std::slice::from_ref(pattern)))
        {
            plan.warn(format!("No skill here is named {pattern}."));
        }
    }
    if let Some(earlier) = ledger.roles.get(name) {
        plan.warn(format!(
            "It replaces the role's list: {}.",
            human::some_of(earlier, 12)
        ));
    }
    plan.say("Applying it would give:");
    let mut off_by_role = renamed_projects::disabled_by_path(workspace, ledger);
    off_by_role.retain(|_, disabled| disabled.by_role);
    let is_kept = |entry: &Entry| match entry.status {
        Status::Disabled => is_member(entry) && off_by_role.contains_key(entry.path()),
        _ => is_member(entry) || !is_subject_to_roles(entry),
    };
    describe_budgets(workspace, &mut plan, entries, is_kept);
    Ok(plan)
}

pub fn delete(ledger: &Ledger, name: &str) -> Result<Plan> {
    patterns_of(ledger, name)?;
    if ledger.active_role.as_deref() == Some(name) {
        return Err(refuse(format!("{name} is applied; switch it off first")));
    }
    let mut plan = plan_for(
        ledger,
        format!("Delete the role {name}"),
        RoleChange::Delete { name: name.into() },
    );
    plan.say("Forgets the list. No skill changes.");
    Ok(plan)
}

/// Whether a role may disable it. Skills that no client loads, or that a client manages, are
/// exempt.
fn is_subject_to_roles(entry: &Entry) -> bool {
    let is_clients_own = entry.location().route.iter().any(|part| part == ".system");
    entry.kind().is_skill()
        && entry.installation.scope <= Scope::Folder
        && !entry.installation.clients.is_empty()
        && !is_clients_own
}

/// With no name, switches the role off: whatever a role disabled, in any project, is enabled.
pub fn switch(
    workspace: &Workspace,
    ledger: &Ledger,
    entries: &[Entry],
    name: Option<&str>,
) -> Result<Plan> {
    let is_member = name
        .map(|name| patterns_of(ledger, name).map(|list| name_matcher(list)))
        .transpose()?;
    let is_wanted = |entry: &Entry| is_member.as_ref().is_none_or(|is_member| is_member(entry));
    let title = match (name, &ledger.active_role) {
        (Some(name), _) => format!("Apply the role {name}"),
        (None, Some(active)) => format!("Switch the role {active} off"),
        (None, None) if ledger.disabled.iter().any(|one| one.by_role) => {
            "Switch the role off".into()
        }
        (None, None) => return Err(refuse("no role is applied".into())),
    };
    let change = RoleChange::Switch {
        name: name.map(String::from),
    };
    let mut plan = plan_for(ledger, title, change);
    // Collects each step's own description, which is too long to show.
    let mut details = Plan::new(Kind::Role, String::new(), ledger);

    let everywhere = discover::search(workspace, &workspace.known_roots).installations;
    let unwanted = entries.iter().filter(|entry| {
        entry.status.is_on_disk() && is_subject_to_roles(entry) && !is_wanted(entry)
    });
    for entry in unwanted {
        match disable_step(workspace, &mut details, entry, &everywhere, true) {
            Ok(step) => plan.steps.push(step),
            Err(obstacle) => plan.warn(format!("{} stays on: {obstacle}.", entry.name())),
        }
    }
    let disabled: Vec<String> = plan.actions().map(|one| one.name.clone()).collect();
    let wanted_back: BTreeSet<_> = entries
        .iter()
        .filter(|entry| entry.status == Status::Disabled && is_wanted(entry))
        .map(Entry::path)
        .collect();
    let mut enabled = Vec::new();
    for disabled in renamed_projects::disabled_by_path(workspace, ledger).into_values() {
        let skill = &disabled.action.name;
        let Some(current) = renamed_projects::with_current_paths(workspace, &disabled.action)
        else {
            if disabled.by_role && name.is_none() {
                plan.warn(format!(
                    "{skill} stays off, since its project is not there; `skillvet enable` it."
                ));
            }
            continue;
        };
        match (
            disabled.by_role,
            wanted_back.contains(&*current.location.path),
        ) {
            (false, true) if name.is_some() => plan.warn(format!(
                "{skill} stays off, since you disabled it yourself."
            )),
            (true, is_wanted) if is_wanted || name.is_none() => {
                match enable_step(workspace, ledger, &mut details, disabled, &current) {
                    Ok(steps) => {
                        plan.steps.extend(steps);
                        enabled.push(skill.clone());
                    }
                    Err(error) => plan.warn(format!("{skill} stays off: {error}.")),
                }
            }
            _ => {}
        }
    }
    for (verb, names) in [("Disables", disabled), ("Enables", enabled)] {
        if !names.is_empty() {
            let count = human::count(names.len(), "skill");
            plan.say(format!("{verb} {count}: {}.", human::some_of(names, 12)));
        }
    }
    plan.warnings
        .extend(details.warnings.into_iter().collect::<BTreeSet<_>>());
    let flipped: BTreeSet<_> = plan
        .actions()
        .map(|action| action.location.path.clone())
        .collect();
    describe_budgets(workspace, &mut plan, entries, |entry| {
        entry.status.is_on_disk() != flipped.contains(entry.path())
    });
    Ok(plan)
}

/// Describes each client's budget now, and with only the skills that pass `is_kept`.
fn describe_budgets(
    workspace: &Workspace,
    plan: &mut Plan,
    entries: &[Entry],
    is_kept: impl Fn(&Entry) -> bool,
) {
    let installed = || {
        entries
            .iter()
            .filter(|entry| entry.status.is_on_disk() || entry.status == Status::Disabled)
    };
    let now: Vec<&Entry> = installed()
        .filter(|entry| entry.status.is_on_disk())
        .collect();
    let then: Vec<&Entry> = installed().filter(|entry| is_kept(entry)).collect();
    let sides = [now, then].map(|side| budget::of(workspace, &side));
    let clients: BTreeSet<&str> = sides.iter().flatten().map(|budget| budget.client).collect();
    for client in clients {
        let [(skills, chars), (skills_then, chars_then)] = sides.each_ref().map(|side| {
            let own = side.iter().find(|budget| budget.client == client);
            own.map_or((0, "0".into()), |budget| {
                (budget.lines.len(), human::number(budget.chars()))
            })
        });
        plan.say(format!(
            "  {client:<9} {skills} → {skills_then} skills, {chars} → {chars_then} characters"
        ));
    }
}
