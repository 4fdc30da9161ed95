//! The findings that depend on where a skill lies and on what lies beside it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::discover::Site;
use super::likeness::{self, Sketch};
use super::matrix::{self, Fate, Namesakes, Standing};
use super::{Entry, Summary, Workspace};
use crate::clients::Scope;
use crate::scan::Finding;
use crate::skill::MAIN_FILE;
use crate::snapshot::Hash;
use crate::store::Ledger;
use crate::text::visible;

const DUPLICATE_PERCENT: usize = 80;
const OVERLAP_PERCENT: usize = 55;
const SAME_PURPOSE_PERCENT: usize = 50;

/// Two skills compete if they sit side by side, or if one client loads both.
fn compete(one: &Site, other: &Site) -> bool {
    one.place.route.parent() == other.place.route.parent()
        || (one.is_loaded_here && other.is_loaded_here && !one.clients.is_disjoint(&other.clients))
}

/// Skills with the same boilerplate may keep their real instructions in other files.
fn share_their_purpose(one: &Entry, other: &Entry) -> bool {
    let triggers = one
        .summary
        .trigger_sketch
        .as_ref()
        .zip(other.summary.trigger_sketch.as_ref());
    [one, other]
        .iter()
        .all(|entry| entry.report.coverage.files_scanned == 1)
        || triggers.is_some_and(|(own, theirs)| own.likeness(theirs) >= SAME_PURPOSE_PERCENT)
}

/// Descriptions from one template are told apart by a word of the name, such as `junit`.
fn is_set_apart(one: &Entry, other: &Entry) -> bool {
    let [name, own, theirs] = [
        one.name(),
        &one.summary.description,
        &other.summary.description,
    ]
    .map(likeness::terms);
    name.iter()
        .any(|term| own.contains(term) && !theirs.contains(term))
}

pub fn add_findings(workspace: &Workspace, ledger: &Ledger, entries: &mut [Entry]) {
    let twins =
        |sketch: fn(&Summary) -> Option<&Sketch>, floor, is_meant: fn(&Entry, &Entry) -> bool| {
            let sketches: Vec<_> = entries.iter().map(|entry| sketch(&entry.summary)).collect();
            let counts = |a: &Entry, b: &Entry| compete(&a.site, &b.site) && is_meant(a, b);
            likeness::twins(&sketches, floor, |a, b| counts(&entries[a], &entries[b]))
        };
    let duplicates = twins(
        |summary| summary.body_sketch.as_ref(),
        DUPLICATE_PERCENT,
        share_their_purpose,
    );
    let overlaps = twins(
        |summary| summary.trigger_sketch.as_ref(),
        OVERLAP_PERCENT,
        |a, b| !is_set_apart(a, b) && !is_set_apart(b, a),
    );
    let namesakes = Namesakes::of(&*entries);
    let findings_of = |(index, entry): (usize, &Entry)| {
        let mut found = Vec::new();
        if entry.report.coverage.files_scanned > 0 {
            found.extend(about_clients(workspace, entry, &namesakes));
        }
        let twin = duplicates[index].map(|twin| ("near-duplicate", twin));
        if let Some((rule, (other, percent))) =
            twin.or(overlaps[index].map(|twin| ("trigger-overlap", twin)))
        {
            let (other, place) = (&entries[other], &entries[other].site.place.route);
            let detail = format!("{}, about {percent}% alike", workspace.env.shorten(place));
            found.push(finding(workspace, rule, &detail, &other.id));
        }
        let tie = entry
            .summary
            .project_tie
            .as_ref()
            .filter(|_| entry.site.scope == Scope::User);
        found.extend(tie.map(|words| finding(workspace, "tied-to-a-project", words, words)));
        found
    };
    let all: Vec<Vec<Finding>> = entries.iter().enumerate().map(findings_of).collect();
    for (entry, mut found) in entries
        .iter_mut()
        .zip(all)
        .filter(|(_, found)| !found.is_empty())
    {
        let accepted = &ledger.lineage(&entry.identity.lineage).accepted;
        found
            .iter_mut()
            .for_each(|finding| finding.accepted = accepted.get(&finding.id).cloned());
        let report = Arc::make_mut(&mut entry.report);
        report.findings.extend(found);
        report.sort();
    }
}

/// An acceptance holds for as long as `identity` is the same.
fn finding(workspace: &Workspace, rule: &str, detail: &str, identity: &str) -> Finding {
    let blank = workspace.book.blank_finding(rule, MAIN_FILE);
    Finding {
        message: format!("{}: {}", blank.message, visible::line(detail)),
        severity: workspace
            .book
            .chosen_severity(rule)
            .unwrap_or(blank.severity),
        id: Hash::of(format!("{rule}{identity}").as_bytes()).short(32),
        ..blank
    }
}

/// "claude, pi: why; codex: why".
fn by_reason<'s>(standings: impl Iterator<Item = (&'s str, &'s str)>) -> String {
    let mut clients: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    standings.for_each(|(client, why)| clients.entry(why).or_default().push(client));
    let parts: Vec<String> = clients
        .iter()
        .map(|(why, names)| format!("{} ({why})", names.join(", ")))
        .collect();
    parts.join("; ")
}

fn about_clients(workspace: &Workspace, entry: &Entry, namesakes: &Namesakes) -> Vec<Finding> {
    let env = &workspace.env;
    let is_listed = |site: &Site| {
        site.scope != Scope::Plugin || site.place.route.parent() == entry.site.place.route.parent()
    };
    let rival = namesakes.named(entry.name()).iter().find(|other| {
        let is_plain = is_listed(&other.site)
            && (entry.site.scope != Scope::Plugin || other.site.scope == Scope::Plugin);
        other.id != entry.id
            && other.name() == entry.name()
            && is_plain
            && compete(&entry.site, &other.site)
    });
    let standings = match entry.site.clients.is_empty() {
        true => Vec::new(),
        false => matrix::of(env, entry, namesakes),
    };
    let mut found = Vec::new();
    for (rule, fate) in [("client-skips", Fate::Skipped), ("client-cuts", Fate::Cut)] {
        let meeting_it = standings.iter().filter(|standing| standing.fate == fate);
        let detail =
            by_reason(meeting_it.filter_map(|one| Some((one.client, one.why.as_deref()?))));
        found.extend((!detail.is_empty()).then(|| finding(workspace, rule, &detail, &detail)));
    }
    if let Some(rival) = rival {
        let theirs = matrix::of(env, rival, namesakes);
        let winners = by_reason(standings.iter().zip(&theirs).filter_map(winner));
        let place = env.shorten(&rival.site.place.route);
        let detail = if winners.is_empty() {
            place
        } else {
            format!("{place}. {winners}")
        };
        found.push(finding(workspace, "name-collision", &detail, &rival.id));
    }
    found
}

fn winner<'s>((own, theirs): (&'s Standing, &'s Standing)) -> Option<(&'s str, &'s str)> {
    let outcome = match (own.fate, theirs.fate) {
        (Fate::Elsewhere, _) | (_, Fate::Elsewhere) => return None,
        (Fate::Skipped, Fate::Skipped) => "neither loads",
        (Fate::Shadowed, Fate::Shadowed) => "a third wins",
        (Fate::Shadowed | Fate::Skipped, _) => "that one wins",
        (_, Fate::Shadowed | Fate::Skipped) => "this one wins",
        (Fate::Unknown, _) | (_, Fate::Unknown) => "winner unknown",
        _ => "both load",
    };
    Some((own.client, outcome))
}
