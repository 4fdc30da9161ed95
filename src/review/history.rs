//! Queries on the history of decisions.

use super::change::Change;
use super::{COMMENT, Fact, Place, Tone, brief, find};
use crate::catalog::{Entry, Installation, Workspace, concerns_these_roots};
use crate::error::{Code, Result};
use crate::snapshot::Digest;
use crate::store::Ledger;
use crate::store::records::{Action, Decision, Effect, Kind, RoleChange};
use crate::sys::fs;
use crate::text::human;

/// Newest first: the decisions about one lineage, or else all those about the current roots.
pub fn decisions<'l>(
    workspace: &Workspace,
    ledger: &'l Ledger,
    lineage: Option<&str>,
) -> Vec<&'l Decision> {
    let is_wanted = |decision: &&Decision| match lineage {
        Some(lineage) => action_on(decision, Some(lineage)).is_some(),
        None => concerns_these_roots(workspace, decision),
    };
    ledger.decisions.iter().rev().filter(is_wanted).collect()
}

/// What a decision did to a lineage, or without one, the first thing it did.
pub fn action_on<'d>(decision: &'d Decision, lineage: Option<&str>) -> Option<&'d Action> {
    decision
        .actions
        .iter()
        .find(|action| lineage.is_none_or(|lineage| action.identity.lineage == lineage))
}

/// Describes a decision for display, with a diff of its version against `base`, or else against the
/// version trusted before.
pub fn change(
    workspace: &Workspace,
    ledger: &Ledger,
    decision: &Decision,
    lineage: Option<&str>,
    base: Option<Digest>,
) -> Result<Change> {
    let fact = |label, text: String| Fact::new(label, text, Tone::Plain);
    let (via, time) = (decision.via.phrase(), human::local_time(decision.at));
    let mut facts = vec![fact("Decided", format!("by {} {via}, {time}", decision.by))];
    facts.extend((!decision.reason.is_empty()).then(|| fact("Why", decision.reason.clone())));
    for comment in decision.actions.iter().flat_map(Action::comments) {
        let place = Place::new(
            &comment.file,
            comment.lines.as_ref().map(|lines| *lines.end()),
        );
        facts.push(fact(COMMENT, comment.text.clone()).at(place));
    }
    facts.extend(ledger.undone_by(decision.id).map(|undo| Fact {
        tone: Tone::Notice,
        ..fact("Undone", format!("by decision {undo}"))
    }));

    let installation = |action: &Action| Installation::at(workspace, action.location.clone());
    if let Some(RoleChange::Save { patterns, .. }) = &decision.role {
        facts.push(fact("Skills", patterns.join(", ")));
    }
    if decision.actions.is_empty() {
        let mut change = Change::default();
        change.facts = facts;
        return Ok(change);
    }
    let Some(action) = action_on(decision, lineage) else {
        return Err(Code::NotFound.because("that decision is not about this skill"));
    };
    let is_about_many = lineage.is_none()
        && decision
            .actions
            .iter()
            .any(|other| other.name != action.name && !other.is_old_name);
    let unread = decision.actions.iter().filter(|action| action.is_unread);
    let unread = human::some_of(unread.map(|action| &action.name), 400);
    facts.extend((!unread.is_empty()).then(|| Fact::new("Unread", unread, Tone::Notice)));
    let (old, new) = match (base, decision.kind) {
        _ if is_about_many => (None, None),
        (Some(base), _) => (Some(base), action.subject()),
        (
            None,
            Kind::Disable | Kind::Enable | Kind::Move | Kind::Role | Kind::Forget | Kind::Pair,
        ) => (None, None),
        (
            None,
            Kind::Undo | Kind::Restore | Kind::Accept | Kind::State | Kind::Create | Kind::Fix,
        ) => action
            .written
            .as_ref()
            .map_or((None, None), |_| (action.before, action.after)),
        (None, _) => (trusted_before(ledger, decision, action), action.subject()),
    };
    if is_about_many {
        facts.push(fact(
            "Skills",
            human::some_of(decision.actions.iter().map(|action| &action.name), 400),
        ));
    } else {
        facts.push(fact("At", workspace.env.shorten(&action.location.path)));
    }
    if old.or(new).is_some() {
        let name = |version: Option<Digest>| version.map_or("nothing".into(), Digest::short);
        facts.push(fact("Versions", format!("{} → {}", name(old), name(new))));
    }
    brief::between(workspace, &installation(action), [old, new], facts)
}

fn trusted_before(ledger: &Ledger, decision: &Decision, action: &Action) -> Option<Digest> {
    let earlier = ledger.in_force().filter(|earlier| earlier.id < decision.id);
    let effects = earlier
        .filter_map(|earlier| action_on(earlier, Some(&action.identity.lineage)))
        .flat_map(|action| &action.effects);
    let mut trusted = effects.filter_map(|effect| match effect {
        Effect::Trust { digest, .. } => Some(*digest),
        _ => None,
    });
    trusted.find(|digest| Some(*digest) != action.subject())
}

/// Finds a skill even if it is only in the history. Returns its lineage id, and its entry if it
/// still exists.
pub fn find(workspace: &Workspace, ledger: &Ledger, item: &str) -> Result<(String, Option<Entry>)> {
    let not_found = match find::skill(workspace, item) {
        Ok(found) => return Ok((found.entry.identity.lineage.clone(), Some(found.entry))),
        Err(error) if error.code == Code::NotFound => error,
        Err(error) => return Err(error),
    };
    let path = fs::real_path(&workspace.env.absolute(&crate::sys::names::to_path(item)));
    let actions = ledger
        .decisions
        .iter()
        .rev()
        .flat_map(|decision| &decision.actions);
    let mut named: Vec<&Action> = actions
        .filter(|action| action.name == item || action.location.path == path)
        .collect();
    named.sort_by_key(|action| workspace.root_holding(&action.location).is_none());
    named
        .first()
        .map(|action| (action.identity.lineage.clone(), None))
        .ok_or(not_found)
}

/// One of a lineage's versions by the start of its digest, with an action that refers to it.
pub fn version<'l>(ledger: &'l Ledger, lineage: &str, start: &str) -> Result<(Digest, &'l Action)> {
    let actions = ledger
        .decisions
        .iter()
        .rev()
        .filter_map(|decision| action_on(decision, Some(lineage)));
    let versions = actions.flat_map(|action| {
        [action.subject(), action.before, action.after]
            .into_iter()
            .flatten()
            .map(move |digest| (digest, action))
    });
    let matching: Vec<(Digest, &Action)> = versions
        .filter(|(digest, _)| digest.starts_with(start))
        .collect();
    match matching.first() {
        Some(first) if matching.iter().all(|other| other.0 == first.0) => Ok(*first),
        Some(_) => Err(Code::Ambiguous.because(format!(
            "several versions start with `{start}`; give more digits"
        ))),
        None => Err(Code::NotFound.because(format!(
            "this skill has no version `{start}`; `skillvet log ITEM` lists its versions"
        ))),
    }
}
