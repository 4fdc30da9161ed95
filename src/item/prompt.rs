//! Commands and agent definitions, which are Markdown with frontmatter, or TOML.

use serde::{Deserialize, Serialize};

use super::frontmatter::Frontmatter;
use super::{ItemKind, content, data};
use crate::snapshot::base_name;
use crate::text;

/// The keys of a TOML command or agent whose values are sent to the model.
pub const TOML_TEXTS: [&str; 3] = ["description", "prompt", "developer_instructions"];

/// What a client tells its model about a command or an agent, in every conversation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prompt {
    pub kind: ItemKind,
    pub name: String,
    pub description: String,
    /// Only the user can call it, so the model is not told of it.
    pub is_manual: bool,
}

pub fn is_toml(path: &str) -> bool {
    content::extension(path) == "toml"
}

impl Prompt {
    pub fn parse(kind: ItemKind, path: &str, text: &str) -> Prompt {
        let frontmatter = Frontmatter::parse(text);
        let description = if is_toml(path) {
            let document = data::parse(path, text).unwrap_or_default();
            text::one_line(document["description"].as_str().unwrap_or_default())
        } else {
            // Without a description, clients list the start of the body.
            let first_line = || text[frontmatter.extent.end..].trim().lines().next();
            let declared = frontmatter.text("description");
            let start = || first_line().map(|line| text::head(line, 100));
            text::one_line(declared.or_else(start).unwrap_or_default())
        };
        let manual = frontmatter.text("disable-model-invocation");
        Prompt {
            kind,
            name: kind.item_name(base_name(path)).into(),
            description,
            is_manual: is_toml(path) || manual.is_some_and(|set| set.eq_ignore_ascii_case("true")),
        }
    }
}
