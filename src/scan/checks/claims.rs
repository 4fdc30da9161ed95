//! Promises in the frontmatter that the skill's capabilities contradict.

use crate::item::Skill;
use crate::scan::Severity;
use crate::scan::inspection::Inspection;
use crate::scan::normalise::{Style, normalise};
use crate::scan::source::TextFile;
use crate::text::human::some_of;

pub fn check(inspection: &mut Inspection, skill: &Skill) {
    let matcher = inspection.matcher;
    let capabilities = &inspection.capabilities;
    let listed = |verb: &str, entries: Vec<&String>| {
        (!entries.is_empty()).then(|| format!("{verb} {}", some_of(entries, 2)))
    };
    let grave = |families: &[&str]| {
        let in_family = |family: &Option<String>| {
            family
                .as_deref()
                .is_some_and(|family| families.contains(&family))
        };
        let finding = inspection
            .report
            .findings
            .iter()
            .find(|finding| finding.severity >= Severity::Medium && in_family(&finding.family));
        finding.map(|finding| format!("has a {} finding", finding.rule))
    };
    let outside = capabilities
        .writes
        .iter()
        .filter(|path| path.starts_with(['~', '/', '$']) && !path.starts_with("/tmp"));
    let changes = inspection
        .changes
        .first()
        .map(|change| format!("does this: {change}"));
    let contradictions = [
        (
            "claims_offline",
            listed("contacts", capabilities.hosts.iter().collect()),
        ),
        (
            "claims_read_only",
            changes
                .or(listed("writes", outside.collect()))
                .or(grave(&["destructive-command", "persistence"])),
        ),
        (
            "claims_no_code",
            listed(
                "runs",
                capabilities
                    .unasked
                    .iter()
                    .chain(&capabilities.programs)
                    .collect(),
            )
            .or(listed(
                "is granted",
                capabilities
                    .tools
                    .iter()
                    .filter(|tool| tool.starts_with("Bash"))
                    .collect(),
            )),
        ),
        (
            "claims_no_secrets",
            listed("reads", capabilities.secrets.iter().collect())
                .or(grave(&["credential-access"])),
        ),
    ];

    let file = TextFile::new(&skill.main_file, &skill.text);
    for field in &skill.frontmatter.fields {
        let said = normalise(&format!("{}: {}", field.key, field.value), Style::Prose);
        for (term, contradiction) in &contradictions {
            let Some(contradiction) = contradiction else {
                continue;
            };
            if let Some(claim) = matcher.find_iter(matcher.term(term), &said).next() {
                let claim = String::from_utf8_lossy(&said.as_bytes()[claim]);
                let message = format!(
                    "It claims \"{}\", but it {contradiction}",
                    claim.trim_matches([' ', '.', ',', ';', ':'])
                );
                inspection
                    .at("contradicted-claim", &file.whole(), field.range.clone())
                    .saying(message)
                    .depending_on(contradiction)
                    .add();
            }
        }
    }
}
