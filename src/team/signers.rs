//! Who may change the lock: the people whose ssh keys the base revision lists. Their signed commits
//! on a branch count as if they were in that revision's lock.

use std::collections::BTreeSet;
use std::path::Path;

use super::lock::{self, Lock};
use super::since::commit_named;
use crate::error::{Context, Result};
use crate::sys::{fs, git};
use crate::{snapshot, text};

/// In the format of ssh's `allowed_signers`.
pub const FILE: &str = "skillvet.signers";

/// Adds to `lock`, the one at `revision`, each entry that a signed commit has changed since. Returns
/// what the working tree changes without a signature.
pub fn add_signed_changes(lock: &mut Lock, folder: &Path, revision: &str) -> Result<Vec<String>> {
    let base = commit_named(folder, revision)?;
    let here = fs::read_start(&folder.join(FILE), snapshot::MAX_SCANNED_BYTES).ok();
    let Some(signers) = git::read_file(folder, &base, FILE) else {
        // Nobody can sign for the first list, or an author could name themselves.
        return Ok(Vec::from_iter(here.map(|_| FILE.into())));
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
    let keys_at =
        |commit: &str| lines_of(&git::read_file(folder, commit, FILE).unwrap_or_default());
    let mut expected = lines_of(&signers);
    for commit in signed(FILE)? {
        let (before, after) = (keys_at(&format!("{commit}^")), keys_at(&commit));
        expected = &(&expected - &(&before - &after)) | &(&after - &before);
    }
    unsigned.extend((expected != lines_of(&here.unwrap_or_default())).then(|| FILE.into()));
    Ok(unsigned)
}

fn lines_of(bytes: &[u8]) -> BTreeSet<String> {
    text::decode(bytes).text.lines().map(String::from).collect()
}

fn differing_keys(one: &Lock, other: &Lock) -> Vec<String> {
    let keys: BTreeSet<&String> = one.items.keys().chain(other.items.keys()).collect();
    keys.into_iter()
        .filter(|key| one.items.get(*key) != other.items.get(*key))
        .cloned()
        .collect()
}
