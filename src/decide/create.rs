//! Create: starts a new skill from the template.

use std::path::Path;
use std::sync::Arc;

use super::common::checks::refuse;
use super::common::writes::install;
use crate::catalog::{Depth, Entry, Installation, Status, Workspace};
use crate::error::{Code, Result};
use crate::item::{self, frontmatter, quirks};
use crate::snapshot::{self, Entries, File, Snapshot};
use crate::store::Ledger;
use crate::store::records::Kind;
use crate::sys::{fs, names};
use crate::tree::Location;
use crate::txn::plan::Plan;

const SCAFFOLD: &str = include_str!("../../assets/scaffold.md");

/// `folder` is the new skill's path, and gives its name. The skill still needs approving.
pub fn create(workspace: &Workspace, ledger: &Ledger, folder: &Path) -> Result<Plan> {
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
    let location = Location::new(route.parent().unwrap_or(&route).into(), route);
    let installation = Installation::at(workspace, location);
    let scanned = workspace.summarise(&version, &installation, Depth::Digest);
    let entry = Entry::new(installation, Status::Proposed, scanned).with_ledger(workspace, ledger);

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
