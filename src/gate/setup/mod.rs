//! Registers the hook and the MCP server in a client's own files, and leaves the rest of each file
//! as it was.

pub(super) mod registration;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::extension;
use super::settings::{self, Document, read, value_at};
use crate::catalog::Workspace;
use crate::clients::{self, Scope};
use crate::error::{Code, Context, Result};
use crate::intake::Source;
use crate::intake::proposals::{self, Draft, Proposer};
use crate::item::MAIN_FILE;
use crate::snapshot::{Entry, File};
use crate::sys::{self, Env, fs, names};
pub use registration::Request;
use registration::{Content, Registration, Registrations, registrations};

/// The skill that teaches an agent to propose.
const GUIDE: &str = include_str!("../../../assets/gate/propose-skill/SKILL.md");

/// `None` means that the file does not exist.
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

/// How a client is to start this program. A project's file is shared, so it gets the bare name.
fn own_program(env: &Env, for_project: bool) -> Result<String> {
    let own = std::env::current_exe().context("find", Path::new("the skillvet program"))?;
    // A package manager's link outlives the versioned file behind it.
    let on_path = (env.find_program("skillvet")).filter(|found| sys::is_own_program(found));
    Ok(match on_path {
        Some(_) if for_project => "skillvet".into(),
        found => names::to_text(&found.unwrap_or(own)),
    })
}

pub fn plan(env: &Env, request: &Request) -> Result<Plan> {
    let program = own_program(env, request.for_project)?;
    let mut changes: Vec<FileChange> = Vec::new();
    let Registrations {
        hook,
        typed_command_hook,
        notice_hook,
        server,
    } = registrations(env, request, &program)?;
    let typed_command_hook =
        typed_command_hook.map(|hook| (hook, request.remove || !request.strict));
    let hooks = [(hook, request.remove)]
        .into_iter()
        .chain(typed_command_hook)
        .chain(notice_hook.map(|hook| (hook, request.remove)));
    for (registration, remove) in hooks.chain([(server, request.remove)]) {
        let (path, shown) = (registration.file.clone(), registration.file.display());
        if request.for_project && !fs::resolve(&path).starts_with(fs::real_path(&env.project())) {
            let problem = "leads out of the project through a link, so it was left alone";
            return Err(Code::Refused.because(format!("{shown} {problem}")));
        }
        // Some clients keep the hook and the server in one file.
        let (before, current) = match changes.pop_if(|change| change.path == path) {
            Some(earlier) => (earlier.before, earlier.after),
            None => read(&path).map(|text| (text.clone(), text))?,
        };
        let refusal = |why| Code::Config.because(format!("{shown} was left as it is: {why}"));
        let after = edit(&registration, current, remove).map_err(refusal)?;
        changes.push(FileChange {
            path,
            before,
            after,
        });
    }
    let hook_file = changes.first().and_then(|change| change.after.clone());
    changes.retain(|change| change.before != change.after);

    let setup = clients::registry::setup_of(request.client.id);
    let mut notes = Vec::new();
    if !request.remove {
        let why = hook_file.and_then(|text| (request.client.dialect.why_ignored)(&text));
        notes.extend(why.map(|why| format!("The hook will not run yet: {why}.")));
        notes.extend(setup.next_step.clone());
        if request.for_project {
            notes.extend(setup.project_next_step.clone());
            let warning =
                "skillvet is not on your PATH, so these files name a path that only you have.";
            notes.extend((program != "skillvet").then(|| warning.into()));
        }
    } else if hook_file.is_some() && !changes.is_empty() {
        notes.extend(setup.removal_note.clone());
    }
    Ok(Plan { changes, notes })
}

/// The file's text after adding or removing `wanted`, or `None` if the file is to go.
fn edit(
    wanted: &Registration,
    text: Option<String>,
    remove: bool,
) -> Result<Option<String>, String> {
    let mut document = match (&wanted.content, text) {
        (Content::Extension(_), Some(text)) if extension::command_in(&text).is_none() => {
            return Err("skillvet did not write it; move it away".into());
        }
        (Content::Extension(source), _) => return Ok((!remove).then(|| source.clone())),
        (_, None) if remove => return Ok(None),
        (_, text) => Document::parse(&wanted.file, text.unwrap_or(wanted.blank.into()))?,
    };
    let ours = wanted.find_in(document.value());
    if let ([only], false) = (&ours[..], remove) {
        if wanted.is_current(document.value(), only) {
            return Ok(Some(document.into_text()));
        }
        // Replaced in place if alone in its group, since Codex trusts each hook by its position.
        if let Content::Hook(_, item) = &wanted.content
            && value_at(document.value(), &only[..3]).is_some_and(|old| old["hooks"][1].is_null())
            && document.replace(&only[..3], item).is_some()
        {
            return Ok(Some(document.into_text()));
        }
    }
    let first = ours.first();
    let earlier = first.and_then(|key_path| value_at(document.value(), key_path).cloned());
    for key_path in ours.iter().rev() {
        document.remove(key_path)?;
    }
    match &wanted.content {
        _ if remove && !ours.is_empty() && document.is_blank(wanted.blank) => return Ok(None),
        Content::Hook(keys, handler) if !remove => document.insert(keys, handler, true)?,
        Content::Server(keys, server) if !remove => {
            // What the user added to the entry, such as variables, stays.
            let entries = earlier.iter().chain([server]).filter_map(Value::as_object);
            let merged = entries.flat_map(Clone::clone).collect();
            document.insert(keys, &merged, false)?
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
                None if change.path.is_symlink() && settings::is_json(&real) => {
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
pub fn guide_drafts(workspace: &Workspace, request: &Request) -> Result<Vec<Draft>> {
    let scope = match request.for_project {
        true => Scope::Project,
        false => Scope::User,
    };
    let root = clients::own_root(&workspace.env, request.client.id, scope);
    let proposer = Proposer {
        by: "skillvet setup".into(),
        reason: "teaches agents to propose a skill and read the outcome".into(),
        source: "bundled with skillvet".into(),
    };
    let file = Entry::file(File::new(GUIDE.as_bytes(), false));
    let source = Source::Files(String::new(), vec![(MAIN_FILE.into(), file)]);
    proposals::drafts(workspace, &source, &root, &proposer)
}
