//! A change as one document: its brief, then each file's rows with the findings at their lines.

mod builder;
mod colour;
mod file;
mod line;
mod parts;

use std::sync::Arc;

use super::{BlockKind, Paragraph};
use crate::diff::FileChange;
use crate::review::change::Change;

use crate::tree::dependency_folder;
use crate::tui::theme::Theme;
use builder::Builder;
pub use colour::{ColouredFile, colour_files};
pub use parts::{DiffDoc, DiffOptions, Part};

pub fn build(
    change: &Change,
    coloured: &[Arc<ColouredFile>],
    options: &DiffOptions,
    theme: &Theme,
) -> DiffDoc {
    let mut builder = Builder::new(change, options, theme);
    let folded_folder = |file: &FileChange| {
        let folder = dependency_folder(&file.path)?;
        (!options.unfolded.contains(folder)).then(|| folder.to_owned())
    };
    let are_folded_together = |one: &FileChange, next: &FileChange| {
        folded_folder(one).is_some() && folded_folder(one) == folded_folder(next)
    };
    let mut index = 0;
    for files in change.files.chunk_by(are_folded_together) {
        builder.anchor = (index + 1, 0);
        builder.add(BlockKind::Paragraph(Paragraph::default()), Part::Other);
        match folded_folder(&files[0]) {
            Some(folder) => file::add_folded_dependencies(&mut builder, folder, files),
            None => file::add(&mut builder, index, &coloured[index]),
        }
        index += files.len();
    }
    builder.finish()
}
