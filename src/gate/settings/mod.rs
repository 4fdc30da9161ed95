//! Reads and edits a client's settings files, in JSON, TOML or YAML.

mod document;
mod format;
#[cfg(test)]
mod fuzz;
mod json;
mod toml;
mod yaml;

use std::io::ErrorKind;
use std::path::Path;

use serde_json::Value;

use crate::error::{Context, Result};
use crate::sys::fs;
pub use document::{Document, is_json};
pub use format::{Step, value_at};

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::open_regular(path).and_then(std::io::read_to_string) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).context("read", path),
    }
}

/// Null if the file is absent or broken.
pub fn load(file: &Path) -> Value {
    let text = read(file).ok().flatten().unwrap_or_default();
    Document::parse(file, text).map_or(Value::Null, |document| document.value().clone())
}

pub fn list_has(list: &Value, item: &str) -> bool {
    list.as_array().into_iter().flatten().any(|one| one == item)
}
