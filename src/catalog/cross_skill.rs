//! Findings that compare a skill with other skills or with its clients: duplicates, name
//! collisions, and clients that skip it.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use super::client_status::{self, ClientStatus, Loading, NameIndex};
use super::triggers::Triggers;
use super::{Entry, Installation, Workspace, similarity};
use crate::clients::Scope;
use crate::item::MAIN_FILE;
use crate::item::examples::{self, Trial};
use crate::scan::{Finding, Report, Span, mask_secrets};
use crate::snapshot::Hash;
use crate::store::Ledger;
use crate::text::visible;

const RULES: [&str; 7] = [
    "example-fails",
    "client-skips",
    "client-cuts",
    "name-collision",
    "near-duplicate",
    "trigger-overlap",
    "tied-to-a-project",
];
const DUPLICATE_PERCENT: usize = 80;

const SAME_PURPOSE_PERCENT: usize = 50;

/// Two skills compete if they sit side by side, or if one client loads both.
fn compete(one: &Installation, other: &Installation) -> bool {
    one.location.route.parent() == other.location.route.parent()
        || (one.is_loaded_here && other.is_loaded_here && !one.clients.is_disjoint(&other.clients))
}

/// Skills with the same boilerplate may keep their real instructions in other files.
fn have_same_purpose(one: &Entry, other: &Entry) -> bool {
    let [own, theirs] = [one, other].map(|entry| entry.summary.features.trigger.as_ref());
    [one, other]
        .iter()
        .all(|entry| entry.report.coverage.files_scanned == 1)
        || (own.zip(theirs))
            .is_some_and(|(own, theirs)| own.similarity(theirs) >= SAME_PURPOSE_PERCENT)
}

/// The most similar other skill.
#[derive(Clone, PartialEq, Eq)]
struct Lookalike {
    rule: &'static str,
    installation: Arc<Installation>,
    percent: usize,
}

fn lookalikes(entries: &[&Entry], triggers: &Triggers) -> Vec<Option<Lookalike>> {
    let sketches: Vec<_> = entries
        .iter()
        .map(|entry| entry.summary.features.body.as_ref())
        .collect();
    let counts =
        |a: &Entry, b: &Entry| compete(&a.installation, &b.installation) && have_same_purpose(a, b);
    let duplicates = similarity::lookalikes(&sketches, DUPLICATE_PERCENT, |a, b| {
        counts(entries[a], entries[b])
    });
    let more_severe = |(duplicate, entry): (Option<(usize, usize)>, &&Entry)| {
        let (rule, (installation, percent)) = match duplicate {
            Some((other, percent)) => (
                "near-duplicate",
                (entries[other].installation.clone(), percent),
            ),
            None => ("trigger-overlap", triggers.of(entry).rival?),
        };
        Some(Lookalike {
            rule,
            installation,
            percent,
        })
    };
    duplicates
        .into_iter()
        .zip(entries)
        .map(more_severe)
        .collect()
}

/// Computes cross-skill findings. It caches them, so that one save among 10,000 skills does not
/// redo them all.
#[derive(Default)]
pub struct CrossSkillFindings {
    known: Vec<CacheKey>,
    triggers: Triggers,
}

/// The inputs from which a report's cross-skill findings were computed.
struct CacheKey {
    report: Weak<Report>,
    installation: Arc<Installation>,
    lookalike: Option<Lookalike>,
}

impl CacheKey {
    fn matches(&self, entry: &Entry, lookalike: &Option<Lookalike>) -> bool {
        self.report.as_ptr() == Arc::as_ptr(&entry.report)
            && (&self.installation, &self.lookalike) == (&entry.installation, lookalike)
    }
}

impl CrossSkillFindings {
    pub fn update(
        &mut self,
        workspace: &Workspace,
        ledger: &Ledger,
        entries: &mut [Entry],
        neighbours: &[Entry],
    ) {
        let earlier = self.known.drain(..);
        let earlier: HashMap<_, _> = earlier
            .map(|known| (known.report.as_ptr(), known))
            .collect();
        let all: Vec<&Entry> = entries.iter().chain(neighbours).collect();
        let namesakes = NameIndex::of(all.iter().copied());
        if entries
            .iter()
            .any(|entry| entry.report.coverage.files_scanned > 0)
        {
            self.triggers.update(&all, compete);
        }
        let triggers = &self.triggers;
        let compute = |(entry, lookalike): (&Entry, Option<Lookalike>)| {
            let has_collision = namesakes.has_name_collision(entry);
            let known = earlier.get(&Arc::as_ptr(&entry.report));
            let is_current =
                !has_collision && known.is_some_and(|known| known.matches(entry, &lookalike));
            let trials = triggers.of(entry).trials;
            let is_due = (!is_current || trials != entry.trials) && entry.kind().is_skill();
            let found =
                is_due.then(|| findings(workspace, ledger, entry, &lookalike, &trials, &namesakes));
            let statuses =
                has_collision.then(|| client_status::of(&workspace.env, entry, &namesakes));
            (found, lookalike, statuses)
        };
        let results: Vec<_> = entries
            .iter()
            .zip(lookalikes(&all, triggers))
            .map(compute)
            .collect();
        for (entry, (found, lookalike, statuses)) in entries.iter_mut().zip(results) {
            entry.trials = triggers.of(entry).trials;
            let has_collision = statuses.is_some();
            let shadowed = statuses
                .into_iter()
                .flatten()
                .filter(|status| status.loading == Loading::Shadowed);
            entry.shadowed_for = shadowed.map(|status| status.client).collect();
            if let Some(found) = found {
                replace(&mut entry.report, found);
            }
            // A skill that shares its name is not cached, since its findings depend on the other's
            // content.
            self.known.extend((!has_collision).then(|| CacheKey {
                report: Arc::downgrade(&entry.report),
                installation: entry.installation.clone(),
                lookalike,
            }));
        }
    }
}

fn is_cross_skill(finding: &Finding) -> bool {
    RULES.contains(&finding.rule.as_str())
}

/// Copies the cross-skill findings into a new scan's report, to stand until they are recomputed.
pub fn carry_over(earlier: &Report, report: &mut Arc<Report>) {
    let found = earlier.findings.iter().filter(|one| is_cross_skill(one));
    replace(report, found.cloned().collect());
}

fn replace(report: &mut Arc<Report>, found: Vec<Finding>) {
    if found.is_empty() && !report.findings.iter().any(is_cross_skill) {
        return;
    }
    let report = Arc::make_mut(report);
    report.findings.retain(|one| !is_cross_skill(one));
    report.findings.reserve_exact(found.len());
    report.findings.extend(found);
    report.sort();
}

fn findings(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    lookalike: &Option<Lookalike>,
    trials: &[Trial],
    namesakes: &NameIndex,
) -> Vec<Finding> {
    let mut found = Vec::new();
    if entry.report.coverage.files_scanned > 0 {
        found.extend(client_findings(workspace, entry, namesakes));
    }
    if let Some(lookalike) = lookalike {
        let location = &lookalike.installation.location;
        let route = workspace.env.shorten(&location.route);
        let detail = format!("{route}, about {}% alike", lookalike.percent);
        found.push(finding(
            workspace,
            lookalike.rule,
            &detail,
            &Entry::id_of(&location.path),
        ));
    }
    found.extend(
        trials
            .iter()
            .filter_map(|trial| failed_example(workspace, trial)),
    );
    let tie = entry.summary.project_hint.as_ref();
    let tie = tie.filter(|_| entry.installation.scope == Scope::User);
    found.extend(tie.map(|words| finding(workspace, "tied-to-a-project", words, words)));
    let accepted = &ledger.lineage(&entry.identity.lineage).accepted;
    for finding in &mut found {
        finding.accepted = accepted.get(&finding.id).cloned();
    }
    found
}

fn failed_example(workspace: &Workspace, trial: &Trial) -> Option<Finding> {
    let (line, request) = (
        trial.example.line,
        mask_secrets(&visible::line(&trial.example.request)),
    );
    let detail = format!("{} for \"{request}\"", trial.fault()?);
    let span = Span {
        line,
        column: 1,
        end_line: line,
        marked: 0..request.len(),
        excerpt: request,
        matched: Box::default(),
    };
    Some(Finding {
        file: examples::FILE.into(),
        span: Some(span),
        ..finding(workspace, "example-fails", &detail, &trial.example.request)
    })
}

/// The finding's id comes from `identity`, so it stays accepted while that is the same.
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

/// Formats as "claude, pi (reason); codex (reason)".
fn clients_by_reason<'s>(client_statuses: impl Iterator<Item = (&'s str, &'s str)>) -> String {
    let mut clients: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    client_statuses.for_each(|(client, why)| clients.entry(why).or_default().push(client));
    let parts: Vec<String> = clients
        .iter()
        .map(|(why, names)| format!("{} ({why})", names.join(", ")))
        .collect();
    parts.join("; ")
}

fn client_findings(workspace: &Workspace, entry: &Entry, namesakes: &NameIndex) -> Vec<Finding> {
    let env = &workspace.env;
    let is_listed = |installation: &Installation| {
        installation.scope != Scope::Plugin
            || installation.location.route.parent() == entry.location().route.parent()
    };
    let rival = namesakes.named(entry.name()).iter().find(|other| {
        let is_plain = is_listed(&other.installation)
            && (entry.installation.scope != Scope::Plugin
                || other.installation.scope == Scope::Plugin);
        other.id != entry.id
            && other.name() == entry.name()
            && is_plain
            && compete(&entry.installation, &other.installation)
    });
    let client_statuses = match entry.installation.clients.is_empty() {
        true => Vec::new(),
        false => client_status::of(env, entry, namesakes),
    };
    let mut found = Vec::new();
    for (rule, loading) in [
        ("client-skips", Loading::Skipped),
        ("client-cuts", Loading::Cut),
    ] {
        let affected = client_statuses
            .iter()
            .filter(|client_status| client_status.loading == loading);
        let detail =
            clients_by_reason(affected.filter_map(|one| Some((one.client, one.why.as_deref()?))));
        found.extend((!detail.is_empty()).then(|| finding(workspace, rule, &detail, &detail)));
    }
    if let Some(rival) = rival {
        let theirs = client_status::of(env, rival, namesakes);
        let winners = clients_by_reason(client_statuses.iter().zip(&theirs).filter_map(winner));
        let location = env.shorten(&rival.location().route);
        let detail = if winners.is_empty() {
            location
        } else {
            format!("{location}. {winners}")
        };
        found.push(finding(workspace, "name-collision", &detail, &rival.id));
    }
    found
}

fn winner<'s>((own, theirs): (&'s ClientStatus, &'s ClientStatus)) -> Option<(&'s str, &'s str)> {
    let outcome = match (own.loading, theirs.loading) {
        (Loading::Elsewhere, _) | (_, Loading::Elsewhere) => return None,
        (Loading::Skipped, Loading::Skipped) => "neither loads",
        (Loading::Shadowed, Loading::Shadowed) => "a third wins",
        (Loading::Shadowed | Loading::Skipped, _) => "that one wins",
        (_, Loading::Shadowed | Loading::Skipped) => "this one wins",
        (Loading::Unknown, _) | (_, Loading::Unknown) => "winner unknown",
        _ => "both load",
    };
    Some((own.client, outcome))
}
