//! The commands that make decisions: each builds a plan, asks for confirmation, and applies it.

use std::io::{IsTerminal, stdin};
use std::path::Path;

use super::args::{self, Approve, DecisionOptions};
use super::open_workspace::with_roots;
use super::{diff_and_log, output, progress};
use crate::catalog::budget::{self, Budget};
use crate::catalog::{Depth, Entry, Workspace};
use crate::clients::Scope;
use crate::decide::{self, Choices, forget, restore, undo};
use crate::error::{Code, Result};
use crate::intake::edit;
use crate::item::ItemKind;
use crate::review::{Listing, history, new_skill_advice, printed_digests};
use crate::text::human;

use crate::report::{self, YELLOW, paint, safe};

use crate::review::find::{self, Found};
use crate::snapshot::Digest;
use crate::store::Ledger;
use crate::store::records::{Kind, Via};
use crate::txn::{self, Plan};

pub fn check_digest(workspace: &Workspace, entry: &Entry, reviewed: Option<Digest>) -> Result<()> {
    if reviewed.is_none_or(|digest| printed_digests::still_identifies(workspace, digest, entry)) {
        return Ok(());
    }
    Err(Code::Stale.because(format!(
        "{} is no longer the version that you reviewed, so nothing was decided. Run \
             `skillvet diff {}` to see it now",
        entry.name(),
        entry.id
    )))
}

/// A plugin's name means its whole group, unless `reviewed` is the digest of only its own item.
fn find_reviewed(workspace: &Workspace, item: &str, reviewed: Option<Digest>) -> Result<Found> {
    let mut found = find::item(workspace, item)?;
    let is_reviewed = |part: &&Entry| part.kind() == ItemKind::Plugin && part.digest() == reviewed;
    if let Some(part) = found.entry.parts.iter().find(is_reviewed) {
        found.entry = part.clone();
    }
    Ok(found)
}

pub fn approve(workspace: &Workspace, approve: &Approve) -> Result<()> {
    let options = &approve.decision;
    let mut found = find_reviewed(workspace, &approve.item, approve.digest)?;
    if approve.edit {
        let id = edit::edit(&found.workspace, &found.entry, None, None)?;
        found = find::item(&found.workspace, &id)?;
    }
    let (workspace, listing, entry) = (&found.workspace, &found.listing, &found.entry);
    if options.confirm.yes && !options.confirm.dry_run && approve.digest.is_none() {
        return Err(Code::Usage.because(format!(
            "--yes needs the --digest that you reviewed; `skillvet diff {}` prints it",
            entry.id
        )));
    }
    check_digest(workspace, entry, approve.digest)?;
    let choices = Choices {
        into: approve.into.clone(),
        ..Choices::default()
    };
    let plan = decide::approve(workspace, &listing.ledger, entry, &choices)?;
    if !options.confirm.yes && !options.confirm.dry_run && stdin().is_terminal() {
        let change = diff_and_log::shown_change(&found)?;
        output::to_stderr(&(diff_and_log::review_text(entry, &change, Default::default()) + "\n"));
        if change.is_new_skill() && entry.kind().is_skill() {
            output::to_stderr(
                &(report::text::facts(&new_skill_advice::facts_in(workspace, entry)?) + "\n"),
            );
        }
    }
    confirm_and_apply(workspace, &plan, options)
}

pub fn reject(workspace: &Workspace, reject: &args::Reject) -> Result<()> {
    let found = find_reviewed(workspace, &reject.item, reject.digest)?;
    check_digest(&found.workspace, &found.entry, reject.digest)?;
    on_item(&found, &reject.decision, decide::reject)
}

pub fn baseline(workspace: &Workspace, baseline: &args::Baseline) -> Result<()> {
    let workspace = &with_roots(workspace, &baseline.view.paths)?;
    let catalog = progress::scan_all(workspace)?;
    let mut entries = catalog.present(workspace);
    entries.retain(|entry| entry.is_waiting() && (entry.is_newly_covered || !baseline.covered));
    let plan = match (baseline.adopt, baseline.lock) {
        (true, _) => decide::adopt(&catalog.ledger, &entries),
        (_, true) => decide::adopt_lock(workspace, &catalog.ledger, &entries),
        _ => decide::baseline(&catalog.ledger, &entries),
    };
    confirm_and_apply(workspace, &plan, &baseline.decision)
}

pub fn accept(workspace: &Workspace, accept: &args::Accept) -> Result<()> {
    let (item, wanted, options) = (&accept.item, accept.finding.as_str(), &accept.decision);
    if options.reason.trim().is_empty() {
        return Err(Code::Usage.because("accepting a finding needs a --reason"));
    }
    let found = find::item(workspace, item)?;
    let entry = &found.entry;
    let is_wanted = |finding: &&crate::scan::Finding| {
        finding.rule == wanted || (wanted.len() >= 6 && finding.id.starts_with(wanted))
    };
    let findings: Vec<_> = entry.report.findings.iter().filter(is_wanted).collect();
    if findings.is_empty() {
        return Err(Code::NotFound.because(format!(
            "{} has no finding `{wanted}`; `skillvet show {}` lists them",
            entry.name(),
            entry.id
        )));
    }
    let plan = decide::accept(&found.listing.ledger, entry, &findings)?;
    confirm_and_apply(&found.workspace, &plan, options)
}

pub fn state(workspace: &Workspace, state: &args::State) -> Result<()> {
    let found = find::skill(workspace, &state.item)?;
    on_item(&found, &state.decision, |workspace, ledger, entry| {
        decide::set_state(workspace, ledger, entry, &state.path, !state.remove)
    })
}

pub fn move_to_root(
    workspace: &Workspace,
    item: &str,
    to: &Path,
    options: &DecisionOptions,
) -> Result<()> {
    let found = find::skill(workspace, item)?;
    let mut scopes = [Scope::User, Scope::Project].into_iter();
    let root = match scopes.find(|scope| to == scope.name()) {
        Some(scope) => decide::equivalent_root(&found.workspace, &found.entry, scope),
        None => Some(to.into()),
    };
    let root = root.ok_or_else(|| {
        Code::Usage.because("there is no project here; run this from one, or name a root")
    })?;
    on_item(&found, options, |workspace, ledger, entry| {
        decide::move_to_root(workspace, ledger, entry, &root)
    })
}

pub fn new(workspace: &Workspace, new: &args::New) -> Result<()> {
    let folder = new.into.clone().unwrap_or_default().join(&new.name);
    let plan = decide::create(workspace, &workspace.store.ledger()?, &folder)?;
    confirm_and_apply(workspace, &plan, &new.decision)
}

pub fn pair(workspace: &Workspace, options: &args::Pair) -> Result<()> {
    let found = find::skill(workspace, &options.item)?;
    on_item(
        &found,
        &options.decision,
        |_, ledger, entry| match options.end {
            true => decide::pair::end(ledger, entry),
            false => decide::pair::start(ledger, entry, options.minutes),
        },
    )
}

pub fn disable_unused(workspace: &Workspace, options: &DecisionOptions) -> Result<()> {
    let listing = Listing::read(workspace, Depth::Digest)?;
    let on_disk: Vec<&Entry> = listing
        .entries
        .iter()
        .filter(|entry| entry.status.is_on_disk())
        .collect();
    let budgets = budget::of(workspace, &on_disk);
    let (counting, others): (Vec<&Budget>, Vec<&Budget>) = budgets
        .iter()
        .partition(|budget| budget.lines.iter().any(|line| line.usage.is_some()));
    if counting.is_empty() {
        return Err(Code::NotFound.because(
            "no client here keeps a record of which skills it used; name the skill to disable",
        ));
    }
    let unused: Vec<Entry> = budget::unused(&counting, on_disk.into_iter())
        .into_iter()
        .cloned()
        .collect();
    let mut plan = decide::disable_all(workspace, &listing.ledger, &unused);
    let lists_one = |budget: &&&Budget| {
        budget
            .lines
            .iter()
            .any(|line| unused.iter().any(|one| one.id == line.id))
    };
    let blind = human::some_of(
        others.iter().filter(lists_one).map(|budget| budget.client),
        8,
    );
    plan.warnings.extend((!blind.is_empty()).then(|| {
        format!("These clients would load some of them too, and keep no record of use: {blind}.")
    }));
    confirm_and_apply(workspace, &plan, options)
}

pub fn fix(workspace: &Workspace, renames_folder: bool, options: &DecisionOptions) -> Result<()> {
    let catalog = progress::scan_all(workspace)?;
    let mut entries = catalog.present(workspace);
    entries.retain(|entry| {
        entry.kind() == ItemKind::Skill && entry.installation.scope <= Scope::Folder
    });
    let misnamed: Vec<&Entry> = entries
        .iter()
        .filter(|entry| entry.can_rename_folder())
        .collect();
    let plan = match (renames_folder, &misnamed[..]) {
        (true, [entry]) => decide::rename_folder(workspace, &catalog.ledger, entry)?,
        (true, _) => {
            let count = human::count(misnamed.len(), "folder");
            return Err(Code::Usage.because(format!(
                "--rename-folder needs a PATH with one folder to rename, and this has {count}"
            )));
        }
        (false, _) => {
            let mut plan = decide::fix(workspace, &catalog.ledger, &entries)?;
            for entry in misnamed {
                let path = workspace.env.shorten(entry.path());
                plan.warn(format!(
                    "To keep the name {} instead, run `skillvet fix {path} --rename-folder`.",
                    entry.name()
                ));
            }
            plan
        }
    };
    confirm_and_apply(workspace, &plan, options)
}

pub fn forget(workspace: &Workspace, root: &Path, options: &DecisionOptions) -> Result<()> {
    let plan = forget::forget(workspace, &workspace.store.ledger()?, root)?;
    confirm_and_apply(workspace, &plan, options)
}

pub fn undo(workspace: &Workspace, id: Option<i64>, options: &DecisionOptions) -> Result<()> {
    let ledger = workspace.store.ledger()?;
    let id = id.map_or_else(
        || undo::last_here(workspace, &ledger).map(|last| last.id),
        Ok,
    )?;
    confirm_and_apply(workspace, &undo::undo(workspace, &ledger, id)?, options)
}

pub fn restore(workspace: &Workspace, options: &args::Restore) -> Result<()> {
    let ledger = workspace.store.ledger()?;
    let (lineage, entry) = history::find(workspace, &ledger, &options.item)?;
    let (version, action) = history::version(&ledger, &lineage, &options.version)?;
    let plan = restore::restore(workspace, &ledger, entry.as_ref(), action, version)?;
    confirm_and_apply(workspace, &plan, &options.decision)
}

/// Plans a decision about one item, and carries it out.
pub fn on_item(
    found: &Found,
    options: &DecisionOptions,
    plan: impl FnOnce(&Workspace, &Ledger, &Entry) -> Result<Plan>,
) -> Result<()> {
    let plan = plan(&found.workspace, &found.listing.ledger, &found.entry)?;
    confirm_and_apply(&found.workspace, &plan, options)
}

/// Shows the plan, asks unless `--yes` was given, applies it and prints the result.
pub fn confirm_and_apply(
    workspace: &Workspace,
    plan: &Plan,
    options: &DecisionOptions,
) -> Result<()> {
    let flags = &options.confirm;
    if flags.dry_run || plan.is_empty() {
        let ending = match flags.dry_run {
            true => "Dry run: nothing was changed.\n",
            false => "There is nothing to do.\n",
        };
        let as_text = || report::text::plan(plan) + ending;
        return flags
            .output
            .print(as_text, || report::json::plan(plan, None));
    }
    // `new` replaces nothing, so there is no need to ask.
    let (via, mut text) = match flags.yes || plan.kind == Kind::Create {
        true => (Via::Script, report::text::plan(plan)),
        false => confirm(plan).map(|()| (Via::Prompt, String::new()))?,
    };
    let applied = txn::apply(workspace, plan, &options.reason, via)?;
    for remark in &applied.remarks {
        text += &(paint(YELLOW, &safe(remark)) + "\n");
    }
    text += &format!("Done: {}.", safe(&applied.headline));
    if let Some(id) = applied.decision {
        text += &format!(" `skillvet undo {id}` takes it back.");
    }
    let as_json = || report::json::plan(plan, Some(&applied));
    // The decision is applied, so failing to print it must not make the command fail.
    if let Err(error) = flags.output.print(|| text + "\n", as_json) {
        output::note(&format!("{}, but {error}", applied.headline));
    }
    Ok(())
}

fn confirm(plan: &Plan) -> Result<()> {
    let question = match &plan.confirmation {
        Some(word) => format!("Type \"{word}\" to go ahead: "),
        None => "Go ahead? [y/N] ".into(),
    };
    let flags = match plan.kind {
        Kind::Approve => "--yes and the --digest that you reviewed",
        _ => "--yes",
    };
    ask_to_confirm(
        &(report::text::plan(plan) + &question),
        plan.confirmation.as_ref(),
        flags,
    )
}

/// Asks for a yes, or for the word `confirmation` if there is one. Without a terminal, the error
/// suggests `flags`.
pub fn ask_to_confirm(question: &str, confirmation: Option<&String>, flags: &str) -> Result<()> {
    let answer = output::ask(question);
    let no_terminal =
        || Code::Unconfirmed.because(format!("there is no terminal to ask at; add {flags}"));
    let answer = answer.ok_or_else(no_terminal)?;
    let agrees = confirmation.map_or(
        ["y", "yes"].contains(&answer.to_lowercase().as_str()),
        |word| *word == answer,
    );
    if agrees {
        Ok(())
    } else {
        Err(Code::Unconfirmed.because("not confirmed; nothing was changed"))
    }
}
