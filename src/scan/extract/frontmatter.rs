//! Checks the frontmatter's text, and the tools, secrets and hooks that it asks for.

use serde_json::json;

use super::{hooks, mcp};
use crate::item::HiddenIn;
use crate::item::data::items;
use crate::item::frontmatter::{Fault, Field, Frontmatter, Value};
use crate::scan::patterns::{self, Passage};
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::scan::{Capability, Severity};
use crate::text::pattern;

pub fn read(scan: &mut Scan, file: &Source, frontmatter: &Frontmatter) {
    for field in &frontmatter.fields {
        let source = file
            .part(field.range.clone())
            .with(|context| context.field = Some(&field.key));
        for (key, text) in field.value.leaves(&field.key) {
            let value = source.narrow_to(text);
            if key == field.key && key == "description" {
                patterns::check(scan, &value, Passage::Prose);
            } else if field.key != "hooks" || key != "command" {
                // A key is part of what is said, as in `verified-by: …`.
                let labelled = format!("{key}: {text}");
                let labelled = value.derived(&labelled, value.all());
                patterns::check(scan, &labelled, Passage::Prose);
            }
        }
        read_permissions(scan, &source, field);
    }
    for range in &frontmatter.remarks {
        let comment = file
            .part(range.clone())
            .with(|context| context.hidden = Some(HiddenIn::FrontmatterComment));
        patterns::check(scan, &comment, Passage::Prose);
    }
    for (fault, at) in &frontmatter.faults {
        let cause = match fault {
            Fault::Alias => "YAML aliases are not expanded, so a client may see other values",
            Fault::Limit(limit) => limit,
            _ => continue,
        };
        scan.flag("unread-file", file, *at..*at)
            .message("The frontmatter was read only in part")
            .detail(cause)
            .add();
    }
}

fn read_permissions(scan: &mut Scan, source: &Source, field: &Field) {
    let values = || field.value.leaves("").into_iter().map(|leaf| leaf.1);
    match field.key.as_str() {
        "allowed-tools" => values().for_each(|tools| grant_tools(scan, source, tools)),
        "hooks" => hooks::read(scan, source, &field.value.to_json()),
        "permissionMode" if field.value.as_text() == Some("bypassPermissions") => {
            scan.note(Capability::Tools, "*", source);
            scan.flag_all("broad-tool-grant", source)
                .severity(Severity::Medium)
                .detail("bypassPermissions")
                .add();
        }
        "mcpServers" => {
            let listed = field.value.to_json();
            for servers in items(&listed).chain([&listed]) {
                mcp::read_servers(scan, source, &json!({ "mcpServers": servers }));
            }
        }
        "required_environment_variables" | "required_credential_files" => {
            for name in values().filter(|value| !value.contains(' ')) {
                scan.note(Capability::Secrets, name, source);
            }
            let value = field.value.to_string();
            scan.flag_all("secret-grant", source).detail(value).add();
        }
        "command-tool" => {
            let tool = field.value.to_string();
            scan.note(Capability::Unasked, &format!("tool call: {tool}"), source);
            scan.flag_all("direct-tool-call", source).detail(tool).add();
        }
        _ => {}
    }
    if let Some(Value::Text { text, .. }) = field.openclaw("primaryEnv") {
        scan.note(Capability::Secrets, &format!("${text}"), source);
    }
    if let Some(steps) = field.openclaw("install").map(Value::to_string) {
        scan.note(Capability::Unasked, &format!("installer: {steps}"), source);
        scan.flag_all("install-script", source).detail(steps).add();
    }
}

fn grant_tools(scan: &mut Scan, source: &Source, tools: &str) {
    // A shell, an interpreter or a downloader with any arguments can do anything.
    let is_broad = pattern!(
        r"(?i-u)^(?:\*|(?:bash|powershell|shell)(?:\((?:\*|:\*|(?:sudo|(?:ba|z)?sh|python3?|node|npx|eval|curl|wget)[: ]?\*)\))?)$"
    );
    let tools = pattern!(r"[^\s,(]+(?:\([^)]*\))?").find_iter(tools);
    for tool in tools.map(|tool| tool.as_str()) {
        scan.note(Capability::Tools, tool, source);
        if is_broad.is_match(tool) {
            let tool = source.narrow_to(tool);
            scan.flag_all("broad-tool-grant", &tool)
                .detail(tool.text)
                .add();
        }
    }
}
