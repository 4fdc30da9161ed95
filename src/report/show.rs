//! The text output of `skillvet show`.

use super::mask::mask_keys;
use super::text::{facts, heading, table};
use super::{BOLD, DIM, GREEN, PLAIN, YELLOW, paint, style_of};
use crate::catalog::Entry;
use crate::catalog::client_status::ClientStatus;
use crate::item::Skill;
use crate::review::{Fact, leads};
use crate::scan::read_first::ReadFirst;
use crate::scan::{ChecklistItem, Evidence, Finding};
use crate::snapshot::Snapshot;
use crate::sys::Env;
use crate::text::{human, visible};

pub fn text(
    env: &Env,
    entry: &Entry,
    snapshot: &Snapshot,
    brief: &[Fact],
    first: &ReadFirst,
    matrix: &[ClientStatus],
) -> String {
    let skill = Skill::parse_item(snapshot, entry.kind());
    let mut out = heading(entry) + &facts(brief) + &details(env, entry);
    for (title, section) in [
        ("Files", files(snapshot)),
        ("Findings", findings(&entry.report.findings)),
        ("Capabilities", capabilities(&entry.report.evidence)),
        ("Read first", read_first(first)),
        ("Checklist", checklist(&entry.report.checklist)),
        ("Clients", clients(matrix)),
        (&skill.main_file, visible::block(&mask_keys(&skill.text))),
    ] {
        // Indented, so that the skill's text cannot pass for one of these headings.
        let lines: String = section.lines().map(|line| format!("  {line}\n")).collect();
        let lines = if lines.is_empty() { "  none\n" } else { &lines };
        out += &format!("\n{}\n{lines}", paint(BOLD, title));
    }
    out
}

fn details(env: &Env, entry: &Entry) -> String {
    let mut rows = Vec::new();
    let mut add = |label: &str, value| rows.push(vec![(DIM, label.into()), (PLAIN, value)]);
    add("path", env.shorten(entry.path()));
    add(
        "digest",
        entry.digest().map(String::from).unwrap_or_default(),
    );
    for link in &entry.location().links {
        add("link", env.shorten(&link.path));
    }
    if let Some(plugin) = entry.plugin().filter(|_| entry.kind().is_skill()) {
        add("plugin", plugin.title());
    }
    if let Some(origin) = &entry.origin {
        add("origin", origin.phrase());
    }
    for file in &entry.summary.plugin_files {
        add("uses", format!("{file}, in the plugin"));
    }
    match entry.loaded_by() {
        _ if !entry.status.is_on_disk() => {}
        Ok(clients) => add("loaded by", human::some_of(clients, 20)),
        Err(why) => add("not loaded", why),
    }
    let cost = entry.summary.cost;
    let (always, on_use) = (cost.catalog_tokens, cost.body_tokens);
    if entry.kind().is_skill() {
        add("tokens", format!("~{always} always, ~{on_use} on use"));
    }

    table(&rows)
}

fn files(snapshot: &Snapshot) -> String {
    let mut rows = Vec::new();
    for (path, entry) in snapshot.entries() {
        let file = entry.file.as_ref();
        let size = file.map(|file| human::size(file.size)).unwrap_or_default();
        let remark = match (&entry.link, &entry.unread) {
            (Some(target), _) => format!("-> {target}"),
            (_, Some(cause)) => cause.clone(),
            _ if file.is_some_and(|file| file.executable) => "executable".into(),
            _ => String::new(),
        };
        rows.push(vec![(PLAIN, path.clone()), (DIM, size), (YELLOW, remark)]);
    }
    for path in &snapshot.disk.by_products {
        let cells = [path, "", "by-product, not in the digest"];
        rows.push(cells.map(|cell| (DIM, cell.into())).into());
    }
    table(&rows)
}

fn findings(findings: &[Finding]) -> String {
    let row = |finding: &Finding| {
        let message = match &finding.accepted {
            Some(reason) => format!("{} [accepted: {reason}]", finding.message),
            None => finding.message.clone(),
        };
        vec![
            (style_of(finding.severity), finding.severity.name().into()),
            (DIM, finding.id[..8].into()),
            (PLAIN, finding.location()),
            (PLAIN, message),
        ]
    };
    table(&findings.iter().map(row).collect::<Vec<_>>())
}

fn capabilities(evidence: &[Evidence]) -> String {
    let places = |found: &Evidence| {
        let lines: Vec<String> = found.lines.iter().map(u32::to_string).collect();
        format!("{}:{}", found.file, lines.join(","))
    };
    let row = |same: &[Evidence]| {
        let what = format!("{} {}", same[0].kind.verb(), same[0].value);
        vec![
            (PLAIN, what),
            (DIM, human::some_of(same.iter().map(places), 4)),
        ]
    };
    let capabilities =
        evidence.chunk_by(|one, next| (one.kind, &one.value) == (next.kind, &next.value));
    table(&capabilities.map(row).collect::<Vec<_>>())
}

fn read_first(first: &ReadFirst) -> String {
    let row = |fact: Fact| {
        let place = fact.place.map(|place| place.to_string());
        vec![(DIM, place.unwrap_or_default()), (PLAIN, fact.text)]
    };
    table(
        &leads::passages(first)
            .into_iter()
            .map(row)
            .collect::<Vec<_>>(),
    )
}

fn checklist(items: &[ChecklistItem]) -> String {
    let row = |item: &ChecklistItem| match &item.evidence {
        Some((file, line)) => vec![
            (GREEN, "yes".into()),
            (PLAIN, item.label.clone()),
            (DIM, format!("{file}:{line}")),
        ],
        None => vec![
            (YELLOW, "no".into()),
            (PLAIN, item.label.clone()),
            (DIM, String::new()),
        ],
    };
    table(&items.iter().map(row).collect::<Vec<_>>())
}

fn clients(matrix: &[ClientStatus]) -> String {
    let row = |one: &ClientStatus| {
        let why = one.why.clone().unwrap_or_default();
        vec![
            (PLAIN, one.client.into()),
            (PLAIN, one.loading.phrase().into()),
            (DIM, why),
        ]
    };
    table(&matrix.iter().map(row).collect::<Vec<_>>())
}
