//! The first facts above a diff: who wrote the item, when and why, and what is known of its bytes.

use std::path::Path;

use super::{Fact, Tone};
use crate::catalog::{Entry, OpenProposal, Status, Workspace};
use crate::clients::Scope;
use crate::item::ItemKind;
use crate::store::records::Level;
use crate::sys;
use crate::team::lock_approvals::Locks;
use crate::text::{self, human};
use crate::tree::Location;

pub fn facts(workspace: &Workspace, entry: &Entry) -> Vec<Fact> {
    if let Some(since) = &workspace.since {
        let revision = format!("{} ({})", since.revision, text::head(&since.commit, 10));
        let mut facts = vec![Fact::new("Since", revision, Tone::Quiet)];
        let linked = crate::team::since::link_phrase(workspace, entry);
        facts.extend(linked.map(|text| Fact::new("Linked", text, Tone::Notice)));
        return facts;
    }
    let path = workspace.env.shorten(&entry.installation.location.route);
    let mut facts = match entry.items()[0].proposed.as_deref() {
        Some(open) => about_proposal(workspace, entry, open, &path),
        None => vec![about_disk(entry, path)],
    };
    facts.extend(
        entry
            .origin
            .iter()
            .map(|origin| Fact::new("Origin", origin.phrase(), Tone::Plain)),
    );
    if let Some(other) = &entry.compared_with {
        let place = workspace.env.shorten(other.path());
        facts.push(match entry.renamed_from() {
            Some(_) => Fact::new(
                "Renamed",
                format!("from {place}; the diff starts from that"),
                Tone::Notice,
            ),
            None => Fact::new(
                "Against",
                format!("{place}; only what differs from it is shown"),
                Tone::Notice,
            ),
        });
    }
    if let Some(until) = entry.paired_until {
        let text = format!(
            "open for editing until {}; a decision ends that",
            human::clock_time(until)
        );
        facts.push(Fact::new("Pairing", text, Tone::Notice));
    }
    if entry.is_newly_covered {
        let text = "now also covered: it was here before, when skillvet reviewed only skills";
        facts.push(Fact::new("Known", text, Tone::Plain));
    }
    facts.extend(about_plugin(entry));
    facts.extend(about_rejection(entry));
    if let Some(approval) = Locks::default().approval_of(workspace, entry) {
        facts.push(Fact::new("Lock", approval.phrase(), Tone::Plain));
    }
    if let Some((path, level)) = &entry.same_as
        && entry.compared_with.is_none()
    {
        let how = match level {
            Level::Approved => "approved",
            _ => "baselined",
        };
        let text = format!("same as {how} at {}", workspace.env.shorten(path));
        facts.push(Fact::new("Known", text, Tone::Plain));
    }
    if let Some(cause) = &entry.summary.why_incomplete {
        facts.push(Fact::new("Unread", cause, Tone::Alarm));
    }
    if !entry.state.is_empty() {
        let paths = human::some_of(&entry.state, 4);
        let text = format!("{paths}: in the diff only where it raises an alarm");
        facts.push(Fact::new("State", text, Tone::Quiet));
    }
    facts
}

/// It goes above everything else.
pub fn changed_origin(entry: &Entry) -> Option<Fact> {
    let (now, before) = entry.origin.as_ref().zip(entry.former_origin.as_ref())?;
    Some(Fact::warning(
        "Origin",
        format!(
            "has changed: it came from {}, and now comes from {}",
            before.place(),
            now.place()
        ),
    ))
}

fn ago(at: i64) -> String {
    human::ago(at, sys::now())
}

fn about_plugin(entry: &Entry) -> Vec<Fact> {
    let Some(plugin) = entry.plugin() else {
        return Vec::new();
    };
    let mut facts = Vec::new();
    if entry.kind() != ItemKind::Plugin {
        facts.push(Fact::new("Plugin", entry.plugin_versions(), Tone::Plain));
    }
    if !entry.summary.plugin_files.is_empty() {
        let files = human::some_of(&entry.summary.plugin_files, 4);
        let text = format!(
            "{files} in the plugin; `skillvet show plugin:{}` lists its files",
            plugin.name
        );
        facts.push(Fact::new("Uses", text, Tone::Notice));
    }
    facts
}

fn about_proposal(
    workspace: &Workspace,
    entry: &Entry,
    open: &OpenProposal,
    path: &str,
) -> Vec<Fact> {
    let proposal = &open.proposal;
    let (author, when) = (&proposal.by, ago(proposal.at));
    let from = match entry.installation.scope {
        Scope::Plugin if proposal.is_update => {
            format!("upstream · {when} · to read before your client updates it")
        }
        _ if proposal.is_update => format!("upstream · {when} · replaces {path} once approved"),
        Scope::Plugin => format!("{author} · {when} · to read before you install it"),
        _ => format!("{author} · {when} · for {path} · not installed"),
    };
    let why = match proposal.reason.as_str() {
        "" => Fact::new("Why", "no reason given", Tone::Quiet),
        reason => Fact::new("Why", reason, Tone::Plain),
    };
    let source = workspace.env.shorten(Path::new(&proposal.source));
    let mut facts = vec![Fact::new("From", from, Tone::Plain), why];
    facts.extend(
        proposal
            .origin
            .is_none()
            .then(|| Fact::new("Source", source, Tone::Quiet)),
    );
    let proposals = || {
        entry
            .items()
            .iter()
            .filter_map(|item| Some(&item.proposed.as_ref()?.proposal))
    };
    let not_fetched = human::some_of(proposals().flat_map(|one| &one.not_fetched), 6);
    if !not_fetched.is_empty() {
        facts.push(Fact::new(
            "Missing",
            format!("{not_fetched}: in a submodule or Git LFS, and not fetched"),
            Tone::Alarm,
        ));
    }
    let dropped = human::some_of(
        proposals()
            .flat_map(|one| &one.drops)
            .map(Location::default_name),
        12,
    );
    facts.extend((!dropped.is_empty()).then(|| Fact::new("Removes", dropped, Tone::Notice)));
    if proposal.is_removal() {
        let text = "approving takes the skill out of its root";
        facts.push(Fact::new("Removal", text, Tone::Notice));
    } else if entry.kind() == ItemKind::Skill && !open.result.has_main_file() {
        let text = "it has no SKILL.md yet; the agent may still be writing";
        facts.push(Fact::new("Draft", text, Tone::Notice));
    }
    if !open.conflicts.is_empty() {
        let files = human::some_of(&open.conflicts, 3);
        let place = if open.is_merged {
            "on disk"
        } else {
            "in your edit"
        };
        let text = format!("{files} changed {place} too; edit to settle it");
        facts.push(Fact::new("Conflict", text, Tone::Alarm));
    } else if open.is_merged && proposal.is_update {
        facts.push(Fact::new(
            "Merged",
            "your copy differs from upstream's; those edits are kept",
            Tone::Notice,
        ));
    } else if open.is_merged {
        let text = "the skill changed on disk after this was proposed; this is both together";
        facts.push(Fact::new("Merged", text, Tone::Notice));
    }
    if open.has_carried_edits {
        facts.push(Fact::new(
            "Edited",
            "your edits to the earlier version are kept in this one",
            Tone::Notice,
        ));
    }
    for choice in &open.choices {
        facts.push(Fact::new("Merged", choice, Tone::Notice));
    }
    if open.on_disk.is_some() && !open.is_disk_trusted {
        let text =
            "the version there is not trusted, so the diff starts from the last one that was";
        facts.push(Fact::new("On disk", text, Tone::Notice));
    }
    facts
}

fn about_disk(entry: &Entry, path: String) -> Fact {
    match entry.status {
        Status::Missing => {
            let text = format!("{path} was trusted, and is no longer there");
            Fact::new("Gone", text, Tone::Notice)
        }
        Status::New | Status::Changed => {
            let when = entry.since().map(|at| format!(" · written {}", ago(at)));
            let when = when.unwrap_or_default();
            let text = match entry.loaded_by() {
                Ok(_) => format!("already live for agents{when} · {path}"),
                Err(why) => format!("not loaded: {why}{when} · {path}"),
            };
            Fact::new("On disk", text, Tone::Plain)
        }
        Status::Unavailable => Fact::new("Root", &entry.summary.description, Tone::Notice),
        Status::Disabled => Fact::new("Disabled", format!("set aside from {path}"), Tone::Plain),
        _ => Fact::new("On disk", path, Tone::Plain),
    }
}

fn about_rejection(entry: &Entry) -> Option<Fact> {
    let rejection = entry.rejection.as_ref()?;
    let mut text = format!("these exact bytes were rejected {}", ago(rejection.at));
    if entry.is_rejected_but_live() {
        text += ", and are still live";
    }
    let commands = entry
        .installation
        .installs()
        .iter()
        .filter_map(|one| one.disable_command.as_ref());
    for command in commands.filter(|_| entry.is_rejected_but_live()) {
        text += &format!(" until you run `{command}`");
    }
    if !rejection.reason.is_empty() {
        text += &format!(": {}", rejection.reason);
    }
    (entry.status != Status::Missing).then(|| Fact::warning("Rejected", text))
}
