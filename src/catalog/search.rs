//! Searches the text of every skill.

use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::{Entry, Workspace};

pub const MAX_HITS: usize = 2000;

#[derive(Debug, Clone)]
pub struct Hit {
    pub entry: String,
    pub name: String,
    pub file: String,
    pub line: usize,
    /// The line from a little before the match.
    pub text: String,
}

/// Matches `query` literally, ignoring case unless it has a capital.
pub fn literal(query: &str) -> Option<Regex> {
    let pattern = RegexBuilder::new(&regex::escape(query))
        .case_insensitive(!query.chars().any(char::is_uppercase))
        .build();
    pattern.ok().filter(|_| !query.is_empty())
}

/// The first `MAX_HITS` matching lines, in the order of `entries`.
pub fn everywhere(workspace: &Workspace, entries: &[Entry], pattern: &Regex) -> Vec<Hit> {
    let search = |entry: &Entry| hits_in(workspace, entry, pattern);
    let mut hits = Vec::new();
    for batch in entries.chunks(64) {
        hits.extend(batch.par_iter().flat_map_iter(search).collect::<Vec<_>>());
        if hits.len() >= MAX_HITS {
            break;
        }
    }
    hits.truncate(MAX_HITS);
    hits
}

fn hits_in(workspace: &Workspace, entry: &Entry, pattern: &Regex) -> Vec<Hit> {
    let snapshot = workspace.snapshot_of(entry).unwrap_or_default();
    let mut hits = Vec::new();
    for (path, file) in snapshot.files() {
        let Some(text) = file.text().filter(|text| pattern.is_match(text)) else {
            continue;
        };
        let hit = |(number, line): (usize, &str)| {
            let start = line.floor_char_boundary(pattern.find(line)?.start().saturating_sub(24));
            Some(Hit {
                entry: entry.id.clone(),
                name: entry.name().into(),
                file: path.into(),
                line: number,
                text: crate::text::head(line[start..].trim_start(), 300).into(),
            })
        };
        let matching = (1..).zip(text.lines()).filter_map(hit);
        hits.extend(matching.take(MAX_HITS - hits.len()));
    }
    hits
}
