//! The pane with a skill's checklist, and with what each client does with it.

use super::list::Row;
use crate::catalog::Entry;
use crate::catalog::matrix::{self, Fate, Namesakes, Standing};
use crate::review::Listing;
use crate::scan::Tick;
use crate::sys::Env;

pub enum Check {
    Heading(&'static str),
    Tick(Tick),
    Client(Standing),
}

pub fn rows(env: &Env, listing: &Listing, entry: &Entry) -> Vec<Row<Check>> {
    let heading = |text| Row {
        key: None,
        item: Check::Heading(text),
    };
    let mut rows = Vec::new();
    rows.extend((!entry.report.checklist.is_empty()).then(|| heading("It acts, so:")));
    rows.extend(entry.report.checklist.iter().map(|tick| Row {
        key: Some(tick.rule.clone()),
        item: Check::Tick(tick.clone()),
    }));

    let folder = entry.site.place.route.file_name();
    let is_namesake = |other: &&Entry| {
        other.name() == entry.name() || other.site.place.route.file_name() == folder
    };
    let mut standings = matrix::of(
        env,
        entry,
        &Namesakes::of(listing.entries.iter().filter(is_namesake)),
    );
    standings.sort_by_key(|standing| (standing.fate == Fate::Elsewhere, standing.fate));
    rows.push(heading(if entry.site.clients.is_empty() {
        "Clients, once installed:"
    } else {
        "Clients:"
    }));
    rows.extend(standings.into_iter().map(|standing| Row {
        key: Some(standing.client.into()),
        item: Check::Client(standing),
    }));
    rows
}
