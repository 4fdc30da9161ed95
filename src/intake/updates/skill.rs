//! One skill's update: where it is upstream, and the proposal for what is there now.

use std::sync::Arc;

use super::{Fate, Found, HISTORY_DEPTH, Updater, failed};
use crate::catalog::Entry;
use crate::intake::proposals::Draft;
use crate::item::origin::{Origin, Recorder};
use crate::item::{MAIN_FILE, is_main_file};
use crate::snapshot;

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

        if live.digest() == newest.candidate.snapshot.digest() {
            return Ok(Vec::new());
        }
        let changes = self.fetched.changes(&origin.path, None, HISTORY_DEPTH);
        let base = self.base(entry, origin, live, &changes);
        let newer = &changes[..base.changes_since.unwrap_or(1).min(changes.len())];
        let mut draft = Draft::of(
            entry.location().clone(),
            newest.candidate,
            &self.proposer(origin, newer),
        );
        if self.was_rejected(&draft) {
            return Err((Fate::Rejected, String::new()));
        }
        if base.snapshot.digest() == draft.proposal.digest {
            return Ok(Vec::new());
        }
        let mut open = self.ledger.open_proposals();
        if let Some(other) =
            open.find(|one| one.location.path == entry.path() && (!one.is_update || one.is_edit))
        {
            return Err((
                Fate::Skipped,
                format!(
                    "an update would replace p{}, which waits; decide on that first",
                    other.id
                ),
            ));
        }
        if base.is_a_guess {
            draft.proposal.reason += " (your version is not in upstream's history, so edits of your own may be replaced)";
        }
        (draft.proposal.base, draft.proposal.is_update) = (Some(base.snapshot.digest()), true);
        draft.base = Some(base.snapshot);
        draft.proposal.origin = Some(Arc::new(Origin {
            is_claim: false,
            commit: Some(self.fetched.commit.clone()),
            installed: Some(newest.recorded_as),
            replaces: origin.installed.clone(),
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
        if origin.recorder != Recorder::Apm
            && crate::sys::git::has_path(repository, commit, &main_file)
        {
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
        let in_package = folders
            .clone()
            .find(|folder| is_below(folder) && is_namesake(folder));
        if let Some(folder) = in_package.or(folders.clone().find(|folder| *folder == origin.path)) {
            return Ok(folder.into());
        }
        let renamed = self
            .fetched
            .renamed(&main_file)
            .map(|file| snapshot::parent(&file).to_owned());
        Err(
            match renamed.or(folders.find(is_namesake).map(String::from)) {
                Some(folder) => {
                    let (url, quoted) =
                        (shell_words::quote(&origin.url), shell_words::quote(&folder));
                    let revision = origin
                        .revision
                        .iter()
                        .map(|name| format!(" --ref {}", shell_words::quote(name)));
                    let command = format!(
                        "skillvet propose {url}{} --subdir {quoted}",
                        String::from_iter(revision)
                    );
                    (
                        Fate::Renamed,
                        format!(
                            "upstream renamed it to {folder}; run `{command}`, approve that, and delete this one"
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
}
