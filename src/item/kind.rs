//! The kinds of item that can be reviewed.

use serde::{Deserialize, Serialize};

/// The serialised names are in the store and the lock, so none may be renamed.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "kebab-case")]
pub enum ItemKind {
    /// A folder with a `SKILL.md`.
    #[default]
    Skill,
    /// One Markdown file that a client loads as a skill.
    FileSkill,
    /// Everything in a plugin that is not inside one of its skills.
    Plugin,
    Command,
    Agent,
    /// The MCP servers and hooks in a client's settings file.
    Config,
}

impl ItemKind {
    pub const ALL: [ItemKind; 6] = [
        ItemKind::Skill,
        ItemKind::FileSkill,
        ItemKind::Plugin,
        ItemKind::Command,
        ItemKind::Agent,
        ItemKind::Config,
    ];

    /// What users and reports call it.
    pub fn name(self) -> &'static str {
        match self {
            ItemKind::Skill | ItemKind::FileSkill => "skill",
            ItemKind::Plugin => "plugin",
            ItemKind::Command => "command",
            ItemKind::Agent => "agent",
            ItemKind::Config => "config",
        }
    }

    pub fn is_skill(self) -> bool {
        matches!(self, ItemKind::Skill | ItemKind::FileSkill)
    }

    /// Whether the item is one file, and not a folder.
    pub fn is_file(self) -> bool {
        !matches!(self, ItemKind::Skill | ItemKind::Plugin)
    }

    /// Whether a file of this name is an item, in a folder that holds this kind.
    pub fn fits_file(self, name: &str) -> bool {
        let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
        let is_any = |known: &[&str]| known.iter().any(|one| one.eq_ignore_ascii_case(extension));
        match self {
            ItemKind::Skill | ItemKind::Plugin => false,
            ItemKind::FileSkill => is_any(&["md"]),
            ItemKind::Command | ItemKind::Agent => is_any(&["md", "toml"]),
            ItemKind::Config => is_any(&["json", "jsonc", "toml", "yaml", "yml"]),
        }
    }

    /// The name of an item whose file or folder is called `name`.
    pub fn item_name(self, name: &str) -> &str {
        if !self.is_file() {
            return name;
        }
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        // Copilot's files end in `.agent.md` and `.prompt.md`.
        let stem = stem.trim_end_matches(".agent").trim_end_matches(".prompt");
        if stem.is_empty() { name } else { stem }
    }

    /// "2 skills, 1 plugin", for the kinds that occur.
    pub fn tally(kinds: impl IntoIterator<Item = ItemKind>) -> String {
        let mut kinds: Vec<ItemKind> = kinds.into_iter().collect();
        kinds.sort();
        let alike = kinds.chunk_by(|one, next| one.name() == next.name());
        let counts: Vec<String> = alike
            .map(|same| crate::text::human::count(same.len(), same[0].name()))
            .collect();
        match counts.is_empty() {
            true => "0 skills".into(),
            false => counts.join(", "),
        }
    }
}
