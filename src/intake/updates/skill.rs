//! One skill's update: what upstream has now, and which of its versions is installed.

use std::sync::Arc;

use super::{Fate, Found, Updater, failed, folder_hash};
use crate::catalog::Entry;
use crate::intake::proposals::Draft;
use crate::intake::{Candidate, Wanted, git};
use crate::item::origin::{Origin, Recorder};
use crate::item::{MAIN_FILE, is_main_file};
use crate::snapshot::{self, Digest, Snapshot};
use crate::sys::fetch::Change;

/// How many of the folder's earlier versions are tried as the installed one.
const MAX_VERSIONS: usize = 100;
const GIT_ID_DIGITS: usize = 40;

/// A version upstream: as its installer would copy it, and under the name that it would record.
struct Version {
    candidate: Candidate,
    recorded_as: String,
}

impl Updater<'_> {
    pub(super) fn skill(&self, entry: &Entry, origin: &Origin) -> Found {
        let origin = &Origin {
            path: self.folder_of(entry, origin)?,
            ..origin.clone()
        };
        let newest = self.version(&self.fetched.commit, origin)?;
        let live = self
            .workspace
            .snapshot_of(entry)
            .map_err(failed)?
            .without(&entry.state)
            .without_link_targets();
        let known = self.known_versions(entry, &live);
        if live.digest() == newest.candidate.snapshot.digest() {
            return Ok(Vec::new());
        }
        let changes = self.fetched.changes(&origin.path, None, MAX_VERSIONS);
        let found = self.installed_version(origin, &changes, &known);
        let newer = found
            .as_ref()
            .map_or(&changes[..changes.len().min(1)], |(index, _)| {
                &changes[..*index]
            });
        let base = match found {
            Some((0, _)) => return Ok(Vec::new()),
            Some((_, base)) => base,
            // The first version that was trusted is the nearest thing to what was installed.
            None => self.first_trusted(entry).unwrap_or(live),
        };
        let mut draft = Draft::of(
            entry.location().clone(),
            newest.candidate,
            &self.proposer(origin, newer),
        );
        if self.was_rejected(&draft) {
            return Err((Fate::Rejected, String::new()));
        }
        if base.digest() == draft.proposal.digest {
            return Ok(Vec::new());
        }
        (draft.proposal.base, draft.proposal.is_update) = (Some(base.digest()), true);
        draft.base = Some(base);
        draft.proposal.origin = Some(Arc::new(Origin {
            is_claim: false,
            commit: Some(self.fetched.commit.clone()),
            installed: Some(newest.recorded_as),
            path: entry
                .origin
                .as_ref()
                .map_or(origin.path.clone(), |recorded| recorded.path.clone()),
            ..origin.clone()
        }));
        Ok(vec![draft])
    }

    /// The skill's folder upstream. A record may name only the package that has it.
    fn folder_of(&self, entry: &Entry, origin: &Origin) -> Result<String, (Fate, String)> {
        let (repository, commit) = (self.fetched.path(), &self.fetched.commit);
        let main_file = snapshot::join(&origin.path, MAIN_FILE);
        if crate::sys::git::has_path(repository, commit, &main_file) {
            return Ok(origin.path.clone());
        }
        let files = crate::sys::git::list_tree(repository, commit).map_err(failed)?;
        let skills = files
            .iter()
            .filter(|file| is_main_file(snapshot::base_name(&file.path)));
        let mut folders = skills.map(|file| snapshot::parent(&file.path));
        let is_below =
            |folder: &str| origin.path.is_empty() || snapshot::is_within(folder, &origin.path);
        let is_namesake =
            |folder: &&str| snapshot::base_name(folder) == entry.location().file_name();
        if let Some(folder) = folders
            .clone()
            .find(|folder| *folder == origin.path || (is_below(folder) && is_namesake(folder)))
        {
            return Ok(folder.into());
        }
        let renamed = self
            .fetched
            .renamed(&main_file)
            .map(|file| snapshot::parent(&file).to_owned());
        Err(
            match renamed.or(folders.find(is_namesake).map(String::from)) {
                Some(folder) => {
                    let source = format!(
                        "{}#{}:{folder}",
                        origin.url,
                        origin.revision.as_deref().unwrap_or_default()
                    );
                    (
                        Fate::Renamed,
                        format!(
                            "upstream renamed it to {folder}; `skillvet propose {}` fetches that",
                            shell_words::quote(&source)
                        ),
                    )
                }
                None => (
                    Fate::Removed,
                    "upstream removed it; your copy stays until you reject it".into(),
                ),
            },
        )
    }

    fn version(&self, commit: &str, origin: &Origin) -> Result<Version, (Fate, String)> {
        let found = git::read(self.fetched, commit, origin, Wanted::Skills).map_err(failed)?;
        let own = found
            .into_iter()
            .find(|candidate| candidate.folder.is_empty());
        let mut candidate = own.ok_or_else(|| failed("its folder upstream is no skill"))?;
        let recorded_as = match origin
            .installed
            .as_ref()
            .is_some_and(|id| id.len() == GIT_ID_DIGITS)
        {
            true => self.fetched.tree_id(commit, &origin.path),
            false => folder_hash::of(&candidate.snapshot),
        };
        if origin.recorder == Recorder::NpxSkills {
            candidate.snapshot = folder_hash::as_copied(&candidate.snapshot);
        }
        Ok(Version {
            candidate,
            recorded_as,
        })
    }

    fn known_versions(&self, entry: &Entry, live: &Snapshot) -> Vec<Digest> {
        let trusted = &self.ledger.lineage(&entry.identity.lineage).trusted;

        trusted
            .iter()
            .map(|(digest, _)| *digest)
            .chain([live.digest()])
            .collect()
    }

    fn first_trusted(&self, entry: &Entry) -> Option<Snapshot> {
        let (first, _) = self
            .ledger
            .lineage(&entry.identity.lineage)
            .trusted
            .first()?;
        Some(
            self.workspace
                .store
                .snapshot(*first)
                .ok()?
                .without_link_targets(),
        )
    }

    /// The newest version upstream that a record names or that the user has had, with its index.
    fn installed_version(
        &self,
        origin: &Origin,
        changes: &[Change],
        known: &[Digest],
    ) -> Option<(usize, Snapshot)> {
        let commits = [&origin.commit, &origin.installed]
            .into_iter()
            .flatten()
            .filter(|id| {
                id.len() == GIT_ID_DIGITS && id.chars().all(|digit| digit.is_ascii_hexdigit())
            });
        let trees: Vec<String> = commits
            .map(|commit| self.fetched.tree_id(commit, &origin.path))
            .filter(|id| !id.is_empty())
            .collect();
        changes.iter().enumerate().find_map(|(index, change)| {
            let Version {
                candidate,
                recorded_as,
            } = self.version(&change.commit, origin).ok()?;
            let digest = candidate.snapshot.digest();
            let is_recorded = origin.installed.as_ref() == Some(&recorded_as)
                || (!trees.is_empty()
                    && trees.contains(&self.fetched.tree_id(&change.commit, &origin.path)));
            let is_installed =
                (is_recorded || known.contains(&digest)) && self.ledger.rejection(digest).is_none();
            is_installed.then_some((index, candidate.snapshot))
        })
    }
}
