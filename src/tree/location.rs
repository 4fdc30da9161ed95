//! Where a skill is. These types are stored, so a field may be added but never renamed.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::sys::fs;
use crate::sys::names::lossless;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    /// The skill's folder, with links resolved.
    #[serde(with = "lossless")]
    pub path: PathBuf,
    /// The path by which its root reaches it, with links unresolved.
    #[serde(with = "lossless")]
    pub route: PathBuf,
    #[serde(with = "lossless")]
    pub root: PathBuf,
    /// The symbolic links that lead straight to it.
    pub links: Vec<Link>,
}

impl Location {
    /// Where a skill would be if it were put at `route`, in `root`.
    pub fn new(root: PathBuf, route: PathBuf) -> Location {
        Location {
            path: fs::real_path(&route),
            route,
            root,
            links: Vec::new(),
        }
    }

    /// Every path at which the skill can be found.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.path, &self.route]
            .into_iter()
            .chain(self.links.iter().map(|link| &link.path))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    #[serde(with = "lossless")]
    pub path: PathBuf,
    #[serde(with = "lossless")]
    pub target: PathBuf,
}
