//! What the agent is told. Each denial says what to do instead, or the agent tries a workaround.

use std::path::Path;

use super::target::InRoot;
use crate::catalog::{Entry, Workspace};
use crate::error::Error;
use crate::intake::drafts::{DraftStatus, Revision};
use crate::item::ItemKind;
use crate::review::comments;
use crate::sys::names;
use crate::text::{human, visible};
use crate::tree::Location;

const NOTE_OR_SKILL: &str = "A skill is for a procedure with several steps that a future request \
    will call for. A fact or a convention belongs in a note instead, such as AGENTS.md.";

fn shown(path: &Path) -> String {
    visible::line(&names::to_text(path))
}

fn how_to_propose(root: &str) -> String {
    format!(
        "Build it in a folder outside the skill roots and run `skillvet propose FOLDER --into \
         {root} --reason WHY`; a person will review it."
    )
}

pub fn proposed(
    workspace: &Workspace,
    skill: &Location,
    is_installed: bool,
    revision: &Revision,
) -> String {
    let held = held(workspace, skill, is_installed, revision);
    let Some(round) = &revision.last_round else {
        return held;
    };
    format!(
        "{held}\n\nThe reviewer sent the last version back. Make sure that the draft answers this; \
         the lines after > only quote that version.\n{}",
        comments::markdown(&round.reason, &round.comments)
    )
}

fn held(
    workspace: &Workspace,
    skill: &Location,
    is_installed: bool,
    revision: &Revision,
) -> String {
    let (location, draft) = (shown(&skill.route), shown(&revision.folder));
    let queue = match workspace.root_holding(skill) {
        Some(_) => "`skillvet`".into(),
        None => format!("`skillvet {}`", shown(&skill.root)),
    };
    let files = revision.snapshot.entries();
    let id = match &revision.status {
        DraftStatus::Queued(id) => id,
        DraftStatus::Unchanged => {
            return format!(
                "skillvet: {location} has exactly this content already, so the call was not run."
            );
        }
        DraftStatus::SentBack => {
            return format!(
                "skillvet: exactly this was proposed for {location} before, so it was not queued again. The draft is in {draft}."
            );
        }
        DraftStatus::Rejected(reason) => {
            let reason = match reason.as_str() {
                "" => "none was given",
                given => given,
            };
            return format!(
                "skillvet: a person rejected exactly this for {location}, so it was not queued again. \
                 Their reason: {}. The draft is in {draft}; a changed one is held for review.",
                visible::line(reason.trim_end_matches('.'))
            );
        }
    };
    if is_installed && files.is_empty() {
        return format!(
            "skillvet: removing {location} is held for review as proposal p{id}. Nothing was \
             deleted; tell the user that it waits in {queue}."
        );
    }
    let what = match is_installed {
        true => "this change".into(),
        false => format!("this new {}", skill.kind.name()),
    };
    let mut text = format!(
        "skillvet: {what} is held for review as proposal p{id}, and nothing was written to \
         {location}. Do not retry or write it another way. Your content is saved in the draft folder \
         {draft}, where you can finish and test it; further writes to it go there too, and \
         the proposal follows the draft."
    );
    if skill.kind == ItemKind::Skill && !revision.snapshot.has_main_file() {
        text += " It still needs its SKILL.md.";
    }
    let listed = visible::line(&human::some_of(files.keys(), 8));
    text +=
        &format!(" It holds {listed}. When you are done, tell the user that it waits in {queue}.");
    if !is_installed && skill.kind.is_skill() {
        text = format!("{text} {NOTE_OR_SKILL}");
    }
    text
}

pub fn edit_does_not_apply(error: &Error) -> String {
    format!(
        "skillvet: {}. Writes here are held for review and apply to the latest draft; write the \
         whole file instead.",
        visible::line(&error.message)
    )
}

pub fn rest_not_written() -> String {
    "The other files in this call were not written either; send them again on their own.".into()
}

pub fn unreviewed_write(found: &InRoot) -> String {
    let refusal = format!(
        "skillvet: this would write to {} without review, so nothing was run. Write each file \
         whole with your file tool, which needs no folder made first; it is then held for review.",
        shown(&found.path())
    );
    match found.root.kind {
        ItemKind::Skill => format!(
            "{refusal} Or: {} {NOTE_OR_SKILL}",
            how_to_propose(&shown(&found.root.path))
        ),
        _ => refusal,
    }
}

pub fn needs_a_folder(found: &InRoot) -> String {
    format!(
        "skillvet: {} would be loaded as a skill without review. Write it as NAME/SKILL.md in \
         that folder, and it is held for review as a proposal.",
        shown(&found.path())
    )
}

pub fn plugin(found: &InRoot) -> String {
    format!(
        "skillvet: {} belongs to a plugin, whose files change only through its updates. {}",
        shown(&found.path()),
        how_to_propose("ROOT")
    )
}

pub fn installer(command: &str) -> String {
    format!(
        "skillvet: `{command}` installs without review, so nothing was run. For a skill, run \
         `skillvet propose SOURCE --into ROOT --reason WHY`, which takes a folder, an archive or a git \
         URL. For a plugin, leave out --into; the user installs it after reading it."
    )
}

pub fn installer_prompt(command: &str) -> String {
    format!(
        "skillvet: `{command}` installs a skill or a plugin that nobody has read. If you allow it, \
         that is live at once and waits in skillvet's queue as new."
    )
}

pub fn store() -> String {
    format!(
        "skillvet: its store and config hold the user's decisions, and are not yours to change. \
         To add or change a skill: {}",
        how_to_propose("ROOT")
    )
}

pub fn users_command(command: &str) -> String {
    format!(
        "skillvet: `skillvet {command}` is the user's to run, so nothing was run. You can \
         `skillvet propose SOURCE --into ROOT`, and read the outcome with `skillvet proposals`."
    )
}

pub fn untrusted(entry: &Entry) -> String {
    format!(
        "skillvet: the {} at {} is {} and no person has approved it as it stands, so do not \
         use it. Tell the user that it waits in `skillvet`.",
        entry.kind().name(),
        shown(&entry.installation.location.route),
        entry.status.name()
    )
}

pub fn failure(fault: &Error) -> String {
    format!(
        "skillvet: this call may touch a skill, and it could not be checked: {}. Nothing was \
         written. Ask the user to run `skillvet doctor`.",
        visible::line(&fault.message)
    )
}
