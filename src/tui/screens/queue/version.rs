//! One version of a queue item: everything that makes its diff what it is.

use crate::catalog::Entry;
use crate::snapshot::Digest;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    pub id: String,
    pub name: String,
    digest: Option<Digest>,
    trusted: Option<Digest>,
    is_on_disk: bool,
    /// The id of the missing item that it is a rename of.
    renames: Option<String>,
    /// What a proposal would replace, where that is not simply what it started from.
    replaces: Option<Digest>,
}

impl Version {
    pub fn of(entry: &Entry) -> Version {
        let proposed = entry.proposed.as_ref();
        Version {
            id: entry.id.clone(),
            name: entry.name().into(),
            digest: entry.digest_without_state(),
            trusted: entry.trusted,
            is_on_disk: entry.on_disk().is_some(),
            renames: entry.renamed_from().map(|old| old.id.clone()),
            replaces: proposed
                .filter(|proposed| proposed.is_merged || proposed.proposal.is_removal())
                .and_then(|proposed| proposed.on_disk),
        }
    }
}
