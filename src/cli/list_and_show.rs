//! `list` and `show`.

use serde_json::json;

use super::args::Output;
use super::{output, progress};
use crate::catalog::client_status::{self, Loading, NameIndex};
use crate::catalog::{Depth, Entry, Status, Workspace};
use crate::error::Result;
use crate::report;
use crate::review::{Listing, find, printed_digests};
use crate::text::human;

pub fn list(workspace: &Workspace, output: Output) -> Result<()> {
    let catalog = progress::scan_all(workspace)?;
    let listing = Listing::of(workspace, &catalog, Depth::Findings);
    let (skills, others) = sorted(&listing.entries);
    printed_digests::remember(workspace, &listing.entries);
    find::remember_roots(workspace);
    let as_text = || {
        listing.notes.iter().for_each(|note| output::note(note));
        let all = [&skills[..], &others[..]].concat();
        if all.is_empty() {
            no_skills_message(workspace)
        } else {
            report::text::list(&workspace.env, &all)
        }
    };
    let each = |entries: &[&Entry]| report::json::each(entries, report::json::entry);
    output.print(as_text, || {
        json!({
            "skills": each(&skills),
            "others": each(&others),
            "configs": each(&Vec::from_iter(&catalog.mcp_configs(workspace))),
            "notes": listing.notes,
            "unreviewed": report::json::paths(&listing.unreviewed),
        })
    })
}

pub fn show(workspace: &Workspace, item: &str, output: Output) -> Result<()> {
    let find::Found { listing, entry, .. } = find::item(workspace, item)?;
    let snapshot = workspace.snapshot_of(&entry)?;
    printed_digests::remember(workspace, [&entry]);
    let mut matrix = client_status::of(&workspace.env, &entry, &NameIndex::of(&listing.entries));
    matrix.retain(|status| entry.kind().is_skill() || status.loading != Loading::Elsewhere);
    matrix.retain(|_| entry.kind().is_skill() || !entry.installation.clients.is_empty());
    let brief = listing.brief(&entry, &snapshot);
    let first = workspace
        .book
        .read_first(&snapshot, &entry.report, |_, _| true);
    output.print(
        || report::show::text(&workspace.env, &entry, &snapshot, &brief, &first, &matrix),
        || {
            report::json::merged(
                report::json::skill_details(&entry, &snapshot, &matrix),
                report::json::read_first(&first),
            )
        },
    )
}

/// Skills and other items apart, each sorted by path.
pub fn sorted(entries: &[Entry]) -> (Vec<&Entry>, Vec<&Entry>) {
    let mut entries: Vec<&Entry> = entries
        .iter()
        .filter(|entry| entry.status != Status::Proposed)
        .collect();
    entries.sort_by_key(|entry| entry.path().as_os_str());
    entries
        .into_iter()
        .partition(|entry| entry.kind().is_skill())
}

pub fn no_skills_message(workspace: &Workspace) -> String {
    let roots = workspace.roots.iter();
    let looked = human::some_of(roots.map(|root| workspace.env.shorten(&root.path)), 4);
    format!(
        "No skills found in {}.\nName a folder, or try `skillvet demo`.\n",
        report::safe(&looked)
    )
}
