//! `queue`: lists what awaits a decision.

use std::collections::HashSet;
use std::path::Path;

use serde_json::json;

use super::args::Queue;
use super::open_workspace::{add_inboxes, with_roots};
use super::output;
use crate::catalog::{Catalog, Depth, Entry, Installation, Workspace};
use crate::error::Result;
use crate::intake::inbox;
use crate::report::{self, DIM, paint};
use crate::review::{Listing, find, printed_digests, queue};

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
    let waiting: HashSet<&Path> = listing.queue().into_iter().map(Entry::path).collect();
    let waits =
        |installation: &Installation| waiting.contains(installation.location.path.as_path());
    catalog.read(workspace, Depth::Findings, waits, || {});
    let listing = Listing::of(workspace, &catalog, Depth::Findings);
    let items = listing.queue();
    let elsewhere = queue::waiting_elsewhere(workspace, &listing.ledger);
    printed_digests::remember(workspace, items.iter().copied());
    let notes = [problems, listing.notes.clone()].concat();
    find::remember_roots(workspace);
    let as_text = || {
        notes.iter().for_each(|note| output::note(note));
        let mut text = if items.is_empty() {
            "Nothing waits for a decision.\n".into()
        } else {
            report::text::queue(&workspace.env, &items)
        };
        let mut hint = |line: &str| text += &(paint(DIM, line) + "\n");
        let can_adopt = |item: &&Entry| item.same_as.is_some() && item.rejection.is_none();
        if items.iter().any(can_adopt) {
            hint(
                "`skillvet baseline --adopt` trusts those that are the same as approved elsewhere.",
            );
        } else if !listing.newly_seen_roots().is_empty() {
            hint("`skillvet baseline` trusts the skills that were here already, as found.");
        }
        if elsewhere > 0 {
            hint(&format!("{elsewhere} more in other roots."));
        }
        text
    };
    output.print(as_text, || {
        let items = report::json::each(&items, report::json::queue_item);
        json!({ "items": items, "elsewhere": elsewhere, "notes": notes })
    })
}
