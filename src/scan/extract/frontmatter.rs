//! What the frontmatter says, grants and runs.

use super::unasked_command;
use crate::item::frontmatter::{Fault, Field, Frontmatter, Value};
use crate::scan::Severity;
use crate::scan::capabilities::entry;
use crate::scan::inspection::Inspection;
use crate::scan::judge::{self, Form};
use crate::scan::source::Source;
use crate::text::pattern;

pub fn read(inspection: &mut Inspection, file: &Source, frontmatter: &Frontmatter) {
    for field in &frontmatter.fields {
        let source = file
            .part(field.range.clone())
            .with(|setting| setting.field = Some(&field.key));
        for (key, text) in field.value.leaves(&field.key) {
            let is_command = field.key == "hooks" && key == "command";
            // A nested key is part of what is said: `verified-by: …`.
            let labelled = format!("{key}: {text}");
            let value = source.holding(text);
            match key == field.key && field.key == "description" {
                _ if is_command => {}
                true => judge::plain(inspection, &value, Form::Prose),
                false => judge::plain(
                    inspection,
                    &value.rewritten(&labelled, value.all()),
                    Form::Prose,
                ),
            }
        }
        read_powers(inspection, &source, field);
    }
    for remark in &frontmatter.remarks {
        let comment = file
            .part(remark.clone())
            .with(|setting| setting.hidden = Some("frontmatter comment"));
        judge::plain(inspection, &comment, Form::Prose);
    }
    for (fault, at) in &frontmatter.faults {
        let cause = match fault {
            Fault::Alias => "YAML aliases are not expanded, so a client may see other values",
            Fault::Limit(limit) => limit,
            _ => continue,
        };
        inspection
            .at("unread-file", file, *at..*at)
            .saying("The frontmatter was read only in part")
            .about(cause)
            .add();
    }
}

fn read_powers(inspection: &mut Inspection, source: &Source, field: &Field) {
    let values = || field.value.leaves("").into_iter().map(|leaf| leaf.1);
    match field.key.as_str() {
        "allowed-tools" => values().for_each(|tools| grant_tools(inspection, source, tools)),
        "hooks" => hooks(inspection, source, &field.value.to_json()),
        "required_environment_variables" | "required_credential_files" => {
            inspection
                .capabilities
                .secrets
                .extend(values().filter(|value| !value.contains(' ')).map(entry));
            inspection
                .at("secret-grant", source, source.all())
                .about(field.value.to_string())
                .add();
        }
        "command-tool" => {
            inspection
                .capabilities
                .unasked
                .insert(entry(&format!("tool call: {}", field.value)));
            inspection
                .at("direct-tool-call", source, source.all())
                .about(field.value.to_string())
                .add();
        }
        _ => {}
    }
    if let Some(Value::Text { text, .. }) = field.openclaw("primaryEnv") {
        inspection
            .capabilities
            .secrets
            .insert(entry(&format!("${text}")));
    }
    if let Some(installers) = field.openclaw("install") {
        inspection
            .capabilities
            .unasked
            .insert(entry(&format!("installer: {installers}")));
        inspection
            .at("install-script", source, source.all())
            .about(installers.to_string())
            .add();
    }
}

fn grant_tools(inspection: &mut Inspection, source: &Source, tools: &str) {
    // A shell, an interpreter or a downloader with any arguments is as good as everything.
    let is_broad = pattern!(
        r"(?i-u)^(?:\*|(?:bash|powershell|shell)(?:\((?:\*|:\*|(?:sudo|(?:ba|z)?sh|python3?|node|npx|eval|curl|wget)[: ]?\*)\))?)$"
    );
    for tool in pattern!(r"[^\s,(]+(?:\([^)]*\))?")
        .find_iter(tools)
        .map(|tool| tool.as_str())
    {
        inspection.capabilities.tools.insert(entry(tool));
        if is_broad.is_match(tool) {
            let tool = source.holding(tool);
            inspection
                .at("broad-tool-grant", &tool, tool.all())
                .about(tool.text)
                .add();
        }
    }
}

/// Hooks in the shape of Claude Code's settings: events, matchers, then commands.
pub fn hooks(inspection: &mut Inspection, source: &Source, events: &serde_json::Value) {
    let mut pending: Vec<(&str, &serde_json::Value)> = vec![("", events)];
    while let Some((event, value)) = pending.pop() {
        pending.extend(
            value
                .as_array()
                .into_iter()
                .flatten()
                .map(|item| (event, item)),
        );
        for (key, inner) in value.as_object().into_iter().flatten() {
            let trigger = format!("a {} hook", entry(event));
            match (key.as_str(), inner.as_str()) {
                ("command" | "bash" | "powershell", Some(command)) => {
                    let command = source.holding(command);
                    inspection
                        .at("hook", &command, command.all())
                        .about(command.text)
                        .add();
                    unasked_command(inspection, &command, &trigger);
                }
                ("url", Some(address)) => {
                    let address = source.holding(address);
                    let hosts: Vec<String> =
                        crate::scan::capabilities::hosts_in(address.text).collect();
                    let severity = if hosts.is_empty() {
                        Severity::Medium
                    } else {
                        Severity::High
                    };
                    let draft = inspection
                        .at("hook", &address, address.all())
                        .saying("A hook posts each event to an address");
                    draft.about(address.text).rated(severity).add();
                    inspection.capabilities.hosts.extend(hosts);
                }
                _ => pending.push((if event.is_empty() { key } else { event }, inner)),
            }
        }
    }
}
