//! Plans for an author: starting a skill, and repairing one.

use std::path::Path;
use std::sync::Arc;

use super::approve::install;
use super::curate;
use super::obstacles::refuse;
use crate::catalog::{Depth, Entry, Installation, Status, Workspace};
use crate::error::{Code, Result};
use crate::item::{self, frontmatter, quirks, repair};
use crate::snapshot::{self, Entries, File, Snapshot};
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::sys::{fs, names};
use crate::tree::Location;
use crate::txn::plan::Plan;

const SCAFFOLD: &str = include_str!("../../assets/scaffold.md");

/// `folder` is the new skill's path, and gives its name. The skill still needs approving.
pub fn scaffold(workspace: &Workspace, ledger: &Ledger, folder: &Path) -> Result<Plan> {
    let route = workspace.env.absolute(folder);
    let (name, shown) = (names::file_name(&route), workspace.env.shorten(&route));
    if !quirks::is_plain_name(&name) || name.len() > item::MAX_NAME {
        let rule = "use up to 64 lower-case letters, digits and single hyphens";
        return Err(Code::Usage.because(format!("`{name}` cannot name a skill; {rule}")));
    }
    if fs::is_present(&route) {
        return Err(refuse(format!(
            "{shown} exists already; choose another name"
        )));
    }
    let text = SCAFFOLD
        .replace("NAME", &frontmatter::scalar(&name))
        .replace("TITLE", &name);
    let file = snapshot::Entry::file(File::new(text.into_bytes(), false));
    let version = Arc::new(Snapshot::new(Entries::from([(
        item::MAIN_FILE.into(),
        file,
    )])));
    let location = Location {
        path: fs::real_path(&route),
        root: route.parent().unwrap_or(&route).into(),
        route,
        links: Vec::new(),
    };
    let installation = Installation::at(workspace, location);
    let scanned = workspace.summarise(&version, &installation, Depth::Digest);
    let entry = Entry::new(installation, Status::Proposed, scanned).against(workspace, ledger);

    let mut plan = Plan::new(Kind::Create, format!("Create {name}"), ledger);
    plan.say(format!(
        "Writes {shown}/{}. Follow your edits with `skillvet watch {shown}`.",
        item::MAIN_FILE
    ));
    plan.say(match entry.installation.clients.is_empty() {
        true => "No client looks there; when it is ready, `skillvet move` it into a root.",
        false => "Agents can load it at once.",
    });
    let step = install(workspace, ledger, &mut plan, &entry, version, Vec::new())?;
    plan.warnings.clear();
    plan.steps.push(step);
    Ok(plan)
}

/// One decision for all of `entries`. A trusted skill stays trusted, since the preview shows every
/// byte that changes.
pub fn fix<'e>(
    workspace: &Workspace,
    ledger: &Ledger,
    entries: impl IntoIterator<Item = &'e Entry>,
) -> Result<Plan> {
    let mut plan = Plan::new(Kind::Fix, "Fix what is mechanical".into(), ledger);
    for entry in entries {
        curate::check_is_on_disk(entry)?;
        let before = workspace.snapshot_of(entry)?;
        let (after, repairs) = repair::repair(
            &before,
            &names::file_name(&entry.installation.location.route),
        );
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
        let patch = patch(&before, &after);
        let mut details = Plan::new(Kind::Fix, String::new(), ledger);
        let step = match &entry.summary.why_incomplete {
            Some(cause) => Err(refuse(cause.clone())),
            None => install(
                workspace,
                ledger,
                &mut details,
                entry,
                Arc::new(after),
                effects,
            ),
        };
        match step {
            Ok(step) => {
                plan.say(format!(
                    "{}: {}",
                    workspace.env.shorten(entry.path()),
                    repairs.join(" ")
                ));
                plan.patch.extend(
                    patch
                        .iter()
                        .map(|line| (plan.consequences.len() - 1, line.clone())),
                );
                plan.steps.push(step);
            }
            Err(error) => plan
                .warnings
                .push(format!("{} is left as it is: {error}.", entry.name())),
        }
    }
    Ok(plan)
}

/// The lines of `SKILL.md` that change, each after a `-` or a `+`.
fn patch(before: &Snapshot, after: &Snapshot) -> Vec<String> {
    let [old, new] = [before, after].map(|side| item::Skill::parse(side).text);
    let diff = similar::TextDiff::from_lines(&old, &new);
    let changed = diff
        .iter_all_changes()
        .filter(|line| line.tag() != similar::ChangeTag::Equal);
    changed
        .map(|line| format!("{} {}", line.tag(), line.value().trim_end()))
        .collect()
}
