//! What is known about each agent client. The facts are data, in `assets/clients.toml`.

mod by_name;
pub mod listing_limit;
pub mod loading;
pub mod origins;
mod paths;
pub mod plugins;
pub mod registry;
mod roots;
pub mod settings;
pub mod setup;
pub mod switches;
pub mod usage;

pub use by_name::{
    is_mcp_config_by_name, is_root_by_name, kind_by_name, loading_by_name, project_roots_in,
    reading_config_by_name,
};
pub use paths::{Scope, path_of};
pub use roots::{Root, config_files, known_roots, own_root, unreviewed_paths};

/// Assumed when no client is known, since its roots are the `.agents/skills` that most share.
pub const DEFAULT_CLIENT: &str = "codex";
