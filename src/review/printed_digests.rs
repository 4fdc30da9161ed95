//! Keeps a printed digest valid for `--digest` while the skill writes its state files. The digest
//! covers state too, so a fingerprint without it is cached whenever the digest is printed.

use crate::catalog::{Entry, ReviewFingerprint, Workspace};
use crate::snapshot::{Digest, Hash};
use crate::sys::names;

pub fn remember<'e>(workspace: &Workspace, entries: impl IntoIterator<Item = &'e Entry>) {
    let cache = std::cell::LazyCell::new(|| workspace.store.cache());
    for entry in entries {
        if let Some((fingerprint, digest)) = entry.summary.fingerprint.as_ref().zip(entry.digest())
        {
            let key = key(entry, digest);
            cache.put(key, key, fingerprint);
        }
    }
}

/// Whether `entry` is the version that `digest` named, ignoring state files.
pub fn still_identifies(workspace: &Workspace, digest: Digest, entry: &Entry) -> bool {
    let has_only_new_state = |now: &ReviewFingerprint| {
        let key = key(entry, digest);
        let shown = workspace.store.cache().get::<ReviewFingerprint>(key, key);
        shown.is_some_and(|shown| shown.covers(now))
    };
    entry.digest() == Some(digest)
        || entry
            .summary
            .fingerprint
            .as_deref()
            .is_some_and(has_only_new_state)
}

fn key(entry: &Entry, digest: Digest) -> Hash {
    Hash::of_parts(&[&digest.to_string(), &names::to_text(entry.path())])
}
