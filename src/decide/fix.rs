//! Fix: applies the automatic repairs to skills on disk.

use std::sync::Arc;

use super::common::checks::{check_is_on_disk, check_is_skill_folder, refuse};
use super::common::writes::install;
use super::move_to_root::move_to;
use crate::catalog::{Entry, Workspace};
use crate::diff::hunks;
use crate::error::Result;
use crate::item::quirks::{self, Quirk};
use crate::item::{self, repair};
use crate::snapshot::Snapshot;
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::sys::names;
use crate::txn::plan::Plan;

/// One decision for all of `entries`. A trusted skill stays trusted, since the preview shows every
/// byte that changes.
pub fn fix<'e>(
    workspace: &Workspace,
    ledger: &Ledger,
    entries: impl IntoIterator<Item = &'e Entry>,
) -> Result<Plan> {
    let mut plan = Plan::new(Kind::Fix, "Fix what is mechanical".into(), ledger);
    for entry in entries {
        check_is_on_disk(entry)?;
        check_is_skill_folder(entry, "repaired")?;
        let before = workspace.snapshot_of(entry)?;
        let folder_name = names::file_name(&entry.location().route);
        let (after, repairs) = repair::repair(&before, &folder_name);
        if repairs.is_empty() {
            continue;
        }
        let lineage = ledger.lineage(&entry.identity.lineage);
        let trusted = entry.trusted.filter(|_| !entry.status.awaits_decision());
        let level = trusted.and_then(|digest| lineage.level_of(digest));
        let digest = after.digest();
        let effects = level
            .map(|level| Effect::Trust { digest, level })
            .into_iter()
            .collect();
        let patch = changed_lines(&before, &after);
        let mut details = Plan::new(Kind::Fix, String::new(), ledger);
        let after = Arc::new(after);
        let step = match &entry.summary.why_incomplete {
            Some(cause) => Err(refuse(cause.clone())),
            None => install(workspace, ledger, &mut details, entry, after, effects),
        };
        match step {
            Ok(step) => {
                let (shown, index) = (workspace.env.shorten(entry.path()), plan.consequences.len());
                plan.say(format!("{shown}: {}", repairs.join(" ")));
                plan.patch
                    .extend(patch.into_iter().map(|line| (index, line)));
                plan.steps.push(step);
            }
            Err(error) => plan.warn(format!("{} is left as it is: {error}.", entry.name())),
        }
    }
    Ok(plan)
}

impl Entry {
    /// Whether its folder could take the name that it declares, and has another.
    pub fn can_rename_folder(&self) -> bool {
        self.summary.quirks.contains(&Quirk::OtherName) && quirks::is_plain_name(self.name())
    }
}

/// The other cure for a name that differs from its folder's.
pub fn rename_folder(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    let location = entry.location();
    let route = location.route.with_file_name(entry.name());
    let root = match location.route == location.root {
        true => route.parent().unwrap_or(&route).into(),
        false => location.root.clone(),
    };
    let mut plan = move_to(workspace, ledger, entry, root, route)?;
    plan.title = format!("Rename the folder of {}", entry.name());
    Ok(plan)
}

/// The lines of `SKILL.md` that change, each after a `-` or a `+`.
fn changed_lines(before: &Snapshot, after: &Snapshot) -> Vec<String> {
    let [old, new] = [before, after].map(|side| item::Skill::parse(side).text);
    let [old, new] = [&old, &new].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let mut changed = Vec::new();
    for hunk in hunks::between_sequences(&old, &new) {
        for (sign, lines) in [('-', &old[hunk.old]), ('+', &new[hunk.new])] {
            changed.extend(
                lines
                    .iter()
                    .map(|line| format!("{sign} {}", line.trim_end())),
            );
        }
    }
    changed
}
