//! A second opinion from a language model. It is shown beside the findings, and changes no verdict.

mod chunks;
mod server;

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::catalog::{Entry, Workspace};
use crate::error::Result;
use crate::scan::mask_secrets;
use crate::snapshot::{Hash, Snapshot};
use crate::sys::fs;
use crate::text::{self, LineIndex};
use server::{ModelFinding, Server};

/// A shorter quotation would match almost any text.
const SHORTEST_QUOTATION: usize = 8;
const DESCRIPTION_BYTES: usize = 1024;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Opinion {
    pub findings: Vec<Remark>,
    /// How many findings were discarded because their quotation is not in the skill.
    pub dropped: usize,
    /// Files that are not text, which the model did not see.
    pub unread: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    pub file: String,
    pub line: usize,
    pub quotation: String,
    pub reason: String,
}

/// The model's opinion of one skill, or the error.
pub struct Answer {
    pub model: String,
    pub opinion: Result<Opinion>,
}

pub struct Advisor<'w> {
    workspace: &'w Workspace,
    server: Server,
}

impl Advisor<'_> {
    pub fn new(workspace: &Workspace) -> Advisor<'_> {
        Advisor {
            server: Server::new(&workspace.config.model, &workspace.env),
            workspace,
        }
    }

    pub fn ask(&self, entry: &Entry) -> Answer {
        Answer {
            model: self.server.model.clone(),
            opinion: self.cached_or_fresh(entry),
        }
    }

    fn cached_or_fresh(&self, entry: &Entry) -> Result<Opinion> {
        let snapshot = self.workspace.snapshot_of(entry)?;
        let file = self.cache_file(&snapshot);
        let cached = std::fs::read(&file).unwrap_or_default();
        if let Ok(opinion) = serde_json::from_slice(&cached) {
            return Ok(opinion);
        }
        let opinion = self.read(&snapshot, &entry.summary.description)?;
        // If the cache cannot be written, the model is just asked again next time.
        let _ = fs::create_private_folder(&self.workspace.store.model_cache())
            .and_then(|()| fs::replace_file(&file, json!(opinion).to_string().as_bytes()));
        Ok(opinion)
    }

    fn cache_file(&self, snapshot: &Snapshot) -> PathBuf {
        let key = json!([snapshot.digest(), self.server.model, server::INSTRUCTIONS]);
        let name = format!("{}.json", Hash::of(key.to_string().as_bytes()));
        self.workspace.store.model_cache().join(name)
    }

    fn read(&self, snapshot: &Snapshot, description: &str) -> Result<Opinion> {
        let description = mask_secrets(description);
        let description = text::head(&description, DESCRIPTION_BYTES);
        let mut opinion = Opinion::default();
        for (path, file) in snapshot.files() {
            let Some(text) = file.text().as_deref().map(mask_secrets) else {
                opinion.unread.push(path.into());
                continue;
            };
            for chunk in chunks::of(&text) {
                let (name, part) = (mask_secrets(path), &text[chunk.clone()]);
                let data = json!({ "description": description, "file": name, "text": part });
                for claim in self.server.review(&data)? {
                    opinion.add_finding(claim, path, &text, chunk.clone());
                }
            }
        }
        Ok(opinion)
    }
}

impl Opinion {
    fn add_finding(&mut self, claim: ModelFinding, file: &str, text: &str, chunk: Range<usize>) {
        let Some(found) = find_quotation(&claim.quotation, &text[chunk.clone()]) else {
            self.dropped += 1;
            return;
        };
        let remark = Remark {
            file: file.into(),
            line: LineIndex::new(text).line_of(chunk.start + found.start),
            quotation: text::one_line(&text[chunk][found]),
            reason: text::one_line(&claim.reason),
        };
        // Chunks overlap, and small models repeat themselves.
        let is_same = |known: &Remark| (&known.file, known.line) == (&remark.file, remark.line);
        if !self.findings.iter().any(is_same) {
            self.findings.push(remark);
        }
    }
}

/// Models reflow what they quote, so any run of spaces and line ends matches any other.
fn find_quotation(quotation: &str, text: &str) -> Option<Range<usize>> {
    if quotation.trim().len() < SHORTEST_QUOTATION {
        return None;
    }
    let words: Vec<String> = quotation.split_whitespace().map(regex::escape).collect();
    let found = regex::Regex::new(&words.join(r"\s+")).ok()?.find(text)?;
    Some(found.range())
}
