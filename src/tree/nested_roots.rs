//! Finds the clients' roots in a repository's packages, such as `packages/shop/.claude/skills`.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use super::exclusions::is_tool_folder;
use super::view::{Node, Tree};
use crate::clients;

/// The search runs at every start, so it looks at no more folders than this, the nearest first.
pub const MAX_FOLDERS: usize = 10_000;

/// The roots below `top`, and whether all of it was searched.
pub fn below(top: &Path) -> (Vec<PathBuf>, bool) {
    let (tree, mut roots) = (Tree::on_disk(), Vec::new());
    let mut pending = VecDeque::from([top.to_owned()]);
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = pending.pop_front() else {
            break;
        };
        for child in tree.children(&folder, usize::MAX).unwrap_or_default() {
            let name = child.name.to_string_lossy();
            if name.starts_with('.') {
                let named =
                    clients::project_roots_in(&child.name).map(|root| folder.join(root.path));
                roots.extend(named.filter(|root| root.is_dir()));
            } else if matches!(child.node, Node::Folder) && !is_tool_folder(&name) {
                pending.push_back(folder.join(&child.name));
            }
        }
    }
    roots.sort();
    roots.dedup();
    (roots, pending.is_empty())
}
