//! Who wrote an item, when and why, and what is known about its bytes.

use super::{Fact, Tone};
use crate::catalog::{Entry, Status, Workspace};
use crate::store::records::Level;
use crate::sys;
use crate::team::lock_approvals::Locks;
use crate::text::human;

pub fn of(workspace: &Workspace, entry: &Entry) -> Vec<Fact> {
    let mut facts = Vec::new();
    if let Some(since) = &workspace.since {
        let text = format!(
            "{} ({})",
            since.revision,
            crate::text::head(&since.commit, 10)
        );
        let tone = Tone::Quiet;
        facts.push(Fact {
            label: "Since",
            text,
            tone,
        });
        let linked = crate::team::since::link_phrase(workspace, entry);
        facts.extend(linked.map(|text| Fact {
            label: "Linked",
            text,
            tone: Tone::Notice,
        }));
        return facts;
    }
    let mut note = |label, text: String, tone| facts.push(Fact { label, text, tone });
    let ago = |at: i64| human::ago(at, sys::now());
    let location = workspace.env.shorten(&entry.installation.location.route);
    match (&entry.proposed, entry.status) {
        (Some(proposed), _) => {
            let proposal = &proposed.proposal;
            note(
                "From",
                format!(
                    "{} · {} · for {location} · not installed",
                    proposal.by,
                    ago(proposal.at)
                ),
                Tone::Plain,
            );
            note(
                "Why",
                if proposal.reason.is_empty() {
                    "no reason given".into()
                } else {
                    proposal.reason.clone()
                },
                if proposal.reason.is_empty() {
                    Tone::Quiet
                } else {
                    Tone::Plain
                },
            );
            note(
                "Source",
                workspace
                    .env
                    .shorten(std::path::Path::new(&proposal.source)),
                Tone::Quiet,
            );
            if proposal.is_removal() {
                note(
                    "Removal",
                    "approving takes the skill out of its root".into(),
                    Tone::Notice,
                );
            } else if !proposed.result.has_main_file() {
                note(
                    "Draft",
                    "it has no SKILL.md yet; the agent may still be writing".into(),
                    Tone::Notice,
                );
            }
            if !proposed.conflicts.is_empty() {
                note(
                    "Conflict",
                    format!(
                        "{} changed on disk too; edit to settle it",
                        human::some_of(&proposed.conflicts, 3)
                    ),
                    Tone::Alarm,
                );
            } else if proposed.is_merged {
                note(
                    "Merged",
                    "the skill changed on disk after this was proposed; this is both together"
                        .into(),
                    Tone::Notice,
                );
            }
            proposed
                .choices
                .iter()
                .for_each(|choice| note("Merged", choice.clone(), Tone::Notice));
            if proposed.on_disk.is_some() && !proposed.is_disk_trusted {
                note("On disk", "the version there is not trusted, so the diff starts from the last one that was".into(), Tone::Notice);
            }
        }
        (None, Status::Missing) => note(
            "Gone",
            format!("{location} was trusted, and is no longer there"),
            Tone::Notice,
        ),
        (None, Status::New | Status::Changed) => {
            let when = entry
                .since()
                .map(|at| format!(" · written {}", ago(at)))
                .unwrap_or_default();
            note(
                "On disk",
                format!("already live for agents{when} · {location}"),
                Tone::Plain,
            );
        }
        (None, Status::Unavailable) => {
            note("Root", entry.summary.description.clone(), Tone::Notice)
        }
        (None, Status::Disabled) => note(
            "Disabled",
            format!("set aside from {location}"),
            Tone::Plain,
        ),
        (None, _) => note("On disk", location, Tone::Plain),
    }
    if let Some(rejection) = entry
        .rejection
        .as_ref()
        .filter(|_| entry.status != Status::Missing)
    {
        let reason = if rejection.reason.is_empty() {
            String::new()
        } else {
            format!(": {}", rejection.reason)
        };
        let still = if entry.is_rejected_but_live() {
            ", and are still live"
        } else {
            ""
        };
        note(
            "Rejected",
            format!(
                "these exact bytes were rejected {}{still}{reason}",
                ago(rejection.at)
            ),
            Tone::Alarm,
        );
    }
    if let Some(approval) = Locks::default().approval_of(workspace, entry) {
        note("Lock", approval.phrase(), Tone::Plain);
    }
    if let Some((path, level)) = &entry.same_as {
        let how = if *level == Level::Approved {
            "approved"
        } else {
            "baselined"
        };
        note(
            "Known",
            format!("same as {how} at {}", workspace.env.shorten(path)),
            Tone::Plain,
        );
    }
    entry
        .summary
        .why_incomplete
        .iter()
        .for_each(|cause| note("Unread", cause.clone(), Tone::Alarm));
    if !entry.state.is_empty() {
        note(
            "State",
            format!(
                "{}: in the diff only where it raises an alarm",
                human::some_of(&entry.state, 4)
            ),
            Tone::Quiet,
        );
    }
    facts
}
