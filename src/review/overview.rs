//! What a first run shows: what was found, the few items that deserve reading, and the rest.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::Listing;
use crate::catalog::{Entry, Status};
use crate::clients::Scope;
use crate::decide::why_not_in_bulk;
use crate::item::ItemKind;
use crate::scan::Severity;
use crate::store::records::Kind;

/// Fewer new items than this are quicker to read than to sum up.
const MIN_ITEMS: usize = 8;
/// Items are picked until there are this many, but none that a baseline would skip is left out.
const FEW: usize = 5;

#[derive(Debug, Clone, Default)]
pub struct Overview {
    pub kinds: Vec<ItemKind>,
    /// Each with its number of items, the largest first.
    pub clients: Vec<(&'static str, usize)>,
    pub sources: Vec<(Source, usize)>,
    /// The id of each item to read, and why.
    pub to_read: Vec<(String, String)>,
    pub rest: Rest,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Root(PathBuf),
    Plugins,
}

/// What would be trusted unread.
#[derive(Debug, Clone, Default)]
pub struct Rest {
    pub ids: Vec<String>,
    pub lines: usize,
    pub with_medium_finding: usize,
    pub running_unasked: usize,
}

impl Overview {
    /// `None` once there has been a baseline, or if little is new.
    pub fn of(listing: &Listing) -> Option<Overview> {
        if listing
            .ledger
            .in_force()
            .any(|decision| decision.kind == Kind::Baseline)
        {
            return None;
        }
        let is_new = |entry: &&Entry| {
            entry.status == Status::Reading || (entry.status == Status::New && entry.is_waiting())
        };
        let mut new: Vec<&Entry> = listing.entries.iter().filter(is_new).collect();
        if new.len() < MIN_ITEMS {
            return None;
        }
        let mut overview = Overview {
            kinds: new.iter().map(|entry| entry.kind()).collect(),
            clients: tally(
                new.iter()
                    .flat_map(|entry| entry.installation.clients.iter().copied()),
            ),
            sources: tally(new.iter().map(|entry| match entry.installation.scope {
                Scope::Plugin => Source::Plugins,
                _ => Source::Root(entry.location().root.clone()),
            })),
            ..Overview::default()
        };
        new.sort_by_cached_key(|entry| {
            let urgency =
                super::queue::urgency(entry).filter(|(worst, _)| *worst >= Severity::Medium);
            let risk = urgency.map(|_| entry.report.risk());
            std::cmp::Reverse((
                why_not_in_bulk(entry).is_some(),
                risk,
                runs_unasked(entry),
                urgency,
            ))
        });
        for entry in new {
            let has_room = overview.to_read.len() < FEW || why_not_in_bulk(entry).is_some();
            match why_read(entry).filter(|_| has_room) {
                Some(why) => overview.to_read.push((entry.id.clone(), why)),
                None => overview.rest.add(entry),
            }
        }
        Some(overview)
    }
}

impl Rest {
    fn add(&mut self, entry: &Entry) {
        self.ids.push(entry.id.clone());
        self.lines += entry.summary.lines;
        self.with_medium_finding += entry.report.new_threats(Severity::Medium).take(1).count();
        self.running_unasked += usize::from(runs_unasked(entry));
    }
}

fn runs_unasked(entry: &Entry) -> bool {
    !entry.report.capabilities.unasked.is_empty()
}

fn why_read(entry: &Entry) -> Option<String> {
    // A finding about a whole file says less than one about a line.
    let findings = entry.report.new_threats(Severity::Medium);
    let finding = findings.min_by_key(|one| (std::cmp::Reverse(one.severity), one.span.is_none()));
    let unasked = entry.report.capabilities.unasked.first();
    let said = finding.map(|finding| finding.message.clone());
    said.or(why_not_in_bulk(entry))
        .or(unasked.map(|what| format!("Runs unasked: {what}")))
}

fn tally<T: Ord>(values: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts
}
