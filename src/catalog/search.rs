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
    let in_entry = |entry: &Entry| {
        let mut hits = Vec::new();
        let Ok(snapshot) = workspace.snapshot_of(entry) else {
            return hits;
        };
        for (path, text) in snapshot
            .files()
            .filter_map(|(path, file)| Some((path, file.text()?)))
            .filter(|(_, text)| pattern.is_match(text))
        {
            let matching = text
                .lines()
                .enumerate()
                .filter_map(|(index, line)| Some((index + 1, line, pattern.find(line)?.start())));
            hits.extend(matching.take(MAX_HITS.saturating_sub(hits.len())).map(
                |(number, line, at)| {
                    let shown = crate::text::head(
                        line[line.floor_char_boundary(at.saturating_sub(24))..].trim_start(),
                        300,
                    );
                    Hit {
                        entry: entry.id.clone(),
                        name: entry.name().into(),
                        file: path.into(),
                        line: number,
                        text: shown.into(),
                    }
                },
            ));
        }
        hits
    };
    let mut hits = Vec::new();
    for batch in entries.chunks(64) {
        hits.extend(batch.par_iter().flat_map_iter(in_entry).collect::<Vec<_>>());
        if hits.len() >= MAX_HITS {
            break;
        }
    }
    hits.truncate(MAX_HITS);
    hits
}
