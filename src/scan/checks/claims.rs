//! Promises in the frontmatter that the skill's capabilities contradict.

use crate::item::Skill;
use crate::scan::hosts::service_name;
use crate::scan::source::TextFile;
use crate::scan::state::{Scan, normalised_fields};
use crate::scan::{Capability, Severity};
use crate::text::human::some_of;

/// What the skill does against a promise. It is `Medium` where the promise may not cover that.
type Contradiction = Option<(Severity, String)>;

/// Is given the normalised field that holds the promise.
type Contradict = fn(&Scan, &str) -> Contradiction;

/// Each term for a promise, with what breaks it.
const PROMISES: [(&str, Contradict); 4] = [
    ("claims_offline", network_use),
    ("claims_read_only", changes),
    ("claims_no_code", code),
    ("claims_no_secrets", secrets),
];

pub fn check(scan: &mut Scan, skill: &Skill) {
    let file = TextFile::new(&skill.main_file, &skill.text);
    for (range, said) in normalised_fields(skill) {
        for (term, contradict) in PROMISES {
            let Some(claim) = scan.matcher.find_term(term, &said).next() else {
                continue;
            };
            let Some((severity, act)) = contradict(scan, &said) else {
                continue;
            };
            let claim = String::from_utf8_lossy(&said.as_bytes()[claim]);
            let claim = claim.trim_matches([' ', '.', ',', ';', ':']);
            scan.flag("contradicted-claim", &file.whole(), range.clone())
                .message(format!("It claims \"{claim}\", but it {act}"))
                .severity(severity)
                .depending_on(&act)
                .add();
        }
    }
}

/// A field that names the service too promises only that some part works offline.
fn network_use(scan: &Scan, said: &str) -> Contradiction {
    let hosts = || scan.evidence.values(Capability::Hosts);
    let is_unnamed = |host: &&String| !service_name(host).is_some_and(|name| said.contains(name));
    listed(Severity::High, "contacts", hosts().filter(is_unnamed))
        .or_else(|| listed(Severity::Medium, "contacts", hosts()))
}

/// "Read-only" is said of what a skill examines. It may still write a report, or tell how to
/// install a tool.
fn changes(scan: &Scan, _: &str) -> Contradiction {
    let is_fixed = |path: &&String| {
        (path.starts_with(['~', '/']) || path.starts_with("$HOME")) && !path.starts_with("/tmp")
    };
    let by_scripts = scan.evidence.values_in_scripts(Capability::Writes);
    let outside = (scan.evidence.values(Capability::Writes))
        .filter(|path| is_fixed(path) || path.starts_with('$'));
    (scan.changes.first())
        .map(|change| (Severity::High, format!("does this: {change}")))
        .or_else(|| listed(Severity::High, "writes", by_scripts.filter(is_fixed)))
        .or_else(|| finding_in(scan, &["destructive-command", "persistence"]))
        .or_else(|| listed(Severity::Medium, "writes", outside))
}

fn code(scan: &Scan, _: &str) -> Contradiction {
    let values = |kind| scan.evidence.values(kind);
    let programs = values(Capability::Unasked).chain(values(Capability::Programs));
    let shells = values(Capability::Tools).filter(|tool| tool.starts_with("Bash"));
    listed(Severity::High, "runs", programs)
        .or_else(|| listed(Severity::High, "is granted", shells))
}

fn secrets(scan: &Scan, _: &str) -> Contradiction {
    let secrets = scan.evidence.values(Capability::Secrets);
    listed(Severity::High, "reads", secrets).or_else(|| finding_in(scan, &["credential-access"]))
}

fn listed<'a>(
    severity: Severity,
    verb: &str,
    values: impl Iterator<Item = &'a String>,
) -> Contradiction {
    let values: Vec<&String> = values.collect();
    (!values.is_empty()).then(|| (severity, format!("{verb} {}", some_of(values, 2))))
}

fn finding_in(scan: &Scan, families: &[&str]) -> Contradiction {
    let is_listed = |family: &String| families.contains(&family.as_str());
    let finding = scan.report.findings.iter().find(|finding| {
        finding.severity >= Severity::Medium && finding.family.iter().any(is_listed)
    })?;
    Some((Severity::High, format!("has a {} finding", finding.rule)))
}
