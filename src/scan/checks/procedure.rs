//! The checklist for a skill that runs things or writes outside itself: could a second run, by
//! another agent, go as well as the first? Each item looks for a line that speaks to it.

use std::ops::Range;

use crate::item::Skill;
use crate::item::content::Language;
use crate::scan::finding::Tick;
use crate::scan::inspection::Inspection;
use crate::scan::source::Source;
use crate::snapshot::{self, Snapshot};
use crate::text::{LineIndex, pattern};

/// Bytes before a script's name in which "run" or an interpreter is looked for.
const LEAD_IN: usize = 120;
const MOST_MENTIONS: usize = 50;

#[derive(Clone, Copy)]
enum For {
    /// Skills that run a script of their own, or write outside.
    Acting,
    Scripts,
    Writing,
    Secrets,
}

/// The rule, its label, the term in `assets/rules/procedure.toml` that ticks it, and whom it is for.
const ITEMS: [(&str, &str, &str, For); 8] = [
    (
        "no-preflight",
        "Checks before it acts",
        "preflight",
        For::Writing,
    ),
    (
        "no-repeat-safety",
        "Safe to repeat",
        "repeat_safety",
        For::Writing,
    ),
    (
        "no-failure-contract",
        "Says how it fails",
        "failure_contract",
        For::Acting,
    ),
    ("no-dry-run", "Previews its writes", "dry_run", For::Writing),
    (
        "no-read-back",
        "Reads back what it wrote",
        "read_back",
        For::Writing,
    ),
    (
        "no-exclusions",
        "Says when not to use it",
        "exclusions",
        For::Writing,
    ),
    (
        "no-secret-care",
        "Keeps secrets out of logs",
        "secret_care",
        For::Secrets,
    ),
    (
        "no-probe",
        "Has a case to try it on",
        "probe_case",
        For::Scripts,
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
pub fn check(inspection: &mut Inspection, source: &Source, skill: &Skill) {
    // A guide shows commands for a reader to pick from, and has no procedure of its own.
    let is_guide = || inspection.matcher.has("is_a_guide", &inspection.claim);
    let write = inspection
        .first_outside_write
        .clone()
        .filter(|_| !is_guide());
    let script = first_script(inspection.snapshot, skill).filter(|_| !is_guide());
    let Some(action) = write.clone().or(script.clone()) else {
        return;
    };
    let text = skill.text.to_ascii_lowercase();
    let lines = LineIndex::new(&text);
    let mut test_files = inspection.snapshot.files().map(|(path, _)| path);
    let test_file = test_files
        .find(|path| pattern!(r"(?:^|/)(?:evals?/|tests?/|test[_-])|[._]test\.").is_match(path));
    for (rule, label, term, audience) in ITEMS {
        let cause = match audience {
            For::Acting => Some(action.clone()),
            For::Scripts => script.clone(),
            For::Writing => write.clone(),
            For::Secrets => {
                let mut names = inspection
                    .capabilities
                    .secrets
                    .iter()
                    .map(|name| &name[1..]);
                names.find_map(|name| skill.text.find(name).map(|at| at..at + name.len()))
            }
        };
        let Some(cause) = cause else { continue };
        let said = (inspection.matcher).end_of_first(inspection.matcher.term(term), &text);
        let said = said.map(|end| {
            (
                skill.main_file.clone(),
                lines.line_of(end.saturating_sub(1)),
            )
        });
        let evidence = said.or(test_file
            .filter(|_| rule == "no-probe")
            .map(|path| (path.into(), 1)));
        if evidence.is_none() {
            inspection.at(rule, source, cause).add();
        }
        inspection.report.checklist.push(Tick {
            rule: rule.into(),
            label: label.into(),
            evidence,
        });
    }
}
