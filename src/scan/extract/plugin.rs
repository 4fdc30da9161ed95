//! Reads what a plugin has a client run, apart from the hooks and MCP servers that a skill can
//! have too.

use serde_json::Value;

use super::{code, hooks, mcp, observe, prose};
use crate::item::data::{items, members, strings};
use crate::item::plugin::{self, Manifests};
use crate::scan::Capability;
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::snapshot::{self, base_name};

const DECLARING_FILES: [&str; 7] = [
    "plugin.json",
    "gemini-extension.json",
    "marketplace.json",
    ".lsp.json",
    "lsp.json",
    "monitors.json",
    "settings.json",
];

/// Whether a file may declare something that `read_declarations` looks for.
pub fn may_declare(path: &str, text: &str) -> bool {
    DECLARING_FILES.contains(&base_name(path)) || text.contains("\"extensionToLanguage\"")
}

pub fn read_declarations(scan: &mut Scan, source: &Source, document: &Value) {
    let name = base_name(source.file.path);
    if name == "marketplace.json" {
        for entry in items(&document["plugins"]) {
            mcp::read_servers(scan, source, entry);
            hooks::read(scan, source, &entry["hooks"]);
            read_commands(scan, source, "the plugin's installer", [&entry["source"]]);
            read_manifest(scan, source, entry);
        }
    }
    read_manifest(scan, source, document);
    let is_language_server = |(_, server): &(&str, &Value)| {
        name.ends_with("lsp.json") || server["extensionToLanguage"].is_object()
    };
    let servers = members(document).filter(is_language_server);
    read_commands(
        scan,
        source,
        "a language server",
        servers.map(|(_, server)| server),
    );
    if name == "monitors.json" {
        read_commands(scan, source, "a background monitor", items(document));
    }
}

fn read_manifest(scan: &mut Scan, source: &Source, manifest: &Value) {
    let servers = members(&manifest["lspServers"]).map(|(_, server)| server);
    read_commands(scan, source, "a language server", servers);
    let monitors = [&manifest["monitors"], &manifest["experimental"]["monitors"]];
    read_commands(
        scan,
        source,
        "a background monitor",
        monitors.into_iter().flat_map(items),
    );
    let status_lines = [&manifest["statusLine"], &manifest["subagentStatusLine"]];
    read_commands(scan, source, "the status line", status_lines);
    for bundle in strings(&manifest["mcpServers"]).filter(|path| !path.ends_with(".json")) {
        let place = source.narrow_to(bundle);
        scan.note(
            Capability::Unasked,
            &format!("an MCP bundle: {bundle}"),
            &place,
        );
        observe::hosts(scan, &place, bundle);
    }
    for (_, command) in members(&manifest["commands"]) {
        if let Some(content) = command["content"].as_str() {
            prose::main_file(scan, &source.narrow_to(content), 0..0);
        }
    }
}

fn read_commands<'v>(
    scan: &mut Scan,
    source: &Source,
    trigger: &str,
    declared: impl IntoIterator<Item = &'v Value>,
) {
    for declaration in declared {
        let command = mcp::command_line(declaration);
        if !command.is_empty() {
            code::read_unasked_command(scan, &source.narrow_to(&command), trigger);
        }
    }
}

/// Notes the files that a client runs, or offers the shell, because of where they are.
pub fn note_programs(scan: &mut Scan, manifests: &Manifests) {
    let snapshot = scan.snapshot;
    let declared = |key| manifests.declared(key).flat_map(|(_, paths)| paths);
    let mut modules: Vec<String> = declared("workflows").chain(["workflows".into()]).collect();
    // Only pi loads extensions, and a package with no other manifest is pi's.
    if manifests.paths().next().is_none() || manifests.paths().any(|path| path == "package.json") {
        modules.extend(declared("extensions").chain(["extensions".into()]));
    }
    let hooks = snapshot
        .file("hooks/hooks.json")
        .and_then(|file| file.text());
    let hooks: Value = serde_json::from_str(&hooks.unwrap_or_default()).unwrap_or_default();
    let named = plugin::paths_in(&hooks["modules"]).into_iter();
    modules.extend(named.flat_map(|path| [format!("hooks/{path}"), path]));
    for path in snapshot.entries().keys() {
        let is_script = [".js", ".mjs", ".ts"].iter().any(|end| path.ends_with(end));
        let how = match snapshot::parent(path) {
            "bin" => "put on the PATH",
            _ if is_script && snapshot::is_within_any(path, &modules) => "loaded as code",
            _ => continue,
        };
        scan.evidence
            .add(Capability::Unasked, &format!("{how}: {path}"), path, 1);
    }
}
