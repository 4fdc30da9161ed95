//! Tells `npx skills` of an approved update, or it would install that again over any local edits. An undo
//! takes that back.

use std::io;
use std::path::Path;

use serde_json::Value;

use crate::store::Ledger;
use crate::store::records::{Decision, Effect, Kind, Proposal};
use crate::sys::fs;

/// Returns a remark for each record that could not be written. The decision stands all the same.
pub fn refresh(ledger: &Ledger, decision: &Decision) -> Vec<String> {
    let undone = decision.undoes.and_then(|id| ledger.decision(id));
    let approval = Some(undone.unwrap_or(decision)).filter(|one| one.kind == Kind::Approve);
    let is_closed = |id: i64| {
        approval.is_some_and(|one| {
            one.effects()
                .any(|effect| *effect == Effect::Close { proposal: id })
        })
    };
    let remark = |proposal: &Proposal| {
        let origin = proposal
            .origin
            .as_ref()
            .filter(|_| is_closed(proposal.id))?;
        let installed = if undone.is_some() {
            &origin.replaces
        } else {
            &origin.installed
        };
        let file = origin.record.as_ref()?;
        let cause = write(file, &origin.key, installed.as_ref()?).err()?;
        Some(format!(
            "{} has another version of {} ({cause}), so its installer may install it again.",
            file.display(),
            proposal.name
        ))
    };
    ledger.proposals.iter().filter_map(remark).collect()
}

fn write(file: &Path, key: &str, installed: &str) -> io::Result<()> {
    // A checkout's record could be a link to any of the user's files.
    if file.ends_with("skills-lock.json") && file.is_symlink() {
        return Err(io::Error::other("it is a link"));
    }
    let file = fs::resolve(file);
    let mut lock: Value = serde_json::from_str(&crate::clients::settings::text_of(&file))?;
    let record = lock
        .get_mut("skills")
        .and_then(|skills| skills.get_mut(key)?.as_object_mut());
    let record = record.ok_or_else(|| io::Error::other("the skill is no longer in it"))?;
    for key in ["skillFolderHash", "computedHash"] {
        if let Some(hash) = record.get_mut(key) {
            *hash = installed.into();
        }
    }
    fs::replace_file(&file, format!("{lock:#}\n").as_bytes())
}
