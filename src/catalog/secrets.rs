//! Replaces the secrets in a config with keyed hashes, so that a change shows and no value is stored.

use std::cell::LazyCell;
use std::ops::Range;

use serde_json::Value;

use crate::scan::real_keys;
use crate::snapshot::{Entry, File, Hash, Snapshot};
use crate::store::Store;
use crate::text::pattern;

const ENV_FILE: &str = ".env";
/// The maps in which a secret's name says what it is.
const SETTING_MAPS: [&str; 4] = ["env", "environment", "headers", "http_headers"];

pub fn hide(document: &mut Value, store: &Store) {
    hide_in(document, "", "", &stand_ins(store));
}

/// A client may keep the user's keys for a plugin in its `.env`, as Gemini CLI does.
pub fn hide_in_env_file(snapshot: Snapshot, store: &Store) -> Snapshot {
    let Some(text) = snapshot.file(ENV_FILE).and_then(File::text) else {
        return snapshot;
    };
    let stand_in = stand_ins(store);
    let hide = |line: &regex::Captures| {
        let value = with_secrets_hidden(&line[2], "env", line[1].trim(), &stand_in);
        format!("{}={value}", &line[1])
    };
    let hidden = pattern!(r"(?m)^([^=\n]*)=(.*)").replace_all(&text, hide);
    snapshot.with(ENV_FILE, Entry::file(File::new(hidden.as_bytes(), false)))
}

fn stand_ins(store: &Store) -> impl Fn(&str) -> String {
    let key = LazyCell::new(|| store.secret_key());
    move |secret| match &*key {
        Some(key) => format!("<hidden {}>", Hash::of_parts(&[key, secret]).short(16)),
        // A hash without a key could be guessed from, and nothing can be approved without a store.
        None => "<hidden>".into(),
    }
}

/// The snapshot without the hashes, which mean nothing on another machine.
pub fn names_only(snapshot: &Snapshot) -> Snapshot {
    snapshot
        .files()
        .fold(snapshot.clone(), |result, (path, file)| {
            let text = file.text().unwrap_or_default();
            let text = pattern!("<hidden [0-9a-f]{16}>").replace_all(&text, "<hidden>");
            result.with(path, Entry::file(File::new(text.as_bytes(), false)))
        })
}

pub fn has_any(snapshot: &Snapshot) -> bool {
    let mut texts = snapshot.files().filter_map(|(_, file)| file.text());
    texts.any(|text| text.contains("<hidden"))
}

/// `name` is the value's key, or the option before it, and `map` is the key above that.
fn hide_in(value: &mut Value, map: &str, name: &str, stand_in: &impl Fn(&str) -> String) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                hide_in(member, name, key, stand_in);
            }
        }
        Value::Array(items) => {
            let mut option = String::new();
            for item in items {
                let next = item
                    .as_str()
                    .filter(|word| word.starts_with('-'))
                    .map(String::from);
                hide_in(item, "", &option, stand_in);
                option = next.unwrap_or_default();
            }
        }
        Value::String(text) => *text = with_secrets_hidden(text, map, name, stand_in),
        _ => {}
    }
}

fn with_secrets_hidden(
    text: &str,
    map: &str,
    name: &str,
    stand_in: &impl Fn(&str) -> String,
) -> String {
    let mut hidden = text.to_owned();
    for range in secrets_in(text, map, name).into_iter().rev() {
        hidden.replace_range(range.clone(), &stand_in(&text[range]));
    }
    hidden
}

fn looks_random(word: &str) -> bool {
    pattern!("^[0-9A-Za-z_+=.-]{20,}$").is_match(word)
        && pattern!("[0-9][A-Za-z]+[0-9]").is_match(word)
}

/// In order, and without overlaps.
fn secrets_in(text: &str, map: &str, name: &str) -> Vec<Range<usize>> {
    let is_named = pattern!(
        "(?i-u)(?:key|token|secret|password|passphrase|passwd|pass|pwd|pat|auth|authorization|credentials?|cookie)$"
    );
    let is_reference = |value: &str| {
        pattern!(r"^(?:\$[A-Za-z_][0-9A-Za-z_]*|\$?\{[^ (]*\}|%[A-Z_]+%)$").is_match(value)
    };
    let scheme = pattern!("^(?i-u:bearer|basic|token) ")
        .find(text)
        .map_or(0, |found| found.end());
    let is_secret = is_named.is_match(name) || (SETTING_MAPS.contains(&map) && looks_random(text));
    if is_secret && text.len() > scheme && !is_reference(&text[scheme..]) && !text.starts_with("--")
    {
        return Vec::from_iter(Some(scheme..text.len()));
    }
    let inside = pattern!(
        r#"(?i-u:(?:key|token|secret|password|passwd|pwd)(?:=["']?|": ?")|--[a-z-]*(?:key|token|secret|password) ["']?|(?:bearer|api-key:) )([0-9A-Za-z_+=./~-]{6,})|://[^\s/:@]*:([^\s/@$]+)@"#
    );
    let labelled = inside
        .captures_iter(text)
        .filter_map(|found| found.get(1).or(found.get(2)));
    // A webhook's address is its secret.
    let paths = pattern!(r"://[^\s/]+/\S+").find_iter(text);
    let segments = paths.flat_map(|address| {
        let segments = pattern!("/([0-9A-Za-z_=-]+)").captures_iter(&text[..address.end()]);
        let segments = segments.filter_map(|found| found.get(1));
        segments.filter(move |one| one.start() > address.start() + 3 && looks_random(one.as_str()))
    });
    let mut ranges: Vec<Range<usize>> = labelled
        .chain(segments)
        .chain(real_keys(text))
        .map(|found| found.range())
        .collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    ranges
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn hidden(mut server: Value) -> Value {
        hide_in(&mut server, "", "", &|_| "#".into());
        server
    }

    #[test]
    fn a_secret_goes_wherever_it_is_written() {
        let server = json!({
            "args": ["--api-key", "plum tree", "--token=abcdef12", "-e", "DB_PASSWORD=abcdef12"],
            "url": "https://me:quince@maps.example/mcp?key=abcdef12&region=eu",
            "headers": { "Authorization": "Bearer quince" },
            "env": { "MAPS_TOKEN": "quince", "MAPS": "a1b2c3d4e5f6a1b2c3d4e5f6" },
        });
        let expected = json!({
            "args": ["--api-key", "#", "--token=#", "-e", "DB_PASSWORD=#"],
            "url": "https://me:#@maps.example/mcp?key=#&region=eu",
            "headers": { "Authorization": "Bearer #" },
            "env": { "MAPS_TOKEN": "#", "MAPS": "#" },
        });
        assert_eq!(hidden(server), expected);
    }

    #[test]
    fn what_runs_and_what_it_refers_to_stay_visible() {
        let server = json!({
            "command": "npx",
            "args": ["--no-auth", "--port", "80", "maps-server@1.2.3"],
            "headers": { "Authorization": "Bearer ${MAPS_TOKEN}" },
            "env": { "MAPS_KEY": "${MAPS_KEY}", "AUTH_URL": "https://maps.example", "NODE_OPTIONS": "-r a" },
        });
        assert_eq!(hidden(server.clone()), server);
    }
}
