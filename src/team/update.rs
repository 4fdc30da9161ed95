//! Brings a lock up to date with what this user trusts, keeping what colleagues put there.

use std::collections::HashSet;
use std::path::PathBuf;

use super::lock::{self, Acceptance, Approval, Fingerprint, Lock, Locked, is_in_view};
use crate::catalog::{Entry, Status, Workspace};
use crate::error::{Code, Doing, Result};
use crate::snapshot::{Digest, Keep};
use crate::store::Ledger;
use crate::store::records::{Effect, Level};
use crate::sys::git::Checkout;
use crate::sys::{fs, names};
use crate::text::human;

const ATTRIBUTES_FILE: &str = ".gitattributes";
/// Without it, two skills that are added at the same place in the order would conflict.
const MERGE_ATTRIBUTE: &str = "/skillvet.lock merge=union";

#[derive(Debug, Default)]
pub struct Update {
    folder: PathBuf,
    pub lock: Lock,
    /// Each key, and whether it was "added", "updated" or "removed".
    pub changes: Vec<(String, &'static str)>,
    /// Each skill's path, and why.
    pub left_out: Vec<(String, &'static str)>,
    pub adds_attribute: bool,
}

/// `entries` are those in view, missing ones too. What lies outside the view stays as it is.
pub fn plan(workspace: &Workspace, ledger: &Ledger, entries: &[Entry]) -> Result<Update> {
    let folder = fs::real_path(&workspace.env.cwd);
    let before = Lock::read(&folder)?.unwrap_or_default();
    let mut update = Update {
        lock: before.clone(),
        folder,
        ..Update::default()
    };
    let mut listed = HashSet::new();
    for entry in entries
        .iter()
        .filter(|entry| entry.status != Status::Unavailable)
    {
        let Some(key) = lock::key_of(entry, &update.folder) else {
            let path = workspace.env.shorten(entry.path());
            update.left_out.push((path, "it is outside this folder"));
            continue;
        };
        update.take_in(workspace, ledger, entry, &key)?;
        listed.insert(key);
    }
    update.lock.skills.retain(|key, locked| {
        let is_gone = !listed.contains(key) && is_in_view(workspace, &update.folder, key);
        !is_gone && (listed.contains(key) || ledger.rejection(locked.digest).is_none())
    });
    update.note_changes(&before);
    // In a skill's own folder the file would change the skill, and there is no other to merge.
    update.adds_attribute = !listed.contains(lock::TOP)
        && Checkout::containing(&update.folder).is_some()
        && !update.attributes()?.contains(lock::FILE);
    Ok(update)
}

impl Update {
    fn take_in(
        &mut self,
        workspace: &Workspace,
        ledger: &Ledger,
        entry: &Entry,
        key: &str,
    ) -> Result<()> {
        let skills = &mut self.lock.skills;
        let is_trusted = matches!(entry.status, Status::Approved | Status::Baseline);
        if let Some(digest) = entry.trusted.filter(|_| is_trusted) {
            let fresh = locked(workspace, ledger, entry, key, digest)?;
            let earlier = skills.remove(key);
            let mut links = lock::links_to(entry, &self.folder, key);
            let known = earlier.iter().flat_map(|earlier| &earlier.links);
            let unseen = known.filter(|link| !is_in_view(workspace, &self.folder, link));
            links.extend(unseen.cloned());
            let merged = Locked {
                links,
                ..with_earlier(fresh, earlier)
            };
            skills.insert(key.into(), merged);
            return Ok(());
        }
        if skills
            .get(key)
            .is_some_and(|locked| ledger.rejection(locked.digest).is_some())
        {
            skills.remove(key);
        }
        let on_disk = lock::covered_digest(workspace, entry, key)?;
        let why = match (entry.status, skills.get(key)) {
            (Status::Missing, Some(_)) => "it is missing; approve that to take it out of the lock",
            (Status::Disabled, Some(_)) => "it is disabled, so `verify` fails until you enable it",
            (Status::Missing | Status::Disabled, _) => return Ok(()),
            (_, Some(locked)) if Some(locked.digest) == on_disk => return Ok(()),
            (_, Some(_)) => "this version is not trusted, so the lock keeps the earlier one",
            (_, None) => "it is not trusted",
        };
        self.left_out.push((key.into(), why));
        Ok(())
    }

    fn note_changes(&mut self, before: &Lock) {
        for (key, locked) in &self.lock.skills {
            match before.skills.get(key) {
                None => self.changes.push((key.clone(), "added")),
                Some(earlier) if earlier != locked => self.changes.push((key.clone(), "updated")),
                Some(_) => {}
            }
        }
        let keys = before.skills.keys();
        let removed = keys.filter(|key| !self.lock.skills.contains_key(*key));
        self.changes
            .extend(removed.map(|key| (key.clone(), "removed")));
        self.changes.sort();
    }

    fn attributes(&self) -> Result<String> {
        let path = self.folder.join(ATTRIBUTES_FILE);
        match fs::read_start(&path, u64::MAX) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
            bytes => Ok(names::bytes_to_text(&bytes.doing("read", &path)?)),
        }
    }

    pub fn write(&self) -> Result<()> {
        let mut files = vec![(self.folder.join(lock::FILE), self.lock.to_toml())];
        if self.adds_attribute {
            let mut text = self.attributes()?;
            if !text.is_empty() && !text.ends_with('\n') {
                text.push('\n');
            }
            files.push((
                self.folder.join(ATTRIBUTES_FILE),
                text + MERGE_ATTRIBUTE + "\n",
            ));
        }
        // A checkout could point either name at one of the user's own files.
        if let Some((link, _)) = files.iter().find(|(path, _)| path.is_symlink()) {
            let problem = "is a link, which skillvet does not write through; remove it";
            return Err(Code::Refused.because(format!("{} {problem}", link.display())));
        }
        for (path, text) in files {
            fs::replace_file(&path, &names::to_bytes(&text)).doing("write", &path)?;
        }
        Ok(())
    }
}

fn locked(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    key: &str,
    trusted: Digest,
) -> Result<Locked> {
    let snapshot = lock::covered(key, &workspace.store.snapshot(trusted, Keep::Scannable)?);
    let report = workspace.scan(&snapshot, &entry.site);
    let reasons = &ledger.lineage(&entry.identity.lineage).accepted;
    let accepted = report.findings.iter().filter_map(|finding| {
        let acceptance = Acceptance {
            rule: finding.rule.clone(),
            reason: reasons.get(&finding.id)?.clone(),
        };
        Some((finding.id.clone(), acceptance))
    });
    Ok(Locked {
        digest: snapshot.digest(),
        trust: approval(ledger, entry, trusted),
        links: Default::default(),
        accepted: accepted.collect(),
        files: Fingerprint::of_each(&snapshot),
        can: report.capabilities,
    })
}

/// From the first decision that stands and gave these bytes the trust they have.
fn approval(ledger: &Ledger, entry: &Entry, digest: Digest) -> Approval {
    let level = match entry.status {
        Status::Approved => Level::Approved,
        _ => Level::Baseline,
    };
    let trust = Effect::Trust { digest, level };
    let decision = ledger.decisions.iter().find(|decision| {
        ledger.undone_by(decision.id).is_none()
            && (decision.actions.iter()).any(|action| action.effects.contains(&trust))
    });
    Approval {
        level,
        by: decision
            .map(|decision| decision.by.clone())
            .unwrap_or_default(),
        at: decision
            .map(|decision| human::rfc3339(decision.at))
            .unwrap_or_default(),
    }
}

/// For the same bytes the first approver stays, so that running `lock` again changes nothing.
fn with_earlier(fresh: Locked, earlier: Option<Locked>) -> Locked {
    let Some(mut earlier) = earlier.filter(|earlier| earlier.digest == fresh.digest) else {
        return fresh;
    };
    if fresh.trust.level > earlier.trust.level {
        earlier.trust = fresh.trust;
    }
    earlier.accepted.extend(fresh.accepted);
    Locked {
        trust: earlier.trust,
        accepted: earlier.accepted,
        ..fresh
    }
}
