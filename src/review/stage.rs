//! Builds a skill's next folder out of every client's sight, and works out the renames that
//! will make it live.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::obstacles;
use super::plan::{Content, Write};
use crate::catalog::Workspace;
use crate::catalog::discover::STAGE_PREFIX;
use crate::clients;
use crate::error::{Code, Doing, Result};
use crate::snapshot::{self, Keep, Links};
use crate::store::records::{Ends, Move, Stage};
use crate::sys::{fs, names, platform};

/// A place beside the outermost root around `folder`, on the same filesystem so that a rename is atomic.
pub fn choose(workspace: &Workspace, folder: &Path) -> Result<Stage> {
    let existing = folder
        .ancestors()
        .find(|path| path.exists())
        .unwrap_or(folder);
    let roots = || workspace.roots.iter().chain(&workspace.known_roots);
    let is_root =
        |path: &&Path| clients::is_root_by_name(path) || roots().any(|root| root.real == *path);
    let is_loaded = |path: &Path| {
        roots().any(|root| !root.clients.is_empty() && root.holds(path))
            || !clients::loading_by_name(path).is_empty()
    };
    let mut beside: Vec<&Path> = [folder]
        .into_iter()
        .chain(folder.ancestors().filter(is_root))
        .filter_map(|root| root.ancestors().skip(1).find(|above| above.exists()))
        .collect();
    beside.reverse();
    let is_usable = |path: &&Path| {
        fs::is_writable(path) && fs::same_filesystem(path, existing) && !is_loaded(path)
    };
    let parent = beside.into_iter().chain([workspace.env.data_dir.as_path()]).find(is_usable).ok_or_else(|| {
        Code::Refused.because(format!("there is no writable folder beside the root of {}, on its filesystem, to prepare the change in; make the root's parent writable", folder.display()))
    })?;
    let name = format!(
        "{}-{}",
        jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%9f"),
        std::process::id()
    );
    Ok(Stage {
        folder: parent.join(format!("{STAGE_PREFIX}{name}")),
        name,
    })
}

pub fn fill(
    workspace: &Workspace,
    stage: &Stage,
    folder: &Path,
    write: &Write,
) -> Result<Vec<Move>> {
    fs::create_private_folder(&stage.folder).doing("create", &stage.folder)?;
    let (new, old) = (stage.folder.join("new"), stage.folder.join("old"));
    let swap = |staged: &Path| Ends {
        live: folder.into(),
        staged: staged.into(),
    };
    let model = match &write.content {
        Content::Unchanged => return Ok(Vec::new()),
        Content::Removed => return Ok(vec![Move::Out(swap(&old))]),
        Content::Version(digest, model) => {
            workspace
                .store
                .snapshot(*digest, Keep::All)?
                .without(&write.state)
                .write_to(&new, Some(model))?;
            model
        }
        Content::Kept(kept) => {
            fs::copy_tree(kept, &new).doing("copy", kept)?;
            folder
        }
    };
    let stays = folder.exists() && obstacles::stays_in_place(workspace, folder);
    carry_over(model, &new, write, stays).doing("carry over files from", model)?;
    clear_bytecode(&new).doing("clear bytecode in", &new)?;
    if stays {
        return moves_in_place(folder, &new, &old).doing("compare", folder);
    }
    let parent = folder.parent().unwrap_or(folder);
    std::fs::create_dir_all(parent).doing("create", parent)?;
    Ok(folder
        .exists()
        .then(|| Move::Out(swap(&old)))
        .into_iter()
        .chain([Move::In(swap(&new))])
        .collect())
}

/// Copies what a snapshot leaves out and a decision must not cost: repositories, state and
/// empty folders.
fn carry_over(model: &Path, new: &Path, write: &Write, stays: bool) -> std::io::Result<()> {
    let Some(live) = model
        .is_dir()
        .then(|| snapshot::read(model, Links::NeverFollow, Keep::Scannable))
    else {
        return Ok(());
    };
    // The new folder's links are the proposer's, and must not redirect a copy.
    let inside = |top: &Path, path: &str| {
        Some(top.join(names::to_path(path))).filter(|full| fs::real_location(full) == *full)
    };
    let has_parent = |path: &&String| {
        inside(new, path).is_some_and(|target| target.parent().is_some_and(Path::is_dir))
    };
    let by_products = live
        .surroundings
        .by_products
        .iter()
        .filter(|path| !(stays && *path == ".git"))
        .filter(has_parent);
    for path in by_products.chain(&write.state) {
        let Some((source, target)) = inside(model, path)
            .filter(|source| fs::is_present(source))
            .zip(inside(new, path))
        else {
            continue;
        };
        fs::remove_tree(&target)?;
        std::fs::create_dir_all(target.parent().unwrap_or(new))?;
        fs::copy_tree(&source, &target)?;
    }
    write
        .discard
        .iter()
        .filter_map(|path| inside(new, path))
        .try_for_each(|target| fs::remove_tree(&target))?;
    if let Content::Version(..) = write.content {
        let empty = live
            .surroundings
            .empty_folders
            .iter()
            .filter(has_parent)
            .filter_map(|path| inside(new, path));
        empty
            .filter(|target| !fs::is_present(target))
            .try_for_each(std::fs::create_dir)?;
        std::fs::set_permissions(new, platform::folder_permissions_like(&model.metadata()?))?;
    }
    Ok(())
}

/// Bytecode can run in place of its source, and is not in the digest.
fn clear_bytecode(folder: &Path) -> std::io::Result<()> {
    let staged = snapshot::read(folder, Links::NeverFollow, Keep::Scannable);
    for path in staged
        .surroundings
        .by_products
        .iter()
        .filter(|path| path.ends_with(".pyc"))
    {
        std::fs::remove_file(folder.join(names::to_path(path)))?;
        // This succeeds only for the last file in the folder.
        let _ = std::fs::remove_dir(folder.join(names::to_path(snapshot::parent(path))));
    }
    Ok(())
}

/// Swaps only the top-level entries that differ. The staged copies of the others go straight to
/// `old`, which so ends up whole.
fn moves_in_place(folder: &Path, new: &Path, old: &Path) -> std::io::Result<Vec<Move>> {
    std::fs::create_dir(old)?;
    let listed = folder
        .read_dir()?
        .chain(new.read_dir()?)
        .map(|entry| Ok(entry?.file_name()));
    let mut moves = Vec::new();
    for name in listed
        .collect::<std::io::Result<BTreeSet<OsString>>>()?
        .into_iter()
        .filter(|name| name != ".git")
    {
        let [live, incoming, outgoing]: [PathBuf; 3] =
            [folder, new, old].map(|top| top.join(&name));
        if fs::same_tree(&live, &incoming) {
            fs::rename_new(&incoming, &outgoing)?;
            continue;
        }
        moves.extend(fs::is_present(&live).then(|| {
            Move::Out(Ends {
                live: live.clone(),
                staged: outgoing,
            })
        }));
        moves.extend(fs::is_present(&incoming).then_some(Move::In(Ends {
            live,
            staged: incoming,
        })));
    }
    Ok(moves)
}
