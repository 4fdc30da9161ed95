//! What a skill can do, such as the hosts that it contacts. Capabilities do not affect the verdict.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::ptr;

use serde::{Deserialize, Serialize};

use crate::text::{self, pattern, visible};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "Set: Default + Deserialize<'de>"))]
pub struct Capabilities<Set = Entries> {
    pub unasked: Set,
    pub tools: Set,
    pub hosts: Set,
    pub secrets: Set,
    pub programs: Set,
    pub packages: Set,
    pub reads: Set,
    pub writes: Set,
}

/// Capabilities while a scan is still adding to them.
pub(super) type CapabilitySets = Capabilities<BTreeSet<String>>;

/// A sorted set of strings. A `BTreeSet` would take five times the memory in a large catalog.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "BTreeSet<String>")]
pub struct Entries(Box<[String]>);

impl From<BTreeSet<String>> for Entries {
    fn from(set: BTreeSet<String>) -> Entries {
        Entries(set.into_iter().collect())
    }
}

impl Deref for Entries {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}

impl Entries {
    fn add(&mut self, other: &Entries) {
        let both: BTreeSet<String> = self.iter().chain(other.iter()).cloned().collect();
        *self = both.into();
    }

    fn minus(&self, other: &Entries) -> Entries {
        let is_own = |entry: &&String| other.binary_search(entry).is_err();
        Entries(self.iter().filter(is_own).cloned().collect())
    }
}

impl Capabilities {
    /// Each kind that has entries, with its JSON key and its verb, the most important first.
    pub fn kinds(&self) -> impl Iterator<Item = (&'static str, &'static str, &Entries)> {
        let kinds = [
            ("unasked", "runs unasked", &self.unasked),
            ("tools", "is granted", &self.tools),
            ("hosts", "contacts", &self.hosts),
            ("secrets", "reads secret", &self.secrets),
            ("programs", "runs", &self.programs),
            ("packages", "installs", &self.packages),
            ("reads", "reads", &self.reads),
            ("writes", "writes", &self.writes),
        ];
        kinds
            .into_iter()
            .filter(|(.., entries)| !entries.is_empty())
    }

    fn by_verb(&self) -> impl Iterator<Item = (&'static str, &Entries)> {
        self.kinds().map(|(_, verb, entries)| (verb, entries))
    }

    /// One phrase for each kind, naming up to `shown` entries, and half as many paths, which are long.
    pub fn phrases(&self, shown: usize) -> Vec<String> {
        let phrase = |(verb, entries): (&str, &Entries)| {
            let has_paths = ptr::eq(entries, &self.reads) || ptr::eq(entries, &self.writes);
            let shown = if has_paths { shown.div_ceil(2) } else { shown };
            format!("{verb} {}", text::human::some_of(entries.iter(), shown))
        };
        self.by_verb().map(phrase).collect()
    }

    pub fn add(&mut self, other: &Capabilities) {
        self.unasked.add(&other.unasked);
        self.tools.add(&other.tools);
        self.hosts.add(&other.hosts);
        self.secrets.add(&other.secrets);
        self.programs.add(&other.programs);
        self.packages.add(&other.packages);
        self.reads.add(&other.reads);
        self.writes.add(&other.writes);
    }

    /// What this has and `other` lacks.
    pub fn minus(&self, other: &Capabilities) -> Capabilities {
        Capabilities {
            unasked: self.unasked.minus(&other.unasked),
            tools: self.tools.minus(&other.tools),
            hosts: self.hosts.minus(&other.hosts),
            secrets: self.secrets.minus(&other.secrets),
            programs: self.programs.minus(&other.programs),
            packages: self.packages.minus(&other.packages),
            reads: self.reads.minus(&other.reads),
            writes: self.writes.minus(&other.writes),
        }
    }
}

impl CapabilitySets {
    pub(super) fn finish(self) -> Capabilities {
        Capabilities {
            unasked: self.unasked.into(),
            tools: self.tools.into(),
            hosts: self.hosts.into(),
            secrets: self.secrets.into(),
            programs: self.programs.into(),
            packages: self.packages.into(),
            reads: self.reads.into(),
            writes: self.writes.into(),
        }
    }

    /// Notes the hosts and secret variables that a command names.
    pub(super) fn observe_command(&mut self, command: &str) {
        self.hosts.extend(hosts_in(command));
        self.observe_secrets(command, &|_| true);
    }

    /// Notes the hosts, secret variables and files that code names.
    pub(super) fn observe_code(&mut self, code: &str) {
        self.observe_code_where(code, &|_| true);
    }

    /// Like `observe_code`, but only at offsets where `is_executed` holds. One search of a whole
    /// script is far quicker than one search of each statement.
    pub(super) fn observe_code_where(&mut self, code: &str, is_executed: &dyn Fn(usize) -> bool) {
        let counts = |found: &str| is_executed(found.as_ptr().addr() - code.as_ptr().addr());
        // An address in the middle of a string is usually a pointer to documentation.
        for address in pattern!(r#"["'`](?:https?|wss?|ftp)://[^\s"'`]+"#).find_iter(code) {
            if counts(address.as_str()) {
                self.hosts.extend(hosts_in(address.as_str()));
            }
        }
        self.observe_secrets(code, &counts);
        let opened = pattern!(
            r#"(open|Path|expanduser|readFile(?:Sync)?|(?:write|append)File(?:Sync)?)\(\s*["']([~/][^"'\s]+)["']([^\n]{0,30})"#
        );
        for [call, path, rest] in text::groups(opened, code).filter(|[call, _, _]| counts(call)) {
            let is_write = call.starts_with(['w', 'a'])
                || pattern!(r#"^\)*(?:, *["'][wax]|\.write)"#).is_match(rest);
            match is_write {
                true => self.writes.insert(sanitise(path)),
                false => self.reads.insert(sanitise(path)),
            };
        }
    }

    fn observe_secrets(&mut self, text: &str, counts: &dyn Fn(&str) -> bool) {
        let secret =
            pattern!("(?:KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?|_PAT|_PASS)(?:[^A-Z0-9]|$)");
        if !secret.is_match(text) {
            return;
        }
        let read = pattern!(
            r#"(\$\{?|\$env:|environ(?:\.get\(|\[)["']|[gG]etenv\(["']|env(?:\.|\[["']|\.get\(["'])|ENV\[["'])([A-Z][A-Z0-9_]*)"#
        );
        let found =
            text::groups(read, text).filter(|[lead, name]| counts(lead) && secret.is_match(name));
        self.secrets
            .extend(found.map(|[_, name]| format!("${name}")));
    }
}

/// Makes skill text safe to list as a capability: one short line, with secrets masked.
pub(super) fn sanitise(text: &str) -> String {
    let masked = super::mask_secrets(&text::one_line(text::head(text, 1000)));
    text::width::truncate(&visible::line(&masked), 120)
}

/// The host of each address in `text`, leaving out this machine and XML namespaces.
pub(super) fn hosts_in(text: &str) -> impl Iterator<Item = String> {
    let address = pattern!(
        r#"(?i-u:https?|wss?|s?ftp)://(?:[^\s/@"'`]{1,100}@)?([0-9A-Za-z_\x{A1}-\x{58F}-]+(?:\.[0-9A-Za-z\x{A1}-\x{58F}-]+)+)"#
    );
    let is_no_contact = |host: &String| {
        host.starts_with("schemas.")
            || matches!(
                host.as_str(),
                "127.0.0.1" | "0.0.0.0" | "www.w3.org" | "purl.org" | "json-schema.org"
            )
    };
    let hosts = text::groups(address, text).map(|[host]| visible::line(&host.to_lowercase()));
    hosts.filter(move |host| !is_no_contact(host))
}

/// The part of a host that names its owner: `github` in `api.github.com`.
pub(super) fn service_name(host: &str) -> Option<&str> {
    let is_suffix = |label: &&str| {
        matches!(
            *label,
            "com" | "co" | "org" | "net" | "gov" | "go" | "ac" | "or" | "edu" | "example"
        )
    };
    let name = host.rsplit('.').skip(1).find(|label| !is_suffix(label))?;
    let name = ["usercontent", "apis", "api"]
        .iter()
        .fold(name, |name, ending| {
            name.strip_suffix(ending).unwrap_or(name)
        });
    (name.len() >= 3 && name.contains(char::is_alphabetic)).then_some(name)
}
