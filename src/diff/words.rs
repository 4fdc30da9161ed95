//! Finds the words that differ within a hunk's lines.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::file_change::{FileChange, WordsByLine};
use super::hunks;

/// Comparing words is quadratic, and means little where they differ over a longer stretch.
const MAX_WORDS: usize = 3000;
/// With less than this share in common, the lines were replaced rather than edited.
const MIN_SHARED: f64 = 0.4;

/// For each line, the byte ranges that differ.
type ChangedRanges = Vec<Vec<Range<usize>>>;

struct Word<'a> {
    line: usize,
    offset: usize,
    text: &'a str,
}

impl FileChange {
    /// The words to highlight in the old text and in the new. A line that is all new has none.
    pub fn changed_words(&self) -> [WordsByLine; 2] {
        let mut changed = self.known.each_ref().map(|known| known.new_words.clone());
        let texts = [&self.old_text, &self.new_text].map(|text| Vec::from_iter(text.lines()));
        for hunk in &self.hunks {
            let [old, new] = [(0, &hunk.old), (1, &hunk.new)].map(|(side, lines)| {
                let known = &self.known[side];
                let is_left = |line: &usize| {
                    !known.lines.contains_key(line) && !known.new_words.contains_key(line)
                };
                let left = lines.clone().filter(is_left);
                left.map(|line| (line, texts[side][line]))
                    .unzip::<_, _, Vec<_>, Vec<_>>()
            });
            if !old.0.is_empty()
                && !new.0.is_empty()
                && let Some([removed, added]) = between(&old.1, &new.1)
            {
                changed[0].extend(old.0.into_iter().zip(removed));
                changed[1].extend(new.0.into_iter().zip(added));
            }
        }
        changed
    }
}

/// The removed words and the added ones, unless the lines have too little in common.
fn between(old: &[&str], new: &[&str]) -> Option<[ChangedRanges; 2]> {
    let (old_words, new_words) = (words_of(old), words_of(new));
    let old_texts: Vec<&str> = old_words.iter().map(|word| word.text).collect();
    let new_texts: Vec<&str> = new_words.iter().map(|word| word.text).collect();
    if words_between_differences(&old_texts, &new_texts) > MAX_WORDS {
        return None;
    }
    let bytes_in = |words: &[&str]| words.iter().map(|word| word.len()).sum::<usize>();
    let (mut removed, mut added) = (vec![Vec::new(); old.len()], vec![Vec::new(); new.len()]);
    let mut shared = bytes_in(&old_texts);
    for hunk in hunks::between_sequences(&old_texts, &new_texts) {
        shared -= bytes_in(&old_texts[hunk.old.clone()]);
        mark(&mut removed, &old_words, hunk.old);
        mark(&mut added, &new_words, hunk.new);
    }
    let smaller = bytes_in(&old_texts).min(bytes_in(&new_texts));
    (shared as f64 >= MIN_SHARED * smaller as f64).then_some([removed, added])
}

fn words_of<'a>(lines: &[&'a str]) -> Vec<Word<'a>> {
    let mut words = Vec::new();
    for (line, text) in lines.iter().enumerate() {
        let pieces = text.split_word_bound_indices();
        words.extend(pieces.map(|(offset, text)| Word { line, offset, text }));
    }
    words.retain(|word| !word.text.trim().is_empty());
    words
}

/// Adds one range for each line that the `changed` words lie on.
fn mark(ranges: &mut ChangedRanges, words: &[Word], changed: Range<usize>) {
    for run in words[changed].chunk_by(|one, next| one.line == next.line) {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        ranges[first.line].push(first.offset..last.offset + last.text.len());
    }
}

/// How many words lie between the first difference and the last, on the longer side.
fn words_between_differences(old: &[&str], new: &[&str]) -> usize {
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
            between(&[old], &[new])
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
