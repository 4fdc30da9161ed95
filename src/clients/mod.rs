//! What is known about each agent client. The facts are data, in `assets/clients.toml`.

pub mod loading;
pub mod plugins;
pub mod registry;
mod roots;
pub mod setup;

pub use roots::{Root, Scope, known_roots, mcp_configs, own_root, path_of};
pub use roots::{is_installer, is_mcp_config_by_name, is_root_by_name, loading_by_name};

/// Assumed when no client is known, since its roots are the `.agents/skills` that most share.
pub const DEFAULT_CLIENT: &str = "codex";
