//! For `--strict`: whether the skill or command that an agent or a person is about to use is trusted as it stands.

use crate::catalog::{Catalog, Depth, Entry, Installation, Workspace};
use crate::error::Result;
use crate::item::frontmatter::Frontmatter;
use crate::item::{ItemKind, MAIN_FILE};
use crate::sys::fs;
use crate::text;
use crate::tree::{Location, Plugin};

/// How much of `SKILL.md` is read to find the frontmatter.
const HEAD_BYTES: u64 = 65 << 10;

/// Clients choose differently between skills with one name, so all of them must be trusted.
pub fn untrusted_named(workspace: &Workspace, client: &str, name: &str) -> Result<Option<Entry>> {
    // `plugin:name`, `category/name` and `/name` all end in the name.
    let called = name.trim().trim_start_matches('/');
    let name = called.rsplit([':', '/']).next().unwrap_or_default();
    let prefix = called.split_once(':').map(|(plugin, _)| plugin);
    // A plugin's commands, and the scripts that its skills run, are in its own item.
    let has_it = |plugin: &Plugin| match prefix {
        Some(prefix) => plugin.name.eq_ignore_ascii_case(prefix),
        None => [format!("commands/{name}.md"), format!("skills/{name}")]
            .iter()
            .any(|path| plugin.path.join(path).exists()),
    };
    let declares_it = |installation: &Installation| {
        let head = fs::read_start(&installation.location.path.join(MAIN_FILE), HEAD_BYTES)
            .unwrap_or_default();
        let frontmatter = Frontmatter::parse(&text::decode(&head).text);
        (frontmatter.text("name")).is_some_and(|declared| declared.eq_ignore_ascii_case(name))
    };
    let view = Workspace {
        config_files: Vec::new(),
        ..workspace.clone()
    };
    untrusted(&view, |installation| {
        let is_folder = |folder: &String| folder.eq_ignore_ascii_case(name);
        let is_loaded = installation.clients.contains(client) || installation.clients.is_empty();
        let location = &installation.location;
        is_loaded
            && match location.kind {
                ItemKind::Skill => {
                    installation.folder_names().iter().any(is_folder)
                        || is_folder(&location.default_name())
                        || declares_it(installation)
                }
                ItemKind::FileSkill | ItemKind::Command => is_folder(&location.default_name()),
                ItemKind::Plugin => location.as_plugin().is_some_and(has_it),
                ItemKind::Agent | ItemKind::Config => false,
            }
    })
}

pub fn untrusted_at(workspace: &Workspace, location: &Location) -> Result<Option<Entry>> {
    let view = workspace.viewing(std::slice::from_ref(&location.route))?;
    untrusted(&view, |_| true)
}

fn untrusted(
    workspace: &Workspace,
    is_meant: impl Fn(&Installation) -> bool + Sync,
) -> Result<Option<Entry>> {
    let mut catalog = Catalog::discover(workspace)?;
    catalog.read(
        workspace,
        Depth::Digest,
        |entry| is_meant(&entry.installation),
        || {},
    );
    let mut entries = catalog.present_so_far().into_iter();
    Ok(entries.find(|entry| entry.is_waiting() && entry.paired_until.is_none()))
}
