//! Registers the hook and the MCP server in a client's own files, and leaves the rest of each file
//! as it was.

pub(super) mod document;
#[cfg(test)]
mod fuzz;
mod json;
pub(super) mod registration;
mod toml;
mod yaml;

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Client, GUIDE};
use crate::catalog::Workspace;
use crate::clients::Scope;
use crate::error::{Code, Context, Result};
use crate::intake::Source;
use crate::intake::proposals::{self, Draft, Origin};
use crate::item::MAIN_FILE;
use crate::snapshot::{Entry, File};
use crate::sys::{Env, fs, names};
use document::Document;
use registration::{Content, Part};

pub struct Request {
    pub client: Client,
    pub for_project: bool,
    pub strict: bool,
    pub remove: bool,
}

/// `None` is no file.
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl FileChange {
    pub fn verb(&self) -> &'static str {
        match (&self.before, &self.after) {
            (None, _) => "create",
            (_, None) => "delete",
            _ => "change",
        }
    }
}

pub struct Plan {
    pub changes: Vec<FileChange>,
    /// What the user still has to do in the client.
    pub notes: Vec<String>,
}

pub(super) fn read(path: &Path) -> Result<Option<String>> {
    match fs::open_regular(path).and_then(std::io::read_to_string) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).context("read", path),
    }
}

/// How a client is to start this program. A project's file is shared, so it gets the bare name.
fn own_program(env: &Env, for_project: bool) -> Result<String> {
    let own = std::env::current_exe().context("find", Path::new("the skillvet program"))?;
    // A package manager's link outlives the versioned file behind it.
    let on_path = (env.find_program("skillvet")).filter(|found| fs::real_path(found) == own);
    Ok(match on_path {
        Some(_) if for_project => "skillvet".into(),
        found => names::to_text(&found.unwrap_or(own)),
    })
}

pub fn plan(env: &Env, request: &Request) -> Result<Plan> {
    let program = own_program(env, request.for_project)?;
    let mut changes: Vec<FileChange> = Vec::new();
    for part in registration::parts(env, request, &program)? {
        let is_link_out = !fs::resolve(&part.file).starts_with(fs::real_path(&env.project()));
        if request.for_project && is_link_out {
            let problem = "leads out of the project through a link, so it was left alone";
            return Err(Code::Refused.because(format!("{} {problem}", part.file.display())));
        }
        let earlier = changes.pop_if(|change| change.path == part.file);
        let (before, current) = match earlier {
            Some(earlier) => (earlier.before, earlier.after),
            None => read(&part.file).map(|text| (text.clone(), text))?,
        };
        let after = edit(&part, current, request.remove).map_err(|problem| {
            Code::Config.because(format!(
                "{} was left as it is: {problem}",
                part.file.display()
            ))
        })?;
        let path = part.file;
        changes.push(FileChange {
            path,
            before,
            after,
        });
    }
    let hooks = changes.first().and_then(|change| change.after.clone());
    changes.retain(|change| change.before != change.after);

    let mut notes = Vec::new();
    if request.remove && request.client == Client::Codex && hooks.is_some() && !changes.is_empty() {
        notes.push(
            "Codex trusts hooks by position; check under /hooks that your others still run.".into(),
        );
    }
    if !request.remove {
        let flaw = hooks.and_then(|text| registration::why_ignored(request.client, &text));
        notes.extend(flaw.map(|flaw| format!("The hook will not run yet: {flaw}.")));
        notes.extend(registration::next_step(request).map(String::from));
        if request.for_project && program != "skillvet" {
            notes.push(
                "skillvet is not on your PATH, so these files name a path that only you have."
                    .into(),
            );
        }
    }
    Ok(Plan { changes, notes })
}

fn edit(part: &Part, text: Option<String>, remove: bool) -> Result<Option<String>, String> {
    let mut document = match &part.content {
        Content::Extension(_)
            if text
                .as_ref()
                .is_some_and(|text| registration::command_in_extension(text).is_none()) =>
        {
            return Err("skillvet did not write it; move it away".into());
        }
        Content::Extension(source) => return Ok((!remove).then(|| source.clone())),
        _ if remove && text.is_none() => return Ok(None),
        _ => Document::parse(&part.file, text.unwrap_or(part.blank.into()))?,
    };
    let ours = part.find_in(document.value());
    if let ([only], false) = (&ours[..], remove)
        && part.is_current(document.value(), only)
    {
        return Ok(Some(document.into_text()));
    }
    let earlier = ours
        .first()
        .and_then(|key_path| document::at(document.value(), key_path))
        .cloned();
    // Codex trusts a hook by its position, so the others must keep theirs.
    if let (Content::Hook(_, item), [key_path], false) = (&part.content, &ours[..], remove)
        && document::at(document.value(), &key_path[..3])
            .is_some_and(|group| group["hooks"][1].is_null())
        && document.replace(&key_path[..3], item).is_some()
    {
        return Ok(Some(document.into_text()));
    }
    for key_path in ours.iter().rev() {
        document.remove(key_path)?;
    }
    match &part.content {
        _ if remove && !ours.is_empty() && document.is_just(part.blank) => return Ok(None),
        Content::Hook(keys, handler) if !remove => document.insert(keys, handler, true)?,
        Content::Server(keys, server) if !remove => {
            // What the user added to the entry, such as variables, stays.
            let fields = earlier
                .iter()
                .chain([server])
                .filter_map(serde_json::Value::as_object)
                .flatten();
            document.insert(
                keys,
                &fields.map(|(key, value)| (key, value.clone())).collect(),
                false,
            )?
        }
        _ => {}
    }
    Ok(Some(document.into_text()))
}

impl Plan {
    pub fn apply(&self) -> Result<()> {
        for change in &self.changes {
            if read(&change.path)? != change.before {
                let problem = "changed meanwhile, so nothing was written; run this again";
                return Err(Code::Stale.because(format!("{} {problem}", change.path.display())));
            }
        }
        for change in &self.changes {
            // A dotfile manager's link stays a link.
            let real = fs::resolve(&change.path);
            match &change.after {
                Some(text) => fs::replace_file(&real, text.as_bytes()),
                None if change.path.is_symlink() && document::is_json(&real) => {
                    fs::replace_file(&real, b"{}\n")
                }
                None if change.path.is_symlink() => fs::replace_file(&real, b""),
                None => std::fs::remove_file(&real),
            }
            .context("write", &change.path)?;
        }
        Ok(())
    }
}

/// The bundled skill goes through the queue like any other.
pub fn guide(workspace: &Workspace, request: &Request) -> Result<Vec<Draft>> {
    let scope = if request.for_project {
        Scope::Project
    } else {
        Scope::User
    };
    let root = crate::clients::own_root(&workspace.env, request.client.id(), scope);
    let origin = Origin {
        by: "skillvet setup".into(),
        reason: "teaches agents to propose a skill and read the outcome".into(),
        source: "bundled with skillvet".into(),
    };
    let file = (
        MAIN_FILE.into(),
        Entry::file(File::new(GUIDE.as_bytes(), false)),
    );
    proposals::drafts(
        workspace,
        &Source::Files(String::new(), vec![file]),
        &root,
        &origin,
    )
}
