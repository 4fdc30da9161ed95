//! `role`: lists, saves and applies named sets of skills.

use serde_json::{Value, json};

use super::args::{Output, Role};
use super::{decide, output};
use crate::catalog::{Depth, Entry, Workspace};
use crate::decide::roles;
use crate::error::Result;
use crate::report::{self, BOLD, DIM, GREEN};
use crate::review::Listing;
use crate::store::Ledger;
use crate::text::human;

pub fn role(workspace: &Workspace, command: Role) -> Result<()> {
    let Listing {
        entries, ledger, ..
    } = &Listing::read(workspace, Depth::Digest)?;
    let (plan, decision) = match command {
        Role::List(output) => return list_roles(ledger, entries, output),
        Role::Save {
            name,
            patterns,
            decision,
        } => (
            roles::save(workspace, ledger, entries, &name, patterns),
            decision,
        ),
        Role::Apply { name, decision } => (
            roles::switch(workspace, ledger, entries, Some(&name)),
            decision,
        ),
        Role::Off(decision) => (roles::switch(workspace, ledger, entries, None), decision),
        Role::Delete { name, decision } => (roles::delete(ledger, &name), decision),
    };
    decide::confirm_and_apply(workspace, &plan?, &decision)
}

fn list_roles(ledger: &Ledger, entries: &[Entry], output: Output) -> Result<()> {
    let is_applied = |name: &String| ledger.active_role.as_ref() == Some(name);
    let members = |patterns: &[String]| {
        let is_member = roles::name_matcher(patterns);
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
    let to_json = |(name, patterns): (&String, &Vec<String>)| {
        let (applied, skills) = (is_applied(name), members(patterns));
        json!({ "name": name, "applied": applied, "patterns": patterns, "skills": skills })
    };
    if ledger.roles.is_empty() {
        output::note("there are no roles yet; make one with `skillvet role save NAME PATTERN…`");
    }
    output.print(
        || report::text::table(&ledger.roles.iter().map(row).collect::<Vec<_>>()),
        || json!({ "roles": ledger.roles.iter().map(to_json).collect::<Value>() }),
    )
}
