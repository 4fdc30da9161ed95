//! Promises in the frontmatter that the skill's capabilities contradict.

use crate::item::Skill;
use crate::scan::normalise::{Style, normalise};
use crate::scan::source::TextFile;
use crate::scan::state::Scan;
use crate::scan::{Capability, Severity};
use crate::text::human::some_of;

pub fn check(scan: &mut Scan, skill: &Skill) {
    let matcher = scan.matcher;
    let values = |kind| scan.evidence.values(kind);
    let listed = |verb: &str, entries: Vec<&String>| {
        (!entries.is_empty()).then(|| format!("{verb} {}", some_of(entries, 2)))
    };
    let serious = |families: &[&str]| {
        let is_listed = |family: &String| families.contains(&family.as_str());
        let finding = scan.report.findings.iter().find(|finding| {
            finding.severity >= Severity::Medium && finding.family.iter().any(is_listed)
        });
        finding.map(|finding| format!("has a {} finding", finding.rule))
    };
    let outside = values(Capability::Writes)
        .filter(|path| path.starts_with(['~', '/', '$']) && !path.starts_with("/tmp"));
    let network = listed("contacts", values(Capability::Hosts).collect());
    let changes = (scan.changes.first())
        .map(|change| format!("does this: {change}"))
        .or(listed("writes", outside.collect()))
        .or(serious(&["destructive-command", "persistence"]));
    let programs = values(Capability::Unasked).chain(values(Capability::Programs));
    let shells = values(Capability::Tools).filter(|tool| tool.starts_with("Bash"));
    let code = listed("runs", programs.collect()).or(listed("is granted", shells.collect()));
    let secrets = listed("reads", values(Capability::Secrets).collect());
    let contradictions = [
        ("claims_offline", network),
        ("claims_read_only", changes),
        ("claims_no_code", code),
        (
            "claims_no_secrets",
            secrets.or(serious(&["credential-access"])),
        ),
    ];

    let file = TextFile::new(&skill.main_file, &skill.text);
    for field in &skill.frontmatter.fields {
        let said = normalise(&format!("{}: {}", field.key, field.value), Style::Prose);
        for (term, contradiction) in &contradictions {
            let Some(contradiction) = contradiction else {
                continue;
            };
            if let Some(claim) = matcher.find_term(term, &said).next() {
                let claim = String::from_utf8_lossy(&said.as_bytes()[claim]);
                let message = format!(
                    "It claims \"{}\", but it {contradiction}",
                    claim.trim_matches([' ', '.', ',', ';', ':'])
                );
                scan.flag("contradicted-claim", &file.whole(), field.range.clone())
                    .message(message)
                    .depending_on(contradiction)
                    .add();
            }
        }
    }
}
