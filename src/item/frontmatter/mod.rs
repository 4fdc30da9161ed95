//! Parses frontmatter leniently, and records every fault that could make a client misread it.

mod fault;
mod fence;
mod line;
mod recover;
pub mod yaml;

use std::collections::HashSet;
use std::ops::Range;

use crate::text::{lines_with_offsets, look_alike_near, pattern};
pub use fault::Fault;
use line::{indent_of, key_of};
pub use yaml::Value;

const NOT_A_MAP: &str = "it is not a list of `key: value` lines";

#[derive(Debug, Clone)]
pub struct Field {
    pub key: String,
    pub value: Value,
    /// The value as it is written, on one line.
    pub written: String,
    pub range: Range<usize>,
}

#[derive(Debug, Clone, Default)]
pub struct Frontmatter {
    pub fields: Vec<Field>,
    /// Each with the offset that it points at.
    pub faults: Vec<(Fault, usize)>,
    /// From the opening fence through the closing one; empty when there is no frontmatter.
    pub extent: Range<usize>,
    /// Text that is in no field's value, such as comments.
    pub remarks: Vec<Range<usize>>,
}

/// `text` as a YAML value on one line, in quotes only if it needs them.
pub fn scalar(text: &str) -> String {
    match yaml::parse(&format!("key: {text}")) {
        Ok(Value::Map(fields)) if fields == [("key".to_owned(), Value::text(text))] => text.into(),
        _ => serde_json::Value::from(text).to_string(),
    }
}

impl Frontmatter {
    pub fn parse(text: &str) -> Frontmatter {
        let Some(fenced) = fence::locate(text) else {
            return Frontmatter {
                faults: vec![(Fault::Missing, 0)],
                ..Frontmatter::default()
            };
        };
        let mut frontmatter = Frontmatter {
            faults: fenced.faults,
            extent: fenced.extent,
            ..Frontmatter::default()
        };
        frontmatter.read_fields(text, fenced.content);
        frontmatter
    }

    /// The last field of that name, as clients that allow repeats use. Failing that, one
    /// that differs only by case.
    pub fn field(&self, key: &str) -> Option<&Field> {
        let exact = self.fields.iter().rfind(|field| field.key == key);
        exact.or_else(|| {
            self.fields
                .iter()
                .rfind(|field| field.key.eq_ignore_ascii_case(key))
        })
    }

    /// A field as text, even where YAML took it for something else.
    pub fn text(&self, key: &str) -> Option<&str> {
        let field = self.field(key)?;
        match &field.value {
            Value::Empty => None,
            Value::Text { text, .. } => Some(text.trim()),
            Value::List(_) | Value::Map(_) => Some(&field.written),
        }
    }

    fn read_fields(&mut self, text: &str, content: Range<usize>) {
        let source = &text[content.clone()];
        let entries = split_entries(text, content.clone());
        if yaml::has_alias(source) {
            self.faults.push((Fault::Alias, content.start));
        }
        let (fault, offset) = match yaml::parse(source) {
            Ok(Value::Map(pairs)) => {
                self.take_valid(text, &content, pairs, &entries);
                (None, 0)
            }
            Ok(Value::Empty) => (None, 0),
            Ok(_) => (Some(Fault::Invalid(NOT_A_MAP.into())), 0),
            Err(yaml::Refusal::Limit(limit)) => (Some(Fault::Limit(limit)), 0),
            Err(yaml::Refusal::Syntax { problem, offset }) => {
                let cause = look_alike_near(source, offset).unwrap_or_default();
                (Some(Fault::Invalid(format!("{cause}{problem}"))), offset)
            }
        };
        if let Some(fault) = fault {
            self.recover(text, &entries, fault, content.start + offset);
        }
        self.restore_text_after_hash();
        self.remarks = remarks(text, content, &self.fields);
    }

    fn take_valid(
        &mut self,
        text: &str,
        content: &Range<usize>,
        pairs: Vec<(String, Value)>,
        entries: &[Entry],
    ) {
        for (key, value) in pairs {
            // A flow mapping or a complex key has no line of its own.
            let entry = entries.iter().find(|entry| entry.key == key);
            let written = entry.map_or_else(|| value.to_string(), |entry| entry.written(text));
            let range = entry.map_or(content.clone(), |entry| entry.range.clone());
            self.fields.push(Field {
                key,
                value,
                written,
                range,
            });
        }
    }

    /// Parses each entry by itself, so that one invalid entry does not lose the others.
    fn recover(&mut self, text: &str, entries: &[Entry], fault: Fault, offset: usize) {
        let mut specific = Vec::new();
        let mut is_explained = matches!(fault, Fault::Invalid(_));
        let mut keys = HashSet::new();
        for entry in entries {
            if !keys.insert(&entry.key) {
                specific.push((Fault::Duplicate(entry.key.clone()), entry.range.start));
            }
            let (value, repair) =
                recover::value_of(&text[entry.range.clone()], &text[entry.value.clone()]);
            match repair {
                recover::Repair::None => {}
                recover::Repair::Colon => {
                    specific.push((Fault::UnquotedColon(entry.key.clone()), entry.range.start))
                }
                recover::Repair::Other => is_explained = false,
            }
            let (key, range) = (entry.key.clone(), entry.range.clone());
            self.fields.push(Field {
                key,
                value,
                written: entry.written(text),
                range,
            });
        }
        if !is_explained || specific.is_empty() {
            self.faults.push((fault, offset));
        }
        self.faults.extend(specific);
    }

    fn restore_text_after_hash(&mut self) {
        let fields = self.fields.iter_mut();
        for field in fields.filter(|field| field.key == "description") {
            let written = &field.written;
            let is_plain = !written.starts_with(['"', '\'', '|', '>', '[', '{', '&', '!']);
            let parsed = field.value.as_text().unwrap_or_default();
            let lost = written.strip_prefix(parsed).unwrap_or("").trim_start();
            // After a full stop, `# ` is an intended comment and not lost text.
            let is_meant = lost.starts_with("# ") && parsed.ends_with('.');
            if is_plain && lost.starts_with('#') && !is_meant {
                field.value = Value::text(&field.written);
                self.faults.push((Fault::CutAtHash, field.range.start));
            }
        }
    }
}

/// A top-level key with the lines that belong to it.
struct Entry {
    key: String,
    range: Range<usize>,
    value: Range<usize>,
}

impl Entry {
    fn written(&self, text: &str) -> String {
        let lines: Vec<&str> = text[self.value.clone()]
            .lines()
            .map(str::trim)
            .filter(|l| !l.is_empty())
            .collect();
        lines.join(" ")
    }
}

fn split_entries(text: &str, content: Range<usize>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut margin = usize::MAX;
    for (offset, line) in lines_with_offsets(&text[content.clone()]) {
        let (start, indent) = (content.start + offset, indent_of(line));
        let end = start + line.len();
        if line.trim().is_empty() || (indent <= margin && line[indent..].starts_with('#')) {
            continue;
        }
        match (
            key_of(&line[indent..]).filter(|_| indent <= margin),
            entries.last_mut(),
        ) {
            (Some((key, value_at)), _) => {
                margin = indent;
                entries.push(Entry {
                    key: key.into(),
                    range: start..end,
                    value: start + indent + value_at..end,
                });
            }
            (None, Some(entry)) => (entry.range.end, entry.value.end) = (end, end),
            (None, None) => {}
        }
    }
    entries
}

/// Comments, tags, anchors and stray lines, which no field's value shows.
fn remarks(text: &str, content: Range<usize>, fields: &[Field]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let show = |field: &Field| format!("{}: {}", field.key, field.value);
    let shown: Vec<String> = fields.iter().map(show).collect();
    for (offset, line) in lines_with_offsets(&text[content.clone()]) {
        let start = content.start + offset;
        let owner = fields
            .partition_point(|field| field.range.start <= start)
            .checked_sub(1);
        let owner = owner.filter(|index| fields[*index].range.contains(&start));
        let unseen_from = match owner {
            None => Some(indent_of(line)).filter(|_| !line.trim().is_empty()),
            // A field this large was not parsed, so its value has all of its text.
            Some(index) if fields[index].range.len() > yaml::MAX_BYTES => None,
            Some(index) => first_outside_value(line, &shown[index]),
        };
        found.extend(unseen_from.map(|from| start + from..start + line.len()));
    }
    found
}

/// The offset in `line` of the first comment, tag or anchor that is not part of the value `shown`.
fn first_outside_value(line: &str, shown: &str) -> Option<usize> {
    let signs = line.match_indices(['#', '!', '&']).map(|(at, _)| at);
    let mut starts = signs.filter(|at| !line[..*at].ends_with(char::is_alphanumeric));
    // Stops at quotes and escapes, which differ between the source and the parsed value.
    let as_read = pattern!(r#"^#[^"'\\#]*|^[!&][^\s"'\\,\[\]{}]*"#);
    starts.find(|at| {
        let words = as_read.find(&line[*at..]);
        words.is_some_and(|words| !shown.contains(words.as_str().trim_end()))
    })
}

#[cfg(test)]
mod tests;
