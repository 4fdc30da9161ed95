//! The rules that no pattern can state. Their wording and examples are still in `assets/rules/`.

pub mod claims;
pub mod encoded;
pub mod files;
pub mod invisible;
pub mod procedure;
pub mod references;
pub mod secrets;
pub mod spec;
pub mod structure;
pub mod typosquat;
