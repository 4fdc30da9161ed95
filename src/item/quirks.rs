//! Irregularities in a `SKILL.md` that some clients accept and others do not.

use serde::{Deserialize, Serialize};

use super::frontmatter::Fault;
use super::{MAIN_FILE, MAX_DESCRIPTION, MAX_NAME, Skill, data};
use crate::snapshot::{File, Snapshot};
use crate::text::{Encoding, pattern};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Quirk {
    FileNameCase,
    Undecodable,
    BadYaml,
    UnquotedColon,
    ByteOrderMark,
    NoName,
    NoDescription,
    OddName,
    LongName,
    OtherName,
    LongDescription,
    ManualOnly,
    /// Only Codex reads the file that says so.
    NoImplicitInvocation,
}

impl Quirk {
    pub fn phrase(self) -> &'static str {
        match self {
            Quirk::FileNameCase => "the file is not named exactly SKILL.md",
            Quirk::Undecodable => "SKILL.md is not readable UTF-8",
            Quirk::BadYaml => "the frontmatter is not valid",
            Quirk::UnquotedColon => "a value with `: ` is not quoted",
            Quirk::ByteOrderMark => "SKILL.md starts with a byte-order mark",
            Quirk::NoName => "it has no name",
            Quirk::NoDescription => "it has no description",
            Quirk::OddName => "its name is not lower-case letters, digits and hyphens",
            Quirk::LongName => "its name is over 64 characters",
            Quirk::OtherName => "its name is not its folder's",
            Quirk::LongDescription => "its description is over 1,024 characters",
            Quirk::ManualOnly => "it has disable-model-invocation",
            Quirk::NoImplicitInvocation => "agents/openai.yaml turns allow_implicit_invocation off",
        }
    }
}

/// Whether every client takes this as a name.
pub fn is_plain_name(name: &str) -> bool {
    pattern!("^[a-z0-9]+(?:-[a-z0-9]+)*$").is_match(name)
}

fn forbids_implicit_invocation(snapshot: &Snapshot) -> bool {
    let path = "agents/openai.yaml";
    let text = snapshot.file(path).and_then(File::text);
    let text = text.filter(|text| text.contains("allow_implicit_invocation"));
    let document = text.and_then(|text| data::parse(path, &text).ok());
    document.is_some_and(|one| data::is_false(&one["policy"]["allow_implicit_invocation"]))
}

impl Skill {
    pub fn quirks(&self, snapshot: &Snapshot, folder_name: &str) -> Vec<Quirk> {
        let faults = || self.frontmatter.faults.iter().map(|(fault, _)| fault);
        let is_broken = |fault: &Fault| {
            matches!(
                fault,
                Fault::Misplaced | Fault::Unclosed | Fault::Invalid(_) | Fault::Duplicate(_)
            )
        };
        let name = self.name("");
        let manual = self.frontmatter.text("disable-model-invocation");
        let is_foreign = matches!(self.encoding, Encoding::Utf16 | Encoding::Invalid);
        let all = [
            (Quirk::FileNameCase, self.main_file != MAIN_FILE),
            (Quirk::Undecodable, self.unreadable.is_some() || is_foreign),
            (Quirk::BadYaml, faults().any(is_broken)),
            (
                Quirk::UnquotedColon,
                faults().any(|fault| matches!(fault, Fault::UnquotedColon(_))),
            ),
            (Quirk::ByteOrderMark, self.encoding == Encoding::Utf8WithBom),
            (Quirk::NoName, name.is_empty()),
            (Quirk::NoDescription, self.description().is_empty()),
            (Quirk::OddName, !name.is_empty() && !is_plain_name(&name)),
            (Quirk::LongName, name.chars().count() > MAX_NAME),
            (Quirk::OtherName, !name.is_empty() && name != folder_name),
            (
                Quirk::LongDescription,
                self.description().chars().count() > MAX_DESCRIPTION,
            ),
            (
                Quirk::ManualOnly,
                manual.is_some_and(|value| value.eq_ignore_ascii_case("true")),
            ),
            (
                Quirk::NoImplicitInvocation,
                forbids_implicit_invocation(snapshot),
            ),
        ];
        all.into_iter()
            .filter_map(|(quirk, has)| has.then_some(quirk))
            .collect()
    }
}
