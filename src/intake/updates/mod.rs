//! `update`: fetches each source once, and stages what is newer as proposals. No root is written.

mod base;
mod folder_hash;
mod plugin;
mod skill;
mod version;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;

use super::proposals::{self, Draft, Proposer, Receipt};
use crate::catalog::{Entry, Workspace};
use crate::clients::Scope;
use crate::error::{Code, Result};
use crate::item::ItemKind;
use crate::item::origin::Origin;
use crate::store::Ledger;
use crate::sys::fetch::{Change, Fetched, Options};
use crate::text::human;

/// The installed version is looked for among this many commits, to merge local edits from it.
const HISTORY_DEPTH: usize = 500;
const PARALLEL_FETCHES: usize = 8;
const SUBJECTS_SHOWN: usize = 8;

/// One revision of one repository, with the installed items that come from it.
#[derive(Debug, Clone)]
pub struct Upstream {
    pub origin: Arc<Origin>,
    /// Skills, and each plugin's own item or top skill.
    pub items: Vec<Entry>,
    /// Only a claim names it, or it has changed, so its host needs the user's consent.
    pub needs_consent: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Staged,
    AlreadyQueued,
    Current,
    Rejected,
    Renamed,
    Removed,
    Skipped,
    Failed,
}

/// What became of one item, or of a whole source.
#[derive(Debug, Clone)]
pub struct Outcome {
    pub source: String,
    pub names: Vec<String>,
    pub fate: Fate,
    pub detail: String,
    pub proposals: Vec<i64>,
}

/// Proposals to stage, or else why there are none.
type Found = std::result::Result<Vec<Draft>, (Fate, String)>;

/// Groups the items that have an origin by their source.
pub fn upstreams<'e>(entries: impl Iterator<Item = &'e Entry>) -> Vec<Upstream> {
    let mut by_source: BTreeMap<_, Upstream> = BTreeMap::new();
    let is_whole = |entry: &&Entry| {
        entry.installation.scope != Scope::Plugin || entry.location().as_plugin().is_some()
    };
    for entry in entries
        .filter(|entry| entry.status.is_on_disk())
        .filter(is_whole)
    {
        let Some(origin) = &entry.origin else {
            continue;
        };
        let key = (
            origin.repository(),
            origin.host(),
            origin.revision.clone(),
            origin.is_not_git,
        );
        let needs_consent = origin.is_claim || entry.former_origin.is_some();
        let upstream = by_source.entry(key).or_insert_with(|| Upstream {
            origin: origin.clone(),
            items: Vec::new(),
            needs_consent,
        });
        if upstream.needs_consent && !needs_consent {
            (upstream.origin, upstream.needs_consent) = (origin.clone(), false);
        }
        upstream.items.push(entry.clone());
    }
    by_source.into_values().collect()
}

impl Upstream {
    pub fn name(&self) -> String {
        Origin {
            path: String::new(),
            ..Origin::clone(&self.origin)
        }
        .place()
    }

    pub fn item_names(&self) -> Vec<String> {
        self.items.iter().map(|entry| entry.name().into()).collect()
    }

    fn outcome(&self, fate: Fate, detail: String) -> Outcome {
        Outcome {
            source: self.name(),
            names: self.item_names(),
            fate,
            detail,
            proposals: Vec::new(),
        }
    }
}

/// Fetches side by side, and calls `on_done` as each source ends. `installed` has the plugins' skills.
pub fn run(
    workspace: &Workspace,
    upstreams: &[Upstream],
    installed: &[Entry],
    allowed_hosts: &[String],
    on_done: impl Fn() + Sync,
) -> Result<Vec<Outcome>> {
    let ledger = workspace.store.ledger()?;
    let check = |upstream: &Upstream| {
        let outcomes = check(workspace, &ledger, upstream, installed, allowed_hosts);
        on_done();
        outcomes
    };
    // The threads mostly wait for the network, so there are more of them than cores.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(PARALLEL_FETCHES)
        .build();
    let pool =
        pool.map_err(|cause| Code::Io.because(format!("cannot start the fetches: {cause}")))?;
    let checked: Vec<Vec<Outcome>> = pool.install(|| {
        upstreams
            .par_iter()
            .with_max_len(1)
            .map(check)
            .collect::<Result<_>>()
    })?;
    Ok(checked.concat())
}

fn check(
    workspace: &Workspace,
    ledger: &Ledger,
    upstream: &Upstream,
    installed: &[Entry],
    allowed_hosts: &[String],
) -> Result<Vec<Outcome>> {
    let (origin, host) = (&upstream.origin, upstream.origin.host());
    if origin.is_not_git {
        let detail = format!(
            "it is no git repository; update with {}",
            origin.recorder.name()
        );
        return Ok(vec![upstream.outcome(Fate::Skipped, detail)]);
    }
    if upstream.needs_consent
        && !allowed_hosts
            .iter()
            .any(|allowed| allowed.eq_ignore_ascii_case(&host))
    {
        let detail = format!(
            "its record is a claim or has changed; to fetch it, confirm the host, or add --allow-host {host}"
        );
        return Ok(vec![upstream.outcome(Fate::Skipped, detail)]);
    }
    let options = Options {
        depth: HISTORY_DEPTH,
        timeout: Duration::from_secs(workspace.config.fetch_timeout_seconds()),
        may_prompt: false,
    };
    let fetched = match Fetched::from(
        &origin.url,
        origin.revision.as_deref().unwrap_or("HEAD"),
        &options,
    ) {
        Ok(fetched) => fetched,
        Err(cause) => return Ok(vec![upstream.outcome(Fate::Failed, cause.to_string())]),
    };
    let updater = Updater {
        workspace,
        ledger,
        fetched: &fetched,
        plugins: Default::default(),
    };
    let find = |entry: &Entry| match entry.origin.as_deref() {
        Some(origin)
            if entry.kind() == ItemKind::Plugin || entry.installation.scope == Scope::Plugin =>
        {
            updater.plugin(entry, origin, installed)
        }
        Some(origin) => updater.skill(entry, origin),
        None => Ok(Vec::new()),
    };
    let found: Vec<Found> = upstream.items.iter().map(find).collect();
    let drafts: Vec<Draft> = found.iter().flatten().flatten().cloned().collect();
    let mut receipts = match drafts.is_empty() {
        true => Vec::new().into_iter(),
        false => proposals::submit(workspace, &drafts)?.into_iter(),
    };
    let outcome = |(entry, found): (&Entry, Found)| {
        let own: Vec<Receipt> = receipts
            .by_ref()
            .take(found.as_ref().map_or(0, Vec::len))
            .collect();
        let (fate, detail) = match found {
            Ok(drafts)
                if own
                    .iter()
                    .any(|receipt| matches!(receipt, Receipt::Staged(..))) =>
            {
                (Fate::Staged, drafts[0].proposal.reason.clone())
            }
            Ok(_) if own.iter().any(|receipt| receipt.id().is_some()) => {
                (Fate::AlreadyQueued, String::new())
            }
            Ok(_) => (Fate::Current, String::new()),
            Err(other) => other,
        };
        Outcome {
            names: vec![entry.name().into()],
            proposals: own.iter().filter_map(Receipt::id).collect(),
            ..upstream.outcome(fate, detail)
        }
    };
    Ok(upstream.items.iter().zip(found).map(outcome).collect())
}

/// Compares installed items with one fetched revision.
struct Updater<'a> {
    workspace: &'a Workspace,
    ledger: &'a Ledger,
    fetched: &'a Fetched,
    /// All the parts of all the repository's plugins, which are read once.
    plugins: std::cell::OnceCell<std::result::Result<Vec<super::Candidate>, String>>,
}

impl Updater<'_> {
    fn proposer(&self, origin: &Origin, changes: &[Change]) -> Proposer {
        let subjects: Vec<&str> = changes
            .iter()
            .map(|change| change.subject.as_str())
            .take(SUBJECTS_SHOWN)
            .collect();
        let more = changes.len() - subjects.len();
        let more = if more > 0 {
            format!("; and {}", human::count(more, "earlier commit"))
        } else {
            String::new()
        };
        Proposer {
            by: crate::snapshot::base_name(&origin.repository()).into(),
            reason: subjects.join("; ") + &more,
            source: format!(
                "{}#{}:{}",
                origin.url,
                crate::text::head(&self.fetched.commit, 12),
                origin.path
            )
            .trim_end_matches(':')
            .into(),
        }
    }

    fn was_rejected(&self, draft: &Draft) -> bool {
        self.ledger.rejection(draft.proposal.digest).is_some()
    }
}

fn failed(cause: impl ToString) -> (Fate, String) {
    (Fate::Failed, cause.to_string())
}

impl Outcome {
    /// Empty for what is up to date.
    pub fn phrase(&self) -> String {
        let ids = human::some_of(self.proposals.iter().map(|id| format!("p{id}")), 3);
        match self.fate {
            Fate::Current => String::new(),
            Fate::Staged => format!("staged as {ids}: {}", self.detail),
            Fate::AlreadyQueued => format!("in the queue already, as {ids}"),
            Fate::Rejected => "you rejected this version, and upstream has not moved since".into(),
            Fate::Renamed | Fate::Removed => self.detail.clone(),
            Fate::Skipped => format!("skipped: {}", self.detail),
            Fate::Failed => format!("failed: {}", self.detail),
        }
    }
}

/// "3 in the queue, 1 failed, 12 up to date. Nothing installed has changed."
pub fn summary(outcomes: &[Outcome]) -> String {
    let tallies: [(&[Fate], &str); 6] = [
        (&[Fate::Staged, Fate::AlreadyQueued], "in the queue"),
        (&[Fate::Failed], "failed"),
        (&[Fate::Skipped], "skipped"),
        (&[Fate::Renamed, Fate::Removed], "gone upstream"),
        (&[Fate::Rejected], "rejected before"),
        (&[Fate::Current], "up to date"),
    ];
    let phrase = |(fates, words): (&[Fate], &str)| {
        let alike = outcomes.iter().filter(|one| fates.contains(&one.fate));
        let count: usize = alike.map(|one| one.names.len()).sum();
        (count > 0).then(|| format!("{count} {words}"))
    };
    let phrases: Vec<String> = tallies.into_iter().filter_map(phrase).collect();
    format!("{}. Nothing installed has changed.", phrases.join(", "))
}
