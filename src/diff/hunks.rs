//! Finds the hunks in which two texts, or any two sequences, differ.

use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Range;

// `similar::capture_diff` would compile all six of its algorithms for each type of item.
use similar::algorithms::{Capture, Compact, Replace, myers, patience};
use similar::{DiffOp, DiffTag};

/// Past this many differing lines a file is shown as replaced whole; a finer diff is quadratic.
const MAX_COMPARED_LINES: usize = 40_000;

/// The lines or other items at `old` became those at `new`, both counted from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Line endings are left out of the comparison and stated in words, so that a conversion to CRLF
/// cannot bury a real edit.
pub fn between(old: &str, new: &str) -> Vec<Hunk> {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    if unmatched_lines(&old, &new) > MAX_COMPARED_LINES {
        return vec![Hunk {
            old: 0..old.len(),
            new: 0..new.len(),
        }];
    }
    let mut capture = Compact::new(Replace::new(Capture::new()), &old[..], &new[..]);
    let Ok(()) = patience::diff(&mut capture, &old[..], 0..old.len(), &new[..], 0..new.len());
    hunks_of(capture.into_inner().into_inner().ops())
}

/// The changes that turn one sequence into the other, by Myers's algorithm.
pub fn between_sequences<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let mut capture = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut capture, old, 0..old.len(), new, 0..new.len());
    hunks_of(capture.into_inner().into_inner().ops())
}

/// Joins the operations that touch each other, and drops those that change nothing.
fn hunks_of(operations: &[DiffOp]) -> Vec<Hunk> {
    let mut hunks: Vec<Hunk> = Vec::new();
    let mut at = (0, 0);
    for operation in operations {
        let end = (
            at.0 + operation.old_range().len(),
            at.1 + operation.new_range().len(),
        );
        match hunks.last_mut() {
            _ if operation.tag() == DiffTag::Equal => {}
            Some(last) if (last.old.end, last.new.end) == at => (last.old.end, last.new.end) = end,
            _ => hunks.push(Hunk {
                old: at.0..end.0,
                new: at.1..end.1,
            }),
        }
        at = end;
    }
    hunks
}

/// How many lines have no equal on the other side, in any order.
fn unmatched_lines(old: &[&str], new: &[&str]) -> usize {
    let mut balance: HashMap<&str, isize> = HashMap::new();
    for (lines, step) in [(old, 1), (new, -1)] {
        for line in lines {
            *balance.entry(line).or_default() += step;
        }
    }
    balance.values().map(|count| count.unsigned_abs()).sum()
}

/// The stretches that two sequences have in common.
pub fn equal_runs<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<Hunk> {
    let end = Hunk {
        old: old.len()..old.len(),
        new: new.len()..new.len(),
    };
    let (mut runs, mut at) = (Vec::new(), (0, 0));
    for hunk in between_sequences(old, new).into_iter().chain([end]) {
        runs.push(Hunk {
            old: at.0..hunk.old.start,
            new: at.1..hunk.new.start,
        });
        at = (hunk.old.end, hunk.new.end);
    }
    runs.retain(|run| !run.old.is_empty());
    runs
}
