//! From a snapshot to capabilities and findings. Pure, offline and deterministic.
//!
//! `extract` cuts each file into passages of prose, commands and code; `judge` holds every
//! passage against the pattern rules and weighs its context; `checks` are the rules that no
//! pattern can state.

pub mod capabilities;
mod checks;
mod extract;
mod finding;
#[cfg(test)]
mod fuzz;
mod inspection;
mod judge;
mod normalise;
mod reach;
mod reread;
pub mod rules;
mod seams;
mod source;
mod stance;

pub use capabilities::Capabilities;
pub use checks::secrets::mask_secrets;
pub use extract::mcp::server_names as mcp_server_names;
pub use extract::syntax;
pub use finding::{Category, Confidence, Coverage, Finding, Report, Severity, Tick, Verdict};
pub use rules::Rulebook;

use crate::item::Skill;
use crate::snapshot::{File, Snapshot};
use crate::sys::panic;
use crate::text::Reading;
use inspection::Inspection;

impl Rulebook {
    /// `folder_names` are the names under which the folder is installed.
    pub fn scan(&self, snapshot: &Snapshot, skill: &Skill, folder_names: &[String]) -> Report {
        let matcher = self.matcher();
        let mut inspection = Inspection::new(self, &matcher, skill, snapshot);
        let finished = panic::contain(|| {
            inspect(&mut inspection, skill, folder_names);
            inspection.reread(|reading, capabilities| {
                let reread = Skill::parse_as(snapshot, reading);
                // What the skill says of itself is not for a shell to read.
                let context = if reading == Reading::Shell {
                    skill
                } else {
                    &reread
                };
                let again = Inspection::new(self, &matcher, context, snapshot);
                again.findings_as(reading, capabilities, |again| {
                    inspect(again, &reread, folder_names)
                })
            });
        });
        inspection.finish(finished.is_some())
    }

    /// Scans an MCP config that stands on its own. Only its servers are looked at, since the
    /// same file may hold a client's history and other settings.
    pub fn scan_mcp_config(&self, name: &str, file: Option<&File>) -> Report {
        let nothing = Snapshot::default();
        let (matcher, skill) = (self.matcher(), Skill::parse(&nothing));
        let start = || Inspection::new(self, &matcher, &skill, &nothing);
        let inspect =
            |inspection: &mut Inspection| extract::mcp::standalone(inspection, name, file);
        let mut inspection = start();
        let finished = panic::contain(|| {
            inspect(&mut inspection);
            inspection.reread(|reading, capabilities| {
                start().findings_as(reading, capabilities, inspect)
            });
        });
        inspection.finish(finished.is_some())
    }
}

fn inspect(inspection: &mut Inspection, skill: &Skill, folder_names: &[String]) {
    let snapshot = inspection.snapshot;
    checks::spec::check(inspection, skill, folder_names);
    extract::skill(inspection, skill, snapshot);
    checks::files::check_disk_details(inspection, snapshot);
    checks::references::check_depth(inspection, skill);
    checks::claims::check(inspection, skill);
    if skill.unreadable.is_none() {
        let main = source::TextFile::new(&skill.main_file, &skill.text);
        checks::structure::check_skill(inspection, &main.whole(), skill);
        checks::procedure::check(inspection, &main.whole(), skill);
    }
}

#[cfg(test)]
mod tests;
