//! Plans the step that reverses one action, for `undo` and `enable`.

use std::path::Path;
use std::sync::Arc;

use super::checks;
use crate::catalog::{Installation, Workspace};
use crate::error::{Code, Error, Result};
use crate::snapshot::{self, Snapshot};
use crate::store::records::{Action, Written};
use crate::store::{Ledger, STAGE_PREFIX};
use crate::sys::fs;
use crate::text::human;

use crate::txn::plan::{Content, KeptFiles, Plan, Step, Write};

pub const DROPPED: &str = "its files were dropped by `skillvet gc --drop-history`";

/// Works out the step that reverses one action.
pub struct Reversal<'a> {
    pub workspace: &'a Workspace,
    pub ledger: &'a Ledger,
    pub action: &'a Action,
}

impl Reversal<'_> {
    pub fn step(&self, plan: &mut Plan) -> Result<Step> {
        let mut step = self.reverse_links(plan)?;
        let (Some(written), Some(write)) = (self.action.change_of_folder(), &mut step.write) else {
            return Ok(step);
        };
        write.content = match &written.kept {
            Some(name) => self.bring_back(plan, name, written)?,
            None => self.take_out(plan, written)?,
        };
        if matches!(write.content, Content::Version(_)) {
            step.fresh = Some(Arc::default());
        }
        self.check_is_writable()?;
        Ok(step)
    }

    /// Reverses either action of a move. `arrival` is the one at the destination.
    pub fn reverse_move(&self, plan: &mut Plan, arrival: &Action) -> Result<Step> {
        let mut step = self.reverse_links(plan)?;
        let (folder, home) = (&arrival.location.path, &self.action.location.path);
        self.check_is_writable()?;
        let (Some(written), Some(write)) = (&arrival.written, &mut step.write) else {
            return Ok(step);
        };
        if home == folder {
            return Ok(step);
        }
        let [from, to] = [folder, home].map(|path| self.workspace.env.shorten(path));
        let obstacle = (!fs::holds_no_file(home))
            .then(|| format!("something else is at {to} now; move it first"))
            .or_else(|| checks::why_not_removable(self.workspace, folder))
            .or_else(|| checks::why_not_movable(folder));
        if let Some(obstacle) = obstacle {
            return Err(self.cannot(obstacle));
        }
        self.check_has_parent()?;
        plan.say(format!(
            "Moves {from} back to {to}, with all that it holds now."
        ));
        (plan.warnings).extend(checks::checkout_warning(
            self.workspace,
            &arrival.location,
            None,
        ));
        write.from = Some(folder.clone());
        if let Some((name, before)) = written.kept.as_ref().zip(self.action.before) {
            write.content = Content::Reverted(before, self.find_kept_folder(name, written)?);
        }
        Ok(step)
    }

    /// The step with its links reversed, and the folder left alone.
    fn reverse_links(&self, plan: &mut Plan) -> Result<Step> {
        let (action, workspace) = (self.action, self.workspace);
        let (identity, location) = (action.identity.clone(), action.location.clone());
        let step = Step::recording(Action {
            before: action.after,
            after: action.after,
            ..Action::new(&action.name, identity, location, Vec::new())
        });
        let Some(written) = &action.written else {
            return Ok(step);
        };
        let mut link = written.unlinked.clone();
        link.retain(|link| fs::read_link(&link.path).ok().as_ref() != Some(&link.target));
        if let Some(taken) = link.iter().find(|link| fs::is_present(&link.path)) {
            let shown = workspace.env.shorten(&taken.path);
            return Err(self.cannot(format!("something else is at {shown} now; move it first")));
        }
        if !link.is_empty() {
            plan.say(format!("Makes {} again.", human::count(link.len(), "link")));
        }
        let mut unlink = written.linked.clone();
        unlink.retain(|link| fs::is_present(&link.path));
        let state = self.state_paths().to_vec();
        Ok(step.on_disk_now(workspace, &state).writing(Write {
            link,
            unlink,
            state,
            ..Write::default()
        }))
    }

    fn bring_back(&self, plan: &mut Plan, name: &str, written: &Written) -> Result<Content> {
        let (action, workspace) = (self.action, self.workspace);
        let kept = self.find_kept_folder(name, written)?;
        self.check_has_parent()?;
        let shown = workspace.env.shorten(&action.location.path);
        plan.say(format!(
            "Puts {shown} back as it was before, so agents load that version again."
        ));
        let stored = |digest| workspace.store.snapshot(digest).ok();
        let version = action.before.and_then(stored);
        let warning = checks::checkout_warning(workspace, &action.location, version.as_ref());
        plan.warnings.extend(warning);
        Ok(match action.before.filter(|_| action.after.is_some()) {
            Some(before) => Content::Reverted(before, kept),
            None => Content::Returned(kept),
        })
    }

    fn take_out(&self, plan: &mut Plan, written: &Written) -> Result<Content> {
        let (workspace, folder) = (self.workspace, &self.action.location.path);
        let shown = workspace.env.shorten(folder);
        (plan.warnings).extend(checks::checkout_warning(
            workspace,
            &self.action.location,
            None,
        ));
        let live = workspace
            .read_if_present(&self.action.location)
            .unwrap_or_default();
        let mut by_products = live.disk.by_products.iter();
        let has_later_work = self.state_paths().iter().any(|path| live.has(path))
            || by_products.any(|path| snapshot::base_name(path) == ".git");
        if written.returned.is_none() && has_later_work {
            plan.say(format!(
                "Takes the skill's files out of {shown}, and keeps them. Its state and .git stay."
            ));
            return Ok(Content::Version(Snapshot::default().digest()));
        }
        if let Some(obstacle) = checks::why_not_removable(workspace, folder) {
            return Err(self.cannot(obstacle));
        }
        plan.say(format!(
            "Takes {shown} out again, as it is now. It is kept."
        ));
        Ok(Content::Removed)
    }

    fn find_kept_folder(&self, name: &str, written: &Written) -> Result<KeptFiles> {
        let (action, store) = (self.action, &self.workspace.store);
        let name = self.ledger.kept_as(name);
        let in_store = store.kept(name);
        // In store format 1, a folder that could not be moved to the store stayed where it was staged.
        let in_stage = (action.location.path.ancestors())
            .map(|above| above.join(format!("{STAGE_PREFIX}{name}/old")));
        let mut folders = [in_store.clone()].into_iter().chain(in_stage);
        if let Some(folder) = folders.find(|folder| {
            fs::is_folder(folder) || (action.location.kind.is_file() && folder.is_file())
        }) {
            return Ok(KeptFiles {
                name: name.into(),
                folder,
                is_partial: written.is_partial,
            });
        }
        let stored = action.before.filter(|before| !store.has_dropped(*before));
        Err(self.cannot(stored.map_or(DROPPED.into(), |version| {
            format!(
                "the kept folder {} is gone, but `skillvet restore {} {}` still has its files",
                self.workspace.env.shorten(&in_store),
                action.name,
                version.short()
            )
        })))
    }

    fn state_paths(&self) -> &[String] {
        &self.ledger.lineage(&self.action.identity.lineage).state
    }

    fn check_has_parent(&self) -> Result<()> {
        let folder = &self.action.location.path;
        match folder.parent().is_some_and(Path::is_dir) {
            true => Ok(()),
            false => Err(self.cannot(format!(
                "the folder above {} is not there; mount or create it first",
                self.workspace.env.shorten(folder)
            ))),
        }
    }

    fn check_is_writable(&self) -> Result<()> {
        let installation = Installation::at(self.workspace, self.action.location.clone());
        let obstacle = checks::why_not_writable(self.workspace, &installation);
        obstacle.map_or(Ok(()), |obstacle| Err(self.cannot(obstacle)))
    }

    fn cannot(&self, why: String) -> Error {
        let name = &self.action.name;
        Code::Refused.because(format!("{name} cannot be put back as it was: {why}"))
    }
}
