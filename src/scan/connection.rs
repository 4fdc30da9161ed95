//! Whether the parts of a match belong together, or only share a sentence.

use std::ops::Range;

use super::rules::{CompiledClause, Matcher};

/// Parts further apart than this many characters belong to different thoughts.
const MAX_GAP: usize = 80;
const MAX_PART: usize = 240;

pub struct Parts {
    /// From the first part to the last.
    pub extent: Range<usize>,
    /// Whether they are close together, in one cell of a table's row, and on one side of a dash.
    pub are_connected: bool,
}

/// Finds the match of each of the clause's other patterns that is nearest to `action`.
pub fn around(
    matcher: &Matcher,
    clause: &CompiledClause,
    sentence: &str,
    action: Range<usize>,
) -> Parts {
    let text_of = |range: Range<usize>| {
        &sentence[sentence.floor_char_boundary(range.start)..sentence.ceil_char_boundary(range.end)]
    };
    let is_within = |most: usize, text: &str| text.chars().count() <= most && !text.contains(" | ");
    let mut is_connected = is_within(MAX_PART, text_of(action.clone()));
    let mut whole = action.clone();
    for pattern in &clause.all[1..] {
        let gap_to = |part: &Range<usize>| {
            let start = part.end.min(whole.end);
            start..part.start.max(whole.start).max(start)
        };
        let parts = matcher.find_iter(*pattern, sentence);
        if let Some(nearest) = parts.min_by_key(|part| gap_to(part).len()) {
            let gap = text_of(gap_to(&nearest));
            // A later verb of the same kind is the one that the next part goes with.
            let is_claimed = whole == action && matcher.is_match(clause.all[0], gap);
            is_connected &= is_within(MAX_GAP, gap) && !gap.contains(" — ") && !is_claimed;
            whole = whole.start.min(nearest.start)..whole.end.max(nearest.end);
        }
    }
    Parts {
        extent: whole,
        are_connected: is_connected,
    }
}
