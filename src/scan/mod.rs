//! From a snapshot to capabilities and findings. Pure, offline and deterministic.
//!
//! `extract` cuts each file into passages of prose, commands and code. `patterns` runs the pattern
//! rules on each passage and rates the matches. `checks` has the rules that need code.

mod capabilities;
mod checks;
mod connection;
mod decodings;
mod evidence;
mod extract;
mod finding;
#[cfg(test)]
mod fuzz;
mod hosts;
mod intent;
mod mask;
mod normalise;
mod patterns;
pub mod read_first;
pub mod rules;
mod source;
mod state;

pub use capabilities::{Capabilities, Capability};
pub use evidence::Evidence;
pub use extract::mcp::server_names as mcp_server_names;
pub use extract::syntax;
pub use finding::{
    Category, ChecklistItem, Confidence, Coverage, Finding, Report, Severity, Span, Verdict,
    fold_repeats,
};
pub use mask::{mask_secrets, real_keys};
pub use rules::Rulebook;

use crate::item::{ItemKind, Skill};
use crate::snapshot::Entry;
use crate::snapshot::Snapshot;
use crate::sys::panic;
use crate::text::Decoding;
use state::Scan;

impl Rulebook {
    /// `folder_names` are the names under which a skill's folder is installed.
    pub fn scan(&self, snapshot: &Snapshot, skill: &Skill, folder_names: &[String]) -> Report {
        self.scan_with(snapshot, ItemKind::Skill, skill, |scan, skill| {
            check_skill(scan, skill, folder_names)
        })
    }

    /// Scans a plugin, a command, an agent or a one-file skill. The specification and the advice on
    /// writing are about a `SKILL.md`, so only threats are reported.
    pub fn scan_other(&self, snapshot: &Snapshot, kind: ItemKind) -> Report {
        let main = Skill::parse_item(snapshot, kind);
        let mut report = self.scan_with(snapshot, kind, &main, |scan, _| {
            extract::other_item(scan, snapshot);
            checks::files::check_disk_details(scan, snapshot);
        });
        report
            .findings
            .retain(|finding| finding.category == Category::Security);
        report
    }

    fn scan_with(
        &self,
        snapshot: &Snapshot,
        kind: ItemKind,
        skill: &Skill,
        check: impl Fn(&mut Scan, &Skill),
    ) -> Report {
        let mut scan = Scan::new(self, kind, skill, snapshot);
        let finished = panic::contain(|| {
            check(&mut scan, skill);
            for decoding in scan.ambiguous_files.decodings() {
                let decoded = Skill::parse_as(snapshot, kind, decoding);
                // No shell reads the description, so the shell pass uses its standard decoding.
                let described_by = match decoding {
                    Decoding::Shell => skill,
                    _ => &decoded,
                };
                let again = Scan::new(self, kind, described_by, snapshot);
                scan.repeat_as(decoding, again, |again| check(again, &decoded));
            }
        });
        scan.finish(finished.is_some())
    }

    /// Scans a client's settings file. Only its servers and hooks are looked at, since it may also
    /// hold the client's history.
    pub fn scan_config(&self, name: &str, entry: &Entry) -> Report {
        let nothing = Snapshot::default();
        let skill = Skill::parse(&nothing);
        let check = |scan: &mut Scan| extract::mcp::standalone(scan, name, entry);
        let mut scan = Scan::new(self, ItemKind::Config, &skill, &nothing);
        let finished = panic::contain(|| {
            check(&mut scan);
            for decoding in scan.ambiguous_files.decodings() {
                scan.repeat_as(
                    decoding,
                    Scan::new(self, ItemKind::Config, &skill, &nothing),
                    check,
                );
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
pub mod tests;
