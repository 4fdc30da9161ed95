//! Filtering and sorting the catalog.

use std::cmp::Reverse;
use std::path::Path;

use clap::ValueEnum;
use nucleo_matcher::pattern::{CaseMatching, Normalization, Pattern};
use nucleo_matcher::{Config, Matcher, Utf32Str};
use regex::{Regex, RegexBuilder};

use super::{Entry, Status};
use crate::clients::Scope;
use crate::item::ItemKind;
use crate::scan::Severity;

pub const QUALIFIERS: &str = "status: kind: severity: client: origin: verdict: rule:";

/// Fuzzy words for the name, and `key:value` qualifiers. Each value may be a prefix or a
/// comma-separated list, so the list narrows while it is being typed.
pub struct Filter {
    words: Vec<Regex>,
    fuzzy: Pattern,
    qualifiers: Vec<(Qualifier, String)>,
    matcher: Matcher,
}

impl Filter {
    pub fn new(query: &str) -> Filter {
        let (mut words, mut qualifiers) = (Vec::new(), Vec::new());
        for word in query.split_whitespace() {
            match Qualifier::parse(word) {
                Some((key, value)) => qualifiers.push((key, value.to_lowercase())),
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
        let passes = |(key, values): &(Qualifier, String)| {
            values.split(',').any(|value| key.accepts(entry, value))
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

#[derive(Clone, Copy, ValueEnum)]
enum Qualifier {
    Status,
    Kind,
    Severity,
    Client,
    Origin,
    Verdict,
    Rule,
}

impl Qualifier {
    /// Splits a word such as `status:new`.
    fn parse(word: &str) -> Option<(Qualifier, &str)> {
        let (key, value) = word.split_once(':')?;
        Some((Qualifier::from_str(key, false).ok()?, value))
    }

    fn accepts(self, entry: &Entry, value: &str) -> bool {
        let fits = |name: &str| name.starts_with(value);
        let (clients, report) = (&entry.installation.clients, &entry.report);
        match self {
            Qualifier::Status => fits(entry.status.name()),
            Qualifier::Kind => fits(entry.kind().name()),
            Qualifier::Verdict => fits(report.verdict().name()),
            Qualifier::Client => value.is_empty() || clients.iter().any(|client| fits(client)),
            Qualifier::Origin => entry
                .origin
                .as_ref()
                .is_some_and(|origin| origin.repository().to_lowercase().contains(value)),
            Qualifier::Rule => report
                .open_findings()
                .any(|finding| fits(&finding.rule) || finding.family.as_deref().is_some_and(fits)),
            Qualifier::Severity => {
                let mut severities = Severity::value_variants().iter();
                let floor = severities.find(|severity| fits(severity.name()));
                value.is_empty() || floor.is_some_and(|floor| report.worst() >= Some(*floor))
            }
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
            Order::Risk => "severity",
            Order::Status => "status",
            Order::Recent => "last change",
            Order::Cost => "token cost",
        }
    }

    /// The sort key, lowest first. The caller breaks ties by name.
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

/// The scope and folder that an entry is listed under. Configs have a heading of their own.
pub fn group_of(entry: &Entry) -> Option<(Scope, &Path)> {
    (entry.kind() != ItemKind::Config)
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
    // A plugin's own item comes before its skills.
    ranks.sort_by_cached_key(|rank| {
        let entry = &entries[rank.index];
        (
            entry.kind() != ItemKind::Plugin,
            entry.name().to_lowercase(),
        )
    });
    ranks
}
