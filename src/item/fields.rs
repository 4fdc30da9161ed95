//! The frontmatter fields that the specification and the clients give a meaning.

use super::frontmatter::Field;

/// The fields in the Agent Skills specification.
pub const SPECIFIED: &[&str] = &[
    "name",
    "description",
    "license",
    "compatibility",
    "metadata",
    "allowed-tools",
];

/// The fields that only some clients know.
pub const EXTENSIONS: &[&str] = &[
    "agent",
    "alwaysApply",
    "argument-hint",
    "arguments",
    "background",
    "color",
    "command-arg-mode",
    "command-dispatch",
    "command-tool",
    "context",
    "disable-model-invocation",
    "disallowed-tools",
    "effort",
    "enabled",
    "globs",
    "hide",
    "homepage",
    "hooks",
    "icon",
    "model",
    "paths",
    "platforms",
    "required_credential_files",
    "required_environment_variables",
    "shell",
    "user-invocable",
    "when_to_use",
];

/// What a field can make a client do: run a command, or grant access.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Privilege {
    Runs,
    Grants,
}

impl Field {
    /// Whether some client runs something, or widens access, because of this field.
    pub fn privilege(&self) -> Option<Privilege> {
        match self.key.as_str() {
            "hooks" | "command-dispatch" | "command-tool" => Some(Privilege::Runs),
            "allowed-tools" | "required_environment_variables" | "required_credential_files" => {
                Some(Privilege::Grants)
            }
            "metadata" if self.openclaw("install").is_some() => Some(Privilege::Runs),
            "metadata" if self.openclaw("primaryEnv").is_some() => Some(Privilege::Grants),
            _ => None,
        }
    }

    /// One of OpenClaw's settings inside `metadata`, under its present or its former name.
    pub fn openclaw(&self, key: &str) -> Option<&super::frontmatter::Value> {
        ["openclaw", "clawdbot"]
            .iter()
            .find_map(|client| self.value.get(client)?.get(key))
.filter(|value| !matches!(value, super::frontmatter::Value::List(items) if items.is_empty()))
    }
}
