//! Parses a snapshot: its frontmatter, Markdown, references and file types. It does no I/O.

pub mod config;
pub mod content;
pub mod data;
pub mod editor_files;
pub mod examples;
pub mod fields;
pub mod frontmatter;
mod hidden_in;
pub mod html;
mod kind;
pub mod markdown;
pub mod marketplace;
pub mod origin;
pub mod plugin;
pub mod prompt;
#[cfg(test)]
mod property_tests;
pub mod quirks;
pub mod references;
pub mod repair;

use crate::snapshot::{File, Snapshot};
use crate::text::{self, Decoding, Encoding};
use frontmatter::Frontmatter;
pub use hidden_in::HiddenIn;
pub use kind::ItemKind;

pub const MAIN_FILE: &str = "SKILL.md";

// The specification's limits, in characters, and its advice.
pub const MAX_NAME: usize = 64;
pub const MAX_DESCRIPTION: usize = 1024;
pub const ADVISED_LINES: usize = 500;
pub const ADVISED_TOKENS: usize = 5000;
/// A body shorter than this many times the description adds little to it.
pub const THIN_RATIO: f64 = 3.0;

pub fn is_main_file(name: &str) -> bool {
    name.eq_ignore_ascii_case(MAIN_FILE)
}

/// The parsed `SKILL.md`, or the file that stands for it in an item of another kind.
#[derive(Debug, Clone)]
pub struct Skill {
    /// The file's name as it is spelled on disk.
    pub main_file: String,
    pub text: String,
    pub encoding: Encoding,
    pub frontmatter: Frontmatter,
    /// Why there is no text, if there is none.
    pub unreadable: Option<String>,
}

impl Skill {
    pub fn parse(snapshot: &Snapshot) -> Skill {
        Skill::parse_item(snapshot, ItemKind::Skill)
    }

    pub fn parse_item(snapshot: &Snapshot, kind: ItemKind) -> Skill {
        Skill::parse_as(snapshot, kind, Decoding::Standard)
    }

    pub fn parse_as(snapshot: &Snapshot, kind: ItemKind, decoding: Decoding) -> Skill {
        let main_file = main_file_of(snapshot, kind).unwrap_or(MAIN_FILE);
        let bytes = snapshot.file(main_file).and_then(File::scannable);
        let content = bytes.unwrap_or_default();
        let text = decoding.text(content);
        Skill {
            main_file: main_file.into(),
            frontmatter: Frontmatter::parse(&text),
            text: text.into(),
            encoding: match text::is_utf16(content) {
                true => Encoding::Utf16,
                false => text::decode(content).encoding,
            },
            unreadable: bytes.is_none().then(|| why_unreadable(snapshot, main_file)),
        }
    }

    /// The declared name, or else the folder's, which is what most clients fall back on.
    pub fn name(&self, folder_name: &str) -> String {
        let declared = self
            .frontmatter
            .text("name")
            .filter(|name| !name.is_empty());
        declared.unwrap_or(folder_name).into()
    }

    pub fn description(&self) -> &str {
        self.frontmatter.text("description").unwrap_or_default()
    }

    pub fn body(&self) -> &str {
        &self.text[self.frontmatter.extent.end..]
    }

    pub fn cost(&self, folder_name: &str) -> Cost {
        let characters = |text: &str| {
            text.chars().count() - memchr::memmem::find_iter(text.as_bytes(), "\r\n").count()
        };
        let listed = format!("{} {}", self.name(folder_name), self.trigger());
        Cost {
            catalog_chars: characters(&listed),
            catalog_tokens: estimate_tokens(&listed),
            lines: text::lines_with_offsets(&self.text).count(),
            body_tokens: estimate_tokens(self.body()),
            ratio: characters(self.body().trim()) as f64
                / characters(self.description()).max(1) as f64,
        }
    }

    /// A phrase or a path that shows that the skill is specific to one project.
    pub fn project_hint(&self) -> Option<&str> {
        let claim = text::pattern!(
            r"(?i-u)(?:^|[.,;] |(?:work|working|only|conventions|changes|code) )(?:in|for|of) this (?:repo|repository|project|codebase|monorepo)\b|\bour (?:mono)?repo\b"
        );
        let checkout = text::pattern!(
            r"(?:~|/home/[a-z0-9_.-]+|/Users/[0-9A-Za-z_.-]+)/(?i-u:code|src|dev|projects|work|repos|git|workspace)/[0-9A-Za-z][0-9A-Za-z_.-]+"
        );
        let is_real = |path: &regex::Match| {
            !text::pattern!("(?i-u)my|your|foo|example|name|project$").is_match(path.as_str())
        };
        let found = claim
            .find(self.description())
            .or_else(|| checkout.find_iter(&self.text).find(is_real));
        found.map(|words| words.as_str().trim_matches(['.', ',', ';', ' ']))
    }

    /// The text from which an agent decides whether to use the skill.
    pub fn trigger(&self) -> String {
        let when = self.frontmatter.text("when_to_use").unwrap_or_default();
        text::one_line(&format!("{} {when}", self.description()))
    }
}

/// The file to show first.
fn main_file_of(snapshot: &Snapshot, kind: ItemKind) -> Option<&str> {
    let mut paths = snapshot.entries().keys().map(String::as_str);
    match kind {
        // Capitals sort first, so the proper spelling wins where there are two.
        ItemKind::Skill => paths.find(|path| is_main_file(path)),
        ItemKind::Plugin => plugin::Manifests::of(snapshot)
            .paths()
            .next()
            .or(paths.next()),
        _ => paths.next(),
    }
}

fn why_unreadable(snapshot: &Snapshot, main_file: &str) -> String {
    match snapshot.entries().get(main_file) {
        None => snapshot
            .why_incomplete()
            .unwrap_or_else(|| format!("there is no {MAIN_FILE}")),
        Some(entry) => match (&entry.unread, &entry.file, &entry.link) {
            (Some(cause), ..) => cause.clone(),
            (_, None, Some(target)) => format!("it is a link to {target}, which was not read"),
            _ => "it is larger than the 16 MiB limit".into(),
        },
    }
}

/// How much of an agent's context a skill uses.
#[derive(Debug, Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct Cost {
    /// The name and description, which are in every conversation.
    pub catalog_chars: usize,
    pub catalog_tokens: usize,
    /// The body, which is loaded when the skill is used.
    pub body_tokens: usize,
    pub lines: usize,
    /// Body length over description length.
    pub ratio: f64,
}

impl Cost {
    /// The ratio for display, with a decimal below 10. It rounds down, so 2.96 is not shown as 3.
    pub fn ratio_text(&self) -> String {
        let ratio = (self.ratio * 10.0).floor() / 10.0;
        format!("{ratio:.*}×", usize::from(ratio < 10.0))
    }
}

/// A rough figure: four ASCII characters to a token, and one for any other character.
pub fn estimate_tokens(text: &str) -> usize {
    let ascii = text::count_bytes(text.as_bytes(), |byte| byte.is_ascii());
    ascii.div_ceil(4) + (text.chars().count() - ascii)
}
