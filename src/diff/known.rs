//! Finds the changed lines that hold no new text, because it was only rewrapped or moved.
//!
//! Whole passages are paired first: those that kept their place, and then those that moved. The
//! words of what is left are compared last, and only within one place.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::file_change::{FileChange, Known, Move, Reason, Section, is_loaded};
use super::hunks::{self, Hunk};
use super::passages::{Context, Page, Passage, Word};

/// A shorter passage turns up elsewhere by chance. Git's `--color-moved` uses the same figure.
const MIN_MOVED_LETTERS: usize = 20;
/// Fewer words in a row are equal by chance.
const MIN_KEPT_WORDS: usize = 4;
/// Comparing two sequences is quadratic, so longer ones are left to be read.
const MAX_COMPARED: usize = 3000;
/// How many equal passages are tried as the start of a move.
const MAX_CANDIDATES: usize = 16;

/// What is known of a passage that has a changed line.
struct Changed {
    /// `None` for a passage that is never folded.
    key: Option<String>,
    /// How many unchanged lines of text come before it, which is the same on both sides.
    gap: usize,
    reason: Option<Reason>,
    /// If it was edited, the bytes of the words that it kept.
    kept_words: HashSet<usize>,
}

/// One version of one file.
struct Side<'t> {
    path: &'t str,
    page: &'t Page<'t>,
    /// One for each of the page's passages.
    changed: Vec<Changed>,
}

/// `pages` has the old and the new page of each Markdown file, and so has the result.
pub fn find(files: &[FileChange], pages: &[Option<[Page; 2]>]) -> Vec<[Known; 2]> {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for (file, pages) in files.iter().zip(pages) {
        if let Some([before, after]) = pages {
            old.push(Side::of(file.old_path(), before));
            new.push(Side::of(&file.path, after));
        }
    }
    let places: Vec<_> = old
        .iter_mut()
        .zip(&mut new)
        .map(|(old, new)| pair_in_place(old, new))
        .collect();
    pair_moves(&mut old, &mut new);
    let mut compared = old
        .iter_mut()
        .zip(&mut new)
        .zip(places)
        .map(|((old, new), places)| {
            for place in &places {
                pair_words(old, new, place);
            }
            [old.known(), new.known()]
        });
    let of_file = |pages: &Option<_>| {
        pages
            .as_ref()
            .and_then(|_| compared.next())
            .unwrap_or_default()
    };
    pages.iter().map(of_file).collect()
}

/// Pairs the passages that kept their order. Returns the stretches between them.
fn pair_in_place(old: &mut Side, new: &mut Side) -> Vec<Hunk> {
    let mut places = Vec::new();
    let mut gaps: Vec<usize> = old.changed.iter().map(|one| one.gap).collect();
    gaps.dedup();
    for gap in gaps {
        let (mut in_old, mut in_new) = (old.in_gap(gap), new.in_gap(gap));
        let (old_keys, new_keys) = (old.keys(in_old.clone()), new.keys(in_new.clone()));
        let pairs = equal_pairs(&shared(&old_keys, &new_keys), &shared(&new_keys, &old_keys));
        for (before, after) in pairs {
            old.changed[before].reason = Some(Reason::Rewrapped);
            new.changed[after].reason = Some(Reason::Rewrapped);
            places.push(Hunk {
                old: in_old.start..before,
                new: in_new.start..after,
            });
            (in_old.start, in_new.start) = (before + 1, after + 1);
        }
        places.push(Hunk {
            old: in_old,
            new: in_new,
        });
    }
    places.retain(|place| !place.old.is_empty() && !place.new.is_empty());
    places
}

/// Those of `own` that `others` have too.
fn shared<'k>(own: &[(usize, &'k str)], others: &[(usize, &str)]) -> Vec<(usize, &'k str)> {
    let others: HashSet<&str> = others.iter().map(|(_, key)| *key).collect();
    own.iter()
        .copied()
        .filter(|(_, key)| others.contains(key))
        .collect()
}

fn equal_pairs(old: &[(usize, &str)], new: &[(usize, &str)]) -> Vec<(usize, usize)> {
    let [old_keys, new_keys] =
        [old, new].map(|side| side.iter().map(|one| one.1).collect::<Vec<_>>());
    if old_keys != new_keys && old.len().max(new.len()) > MAX_COMPARED {
        return Vec::new();
    }
    let runs = hunks::equal_runs(&old_keys, &new_keys).into_iter();
    let pairs = runs.flat_map(|run| run.old.zip(run.new));
    pairs
        .map(|(before, after)| (old[before].0, new[after].0))
        .collect()
}

fn pair_moves(old: &mut [Side], new: &mut [Side]) {
    // Reversed, so that the earliest is tried first and taken off the end.
    let mut gone: HashMap<String, Vec<(usize, usize)>> = HashMap::new();
    for (file, side) in old.iter().enumerate().rev() {
        for index in (0..side.changed.len()).rev() {
            if let Some(key) = side.unpaired_key(index) {
                gone.entry(key.into()).or_default().push((file, index));
            }
        }
    }
    for (file, to) in new.iter_mut().enumerate() {
        for start in 0..to.changed.len() {
            let Some(candidates) = to.unpaired_key(start).and_then(|key| gone.get_mut(key)) else {
                continue;
            };
            while candidates
                .pop_if(|(from, index)| old[*from].unpaired_key(*index).is_none())
                .is_some()
            {}
            // Text that enters a prompt from another file is obeyed where it was not before.
            let allowed = candidates.iter().rev().take(MAX_CANDIDATES);
            let allowed = allowed.filter(|(from, _)| *from == file || !is_loaded(to.path));
            let runs = allowed
                .map(|&(from, index)| (moved_length(&old[from], index, to, start), from, index));
            if let Some((length @ 1.., from, index)) =
                runs.min_by_key(|run| std::cmp::Reverse(run.0))
            {
                let sections = Move {
                    from: old[from].section(index),
                    to: to.section(start),
                };
                let reason = Some(Reason::Moved(Arc::new(sections)));
                let left = &mut old[from].changed[index..index + length];
                for passage in left
                    .iter_mut()
                    .chain(&mut to.changed[start..start + length])
                {
                    passage.reason.clone_from(&reason);
                }
            }
        }
    }
}

/// How many passages moved together from one place to the other; 0 if that is too little.
fn moved_length(from: &Side, old_start: usize, to: &Side, new_start: usize) -> usize {
    let is_equal = |step: &usize| {
        let key = to.unpaired_key(new_start + step);
        key.is_some() && key == from.unpaired_key(old_start + step)
    };
    let equal = (0..).take_while(is_equal).count();
    // By itself, a heading such as "Never do this" would change the meaning of other text.
    let is_content = |step: &usize| !to.passage(new_start + step).is_introduction;
    let length = (0..equal).rfind(is_content).map_or(0, |last| last + 1);
    let texts = (0..length).map(|step| &to.page.text[to.passage(new_start + step).bytes.clone()]);
    let mut letters = texts
        .flat_map(str::chars)
        .filter(|letter| letter.is_alphanumeric());
    if letters.nth(MIN_MOVED_LETTERS - 1).is_some() {
        length
    } else {
        0
    }
}

/// Compares the words of the sentences that are left in one place.
fn pair_words<'t>(old: &mut Side<'t>, new: &mut Side<'t>, place: &Hunk) {
    let (before, after) = (
        old.unpaired_words(place.old.clone()),
        new.unpaired_words(place.new.clone()),
    );
    if before.len().max(after.len()) > MAX_COMPARED {
        return;
    }
    let [old_words, new_words] =
        [&before, &after].map(|side| side.iter().map(|one| one.0).collect::<Vec<_>>());
    let mut runs = hunks::equal_runs(&old_words, &new_words);
    let is_at_edge = |run: &Hunk| {
        (run.old.start, run.new.start) == (0, 0)
            || (run.old.end, run.new.end) == (before.len(), after.len())
    };
    let is_edit = runs.iter().any(|run| run.old.len() >= MIN_KEPT_WORDS);
    runs.retain(|run| run.old.len() >= MIN_KEPT_WORDS || (is_edit && is_at_edge(run)));
    for run in runs {
        for (side, words) in [(&mut *old, &before[run.old]), (&mut *new, &after[run.new])] {
            for (_, index, offset) in words {
                side.changed[*index].kept_words.insert(*offset);
            }
        }
    }
}

impl<'t> Side<'t> {
    fn of(path: &'t str, page: &'t Page<'t>) -> Side<'t> {
        let (mut changed, mut gap, mut counted) = (Vec::new(), 0, 0);
        for passage in &page.passages {
            let first = page.first_changed_line(passage).unwrap_or(counted);
            gap += (counted..first)
                .filter(|line| !page.is_changed[*line] && !page.is_blank(*line))
                .count();
            counted = first;
            changed.push(Changed {
                key: page.can_fold(passage).then(|| page.key(passage)),
                gap,
                reason: None,
                kept_words: HashSet::new(),
            });
        }
        Side {
            path,
            page,
            changed,
        }
    }

    fn passage(&self, index: usize) -> &'t Passage {
        &self.page.passages[index]
    }

    fn in_gap(&self, gap: usize) -> Range<usize> {
        let count_before = |gap| self.changed.partition_point(|one| one.gap < gap);
        count_before(gap)..count_before(gap + 1)
    }

    fn unpaired_key(&self, index: usize) -> Option<&str> {
        self.changed
            .get(index)
            .filter(|one| one.reason.is_none())?
            .key
            .as_deref()
    }

    fn keys(&self, indexes: Range<usize>) -> Vec<(usize, &str)> {
        indexes
            .filter_map(|index| Some((index, self.unpaired_key(index)?)))
            .collect()
    }

    /// Each with the index of its passage, and its offset.
    fn unpaired_words(&self, indexes: Range<usize>) -> Vec<(Word<'t>, usize, usize)> {
        let sentences = indexes
            .filter(|index| self.unpaired_key(*index).is_some() && self.passage(*index).is_prose);
        let words = sentences.flat_map(|index| {
            let words = self.page.words(self.passage(index)).into_iter();
            let words =
                words.filter(|(_, bytes)| self.page.is_changed[self.page.lines_of(bytes).start]);
            words.map(move |(word, bytes)| (word, index, bytes.start))
        });
        words.take(MAX_COMPARED + 1).collect()
    }

    fn section(&self, index: usize) -> Section {
        Section {
            path: self.path.into(),
            heading: self.page.heading_of(self.passage(index)),
        }
    }

    fn known(&self) -> Known {
        let mut reasons: BTreeMap<usize, Reason> = BTreeMap::new();
        let mut new_words: BTreeMap<usize, Vec<Range<usize>>> = BTreeMap::new();
        for (index, changed) in self.changed.iter().enumerate() {
            let passage = self.passage(index);
            if let Some(reason) = &changed.reason {
                for line in self.page.lines_of(&passage.bytes) {
                    // A move is the more important thing to say of a line that has both.
                    if *reason != Reason::Rewrapped || !reasons.contains_key(&line) {
                        reasons.insert(line, reason.clone());
                    }
                }
                continue;
            }
            for (_, bytes) in self.page.words(passage) {
                let line = self.page.lines_of(&bytes).start;
                if changed.kept_words.contains(&bytes.start) {
                    reasons.entry(line).or_insert(Reason::Rewrapped);
                } else {
                    let start = self.page.bytes_of(line).start;
                    new_words
                        .entry(line)
                        .or_default()
                        .push(bytes.start - start..bytes.end - start);
                }
            }
        }
        reasons.retain(|line, _| self.page.is_changed[*line]);
        let mut known = Known::default();
        for (line, reason) in reasons {
            match new_words.remove(&line) {
                Some(words) => _ = known.new_words.insert(line, words),
                None => _ = known.lines.insert(line, reason),
            }
        }
        self.add_blank_lines(&mut known);
        known
    }

    /// A blank line goes with the text beside it.
    fn add_blank_lines(&self, known: &mut Known) {
        let is_spacing =
            |line: &usize| self.page.contexts[*line] == Context::Prose && self.page.is_blank(*line);
        for (line, reason) in known.lines.clone() {
            let after = (line + 1..self.page.is_changed.len()).take_while(is_spacing);
            let before = (0..line).rev().take_while(is_spacing);
            for blank in after
                .chain(before)
                .filter(|blank| self.page.is_changed[*blank])
            {
                known.lines.entry(blank).or_insert(reason.clone());
            }
        }
    }
}
