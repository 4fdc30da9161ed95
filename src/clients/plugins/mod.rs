//! Which plugins are installed and enabled, by each client's own records. Where those are absent or
//! unreadable, whatever is found counts as loaded.

pub mod cache;
mod claude;
mod codex;
mod copilot;
mod gemini;
mod install;
mod pi;

pub use install::{Install, Installed, Off};

use super::loading::Records;
use super::{Root, Scope, registry};
use crate::sys::Env;
use install::Reader;

pub fn installed(env: &Env, roots: &[Root]) -> Installed {
    let mut found = Installed::default();
    for root in roots.iter().filter(|root| root.scope == Scope::Plugin) {
        // The first client is the one that the folder belongs to.
        let rules = root
            .clients
            .first()
            .and_then(|client| registry::plugin_rules(client));
        let Some(rules) = rules else { continue };
        let reader = &mut Reader::new(env, root, rules, &mut found);
        match rules.records {
            Some(Records::Claude) if root.is_versioned => claude::read(reader),
            Some(Records::Codex) => codex::read(reader),
            Some(Records::Copilot) => copilot::read(reader),
            Some(Records::Gemini) => gemini::read(reader),
            Some(Records::Pi) => pi::read(reader),
            _ if root.is_versioned => cache::add_newest(reader),
            _ => {}
        }
    }
    found
}
