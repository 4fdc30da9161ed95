//! Recovers the intended value of a YAML entry that does not parse.

use super::line::{indent_of, key_of};
use super::{Value, yaml};

/// What had to be mended to read the value.
pub enum Repair {
    None,
    Colon,
    Other,
}

/// `entry` is the key with all its lines, and `written` is the part after the colon.
pub fn value_of(entry: &str, written: &str) -> (Value, Repair) {
    if let Some(value) = parse_entry(entry) {
        return (value, Repair::None);
    }
    let (first, rest) = written.split_once('\n').unwrap_or((written, ""));
    let first = first.trim();
    let is_nested = first.is_empty() && rest.lines().next().is_some_and(looks_nested);
    if is_nested {
        let spaced = rest.replace('\t', "  ");
        let attempts = [spaced.clone(), spaced.lines().map(quote_value).collect()];
        if let Some(value) = attempts
            .iter()
            .find_map(|lines| parse_entry(&format!("key:\n{lines}")))
        {
            return (value, Repair::Other);
        }
    }
    let is_plain = !is_nested && !first.starts_with(['"', '\'', '|', '>']);
    let without_colons =
        entry[..entry.len() - written.len()].to_owned() + &written.replace(':', "x");
    let repair = if is_plain && parse_entry(&without_colons).is_some() {
        Repair::Colon
    } else {
        Repair::Other
    };
    (Value::text(&as_text(first, rest)), repair)
}

fn parse_entry(entry: &str) -> Option<Value> {
    // The line ending belongs to a block scalar's value.
    let Ok(Value::Map(pairs)) = yaml::parse(&format!("{entry}\n")) else {
        return None;
    };
    let [(key, value)] = <[_; 1]>::try_from(pairs).ok()?;
    // If YAML takes other text for the key, that text would be in neither key nor value.
    let (written, _) = key_of(entry.trim_start().lines().next()?)?;
    (key == written).then_some(value)
}

fn looks_nested(line: &str) -> bool {
    let line = line.trim_start();
    // A capitalised "Note: …" starts a sentence, but "Stop:" alone on its line starts a map.
    let is_key = |(key, value_at): (&str, usize)| {
        !key.starts_with(char::is_uppercase) || value_at == line.len()
    };
    line.starts_with("- ") || key_of(line).is_some_and(is_key)
}

/// A nested `key: value` line with its value quoted, where that value is what YAML trips on.
fn quote_value(line: &str) -> String {
    let key_at = line.len() - line.trim_start_matches([' ', '-']).len();
    match key_of(&line[key_at..]) {
        Some((_, value_at)) if parse_entry(&line[key_at..]).is_none() => {
            let (lead, value) = line.split_at(key_at + value_at);
            format!("{lead}'{}'\n", unquoted(value.trim()).replace('\'', "''"))
        }
        _ => format!("{line}\n"),
    }
}

fn as_text(first: &str, rest: &str) -> String {
    let is_block = first.starts_with(['|', '>']) && first.len() <= 3;
    if is_block && first.starts_with('|') {
        let margin = rest
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(indent_of)
            .min();
        let lines: Vec<&str> = rest
            .lines()
            .map(|line| line.get(margin.unwrap_or(0)..).unwrap_or_default())
            .collect();
        return lines.join("\n");
    }
    let lines = (!is_block)
        .then_some(first)
        .into_iter()
        .chain(rest.lines().map(str::trim));
    let folded = lines
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ");
    unquoted(&folded).into()
}

/// Drops quotes that were meant to wrap the whole value, closed or not.
fn unquoted(text: &str) -> &str {
    for quote in ['"', '\''] {
        let Some(inside) = text.strip_prefix(quote) else {
            continue;
        };
        // In `"a" or "b"` the first inner quote closes a word; in `"say "a" now"` it opens one.
        let first_inner = inside
            .find(quote)
            .map(|at| (&inside[..at], &inside[at + 1..]));
        let quotes_a_word = first_inner.is_some_and(|(before, after)| {
            !before.ends_with(' ') && after.starts_with([' ', ',', ':'])
        });
        if !quotes_a_word {
            return inside.strip_suffix(quote).unwrap_or(inside);
        }
    }
    text
}
