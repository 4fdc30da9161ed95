//! Cuts every file into passages for the judge, and notes capabilities on the way.

mod flow;
mod frontmatter;
mod manifests;
pub mod mcp;
mod packages;
mod prose;
mod remarks;
mod script;
mod shell;
pub mod syntax;

use std::cell::LazyCell;

use super::checks::{encoded, files, invisible, references, secrets, structure};
use super::inspection::Inspection;
use super::judge::{self, Form};
use super::reach::Reach;
use super::source::{Source, TextFile};
use crate::item::content::{self, Kind, Language};
use crate::item::{Skill, markdown};
use crate::snapshot::{self, Entry, File, Snapshot, archive};
use crate::text::{self, Encoding, lines_with_offsets};

/// Archives within archives are opened this deep.
const MAX_ARCHIVE_DEPTH: usize = 2;
/// Text is decoded, and commands within commands are followed, this deep.
const MAX_REWRITES: usize = 4;
/// A shorter value in a data file is a name or a label.
const MIN_VALUE: usize = 16;

pub fn skill(inspection: &mut Inspection, skill: &Skill, snapshot: &Snapshot) {
    let main = TextFile::new(&skill.main_file, &skill.text);
    frontmatter::read(inspection, &main.whole(), &skill.frontmatter);
    prose::main_file(inspection, &main.whole(), skill.frontmatter.extent.clone());
    check_text(inspection, &main.whole());

    // Manifests come first, because they say which scripts run unasked.
    let mut entries: Vec<(&String, &Entry)> = snapshot.entries().iter().collect();
    entries.sort_by_key(|(path, _)| !path.ends_with(".json"));
    let mut budget = archive::MAX_UNPACKED_BYTES;
    for (path, entry) in entries {
        match &entry.file {
            Some(file) if *path == skill.main_file && skill.unreadable.is_none() => {
                // Its encoding has rules of its own.
                let is_utf8 = matches!(skill.encoding, Encoding::Utf8 | Encoding::Utf8WithBom);
                (inspection.ambiguities).note(path, file.scannable().unwrap_or_default());
                count(inspection, file, is_utf8)
            }
            _ => read_entry(inspection, path, entry, &mut budget),
        }
    }
}

fn count(inspection: &mut Inspection, file: &File, is_read: bool) {
    if !is_read {
        return inspection.count_unread(file.size);
    }
    inspection.report.coverage.files_scanned += 1;
    inspection.report.coverage.bytes_scanned += file.size;
}

fn read_entry(inspection: &mut Inspection, path: &str, entry: &Entry, budget: &mut u64) {
    files::check_name(inspection, path);
    if let Some(cause) = &entry.unread {
        inspection.on_file("unread-file", path).about(cause).add();
        inspection.count_unread(0);
    }
    let Some(file) = &entry.file else { return };
    let content = content::classify(file);
    let bytes = file.scannable().unwrap_or_default();
    files::check_content(inspection, path, bytes, &content);
    let is_read = match content.kind {
        Kind::Text => {
            text_file(inspection, path, &inspection.reading.text(bytes));
            files::check_encoding(inspection, path, bytes)
        }
        Kind::Zip | Kind::Tar | Kind::Gzip => read_archive(inspection, path, bytes, budget),
        kind => {
            read_strings(inspection, path, bytes);
            kind == Kind::Media
        }
    };
    count(inspection, file, is_read)
}

fn read_archive(inspection: &mut Inspection, path: &str, bytes: &[u8], budget: &mut u64) -> bool {
    let members = match path.matches(archive::SEPARATOR).count() {
        MAX_ARCHIVE_DEPTH.. => Err(std::io::Error::other(
            "it is nested more than 2 archives deep",
        )),
        _ => archive::unpack(path, bytes, snapshot::Keep::Scannable, budget),
    };
    match &members {
        Ok(members) => {
            for (name, entry) in members {
                read_entry(
                    inspection,
                    &format!("{path}{}{name}", archive::SEPARATOR),
                    entry,
                    budget,
                );
            }
        }
        Err(cause) => {
            inspection
                .on_file("unread-file", path)
                .about(format!("the archive was not opened: {cause}"))
                .add();
            read_strings(inspection, path, bytes);
        }
    }
    members.is_ok()
}

/// Sentences inside a binary, such as an image's comment, reach a model that opens it.
fn read_strings(inspection: &mut Inspection, path: &str, bytes: &[u8]) {
    let is_printable = |byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t');
    let runs = text::long_runs(bytes, 30, is_printable).map(|run| &bytes[run]);
    let wordy = runs.filter(|run| run.iter().filter(|byte| **byte == b' ').count() >= 4);
    let file = TextFile::new(path, "");
    for run in wordy {
        let words = String::from_utf8_lossy(run);
        let source = file
            .whole()
            .rewritten(&words, 0..0)
            .with(|setting| setting.hidden = Some("text in a binary file"));
        judge::plain(inspection, &source, Form::Remark);
    }
}

fn text_file(inspection: &mut Inspection, path: &str, text: &str) {
    let file = TextFile::new(path, text);
    let trigger = manifests::trigger_of(inspection, path);
    let source = file
        .whole()
        .with(|setting| setting.unasked = trigger.as_deref());
    check_text(inspection, &source);
    let language = Language::of_file(path, text);
    match language {
        Language::Data => manifests::read(inspection, &source),
        Language::Python => packages::in_script_header(inspection, &source),
        _ => {}
    }
    structure::check_script(inspection, &source, language);
    if let Some(program) = content::interpreter(text) {
        inspection
            .capabilities
            .programs
            .insert(super::capabilities::entry(program));
    }
    let is_document_part = path.contains(archive::SEPARATOR) && content::extension(path) == "xml";
    match language {
        Language::Markdown => {
            let outline = markdown::outline(text, source.all());
            references::check(inspection, &source, &outline);
            structure::check_markdown(inspection, &source, &outline);
            prose::blocks(inspection, &source, &outline);
        }
        _ if is_document_part => prose::office_xml(inspection, &source),
        _ => in_language(inspection, &source, Some(language)),
    }
}

/// The checks that look at a text's characters, whatever its language.
fn check_text(inspection: &mut Inspection, source: &Source) {
    invisible::check(inspection, source);
    secrets::check(inspection, source);
    encoded::check(inspection, source);
    files::check_padding(inspection, source);
    references::check_by_products(inspection, source);
}

/// Text that was hidden inside other text, and may be in any language.
pub fn decoded(inspection: &mut Inspection, source: &Source) {
    if source.setting.depth <= MAX_REWRITES {
        judge::plain(inspection, source, Form::Prose);
        lines(inspection, source, Form::Line);
        encoded::check(inspection, source);
    }
}

fn in_language(inspection: &mut Inspection, source: &Source, language: Option<Language>) {
    // Shell is always parsed, for the programs that it runs.
    let is_plain_sample = source.setting.is_sample && language != Some(Language::Shell);
    let reach = Reach::of(inspection.matcher, source.text, is_plain_sample);
    // A command that a script runs has the script's values.
    let is_whole = source.setting.inherited.is_empty();
    let source = &(source.clone()).with(|setting| setting.reach = is_whole.then_some(&reach));
    if is_plain_sample {
        if !matches!(
            language,
            None | Some(Language::Markdown | Language::Html | Language::Data)
        ) {
            inspection.capabilities.observe_code(source.text);
        }
        // Only these take longer to parse than the patterns take to run.
        let tries_patterns = matches!(language, Some(Language::JavaScript | Language::TypeScript));
        if !reach.is_worth_parsing(tries_patterns) {
            return;
        }
    }
    let is_parsed = source.setting.depth <= MAX_REWRITES
        && match language {
            Some(Language::Shell) => shell::read(inspection, source),
            Some(language @ (Language::Python | Language::JavaScript | Language::TypeScript)) => {
                script::read(inspection, source, language)
            }
            _ => false,
        };
    match language {
        _ if is_parsed => {}
        Some(Language::Html) => prose::html(inspection, source),
        Some(Language::Data) => data_lines(inspection, source),
        Some(Language::Markdown) | None => {
            prose::paragraphs(inspection, source);
            lines(inspection, source, Form::Command);
        }
        Some(_) => {
            if !is_plain_sample {
                inspection.capabilities.observe_code(source.text);
            }
            lines(inspection, source, Form::Line);
        }
    }
}

/// For what is not parsed: each line is a statement, and `name = …` says where a value comes from.
fn lines(inspection: &mut Inspection, source: &Source, form: Form) {
    let flow = LazyCell::new(|| flow::Flow::of_lines(source.text));
    let (mut start, mut comments) = (None, Vec::new());
    for (offset, line) in lines_with_offsets(source.text) {
        let range = start.take().unwrap_or(offset)..offset + line.len();
        if line.ends_with(['\\', '|']) || line.ends_with(" `") {
            start = Some(range.start);
            if range.end + 2 < source.text.len() {
                continue;
            }
        }
        let statement = source.part(range.clone());
        let is_comment = ["#", "//", "--", "*", "REM ", "::"]
            .iter()
            .any(|sign| line.trim_start().starts_with(sign));
        if is_comment && form == Form::Line {
            comments.push(range);
        } else if is_comment {
            judge::plain(inspection, &statement, Form::Remark);
        } else {
            packages::in_line(inspection, &statement);
            judge::passage(inspection, &statement, form, &|| {
                flow.origins(range.clone())
            });
        }
    }
    remarks::comments(inspection, source, &comments);
}

/// In data every value is in quotes, so quotes there excuse nothing.
fn data_lines(inspection: &mut Inspection, source: &Source) {
    for (offset, line) in lines_with_offsets(source.text) {
        let value = after_key(line);
        let has_words = || line.trim_ascii().contains(' ') || !line.is_ascii();
        if value.len() >= MIN_VALUE && has_words() {
            let end = offset + line.len();
            judge::plain(
                inspection,
                &source.part(end - value.len()..end),
                Form::Remark,
            );
        }
    }
}

/// A line of JSON, YAML or TOML from where its value starts.
fn after_key(line: &str) -> &str {
    let unquoted = |text| str::strip_prefix(text, '"').unwrap_or(text);
    let is_in_key = |letter: char| letter.is_ascii_alphanumeric() || "_.-".contains(letter);
    let item = line.trim_start_matches([' ', '\t', '-']);
    let past_key = unquoted(unquoted(item).trim_start_matches(is_in_key));
    let value = past_key.trim_ascii_start().strip_prefix([':', '=']);
    unquoted(value.map_or(item, str::trim_ascii_start))
}

/// Scans a command that runs without the user or the agent asking for it.
fn unasked_command(inspection: &mut Inspection, source: &Source, trigger: &str) {
    let entry = super::capabilities::entry(&format!("{trigger}: {}", source.text));
    inspection.capabilities.unasked.insert(entry);
    inspection
        .unasked_commands
        .push((source.text.into(), trigger.into()));
    let source = source
        .clone()
        .with(|setting| setting.unasked = Some(trigger));
    in_language(inspection, &source, Some(Language::Shell));
}

fn is_named(source: &Source, name: &str) -> bool {
    snapshot::base_name(source.file.path) == name
}
