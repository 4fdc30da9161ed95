//! The hosts in a text, and who owns them.

use crate::text::{self, pattern, visible};

/// The host of each address in `text`, leaving out this machine and XML namespaces.
pub fn hosts_in(text: &str) -> impl Iterator<Item = String> {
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
pub fn service_name(host: &str) -> Option<&str> {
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
