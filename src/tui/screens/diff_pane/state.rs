//! The diff on screen, its folds, and what its cursor is on.

use std::sync::Arc;

use regex::Regex;

use super::{DiffKey, LoadedDiff, ReadProgress, Subject};
use crate::diff::FileChange;
use crate::scan::Finding;
use crate::tree::dependency_folder;
use crate::tui::document::Text;
use crate::tui::document::diff::{self, ColouredFile, DiffOptions, Part};
use crate::tui::screens::queue::Version;
use crate::tui::theme::Theme;
use crate::tui::widgets::{Pager, toggle};

#[derive(Default)]
pub struct DiffState {
    pub requested: Option<DiffKey>,
    pub loaded: Option<LoadedDiff>,
    /// A change to these takes effect with `rebuild`.
    pub options: DiffOptions,
    pub pager: Pager,
    /// One for each of the pager's blocks.
    parts: Arc<Vec<Part>>,
}

impl DiffState {
    /// The version of the queue item whose diff is shown.
    pub fn version(&self) -> Option<&Version> {
        match &self.loaded.as_ref()?.subject {
            Subject::Item(version) => Some(version),
            Subject::Decision { .. } => None,
        }
    }

    pub fn show(&mut self, loaded: LoadedDiff, theme: &Theme) {
        let before = self.loaded.as_ref().map(|shown| &shown.subject);
        if !before.is_some_and(|before| before.is_same_item(&loaded.subject)) {
            self.pager = Pager::default();
        }
        if before != Some(&loaded.subject) {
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
        let is_match = |line: &Text| pattern.is_match(&line.content());
        let has_match = |file: usize| {
            let ColouredFile { old, new } = &coloured[file];
            old.iter().chain(new).any(is_match)
        };
        let mut options = self.options.clone();
        for part in self.parts.iter() {
            match *part {
                Part::FoldedLines(file, ref lines) => {
                    for line in lines
                        .clone()
                        .filter(|line| is_match(&coloured[file].new[*line]))
                    {
                        options
                            .revealed
                            .push((files[file].path.clone(), line..line + 1));
                    }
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

    pub fn file(&self) -> Option<&FileChange> {
        self.loaded.as_ref()?.change.files.get(self.part().file()?)
    }

    pub fn finding(&self) -> Option<&Finding> {
        match self.part() {
            Part::Finding(_, index) => self.loaded.as_ref()?.change.report.findings.get(*index),
            _ => None,
        }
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
        let Some(loaded) = &self.loaded else { return };
        for block in self.pager.record_shown() {
            let part = &self.parts[block];
            if let Some(file) = part.file() {
                progress.record(&loaded.change.files[file], part.line());
            }
        }
    }
}
