//! What git does not share between clones of one commit: ignored files, and paths left out by a
//! sparse checkout or an empty submodule.

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use crate::sys::fs;
use crate::sys::git::Checkout;

/// Says which paths git ignores or leaves out, caching git's answers for each checkout.
pub struct CloneDifferences {
    /// Only this folder's checkout and those inside it are asked.
    folder: PathBuf,
    ignored: HashMap<PathBuf, BTreeSet<PathBuf>>,
    omitted: HashMap<PathBuf, BTreeSet<PathBuf>>,
}

impl CloneDifferences {
    pub fn below(folder: &Path) -> CloneDifferences {
        CloneDifferences {
            folder: folder.into(),
            ignored: HashMap::new(),
            omitted: HashMap::new(),
        }
    }

    /// Whether git ignores `path`, or a link or folder on the way to it.
    pub fn is_ignored(&mut self, path: &Path) -> bool {
        self.checkouts_around(path).iter().any(|checkout| {
            let known = self.ignored.entry(checkout.top.clone());
            let ignored = known.or_insert_with(|| checkout.ignored_paths());
            // A repository that ignores the lock's whole folder does not share it, so its rules do
            // not count.
            !lies_in(ignored, &self.folder) && lies_in(ignored, path)
        })
    }

    /// Whether a sparse checkout or an empty submodule leaves out all or part of `path`.
    pub fn is_omitted(&mut self, path: &Path) -> bool {
        [path.to_owned(), fs::resolve(path)].iter().any(|path| {
            self.checkouts_around(path).iter().any(|checkout| {
                let known = self.omitted.entry(checkout.top.clone());
                let omitted = known.or_insert_with(|| checkout.omitted_paths());
                lies_in(omitted, path) || holds_any(path, omitted)
            })
        })
    }

    fn checkouts_around(&self, path: &Path) -> Vec<Checkout> {
        if !path.starts_with(&self.folder) {
            return Vec::new();
        }
        let inner = path.ancestors().take_while(|above| *above != self.folder);
        let own = Checkout::containing(&self.folder);
        inner.filter_map(Checkout::at).chain(own).collect()
    }
}

fn lies_in(paths: &BTreeSet<PathBuf>, path: &Path) -> bool {
    path.ancestors().any(|above| paths.contains(above))
}

fn holds_any(folder: &Path, paths: &BTreeSet<PathBuf>) -> bool {
    let mut after = paths.range::<Path, _>((Bound::Included(folder), Bound::Unbounded));
    after.next().is_some_and(|path| path.starts_with(folder))
}
