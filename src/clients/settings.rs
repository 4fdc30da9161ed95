//! Reads a client's own settings and records.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::item::data;
use crate::snapshot::MAX_SCANNED_BYTES;
use crate::sys::{fs, names};
use crate::text;

/// A key that the registry names in some of a client's files.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub files: Vec<String>,
    /// With dots between its parts.
    pub key: String,
    #[serde(default)]
    pub from_cwd: bool,
    #[serde(default)]
    pub prefixes: String,
}

impl Setting {
    pub fn value_in<'v>(&self, document: &'v Value) -> &'v Value {
        self.key.split('.').fold(document, |value, key| &value[key])
    }
}

/// Empty if the file is absent or cannot be read.
pub fn text_of(file: &Path) -> String {
    let bytes = fs::read_start(file, MAX_SCANNED_BYTES).unwrap_or_default();
    text::decode(&bytes).text.into()
}

/// Null if the file is absent or broken.
pub fn load(file: &Path) -> Value {
    data::parse(&names::file_name(file), &text_of(file)).unwrap_or_default()
}
