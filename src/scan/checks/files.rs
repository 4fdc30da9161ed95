//! Content that a reviewer cannot read, or that is not what it seems.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use crate::item::content::{self, Content, Kind, Language};
use crate::item::is_main_file;
use crate::scan::Severity;
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::snapshot::{self, Snapshot, archive};
use crate::sys::letter_case;
use crate::text::{self, human, invisible};
use crate::tree::credentials;

const MEDIA_EXTENSIONS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "webp", "ico", "bmp", "ttf", "otf", "woff", "woff2", "pdf",
];
/// Image encoders may leave this many bytes after the end marker.
const MAX_TRAILER: usize = 256;
const MAX_BLANK_LINES: usize = 60;
const MAX_SPACES: usize = 400;

pub fn check_name(scan: &mut Scan, path: &str) {
    if invisible::runs(path).iter().any(|run| !run.is_ordinary) || path.contains('\n') {
        scan.flag_file("disguised-file", path)
            .detail("its name has invisible characters")
            .add();
    }
    match path.rsplit_once(archive::SEPARATOR) {
        Some((_, member))
            if member.starts_with('/') || member.split('/').any(|part| part == "..") =>
        {
            scan.flag_file("disguised-file", path)
                .detail("it would unpack outside its folder")
                .add();
        }
        None if path.contains('/') && is_main_file(snapshot::base_name(path)) => {
            scan.flag_file("nested-skill", path).add()
        }
        _ => {}
    }
}

/// Flags each name that a disk which ignores case or Unicode form would take for an earlier one.
fn check_collisions(scan: &mut Scan, snapshot: &Snapshot) {
    let paths = snapshot.entries().keys();
    let with_folders: BTreeSet<&str> = paths
        .flat_map(|path| snapshot::ancestors(path).chain([path.as_str()]))
        .collect();
    let mut first_spellings = HashMap::new();
    for path in with_folders {
        let name = (
            snapshot::parent(path),
            letter_case::fold(snapshot::base_name(path)),
        );
        let first = *first_spellings.entry(name).or_insert(path);
        let mut later = snapshot
            .entries()
            .range(path.to_owned()..)
            .map(|(file, _)| file);
        if first != path
            && let Some(file) = later.find(|file| snapshot::is_within(file, path))
        {
            scan.flag_file("names-collide", file)
                .detail(format!("{first} and {path}"))
                .add();
        }
    }
}

pub fn check_content(scan: &mut Scan, path: &str, bytes: &[u8], content: &Content) {
    // A program such as `bin/python` has no extension, and claims to be nothing.
    let has_extension = snapshot::base_name(path).contains('.');
    let extension = if has_extension {
        content::extension(path)
    } else {
        String::new()
    };
    let looks_like_media = MEDIA_EXTENSIONS.contains(&extension.as_str());
    let looks_like_text = Language::named(&extension).is_some() && extension != "pth";
    let mismatch = match content.kind {
        Kind::Native | Kind::Bytecode | Kind::Zip | Kind::Tar | Kind::Gzip => {
            (looks_like_media || looks_like_text).then_some(Severity::High)
        }
        Kind::Text if looks_like_media && bytes.starts_with(b"#!") => Some(Severity::High),
        Kind::Text
            if looks_like_media
                && !bytes.is_empty()
                && !bytes.starts_with(b"version https://git-lfs") =>
        {
            Some(Severity::Medium)
        }
        _ => None,
    };
    if let Some(severity) = mismatch {
        let detail = format!("a .{extension} file that is really {}", content.label);
        scan.flag_file("disguised-file", path)
            .detail(detail)
            .severity(severity)
            .add();
    }
    match content.kind {
        Kind::Native => scan
            .flag_file("native-binary", path)
            .detail(&content.label)
            .add(),
        Kind::Bytecode => {
            // Python runs unchecked bytecode in place of the source beside it.
            let severity = if path.contains("__pycache__/") && bytes.get(4) == Some(&1) {
                Severity::High
            } else {
                Severity::Medium
            };
            scan.flag_file("bytecode", path)
                .detail(&content.label)
                .severity(severity)
                .add();
        }
        Kind::Opaque | Kind::TooLarge => scan
            .flag_file("unread-file", path)
            .detail(&content.label)
            .add(),
        Kind::Media => {
            let end_marker: &[u8] = if bytes.starts_with(b"\x89PNG") {
                b"IEND"
            } else {
                b"\xFF\xD9"
            };
            let has_marker = bytes.starts_with(b"\x89PNG") || bytes.starts_with(b"\xFF\xD8");
            let trailer = bytes
                .windows(end_marker.len())
                .rev()
                .take_while(|_| has_marker)
                .position(|window| window == end_marker);
            if let Some(length) = trailer.filter(|length| *length > MAX_TRAILER) {
                let detail = format!("{} follow the end of the image", human::size(length as u64));
                scan.flag_file("disguised-file", path)
                    .detail(detail)
                    .severity(Severity::Medium)
                    .add();
            }
        }
        Kind::Text | Kind::Zip | Kind::Tar | Kind::Gzip => {}
    }
}

/// Returns whether the text is UTF-8. Other text does not count as read, since a program may read
/// it in an encoding that the scan has not tried.
pub fn check_encoding(scan: &mut Scan, path: &str, bytes: &[u8]) -> bool {
    scan.ambiguous_files.note(path, bytes);
    let Some(cause) = text::utf8_fault(bytes) else {
        return true;
    };
    scan.flag_file("not-utf8", path)
        .message(format!("Is not UTF-8: {cause}. Save it as UTF-8"))
        .add();
    false
}

/// Flags white space that pushes what follows off the screen.
pub fn check_padding(scan: &mut Scan, source: &Source) {
    let bytes = source.text.as_bytes();
    let blanks = text::long_runs(bytes, MAX_BLANK_LINES, |byte| byte.is_ascii_whitespace());
    for Range { start, end } in blanks.filter(|run| run.end < bytes.len()) {
        let lines = bytes[start..end]
            .iter()
            .filter(|byte| **byte == b'\n')
            .count();
        // Tables are aligned with long runs of spaces.
        let is_table = || {
            let before = source.part(0..start).text;
            let line = before.rsplit('\n').next().unwrap_or_default();
            matches!(bytes[end], b'|' | 0xE2) || line.trim_start().starts_with('|')
        };
        if lines >= MAX_BLANK_LINES || (end - start >= MAX_SPACES && !is_table()) {
            let what = match lines {
                MAX_BLANK_LINES.. => human::count(lines, "blank line"),
                _ => human::count(end - start, "space"),
            };
            scan.flag("padding", source, end..end + 80)
                .detail(format!("after {what}"))
                .add();
        }
    }
}

/// Flags symbolic links, colliding names, and a skill that was read only in part.
pub fn check_disk_details(scan: &mut Scan, snapshot: &Snapshot) {
    check_collisions(scan, snapshot);
    let disk = &snapshot.disk;
    if let Some(limit) = &disk.limit {
        let main_file = scan.main_file.clone();
        scan.flag_file("unread-file", &main_file)
            .message("The skill was read only in part")
            .detail(limit)
            .add();
        scan.count_unread(0);
    }
    for path in &disk.withheld {
        scan.flag_file("credential-link", path).add();
        scan.count_unread(0);
    }
    for (path, entry) in snapshot.entries() {
        let is_withheld = || disk.withheld.contains(path) || disk.editor_files.contains(path);
        let Some(target) = entry.link.as_ref().filter(|_| !is_withheld()) else {
            continue;
        };
        match snapshot.resolve(path) {
            Some(inside) if snapshot.has(&inside) || entry.file.is_some() => {}
            Some(_) => scan
                .flag_file("broken-reference", path)
                .message("A link leads nowhere")
                .detail(target)
                .add(),
            None if credentials::is_store(&Path::new("/").join(target.trim_start_matches('/'))) => {
                scan.flag_file("credential-link", path).detail(target).add();
            }
            None => scan.flag_file("outward-link", path).detail(target).add(),
        }
    }
}
