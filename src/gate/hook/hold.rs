//! Turns the edits that a call was denied into proposals.

use std::path::Path;

use super::act::{Call, Edit};
use super::policy::Verdict;
use super::target::InSkill;
use super::wording;
use crate::catalog::{Installation, Workspace};
use crate::error::{Code, Result};
use crate::gate::{Client, is_agents_own};
use crate::intake::drafts::{self, DraftStatus};
use crate::review::find;
use crate::snapshot::{self, Entry, File, Hash, Snapshot};
use crate::sys::{Env, fs, names};
use crate::tree::{Location, read_if_present};

/// One call's edits to one skill.
pub struct Held<'c> {
    pub location: Location,
    pub is_installed: bool,
    edits: Vec<(String, &'c Edit)>,
}

impl<'c> Held<'c> {
    pub fn add(all: &mut Vec<Held<'c>>, skill: InSkill, edit: &'c Edit) {
        match all
            .iter_mut()
            .find(|held| held.location.path == skill.location.path)
        {
            Some(held) => held.edits.push((skill.file, edit)),
            None => all.push(Held {
                location: skill.location,
                is_installed: skill.is_installed,
                edits: vec![(skill.file, edit)],
            }),
        }
    }

    fn applied_to(&self, env: &Env, start: &Snapshot) -> Result<Snapshot> {
        let mut snapshot = start.clone();
        for (file, edit) in &self.edits {
            let before = match edit {
                Edit::MoveFrom(source, _) => self.moved_file(env, start, source),
                _ => snapshot
                    .entries()
                    .get(file)
                    .and_then(|entry| entry.file.clone()),
            };
            snapshot = with_edit(&snapshot, file, before, edit).map_err(|problem| {
                let path = self.location.route.join(file);
                Code::Conflict.because(format!("{} was not changed: {problem}", path.display()))
            })?;
        }
        // Without its SKILL.md it is no skill, so the proposal is to remove it.
        Ok(if self.is_installed && !snapshot.has_main_file() {
            Snapshot::default()
        } else {
            snapshot
        })
    }

    fn moved_file(&self, env: &Env, start: &Snapshot, source: &Path) -> Option<File> {
        let source = fs::resolve(source);
        if let Ok(inside) = source.strip_prefix(&self.location.path) {
            return start.file(&names::to_text(inside)).cloned();
        }
        let bytes = fs::read_start(&source, snapshot::MAX_SCANNED_BYTES + 1).ok();
        Some(File::new(
            bytes.filter(|_| is_agents_own(env, &source))?,
            false,
        ))
    }
}

fn with_edit(
    snapshot: &Snapshot,
    file: &str,
    before: Option<File>,
    edit: &Edit,
) -> Result<Snapshot, String> {
    let mut entries = snapshot.entries().clone();
    if let Some(obstacle) = snapshot::ancestors(file).find(|above| entries.contains_key(*above)) {
        return Err(format!("{obstacle} is a link or a file, and not a folder"));
    }
    if file
        .split('/')
        .any(|part| part.eq_ignore_ascii_case(".git"))
    {
        return Err("a proposal cannot carry a .git folder".into());
    }
    let text = before
        .as_ref()
        .and_then(|file| std::str::from_utf8(file.scannable()?).ok());
    match edit.apply(text)? {
        None => entries.retain(|path, _| !file.is_empty() && !snapshot::is_within(path, file)),
        Some(_) if snapshot.has(file) && !entries.contains_key(file) => {
            return Err("it is a folder".into());
        }
        Some(after) => {
            let is_executable = before.is_some_and(|file| file.executable);
            let written = File::new(after.into_bytes(), is_executable);
            entries.insert(file.into(), Entry::file(written));
        }
    }
    Ok(Snapshot::new(entries))
}

pub fn propose(
    workspace: &Workspace,
    client: Client,
    call: &Call,
    held: &[Held],
    has_other_changes: bool,
) -> Result<Verdict> {
    let mut paragraphs = Vec::new();
    let mut queued = Vec::new();
    for one in held {
        let fingerprint = Hash::of(format!("{:?}", one.edits).as_bytes());
        let change = |start: &Snapshot| one.applied_to(&workspace.env, start);
        match drafts::revise(workspace, &one.location, client.id(), fingerprint, change) {
            Ok(revision) => {
                paragraphs.push(wording::held(workspace, one, &revision));
                if let DraftStatus::Queued(id) = revision.status {
                    queued.push(id);
                }
            }
            Err(error) if error.code == Code::Conflict => paragraphs.push(wording::misfit(&error)),
            Err(error) => return Err(error),
        }
    }
    paragraphs.extend(has_other_changes.then(wording::rest_not_written));
    let reason = paragraphs.join("\n\n");
    let question = match queued[..] {
        [id] if call.has_ui && paragraphs.len() == 1 => {
            let view = workspace.viewing(std::slice::from_ref(&held[0].location.root))?;
            super::question::about(&find::item(&view, &format!("p{id}"))?, call.screen)?
        }
        _ => None,
    };
    Ok(match question {
        Some(question) => Verdict::DenyAndOffer(reason, question),
        None => Verdict::Deny(reason),
    })
}

/// For `gate.create = "ask"`. Nothing is staged: what lands is queued as `new`.
pub fn ask_first(workspace: &Workspace, held: &[Held]) -> Verdict {
    let prompt = |one: &Held| {
        let live = read_if_present(&one.location.path).unwrap_or_default();
        let result = one.applied_to(&workspace.env, &live)?;
        let report = workspace.scan(&result, &Installation::at(workspace, one.location.clone()));
        Ok(super::question::for_a_prompt(
            &workspace.env.shorten(&one.location.route),
            &report,
        ))
    };
    match held.iter().map(prompt).collect::<Result<Vec<_>>>() {
        Ok(prompts) => Verdict::Ask(prompts.join("\n\n")),
        Err(error) => Verdict::Deny(wording::misfit(&error)),
    }
}
