//! What each MCP tool takes, and what it does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::catalog::ranking::Ranking;
use crate::catalog::{Catalog, Depth, Entry, Workspace, search};
use crate::clients::{self, Scope};
use crate::error::{Code, Result};
use crate::gate::{self, Client};
use crate::intake::proposals::{self, Proposer};
use crate::intake::{Source, Wanted};
use crate::report;
use crate::scan::{Report, mask_secrets};
use crate::snapshot::{self, File};
use crate::store::Outcome;
use crate::sys::fs;
use crate::sys::platform::HAS_EXECUTE_BIT;
use crate::text::human;

const MAX_MATCHES: usize = 20;

#[derive(Deserialize, JsonSchema)]
pub struct Search {
    query: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Skill {
    /// The folder's name, if the frontmatter gives none.
    #[serde(default)]
    name: String,
    /// Each file's text by its relative path, SKILL.md included. One that starts with #! is executable.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// Instead of `files`: the skill's folder, in the project or among skillvet's drafts.
    #[serde(default)]
    path: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Proposal {
    #[serde(flatten)]
    skill: Skill,
    /// A skill root, such as .agents/skills. By default this client's own, in the project.
    #[serde(default)]
    into: String,
    /// Why it is worth having.
    reason: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct ProposalId {
    /// Such as p3.
    id: String,
}

impl Skill {
    fn source(&self, workspace: &Workspace) -> Result<Source> {
        if self.files.is_empty() == self.path.is_empty() {
            return Err(Code::Usage.because("give either `files` or `path`"));
        }
        if self.path.is_empty() {
            let entry = |(path, text): (&String, &String)| {
                let file = File::new(text.as_bytes(), HAS_EXECUTE_BIT && text.starts_with("#!"));
                (path.clone(), snapshot::Entry::file(file))
            };
            let files = self.files.iter().map(entry).collect();
            return Ok(Source::Files(self.name.clone(), files));
        }
        let env = &workspace.env;
        let folder = fs::resolve(&env.anchor(&env.cwd, Path::new(&self.path)));
        match folder.is_dir() && gate::agent_may_read(env, &folder) {
            true => Ok(Source::Path(folder)),
            false => Err(Code::Refused.because(
                "`path` must be a folder in the project or a draft; send `files` instead",
            )),
        }
    }
}

fn installed(workspace: &Workspace) -> Result<Vec<Entry>> {
    let mut catalog = Catalog::discover(workspace)?;
    catalog.read(workspace, Depth::Digest, |_| true, || {});
    let mut entries = catalog.present(workspace);
    entries.retain(|entry| entry.kind().is_skill());
    Ok(entries)
}

/// The description of an unapproved skill is left out, since it could instruct the agent.
fn row(entry: &Entry) -> Value {
    let is_trusted = !entry.status.awaits_decision();
    json!({
        "name": entry.name(),
        "description": is_trusted.then(|| mask_secrets(&entry.summary.description)),
        "path": report::json::path(&entry.installation.location.route),
        "status": entry.status,
    })
}

pub fn list(workspace: &Workspace) -> Result<Value> {
    Ok(json!({ "skills": installed(workspace)?.iter().map(row).collect::<Value>() }))
}

pub fn search(workspace: &Workspace, search: &Search) -> Result<Value> {
    let phrase = search::literal(search.query.trim())
        .ok_or_else(|| Code::Usage.because("give a `query`"))?;
    let entries = installed(workspace)?;
    let hits = search::everywhere(workspace, &entries, &phrase);
    let ranking = Ranking::of(entries.iter());
    let mut found: Vec<Entry> = ranking
        .matches(&search.query)
        .map(|one| one.entry)
        .collect();
    for entry in &entries {
        if hits.iter().any(|hit| hit.entry == entry.id)
            && found.iter().all(|one| one.id != entry.id)
        {
            found.push(entry.clone());
        }
    }
    let best = found.iter().take(MAX_MATCHES).map(row);
    Ok(json!({ "skills": best.collect::<Value>(), "matches": found.len() }))
}

fn only<T>(mut skills: Vec<T>) -> Result<T> {
    let count = human::count(skills.len(), "skill");
    let only = skills.pop().filter(|_| skills.is_empty());
    only.ok_or_else(|| Code::BadSource.because(format!("that holds {count}; send one at a time")))
}

fn assessment(report: &Report) -> Value {
    json!({
        "verdict": report.verdict(),
        "spec_valid": report.is_spec_valid(),
        "findings": report.findings.iter().map(report::json::finding).collect::<Value>(),
    })
}

pub fn check(workspace: &Workspace, skill: &Skill) -> Result<Value> {
    let candidate = only(skill.source(workspace)?.read(Wanted::Skills)?)?;
    let parsed = crate::item::Skill::parse(&candidate.snapshot);
    // It would be installed under the name that it declares.
    let name = parsed.name(&candidate.folder_name.unwrap_or_default());
    let report = workspace
        .book
        .scan(&candidate.snapshot, &parsed, std::slice::from_ref(&name));
    let more = json!({ "name": name, "capabilities": report.capabilities });
    Ok(report::json::merged(assessment(&report), more))
}

fn root_for(workspace: &Workspace, client: Option<Client>, into: &str) -> Result<PathBuf> {
    let env = &workspace.env;
    if into.is_empty() {
        let client = client.map_or(clients::DEFAULT_CLIENT, |client| client.id);
        let scope = match clients::registry::setup_of(client).project {
            Some(_) => Scope::Project,
            None => Scope::User,
        };
        return Ok(clients::own_root(env, client, scope));
    }
    let wanted = fs::resolve(&env.anchor(&env.cwd, Path::new(into)));
    let roots = workspace.known_roots.iter();
    let writable = roots.filter(|root| root.takes_skills());
    if let Some(root) = writable.clone().find(|root| root.real == wanted) {
        return Ok(root.path.clone());
    }
    let own = writable.filter(|root| client.is_none_or(|client| root.clients.contains(&client.id)));
    let own = human::some_of(own.map(|root| env.shorten(&root.path)), 6);
    Err(Code::Refused.because(format!("{into} is not a skill root here; use one of {own}")))
}

pub fn propose(
    workspace: &Workspace,
    client: Option<Client>,
    proposal: &Proposal,
) -> Result<Value> {
    let source = proposal.skill.source(workspace)?;
    let ledger = workspace.store.ledger()?;
    // A draft folder that was proposed before goes to the same root again.
    let mut proposals = ledger.proposals.iter();
    let earlier = proposals.rfind(|one| one.source == source.describe());
    let is_folder_only = proposal.into.is_empty() && !proposal.skill.path.is_empty();
    let root = match earlier.filter(|_| is_folder_only) {
        Some(earlier) => earlier.location.root.clone(),
        None => root_for(workspace, client, &proposal.into)?,
    };
    let proposer = Proposer {
        by: client.map_or("an MCP client", |client| client.id).into(),
        reason: proposal.reason.clone(),
        source: source.describe(),
    };
    let draft = only(proposals::drafts(workspace, &source, &root, &proposer)?)?;
    if let Some(rejection) = ledger.rejection(draft.proposal.digest) {
        let reason = &rejection.reason;
        return Err(Code::Refused.because(format!(
            "a person rejected exactly these files, so change them first. Their reason: {reason}"
        )));
    }
    let receipt = only(proposals::submit(workspace, std::slice::from_ref(&draft))?)?;
    let installation = crate::catalog::Installation::at(workspace, draft.proposal.location.clone());
    let report = workspace.scan(&draft.snapshot, &installation);
    let receipt = report::json::receipt(&draft, &receipt);
    Ok(report::json::merged(receipt, assessment(&report)))
}

pub fn outcome(workspace: &Workspace, asked: &ProposalId) -> Result<Value> {
    crate::intake::drafts::sweep(workspace);
    let ledger = workspace.store.ledger()?;
    let unknown = || Code::NotFound.because(format!("there is no proposal `{}`", asked.id));
    let number = asked.id.trim_start_matches('p');
    let mut id: i64 = number.parse().map_err(|_| unknown())?;
    // An agent knows the id of its first write, but wants the outcome of the last.
    while let Outcome::Superseded(newer) = ledger.outcome(id) {
        id = newer;
    }
    let mut proposals = ledger.proposals.iter();
    let proposal = proposals.find(|one| one.id == id).ok_or_else(unknown)?;
    let outcome = ledger.outcome(id);
    let reason = match &outcome {
        Outcome::Decided(decision, _) => Some(&decision.reason),
        _ => None,
    };
    Ok(json!({
        "id": format!("p{id}"),
        "name": proposal.name,
        "path": report::json::path(&proposal.location.route),
        "status": outcome.name(),
        "reviewer_reason": reason,
        "round": ledger.thread_before(proposal).round(),
        "comments": report::json::comments(outcome),
    }))
}
