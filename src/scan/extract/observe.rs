//! Notes the hosts, secrets and files that commands and code name.

use std::ops::Range;

use super::flow::Flow;
use crate::scan::Capability;
use crate::scan::hosts::hosts_in;
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::{self, pattern};

/// What is known of a parsed script.
pub struct Parsed<'a> {
    /// Whether an offset is in code that runs.
    pub is_executed: &'a dyn Fn(usize) -> bool,
    pub flow: &'a Flow<'a>,
}

pub fn hosts(scan: &mut Scan, source: &Source, text: &str) {
    for host in hosts_in(text) {
        scan.note(Capability::Hosts, &host, source);
    }
}

/// `line` is the command with its variables filled in.
pub fn command(scan: &mut Scan, source: &Source, line: &str) {
    hosts(scan, source, line);
    secrets(scan, &source.derived(line, source.all()), None);
}

/// One search of a whole script is far quicker than one search of each statement.
pub fn code(scan: &mut Scan, source: &Source, parsed: Option<&Parsed>) {
    addresses(scan, source, parsed);
    secrets(scan, source, parsed);
    let opened = pattern!(
        r#"(open|Path|expanduser|readFile(?:Sync)?|(?:write|append)File(?:Sync)?)\(\s*["']([~/][^"'\s]+)["']([^\n]{0,30})"#
    );
    for [call, path, rest] in text::groups(opened, source.text) {
        let is_write = call.starts_with(['w', 'a'])
            || pattern!(r#"^\)*(?:, *["'][wax]|\.write)"#).is_match(rest);
        let kind = if is_write {
            Capability::Writes
        } else {
            Capability::Reads
        };
        let at = range_of(call, source);
        if is_executed(parsed, &at) {
            scan.note(kind, path, &source.part(at));
        }
    }
}

fn addresses(scan: &mut Scan, source: &Source, parsed: Option<&Parsed>) {
    let address = pattern!(r#"(?:https?|wss?|ftp)://(?:(?:\$?\{|["'] ?\+ ?)([\w.]+)|[^\s"'`]+)"#);
    for found in address.captures_iter(source.text) {
        let at = found.get_match().range();
        let place = source.part(at.clone());
        let before = source.part(at.start.saturating_sub(200)..at.start).text;
        let before = before.rsplit('\n').next().unwrap_or_default();
        let is_contacted = is_executed(parsed, &at) && !is_only_shown(before);
        let kind = if is_contacted {
            Capability::Hosts
        } else {
            Capability::Links
        };

        let written = match found.get(1) {
            None => vec![found[0].to_owned()],
            Some(name) => {
                let values = strings_behind(name.range(), parsed);
                values
                    .iter()
                    .map(|host| format!("https://{host}"))
                    .collect()
            }
        };
        for host in written.iter().flat_map(|address| hosts_in(address)) {
            scan.note(kind, &host, &place);
        }
    }
}

/// An address in the middle of a string, in a message or under a name such as `DOCS` is for people.
fn is_only_shown(before: &str) -> bool {
    let for_people = pattern!(
        r#"(?i-u)(?:(?:\b(?:print|log|error|warn|warning|info)|Error)\(|(?:\b|_)(?:docs?|documentation|help|homepage|licen[cs]e|references?|source_url|citation|see|href|xmlns)(?:_?(?:url|link))?["']? ?[=:] ?)[\sf]*["'`]$"#
    );
    !before.ends_with(['"', '\'', '`']) || for_people.is_match(before)
}

fn secrets(scan: &mut Scan, source: &Source, parsed: Option<&Parsed>) {
    let secret =
        pattern!("(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|_PAT|_PASS)(?:[^A-Z0-9]|$)");
    if !secret.is_match(source.text) {
        return;
    }
    let by_name = pattern!(
        r#"(\$\{?|\$env:|environ(?:\.get\(|\[)["']|[gG]etenv\(["']|env(?:\.|\[["']|\.get\(["'])|ENV\[["'])([A-Z][A-Z0-9_]*)"#
    );
    let by_variable =
        pattern!(r"(environ(?:\.get\(|\[)|[gG]etenv\(|env\[)([A-Za-z_][0-9A-Za-z_]*)");
    let mut names: Vec<(&str, &str)> = text::groups(by_name, source.text)
        .map(|[lead, name]| (lead, name))
        .collect();
    for [lead, variable] in text::groups(by_variable, source.text) {
        let values = strings_behind(range_of(variable, source), parsed);
        names.extend(values.into_iter().map(|name| (lead, name)));
    }
    for (lead, name) in names {
        let at = range_of(lead, source);
        if is_executed(parsed, &at) && secret.is_match(name) {
            scan.note(Capability::Secrets, &format!("${name}"), &source.part(at));
        }
    }
}

/// The one-word strings that a variable may hold, as a constant or in a loop.
fn strings_behind<'a>(variable: Range<usize>, parsed: Option<&Parsed<'a>>) -> Vec<&'a str> {
    let origins = parsed.map_or(Vec::new(), |parsed| parsed.flow.origins(variable));
    let quoted = pattern!(r#"["']([0-9A-Za-z_.-]+)["']"#);
    let strings = origins
        .into_iter()
        .flat_map(|origin| text::groups(quoted, origin));
    strings.map(|[string]| string).collect()
}

fn is_executed(parsed: Option<&Parsed>, at: &Range<usize>) -> bool {
    parsed.is_none_or(|parsed| (parsed.is_executed)(at.start))
}

/// `part` is a slice of the source's text.
fn range_of(part: &str, source: &Source) -> Range<usize> {
    let start = part.as_ptr().addr() - source.text.as_ptr().addr();
    start..start + part.len()
}
