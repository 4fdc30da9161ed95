//! The client registry, read from `assets/clients.toml`, which describes each key.

use std::sync::LazyLock;

use serde::Deserialize;

use super::loading::LoadingRules;
use super::setup::Setup;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Registry {
    client: Vec<ClientEntry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClientEntry {
    pub id: String,
    pub dialect: Option<String>,
    pub(super) paths: Paths,
    loading: Option<LoadingRules>,
    pub setup: Option<Setup>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Paths {
    pub skills: Vec<String>,
    pub plugins: Vec<String>,
    pub versioned: Vec<String>,
    pub mcp: Vec<String>,
    pub installer: Option<String>,
}

pub static CLIENTS: LazyLock<Vec<ClientEntry>> = LazyLock::new(|| {
    let text = include_str!("../../assets/clients.toml");
    let mut registry: Registry = toml::from_str(text).expect("the bundled registry is valid");
    for client in &mut registry.client {
        if let Some(loader) = &mut client.loading {
            loader.id = client.id.clone();
        }
    }
    registry.client
});

/// The loading rules of each client for which they are known.
pub fn loading_rules() -> impl Iterator<Item = &'static LoadingRules> {
    CLIENTS.iter().filter_map(|client| client.loading.as_ref())
}

/// `id` must name a client that has a dialect.
pub fn setup_of(id: &str) -> &'static Setup {
    let client = CLIENTS.iter().find(|client| client.id == id);
    let setup = client.and_then(|client| client.setup.as_ref());
    setup.expect("a client with a dialect has a setup table")
}
