//! Proposes a plugin, to be read before a client installs it. Approving it writes nothing.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::proposals::{Draft, Proposer, is_unsafe_name};
use super::{Candidate, Source, Wanted};
use crate::catalog::Workspace;
use crate::error::{Code, Result};
use crate::sys::names;
use crate::tree::{Location, Plugin};

/// One draft for each plugin's own item, and one for each of its skills.
pub fn drafts(workspace: &Workspace, source: &Source, proposer: &Proposer) -> Result<Vec<Draft>> {
    drafts_of(
        &workspace.store.proposed_plugins(),
        source.read(Wanted::Plugins)?,
        proposer,
    )
}

/// `root` is a folder in the store. A later proposal for the same name there replaces an earlier one.
pub(super) fn drafts_of(
    root: &std::path::Path,
    candidates: Vec<Candidate>,
    proposer: &Proposer,
) -> Result<Vec<Draft>> {
    let (mut drafts, mut taken) = (Vec::new(), BTreeSet::new());
    for mut candidate in candidates {
        let found = &candidate.location;
        let Some((plugin, inside)) = found.plugin.as_ref().zip(found.path_in_plugin()) else {
            continue;
        };
        let name = &plugin.name;
        let top = root.join(name);
        let path: std::path::PathBuf = top.join(names::to_path(&inside)).components().collect();
        let problem = match name {
            _ if is_unsafe_name(name) => {
                Some("cannot be a folder's name; use letters, digits and hyphens")
            }
            _ if !taken.insert(path.clone()) => {
                Some("is the name of two plugins there; name a subfolder")
            }
            _ => None,
        };
        if let Some(problem) = problem {
            return Err(Code::BadSource.because(format!("{name:?} {problem}")));
        }
        let plugin = Plugin {
            name: name.clone(),
            path: top.clone(),
            key: top,
            version: plugin.version.clone(),
            ..Plugin::default()
        };
        let location = Location {
            kind: found.kind,
            plugin: Some(Arc::new(plugin)),
            ..Location::new(root.into(), path)
        };
        // A plugin's skills come from where it does.
        if let Some(its_origin) = &mut candidate.origin {
            let plugins_folder = its_origin
                .path
                .strip_suffix(&inside)
                .unwrap_or(&its_origin.path);
            its_origin.path = plugins_folder.trim_end_matches('/').into();
        }
        drafts.push(Draft::of(location, candidate, proposer));
    }
    Ok(drafts)
}
