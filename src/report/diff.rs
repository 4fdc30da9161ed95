//! A change as a unified diff, with findings at their lines.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use anstyle::Style;

use super::mask::mask_keys;
use super::{BOLD, DIM, GREEN, RED, YELLOW, paint, safe, style_of};
use crate::diff::{FileChange, Hunk};
use crate::review::change::Change;
use crate::scan::{Finding, Severity};
use crate::text::{human, visible};

const CONTEXT: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    Masked,
    Shown,
}

pub fn change(change: &Change, secrets: Secrets) -> String {
    let mut printer = Printer::new(change, secrets);
    let mut out = super::text::facts(&change.facts);
    for file in &change.files {
        let counts = format!(
            "{}, +{} -{}",
            file.verb(),
            file.lines_added(),
            file.lines_removed()
        );
        out += &format!(
            "\n{}  {}\n",
            paint(BOLD, &safe(&file.path)),
            paint(DIM, &counts)
        );
        out.extend(
            file.remarks()
                .iter()
                .map(|remark| format!("  {}\n", paint(YELLOW, &safe(remark)))),
        );
        out += &printer.findings_at(file, None);
        out += &printer.hunks(file);
    }
    if change.files.is_empty() {
        out += "\nNothing differs.\n";
    }
    out + &printer.findings_elsewhere() + &printer.what_was_masked()
}

/// Remembers what it has shown and what it has masked.
pub struct Printer<'a> {
    change: &'a Change,
    secrets: Secrets,
    /// By id and line, since equal lines share an id.
    shown_findings: HashSet<(&'a str, Option<usize>)>,
    /// Files and lines. A removed line has its old number.
    pub masked: BTreeSet<(&'a str, usize)>,
}

/// The lines of one side of a diff, as they are and as they are printed.
struct Side<'t> {
    lines: Vec<&'t str>,
    printed: Vec<String>,
}

impl<'a> Printer<'a> {
    pub fn new(change: &'a Change, secrets: Secrets) -> Printer<'a> {
        Printer {
            change,
            secrets,
            shown_findings: HashSet::new(),
            masked: BTreeSet::new(),
        }
    }

    pub fn hunks(&mut self, file: &'a FileChange) -> String {
        let (old, new) = (self.side(&file.old_text), self.side(&file.new_text));
        let are_close = |one: &Hunk, next: &Hunk| next.new.start - one.new.end <= 2 * CONTEXT;
        let mut out = String::new();
        for group in file.hunks.chunk_by(are_close) {
            let (first, last) = (&group[0], &group[group.len() - 1]);
            let lead = first.new.start.min(CONTEXT);
            let trail = (new.lines.len() - last.new.end).min(CONTEXT);
            let extent = |start: usize, end: usize| {
                let first_line = (start - lead + 1).min(end + trail);
                format!("{first_line},{}", end + trail + lead - start)
            };
            let header = format!(
                "@@ -{} +{} @@",
                extent(first.old.start, last.old.end),
                extent(first.new.start, last.new.end)
            );
            out += &(paint(DIM, &header) + "\n");
            let mut at = first.new.start - lead;
            for hunk in group {
                out += &self.lines(file, &new, ' ', at..hunk.new.start);
                out += &self.lines(file, &old, '-', hunk.old.clone());
                out += &self.lines(file, &new, '+', hunk.new.clone());
                at = hunk.new.end;
            }
            out += &self.lines(file, &new, ' ', at..at + trail);
        }
        out
    }

    fn side<'t>(&self, text: &'t str) -> Side<'t> {
        let printed = match self.secrets {
            Secrets::Masked => mask_keys(text),
            Secrets::Shown => text.into(),
        };
        Side {
            lines: text.lines().collect(),
            printed: printed.lines().map(String::from).collect(),
        }
    }

    fn lines(
        &mut self,
        file: &'a FileChange,
        side: &Side,
        sign: char,
        range: Range<usize>,
    ) -> String {
        let style = match sign {
            '+' => GREEN,
            '-' => RED,
            _ => Style::new(),
        };
        let mut out = String::new();
        for index in range {
            let line = &side.printed[index];
            if line != side.lines[index] {
                self.masked.insert((&file.path, index + 1));
            }
            out += &(paint(style, &format!("{sign}{}", visible::block(line))) + "\n");
            if sign != '-' {
                out += &self.findings_at(file, Some(index + 1));
            }
        }
        out
    }

    fn findings(&self) -> impl Iterator<Item = &'a Finding> + use<'a> {
        let open = self.change.report.open_findings();
        open.filter(|finding| finding.severity > Severity::Info)
    }

    fn findings_at(&mut self, file: &FileChange, line: Option<usize>) -> String {
        let mut out = String::new();
        for finding in self.findings() {
            if finding.place_in_skill() == (&file.path, line) {
                self.shown_findings.insert((&finding.id, finding.line()));
                out += &mark(finding);
            }
        }
        out
    }

    /// A change in one place can raise a finding in another, as when a hook starts to run a script.
    fn findings_elsewhere(&self) -> String {
        let mut out = String::new();
        for finding in self.findings() {
            let is_shown = self.shown_findings.contains(&(&finding.id, finding.line()));
            if is_shown || !self.change.is_fresh(finding) {
                continue;
            }
            let location = paint(BOLD, &safe(&finding.location()));
            out += &format!("\n{location}  {}\n", paint(DIM, "not changed here"));
            out.extend((finding.span.iter()).map(|span| format!(" {}\n", span.excerpt)));
            out += &mark(finding);
        }
        out
    }

    fn what_was_masked(&self) -> String {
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

fn mark(finding: &Finding) -> String {
    let line = format!("! {}: {}", finding.severity.name(), finding.message);
    paint(style_of(finding.severity), &line) + "\n"
}
