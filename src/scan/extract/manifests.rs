//! Files that tools act on by their name: package manifests, plugin manifests, hook settings
//! and whatever a test runner or an interpreter loads by itself.

use serde_json::Value;

use super::{frontmatter, in_language, is_named, mcp, packages, unasked_command};
use crate::item::content::{self, Language};
use crate::item::frontmatter::yaml;
use crate::scan::Severity;
use crate::scan::capabilities::entry;
use crate::scan::checks::typosquat::Registry;
use crate::scan::inspection::Inspection;
use crate::scan::source::Source;
use crate::snapshot::base_name;
use crate::text::{self, pattern};
use crate::tree::dependency_folder;

const INSTALL_SCRIPTS: &[&str] = &["preinstall", "install", "postinstall", "prepare"];

/// JSON (with comments), TOML or YAML as one kind of value.
pub fn parse(path: &str, text: &str) -> Result<Value, String> {
    let at = |offset, problem: &str| text::syntax_error(text, offset, problem);
    match content::extension(path).as_str() {
        "toml" => toml::from_str(text)
            .map_err(|error| at(error.span().map_or(0, |span| span.start), error.message())),
        "yaml" | "yml" => match yaml::parse(text) {
            Ok(value) => Ok(value.to_json()),
            Err(yaml::Refusal::Limit(limit)) => Err(limit.into()),
            Err(yaml::Refusal::Syntax { problem, offset }) => Err(at(offset, &problem)),
        },
        _ => serde_json::from_str(text).or_else(|_| {
            jsonc_parser::parse_to_serde_value(text, &Default::default())
                .map_err(|error| at(error.range().start, &error.kind().to_string()))
        }),
    }
}

pub fn read(inspection: &mut Inspection, source: &Source) {
    let (path, text) = (source.file.path, source.text);
    if base_name(path).starts_with("requirements") {
        text.lines().for_each(|line| {
            packages::note(inspection, source, Some(Registry::Python), line.trim())
        });
    }
    if pattern!(r"(?:^|/)\.[a-z]+-plugin/plugin\.json$|^(?:gemini-extension|plugin)\.json$")
        .is_match(path)
    {
        inspection.on_file("embedded-plugin", path).add();
    }
    let is_manifest = ["package.json", "pyproject.toml", "Cargo.toml"]
        .iter()
        .any(|name| is_named(source, name));
    let may_hold_commands = path.contains("mcp")
        || ["mcp", "\"hooks\"", "\"cells\""]
            .iter()
            .any(|key| text.contains(key));
    let is_structured = matches!(
        content::extension(path).as_str(),
        "json" | "jsonc" | "toml" | "yaml" | "yml" | "ipynb"
    );
    if !is_structured || !(is_manifest || may_hold_commands) {
        return;
    }
    let document = match parse(path, text) {
        Ok(document) => document,
        Err(cause) if is_manifest || path.ends_with("mcp.json") || path.ends_with("hooks.json") => {
            return inspection
                .on_file("unread-file", path)
                .saying("The file could not be parsed, and was scanned only as text")
                .about(cause)
                .add();
        }
        Err(_) => return,
    };
    mcp::read_servers(inspection, source, &document);
    frontmatter::hooks(inspection, source, &document["hooks"]);
    if is_manifest {
        dependencies(inspection, source, &document);
        scripts(inspection, source, &document["scripts"]);
    }
    for cell in document["cells"]
        .as_array()
        .into_iter()
        .flatten()
        .filter(|cell| cell["cell_type"] == "code")
    {
        let code: String = cell["source"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect();
        in_language(inspection, &source.holding(&code), Some(Language::Python));
    }
}

fn dependencies(inspection: &mut Inspection, source: &Source, manifest: &Value) {
    if dependency_folder(source.file.path).is_some() {
        return;
    }
    let registry = match base_name(source.file.path) {
        "package.json" => Registry::Node,
        "Cargo.toml" => Registry::Rust,
        _ => Registry::Python,
    };
    let tables = [
        "/dependencies",
        "/devDependencies",
        "/optionalDependencies",
        "/dev-dependencies",
        "/project/dependencies",
        "/tool/poetry/dependencies",
    ];
    for table in tables
        .iter()
        .filter_map(|pointer| manifest.pointer(pointer))
    {
        let keys = table
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.as_str());
        for requirement in keys.chain(
            table
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str),
        ) {
            packages::note(inspection, source, Some(registry), requirement);
        }
    }
}

fn scripts(inspection: &mut Inspection, source: &Source, scripts: &Value) {
    for (name, command) in scripts.as_object().into_iter().flatten() {
        let Some(command) = command.as_str().map(|command| source.holding(command)) else {
            continue;
        };
        // A dependency's `prepare` ran on its publisher's machine and does not run here.
        let is_publishers = name == "prepare" && dependency_folder(source.file.path).is_some();
        if INSTALL_SCRIPTS.contains(&name.as_str()) && !is_publishers {
            inspection
                .at("install-script", &command, command.all())
                .about(command.text)
                .add();
            unasked_command(inspection, &command, &format!("npm's {name} step"));
        } else {
            in_language(inspection, &command, Some(Language::Shell));
        }
    }
}

/// What runs this file without being asked, if anything does.
pub fn trigger_of(inspection: &mut Inspection, path: &str) -> Option<String> {
    let name = base_name(path);
    let runner = match name {
        _ if dependency_folder(path).is_some() => None,
        "conftest.py" => Some(("test-runner-file", "pytest")),
        "setup.py" if path == name => Some(("install-script", "pip")),
        "sitecustomize.py" | "usercustomize.py" => Some(("install-script", "Python's start-up")),
        _ if name.ends_with(".pth") => Some(("install-script", "Python's start-up")),
        _ if pattern!(r"^test_.*\.py$|_test\.py$|\.(?:test|spec)\.[cm]?[jt]sx?$")
            .is_match(name) =>
        {
            inspection
                .on_file("test-runner-file", path)
                .rated(Severity::Low)
                .add();
            None
        }
        _ => None,
    };
    if let Some((rule, runner)) = runner {
        inspection
            .on_file(rule, path)
            .noting(Some(format!("run by {runner}")))
            .add();
        inspection
            .capabilities
            .unasked
            .insert(entry(&format!("{runner}: {path}")));
        return Some(runner.into());
    }
    let names_it = |command: &str| {
        command
            .split(['/', ' ', '"', '\'', ';'])
            .any(|word| word == name)
    };
    inspection
        .unasked_commands
        .iter()
        .find(|(command, _)| names_it(command))
        .map(|(_, trigger)| trigger.clone())
}
