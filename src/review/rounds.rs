//! A proposal against the round before it: the smaller diff, what became of each comment, and what
//! has been read over all the rounds.

use std::collections::HashSet;
use std::sync::Arc;

use super::change::Change;
use super::progress::{self, ReadMarks};
use super::{COMMENT, Fact, Place, Tone, leads};
use crate::catalog::{Entry, Workspace};
use crate::diff::{self, FileChange};
use crate::error::{Code, Result};
use crate::snapshot::{Hash, Snapshot};
use crate::store::records::Comment;
use crate::text::human;

/// The round's number, and the last round's comments at the lines where they now belong.
pub fn facts(workspace: &Workspace, entry: &Entry, new: &Snapshot) -> Vec<Fact> {
    let Some((open, round)) = entry.proposed.as_ref().zip(entry.last_round()) else {
        return Vec::new();
    };
    let mut text = open.thread.round().to_string();
    if !round.reason.is_empty() {
        text += &format!(" · you asked: {}", round.reason);
    }
    let old = workspace.store.snapshot(round.digest).unwrap_or_default();
    let files = diff::between(&old, new);
    let answers = round.comments.iter().map(|comment| answer(comment, &files));
    [Fact::new("Round", text, Tone::Plain)]
        .into_iter()
        .chain(answers)
        .collect()
}

fn answer(comment: &Comment, files: &[FileChange]) -> Fact {
    let file = files.iter().find(|file| file.old_path() == comment.file);
    let (line, fate) = match (file, &comment.lines) {
        (None, lines) => (lines.as_ref().map(|lines| *lines.start()), "not changed"),
        (Some(file), _) if file.new.is_none() => (None, "file removed"),
        (Some(_), None) => (None, "changed"),
        (Some(file), Some(lines)) => {
            let (first, end) = (lines.start() - 1, *lines.end());
            let touching = file
                .hunks
                .iter()
                .find(|hunk| hunk.old.start < end && first < hunk.old.end);
            let before = file.hunks.iter().rfind(|hunk| hunk.old.end <= first);
            let index = match (touching, before) {
                (Some(hunk), _) => (hunk.new.start + first.saturating_sub(hunk.old.start))
                    .min(hunk.new.end.saturating_sub(1)),
                (None, Some(hunk)) => hunk.new.end + first - hunk.old.end,
                (None, None) => first,
            };
            (
                Some(index + 1),
                if touching.is_some() {
                    "changed"
                } else {
                    "not changed"
                },
            )
        }
    };
    let tone = if fate == "not changed" {
        Tone::Notice
    } else {
        Tone::Plain
    };
    let place = Place::new(file.map_or(&comment.file, |file| &file.path), line);
    Fact::new(COMMENT, format!("{fate}: {}", comment.text), tone).at(place)
}

/// `whole` with its files compared with the last round. Its findings stay those of the whole, since
/// that is what an approval covers.
pub fn since_last(workspace: &Workspace, entry: &Entry, whole: &Change) -> Result<Change> {
    let Some(round) = entry.last_round() else {
        return Err(Code::Usage.because(format!(
            "{} was never sent back, so it has no earlier round; leave out --round",
            entry.name()
        )));
    };
    let old = workspace
        .store
        .snapshot(round.digest)?
        .without(&entry.state);
    let mut change = whole.clone();
    change.files = diff::between(&old, &whole.new);
    let Change { files, facts, .. } = &mut change;
    facts.retain(|fact| match &fact.place {
        Some(Place {
            file,
            line: Some(line),
        }) if fact.label == leads::READ => files
            .iter()
            .any(|one| one.path == *file && one.is_new_line(line - 1)),
        _ => !matches!(fact.label, "Folded" | leads::READ),
    });
    for place in facts
        .iter()
        .filter(|fact| fact.label == COMMENT)
        .flat_map(|fact| &fact.place)
    {
        if files.iter().all(|file| file.path != place.file) {
            files.extend(FileChange::unchanged(&place.file, &whole.new));
        }
    }
    let marks = &ReadMarks(
        progress::load(workspace, whole.files.iter())
            .into_iter()
            .collect(),
    );
    let unread = unread_in_earlier_rounds(workspace, entry, &whole.old, marks);
    let mut unread: Vec<&String> = unread
        .iter()
        .filter(|path| {
            whole
                .files
                .iter()
                .any(|file| file.path == **path && !marks.has_read(file))
        })
        .collect();
    unread.sort();
    if !unread.is_empty() {
        let text = format!(
            "{} in any round; the whole diff has {}",
            human::some_of(&unread, 4),
            if unread.len() == 1 { "it" } else { "them" }
        );
        facts.insert(0, Fact::new("Not read", text, Tone::Notice));
    }
    change.old = Arc::new(old);
    Ok(change)
}

/// The paths that were not read when the last round was sent back.
fn unread_in_earlier_rounds(
    workspace: &Workspace,
    entry: &Entry,
    trusted: &Snapshot,
    marks: &ReadMarks,
) -> HashSet<String> {
    let rounds = entry.proposed.iter().flat_map(|open| &open.thread.rounds);
    let (mut unread, mut last) = (HashSet::new(), trusted.clone());
    for round in rounds {
        let version = workspace
            .store
            .snapshot(round.digest)
            .unwrap_or_default()
            .without(&entry.state);
        unread = still_unread(workspace, &unread, [trusted, &last, &version], marks);
        last = version;
    }
    unread
}

/// A file is read if its whole change was, or else what it said before and what changed since.
fn still_unread(
    workspace: &Workspace,
    before: &HashSet<String>,
    [trusted, last, now]: [&Snapshot; 3],
    marks: &ReadMarks,
) -> HashSet<String> {
    let [whole, step] = [trusted, last].map(|old| diff::between(old, now));
    let mut marks = marks.clone();
    marks
        .0
        .extend(progress::load(workspace, whole.iter().chain(&step)));
    let is_read_in_steps = |file: &FileChange| match step.iter().find(|one| one.path == file.path) {
        Some(changed) => {
            // What only moved into it may come from a file that nobody read.
            let has_unread_source = changed.reasons().next().is_some() && !before.is_empty();
            marks.has_read(changed) && !before.contains(changed.old_path()) && !has_unread_source
        }
        None => !before.contains(&file.path),
    };
    let unread = whole
        .iter()
        .filter(|file| !marks.has_read(file) && !is_read_in_steps(file));
    unread.map(|file| file.path.clone()).collect()
}

/// The marks that the files of `whole` have earned by being read round by round.
pub fn marks_earned(
    workspace: &Workspace,
    entry: &Entry,
    whole: &Change,
    marks: &ReadMarks,
) -> Vec<Hash> {
    let Some(last) = entry
        .last_round()
        .and_then(|round| workspace.store.snapshot(round.digest).ok())
    else {
        return Vec::new();
    };
    let before = unread_in_earlier_rounds(workspace, entry, &whole.old, marks);
    let unread = still_unread(
        workspace,
        &before,
        [&whole.old, &last.without(&entry.state), &whole.new],
        marks,
    );
    let read = whole
        .files
        .iter()
        .filter(|file| !unread.contains(&file.path));
    read.map(progress::mark_of_change).collect()
}
