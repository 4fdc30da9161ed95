//! The diff on screen, its folds, and what its cursor is on.

use std::ops::RangeInclusive;
use std::sync::Arc;

use regex::Regex;

use super::{DiffKey, LoadedDiff, ReadProgress, Subject};
use crate::diff::{FileChange, Line};
use crate::review::Place;
use crate::scan::Finding;
use crate::tree::dependency_folder;
use crate::tui::document::Text;
use crate::tui::document::diff::{self, ColouredFile, DiffOptions, Part};
use crate::tui::screens::queue::Version;
use crate::tui::theme::Theme;
use crate::tui::widgets::{List, ListRow, Pager, toggle};

#[derive(Default)]
pub struct DiffState {
    pub requested: Option<DiffKey>,
    pub loaded: Option<LoadedDiff>,
    /// A change to these takes effect with `rebuild`.
    pub options: DiffOptions,
    pub pager: Pager,
    /// One for each of the pager's blocks.
    parts: Arc<Vec<Part>>,
    /// The indexes of the changed files.
    pub files: List<usize>,
    /// The index of the fact whose line was last gone to.
    pub lead: Option<usize>,
    /// The file and line at which a selection for a comment starts.
    pub selection: Option<(String, usize)>,
}

impl DiffState {
    /// The version of the queue item whose diff is shown.
    pub fn version(&self) -> Option<&Version> {
        match &self.loaded.as_ref()?.subject {
            Subject::Item(version) => Some(version),
            Subject::Decision { .. } => None,
        }
    }

    pub fn show(&mut self, mut loaded: LoadedDiff, progress: &ReadProgress, theme: &Theme) {
        for (mark, is_read) in &mut loaded.marks {
            *is_read |= progress.marks.0.contains(mark);
        }
        let files = loaded.change.files.iter().enumerate();
        self.files
            .replace(files.map(|(index, file)| ListRow::new(&file.path, index)));
        let before = self.loaded.as_ref().map(|shown| &shown.subject);
        if !before.is_some_and(|before| before.is_same_item(&loaded.subject)) {
            self.pager = Pager::default();
        }
        let was_compared = self.loaded.as_ref().is_some_and(|shown| shown.is_compared);
        if before != Some(&loaded.subject) || was_compared != loaded.is_compared {
            (self.lead, self.selection) = (None, None);
            self.options = DiffOptions {
                is_side_by_side: self.options.is_side_by_side,
                ..DiffOptions::default()
            };
        }
        self.loaded = Some(loaded);
        self.rebuild(theme);
    }

    pub fn rebuild(&mut self, theme: &Theme) {
        let Some(loaded) = &self.loaded else { return };
        self.options.comments.clone_from(&loaded.comments);
        let built = match self.options == DiffOptions::default() {
            true => loaded.default_doc.clone(),
            false => diff::build(&loaded.change, &loaded.coloured, &self.options, theme),
        };
        self.pager.replace(built.doc);
        self.parts = built.parts;
    }

    /// Opens the fold under the cursor, if there is one.
    pub fn unfold(&mut self, theme: &Theme) {
        let path = self.file().map_or(String::new(), |file| file.path.clone());
        match self.part().clone() {
            Part::FoldedLines(_, lines) => self.options.revealed.push((path, lines)),
            Part::FoldedFile(_) => toggle(&mut self.options.unfolded, path),
            Part::FoldedDependencies(folder) => toggle(&mut self.options.unfolded, folder),
            _ => return,
        }
        self.rebuild(theme);
    }

    /// Opens the folds that hide a match, so that a search misses nothing.
    pub fn unfold_matches(&mut self, pattern: &Regex, theme: &Theme) {
        let Some(loaded) = &self.loaded else { return };
        let (files, coloured) = (&loaded.change.files, &loaded.coloured);
        let is_match = |file: usize, line: Line| {
            let ColouredFile { old, new } = &*coloured[file];
            let source = line
                .new
                .map(|index| new.source_of(index))
                .or(line.old.map(|index| old.source_of(index)));
            source.is_some_and(|source| pattern.is_match(&Text::plain(source).content()))
        };
        let lines: Vec<Vec<Line>> = files.iter().map(crate::diff::all_lines).collect();
        let has_match = |file: usize| lines[file].iter().any(|line| is_match(file, *line));
        let mut options = self.options.clone();
        for part in self.parts.iter() {
            match *part {
                Part::FoldedLines(file, ref positions) => {
                    let matching = positions
                        .clone()
                        .filter(|at| is_match(file, lines[file][*at]));
                    options
                        .revealed
                        .extend(matching.map(|at| (files[file].path.clone(), at..at + 1)));
                }
                Part::FoldedFile(file) if has_match(file) => {
                    options.unfolded.insert(files[file].path.clone());
                }
                Part::FoldedDependencies(ref folder) => {
                    for (index, file) in files.iter().enumerate() {
                        if dependency_folder(&file.path) == Some(folder) && has_match(index) {
                            options.unfolded.extend([folder.clone(), file.path.clone()]);
                        }
                    }
                }
                _ => {}
            }
        }
        if options != self.options {
            self.options = options;
            self.rebuild(theme);
        }
    }

    pub fn part_at(&self, row: usize) -> &Part {
        let block = self.pager.block_at(row);
        block.map_or(&Part::Other, |block| &self.parts[block])
    }

    /// The part under the cursor.
    pub fn part(&self) -> &Part {
        self.part_at(self.pager.scroll.cursor)
    }

    /// The path and the line of the new text that a row shows. A removed line counts as the next.
    pub fn place_at(&self, row: usize) -> Option<(&str, Option<usize>)> {
        let part = self.part_at(row);
        let file = self.loaded.as_ref()?.change.files.get(part.file()?)?;
        let line = part.line().and_then(|line| match line.new {
            Some(index) => Some(index + 1),
            None => Some((file.hunks[line.hunk?].new.start + 1).min(file.new_text.lines().count())),
        });
        Some((&file.path, line.filter(|number| *number > 0)))
    }

    /// The lines from the start of the selection to the cursor, or else the cursor's own.
    pub fn selected_lines(&self) -> Option<(&str, RangeInclusive<usize>)> {
        let (path, line) = self.place_at(self.pager.scroll.cursor)?;
        let (line, start) = (
            line?,
            self.selection.as_ref().filter(|(file, _)| file == path),
        );
        let other = start.map_or(line, |(_, start)| *start);
        Some((path, line.min(other)..=line.max(other)))
    }

    pub fn file(&self) -> Option<&FileChange> {
        self.loaded.as_ref()?.change.files.get(self.part().file()?)
    }

    pub fn finding(&self) -> Option<&Finding> {
        let change = &self.loaded.as_ref()?.change;
        let findings = &change.report.findings;
        match self.part() {
            Part::Finding(_, index) => findings.get(*index),
            Part::Fact(index) => findings.get(change.facts[*index].finding?),
            Part::Line(file, line) => {
                let place = (change.files[*file].path.as_str(), Some(line.new? + 1));
                findings
                    .iter()
                    .find(|finding| finding.place_in_skill() == place)
            }
            _ => None,
        }
    }

    /// Goes to a line of the new text, or else to its file. Returns whether the diff has that file.
    pub fn go_to(&mut self, place: &Place, theme: &Theme) -> bool {
        let files = self.loaded.iter().flat_map(|loaded| &loaded.change.files);
        let Some(file) = files.into_iter().position(|file| file.path == place.file) else {
            return false;
        };
        let folder = dependency_folder(&place.file).map(String::from);
        let is_in_the_way = |part: &Part| match part {
            Part::FoldedFile(index) => *index == file && place.line.is_some(),
            Part::FoldedDependencies(folded) => Some(folded) == folder.as_ref(),
            _ => false,
        };
        if self.parts.iter().any(is_in_the_way) {
            self.options
                .unfolded
                .extend(folder.into_iter().chain([place.file.clone()]));
            self.rebuild(theme);
        }
        let line = place.line.and_then(|line| line.checked_sub(1));
        let is_the_line = |part: &Part| matches!(part, Part::Line(index, shown) if *index == file && line.is_some() && shown.new == line);
        self.jump_to_next(true, |part, _| is_the_line(part))
            || self.jump_to_next(true, |part, _| *part == Part::Header(file))
    }

    /// Goes to the next row that has never been on screen. Returns whether there is one.
    pub fn go_to_unread(&mut self, progress: &ReadProgress, theme: &Theme) -> bool {
        let Some(loaded) = &self.loaded else {
            return false;
        };
        let (parts, files) = (&self.parts, &loaded.change.files);
        let is_unread = |part: &Part| match (part, part.file().map(|file| loaded.marks[file])) {
            (Part::Line(_, line), Some((mark, false))) => !progress.has_shown(mark, *line),
            (Part::Header(file), Some((_, false))) => files[*file].lines_to_read() == 0,
            (Part::FoldedFile(_), Some((_, false))) => true,
            _ => false,
        };
        if matches!(self.part(), Part::FoldedFile(_)) && is_unread(self.part()) {
            self.unfold(theme);
            return true;
        }
        self.pager.jump_to_next(true, |pager, row| {
            let part = pager.block_at(row).map(|block| &parts[block]);
            let is_in_view = pager.scroll.visible().contains(&row);
            part.is_some_and(|part| {
                is_unread(part) && (!is_in_view || matches!(part, Part::FoldedFile(_)))
            })
        })
    }

    /// `is_wanted` is given a part and all the parts before it.
    pub fn jump_to_next(
        &mut self,
        is_forward: bool,
        is_wanted: impl Fn(&Part, &[Part]) -> bool,
    ) -> bool {
        let parts = &self.parts;
        self.pager.jump_to_next(is_forward, |pager, row| {
            let block = pager.block_at(row).filter(|_| pager.starts_block(row));
            block.is_some_and(|block| is_wanted(&parts[block], &parts[..block]))
        })
    }

    pub fn record_read(&mut self, progress: &mut ReadProgress) {
        let Some(loaded) = &mut self.loaded else {
            return;
        };
        for block in self.pager.record_shown() {
            let part = &self.parts[block];
            if let Some(file) = part.file()
                && let (mark, is_read @ false) = &mut loaded.marks[file]
            {
                *is_read = progress.record(*mark, &loaded.change.files[file], part.line());
            }
        }
    }
}
