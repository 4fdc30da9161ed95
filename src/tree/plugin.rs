//! What is known of a plugin before its files are read.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::clients::plugins::Install;
use crate::item::marketplace;
use crate::sys::names::lossless;

/// This type is stored, so a field may be added but never renamed.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plugin {
    pub name: String,
    /// Its top folder, with links resolved.
    #[serde(with = "lossless")]
    pub path: PathBuf,
    /// The same for all its versions: its path, with `*` for a cache's version folder.
    #[serde(with = "lossless")]
    pub key: PathBuf,
    pub version: Option<String>,
    #[serde(skip)]
    pub installs: Vec<Install>,
    #[serde(skip)]
    pub entries: Vec<marketplace::Entry>,
    /// The folders of skills that each of its manifests names.
    #[serde(skip)]
    pub declared_skills: Vec<(&'static str, Vec<String>)>,
}

impl Plugin {
    /// "garden 1.4.0".
    pub fn title(&self) -> String {
        match &self.version {
            Some(version) => format!("{} {version}", self.name),
            None => self.name.clone(),
        }
    }
}
