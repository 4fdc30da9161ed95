//! The commands for keeping the catalog small.

use std::path::Path;

use serde_json::{Value, json};

use super::args::{BudgetOptions, Consent, Output, Role};
use super::{decide, look, output};
use crate::catalog::{Depth, Entry, Workspace, budget};
use crate::clients::Scope;
use crate::decide::{curate, roles};
use crate::error::{Code, Result};
use crate::report::{self, BOLD, DIM, GREEN};
use crate::review::Listing;
use crate::review::find::{self, Found};
use crate::store::Ledger;
use crate::text::human;
use crate::txn::Plan;

/// Returns whether `--max-chars` is exceeded.
pub fn budget(workspace: &Workspace, options: &BudgetOptions) -> Result<bool> {
    let entries = look::read_all(workspace)?.present(workspace);
    let mut entries: Vec<&Entry> = entries.iter().collect();
    entries.sort_by_key(|entry| entry.path().as_os_str());
    let mut budgets = budget::of(workspace, &entries);
    budgets.retain(|budget| {
        options
            .client
            .as_ref()
            .is_none_or(|client| budget.client == client)
    });
    let most = options.max_chars.or(workspace.config.budget.max_chars);
    let over = budgets
        .iter()
        .filter(|budget| most.is_some_and(|most| budget.chars() > most));
    let over: Vec<&str> = over.map(|budget| budget.client).collect();
    let as_text = || {
        let verdict =
            (!over.is_empty()).then(|| format!("\nOver --max-chars: {}.\n", over.join(", ")));
        report::budget::text(&workspace.env, &budgets, &entries) + &verdict.unwrap_or_default()
    };
    let as_json = || {
        report::json::merged(
            report::budget::to_json(&budgets, &entries),
            json!({ "exceeded": over }),
        )
    };
    options.output.print(as_text, as_json)?;
    Ok(!over.is_empty())
}

/// Plans something for one skill, and carries it out.
pub fn on_skill(
    found: Found,
    consent: &Consent,
    plan: impl FnOnce(&Workspace, &Ledger, &Entry) -> Result<Plan>,
) -> Result<()> {
    let plan = plan(&found.workspace, &found.listing.ledger, &found.entry)?;
    decide::carry_out(&found.workspace, &plan, consent)
}

pub fn relocate(workspace: &Workspace, item: &str, to: &Path, consent: &Consent) -> Result<()> {
    on_skill(
        find::skill(workspace, item)?,
        consent,
        |workspace, ledger, entry| {
            let scope = [Scope::User, Scope::Project]
                .into_iter()
                .find(|scope| to == scope.name());
            let root = scope.map_or(Some(to.into()), |scope| {
                curate::counterpart(workspace, entry, scope)
            });
            let root = root.ok_or_else(|| {
                Code::Usage.because("there is no project here; run this from one, or name a root")
            })?;
            curate::relocate(workspace, ledger, entry, &root)
        },
    )
}

pub fn role(workspace: &Workspace, command: Role) -> Result<()> {
    let Listing {
        entries, ledger, ..
    } = &Listing::read(workspace, Depth::Digest)?;
    let (plan, consent) = match command {
        Role::List(output) => return list_roles(ledger, entries, output),
        Role::Save {
            name,
            patterns,
            consent,
        } => (
            roles::save(workspace, ledger, entries, &name, patterns),
            consent,
        ),
        Role::Apply { name, consent } => (
            roles::switch(workspace, ledger, entries, Some(&name)),
            consent,
        ),
        Role::Off(consent) => (roles::switch(workspace, ledger, entries, None), consent),
        Role::Delete { name, consent } => (roles::delete(ledger, &name), consent),
    };
    decide::carry_out(workspace, &plan?, &consent)
}

fn list_roles(ledger: &Ledger, entries: &[Entry], output: Output) -> Result<()> {
    let is_applied = |name: &String| ledger.active_role.as_ref() == Some(name);
    let members = |patterns: &[String]| {
        let is_member = roles::membership(patterns);
        entries
            .iter()
            .filter(|entry| is_member(entry))
            .map(Entry::name)
            .collect::<Vec<_>>()
    };
    let row = |(name, patterns): (&String, &Vec<String>)| {
        vec![
            (BOLD, name.clone()),
            (GREEN, if is_applied(name) { "applied" } else { "" }.into()),
            (DIM, human::count(members(patterns).len(), "skill")),
            (DIM, human::some_of(patterns, 8)),
        ]
    };
    let to_json = |(name, patterns): (&String, &Vec<String>)| json!({ "name": name, "applied": is_applied(name), "patterns": patterns, "skills": members(patterns) });
    if ledger.roles.is_empty() {
        output::note("there are no roles yet; make one with `skillvet role save NAME PATTERN…`");
    }
    output.print(
        || report::text::table(&ledger.roles.iter().map(row).collect::<Vec<_>>()),
        || json!({ "roles": ledger.roles.iter().map(to_json).collect::<Value>() }),
    )
}
