//! Reads MCP server definitions, in each client's format.

use serde_json::Value;

use super::{code, hooks, observe};
use crate::item::ItemKind;
use crate::item::config::{Server, servers};
use crate::item::data::{self, items};
use crate::scan::Capability;
use crate::scan::checks::files;
use crate::scan::patterns::{self, Passage};
use crate::scan::source::{Source, TextFile};
use crate::scan::state::Scan;
use crate::snapshot::{Entry, File};
use crate::text::{self, Decoding};

/// A finding points at a server's first line, but in a minified config only at this much of it.
const MAX_HEADING_BYTES: usize = 4096;
/// `flatten` writes a longer key path once, rather than before every value below it.
const MAX_REPEATED_PATH_BYTES: usize = 100;

/// The names of the servers in a config; `None` if it cannot be parsed.
pub fn server_names(path: &str, file: &File) -> Option<Vec<String>> {
    let document = data::parse(path, &Decoding::Editor.text(file.scannable()?)).ok()?;
    let servers = servers(path, &document).into_iter();
    Some(servers.map(|server| server.name.into()).collect())
}

pub fn standalone(scan: &mut Scan, name: &str, entry: &Entry) {
    let file = entry.file.as_ref();
    let bytes = file.and_then(File::scannable);
    let Some((file, bytes)) = file.zip(bytes.filter(|bytes| text::looks_like_text(bytes))) else {
        let cause = match file {
            None => entry.unread.as_deref().unwrap_or("it cannot be opened"),
            Some(file) if file.scannable().is_none() => "it is larger than the 16 MiB limit",
            Some(_) => "it is not text",
        };
        scan.flag_file("unread-file", name).detail(cause).add();
        return scan.count_unread(file.map_or(0, |file| file.size));
    };
    let text = scan.decoding.text(bytes);
    let is_utf8 = files::check_encoding(scan, name, bytes);
    match data::parse(name, &text) {
        Ok(document) => {
            let text_file = TextFile::new(name, &text);
            read_servers(scan, &text_file.whole(), &document);
            hooks::read(scan, &text_file.whole(), &document["hooks"]);
            scan.count_file(file.size, is_utf8);
        }
        Err(cause) => {
            scan.flag_file("unread-file", name)
                .message("The config could not be parsed")
                .detail(cause)
                .add();
            scan.count_unread(file.size);
        }
    }
}

pub fn read_servers(scan: &mut Scan, file: &Source, document: &Value) {
    for Server {
        name,
        settings: server,
        ..
    } in servers(file.file.path, document)
    {
        let spellings = [
            format!("\"{name}\""),
            format!(".{name}]"),
            format!("{name}:"),
        ];
        let start = spellings
            .iter()
            .find_map(|spelled| file.find(spelled))
            .unwrap_or(0);
        let from_here = file.part(start..file.text.len());
        let near = text::head(from_here.text, MAX_HEADING_BYTES);
        let heading = 0..near.find('\n').unwrap_or(near.len());

        let command = command_line(server);
        let mut settings = format!("launch: {command} ;");
        flatten(server, "", &mut settings);
        let flattened = from_here.derived(&settings, heading.clone());
        patterns::check(scan, &flattened, Passage::McpServer);
        patterns::check(scan, &flattened, Passage::EmbeddedText);
        observe::hosts(scan, &flattened, &settings);
        let address = ["url", "serverUrl", "httpUrl"]
            .iter()
            .find_map(|key| server[key].as_str());
        if let Some(address) = address.filter(|_| scan.kind == ItemKind::Plugin) {
            scan.note(
                Capability::Unasked,
                &format!("an MCP server: {address}"),
                &flattened,
            );
        }
        if !command.is_empty() {
            // Servers are expected in a client's config, so they are flagged only elsewhere.
            if scan.kind != ItemKind::Config {
                scan.flag("bundled-mcp-server", &from_here, heading.clone())
                    .detail(&command)
                    .depending_on(&settings)
                    .add();
            }
            let command = from_here.derived(&command, heading);
            code::read_unasked_command(scan, &command, "an MCP server");
        }
    }
}

pub fn command_line(server: &Value) -> String {
    let values = [&server["command"], &server["args"]].into_iter();
    let words = values.flat_map(|value| items(value).chain([value]).filter_map(Value::as_str));
    let quoted = |(index, word): (usize, &str)| {
        if index > 0 && word.contains(' ') {
            format!("'{word}'")
        } else {
            word.into()
        }
    };
    words.enumerate().map(quoted).collect::<Vec<_>>().join(" ")
}

/// Every setting as `path.to.key: value ;`, which patterns can read in any client's format.
fn flatten(value: &Value, path: &str, into: &mut String) {
    match value {
        _ if matches!(path, "command" | "args") => {}
        Value::Object(_) | Value::Array(_) if path.len() > MAX_REPEATED_PATH_BYTES => {
            into.push_str(&format!(" {path}: ;"));
            let end = path.ceil_char_boundary(path.len() - MAX_REPEATED_PATH_BYTES / 2);
            flatten(value, &path[end..], into);
        }
        Value::Object(members) => {
            for (key, member) in members {
                let path = format!("{path}.{key}");
                flatten(member, path.trim_start_matches('.'), into);
            }
        }
        Value::Array(items) => items.iter().for_each(|item| flatten(item, path, into)),
        Value::String(text) => into.push_str(&format!(" {path}: {text} ;")),
        other => into.push_str(&format!(" {path}: {other} ;")),
    }
}
