//! Goes through a skill's files, and hands each to the reader for its format. The readers cut it
//! into passages for the pattern rules, and note capabilities on the way.

mod code;
mod embedded_text;
mod flow;
mod frontmatter;
mod hidden;
mod hooks;
mod manifests;
pub mod mcp;
mod observe;
mod packages;
mod plugin;
mod prompt;
mod prose;
mod script;
mod shell;
pub mod syntax;
pub mod unparsed;

use super::Capability;
use super::checks::{encoded, files, invisible, references, secrets, structure};
use super::patterns::{self, Passage};
use super::source::{Source, TextFile};
use super::state::Scan;
use crate::item::content::{self, Kind, Language};
use crate::item::plugin::Manifests;
use crate::item::{HiddenIn, ItemKind, Skill, editor_files};
use crate::snapshot::{self, Entry, Snapshot, archive};
use crate::text::{self, Encoding};

/// Archives within archives are opened this deep.
const MAX_ARCHIVE_DEPTH: usize = 2;

pub fn skill(scan: &mut Scan, skill: &Skill, snapshot: &Snapshot) {
    let main = TextFile::new(&skill.main_file, &skill.text);
    frontmatter::read(scan, &main.whole(), &skill.frontmatter);
    prose::main_file(scan, &main.whole(), skill.frontmatter.extent.clone());
    check_text(scan, &main.whole());

    let mut budget = archive::MAX_UNPACKED_BYTES;
    for (path, entry) in manifests_first(snapshot) {
        match &entry.file {
            Some(file) if *path == skill.main_file && skill.unreadable.is_none() => {
                // `checks::spec` reports this file's encoding.
                let is_utf8 = matches!(skill.encoding, Encoding::Utf8 | Encoding::Utf8WithBom);
                (scan.ambiguous_files).note(path, file.scannable().unwrap_or_default());
                scan.count_file(file.size, is_utf8)
            }
            _ => read_entry(scan, path, entry, &mut budget),
        }
    }
}

/// Reads a plugin, or an item that is one file.
pub fn other_item(scan: &mut Scan, snapshot: &Snapshot) {
    if scan.kind == ItemKind::Plugin {
        let manifests = Manifests::of(snapshot);
        let files = manifests.prompt_files(snapshot).into_iter();
        scan.prompt_files = files.map(|(_, path)| path.into()).collect();
        plugin::note_programs(scan, &manifests);
    } else {
        scan.prompt_files = snapshot.entries().keys().cloned().collect();
    }
    let mut budget = archive::MAX_UNPACKED_BYTES;
    for (path, entry) in manifests_first(snapshot) {
        read_entry(scan, path, entry, &mut budget);
    }
}

/// Manifests say which scripts run unasked, so they are read before those.
fn manifests_first(snapshot: &Snapshot) -> Vec<(&String, &Entry)> {
    let mut entries: Vec<(&String, &Entry)> = snapshot.entries().iter().collect();
    entries.sort_by_key(|(path, _)| !path.ends_with(".json"));
    entries
}

fn read_entry(scan: &mut Scan, path: &str, entry: &Entry, budget: &mut u64) {
    files::check_name(scan, path);
    if let Some(cause) = &entry.unread {
        scan.flag_file("unread-file", path).detail(cause).add();
        scan.count_unread(0);
    }
    let Some(file) = &entry.file else { return };
    let bytes = file.scannable().unwrap_or_default();
    let open = editor_files::open_file(path, entry);
    let open = open.and_then(|open| scan.snapshot.file(&open.path)?.text());
    if scan
        .snapshot
        .disk
        .editor_files
        .iter()
        .any(|own| own == path)
    {
        read_strings(scan, path, bytes, &open.unwrap_or_default());
        return scan.count_file(file.size, true);
    }
    let content = content::classify(file);
    files::check_content(scan, path, bytes, &content);
    let is_read = match content.kind {
        Kind::Text => {
            text_file(scan, path, &scan.decoding.text(bytes));
            files::check_encoding(scan, path, bytes)
        }
        Kind::Zip | Kind::Tar | Kind::Gzip => read_archive(scan, path, bytes, budget),
        kind => {
            read_strings(scan, path, bytes, &open.unwrap_or_default());
            kind == Kind::Media
        }
    };
    scan.count_file(file.size, is_read)
}

fn read_archive(scan: &mut Scan, path: &str, bytes: &[u8], budget: &mut u64) -> bool {
    let members = match path.matches(archive::SEPARATOR).count() {
        MAX_ARCHIVE_DEPTH.. => Err(std::io::Error::other(
            "it is nested more than 2 archives deep",
        )),
        _ => archive::unpack(path, bytes, snapshot::Keep::Scannable, budget),
    };
    match &members {
        Ok(members) => {
            for (name, entry) in members {
                let path = format!("{path}{}{name}", archive::SEPARATOR);
                read_entry(scan, &path, entry, budget);
            }
        }
        Err(cause) => {
            scan.flag_file("unread-file", path)
                .detail(format!("the archive was not opened: {cause}"))
                .add();
            read_strings(scan, path, bytes, "");
        }
    }
    members.is_ok()
}

/// Checks sentences inside a binary, such as an image's comment, since a model may read them.
/// Those in `known` are left out, as a swap file repeats the text of the file that is open.
fn read_strings(scan: &mut Scan, path: &str, bytes: &[u8], known: &str) {
    let is_printable = |byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t');
    let runs = text::long_runs(bytes, 30, is_printable).map(|run| &bytes[run]);
    let wordy = runs.filter(|run| run.iter().filter(|byte| **byte == b' ').count() >= 4);
    let file = TextFile::new(path, "");
    for run in wordy {
        let words = String::from_utf8_lossy(run);
        if known.contains(&*words) {
            continue;
        }
        let source = file
            .whole()
            .derived(&words, 0..0)
            .with(|context| context.hidden = Some(HiddenIn::BinaryFile));
        patterns::check(scan, &source, Passage::EmbeddedText);
    }
}

fn text_file(scan: &mut Scan, path: &str, text: &str) {
    let file = TextFile::new(path, text);
    let trigger = manifests::automatic_runner_of(scan, path);
    let source = file
        .whole()
        .with(|context| context.unasked = trigger.as_deref());
    check_text(scan, &source);
    if scan.prompt_files.contains(path) {
        return prompt::read(scan, &source);
    }
    let language = Language::of_file(path, text);
    match language {
        Language::Data => manifests::read(scan, &source),
        Language::Python => packages::in_script_header(scan, &source),
        _ => {}
    }
    structure::check_script(scan, &source, language);
    if let Some(program) = content::interpreter(text) {
        scan.note(Capability::Programs, program, &source);
    }
    let is_document_part = path.contains(archive::SEPARATOR) && content::extension(path) == "xml";
    match language {
        Language::Markdown => _ = prose::read_markdown(scan, &source, source.all()),
        _ if is_document_part => prose::office_xml(scan, &source),
        _ => code::read(scan, &source, Some(language)),
    }
}

/// The checks that look at a text's characters, whatever its language.
fn check_text(scan: &mut Scan, source: &Source) {
    invisible::check(scan, source);
    secrets::check(scan, source);
    encoded::check(scan, source);
    files::check_padding(scan, source);
    references::check_by_products(scan, source);
}
