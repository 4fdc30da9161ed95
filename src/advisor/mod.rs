//! A second opinion from a language model. It is shown beside the findings, and changes no verdict.

mod chunks;
mod server;

use std::ops::Range;

use serde::Serialize;
use serde_json::{Value, json};

use crate::catalog::{Entry, Workspace};
use crate::error::{Error, Result};
use crate::scan::mask_secrets;
use crate::snapshot::{Hash, Snapshot};
use crate::sys::fs;
use crate::text::{self, LineIndex};
use server::{ModelFinding, Server};

/// A shorter quotation would match almost any text.
const SHORTEST_QUOTATION: usize = 8;
const DESCRIPTION_BYTES: usize = 1024;

#[derive(Debug, Clone, Default, Serialize)]
pub struct Opinion {
    pub findings: Vec<Remark>,
    /// How many findings were discarded because their quotation is not in the skill.
    pub dropped: usize,
    /// Files that are not text, which the model did not see.
    pub unread: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Remark {
    pub file: String,
    pub line: usize,
    pub quotation: String,
    pub reason: String,
}

pub struct Answer {
    pub model: String,
    /// Of the parts that the model answered.
    pub opinion: Opinion,
    /// The first failure. With one, the opinion is not of the whole skill.
    pub error: Option<Error>,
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
        let mut answer = Answer {
            model: self.server.model.clone(),
            opinion: Opinion::default(),
            error: None,
        };
        match self.workspace.snapshot_of(entry) {
            Ok(snapshot) => self.read(&snapshot, &entry.summary.description, &mut answer),
            Err(error) => answer.error = Some(error),
        }
        answer
    }

    /// The name of the skill that the model would load for a request.
    pub fn choose(&self, request: &str, skills: &[Entry]) -> Result<Option<String>> {
        let mut skills = Vec::from_iter(skills);
        // Their order would tell the model what the ranking says.
        skills.sort_by_key(|skill| skill.name());
        let listed = |skill: &&Entry| {
            let description = mask_secrets(&skill.summary.description);
            json!({ "name": skill.name(), "description": text::head(&description, DESCRIPTION_BYTES) })
        };
        let data =
            json!({ "skills": skills.iter().map(listed).collect::<Value>(), "request": request });
        self.server.choose(
            &data,
            &Vec::from_iter(skills.iter().map(|skill| skill.name())),
        )
    }

    fn read(&self, snapshot: &Snapshot, description: &str, answer: &mut Answer) {
        let description = mask_secrets(description);
        let description = text::head(&description, DESCRIPTION_BYTES);
        for (path, file) in snapshot.files() {
            let Some(text) = file.text().as_deref().map(mask_secrets) else {
                answer.opinion.unread.push(path.into());
                continue;
            };
            for chunk in chunks::of(&text) {
                let (name, part) = (mask_secrets(path), &text[chunk.clone()]);
                let data = json!({ "description": description, "file": name, "text": part });
                match self.cached_or_fresh(&data) {
                    Ok(claims) => {
                        for claim in claims {
                            answer
                                .opinion
                                .add_finding(claim, path, &text, chunk.clone());
                        }
                    }
                    Err(error) => _ = answer.error.get_or_insert(error),
                }
            }
        }
    }

    /// Each part is cached by itself, so a second try asks only about what failed or changed.
    fn cached_or_fresh(&self, data: &Value) -> Result<Vec<ModelFinding>> {
        let key = json!([data, self.server.model, server::INSTRUCTIONS]);
        let folder = self.workspace.store.model_cache();
        let file = folder.join(format!("{}.json", Hash::of(key.to_string().as_bytes())));
        if let Ok(claims) = serde_json::from_slice(&std::fs::read(&file).unwrap_or_default()) {
            return Ok(claims);
        }
        let claims = self.server.review(data)?;
        // If the cache cannot be written, the model is just asked again next time.
        let _ = fs::create_private_folder(&folder)
            .and_then(|()| fs::replace_file(&file, json!(claims).to_string().as_bytes()));
        Ok(claims)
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
