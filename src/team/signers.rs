//! Who may change the lock: the people whose ssh keys the base revision lists. Their signed commits
//! on a branch count as if they were in that revision's lock.

use std::collections::BTreeSet;
use std::path::Path;

use super::lock::{self, Lock};
use super::since::commit_named;
use crate::error::{Context, Result};
use crate::sys::git;
use crate::{snapshot, text};

/// In the format of ssh's `allowed_signers`.
pub const FILE: &str = "skillvet.signers";

/// Adds to `lock`, the one at `revision`, each entry that a signed commit has changed since. Returns
/// what the working tree changes without a signature, or `None` if the revision names no signers.
pub fn add_signed_changes(
    lock: &mut Lock,
    folder: &Path,
    revision: &str,
) -> Result<Option<Vec<String>>> {
    let base = commit_named(folder, revision)?;
    let Some(signers) = git::read_file(folder, &base, FILE) else {
        return Ok(None);
    };
    let signed = |file| {
        git::signed_changes(folder, &base, file, &signers).context("check signatures in", folder)
    };
    let lock_at = |commit: &str| match git::read_file(folder, commit, lock::FILE) {
        Some(bytes) => Lock::parse_mending(&bytes).map(|(lock, _)| lock),
        None => Ok(Lock::default()),
    };
    for commit in signed(lock::FILE)? {
        // A signer vouches for what their commit changed, and not for what others wrote before it.
        let (before, after) = (lock_at(&format!("{commit}^"))?, lock_at(&commit)?);
        for key in differing_keys(&before, &after) {
            match after.items.get(&key) {
                Some(locked) => lock.items.insert(key, locked.clone()),
                None => lock.items.remove(&key),
            };
        }
    }
    // Once merged, an unsigned entry would approve a skill that a later pull request brings.
    let mut unsigned = differing_keys(lock, &Lock::read(folder)?.unwrap_or_default());
    let last_signed = signed(FILE)?
        .pop()
        .map(|commit| git::read_file(folder, &commit, FILE).unwrap_or_default());
    let here = crate::sys::fs::read_start(&folder.join(FILE), snapshot::MAX_SCANNED_BYTES)
        .unwrap_or_default();
    let [expected, here] =
        [&last_signed.unwrap_or(signers), &here].map(|bytes| text::decode(bytes).text.into_owned());
    unsigned.extend((!expected.lines().eq(here.lines())).then(|| FILE.into()));
    Ok(Some(unsigned))
}

fn differing_keys(one: &Lock, other: &Lock) -> Vec<String> {
    let keys: BTreeSet<&String> = one.items.keys().chain(other.items.keys()).collect();
    keys.into_iter()
        .filter(|key| one.items.get(*key) != other.items.get(*key))
        .cloned()
        .collect()
}
