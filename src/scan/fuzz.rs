//! Fuzzes the whole scan. A panic that the scan contains counts as a fault.

use super::normalise::{SourceMap, Style, normalise};
use super::{Rulebook, mask_secrets};
use crate::config::Config;
use crate::fuzz::{self, seeds};
use crate::item::{MAIN_FILE, Skill};
use crate::snapshot::{Entries, Entry, File, Snapshot};

const OTHER_PATHS: &[&str] = &[
    "a.md", "a.sh", "a.py", "a.js", "a.ts", "a.ps1", "a.html", "a.yaml",
];

fn scan(book: &Rulebook, path: &str, bytes: &[u8]) {
    let entries = Entries::from([(path.into(), Entry::file(File::new(bytes, false)))]);
    let snapshot = Snapshot::new(entries);
    let report = book.scan(&snapshot, &Skill::parse(&snapshot), &["a".into()]);
    for finding in &report.findings {
        assert!(!finding.message.contains(char::is_control));
        if let Some(span) = &finding.span {
            assert!(span.excerpt.get(span.marked.clone()).is_some());
        }
    }
}

#[test]
fn fuzz_any_file() {
    let book = Rulebook::new(&Config::default()).unwrap();
    fuzz::bytes("scan", &seeds::skills(), |bytes, choice| {
        scan(
            &book,
            OTHER_PATHS.get(choice % 16).unwrap_or(&MAIN_FILE),
            bytes,
        );
    });
}

/// The first line is the path, so that a manifest or a script keeps the name that it needs.
#[test]
fn fuzz_named_files() {
    let book = Rulebook::new(&Config::default()).unwrap();
    let named = seeds::examples()
        .into_iter()
        .filter(|(path, _)| path != MAIN_FILE);
    let seeds: Vec<String> = named
        .map(|(path, text)| format!("{path}\n{text}"))
        .collect();
    fuzz::text("scripts and manifests", &seeds, |input, _| {
        let (path, text) = input.split_once('\n').unwrap_or(("mcp.json", input));
        scan(&book, path, text.as_bytes());
        book.scan_config(path, &Entry::file(File::new(text.as_bytes(), false)));
    });
}

#[test]
fn fuzz_normalising_and_masking() {
    fuzz::text("normalise", &seeds::skills(), |text, choice| {
        let style = [Style::Prose, Style::Code][choice % 2];
        let end = normalise(text, style).len();
        assert_eq!(SourceMap::new(text, style).source_offset(end), text.len());
        // Excerpts and diffs index the masked text by the original's offsets and lines.
        let shape = |text: &str| (text.len(), text.lines().count());
        assert_eq!(shape(&mask_secrets(text)), shape(text));
    });
}
