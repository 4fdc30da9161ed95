//! The rules that need code. Each file's `.toml` has the wording and the examples of its rules.

pub mod claims;
pub mod encoded;
pub mod files;
pub mod invisible;
pub mod language;
pub mod procedure;
pub mod references;
pub mod secrets;
pub mod spec;
pub mod structure;
pub mod typosquat;
