//! Turns the edits of a denied call into proposals.

use std::path::Path;

use super::answer::Answer;
use super::target::InSkill;
use super::{messages, question};
use crate::catalog::{Installation, Workspace};
use crate::error::{Code, Result};
use crate::gate::call::{Call, Edit};
use crate::gate::{Client, agent_may_read};
use crate::intake::drafts::{self, DraftStatus};
use crate::review::find;
use crate::snapshot::{self, Entry, File, Hash, Snapshot};
use crate::sys::{Env, fs, names};
use crate::tree::{Location, read_if_present};

/// One call's edits to one skill.
pub struct SkillEdits<'c> {
    pub location: Location,
    pub is_installed: bool,
    edits: Vec<(String, &'c Edit)>,
}

impl<'c> SkillEdits<'c> {
    pub fn add(all: &mut Vec<SkillEdits<'c>>, skill: InSkill, edit: &'c Edit) {
        let is_same = |known: &&mut Self| known.location.path == skill.location.path;
        match all.iter_mut().find(is_same) {
            Some(known) => known.edits.push((skill.file, edit)),
            None => all.push(SkillEdits {
                location: skill.location,
                is_installed: skill.is_installed,
                edits: vec![(skill.file, edit)],
            }),
        }
    }

    fn applied_to(&self, env: &Env, start: &Snapshot) -> Result<Snapshot> {
        let mut snapshot = start.clone();
        for (file, edit) in &self.edits {
            let existing = snapshot.entries().get(file);
            let before = match edit {
                Edit::MoveFrom(source, _) => self.moved_file(env, start, source),
                _ => existing.and_then(|entry| entry.file.clone()),
            };
            snapshot = with_edit(&snapshot, file, before, edit).map_err(|problem| {
                let route = &self.location.route;
                let path = if self.location.kind.is_file() {
                    route.clone()
                } else {
                    route.join(file)
                };
                Code::Conflict.because(format!("{} was not changed: {problem}", path.display()))
            })?;
        }
        // Without its SKILL.md it is not a skill, so the proposal is to remove it.
        Ok(
            match self.is_installed && !self.location.can_hold(&snapshot) {
                true => Snapshot::default(),
                false => snapshot,
            },
        )
    }

    fn moved_file(&self, env: &Env, start: &Snapshot, source: &Path) -> Option<File> {
        let source = fs::resolve(source);
        if let Ok(inside) = source.strip_prefix(&self.location.path) {
            return start.file(&names::to_text(inside)).cloned();
        }
        let bytes = fs::read_start(&source, snapshot::MAX_SCANNED_BYTES + 1).ok();
        let bytes = bytes.filter(|_| agent_may_read(env, &source))?;
        Some(File::new(bytes, false))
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
    let mut parts = file.split('/');
    if parts.any(|part| part.eq_ignore_ascii_case(".git")) {
        return Err("a proposal cannot carry a .git folder".into());
    }
    let bytes = before.as_ref().and_then(File::scannable);
    let text = bytes.and_then(|bytes| std::str::from_utf8(bytes).ok());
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

/// Applies the edits to each skill's draft, queues the drafts, and denies the call.
pub fn submit(
    workspace: &Workspace,
    client: Client,
    call: &Call,
    skills: &[SkillEdits],
    has_other_changes: bool,
) -> Result<Answer> {
    let mut paragraphs = Vec::new();
    let mut queued = Vec::new();
    for skill in skills {
        let call_hash = Hash::of(format!("{:?}", skill.edits).as_bytes());
        let change = |start: &Snapshot| skill.applied_to(&workspace.env, start);
        match drafts::revise(workspace, &skill.location, client.id, call_hash, change) {
            Ok(revision) => {
                let message =
                    messages::proposed(workspace, &skill.location, skill.is_installed, &revision);
                paragraphs.push(message);
                if let DraftStatus::Queued(id) = revision.status {
                    queued.push(id);
                }
            }
            Err(error) if error.code == Code::Conflict => {
                paragraphs.push(messages::edit_does_not_apply(&error))
            }
            Err(error) => return Err(error),
        }
    }
    paragraphs.extend(has_other_changes.then(messages::rest_not_written));
    let question = match queued[..] {
        [id] if call.has_ui && paragraphs.len() == 1 => {
            let view = workspace.viewing(std::slice::from_ref(&skills[0].location.root))?;
            question::approval(&find::item(&view, &format!("p{id}"))?, call.screen)?
        }
        _ => None,
    };
    Ok(Answer::Deny(paragraphs.join("\n\n"), question))
}

/// For `gate.create = "ask"`. No draft is made: if the user allows the call, the skill is queued as
/// `new`.
pub fn ask_first(workspace: &Workspace, skills: &[SkillEdits]) -> Answer {
    let prompt = |skill: &SkillEdits| {
        let on_disk = read_if_present(&skill.location).unwrap_or_default();
        let result = skill.applied_to(&workspace.env, &on_disk)?;
        let installation = Installation::at(workspace, skill.location.clone());
        let report = workspace.scan(&result, &installation);
        let location = workspace.env.shorten(&skill.location.route);
        Ok(question::permission_prompt(
            skill.location.kind,
            &location,
            &report,
        ))
    };
    match skills.iter().map(prompt).collect::<Result<Vec<_>>>() {
        Ok(prompts) => Answer::Ask(prompts.join("\n\n")),
        Err(error) => Answer::Deny(messages::edit_does_not_apply(&error), None),
    }
}
