//! What a skill can do, such as the hosts that it contacts. Capabilities do not affect the verdict.

use std::collections::BTreeSet;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::text;

/// The most important first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    Unasked,
    Tools,
    Hosts,
    Secrets,
    Programs,
    Packages,
    Reads,
    Writes,
    /// Hosts that are named and not contacted.
    Links,
}

impl Capability {
    pub const ALL: [Capability; 9] = [
        Capability::Unasked,
        Capability::Tools,
        Capability::Hosts,
        Capability::Secrets,
        Capability::Programs,
        Capability::Packages,
        Capability::Reads,
        Capability::Writes,
        Capability::Links,
    ];

    /// Its key in JSON and in a lock, and its verb.
    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Capability::Unasked => ("unasked", "runs unasked"),
            Capability::Tools => ("tools", "is granted"),
            Capability::Hosts => ("hosts", "contacts"),
            Capability::Secrets => ("secrets", "reads secret"),
            Capability::Programs => ("programs", "runs"),
            Capability::Packages => ("packages", "installs"),
            Capability::Reads => ("reads", "reads"),
            Capability::Writes => ("writes", "writes"),
            Capability::Links => ("links", "links to"),
        }
    }

    pub fn key(self) -> &'static str {
        self.wording().0
    }

    pub fn verb(self) -> &'static str {
        self.wording().1
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Capabilities {
    pub unasked: Entries,
    pub tools: Entries,
    pub hosts: Entries,
    pub secrets: Entries,
    pub programs: Entries,
    pub packages: Entries,
    pub reads: Entries,
    pub writes: Entries,
    pub links: Entries,
}

/// A sorted set of strings. A `BTreeSet` would take five times the memory in a large catalog.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "BTreeSet<String>")]
pub struct Entries(Box<[String]>);

impl From<BTreeSet<String>> for Entries {
    fn from(set: BTreeSet<String>) -> Entries {
        Entries(set.into_iter().collect())
    }
}

impl Deref for Entries {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl Capabilities {
    pub fn from_fn(values: impl Fn(Capability) -> BTreeSet<String>) -> Capabilities {
        let [
            unasked,
            tools,
            hosts,
            secrets,
            programs,
            packages,
            reads,
            writes,
            links,
        ] = Capability::ALL.map(|kind| values(kind).into());
        Capabilities {
            unasked,
            tools,
            hosts,
            secrets,
            programs,
            packages,
            reads,
            writes,
            links,
        }
    }

    pub fn of(&self, kind: Capability) -> &Entries {
        match kind {
            Capability::Unasked => &self.unasked,
            Capability::Tools => &self.tools,
            Capability::Hosts => &self.hosts,
            Capability::Secrets => &self.secrets,
            Capability::Programs => &self.programs,
            Capability::Packages => &self.packages,
            Capability::Reads => &self.reads,
            Capability::Writes => &self.writes,
            Capability::Links => &self.links,
        }
    }

    /// Each kind that has entries.
    pub fn kinds(&self) -> impl Iterator<Item = (Capability, &Entries)> {
        let all = Capability::ALL
            .into_iter()
            .map(|kind| (kind, self.of(kind)));
        all.filter(|(_, entries)| !entries.is_empty())
    }

    /// One phrase for each kind, naming up to `shown` entries, and half as many of the long ones.
    pub fn phrases(&self, shown: usize) -> Vec<String> {
        let phrase = |(kind, entries): (Capability, &Entries)| {
            let shown = if kind >= Capability::Reads {
                shown.div_ceil(2)
            } else {
                shown
            };
            format!(
                "{} {}",
                kind.verb(),
                text::human::some_of(entries.iter(), shown)
            )
        };
        self.kinds().map(phrase).collect()
    }

    pub fn add(&mut self, other: &Capabilities) {
        let both = |kind| {
            self.of(kind)
                .iter()
                .chain(other.of(kind).iter())
                .cloned()
                .collect()
        };
        *self = Capabilities::from_fn(both);
    }

    /// What this has and `other` lacks.
    pub fn minus(&self, other: &Capabilities) -> Capabilities {
        Capabilities::from_fn(|kind| {
            let is_own = |entry: &&String| other.of(kind).binary_search(entry).is_err();
            self.of(kind).iter().filter(is_own).cloned().collect()
        })
    }

    /// A link does nothing, so a lock leaves it out.
    pub fn without_links(self) -> Capabilities {
        Capabilities {
            links: Entries::default(),
            ..self
        }
    }
}
