//! Finds a project or home folder after it was renamed, so that undo, enable and crash recovery
//! still work.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Workspace;
use crate::clients;
use crate::store::records::{Action, ProjectFolder};
use crate::store::{DisabledSkill, Ledger};
use crate::sys::{fs, platform};
use crate::tree::Link;

/// A folder's earlier path and its present one, which may be the same.
#[derive(Debug, Clone)]
pub struct Rename {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Rename {
    /// Works out which folder was renamed. If the name is the same and the old parent is gone too,
    /// it was the parent.
    pub fn infer(from: &Path, to: &Path) -> Rename {
        match (from.parent(), to.parent()) {
            (Some(old), Some(new)) if from.file_name() == to.file_name() && !old.exists() => {
                Rename::infer(old, new)
            }
            _ => Rename {
                from: from.into(),
                to: to.into(),
            },
        }
    }

    pub fn apply(&self, path: &mut PathBuf) {
        if let Ok(below) = path.strip_prefix(&self.from) {
            *path = self.to.components().chain(below.components()).collect();
        }
    }

    /// The action as if it had been made after the rename.
    pub fn of_action(&self, action: &Action) -> Action {
        let mut action = action.clone();
        let location = &mut action.location;
        let mut paths = vec![&mut location.path, &mut location.route, &mut location.root];
        let mut links: Vec<&mut Link> = location.links.iter_mut().collect();
        if let Some(written) = &mut action.written {
            paths.extend(&mut written.moved_from);
            paths.extend(written.linked.iter_mut().map(|link| &mut link.path));
            links.extend(&mut written.unlinked);
        }
        for link in links {
            paths.extend([&mut link.path, &mut link.target]);
        }
        paths.into_iter().for_each(|path| self.apply(path));
        action
    }
}

/// The project or home folder that has `skill` in a root such as `.claude/skills`.
fn project_of(skill: &Path) -> Option<&Path> {
    let mut above = skill.ancestors().skip(1);
    above.find(|folder| clients::is_root_by_name(folder))?;
    let is_hidden = |folder: &Path| crate::sys::names::file_name(folder).starts_with('.');
    above.find(|folder| !is_hidden(folder))
}

fn enclosing_project(skill: &Path) -> &Path {
    project_of(skill).or(skill.parent()).unwrap_or(skill)
}

pub fn project_folder(workspace: &Workspace, skill: &Path) -> ProjectFolder {
    let path = enclosing_project(skill);
    ProjectFolder {
        id: platform::folder_id(path),
        path: path.into(),
        home: workspace.env.home.clone(),
    }
}

/// Looks for the folder that was at `old`, among the ancestors of the current roots and beside its
/// old path.
pub fn search(workspace: &Workspace, old: &Path, is_it: impl Fn(&Path) -> bool) -> Option<Rename> {
    if is_it(old) {
        return Some(Rename::infer(old, old));
    }
    let roots = workspace.roots.iter().map(|root| root.real.as_path());
    let in_view = (roots.chain([workspace.env.cwd.as_path()])).flat_map(Path::ancestors);
    let missing = old.ancestors().take_while(|folder| !folder.exists());
    let renamed = missing.last().unwrap_or(old);
    let (above, below) = (renamed.parent()?, old.strip_prefix(renamed).ok()?);
    let beside = (fs::names_in(above).unwrap_or_default().into_iter())
        .map(|name| above.join(name).join(below).components().collect());
    let mut candidates = in_view.map(PathBuf::from).chain(beside);
    let found = candidates.find(|folder| is_it(folder))?;
    Some(Rename::infer(old, &fs::real_path(&found)))
}

/// `None` if the folder is nowhere to be found.
pub fn find(workspace: &Workspace, project: &ProjectFolder) -> Option<Rename> {
    let (old, home) = (&project.path, &workspace.env.home);
    let has_id = |folder: &Path| platform::folder_id(folder) == project.id;
    let by_id = (project.id.as_ref()).and_then(|_| search(workspace, old, has_id));
    let in_place = old.is_dir().then(|| Rename::infer(old, old));
    let in_new_home = old
        .strip_prefix(&project.home)
        .ok()
        .filter(|below| !project.home.exists() && home.join(below).is_dir());
    let in_new_home = in_new_home.map(|_| Rename::infer(&project.home, home));
    by_id.or(in_place).or(in_new_home)
}

/// The action with its paths updated for any rename, or `None` if its project cannot be found.
pub fn with_current_paths(workspace: &Workspace, action: &Action) -> Option<Action> {
    let written = action.written.as_ref();
    match written.and_then(|written| written.project.as_ref()) {
        Some(project) => Some(find(workspace, project)?.of_action(action)),
        None => (enclosing_project(&action.location.path).is_dir()).then(|| action.clone()),
    }
}

/// The action as if it had been made in the project that the user is in now.
pub fn into_this_project(workspace: &Workspace, action: &Action) -> Option<Action> {
    let rename = Rename {
        from: project_of(&action.location.path)?.into(),
        to: workspace.env.project(),
    };
    Some(rename.of_action(action))
}

/// The disabled skills, by the path that each would go back to. If several share a path, the last
/// to be disabled wins.
pub fn disabled_by_path<'l>(
    workspace: &Workspace,
    ledger: &'l Ledger,
) -> BTreeMap<PathBuf, &'l DisabledSkill> {
    let by_path = |disabled: &'l DisabledSkill| {
        let current = with_current_paths(workspace, &disabled.action);
        let action = current.as_ref().unwrap_or(&disabled.action);
        (action.location.path.clone(), disabled)
    };
    ledger.disabled.iter().map(by_path).collect()
}
