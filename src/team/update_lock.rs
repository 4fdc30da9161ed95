//! `skillvet lock`: updates the lock with what this user trusts, keeping what colleagues put there.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::clone_differences::CloneDifferences;
use super::covered::Covered;
use super::lock::{
    self, Acceptance, Approval, Fingerprint, Links, Lock, Locked, is_in_current_roots,
};
use crate::catalog::{Entry, Status, Workspace};
use crate::error::{Code, Context, Result};
use crate::snapshot::{Digest, Hash, Snapshot};
use crate::store::Ledger;
use crate::store::records::{Effect, Level};
use crate::sys::git::{self, Checkout};
use crate::sys::{fs, names};
use crate::text::human;

const ATTRIBUTES_FILE: &str = ".gitattributes";
/// Without this, two skills added next to each other in the lock would conflict in a merge.
const MERGE_ATTRIBUTE: &str = "/skillvet.lock merge=union";

#[derive(Debug, Default)]
pub struct Update {
    folder: PathBuf,
    pub lock: Lock,
    /// Each key, and whether it was "added", "updated" or "removed".
    pub changes: Vec<(String, &'static str)>,
    /// Each skill's path, and why.
    pub left_out: Vec<(String, &'static str)>,
    /// Each key, and why its entry will not fit a colleague's clone.
    pub warnings: Vec<(String, String)>,
    pub adds_attribute: bool,
}

/// `entries` are the skills in the workspace's roots, missing ones too. Locked skills elsewhere are
/// kept.
pub fn plan(
    workspace: &Workspace,
    ledger: &Ledger,
    before: &Lock,
    entries: &[Entry],
) -> Result<Update> {
    let folder = fs::real_path(&workspace.env.cwd);
    let mut planner = Planner {
        workspace,
        ledger,
        folder: &folder,
        links: Links::for_current_roots(workspace, &folder),
        git: CloneDifferences::below(&folder),
        covered: Covered::for_lock_in(&folder),
        update: Update {
            lock: before.clone().covering_all_kinds(),
            folder: folder.clone(),
            ..Update::default()
        },
    };
    let mut listed = HashSet::new();
    for entry in entries
        .iter()
        .filter(|entry| entry.status != Status::Unavailable)
    {
        let Some(key) = lock::key_of(entry, &folder) else {
            let path = workspace.env.shorten(entry.path());
            planner.leave_out(&path, "it is outside this folder");
            continue;
        };
        planner.add_entry(entry, &key)?;
        listed.insert(key);
    }
    for key in before.items.keys().filter(|key| !listed.contains(*key)) {
        planner.handle_unlisted(key);
    }
    let mut update = planner.update;
    update.note_changes(before);
    // If the folder is itself a skill, `.gitattributes` would change it, and there is only one
    // skill to merge.
    update.adds_attribute = !listed.contains(lock::TOP)
        && Checkout::containing(&update.folder).is_some()
        && !update.attributes()?.contains(lock::FILE);
    Ok(update)
}

struct Planner<'a> {
    workspace: &'a Workspace,
    ledger: &'a Ledger,
    folder: &'a Path,
    links: Links<'a>,
    git: CloneDifferences,
    covered: Covered,
    update: Update,
}

impl Planner<'_> {
    fn add_entry(&mut self, entry: &Entry, key: &str) -> Result<()> {
        let is_trusted = matches!(entry.status, Status::Approved | Status::Baseline);
        let trusted = entry.trusted.filter(|_| is_trusted);
        if trusted.is_none() {
            self.remove_if_rejected(key);
        }
        let path = lock::path_of(self.folder, key);
        let is_locked = self.update.lock.items.contains_key(key);
        let mut parts = entry.summary.destinations.iter().chain([&path]);
        if parts.any(|part| self.git.is_omitted(part)) {
            self.leave_out(
                key,
                "this checkout lacks all or part of it, so the lock stays as it is",
            );
        } else if !is_locked && self.git.is_ignored(&path) {
            self.leave_out(key, "git ignores it");
        } else if let Some(digest) = trusted {
            self.lock_trusted(entry, key, digest)?;
        } else if let Some(why) = self.why_untrusted(entry, key)? {
            self.leave_out(key, why);
        }
        Ok(())
    }

    fn lock_trusted(&mut self, entry: &Entry, key: &str, digest: Digest) -> Result<()> {
        let earlier = self.update.lock.items.remove(key);
        let snapshot = self.covered.snapshot(
            entry,
            key,
            &self.workspace.store.snapshot(digest)?,
            earlier.as_ref(),
        );
        let fresh = locked(self.workspace, self.ledger, entry, &snapshot, digest);
        let known = earlier.as_ref().map(|earlier| earlier.links.clone());
        let links = self.links_after(known.unwrap_or_default(), self.links.to(entry, key));
        let merged = match earlier {
            Some(earlier) if self.differs_only_by_local_crlf(entry, &earlier, &fresh) => {
                self.leave_out(
                    key,
                    "only its line endings differ, so the lock keeps its version",
                );
                earlier
            }
            earlier => keep_first_approver(fresh, earlier),
        };
        self.warn_of_ignored_files(key, &merged);
        let skills = &mut self.update.lock.items;
        skills.insert(key.into(), Locked { links, ..merged });
        Ok(())
    }

    /// A link that git ignores is not added, and one that cannot be seen from here stays.
    fn links_after(&mut self, known: BTreeSet<String>, now: BTreeSet<String>) -> BTreeSet<String> {
        let stays = |link: &&String| match (known.contains(*link), now.contains(*link)) {
            (true, true) => true,
            (true, false) => !self.is_in_scope(link),
            (false, _) => !self.git.is_ignored(&lock::path_of(self.folder, link)),
        };
        known.union(&now).filter(stays).cloned().collect()
    }

    fn is_in_scope(&mut self, key: &str) -> bool {
        is_in_current_roots(self.workspace, self.folder, key)
            && !self.git.is_omitted(&lock::path_of(self.folder, key))
    }

    /// Whether `fresh` differs from `earlier` only by CRLF endings that this checkout added.
    /// Committed CRLF reaches every clone, so it is a real change.
    fn differs_only_by_local_crlf(&self, entry: &Entry, earlier: &Locked, fresh: &Locked) -> bool {
        let pairs = || earlier.files.values().zip(&fresh.files);
        let is_same_text = earlier.files.keys().eq(fresh.files.keys())
            && pairs()
                .all(|(old, (_, new))| old.has_text_of(new) && old.executable == new.executable);
        let is_local_crlf = |(old, (path, new)): (&Fingerprint, (&String, &Fingerprint))| {
            old != new
                && new.as_lf.is_some()
                && committed_hash(&entry.file_path(path)) != new.sha256
        };
        is_same_text
            && self.ledger.rejection(earlier.digest).is_none()
            && pairs().any(is_local_crlf)
    }

    fn warn_of_ignored_files(&mut self, key: &str, locked: &Locked) {
        let skill = lock::path_of(self.folder, key);
        let is_ignored = |file: &&String| self.git.is_ignored(&lock::path_of(&skill, file));
        let inside = locked.files.keys().filter(|_| !locked.kind.is_file());
        let ignored: Vec<&String> = inside.filter(is_ignored).collect();
        if !ignored.is_empty() {
            let files = human::some_of(ignored, 3);
            let remark = format!("git ignores {files}, so `verify` will fail in a fresh clone");
            self.update.warnings.push((key.into(), remark));
        }
    }

    /// Why an untrusted skill is left out, or `None` if there is nothing to report.
    fn why_untrusted(&self, entry: &Entry, key: &str) -> Result<Option<&'static str>> {
        let locked = self.update.lock.items.get(key);
        let on_disk = self.covered.digest(self.workspace, entry, key, locked)?;
        let why = match (entry.status, locked) {
            (Status::Missing, Some(_)) => "it is missing; approve that to take it out of the lock",
            (Status::Disabled, Some(_)) => "it is disabled, so `verify` fails until you enable it",
            (Status::Missing | Status::Disabled, _) => return Ok(None),
            (_, Some(locked)) if Some(locked.digest) == on_disk => return Ok(None),
            (_, Some(_)) => "this version is not trusted, so the lock keeps the earlier one",
            (_, None) => "it is not trusted",
        };
        Ok(Some(why))
    }

    /// Handles a locked skill that was not found: it is removed, unless it lies where this run did
    /// not look.
    fn handle_unlisted(&mut self, key: &str) {
        self.remove_if_rejected(key);
        let Some(mut locked) = self.update.lock.items.remove(key) else {
            return;
        };
        if self.is_in_scope(key) {
            return;
        }
        // If this checkout omits the skill, its links dangle, but they have not been removed.
        if !self.git.is_omitted(&lock::path_of(self.folder, key)) {
            locked.links = self.links_after(locked.links, BTreeSet::new());
        }
        self.update.lock.items.insert(key.into(), locked);
    }

    fn remove_if_rejected(&mut self, key: &str) {
        let skills = &mut self.update.lock.items;
        let is_rejected = |locked: &Locked| self.ledger.rejection(locked.digest).is_some();
        if skills.get(key).is_some_and(is_rejected) {
            skills.remove(key);
        }
    }

    fn leave_out(&mut self, key: &str, why: &'static str) {
        self.update.left_out.push((key.into(), why));
    }
}

fn committed_hash(file: &Path) -> Option<Hash> {
    let file = fs::real_path(file);
    let bytes = git::read_file(file.parent()?, "HEAD", &names::file_name(&file))?;
    Some(Hash::of(&bytes))
}

impl Update {
    /// Names the user as the approver of these paths, even of bytes that the lock has already. A
    /// signed commit counts only for the entries that it changes.
    pub fn put_own_name_to(&mut self, workspace: &Workspace, paths: &[PathBuf], before: &Lock) {
        for (key, locked) in &mut self.lock.items {
            let path = fs::real_path(&lock::path_of(&self.folder, key));
            if paths.contains(&path) && self.left_out.iter().all(|(left_out, _)| left_out != key) {
                locked.trust = Approval {
                    level: Level::Approved,
                    by: workspace.env.user().into(),
                    at: human::rfc3339(crate::sys::now()),
                };
            }
        }
        self.changes.clear();
        self.note_changes(before);
    }

    fn note_changes(&mut self, before: &Lock) {
        for (key, locked) in &self.lock.items {
            match before.items.get(key) {
                None => self.changes.push((key.clone(), "added")),
                Some(earlier) if earlier != locked => self.changes.push((key.clone(), "updated")),
                Some(_) => {}
            }
        }
        let keys = before.items.keys();
        let removed = keys.filter(|key| !self.lock.items.contains_key(*key));
        self.changes
            .extend(removed.map(|key| (key.clone(), "removed")));
        self.changes.sort();
    }

    fn attributes(&self) -> Result<String> {
        let path = self.folder.join(ATTRIBUTES_FILE);
        match fs::read_start(&path, u64::MAX) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => Ok(String::new()),
            bytes => Ok(names::bytes_to_text(&bytes.context("read", &path)?)),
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
            fs::replace_file(&path, &names::to_bytes(&text)).context("write", &path)?;
        }
        Ok(())
    }
}

fn locked(
    workspace: &Workspace,
    ledger: &Ledger,
    entry: &Entry,
    snapshot: &Snapshot,
    trusted: Digest,
) -> Locked {
    let report = workspace.scan(snapshot, &entry.installation);
    let reasons = &ledger.lineage(&entry.identity.lineage).accepted;
    let accepted = report.findings.iter().filter_map(|finding| {
        let acceptance = Acceptance {
            rule: finding.rule.clone(),
            reason: reasons.get(&finding.id)?.clone(),
        };
        Some((finding.id.clone(), acceptance))
    });
    Locked {
        kind: entry.kind(),
        digest: snapshot.digest(),
        trust: approval(ledger, entry, trusted),
        links: Default::default(),
        accepted: accepted.collect(),
        files: Fingerprint::of_each(snapshot),
        can: report.capabilities.without_links(),
    }
}

/// Who first trusted this version at its present level, and when.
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
fn keep_first_approver(fresh: Locked, earlier: Option<Locked>) -> Locked {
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
