//! For `--strict`: whether the skill that an agent is about to use is trusted as it stands.

use crate::catalog::{Catalog, Depth, Entry, Installation, Workspace};
use crate::error::Result;
use crate::item::MAIN_FILE;
use crate::item::frontmatter::Frontmatter;
use crate::sys::fs;
use crate::text;
use crate::tree::Location;

/// How much of `SKILL.md` is read to find the frontmatter.
const HEAD_BYTES: u64 = 65 << 10;

/// Clients choose differently between skills with one name, so all of them must be trusted.
pub fn untrusted_named(workspace: &Workspace, client: &str, name: &str) -> Result<Option<Entry>> {
    // `plugin:name`, `category/name` and `/name` all end in the name.
    let name = name.trim().rsplit([':', '/']).next().unwrap_or_default();
    let declares_it = |installation: &Installation| {
        let head = fs::read_start(&installation.location.path.join(MAIN_FILE), HEAD_BYTES)
            .unwrap_or_default();
        let frontmatter = Frontmatter::parse(&text::decode(&head).text);
        (frontmatter.text("name")).is_some_and(|declared| declared.eq_ignore_ascii_case(name))
    };
    untrusted(workspace, |installation| {
        let is_folder = |folder: &String| folder.eq_ignore_ascii_case(name);
        let is_loaded = installation.clients.contains(client) || installation.clients.is_empty();
        is_loaded
            && (installation.folder_names().iter().any(is_folder) || declares_it(installation))
    })
}

pub fn untrusted_at(workspace: &Workspace, location: &Location) -> Result<Option<Entry>> {
    let view = workspace.viewing(std::slice::from_ref(&location.route))?;
    untrusted(&view, |_| true)
}

fn untrusted(
    workspace: &Workspace,
    is_meant: impl Fn(&Installation) -> bool,
) -> Result<Option<Entry>> {
    let mut catalog = Catalog::discover(workspace)?;
    catalog.read(workspace, Depth::Digest, is_meant, || {});
    let mut entries = catalog.present(workspace).into_iter();
    Ok(entries.find(|entry| entry.status.awaits_decision()))
}
