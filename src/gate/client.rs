//! The clients that the gate can talk to, and which of them sent a payload.

use std::sync::LazyLock;

use clap::ValueEnum;
use clap::builder::PossibleValue;
use serde_json::Value;

use super::call::arguments;
use super::dialects::{DIALECTS, Dialect};
use crate::clients::registry;

/// An entry of the registry that names a dialect.
#[derive(Clone, Copy)]
pub struct Client {
    pub id: &'static str,
    pub(super) dialect: &'static Dialect,
}

static CLIENTS: LazyLock<Vec<Client>> = LazyLock::new(|| {
    let mut clients = Vec::new();
    for entry in registry::CLIENTS.iter() {
        let (id, named) = (entry.id.as_str(), entry.dialect.as_deref());
        let dialect = DIALECTS.iter().find(|known| named == Some(known.name));
        clients.extend(dialect.map(|dialect| Client { id, dialect }));
    }
    clients.sort_by_key(|client| DIALECTS.iter().position(|known| client.speaks(known)));
    clients
});

impl ValueEnum for Client {
    fn value_variants<'a>() -> &'a [Client] {
        &CLIENTS
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.id))
    }
}

impl Client {
    fn speaks(self, dialect: &Dialect) -> bool {
        self.dialect.name == dialect.name
    }

    /// The payload outranks `named`, since clients also run hooks that were registered for others.
    pub(super) fn detect(payload: &Value, named: Option<Client>) -> Client {
        let named = named.unwrap_or(CLIENTS[0]);
        // An extension is skillvet's own code, so the name that it gives is right.
        if named.dialect.extension.is_some() {
            return named;
        }
        let is_marked =
            |dialect: &&Dialect| dialect.marker.and_then(|key| payload.get(key)).is_some();
        let has_event = |dialect: &&Dialect| {
            arguments::event(payload) == Some(dialect.event)
                && (dialect.is_known_by_event || dialect.runs_hooks_of == Some(named.dialect.name))
        };
        let marked = DIALECTS.iter().filter(is_marked);
        let dialect = (marked.max_by_key(|dialect| dialect.marker_priority))
            .or_else(|| DIALECTS.iter().find(has_event));
        let mut candidates = [&named].into_iter().chain(CLIENTS.iter());
        let sender = dialect.and_then(|dialect| candidates.find(|client| client.speaks(dialect)));
        *sender.unwrap_or(&named)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clients;
    use crate::gate::setup::{self, Request};

    #[test]
    fn every_registry_entry_is_complete_and_names_a_dialect_that_exists() {
        let top = tempfile::tempdir().unwrap();
        let env = crate::sys::Env::confined_to(top.path());
        let roots = clients::known_roots(&env, &Default::default());
        for entry in registry::CLIENTS.iter() {
            let id = entry.id.as_str();
            let namesakes = registry::CLIENTS.iter().filter(|other| other.id == id);
            assert_eq!(namesakes.count(), 1, "{id}");
            assert!(roots.iter().any(|root| root.clients.contains(&id)), "{id}");

            let client = Client::from_str(id, false).ok();
            let dialect = client.map(|client| client.dialect.name);
            assert_eq!(dialect, entry.dialect.as_deref(), "{id}");
            assert_eq!(dialect.is_some(), entry.setup.is_some(), "{id}");
            let Some(client) = client else { continue };
            // Both the hook and the server must be written, and name the client.
            let plan = setup::plan(&env, &Request::plain(client, false)).unwrap();
            let files = plan.changes.into_iter().flat_map(|change| change.after);
            let written: String = files.collect();
            let notices = entry.setup.iter().flat_map(|setup| &setup.notice_hook);
            assert_eq!(
                written.matches("--client").count(),
                2 + notices.count(),
                "{id}"
            );
        }
    }
}
