//! The headings of a long queue: alarms first, and then each source.

use std::collections::HashMap;
use std::path::PathBuf;

use crate::catalog::Entry;
use crate::clients::Scope;

use crate::review::queue::is_parked;
use crate::sys::Env;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Section {
    Alarms,
    Root(PathBuf),
    Plugins,
    /// With whether that is only a claim.
    Repository(String, bool),
    Proposer(String),
    Parked,
}

impl Section {
    fn of(entry: &Entry) -> Section {
        match entry.items()[0]
            .proposed
            .as_ref()
            .map(|open| &open.proposal)
        {
            _ if is_parked(entry) => Section::Parked,
            _ if entry.is_dangerous() => Section::Alarms,
            Some(proposal) if proposal.origin.is_none() => Section::Proposer(proposal.by.clone()),
            _ if let Some(origin) = &entry.origin => {
                Section::Repository(origin.repository(), origin.is_claim)
            }
            _ if entry.installation.scope == Scope::Plugin => Section::Plugins,
            _ => Section::Root(entry.location().root.clone()),
        }
    }

    pub fn name(&self, env: &Env) -> String {
        match self {
            Section::Alarms => "With a high finding".into(),
            Section::Root(root) => env.shorten(root),
            Section::Plugins => "Plugins".into(),
            Section::Repository(name, false) => name.clone(),
            Section::Repository(name, true) => format!("{name} (claimed)"),
            Section::Proposer(name) => format!("Proposed by {name}"),
            Section::Parked => "Nothing to decide now".into(),
        }
    }
}

/// Each section comes where its first item did, and its items keep their order.
pub fn split<'e>(items: impl Iterator<Item = (usize, &'e Entry)>) -> Vec<(Section, Vec<usize>)> {
    let (mut sections, mut positions) = (Vec::new(), HashMap::new());
    for (index, entry) in items {
        let position = *positions
            .entry(Section::of(entry))
            .or_insert_with_key(|section| {
                sections.push((section.clone(), Vec::new()));
                sections.len() - 1
            });
        sections[position].1.push(index);
    }
    sections
}
