//! Both sides of each changed file, with syntax colours and the changed words marked.

use std::ops::Range;

use similar::{Algorithm, DiffTag};
use unicode_segmentation::UnicodeSegmentation;

use crate::diff::FileChange;
use crate::review::change::Change;
use crate::tui::doc::Text;
use crate::tui::doc::highlight::Highlighter;

/// Marking words is quadratic, and means little where they differ over a longer stretch.
const MAX_WORDS: usize = 3000;
/// With less than this in common, the lines were replaced rather than edited.
const MIN_SHARED: f64 = 0.4;

#[derive(Debug, Clone, Default)]
pub struct Sides {
    pub old: Vec<Text>,
    pub new: Vec<Text>,
}

pub fn sides(change: &Change, highlighter: &Highlighter) -> Vec<Sides> {
    change
        .files
        .iter()
        .map(|file| of_file(file, highlighter))
        .collect()
}

fn of_file(file: &FileChange, highlighter: &Highlighter) -> Sides {
    let theme = highlighter.theme;
    let mut sides = Sides {
        old: highlighter.file(&file.path, &file.old_text),
        new: highlighter.file(&file.path, &file.new_text),
    };
    for hunk in file
        .hunks
        .iter()
        .filter(|hunk| !hunk.old.is_empty() && !hunk.new.is_empty())
    {
        let (old, new) = (
            &mut sides.old[hunk.old.clone()],
            &mut sides.new[hunk.new.clone()],
        );
        let Some([removed, added]) = changed_words(old, new) else {
            continue;
        };
        for (lines, marks, style) in [
            (old, removed, theme.removed_word),
            (new, added, theme.added_word),
        ] {
            lines
                .iter_mut()
                .zip(marks)
                .for_each(|(line, ranges)| *line = line.overlaid(&ranges, style));
        }
    }
    sides
}

/// For each side, the byte ranges that differ in each line.
fn changed_words(old: &[Text], new: &[Text]) -> Option<[Vec<Vec<Range<usize>>>; 2]> {
    let contents = [old, new].map(|lines| lines.iter().map(Text::content).collect::<Vec<_>>());
    let locations = [&contents[0], &contents[1]].map(|lines| {
        let words = lines.iter().enumerate().flat_map(|(line, text)| {
            text.split_word_bound_indices()
                .map(move |(at, word)| (line, at, word))
        });
        words
            .filter(|word| !word.2.trim().is_empty())
            .collect::<Vec<_>>()
    });
    let words = [&locations[0], &locations[1]]
        .map(|side| side.iter().map(|location| location.2).collect::<Vec<_>>());
    if differing_stretch(&words[0], &words[1]) > MAX_WORDS {
        return None;
    }
    let mut marks = [
        vec![Vec::<Range<usize>>::new(); old.len()],
        vec![Vec::new(); new.len()],
    ];
    let mut shared = 0;
    for operation in similar::capture_diff_slices(Algorithm::Myers, &words[0], &words[1]) {
        if operation.tag() == DiffTag::Equal {
            shared += words[0][operation.old_range()]
                .iter()
                .map(|word| word.len())
                .sum::<usize>();
            continue;
        }
        for (side, range) in [operation.old_range(), operation.new_range()]
            .into_iter()
            .enumerate()
        {
            for run in locations[side]
                .get(range)
                .unwrap_or_default()
                .chunk_by(|one, next| one.0 == next.0)
            {
                let (first, last) = (run[0], run[run.len() - 1]);
                marks[side][first.0].push(first.1..last.1 + last.2.len());
            }
        }
    }
    let smaller = words
        .iter()
        .map(|side| side.iter().map(|word| word.len()).sum::<usize>())
        .min()?;
    (shared as f64 >= MIN_SHARED * smaller as f64).then_some(marks)
}

/// How many words lie between the first difference and the last, on the longer side.
fn differing_stretch(old: &[&str], new: &[&str]) -> usize {
    let is_same = |(old, new): &(&&str, &&str)| old == new;
    let start = old.iter().zip(new).take_while(is_same).count();
    let backwards = old[start..].iter().rev().zip(new[start..].iter().rev());
    old.len().max(new.len()) - start - backwards.take_while(is_same).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_edit_has_its_words_marked() {
        let marks = |old: &str, new: &str| {
            changed_words(&[Text::plain(old)], &[Text::plain(new)])
                .map(|[old, new]| (old[0].first().cloned(), new[0].first().cloned()))
        };
        assert_eq!(
            marks("more than a million rows", "more than 100 rows"),
            Some((Some(10..19), Some(10..13)))
        );
        assert_eq!(marks("entirely one thing", "something else again"), None);
        let filler = "word ".repeat(2 * MAX_WORDS);
        let [old, new] = ["old", "new"].map(|word| format!("{filler}{word} {filler}"));
        let changed = Some(filler.len()..filler.len() + 3);
        assert_eq!(marks(&old, &new), Some((changed.clone(), changed)));
    }
}
