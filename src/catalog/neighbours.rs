//! The findings that depend on where a skill lies and on what lies beside it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use super::discover::Site;
use super::likeness::{self, Sketch, Traits};
use super::matrix::{self, Fate, Namesakes, Standing};
use super::{Entry, Workspace};
use crate::clients::Scope;
use crate::scan::{Finding, Report};
use crate::skill::MAIN_FILE;
use crate::snapshot::Hash;
use crate::store::Ledger;
use crate::text::visible;

const RULES: [&str; 6] = [
    "client-skips",
    "client-cuts",
    "name-collision",
    "near-duplicate",
    "trigger-overlap",
    "tied-to-a-project",
];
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
    let [own, theirs] = [one, other].map(|entry| entry.summary.traits.trigger.as_ref());
    [one, other]
        .iter()
        .all(|entry| entry.report.coverage.files_scanned == 1)
        || (own.zip(theirs))
            .is_some_and(|(own, theirs)| own.likeness(theirs) >= SAME_PURPOSE_PERCENT)
}

fn are_not_set_apart(one: &Entry, other: &Entry) -> bool {
    let (own, theirs) = (&one.summary.traits, &other.summary.traits);
    !own.is_set_apart_from(theirs) && !theirs.is_set_apart_from(own)
}

/// The skill that another is most like.
#[derive(Clone, PartialEq, Eq)]
struct Twin {
    rule: &'static str,
    site: Arc<Site>,
    percent: usize,
}

fn twins(entries: &[Entry]) -> Vec<Option<Twin>> {
    let by =
        |sketch: fn(&Traits) -> &Option<Sketch>, floor, is_meant: fn(&Entry, &Entry) -> bool| {
            let traits = entries.iter().map(|entry| &entry.summary.traits);
            let sketches: Vec<_> = traits.map(|traits| sketch(traits).as_ref()).collect();
            let counts = |a: &Entry, b: &Entry| compete(&a.site, &b.site) && is_meant(a, b);
            likeness::twins(&sketches, floor, |a, b| counts(&entries[a], &entries[b]))
        };
    let duplicates = by(
        |traits| &traits.body,
        DUPLICATE_PERCENT,
        share_their_purpose,
    );
    let overlaps = by(|traits| &traits.trigger, OVERLAP_PERCENT, are_not_set_apart);
    let twin = |rule, found: Option<(usize, usize)>| {
        found.map(|(other, percent)| Twin {
            rule,
            site: entries[other].site.clone(),
            percent,
        })
    };
    let graver = |(duplicate, overlap)| {
        twin("near-duplicate", duplicate).or_else(|| twin("trigger-overlap", overlap))
    };
    duplicates.into_iter().zip(overlaps).map(graver).collect()
}

/// Remembers its last results, so that one save among 10,000 skills does not redo them all.
#[derive(Default)]
pub struct Neighbours(Vec<Remembered>);

/// A finished report, and what else it was made from.
struct Remembered {
    report: Weak<Report>,
    site: Arc<Site>,
    twin: Option<Twin>,
}

impl Remembered {
    fn holds_for(&self, entry: &Entry, twin: &Option<Twin>) -> bool {
        self.report.as_ptr() == Arc::as_ptr(&entry.report)
            && (&self.site, &self.twin) == (&entry.site, twin)
    }
}

impl Neighbours {
    pub fn update(&mut self, workspace: &Workspace, ledger: &Ledger, entries: &mut [Entry]) {
        let earlier = self.0.drain(..);
        let earlier: HashMap<_, _> = earlier
            .map(|known| (known.report.as_ptr(), known))
            .collect();
        let namesakes = Namesakes::of(&*entries);
        let work_out = |(entry, twin): (&Entry, Option<Twin>)| {
            let has_rivals = namesakes.has_rivals_of(entry);
            let known = earlier.get(&Arc::as_ptr(&entry.report));
            let is_current =
                !has_rivals && known.is_some_and(|known| known.holds_for(entry, &twin));
            let found =
                (!is_current).then(|| findings(workspace, ledger, entry, &twin, &namesakes));
            (found, twin, has_rivals)
        };
        let results: Vec<_> = entries.iter().zip(twins(entries)).map(work_out).collect();
        for (entry, (found, twin, has_rivals)) in entries.iter_mut().zip(results) {
            if let Some(found) = found {
                replace(&mut entry.report, found);
            }
            // What a skill's rivals are like is not remembered, and few have any.
            self.0.extend((!has_rivals).then(|| Remembered {
                report: Arc::downgrade(&entry.report),
                site: entry.site.clone(),
                twin,
            }));
        }
    }
}

fn is_about_neighbours(finding: &Finding) -> bool {
    RULES.contains(&finding.rule.as_str())
}

/// Until they are worked out again, a skill that was saved keeps these findings from before.
pub fn carry_over(earlier: &Report, report: &mut Arc<Report>) {
    let found = earlier
        .findings
        .iter()
        .filter(|one| is_about_neighbours(one));
    replace(report, found.cloned().collect());
}

fn replace(report: &mut Arc<Report>, found: Vec<Finding>) {
    if found.is_empty() && !report.findings.iter().any(is_about_neighbours) {
        return;
    }
    let report = Arc::make_mut(report);
    report.findings.retain(|one| !is_about_neighbours(one));
    report.findings.reserve_exact(found.len());
    report.findings.extend(found);
    report.sort();
}

fn findings(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    twin: &Option<Twin>,
    namesakes: &Namesakes,
) -> Vec<Finding> {
    let mut found = Vec::new();
    if entry.report.coverage.files_scanned > 0 {
        found.extend(about_clients(workspace, entry, namesakes));
    }
    if let Some(twin) = twin {
        let place = &twin.site.place;
        let route = workspace.env.shorten(&place.route);
        let detail = format!("{route}, about {}% alike", twin.percent);
        found.push(finding(
            workspace,
            twin.rule,
            &detail,
            &Entry::id_of(&place.path),
        ));
    }
    let tie = entry.summary.project_tie.as_ref();
    let tie = tie.filter(|_| entry.site.scope == Scope::User);
    found.extend(tie.map(|words| finding(workspace, "tied-to-a-project", words, words)));
    let accepted = &ledger.lineage(&entry.identity.lineage).accepted;
    for finding in &mut found {
        finding.accepted = accepted.get(&finding.id).cloned();
    }
    found
}

/// An acceptance holds for as long as `identity` is the same.
fn finding(workspace: &Workspace, rule: &str, detail: &str, identity: &str) -> Finding {
    debug_assert!(RULES.contains(&rule));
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
