//! Both versions of each changed file, with syntax colours and the changed words highlighted.

use crate::diff::{self, FileChange};
use crate::review::change::Change;
use crate::scan::Report;
use crate::tui::document::Text;
use crate::tui::document::highlight::Highlighter;
use crate::tui::document::matches::underline_matches;

/// The lines of each version.
pub struct ColouredFile {
    pub old: Vec<Text>,
    pub new: Vec<Text>,
}

pub fn colour_files(change: &Change, highlighter: &Highlighter) -> Vec<ColouredFile> {
    let files = change.files.iter();
    files
        .map(|file| colour_file(file, &change.report, highlighter))
        .collect()
}

fn colour_file(file: &FileChange, report: &Report, highlighter: &Highlighter) -> ColouredFile {
    let theme = highlighter.theme;
    let mut old = highlighter.file(&file.path, &file.old_text);
    let mut new = highlighter.file(&file.path, &file.new_text);
    underline_matches(&mut new, &file.new_text, &file.path, report);
    let contents = |lines: &[Text]| lines.iter().map(Text::content).collect::<Vec<_>>();
    for hunk in &file.hunks {
        let (old, new) = (&mut old[hunk.old.clone()], &mut new[hunk.new.clone()]);
        if !old.is_empty()
            && !new.is_empty()
            && let Some([removed, added]) = diff::changed_words(&contents(old), &contents(new))
        {
            for (line, ranges) in old.iter_mut().zip(removed) {
                *line = line.highlight(&ranges, theme.removed_word);
            }
            for (line, ranges) in new.iter_mut().zip(added) {
                *line = line.highlight(&ranges, theme.added_word);
            }
        }
    }
    ColouredFile { old, new }
}
