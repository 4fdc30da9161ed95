//! The agent gate: a hook that turns an agent's writes into proposals, its registration with each
//! client, and a check that it works.

mod call;
mod client;
mod dialects;
pub mod doctor;
mod extension;
mod faults;
pub mod hook;
mod registered_hook;
mod settings;
pub mod setup;

use std::path::Path;

use crate::store::Store;
use crate::sys::{Env, fs};
use crate::tree::credentials;
pub use call::MAX_PAYLOAD_BYTES;
pub use client::Client;

/// Whether a real path is in the project or a draft. The hook and the server run outside an agent's
/// sandbox, so they must not read files for it that it could not read itself.
pub fn agent_may_read(env: &Env, path: &Path) -> bool {
    let is_in_project = env.cwd != env.home && path.starts_with(fs::real_path(&env.project()));
    (is_in_project || path.starts_with(Store::at(&env.data_dir).drafts()))
        && !credentials::is_store(path)
}
