//! A change as a unified diff, with findings at their lines.

use std::ops::Range;

use super::{BOLD, DIM, GREEN, RED, YELLOW, paint, safe, style_of};
use crate::review::change::Change;
use crate::scan::{Severity, mask_secrets};
use crate::snapshot::diff::FileChange;
use crate::text::visible;

const CONTEXT: usize = 3;

pub fn change(change: &Change) -> String {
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
        out += &findings_at(change, file, None);
        out += &hunks(file, change);
    }
    if change.files.is_empty() {
        out += "\nNothing differs.\n";
    }
    out
}

fn findings_at(change: &Change, file: &FileChange, line: Option<usize>) -> String {
    let here = change.report.open_findings().filter(|finding| {
        finding.severity > Severity::Info && finding.place_in_skill() == (&file.path, line)
    });
    let mark = |finding: &crate::scan::Finding| {
        paint(
            style_of(finding.severity),
            &format!("! {}: {}", finding.severity.name(), finding.message),
        ) + "\n"
    };
    here.map(mark).collect()
}

pub fn hunks(file: &FileChange, change: &Change) -> String {
    let (old_text, new_text) = (mask_secrets(&file.old_text), mask_secrets(&file.new_text));
    let (old, new): (Vec<&str>, Vec<&str>) =
        (old_text.lines().collect(), new_text.lines().collect());
    let new_lines = |sign: &str, style, range: Range<usize>| -> String {
        range
            .map(|index| {
                paint(style, &format!("{sign}{}", visible::block(new[index])))
                    + "\n"
                    + &findings_at(change, file, Some(index + 1))
            })
            .collect()
    };
    let mut out = String::new();
    for group in file
        .hunks
        .chunk_by(|one, next| next.new.start - one.new.end <= 2 * CONTEXT)
    {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let (lead, trail) = (
            first.new.start.min(CONTEXT),
            (new.len() - last.new.end).min(CONTEXT),
        );
        let extent = |start: usize, end: usize| {
            format!(
                "{},{}",
                (start - lead + 1).min(end + trail),
                end + trail + lead - start
            )
        };
        out += &paint(
            DIM,
            &format!(
                "@@ -{} +{} @@",
                extent(first.old.start, last.old.end),
                extent(first.new.start, last.new.end)
            ),
        );
        out.push('\n');
        let mut at = first.new.start - lead;
        for hunk in group {
            out += &new_lines(" ", anstyle::Style::new(), at..hunk.new.start);
            out.extend(
                old[hunk.old.clone()]
                    .iter()
                    .map(|line| paint(RED, &format!("-{}", visible::block(line))) + "\n"),
            );
            out += &new_lines("+", GREEN, hunk.new.clone());
            at = hunk.new.end;
        }
        out += &new_lines(" ", anstyle::Style::new(), at..at + trail);
    }
    out
}
