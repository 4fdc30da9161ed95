//! Tells `npx skills` of an approved update, or it would install that again over any local edits.

use std::io;

use serde_json::Value;

use crate::item::origin::Origin;
use crate::store::Ledger;
use crate::store::records::{Decision, Effect, Kind};
use crate::sys::fs;

/// Returns a remark for each record that could not be written. The decision stands all the same.
pub fn refresh(ledger: &Ledger, decision: &Decision) -> Vec<String> {
    let closes = |id: i64| {
        decision
            .effects()
            .any(|effect| *effect == Effect::Close { proposal: id })
    };
    let approved = ledger
        .open_proposals()
        .filter(|one| decision.kind == Kind::Approve && closes(one.id));
    let origins =
        approved.filter_map(|proposal| Some((&proposal.name, proposal.origin.as_deref()?)));
    let failures = origins
        .filter_map(|(name, origin)| Some((name, origin.record.as_ref()?, write(origin).err()?)));
    let remark = |(name, file, cause): (&String, &std::path::PathBuf, io::Error)| {
        format!(
            "{} still has the old version of {name} ({cause}), so its installer may install it again.",
            file.display()
        )
    };
    failures.map(remark).collect()
}

fn write(origin: &Origin) -> io::Result<()> {
    let Some((file, installed)) = origin.record.as_ref().zip(origin.installed.as_ref()) else {
        return Ok(());
    };
    // A checkout's record could be a link to any of the user's files.
    if file.ends_with("skills-lock.json") && file.is_symlink() {
        return Err(io::Error::other("it is a link"));
    }
    let file = fs::resolve(file);
    let mut lock: Value = serde_json::from_str(&crate::clients::settings::text_of(&file))?;
    let record = lock
        .get_mut("skills")
        .and_then(|skills| skills.get_mut(&origin.key)?.as_object_mut());
    let record = record.ok_or_else(|| io::Error::other("the skill is no longer in it"))?;
    for key in ["skillFolderHash", "computedHash"] {
        if let Some(hash) = record.get_mut(key) {
            *hash = installed.as_str().into();
        }
    }
    fs::replace_file(&file, format!("{lock:#}\n").as_bytes())
}
