//! Advice on how a skill is laid out. None of it counts for the verdict.

use std::collections::HashMap;
use std::ops::Range;

use memchr::memmem;

use super::procedure::first_script;
use crate::item::content::Language;
use crate::item::markdown::{Kind, Outline};
use crate::item::{self, ADVISED_LINES, ADVISED_TOKENS, Skill, references};
use crate::scan::Severity;
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::snapshot::{self, Snapshot};
use crate::text::{human, pattern};
use crate::tree;

/// A body under this many times its description gets a note; under `THIN_RATIO`, a finding.
const LEAN_RATIO: f64 = 5.0;
/// Each file that `SKILL.md` does not name is looked for in all the others, up to this many.
const MAX_SEARCHED_NAMES: usize = 40;

/// `source` is the whole of `SKILL.md`.
pub fn check_skill(scan: &mut Scan, source: &Source, skill: &Skill) {
    let (main_file, cost) = (&skill.main_file, skill.cost(""));
    if cost.lines > ADVISED_LINES || cost.body_tokens > ADVISED_TOKENS {
        let size = format!("{} lines, about {} tokens", cost.lines, cost.body_tokens);
        scan.flag_file("body-too-long", main_file)
            .detail(size)
            .add();
    }
    if skill.body().trim().is_empty() {
        scan.flag_file("body-empty", main_file).add();
    } else if cost.ratio < LEAN_RATIO && !skill.description().is_empty() {
        let severity = if cost.ratio < item::THIN_RATIO {
            Severity::Low
        } else {
            Severity::Info
        };
        let builder = scan.flag_file("content-ratio", main_file);
        builder
            .detail(format!("{} as long", cost.ratio_text()))
            .severity(severity)
            .add();
    }
    let description = skill
        .frontmatter
        .field("description")
        .filter(|_| !skill.description().is_empty());
    if let Some(field) = description
        && !scan.matcher.has("says_when", &scan.description)
    {
        scan.flag("description-no-trigger", source, field.range.clone())
            .add();
    }
    check_provenance(scan, skill);
    check_paths(scan, source);
    check_placeholders(scan, source, skill);
    for (path, call) in references::scripts_missing_execute_bit(scan.snapshot, &skill.text) {
        scan.flag("script-not-executable", source, call)
            .detail(path)
            .add();
    }
    let mut unmentioned = unmentioned(scan.snapshot, skill);
    unmentioned.retain(|path| scan.links.iter().all(|(_, target)| target != path));
    if let Some(first) = unmentioned.first() {
        scan.flag_file("resource-unmentioned", first)
            .detail(human::some_of(&unmentioned, 2))
            .add();
    }
}

fn check_provenance(scan: &mut Scan, skill: &Skill) {
    let has_field = |key| skill.frontmatter.field(key).is_some();
    let is_licence = |path: &String| pattern!("(?i-u)^(?:licen[cs]e|copying)").is_match(path);
    let metadata = skill.frontmatter.field("metadata");
    let mut missing = Vec::new();
    if !has_field("license") && !scan.snapshot.entries().keys().any(is_licence) {
        missing.push("license");
    }
    if !has_field("version") && !metadata.is_some_and(|field| field.written.contains("version")) {
        missing.push("metadata.version");
    }
    // The specification asks for this field only if the skill has system requirements.
    if !has_field("compatibility") && first_script(scan.snapshot, skill).is_some() {
        missing.push("compatibility");
    }
    if !missing.is_empty() && !skill.frontmatter.extent.is_empty() {
        scan.flag_file("provenance-missing", &skill.main_file)
            .detail(missing.join(", "))
            .add();
    }
}

/// In a sentence, and in a skill that declares arguments, `$1` is usually meant as one.
fn check_placeholders(scan: &mut Scan, source: &Source, skill: &Skill) {
    let takes_arguments = ["argument-hint", "arguments"]
        .iter()
        .any(|key| skill.frontmatter.field(key).is_some());
    let (mut start, mut is_in_fence) = (source.text.len() - skill.body().len(), false);
    for line in skill.body().split_inclusive('\n') {
        is_in_fence ^= line.trim_start().starts_with("```");
        let is_code =
            line.contains('$') && ((is_in_fence && !takes_arguments) || line.contains("awk "));
        let pattern = match is_code {
            true => pattern!(r"(?:^|[^\\])(\$[0-9])(?:[^0-9A-Za-z_]|$)"),
            false => pattern!(
                r"(?:^|[^\\])(\$[0-9])(?:[.,][0-9]|/[a-z]| (?:per|each|a month|million|billion))"
            ),
        };
        if let Some(found) = pattern.captures(line).and_then(|found| found.get(1)) {
            scan.flag(
                "argument-placeholder",
                source,
                start + found.start()..start + found.end(),
            )
            .detail(found.as_str())
            .add();
        }
        start += line.len();
    }
}

fn check_paths(scan: &mut Scan, source: &Source) {
    let homes = pattern!(
        r#"(?:^|[\s`"'(=])((?:/Users/|/home/|[A-Z]:\\{1,2}Users\\{1,2})([A-Za-z][0-9A-Za-z._-]+)[/\\][^\s`"')]*)"#
    );
    let is_placeholder = |name: &str| {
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
        .find(|path| !is_placeholder(&path[2]))
        .and_then(|path| path.get(1))
    {
        scan.flag("absolute-path", source, path.range())
            .detail(path.as_str())
            .add();
    }
    let snapshot = scan.snapshot;
    let backslashed = pattern!(r"(?:scripts|references|assets)(?:\\[0-9A-Za-z_.-]+)+");
    // If the forward-slash spelling is there too, this one is an example for Windows.
    let is_only_spelling = |path: &regex::Match| {
        let portable = path.as_str().replace('\\', "/");
        snapshot.has(&portable) && !source.text.contains(&portable)
    };
    if let Some(path) = backslashed.find_iter(source.text).find(is_only_spelling) {
        scan.flag("backslash-path", source, path.range())
            .detail(path.as_str())
            .add();
    }
}

fn unmentioned<'s>(snapshot: &'s Snapshot, skill: &Skill) -> Vec<&'s str> {
    let is_conventional = pattern!(
        r"(?i-u)(?:^|/)(?:[._]|(?:evals?|tests?|agents|fixtures)/|test_|(?:licen[cs]e|readme|notice|changelog|contributing|trademark|disclaimer|benchmark|copying|third[_-]?party|skill\.|skill-card|plugin\.json|package|requirements|pyproject|tsconfig))|\.(?:lock|sig|test\.[a-z]+)$"
    );
    // Cached, since every file in a folder repeats the same search.
    let mut folders_named = HashMap::new();
    let mut is_named_in = |path: &'s str, (other, text): (&'s str, &[u8])| {
        let stem = snapshot::base_name(path)
            .split('.')
            .next()
            .unwrap_or_default();
        let is_named = |folder| {
            *(folders_named.entry((folder, other))).or_insert_with(|| names_folder(text, folder))
        };
        snapshot::ancestors(path).any(is_named)
            || memmem::find(text, stem.as_bytes()).is_some()
            || (stem.contains(' ')
                && memmem::find(text, stem.replace(' ', "%20").as_bytes()).is_some())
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
    // A nested folder's bare name is enough, since code joins paths from parts.
    let is_inner = folder.contains('/');
    let is_whole = |at: usize| match text[at + name.len()..] {
        [b'/', next, ..] => !next.is_ascii_alphanumeric(),
        ref rest => rest == b"/",
    };
    memmem::find_iter(text, name).any(|at| is_inner || is_whole(at))
}

/// Flags an unclosed code fence, and references that `SKILL.md` lists with no explanation.
pub fn check_markdown(scan: &mut Scan, source: &Source, outline: &Outline) {
    if let Some(fence) = outline.unclosed_fence.clone() {
        scan.flag("unclosed-fence", source, fence).add();
    }
    if source.file.path != scan.main_file {
        return;
    }
    let bare = pattern!(r"^(?:\[`?[^\s\]]+\.md`?\]\(([^\s)#]+\.md)\)|`?([^\s`\[]+\.md)`?)$");
    let is_unexplained = |range: &Range<usize>, lead_in: &Range<usize>| {
        let found = bare.captures(source.text[range.clone()].trim().trim_matches('*'))?;
        let path = found.get(1).or(found.get(2))?.as_str();
        let path = path.trim_start_matches("./");
        // A sentence before the list, or another mention, may explain when to read it.
        let is_only_mention =
            !source.text[..range.start].contains(path) && !source.text[range.end..].contains(path);
        (lead_in.is_empty() && is_only_mention && scan.snapshot.has(path)).then_some(path)
    };
    let is_reference_heading = |heading: &Range<usize>| {
        pattern!("(?i-u)references?|resources|files|see also|more|further")
            .is_match(&source.text[heading.clone()])
    };
    let prose = outline
        .blocks
        .iter()
        .filter(|block| block.kind == Kind::Prose && block.range.len() < 200);
    let found: Vec<(Range<usize>, &str)> = prose
        .filter(|block| {
            source.text[block.range.clone()].contains(".md") && is_reference_heading(&block.heading)
        })
        .filter_map(|block| {
            let path = is_unexplained(&block.range, &block.lead_in)?;
            Some((block.range.clone(), path))
        })
        .collect();
    if let Some((first, _)) = found.first() {
        let paths = human::some_of(found.iter().map(|one| one.1), 2);
        scan.flag("reference-no-cue", source, first.clone())
            .detail(paths)
            .add();
    }
}

/// Flags a write whose errors are all caught and ignored, with no comment to say why.
pub fn check_script(scan: &mut Scan, source: &Source, language: Language) {
    let swallowing = match language {
        Language::Python => {
            pattern!(r"(?m)^[ \t]*except(?: (?:Base)?Exception(?: as [a-z_]+)?)?:\s+pass[ \t]*\r?$")
        }
        Language::JavaScript | Language::TypeScript => {
            pattern!(r"\} ?catch ?(?:\([a-z_]*\) ?)?\{\s*\}")
        }
        _ => return,
    };
    // Only writes count: a fallback or a clean-up may reasonably fail in silence.
    let guards_a_write = |handler: &regex::Match| {
        let before = source
            .part(handler.start().saturating_sub(400)..handler.start())
            .text;
        let attempt = before.rsplit("try").next().unwrap_or(before);
        pattern!(r"(?-u)\b(?:save|write_(?:text|bytes)|writeFile(?:Sync)?|dump|post|put|upload|commit|send)\(").is_match(attempt)
    };
    let is_own_code =
        tree::dependency_folder(source.file.path).is_none() && !source.file.path.contains(".min.");
    if let Some(handler) = swallowing
        .find_iter(source.text)
        .find(|handler| is_own_code && guards_a_write(handler))
    {
        let start = handler.end() - handler.as_str().trim_start().len();
        scan.flag("script-swallows-errors", source, start..handler.end())
            .add();
    }
}
