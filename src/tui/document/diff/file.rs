//! One file of a diff: its header, its rows, and its findings.

use std::ops::Range;
use std::sync::Arc;

use ratatui::style::Style;

use super::builder::Builder;
use super::line::LinePainter;
use super::{ColouredFile, Part};
use crate::diff::{self, ChangeKind, FileChange, Row, RowOptions};
use crate::scan::{Finding, Severity};
use crate::text::human;
use crate::tui::document::{BlockKind, Text};
use crate::tui::theme::Theme;

/// A larger change to one file starts out folded, and unread.
const MAX_UNFOLDED_LINES: usize = 3000;
/// A finding is drawn under its last line, but at most this far below its first.
const MAX_LINES_ABOVE_FINDING: usize = 3;

pub fn add(builder: &mut Builder, index: usize, coloured: &Arc<ColouredFile>) {
    let (change, options) = (builder.change, builder.options);
    let (file, line_count) = (&change.files[index], coloured.new.line_count);
    add_header(builder, index);
    let (changed, is_whole) = (file.lines_to_read(), options.whole.contains(&file.path));
    let is_unfolded = is_whole || options.unfolded.contains(&file.path);
    let is_folded =
        !is_unfolded && changed > 0 && (file.new.is_none() || changed > MAX_UNFOLDED_LINES);

    let painter = LinePainter::new(coloured, options.is_side_by_side, builder.theme);
    let revealed = options
        .revealed
        .iter()
        .filter(|(path, _)| *path == file.path);
    let revealed = revealed.map(|(_, lines)| lines.clone());
    let mut row_options = RowOptions {
        is_side_by_side: painter.is_side_by_side,
        is_plain: false,
        important: change.important_lines(&file.path),
        revealed: revealed.chain(is_whole.then_some(0..usize::MAX)).collect(),
        shows_single_lines: true,
    };
    let commented = options
        .comments
        .iter()
        .filter(|comment| comment.file == file.path);
    let commented = commented.filter_map(|comment| comment.lines.as_ref());
    row_options
        .important
        .extend(commented.map(|lines| lines.start() - 1..*lines.end()));
    builder.add_comments(index, None, 2);
    let mut findings_under_lines = Vec::new();
    for (number, finding) in change.report.findings.iter().enumerate() {
        if finding.place_in_skill().0 != file.path
            || finding.severity == Severity::Info
            || finding.is_minor()
        {
            continue;
        }
        let Some(lines) = lines_of(finding, line_count).filter(|_| !is_folded) else {
            builder.add_finding(index, number, 2);
            continue;
        };
        findings_under_lines.push((Some(lines.end - 1), number));
        if finding.is_new() {
            row_options.important.push(lines);
        }
    }
    if is_folded {
        return builder.add_fold(&human::count(changed, "line"), 2, Part::FoldedFile(index));
    }
    let rows = diff::rows(file, &row_options);
    add_rows(builder, index, rows, &painter, &findings_under_lines);
}

/// `findings` holds the line that each is drawn under, and its index.
fn add_rows(
    builder: &mut Builder,
    file: usize,
    rows: Vec<Row>,
    painter: &Arc<LinePainter>,
    findings: &[(Option<usize>, usize)],
) {
    // Anchors 0 and 1 belong to the blank line and the header.
    let anchor_of = |line: usize| line + 2;
    for row in rows {
        match row {
            Row::Fold(fold) => {
                builder.anchor.1 = anchor_of(fold.new.start).max(builder.anchor.1);
                let what = builder.change.describe(&fold);
                builder.add_fold(
                    &what,
                    painter.margin(),
                    Part::FoldedLines(file, fold.positions),
                );
            }
            Row::Line(line) => {
                builder.anchor.1 = line.new.map_or(builder.anchor.1, anchor_of);
                let is_left_out = line.hunk.is_some() && builder.is_left_out(file, line.hunk);
                let number = line.new.map(|index| index + 1);
                builder.add(painter.paint(line, is_left_out), Part::Line(file, line));
                if number.is_some() {
                    builder.add_comments(file, number, painter.margin());
                }
                for (_, finding) in findings.iter().filter(|(under, _)| *under == line.new) {
                    builder.add_finding(file, *finding, painter.margin());
                }
            }
        }
    }
}

/// The lines of the new text that are shown above a finding.
fn lines_of(finding: &Finding, line_count: usize) -> Option<Range<usize>> {
    let (_, line) = finding.place_in_skill();
    let line = line.filter(|line| *line <= line_count)?;
    let last = finding.span.as_ref().map_or(line, |span| span.end_line);
    Some(line - 1..last.min(line + MAX_LINES_ABOVE_FINDING).min(line_count))
}

fn add_header(builder: &mut Builder, index: usize) {
    let (file, theme) = (&builder.change.files[index], builder.theme);
    let verb = match file.kind() {
        ChangeKind::Modified => "  ".into(),
        _ => format!("  {} ", file.verb()),
    };
    let mut label = Text::of(&file.path, theme.accent.bold())
        .and(&verb, theme.muted)
        .then(line_counts(std::slice::from_ref(file), theme));
    if builder.is_left_out(index, None) {
        label.push("left out ", theme.warning.bold());
    }
    builder.anchor.1 = 1;
    builder.add(BlockKind::Rule(label, theme.border), Part::Header(index));
    for remark in file.remarks() {
        let [sign, words] = ["  ◆ ", &remark].map(|text| Text::of(text, theme.warning));
        builder.add_item(sign, words, Part::Remark(index));
    }
}

pub fn add_folded_dependencies(builder: &mut Builder, folder: String, files: &[FileChange]) {
    let (theme, count) = (builder.theme, human::count(files.len(), "file"));
    let label = Text::of(&format!("▸ {folder}/"), Style::new().bold())
        .and(&format!("  {count} of dependencies, folded "), theme.muted)
        .then(line_counts(files, theme));
    let rule = BlockKind::Rule(label, theme.border);
    builder.add(rule, Part::FoldedDependencies(folder));
}

fn line_counts(files: &[FileChange], theme: &Theme) -> Text {
    let added: usize = files.iter().map(FileChange::lines_added).sum();
    let removed: usize = files.iter().map(FileChange::lines_removed).sum();
    let mut text = Text::default();
    for (sign, count, style) in [("+", added, theme.good), ("−", removed, theme.danger)] {
        if count > 0 {
            text.push(&format!("{sign}{count} "), style);
        }
    }
    text
}
