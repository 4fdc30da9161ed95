//! The `configs` list of the JSON output, which has each file that registers MCP servers, scanned
//! whole. Their findings count through the config and plugin items, and not here.

use std::path::Path;
use std::sync::Arc;

use super::{Entry, Installation, ScanResult, Status, Summary, Workspace};
use crate::clients::{Root, Scope};
use crate::item::ItemKind;
use crate::scan;
use crate::snapshot::{self, Entries, File, Snapshot};
use crate::store::Ledger;
use crate::sys::{fs, names};
use crate::tree::Location;

fn read(path: &Path) -> Snapshot {
    let entry = match fs::read_start(path, snapshot::MAX_SCANNED_BYTES + 1) {
        Ok(bytes) => snapshot::Entry::file(File::new(bytes, false)),
        Err(cause) => snapshot::Entry {
            unread: Some(cause.kind().to_string()),
            ..snapshot::Entry::default()
        },
    };
    Snapshot::new(Entries::from([(names::file_name(path), entry)]))
}

/// A client's settings file is listed only if it registers a server, or cannot be understood.
pub fn entry(workspace: &Workspace, ledger: &Ledger, config: &Root) -> Option<Entry> {
    let name = names::file_name(&config.path);
    let snapshot = read(&config.path);
    let servers = snapshot
        .file(&name)
        .and_then(|file| scan::mcp_server_names(&name, file));
    if servers.as_ref().is_some_and(Vec::is_empty) && config.scope != Scope::Folder {
        return None;
    }
    let summary = Summary {
        name: workspace.env.shorten(&config.path),
        description: servers.map_or("This MCP config cannot be read.".into(), |servers| {
            format!("MCP servers: {}", servers.join(", "))
        }),
        digest: Some(snapshot.digest()),
        ..Summary::default()
    };
    let scanned = ScanResult {
        summary: Arc::new(summary),
        report: Arc::new(
            workspace
                .book
                .scan_config(&name, &snapshot.entries()[&name]),
        ),
    };
    let location = Location {
        path: config.path.clone(),
        route: config.path.clone(),
        kind: ItemKind::Config,
        ..Location::default()
    };
    let installation = Installation {
        origin: None,
        location,
        scope: config.scope,
        group: Default::default(),
        clients: Arc::new(config.clients.iter().copied().collect()),
        switches: Arc::default(),
        is_loaded_here: true,
        client_routes: Arc::default(),
    };
    Some(Entry::new(installation, Status::Config, scanned).with_ledger(workspace, ledger))
}
