//! The automatic repairs behind `skillvet fix`. Each changes only the faulty bytes.

use std::ops::Range;

use super::frontmatter::{self, Fault, Field, Frontmatter, Value};
use super::{MAIN_FILE, MAX_NAME, Skill, quirks, references};
use crate::snapshot::{Entry, File, Snapshot};
use crate::text::pattern;

/// The repaired skill, and what was done to it.
pub fn repair(snapshot: &Snapshot, folder_name: &str) -> (Snapshot, Vec<String>) {
    let skill = Skill::parse(snapshot);
    let mut entries = snapshot.entries().clone();
    let mut done = Vec::new();
    let main = snapshot.file(&skill.main_file);
    if let Some((file, text)) =
        main.and_then(|file| Some((file, str::from_utf8(file.scannable()?).ok()?)))
    {
        let repaired = repair_text(text, folder_name, &mut done);
        let entry = entries.entry(skill.main_file.clone()).or_default();
        entry.file = Some(File::new(repaired.into_bytes(), file.executable));
    }
    if let Some(entry) = entries.remove(&skill.main_file) {
        done.extend(
            (skill.main_file != MAIN_FILE)
                .then(|| format!("Renames {} to {MAIN_FILE}.", skill.main_file)),
        );
        entries.insert(MAIN_FILE.into(), entry);
    }
    for (path, _) in references::scripts_missing_execute_bit(snapshot, &skill.text) {
        if let Some(Entry {
            file: Some(file), ..
        }) = entries.get_mut(path)
        {
            file.executable = true;
            done.push(format!("Makes {path} executable."));
        }
    }
    (Snapshot::new(entries), done)
}

fn repair_text(whole: &str, folder_name: &str, done: &mut Vec<String>) -> String {
    let mut text = whole.trim_start_matches('\u{FEFF}').to_owned();
    done.extend((text.len() < whole.len()).then(|| "Takes the byte-order mark off.".into()));

    let parsed = Frontmatter::parse(&text);
    let mut edits: Vec<(Range<usize>, String, String)> = Vec::new();
    for field in &parsed.fields {
        let Some(value) = value_range(&text, field) else {
            continue;
        };
        let is_mistaken = |(fault, at): &(Fault, usize)| {
            *at == field.range.start && matches!(fault, Fault::UnquotedColon(_) | Fault::CutAtHash)
        };
        let quote = |range: Range<usize>, key: &str| {
            let escaped = text[range.clone()]
                .replace('\\', "\\\\")
                .replace('"', "\\\"");
            (range, format!("\"{escaped}\""), format!("Quotes `{key}`."))
        };
        match (field.key.as_str(), &field.value) {
            (
                "name",
                Value::Text {
                    text: name,
                    is_typed,
                },
            ) => {
                let is_usable = quirks::is_plain_name(folder_name) && folder_name.len() <= MAX_NAME;
                let written = text[value.clone()]
                    .find(name.as_str())
                    .filter(|_| !name.is_empty());
                let Some(range) = written.map(|at| value.start + at..value.start + at + name.len())
                else {
                    continue;
                };
                if name != folder_name && is_usable {
                    let is_quoted = range.start > value.start;
                    let new = if is_quoted {
                        folder_name.into()
                    } else {
                        frontmatter::scalar(folder_name)
                    };
                    edits.push((
                        range,
                        new,
                        format!("Changes `name` to {folder_name}, as the folder is named."),
                    ));
                } else if *is_typed {
                    edits.push(quote(range, "name"));
                }
            }
            (key, Value::Text { .. }) if parsed.faults.iter().any(is_mistaken) => {
                edits.push(quote(value, key))
            }
            ("metadata", Value::Map(pairs)) => {
                let typed = typed_values(&text, value, pairs);
                edits.extend(typed.map(|(key, range)| quote(range, &format!("metadata.{key}"))));
            }
            _ => {}
        }
    }
    done.extend(edits.iter().map(|edit| edit.2.clone()));
    for (range, new, _) in edits.into_iter().rev() {
        text.replace_range(range, &new);
    }
    text
}

/// A field's value as it is written, if the field has lines of its own.
fn value_range(text: &str, field: &Field) -> Option<Range<usize>> {
    let written = &text[field.range.clone()];
    let after_key = written
        .trim_start()
        .strip_prefix(&field.key)?
        .strip_prefix(':')?;
    let start = field.range.end - after_key.trim_start().len();
    after_key
        .starts_with(char::is_whitespace)
        .then(|| start..start + after_key.trim().len())
}

/// The values in a block of `key: value` lines that YAML reads as numbers or booleans.
fn typed_values<'t>(
    text: &'t str,
    block: Range<usize>,
    pairs: &'t [(String, Value)],
) -> impl Iterator<Item = (&'t str, Range<usize>)> {
    let lines = pattern!(r"(?m)^[ \t]*([^\s:]+):[ \t]+(\S+)").captures_iter(&text[block.clone()]);
    lines.filter_map(move |line| {
        let (key, value) = (line.get(1)?.as_str(), line.get(2)?);
        let is_this = |(name, known): &(String, Value)| {
            name == key
                && matches!(known, Value::Text { text, is_typed: true } if text == value.as_str())
        };
        pairs
            .iter()
            .any(is_this)
            .then(|| (key, block.start + value.start()..block.start + value.end()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repaired(text: &str) -> String {
        repair_text(text, "tally", &mut Vec::new())
    }

    #[test]
    fn only_the_bytes_at_fault_change() {
        let cases = [
            (
                "description: Use when: a \"b\" C:\\d",
                r#"description: "Use when: a \"b\" C:\\d""#,
            ),
            (
                "description: One:  two\n  three",
                "description: \"One:  two\n  three\"",
            ),
            (
                "description: Posts to #general",
                "description: \"Posts to #general\"",
            ),
            ("name:   'Other'  # mine", "name:   'tally'  # mine"),
            (
                "metadata:\n    version: 1.10 # mine\n    a: b",
                "metadata:\n    version: \"1.10\" # mine\n    a: b",
            ),
            (
                "name: tally\ndescription: 'Fine: yes'",
                "name: tally\ndescription: 'Fine: yes'",
            ),
        ];
        for (before, after) in cases {
            for ending in ["\n", "\r\n"] {
                let file =
                    |fields| format!("---\n# note\n{fields}\n---\nBody:  x").replace('\n', ending);
                assert_eq!(repaired(&format!("\u{FEFF}{}", file(before))), file(after));
            }
        }
    }

    proptest::proptest! {
        #[test]
        fn a_repair_keeps_the_description(value in r#"a(: | #|"|'|\\|é|b| |\n  ){0,8}c"#) {
            let before = format!("---\ndescription: {value}\n---\n");
            let read = |text: &str| {
                Frontmatter::parse(text).text("description").map(crate::text::one_line)
            };
            let after = repaired(&before);
            proptest::prop_assert_eq!(read(&after), read(&before));
            proptest::prop_assert_eq!(repaired(&after), after);
        }
    }
}
