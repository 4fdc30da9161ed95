//! Filtering and sorting the catalog.

use std::cmp::Reverse;
use std::path::Path;

use clap::ValueEnum;
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use regex::{Regex, RegexBuilder};

use super::{Entry, Status};
use crate::clients::Scope;
use crate::scan::Severity;

pub const QUALIFIERS: &str = "status: severity: client: verdict: rule:";

/// Fuzzy words for the name, and `key:value` qualifiers. Each value may be a prefix or a
/// comma-separated list, so the list narrows while it is being typed.
pub struct Filter {
    words: Vec<Regex>,
    fuzzy: Pattern,
    qualifiers: Vec<(String, String)>,
    matcher: Matcher,
}

impl Filter {
    pub fn new(query: &str) -> Filter {
        let (mut words, mut qualifiers) = (Vec::new(), Vec::new());
        for word in query.split_whitespace() {
            match word.split_once(':').filter(|(key, _)| {
                QUALIFIERS
                    .split(' ')
                    .any(|known| known.strip_suffix(':') == Some(key))
            }) {
                Some((key, value)) => qualifiers.push((key.to_owned(), value.to_lowercase())),
                None => words.push(word.to_lowercase()),
            }
        }
        let fuzzy = Pattern::parse(&words.join(" "), CaseMatching::Ignore, Normalization::Smart);
        let in_any_case = |word: &String| {
            RegexBuilder::new(&regex::escape(word))
                .case_insensitive(true)
                .build()
                .ok()
        };
        Filter {
            words: words.iter().filter_map(in_any_case).collect(),
            fuzzy,
            qualifiers,
            matcher: Matcher::new(Config::DEFAULT),
        }
    }

    pub fn has_words(&self) -> bool {
        !self.words.is_empty()
    }

    /// How well the entry matches, and which characters of its name did. A description matches
    /// only by whole words, since a long text holds nearly any letters in order.
    pub fn score(&mut self, entry: &Entry) -> Option<(u32, Vec<u32>)> {
        let passes = |(key, values): &(String, String)| {
            values.split(',').any(|value| qualifies(entry, key, value))
        };
        if !self.qualifiers.iter().all(passes) {
            return None;
        }
        if !self.has_words() {
            return Some((0, Vec::new()));
        }
        let (mut buffer, mut letters) = (Vec::new(), Vec::new());
        let by_name = self.fuzzy.indices(
            Utf32Str::new(entry.name(), &mut buffer),
            &mut self.matcher,
            &mut letters,
        );
        by_name.map(|score| (score + 1, letters)).or_else(|| {
            let description = &entry.summary.description;
            self.words
                .iter()
                .all(|word| word.is_match(description))
                .then(|| (0, Vec::new()))
        })
    }
}

fn qualifies(entry: &Entry, key: &str, value: &str) -> bool {
    match key {
        "status" => entry.status.name().starts_with(value),
        "verdict" => entry.report.verdict().name().starts_with(value),
        "client" => {
            value.is_empty()
                || entry
                    .installation
                    .clients
                    .iter()
                    .any(|client| client.starts_with(value))
        }
        "rule" => entry.report.open_findings().any(|finding| {
            finding.rule.starts_with(value)
                || finding
                    .family
                    .as_ref()
                    .is_some_and(|family| family.starts_with(value))
        }),
        _ => {
            let floor = Severity::value_variants()
                .iter()
                .find(|severity| severity.name().starts_with(value));
            value.is_empty() || floor.is_some_and(|floor| entry.report.worst() >= Some(*floor))
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Name,
    Risk,
    Status,
    Recent,
    Cost,
}

impl Order {
    pub fn next(self) -> Order {
        match self {
            Order::Name => Order::Risk,
            Order::Risk => Order::Status,
            Order::Status => Order::Recent,
            Order::Recent => Order::Cost,
            Order::Cost => Order::Name,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Order::Name => "name",
            Order::Risk => "risk",
            Order::Status => "status",
            Order::Recent => "last change",
            Order::Cost => "token cost",
        }
    }

    /// Lower comes first; ties are for the caller to break by name.
    pub fn key(self, rank: &Rank) -> Reverse<(i64, Option<Severity>)> {
        Reverse(match self {
            Order::Name => (0, None),
            Order::Risk => (rank.risk, rank.worst),
            Order::Status => (-(rank.status as i64), None),
            Order::Recent => (rank.modified, None),
            Order::Cost => (rank.tokens, None),
        })
    }
}

/// All that an entry is sorted by, gathered beforehand so that a key press only compares numbers.
#[derive(Debug, Clone)]
pub struct Rank {
    /// The entry's index in its listing.
    pub index: usize,
    /// The position of its heading among the headings.
    pub group: usize,
    risk: i64,
    worst: Option<Severity>,
    status: Status,
    modified: i64,
    tokens: i64,
}

/// The scope and folder that an entry is listed under. MCP configs have a heading of their own.
pub fn group_of(entry: &Entry) -> Option<(Scope, &Path)> {
    (entry.status != Status::Config)
        .then(|| (entry.installation.scope, entry.installation.group.as_path()))
}

/// The sort keys of all the entries, ordered by name.
pub fn ranks(entries: &[Entry]) -> Vec<Rank> {
    let mut groups: Vec<_> = entries.iter().filter_map(group_of).collect();
    groups.dedup();
    groups.sort();
    let rank = |(index, entry): (usize, &Entry)| Rank {
        index,
        group: group_of(entry).map_or(groups.len(), |own| {
            groups.partition_point(|group| *group < own)
        }),
        risk: entry.report.risk() as i64,
        worst: entry.report.worst(),
        status: entry.status,
        modified: entry.summary.modified,
        tokens: entry.summary.cost.catalog_tokens as i64,
    };
    let mut ranks: Vec<Rank> = entries.iter().enumerate().map(rank).collect();
    ranks.sort_by_cached_key(|rank| entries[rank.index].name().to_lowercase());
    ranks
}
