//! Advice on how a skill is laid out. None of it counts for the verdict.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use memchr::memmem;

use crate::item::content::Language;
use crate::item::markdown::{Kind, Outline};
use crate::item::{self, ADVISED_LINES, ADVISED_TOKENS, Skill, references};
use crate::scan::Severity;
use crate::scan::inspection::Inspection;
use crate::scan::source::Source;
use crate::snapshot::{self, Snapshot};
use crate::text::{human, pattern};
use crate::tree;

/// A content ratio under this is worth a milder note than one under `THIN_RATIO`.
const LEAN_RATIO: f64 = 5.0;
/// Each file that `SKILL.md` does not name is looked for in all the others, up to this many.
const MAX_SEARCHED_NAMES: usize = 40;

/// `source` is the whole of `SKILL.md`.
pub fn check_skill(inspection: &mut Inspection, source: &Source, skill: &Skill) {
    let (main_file, cost) = (&skill.main_file, skill.cost(""));
    if cost.lines > ADVISED_LINES || cost.body_tokens > ADVISED_TOKENS {
        let size = format!("{} lines, about {} tokens", cost.lines, cost.body_tokens);
        inspection
            .on_file("body-too-long", main_file)
            .about(size)
            .add();
    }
    if skill.body().trim().is_empty() {
        inspection.on_file("body-empty", main_file).add();
    } else if cost.ratio < LEAN_RATIO && !skill.description().is_empty() {
        let severity = if cost.ratio < item::THIN_RATIO {
            Severity::Low
        } else {
            Severity::Info
        };
        let draft = inspection.on_file("content-ratio", main_file);
        draft
            .about(format!("{} as long", cost.ratio_text()))
            .rated(severity)
            .add();
    }
    let description = skill
        .frontmatter
        .field("description")
        .filter(|_| !skill.description().is_empty());
    if let Some(field) = description
        && !inspection.matcher.has("says_when", &inspection.claim)
    {
        inspection
            .at("description-no-trigger", source, field.range.clone())
            .add();
    }
    check_provenance(inspection, skill);
    check_paths(inspection, source);
    for (path, call) in references::run_without_permission(inspection.snapshot, &skill.text) {
        inspection
            .at("script-not-executable", source, call)
            .about(path)
            .add();
    }
    let unmentioned = unmentioned(inspection.snapshot, skill);
    if let Some(first) = unmentioned.first() {
        inspection
            .on_file("resource-unmentioned", first)
            .about(human::some_of(&unmentioned, 2))
            .add();
    }
}

fn check_provenance(inspection: &mut Inspection, skill: &Skill) {
    let has_field = |key| skill.frontmatter.field(key).is_some();
    let is_licence = |path: &String| pattern!("(?i-u)^(?:licen[cs]e|copying)").is_match(path);
    let metadata = skill
        .frontmatter
        .field("metadata")
        .map(|field| field.written.as_str());
    let facts = [
        (
            "license",
            has_field("license") || inspection.snapshot.entries().keys().any(is_licence),
        ),
        (
            "metadata.version",
            has_field("version") || metadata.is_some_and(|pairs| pairs.contains("version")),
        ),
        // The specification wants it only of a skill that needs something of its machine.
        (
            "compatibility",
            has_field("compatibility")
                || super::procedure::first_script(inspection.snapshot, skill).is_none(),
        ),
    ];
    let missing: Vec<&str> = facts
        .into_iter()
        .filter(|fact| !fact.1)
        .map(|fact| fact.0)
        .collect();
    if !missing.is_empty() && !skill.frontmatter.extent.is_empty() {
        inspection
            .on_file("provenance-missing", &skill.main_file)
            .about(missing.join(", "))
            .add();
    }
}

fn check_paths(inspection: &mut Inspection, source: &Source) {
    let homes = pattern!(
        r#"(?:^|[\s`"'(=])((?:/Users/|/home/|[A-Z]:\\{1,2}Users\\{1,2})([A-Za-z][0-9A-Za-z._-]+)[/\\][^\s`"')]*)"#
    );
    let is_anybody = |name: &str| {
        pattern!("(?i-u)^(?:me|you|dev|foo|alice|bob|j(?:ohn|ane)[a-z._-]*|public|shared|runner|ubuntu|node|app|site|logfiles|linuxbrew|vscode|claude|agent)$|user|name|your|example").is_match(name)
    };
    let has_home = ["/Users/", "/home/", "\\Users\\"]
        .iter()
        .any(|start| source.text.contains(start));
    let mut found = has_home
        .then(|| homes.captures_iter(source.text))
        .into_iter()
        .flatten();
    if let Some(path) = found
        .find(|path| !is_anybody(&path[2]))
        .and_then(|path| path.get(1))
    {
        inspection
            .at("absolute-path", source, path.range())
            .about(path.as_str())
            .add();
    }
    let snapshot = inspection.snapshot;
    let backslashed = pattern!(r"(?:scripts|references|assets)(?:\\[0-9A-Za-z_.-]+)+");
    // Beside the portable spelling, it is an example for Windows.
    let is_only_spelling = |path: &regex::Match| {
        let portable = path.as_str().replace('\\', "/");
        snapshot.has(&portable) && !source.text.contains(&portable)
    };
    if let Some(path) = backslashed.find_iter(source.text).find(is_only_spelling) {
        inspection
            .at("backslash-path", source, path.range())
            .about(path.as_str())
            .add();
    }
}

fn unmentioned<'s>(snapshot: &'s Snapshot, skill: &Skill) -> Vec<&'s str> {
    let is_conventional = pattern!(
        r"(?i-u)(?:^|/)(?:[._]|(?:evals?|tests?|agents|fixtures)/|test_|(?:licen[cs]e|readme|notice|changelog|contributing|trademark|disclaimer|benchmark|copying|third[_-]?party|skill\.|skill-card|plugin\.json|package|requirements|pyproject|tsconfig))|\.(?:lock|sig|test\.[a-z]+)$"
    );
    // Files of one folder ask the same question of the same texts.
    let mut folders_named = HashMap::new();
    let mut is_named_in = |path: &'s str, (other, text): (&'s str, &[u8])| {
        let stem = snapshot::base_name(path).split('.').next();
        let is_named = |folder| {
            *(folders_named.entry((folder, other))).or_insert_with(|| names_folder(text, folder))
        };
        snapshot::ancestors(path).any(is_named)
            || memmem::find(text, stem.unwrap_or_default().as_bytes()).is_some()
    };
    let mut unnamed: Vec<&str> = (snapshot.files().map(|(path, _)| path))
        .filter(|path| !is_conventional.is_match(path) && tree::dependency_folder(path).is_none())
        .filter(|path| !is_named_in(path, ("", skill.text.as_bytes())))
        .take(MAX_SEARCHED_NAMES)
        .collect();
    for (other, file) in snapshot.files() {
        let text = file.scannable().unwrap_or_default();
        unnamed.retain(|path| *path == other || !is_named_in(path, (other, text)));
    }
    unnamed
}

fn names_folder(text: &[u8], folder: &str) -> bool {
    let name = snapshot::base_name(folder);
    // Code joins paths from bare names.
    let is_inner = folder.contains('/');
    let is_whole = |at: usize| match text[at + name.len()..] {
        [b'/', next, ..] => !next.is_ascii_alphanumeric(),
        ref rest => rest == b"/",
    };
    memmem::find_iter(text, name).any(|at| is_inner || is_whole(at))
}

/// `outline` is of some Markdown in `source`.
pub fn check_markdown(inspection: &mut Inspection, source: &Source, outline: &Outline) {
    if let Some(fence) = outline.unclosed_fence.clone() {
        inspection.at("unclosed-fence", source, fence).add();
    }
    if source.file.path != inspection.main_file {
        return;
    }
    let bare = pattern!(r"^(?:\[`?[^\s\]]+\.md`?\]\(([^\s)#]+\.md)\)|`?([^\s`\[]+\.md)`?)$");
    let is_unexplained = |range: &Range<usize>, lead_in: &Range<usize>| {
        let found = bare.captures(source.text[range.clone()].trim().trim_matches('*'))?;
        let path = found
            .get(1)
            .or(found.get(2))?
            .as_str()
            .trim_start_matches("./");
        // A sentence that leads into the list, or another mention, may say when.
        let is_only_mention =
            !source.text[..range.start].contains(path) && !source.text[range.end..].contains(path);
        (lead_in.is_empty() && is_only_mention && inspection.snapshot.has(path)).then_some(path)
    };
    let is_a_plain_list = |heading: &Range<usize>| {
        pattern!("(?i-u)references?|resources|files|see also|more|further")
            .is_match(&source.text[heading.clone()])
    };
    let prose = outline
        .blocks
        .iter()
        .filter(|block| block.kind == Kind::Prose && block.range.len() < 200);
    let found: Vec<(Range<usize>, &str)> = prose
        .filter(|block| {
            source.text[block.range.clone()].contains(".md") && is_a_plain_list(&block.heading)
        })
        .filter_map(|block| {
            Some((
                block.range.clone(),
                is_unexplained(&block.range, &block.lead_in)?,
            ))
        })
        .collect();
    if let Some((first, _)) = found.first() {
        let paths = human::some_of(found.iter().map(|one| one.1), 2);
        inspection
            .at("reference-no-cue", source, first.clone())
            .about(paths)
            .add();
    }
}

/// A write whose every error is caught and dropped, with no comment to say why.
pub fn check_script(inspection: &mut Inspection, source: &Source, language: Language) {
    let swallowing = match language {
        Language::Python => {
            pattern!(r"(?m)^[ \t]*except(?: (?:Base)?Exception(?: as [a-z_]+)?)?:\s+pass[ \t]*\r?$")
        }
        Language::JavaScript | Language::TypeScript => {
            pattern!(r"\} ?catch ?(?:\([a-z_]*\) ?)?\{\s*\}")
        }
        _ => return,
    };
    // Most such handlers guard a fallback or some tidying up, which may well fail in silence.
    let hides_lost_work = |handler: &regex::Match| {
        let before = source
            .part(handler.start().saturating_sub(400)..handler.start())
            .text;
        let attempt = before.rsplit("try").next().unwrap_or(before);
        pattern!(r"(?-u)\b(?:save|write_(?:text|bytes)|writeFile(?:Sync)?|dump|post|put|upload|commit|send)\(").is_match(attempt)
    };
    let is_ours =
        tree::dependency_folder(source.file.path).is_none() && !source.file.path.contains(".min.");
    if let Some(handler) = swallowing
        .find_iter(source.text)
        .find(|handler| is_ours && hides_lost_work(handler))
    {
        let start = handler.end() - handler.as_str().trim_start().len();
        inspection
            .at("script-swallows-errors", source, start..handler.end())
            .add();
    }
}
