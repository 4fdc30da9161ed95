//! The agent gate: a hook that turns an agent's writes into proposals, its registration with each
//! client, and a check that it works.

mod client;
pub mod doctor;
mod faults;
pub mod hook;
pub mod setup;

use std::path::Path;

use crate::store::Store;
use crate::sys::{Env, fs};
use crate::tree::credentials;
pub use client::Client;

/// Whether a real path is in the project or a draft. The hook and the server run outside an agent's
/// sandbox, and must not fetch for it what it could not read itself.
pub fn is_agents_own(env: &Env, path: &Path) -> bool {
    let is_in_project = env.cwd != env.home && path.starts_with(fs::real_path(&env.project()));
    (is_in_project || path.starts_with(Store::at(&env.data_dir).drafts()))
        && !credentials::is_store(path)
}

/// The skill that teaches an agent to propose.
pub const GUIDE: &str = include_str!("../../assets/gate/propose-skill/SKILL.md");
