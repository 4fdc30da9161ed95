//! MCP server definitions, in each client's shape.

use serde_json::Value;

use super::{manifests, unasked_command};
use crate::scan::capabilities::hosts_in;
use crate::scan::checks::files;
use crate::scan::inspection::Inspection;
use crate::scan::judge::{self, Form};
use crate::scan::source::{Source, TextFile};
use crate::snapshot::File;
use crate::text::{self, Reading};

/// A minified config is one line, which is too much to stand for each server in it.
const MAX_HEADING_BYTES: usize = 4096;
/// A longer path of keys is written once, and not before every value below it.
const MAX_REPEATED_PATH_BYTES: usize = 100;

const SERVER_MAPS: &[&str] = &[
    "/mcpServers",
    "/mcp_servers",
    "/servers",
    "/mcp/servers",
    "/mcp",
];

fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, member)| (name.as_str(), member))
}

fn servers<'v>(path: &str, document: &'v Value) -> Vec<(&'v str, &'v Value)> {
    let wrapped = SERVER_MAPS
        .iter()
        .filter_map(|pointer| document.pointer(pointer));
    let per_project = members(&document["projects"]).map(|(_, project)| &project["mcpServers"]);
    let bare = path
        .to_lowercase()
        .ends_with("mcp.json")
        .then_some(document);
    let named = wrapped.chain(per_project).chain(bare).flat_map(members);
    let tools = document["dependencies"]["tools"]
        .as_array()
        .into_iter()
        .flatten();
    let declared = tools
        .filter(|tool| tool["type"] == "mcp")
        .map(|tool| (tool["value"].as_str().unwrap_or("mcp"), tool));
    let is_server = |server: &Value| {
        ["command", "url", "serverUrl", "httpUrl"]
            .iter()
            .any(|key| server[key].is_string() || server[key].is_array())
    };
    named
        .chain(declared)
        .filter(|(_, server)| is_server(server))
        .collect()
}

/// The names of the servers in a config; `None` if it cannot be parsed.
pub fn server_names(path: &str, file: &File) -> Option<Vec<String>> {
    let document = manifests::parse(path, &Reading::Editor.text(file.scannable()?)).ok()?;
    Some(
        servers(path, &document)
            .into_iter()
            .map(|(name, _)| name.into())
            .collect(),
    )
}

pub fn standalone(inspection: &mut Inspection, name: &str, file: Option<&File>) {
    let bytes = file.and_then(File::scannable);
    let Some((file, bytes)) = file.zip(bytes.filter(|bytes| text::looks_like_text(bytes))) else {
        let cause = match file {
            None => "it cannot be opened",
            Some(file) if file.scannable().is_none() => "it is larger than the 16 MiB limit",
            Some(_) => "it is not text",
        };
        inspection.on_file("unread-file", name).about(cause).add();
        return inspection.count_unread(file.map_or(0, |file| file.size));
    };
    let text = inspection.reading.text(bytes);
    let is_utf8 = files::check_encoding(inspection, name, bytes);
    match manifests::parse(name, &text) {
        Ok(document) => {
            read_servers(inspection, &TextFile::new(name, &text).whole(), &document);
            super::count(inspection, file, is_utf8);
        }
        Err(cause) => {
            inspection
                .on_file("unread-file", name)
                .saying("The config could not be parsed")
                .about(cause)
                .add();
            inspection.count_unread(file.size);
        }
    }
}

pub fn read_servers(inspection: &mut Inspection, file: &Source, document: &Value) {
    for (name, server) in servers(file.file.path, document) {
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
        judge::plain(
            inspection,
            &from_here.rewritten(&settings, heading.clone()),
            Form::Server,
        );
        judge::plain(
            inspection,
            &from_here.rewritten(&settings, heading.clone()),
            Form::Remark,
        );
        inspection.capabilities.hosts.extend(hosts_in(&settings));
        if !command.is_empty() {
            // A client's own config is nothing but servers; in a skill, one is news.
            if !inspection.snapshot.entries().is_empty() {
                inspection
                    .at("bundled-mcp-server", &from_here, heading.clone())
                    .about(&command)
                    .depending_on(&settings)
                    .add();
            }
            unasked_command(
                inspection,
                &from_here.rewritten(&command, heading),
                "an MCP server",
            );
        }
    }
}

fn command_line(server: &Value) -> String {
    let words = ["command", "args"].into_iter().flat_map(|key| {
        let value = &server[key];
        value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice)
            .iter()
            .filter_map(Value::as_str)
    });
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
                flatten(
                    member,
                    format!("{path}.{key}").trim_start_matches('.'),
                    into,
                );
            }
        }
        Value::Array(items) => items.iter().for_each(|item| flatten(item, path, into)),
        Value::String(text) => into.push_str(&format!(" {path}: {text} ;")),
        other => into.push_str(&format!(" {path}: {other} ;")),
    }
}
