//! For `--strict`: whether the skill that an agent is about to use is trusted as it stands.

use crate::catalog::discover::Site;
use crate::catalog::{Catalog, Depth, Entry, Workspace};
use crate::error::Result;
use crate::gate::Client;
use crate::skill::{MAIN_FILE, frontmatter::Frontmatter};
use crate::store::records::Place;
use crate::sys::fs;
use crate::text;

/// Frontmatter is no longer than this.
const HEAD_BYTES: u64 = 65 << 10;

/// Clients settle a clash of names in different ways, so every skill of the name must be trusted.
pub fn untrusted_named(workspace: &Workspace, client: Client, name: &str) -> Result<Option<Entry>> {
    // `plugin:name`, `category/name` and `/name` all end in the name.
    let name = name.trim().rsplit([':', '/']).next().unwrap_or_default();
    let declares_it = |site: &Site| {
        let head = fs::read_start(&site.place.path.join(MAIN_FILE), HEAD_BYTES).unwrap_or_default();
        let frontmatter = Frontmatter::parse(&text::decode(&head).text);
        (frontmatter.text("name")).is_some_and(|declared| declared.eq_ignore_ascii_case(name))
    };
    untrusted(workspace, |site| {
        let is_folder = |folder: &String| folder.eq_ignore_ascii_case(name);
        let is_loaded = site.clients.contains(client.id()) || site.clients.is_empty();
        is_loaded && (site.folder_names().iter().any(is_folder) || declares_it(site))
    })
}

pub fn untrusted_at(workspace: &Workspace, place: &Place) -> Result<Option<Entry>> {
    untrusted(
        &workspace.viewing(std::slice::from_ref(&place.route))?,
        |_| true,
    )
}

fn untrusted(workspace: &Workspace, is_meant: impl Fn(&Site) -> bool) -> Result<Option<Entry>> {
    let mut catalog = Catalog::discover(workspace)?;
    catalog.read(workspace, Depth::Digest, is_meant, || {});
    let mut entries = catalog.present(workspace).into_iter();
    Ok(entries.find(|entry| entry.status.awaits_decision()))
}
