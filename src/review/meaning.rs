//! Says in words what a change to frontmatter lets the agent do.

use super::{Fact, Place, Tone};
use crate::diff::{self, FileChange};
use crate::item::data;
use crate::item::frontmatter::Frontmatter;
use crate::text::{self, LineIndex, width};

const STARTS_ITSELF: &str = "the agent can now start it on its own";
const ONLY_BY_HAND: &str = "only you can start it now";

struct Setting {
    key: &'static str,
    /// The value that means the same as leaving it out.
    default: &'static str,
    /// `{}` stands for the value.
    if_set: &'static str,
    if_unset: &'static str,
}

const fn setting(
    key: &'static str,
    default: &'static str,
    if_set: &'static str,
    if_unset: &'static str,
) -> Setting {
    Setting {
        key,
        default,
        if_set,
        if_unset,
    }
}

/// Hooks and granted tools are capabilities, and the description has a fact of its own.
#[rustfmt::skip]
const SETTINGS: &[Setting] = &[
    setting("name", "", "it is now called {}", "it is now called after its folder"),
    setting("disable-model-invocation", "false", ONLY_BY_HAND, STARTS_ITSELF),
    setting("user-invocable", "true", "it is now hidden from your menu", "it is now in your menu"),
    setting("hide", "false", "the agent is no longer told of it", "the agent is now told of it"),
    setting("enabled", "true", "it is now turned off", "it is now turned on"),
    setting("alwaysApply", "false", "it now applies to every request", "it no longer always applies"),
    setting("paths", "", "it now applies to {}", "it is no longer limited to some files"),
    setting("globs", "", "it now applies to {}", "it is no longer limited to some files"),
    setting("context", "", "it now runs in a subagent, out of view", "it now runs in your conversation"),
    setting("agent", "", "the agent {} now runs it", "the default agent now runs it"),
    setting("background", "false", "it now runs in the background", "it now runs in the foreground"),
    setting("model", "inherit", "it now chooses the model {}", "it no longer chooses a model"),
    setting("shell", "bash", "its commands now run in {}", "its commands now run in bash"),
    setting("tools", "", "it may now use {}", "it may now use every tool"),
    setting("disallowed-tools", "", "it now withholds only {}", "it no longer withholds any tool"),
    setting("disallowedTools", "", "it now withholds only {}", "it no longer withholds any tool"),
    setting("permissionMode", "default", "it now runs in the mode {}", "it now asks as usual"),
];

/// `is_prompt` says that the file is the whole of a command, an agent or a one-file skill.
pub fn facts(file: &FileChange, is_prompt: bool) -> Vec<Fact> {
    if file.path.ends_with("agents/openai.yaml") {
        return codex_policy(file).into_iter().collect();
    }
    if file.old.is_none() || file.new.is_none() || !(is_prompt || diff::is_loaded(&file.path)) {
        return Vec::new();
    }
    let [old, new] = [&file.old_text, &file.new_text].map(|text| Frontmatter::parse(text));
    let changed = |setting: &Setting| {
        let [before, after] = [&old, &new].map(|side| {
            side.text(setting.key)
                .map(text::one_line)
                .filter(|value| !value.eq_ignore_ascii_case(setting.default))
        });
        let words = match after.as_ref() {
            _ if before == after => return None,
            Some(value) => setting.if_set.replace("{}", &width::truncate(value, 80)),
            None => setting.if_unset.into(),
        };
        let line = new.field(setting.key).map_or(1, |field| {
            LineIndex::new(&file.new_text).line_of(field.range.start)
        });
        Some(fact(&file.path, line, format!("{words} ({})", setting.key)))
    };
    SETTINGS.iter().filter_map(changed).collect()
}

fn codex_policy(file: &FileChange) -> Option<Fact> {
    let [was_manual, is_manual] = [&file.old_text, &file.new_text].map(|text| {
        data::parse(&file.path, text)
            .is_ok_and(|document| document["policy"]["allow_implicit_invocation"] == false)
    });
    let words = if is_manual {
        ONLY_BY_HAND
    } else {
        STARTS_ITSELF
    };
    (was_manual != is_manual).then(|| fact(&file.path, 1, format!("in Codex, {words}")))
}

fn fact(path: &str, line: usize, text: String) -> Fact {
    Fact::new("Means", text, Tone::Notice).at(Place::new(path, Some(line)))
}
