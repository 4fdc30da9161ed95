//! The reliability checklist for a skill that runs a script or changes a remote system. An item
//! is met if some line of `SKILL.md` addresses it.

use std::ops::Range;

use crate::item::Skill;
use crate::item::content::Language;
use crate::scan::Capability;
use crate::scan::finding::ChecklistItem;
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::snapshot::{self, Snapshot};
use crate::text::{LineIndex, pattern};

/// Bytes before a script's name in which "run" or an interpreter is looked for.
const LEAD_IN: usize = 120;
const MOST_MENTIONS: usize = 50;

#[derive(Clone, Copy)]
enum AppliesTo {
    /// Skills that run a script of their own, or change a remote system.
    ScriptsOrWrites,
    Scripts,
    /// Skills that change a remote system.
    Writes,
    Secrets,
}

/// Each item's rule, label, term in `procedure.toml`, and the skills that it applies to.
const ITEMS: [(&str, &str, &str, AppliesTo); 8] = [
    (
        "no-preflight",
        "Checks before it acts",
        "preflight",
        AppliesTo::Writes,
    ),
    (
        "no-repeat-safety",
        "Safe to repeat",
        "repeat_safety",
        AppliesTo::Writes,
    ),
    (
        "no-failure-contract",
        "Says how it fails",
        "failure_contract",
        AppliesTo::ScriptsOrWrites,
    ),
    (
        "no-dry-run",
        "Previews its writes",
        "dry_run",
        AppliesTo::Writes,
    ),
    (
        "no-read-back",
        "Reads back what it wrote",
        "read_back",
        AppliesTo::Writes,
    ),
    (
        "no-exclusions",
        "Says when not to use it",
        "exclusions",
        AppliesTo::Writes,
    ),
    (
        "no-secret-care",
        "Keeps secrets out of logs",
        "secret_care",
        AppliesTo::Secrets,
    ),
    (
        "no-probe",
        "Has a case to try it on",
        "probe_case",
        AppliesTo::Scripts,
    ),
];

/// Where `SKILL.md` first says to run a script of the skill's own.
pub fn first_script(snapshot: &Snapshot, skill: &Skill) -> Option<Range<usize>> {
    let is_script = |path: &str| {
        let is_code = !matches!(
            Language::of_file(path, ""),
            Language::Markdown | Language::Html | Language::Data
        );
        is_code
            && (snapshot::parent(path).is_empty()
                || path.starts_with("scripts/")
                || path.starts_with("bin/"))
    };
    let scripts = snapshot
        .files()
        .map(|(path, _)| path)
        .filter(|path| is_script(path));
    let says_to_run = |mention: &Range<usize>| {
        let before = &skill.text[..mention.start];
        let line = before.rsplit('\n').next().unwrap_or_default();
        pattern!(
            r"(?i-u:\b(?:python3?|node|bash|sh|pwsh|run|execute|ejecuta)\b)|\bUse `|\./|运行|执行"
        )
        .is_match(&line[line.floor_char_boundary(line.len().saturating_sub(LEAD_IN))..])
    };
    let mention = |path| {
        let places = skill.text.match_indices(snapshot::base_name(path));
        places
            .take(MOST_MENTIONS)
            .map(|(at, name)| at..at + name.len())
            .find(says_to_run)
    };
    scripts
        .filter_map(mention)
        .min_by_key(|mention| mention.start)
}

/// `source` is the whole of `SKILL.md`.
pub fn check(scan: &mut Scan, source: &Source, skill: &Skill) {
    // A guide shows commands for a reader to pick from, and has no procedure of its own.
    let is_guide = || scan.matcher.has("is_a_guide", &scan.description);
    let write = scan.first_remote_write.clone().filter(|_| !is_guide());
    let script = first_script(scan.snapshot, skill).filter(|_| !is_guide());
    let Some(action) = write.clone().or(script.clone()) else {
        return;
    };
    let text = skill.text.to_ascii_lowercase();
    let lines = LineIndex::new(&text);
    let mut test_files = scan.snapshot.files().map(|(path, _)| path);
    let test_file = test_files
        .find(|path| pattern!(r"(?:^|/)(?:evals?/|tests?/|test[_-])|[._]test\.").is_match(path));
    for (rule, label, term, applies_to) in ITEMS {
        let cause = match applies_to {
            AppliesTo::ScriptsOrWrites => Some(action.clone()),
            AppliesTo::Scripts => script.clone(),
            AppliesTo::Writes => write.clone(),
            AppliesTo::Secrets => {
                let mut names = scan
                    .evidence
                    .values(Capability::Secrets)
                    .map(|name| &name[1..]);
                names.find_map(|name| skill.text.find(name).map(|at| at..at + name.len()))
            }
        };
        let Some(cause) = cause else { continue };
        let said = scan.matcher.find_term(term, &text).next();
        let line = said.map(|said| lines.line_of(said.end.saturating_sub(1)));
        let in_main_file = line.map(|line| (skill.main_file.clone(), line));
        let test_file = test_file.filter(|_| matches!(applies_to, AppliesTo::Scripts));
        let evidence = in_main_file.or(test_file.map(|path| (path.into(), 1)));
        if evidence.is_none() {
            scan.flag(rule, source, cause).add();
        }
        scan.report.checklist.push(ChecklistItem {
            rule: rule.into(),
            label: label.into(),
            evidence,
        });
    }
}
