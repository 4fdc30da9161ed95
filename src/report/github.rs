//! Workflow commands, which GitHub Actions turns into annotations.

use super::safe;
use crate::catalog::Entry;
use crate::scan::Severity;
use crate::sys::{Env, names};
use crate::text::pattern;

/// Defuses text for a job's log, where the runner obeys `::command` at the start of a line, and
/// `##[command]` anywhere.
pub fn without_commands(text: &str) -> String {
    let at_line_start = pattern!(r"(?m)^((?:[^\S\n]|\x1b\[[0-9;]*m)*:)((?:\x1b\[[0-9;]*m)*:)");
    let text = at_line_start.replace_all(text, "$1 $2");
    text.replace("##[", "## [")
}

pub fn annotations(env: &Env, entries: &[&Entry], floor: Severity) -> String {
    // The runner also acts on `##[command]` anywhere in a line.
    let data = |text: &str| safe(text).replace('%', "%25").replace("##[", "## [");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let mut out = String::new();
    for entry in entries {
        for finding in entry
            .report
            .open_findings()
            .filter(|finding| finding.severity >= floor)
        {
            let command = match finding.severity {
                Severity::Critical | Severity::High => "error",
                Severity::Medium => "warning",
                Severity::Low | Severity::Info => "notice",
            };
            let (file, line) = finding.place_in_skill();
            let path = entry.file_path(file);
            let file = property(&names::with_slashes(
                path.strip_prefix(&env.cwd)
                    .unwrap_or(&path)
                    .display()
                    .to_string(),
            ));
            let message = data(&format!(
                "{}. {}",
                finding.message_with_member(),
                finding.remedy
            ));
            out += &format!(
                "::{command} file={file},line={},title={}::{message}\n",
                line.unwrap_or(1),
                property(&finding.rule)
            );
        }
    }
    out
}
