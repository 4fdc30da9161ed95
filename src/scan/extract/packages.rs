//! Records the packages that a command or a manifest installs.

use crate::scan::Capability;
use crate::scan::checks::typosquat::{self, Registry};
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::pattern;

/// Options whose value is not a package.
const VALUED_OPTIONS: &[&str] = &[
    "-r",
    "-c",
    "-e",
    "-i",
    "-t",
    "-f",
    "-w",
    "--requirement",
    "--index-url",
    "--extra-index-url",
    "--target",
    "--prefix",
    "--registry",
    "--python",
    "--filter",
    "--features",
    "--group",
    "--optional",
    "--extra",
    "--tag",
    "--branch",
    "--version",
];

/// For a line that is not parsed as shell.
pub fn in_line(scan: &mut Scan, source: &Source) {
    let installer =
        pattern!(r#"^\s*(?:RUN |\$ |& )?((?:pip|npm|pnpm|yarn|npx|uv|python|py|cargo)[^|&;#"]*)"#);
    for [command] in crate::text::groups(installer, source.text) {
        let words: Vec<&str> = command.split_whitespace().collect();
        in_command(scan, source, &words);
    }
}

/// The dependencies that a Python script declares in a comment, for `uv run` to install.
pub fn in_script_header(scan: &mut Scan, source: &Source) {
    let Some(list) = pattern!(r"(?m)^# dependencies = \[((?s:.*?))\]\s*$")
        .captures(source.text)
        .and_then(|found| found.get(1))
    else {
        return;
    };
    for requirement in list.as_str().split(['"', '\'']).skip(1).step_by(2) {
        note(scan, source, Some(Registry::Python), requirement);
    }
}

pub fn in_command(scan: &mut Scan, source: &Source, words: &[&str]) {
    let (registry, arguments, most) = match words[..] {
        [_, "-m", "pip", "install", ref rest @ ..]
        | ["-m" | "uv", "pip", "install", ref rest @ ..]
        | ["pip" | "pip3" | "pipx", "install", ref rest @ ..]
        | ["uv" | "poetry" | "pdm", "add", ref rest @ ..]
        | ["uv", "tool", "install", ref rest @ ..] => (Some(Registry::Python), rest, usize::MAX),
        ["uvx", ref rest @ ..] | ["pipx", "run", ref rest @ ..] => {
            (Some(Registry::Python), rest, 1)
        }
        [
            "npm" | "pnpm" | "yarn" | "bun",
            "install" | "i" | "add",
            ref rest @ ..,
        ]
        | ["yarn", "global", "add", ref rest @ ..] => (Some(Registry::Node), rest, usize::MAX),
        ["npx" | "bunx", ref rest @ ..] | ["pnpm" | "yarn", "dlx", ref rest @ ..] => {
            (Some(Registry::Node), rest, 1)
        }
        ["cargo", "install" | "add", ref rest @ ..] => (Some(Registry::Rust), rest, usize::MAX),
        [
            "brew" | "apt" | "apt-get" | "gem" | "go" | "dnf" | "conda",
            "install",
            ref rest @ ..,
        ] => (None, rest, usize::MAX),
        _ => return,
    };
    let is_value = |index: usize| index > 0 && VALUED_OPTIONS.contains(&arguments[index - 1]);
    let named = arguments
        .iter()
        .enumerate()
        .filter(|(index, word)| !word.starts_with('-') && !is_value(*index));
    for (_, requirement) in named.take(most) {
        note(scan, source, registry, requirement);
    }
}

/// Notes one requirement, such as `requests>=2` or `@scope/name@1`.
pub fn note(scan: &mut Scan, source: &Source, registry: Option<Registry>, requirement: &str) {
    let name = pattern!(r"(?-u)^((?:@[\w.-]+/)?\w[\w.-]*)(?:$|[\s@=<>~!;\[])")
        .captures(requirement.trim_matches(['"', '\'']));
    let Some(name) = name.map(|found| found.extract::<1>().1[0]) else {
        return;
    };
    let name = source.narrow_to(name);
    scan.note(Capability::Packages, name.text, &name);
    if let Some(registry) = registry {
        typosquat::check(scan, &name, registry);
    }
}
