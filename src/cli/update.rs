//! `update`: asks which sources to fetch, and prints what each had.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::args::Update;
use super::{decide, progress};
use crate::catalog::{Catalog, Depth, Entry, Workspace};
use crate::error::{Code, Result};
use crate::intake::updates::{self, Fate, Outcome, Upstream};
use crate::report::{BOLD, DIM, PLAIN, YELLOW, paint, safe, text};
use crate::review::find;
use crate::text::human;

/// Returns whether a source or an item failed.
pub fn update(workspace: &Workspace, options: &Update) -> Result<bool> {
    let mut catalog = Catalog::discover(workspace)?;
    catalog.read(workspace, Depth::Digest, |_| true, || {});
    let installed = catalog.present_so_far();
    let named: Vec<Entry> = options
        .item
        .iter()
        .map(|item| updatable(workspace, &installed, item))
        .collect::<Result<_>>()?;
    let upstreams = updates::upstreams(if named.is_empty() { &installed } else { &named }.iter());
    let hosts = confirm(&upstreams, options)?;
    let bar = progress::bar_of("Fetching", upstreams.len(), "sources");
    bar.tick();
    let outcomes = updates::run(workspace, &upstreams, &installed, &hosts, || bar.inc(1));
    bar.finish_and_clear();
    let outcomes = outcomes?;
    let to_json = |one: &Outcome| {
        let ids: Vec<String> = one.proposals.iter().map(|id| format!("p{id}")).collect();
        json!({ "source": one.source, "names": one.names, "outcome": one.fate, "detail": one.detail, "proposals": ids })
    };
    options.output.print(
        || as_text(&outcomes),
        || json!({ "updates": outcomes.iter().map(to_json).collect::<Value>() }),
    )?;
    Ok(outcomes.iter().any(|one| one.fate == Fate::Failed))
}

/// The installed item, or for a plugin's skill, its plugin.
fn updatable(workspace: &Workspace, installed: &[Entry], item: &str) -> Result<Entry> {
    let entry = find::skill(workspace, item)?.entry;
    let plugin = entry.plugin().filter(|plugin| !plugin.installs.is_empty());
    let own = plugin.and_then(|plugin| installed.iter().find(|one| one.path() == plugin.path));
    let entry = own.cloned().unwrap_or(entry);
    match entry.origin {
        Some(_) => Ok(entry),
        None => Err(Code::NotFound.because(format!("no record says where {} came from; `skillvet propose SOURCE` fetches from a source that you name", entry.name()))),
    }
}

/// Returns the hosts that the user allows although only a claim names them.
fn confirm(upstreams: &[Upstream], options: &Update) -> Result<Vec<String>> {
    let fetchable = || upstreams.iter().filter(|one| !one.origin.is_not_git);
    let line = |one: &Upstream| {
        format!(
            "  {}  {}\n",
            safe(&one.name()),
            paint(DIM, &safe(&human::some_of(one.item_names(), 3)))
        )
    };
    let known: String = fetchable()
        .filter(|one| !one.needs_consent)
        .map(line)
        .collect();
    if !options.yes && !known.is_empty() {
        decide::ask_to_confirm(
            &format!("{known}Fetch from these, and queue what is newer? [y/N] "),
            None,
            "--yes",
        )?;
    }
    let mut allowed = options.allow_host.clone();
    let claimed = || fetchable().filter(|one| one.needs_consent);
    let hosts: BTreeSet<String> = claimed().map(|one| one.origin.host()).collect();
    for host in hosts
        .into_iter()
        .filter(|host| !options.allow_host.contains(host))
    {
        let sources: String = claimed()
            .filter(|one| one.origin.host() == host)
            .map(line)
            .collect();
        let question = format!(
            "{sources}Only a claim or a changed record names {}. Fetch from it? [y/N] ",
            safe(&host)
        );
        allowed.extend(
            decide::ask_to_confirm(&question, None, "")
                .is_ok()
                .then_some(host),
        );
    }
    Ok(allowed)
}

fn as_text(outcomes: &[Outcome]) -> String {
    if outcomes.is_empty() {
        return "No installed item has a record of where it came from.\n".into();
    }
    let mut out = String::new();
    for same_source in outcomes.chunk_by(|one, next| one.source == next.source) {
        let row = |one: &Outcome| {
            let style = if one.fate == Fate::Staged {
                PLAIN
            } else {
                YELLOW
            };
            vec![
                (PLAIN, format!("  {}", human::some_of(&one.names, 2))),
                (style, one.phrase()),
            ]
        };
        let rows: Vec<_> = same_source
            .iter()
            .filter(|one| one.fate != Fate::Current)
            .map(row)
            .collect();
        if !rows.is_empty() {
            out += &format!(
                "{}\n{}",
                paint(BOLD, &safe(&same_source[0].source)),
                text::table(&rows)
            );
        }
    }
    let is_queued = outcomes.iter().any(|one| !one.proposals.is_empty());
    out + &updates::summary(outcomes)
        + if is_queued {
            " Run `skillvet` to review.\n"
        } else {
            "\n"
        }
}
