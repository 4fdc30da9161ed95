//! Note: saves a skill's text as a plain file that no client loads, and takes the skill out.

use super::common::checks::{cannot_be, check_is_on_disk};
use super::common::writes::removal_write;
use super::reject::reject;
use crate::catalog::{Entry, Status, Workspace};
use crate::error::{Code, Result};
use crate::item::{ItemKind, Skill};
use crate::store::Ledger;
use crate::store::records::{Effect, Kind};
use crate::sys::{self, fs, names};
use crate::text::human;
use crate::txn::plan::{Plan, Step};

pub fn save_as_note(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    if entry.status != Status::Proposed {
        check_is_on_disk(entry)?;
    }
    if matches!(entry.kind(), ItemKind::Plugin | ItemKind::Config) {
        return Err(cannot_be(
            entry,
            "saved as a note",
            format!("it is a {}", entry.kind().name()),
        ));
    }
    let folder = workspace.notes_folder();
    let is_loaded = workspace.known_roots.iter().any(|root| root.holds(&folder))
        || !crate::clients::loading_by_name(&folder).is_empty();
    if is_loaded {
        return Err(Code::Config.because(format!(
            "the notes folder {} is inside a skill root, where clients would load it; \
             change `notes` in the config",
            folder.display()
        )));
    }
    // A note named SKILL.md would be a skill again.
    let stem = Some(
        entry
            .kind()
            .item_name(&names::file_name(entry.path()))
            .to_owned(),
    )
    .filter(|stem| !stem.eq_ignore_ascii_case("skill"))
    .unwrap_or("skill-note".into());
    let numbered = (2..).map(|number| format!("{stem}-{number}.md"));
    let file = [format!("{stem}.md")]
        .into_iter()
        .chain(numbered)
        .map(|name| folder.join(names::to_path(&name)))
        .find(|file| !fs::is_present(file))
        .unwrap_or_default();

    let snapshot = workspace.snapshot_of(entry)?;
    let skill = Skill::parse_item(&snapshot, entry.kind());
    let mut text = format!(
        "# {}\n\n{}\n\n{}\n",
        entry.name(),
        skill.description(),
        skill.body().trim()
    );
    let others: Vec<&String> = snapshot
        .entries()
        .keys()
        .filter(|path| **path != skill.main_file)
        .collect();
    text += &format!(
        "\n---\n\nSaved from a skill on {}.\n",
        human::local_time(sys::now())
    );
    if !others.is_empty() {
        text += &format!(
            "Its other files are in skillvet's history: {}.\n",
            human::some_of(others, 20)
        );
    }

    let mut plan = match entry.status {
        Status::New | Status::Proposed => reject(workspace, ledger, entry)?,
        _ => plan_removal(workspace, ledger, entry)?,
    };
    (plan.kind, plan.title) = (Kind::Note, format!("Save {} as a note", entry.name()));
    if entry.proposed.is_some() {
        plan.consequences = vec!["Closes the proposal, and installs nothing.".into()];
    }
    plan.consequences.insert(
        0,
        format!(
            "Writes its text to {}, which no client loads.",
            workspace.env.shorten(&file)
        ),
    );
    for step in &mut plan.steps {
        let file = file.clone();
        step.action.effects.push(Effect::Note { file });
    }
    plan.note = Some((file, text));
    Ok(plan)
}

/// Takes a trusted skill out without recording a rejection.
fn plan_removal(workspace: &Workspace, ledger: &Ledger, entry: &Entry) -> Result<Plan> {
    let mut plan = Plan::new(Kind::Note, String::new(), ledger);
    let write = removal_write(workspace, &mut plan, entry)
        .map_err(|obstacle| cannot_be(entry, "taken out", obstacle))?;
    plan.steps
        .push(Step::on(entry, vec![Effect::Forget]).writing(write));
    Ok(plan)
}
