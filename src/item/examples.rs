//! The example requests that an author keeps with a skill, to see whether it would be chosen.

use serde::{Deserialize, Serialize};

use crate::snapshot::Snapshot;

/// One request on each line: after `+` if it should choose the skill, and after `-` if it should not.
pub const FILE: &str = "evals/requests.txt";
const MAX_EXAMPLES: usize = 100;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    pub line: usize,
    pub request: String,
    pub should_choose: bool,
}

/// How an example came out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Trial {
    #[serde(flatten)]
    pub example: Example,
    pub passes: bool,
    /// The name of the skill that ranks first, if any matches.
    pub winner: Option<String>,
}

pub fn of(snapshot: &Snapshot) -> Vec<Example> {
    let text = snapshot
        .file(FILE)
        .and_then(|file| file.text())
        .unwrap_or_default();
    let example = |(line, written): (usize, &str)| {
        let written = written.trim();
        let request = written.strip_prefix(['+', '-']).unwrap_or(written).trim();
        (!request.is_empty() && !written.starts_with('#')).then(|| Example {
            line,
            request: crate::text::head(request, 1000).into(),
            should_choose: !written.starts_with('-'),
        })
    };
    (1..)
        .zip(text.lines())
        .filter_map(example)
        .take(MAX_EXAMPLES)
        .collect()
}

impl Trial {
    /// Why it fails.
    pub fn fault(&self) -> Option<String> {
        (!self.passes).then(|| match &self.winner {
            _ if !self.example.should_choose => "this skill wins, and should not".into(),
            Some(rival) => format!("{rival} wins"),
            None => "no description has its words".into(),
        })
    }
}
