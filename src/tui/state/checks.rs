//! The pane with a skill's checklist, and with what each client does with it.

use super::list::Row;
use crate::catalog::Entry;
use crate::catalog::client_status::{self, ClientStatus, Loading, NameIndex};
use crate::review::Listing;
use crate::scan::Tick;
use crate::sys::Env;

pub enum Check {
    Heading(&'static str),
    Tick(Tick),
    Client(ClientStatus),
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

    let folder = entry.installation.location.route.file_name();
    let is_namesake = |other: &&Entry| {
        other.name() == entry.name() || other.installation.location.route.file_name() == folder
    };
    let mut client_statuses = client_status::of(
        env,
        entry,
        &NameIndex::of(listing.entries.iter().filter(is_namesake)),
    );
    client_statuses.sort_by_key(|client_status| {
        (
            client_status.loading == Loading::Elsewhere,
            client_status.loading,
        )
    });
    rows.push(heading(if entry.installation.clients.is_empty() {
        "Clients, once installed:"
    } else {
        "Clients:"
    }));
    rows.extend(client_statuses.into_iter().map(|client_status| Row {
        key: Some(client_status.client.into()),
        item: Check::Client(client_status),
    }));
    rows
}
