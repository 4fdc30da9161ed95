//! A change as a unified diff, with findings at their lines.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use anstyle::Style;

use super::mask::mask_keys;
use super::{BOLD, DIM, GREEN, RED, YELLOW, paint, safe, style_of};
use crate::diff::{self, FileChange, Line, LineKind, Row, RowOptions, WordsByLine};
use crate::review::change::Change;
use crate::scan::{Finding, Severity};
use crate::text::{human, visible};

#[derive(Debug, Clone, Copy, Default)]
pub struct Options {
    pub shows_secrets: bool,
    /// An ordinary unified diff, in which no changed line is folded.
    pub is_plain: bool,
}

pub fn change(change: &Change, options: Options) -> String {
    let mut printer = Printer::new(change, options);
    let mut out = super::text::facts(&change.facts);
    for file in &change.files {
        let (added, removed) = (file.lines_added(), file.lines_removed());
        let counts = paint(DIM, &format!("{}, +{added} -{removed}", file.verb()));
        out += &format!("\n{}  {counts}\n", paint(BOLD, &safe(&file.path)));
        for remark in file.remarks() {
            out += &format!("  {}\n", paint(YELLOW, &safe(&remark)));
        }
        out += &printer.findings_at(file, None);
        out += &printer.hunks(file);
    }
    if change.files.is_empty() {
        out += "\nNothing differs.\n";
    }
    let has_folds = change
        .files
        .iter()
        .any(|file| file.reasons().next().is_some());
    if has_folds && !options.is_plain {
        out += &format!(
            "\n{}\n",
            paint(DIM, "`skillvet diff --plain` opens the folds.")
        );
    }
    out + &printer.findings_elsewhere() + &printer.masking_note()
}

/// Prints hunks, and remembers which findings it has shown and which lines it has masked.
pub struct Printer<'a> {
    change: &'a Change,
    options: Options,
    /// By id and line, since equal lines share an id.
    shown_findings: HashSet<(&'a str, Option<usize>)>,
    /// Files and lines. A removed line has its old number.
    pub masked: BTreeSet<(&'a str, usize)>,
}

/// The lines of one side of a diff, as they are and as they are printed.
struct Side<'t> {
    lines: Vec<&'t str>,
    printed: Vec<String>,
    changed_words: WordsByLine,
}

impl<'a> Printer<'a> {
    pub fn new(change: &'a Change, options: Options) -> Printer<'a> {
        Printer {
            change,
            options,
            shown_findings: HashSet::new(),
            masked: BTreeSet::new(),
        }
    }

    pub fn hunks(&mut self, file: &'a FileChange) -> String {
        let [removed, added] = file.changed_words();
        let (old, new) = (
            self.side(&file.old_text, removed),
            self.side(&file.new_text, added),
        );
        let options = match self.options.is_plain {
            true => RowOptions {
                is_plain: true,
                ..RowOptions::default()
            },
            false => RowOptions {
                important: self.change.important_lines(&file.path),
                ..RowOptions::default()
            },
        };
        let mut out = String::new();
        // Each run of lines between two folds gets a `@@` header.
        for run in diff::rows(file, &options)
            .chunk_by(|one, next| matches!((one, next), (Row::Line(_), Row::Line(_))))
        {
            if let [Row::Fold(fold)] = run {
                let phrase = fold
                    .reason
                    .as_ref()
                    .map(|_| format!("⋯ {}", self.change.describe(fold)));
                out.extend(phrase.map(|phrase| paint(DIM, &safe(&phrase)) + "\n"));
                continue;
            }
            let lines = run.iter().filter_map(|row| match row {
                Row::Line(line) => Some(*line),
                Row::Fold(_) => None,
            });
            let old_range = header_range(lines.clone().filter_map(|line| line.old));
            let new_range = header_range(lines.clone().filter_map(|line| line.new));
            out += &(paint(DIM, &format!("@@ -{old_range} +{new_range} @@")) + "\n");
            for line in lines {
                out += &self.line(file, line, [&old, &new]);
            }
        }
        out
    }

    fn side<'t>(&self, text: &'t str, changed_words: WordsByLine) -> Side<'t> {
        let printed = match self.options.shows_secrets {
            true => text.into(),
            false => mask_keys(text),
        };
        Side {
            lines: text.lines().collect(),
            printed: printed.lines().map(String::from).collect(),
            changed_words,
        }
    }

    fn line(&mut self, file: &'a FileChange, line: Line, [old, new]: [&Side; 2]) -> String {
        let (sign, style, side) = match line.kind() {
            LineKind::Unchanged => (' ', Style::new(), new),
            LineKind::Removed if line.is_known => ('-', DIM, old),
            LineKind::Added if line.is_known => ('~', DIM, new),
            LineKind::Removed => ('-', RED, old),
            LineKind::Added => ('+', GREEN, new),
        };
        let index = line.new.or(line.old).unwrap_or_default();
        let printed = &side.printed[index];
        if printed != side.lines[index] {
            self.masked.insert((&file.path, index + 1));
        }
        let words = side
            .changed_words
            .get(&index)
            .map_or(&[][..], Vec::as_slice);
        let mut out = paint(style, &sign.to_string()) + &with_words(printed, words, style) + "\n";
        if line.new.is_some() {
            out += &self.findings_at(file, Some(index + 1));
            for (_, fact) in self.change.comments_at(&file.path, Some(index + 1)) {
                out += &(paint(YELLOW, &safe(&format!("» {}", fact.text))) + "\n");
            }
        }
        out
    }

    fn findings(&self) -> impl Iterator<Item = &'a Finding> + use<'a> {
        let open = self.change.report.open_findings();
        open.filter(|finding| finding.severity > Severity::Info && !finding.is_minor())
    }

    fn findings_at(&mut self, file: &FileChange, line: Option<usize>) -> String {
        let mut out = String::new();
        for finding in self.findings() {
            if finding.place_in_skill() == (&file.path, line) {
                self.shown_findings.insert((&finding.id, finding.line()));
                out += &finding_line(finding);
            }
        }
        out
    }

    /// A change in one place can raise a finding in another, as when a hook starts to run a script.
    fn findings_elsewhere(&self) -> String {
        let mut out = String::new();
        for finding in self.findings() {
            let is_shown = self.shown_findings.contains(&(&finding.id, finding.line()));
            if is_shown || !finding.is_new() {
                continue;
            }
            let location = paint(BOLD, &safe(&finding.location()));
            out += &format!("\n{location}  {}\n", paint(DIM, "not changed here"));
            out.extend((finding.span.iter()).map(|span| format!(" {}\n", span.excerpt)));
            out += &finding_line(finding);
        }
        out
    }

    fn masking_note(&self) -> String {
        if self.masked.is_empty() {
            return String::new();
        }
        let locations = (self.masked.iter()).map(|(file, line)| safe(&format!("{file}:{line}")));
        let note = format!(
            "What looks like a secret is masked at {}. `skillvet diff --unmasked` shows it.",
            human::some_of(locations, 12)
        );
        format!("\n{}\n", paint(YELLOW, &note))
    }
}

/// A line in `style`, with its changed words in bold and underlined.
fn with_words(line: &str, words: &[Range<usize>], style: Style) -> String {
    let (mut out, mut done) = (String::new(), 0);
    for word in words {
        let [start, end] = [word.start, word.end].map(|at| line.floor_char_boundary(at).max(done));
        out += &paint(style, &visible::block(&line[done..start]));
        out += &paint(style.bold().underline(), &visible::block(&line[start..end]));
        done = end;
    }
    out + &paint(style, &visible::block(&line[done..]))
}

/// "first,count" for the lines with these indexes.
fn header_range(mut indexes: impl Iterator<Item = usize>) -> String {
    match indexes.next() {
        Some(first) => format!("{},{}", first + 1, 1 + indexes.count()),
        None => "0,0".into(),
    }
}

fn finding_line(finding: &Finding) -> String {
    let line = format!("! {}: {}", finding.severity.name(), finding.message);
    paint(style_of(finding.severity), &line) + "\n"
}
