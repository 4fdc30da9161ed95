//! Reads files that tools load by name: package and plugin manifests, hook settings, and files
//! that a test runner or an interpreter runs automatically.

use serde_json::Value;

use super::{code, hooks, mcp, packages, plugin};
use crate::item::ItemKind;
use crate::item::content::{self, Language};
use crate::item::data::{self, items, members};
use crate::scan::checks::typosquat::Registry;
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::scan::{Capability, Severity};
use crate::snapshot::base_name;
use crate::text::pattern;
use crate::tree::dependency_folder;

const INSTALL_SCRIPTS: &[&str] = &["preinstall", "install", "postinstall", "prepare"];

pub fn read(scan: &mut Scan, source: &Source) {
    let (path, text) = (source.file.path, source.text);
    if base_name(path).starts_with("requirements") {
        text.lines()
            .for_each(|line| packages::note(scan, source, Some(Registry::Python), line.trim()));
    }
    if scan.kind != ItemKind::Plugin
        && pattern!(r"(?:^|/)\.[a-z]+-plugin/plugin\.json$|^(?:gemini-extension|plugin)\.json$")
            .is_match(path)
    {
        scan.flag_file("embedded-plugin", path).add();
    }
    let is_manifest = ["package.json", "pyproject.toml", "Cargo.toml"].contains(&base_name(path));
    let may_declare = plugin::may_declare(path, text);
    let may_hold_commands = may_declare
        || path.contains("mcp")
        || ["mcp", "\"hooks\"", "[hooks.", "\"cells\""]
            .iter()
            .any(|key| text.contains(key));
    let is_structured = matches!(
        content::extension(path).as_str(),
        "json" | "jsonc" | "toml" | "yaml" | "yml" | "ipynb"
    );
    if !is_structured || !(is_manifest || may_hold_commands) {
        return;
    }
    let document = match data::parse(path, text) {
        Ok(document) => document,
        Err(cause) if is_manifest || path.ends_with("mcp.json") || path.ends_with("hooks.json") => {
            return scan
                .flag_file("unread-file", path)
                .message("The file could not be parsed, and was scanned only as text")
                .detail(cause)
                .add();
        }
        Err(_) => return,
    };
    mcp::read_servers(scan, source, &document);
    hooks::read(scan, source, &document["hooks"]);
    if may_declare {
        plugin::read_declarations(scan, source, &document);
    }
    if is_manifest {
        dependencies(scan, source, &document);
        scripts(scan, source, &document["scripts"]);
    }
    for cell in items(&document["cells"]).filter(|cell| cell["cell_type"] == "code") {
        let code: String = items(&cell["source"]).filter_map(Value::as_str).collect();
        code::read(scan, &source.narrow_to(&code), Some(Language::Python));
    }
}

fn dependencies(scan: &mut Scan, source: &Source, manifest: &Value) {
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
    for table in tables.iter().filter_map(|path| manifest.pointer(path)) {
        let keys = members(table).map(|(name, _)| name);
        for requirement in keys.chain(items(table).filter_map(Value::as_str)) {
            packages::note(scan, source, Some(registry), requirement);
        }
    }
}

fn scripts(scan: &mut Scan, source: &Source, scripts: &Value) {
    for (name, command) in members(scripts) {
        let Some(command) = command.as_str().map(|command| source.narrow_to(command)) else {
            continue;
        };
        // A dependency's `prepare` ran on its publisher's machine and does not run here.
        let is_publishers = name == "prepare" && dependency_folder(source.file.path).is_some();
        if INSTALL_SCRIPTS.contains(&name) && !is_publishers {
            scan.flag_all("install-script", &command)
                .detail(command.text)
                .add();
            code::read_unasked_command(scan, &command, &format!("npm's {name} step"));
        } else {
            code::read(scan, &command, Some(Language::Shell));
        }
    }
}

/// What runs this file without being asked, if anything does.
pub fn automatic_runner_of(scan: &mut Scan, path: &str) -> Option<String> {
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
            scan.flag_file("test-runner-file", path)
                .severity(Severity::Low)
                .add();
            None
        }
        _ => None,
    };
    if let Some((rule, runner)) = runner {
        scan.flag_file(rule, path)
            .note(Some(format!("run by {runner}")))
            .add();
        scan.evidence
            .add(Capability::Unasked, &format!("{runner}: {path}"), path, 1);
        return Some(runner.into());
    }
    let names_it = |command: &str| {
        let mut words = command.split(['/', ' ', '"', '\'', ';']);
        words.any(|word| word == name)
    };
    let mut commands = scan.unasked_commands.iter();
    let (_, trigger) = commands.find(|(command, _)| names_it(command))?;
    Some(trigger.clone())
}
