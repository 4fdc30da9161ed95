//! From a snapshot to capabilities and findings. Pure, offline and deterministic.
//!
//! `extract` cuts each file into passages of prose, commands and code. `patterns` runs the pattern
//! rules on each passage and rates the matches. `checks` has the rules that need code.

pub mod capabilities;
mod checks;
mod decodings;
mod extract;
mod finding;
#[cfg(test)]
mod fuzz;
mod intent;
mod mask;
mod normalise;
mod patterns;
pub mod rules;
mod source;
mod state;

pub use capabilities::Capabilities;
pub use extract::mcp::server_names as mcp_server_names;
pub use extract::syntax;
pub use finding::{
    Category, ChecklistItem, Confidence, Coverage, Finding, Report, Severity, Verdict,
};
pub use mask::mask_secrets;
pub use rules::Rulebook;

use crate::item::Skill;
use crate::snapshot::{File, Snapshot};
use crate::sys::panic;
use crate::text::Decoding;
use state::Scan;

impl Rulebook {
    /// `folder_names` are the names under which the folder is installed.
    pub fn scan(&self, snapshot: &Snapshot, skill: &Skill, folder_names: &[String]) -> Report {
        let mut scan = Scan::new(self, skill, snapshot);
        let finished = panic::contain(|| {
            check_skill(&mut scan, skill, folder_names);
            for decoding in scan.ambiguous_files.decodings() {
                let decoded = Skill::parse_as(snapshot, decoding);
                // No shell reads the description, so the shell pass uses its standard decoding.
                let described_by = match decoding {
                    Decoding::Shell => skill,
                    _ => &decoded,
                };
                let again = Scan::new(self, described_by, snapshot);
                scan.repeat_as(decoding, again, |again| {
                    check_skill(again, &decoded, folder_names)
                });
            }
        });
        scan.finish(finished.is_some())
    }

    /// Scans an MCP config that is not part of a skill. Only its servers are looked at, since the
    /// same file may hold a client's history and other settings.
    pub fn scan_mcp_config(&self, name: &str, file: Option<&File>) -> Report {
        let nothing = Snapshot::default();
        let skill = Skill::parse(&nothing);
        let check = |scan: &mut Scan| extract::mcp::standalone(scan, name, file);
        let mut scan = Scan::new(self, &skill, &nothing);
        let finished = panic::contain(|| {
            check(&mut scan);
            for decoding in scan.ambiguous_files.decodings() {
                scan.repeat_as(decoding, Scan::new(self, &skill, &nothing), check);
            }
        });
        scan.finish(finished.is_some())
    }
}

fn check_skill(scan: &mut Scan, skill: &Skill, folder_names: &[String]) {
    let snapshot = scan.snapshot;
    checks::spec::check(scan, skill, folder_names);
    extract::skill(scan, skill, snapshot);
    checks::files::check_disk_details(scan, snapshot);
    checks::references::check_depth(scan, skill);
    checks::claims::check(scan, skill);
    if skill.unreadable.is_none() {
        let main = source::TextFile::new(&skill.main_file, &skill.text);
        checks::structure::check_skill(scan, &main.whole(), skill);
        checks::procedure::check(scan, &main.whole(), skill);
    }
}

#[cfg(test)]
mod tests;
