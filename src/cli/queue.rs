//! `queue`: lists what awaits a decision.

use std::collections::HashSet;
use std::path::Path;

use serde_json::json;

use super::args::Queue;
use super::open_workspace::{add_inboxes, with_roots};
use super::output;
use crate::catalog::{Catalog, Depth, Entry, Workspace};
use crate::error::Result;
use crate::intake::inbox;
use crate::report::{self, DIM, paint};
use crate::review::{Listing, find, printed_digests, queue};
use crate::text::human;

pub fn queue(workspace: &Workspace, options: &Queue) -> Result<()> {
    let mut view = with_roots(workspace, &options.view.paths)?;
    add_inboxes(&view.env, &mut view.config, &options.inbox);
    let (workspace, output) = (&view, options.output);
    let problems = inbox::sweep(workspace);
    let mut catalog = Catalog::discover(workspace)?;
    catalog.read(workspace, Depth::Digest, |_| true, || {});
    let listing = Listing::of(workspace, &catalog, Depth::Digest);
    if options.count {
        return output.print(
            || format!("{}\n", listing.waiting()),
            || json!({ "count": listing.waiting() }),
        );
    }
    // Only skills in the queue need to be scanned.
    let waiting: HashSet<&Path> = listing.queue_items().into_iter().map(Entry::path).collect();
    let waits = |entry: &Entry| waiting.contains(entry.path());
    catalog.read(workspace, Depth::Findings, waits, || {});
    let listing = Listing::of(workspace, &catalog, Depth::Findings).weighed(workspace, |_| true);
    let items = listing.queue_items();
    let elsewhere = queue::waiting_elsewhere(workspace, &listing.ledger);
    printed_digests::remember(workspace, items.iter().copied());
    let notes = [problems, listing.notes.clone()].concat();
    find::remember_roots(workspace);
    let as_text = || {
        notes.iter().for_each(|note| output::note(note));
        let mut text = if items.is_empty() {
            "Nothing waits for a decision.\n".into()
        } else {
            report::text::queue(&workspace.env, &listing.queue())
        };
        let mut hint = |line: &str| text += &(paint(DIM, line) + "\n");
        let can_adopt = |item: &&Entry| item.same_as.is_some() && item.rejection.is_none();
        if items.iter().any(|item| item.is_newly_covered) {
            hint("`skillvet baseline --covered` trusts what is now also covered, as found.");
        } else if items.iter().any(can_adopt) {
            hint(
                "`skillvet baseline --adopt` trusts those that are the same as approved elsewhere.",
            );
        } else if !listing.newly_seen_roots().is_empty() {
            hint("`skillvet baseline` trusts the skills that were here already, as found.");
        }
        if items.is_empty() && !listing.unreviewed.is_empty() {
            let paths = listing
                .unreviewed
                .iter()
                .map(|path| report::safe(&workspace.env.shorten(path)));
            hint(&format!("Not reviewed: {}.", human::some_of(paths, 4)));
        }
        if elsewhere > 0 {
            hint(&format!("{elsewhere} more in other roots."));
        }
        text
    };
    output.print(as_text, || {
        let queue = listing.queue().into_iter();
        let groups: Vec<&Entry> = queue.filter(|entry| entry.is_group()).collect();
        json!({
            "items": report::json::each(&items, report::json::queue_item),
            "groups": report::json::each(&groups, report::json::queue_item),
            "elsewhere": elsewhere,
            "notes": notes,
            "unreviewed": report::json::paths(&listing.unreviewed),
        })
    })
}
