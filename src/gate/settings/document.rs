//! A settings file under edit. Each edit is made on the text, so that comments and layout stay, and
//! is then checked by reading the text back.

use std::path::Path;

use serde_json::{Value, json};

use super::format::{Format, Step, value_at, value_at_mut};
use super::{json, toml, yaml};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

pub fn is_json(path: &Path) -> bool {
    path.extension()
        .is_some_and(|ending| ending == "json" || ending == "jsonc")
}

pub struct Document {
    format: &'static dyn Format,
    has_bom: bool,
    text: String,
    value: Value,
}

impl Document {
    pub fn parse(path: &Path, whole: String) -> Result<Document, String> {
        let format: &dyn Format = match path.extension() {
            _ if is_json(path) => &json::Json,
            Some(ending) if ending == "toml" => &toml::Toml,
            _ => &yaml::Yaml,
        };
        let text = whole.trim_start_matches(BYTE_ORDER_MARK);
        let value = match format.parse(text) {
            Ok(Value::Null) => json!({}),
            Ok(settings @ Value::Object(_)) => settings,
            Ok(_) => return Err("it does not hold settings; mend it first".into()),
            Err(problem) => return Err(format!("it cannot be parsed; mend it first: {problem}")),
        };
        Ok(Document {
            format,
            has_bom: text.len() < whole.len(),
            text: text.into(),
            value,
        })
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn into_text(self) -> String {
        [if self.has_bom { BYTE_ORDER_MARK } else { "" }, &self.text].concat()
    }

    /// Whether the text is `blank` apart from white space and braces, without even a comment.
    pub fn is_blank(&self, blank: &str) -> bool {
        let is_filler = |letter: char| letter.is_whitespace() || "{}".contains(letter);
        let bare = |text: &str| text.replace(is_filler, "");
        bare(&self.text) == bare(blank)
    }

    pub fn insert(&mut self, keys: &[&str], value: &Value, to_list: bool) -> Result<(), String> {
        let mut expected = self.value.clone();
        let mut slot = &mut expected;
        for key in keys {
            if !slot.is_object() && !slot.is_null() {
                let key = keys[0];
                return Err(format!(
                    "`{key}` is not what the client expects; mend it first"
                ));
            }
            slot = &mut slot[key];
        }
        let name = keys.join(".");
        match slot {
            Value::Array(items) if to_list => items.push(value.clone()),
            Value::Null if to_list => *slot = json!([value]),
            _ if to_list => return Err(format!("`{name}` is not a list; mend it first")),
            _ => *slot = value.clone(),
        }
        let edited = self.format.insert(&self.text, keys, value, to_list);
        let verb = if to_list { "add to" } else { "set" };
        let problem = format!("its layout is beyond skillvet; {verb} `{name}` by hand: {value}");
        self.commit_if_equal(edited, expected).ok_or(problem)
    }

    /// Also removes the parents that this leaves empty, unless a comment would go with them.
    pub fn remove(&mut self, key_path: &[Step]) -> Result<(), String> {
        let is_empty = |value: &Value| match value {
            // A group of hooks that has lost its list.
            Value::Object(group) => group.keys().all(|key| key == "matcher"),
            other => other.is_null() || *other == json!([]),
        };
        self.remove_one(key_path)
            .ok_or("its layout is beyond skillvet; take skillvet's entry out by hand")?;
        for length in (1..key_path.len()).rev() {
            let parent = &key_path[..length];
            if !value_at(&self.value, parent).is_none_or(is_empty)
                || self.remove_one(parent).is_none()
            {
                break;
            }
        }
        Ok(())
    }

    pub fn replace(&mut self, key_path: &[Step], value: &Value) -> Option<()> {
        let mut expected = self.value.clone();
        *value_at_mut(&mut expected, key_path)? = value.clone();
        self.commit_if_equal(self.format.replace(&self.text, key_path, value), expected)
    }

    fn remove_one(&mut self, key_path: &[Step]) -> Option<()> {
        let mut expected = self.value.clone();
        let (last, above) = key_path.split_last()?;
        let parent = value_at_mut(&mut expected, above)?;
        match (last, parent) {
            (Step::Key(key), Value::Object(fields)) => _ = fields.shift_remove(*key)?,
            (Step::Index(index), Value::Array(items)) => _ = items.remove(*index),
            _ => return None,
        }
        self.commit_if_equal(self.format.remove(&self.text, key_path), expected)
    }

    /// Takes the edited text only if it parses to `expected`.
    fn commit_if_equal(&mut self, edited: Option<String>, expected: Value) -> Option<()> {
        let mut text = edited?;
        if self.text.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        let value = self.format.parse(&text).ok()?;
        (without_empty(&value) == without_empty(&expected)).then(|| {
            (self.text, self.value) = (text, if value.is_null() { json!({}) } else { value });
        })
    }
}

/// Formats differ in whether an emptied table is still there, or has become a null.
fn without_empty(value: &Value) -> Value {
    match value {
        Value::Object(fields) => {
            let each = fields
                .iter()
                .map(|(key, field)| (key, without_empty(field)));
            let kept: Value = each.filter(|(_, field)| !field.is_null()).collect();
            if kept == json!({}) { Value::Null } else { kept }
        }
        Value::Array(items) if items.is_empty() => Value::Null,
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEYS: [&str; 2] = ["hooks", "before"];

    #[test]
    fn adding_and_removing_gives_the_text_back() {
        let with_lists = [
            ("a.json", "{\n  // mine\n  \"a\": [1,2] /* too */\n}\n"),
            (
                "a.json",
                "\u{FEFF}{\r\n\t\"hooks\": {\r\n\t\t\"before\": [\r\n\t\t\t\"x\"\r\n\t\t]\r\n\t}\r\n}",
            ),
            ("a.yaml", "# mine\nmodel: x\n"),
            (
                "a.yaml",
                "hooks:   # mine\n    after: [x]\n\n# next\nb: 1\n",
            ),
            (
                "a.yaml",
                "hooks:\n  before:\n  - command: x\n    timeout: 3\n  after: []\n",
            ),
        ];
        let with_tables = [
            (
                "a.toml",
                "# mine\nmodel = 'x' # too\n\n[hooks.other]\na = 1\n",
            ),
            ("a.toml", "a = 1\r\n"),
            ("a.yaml", "hooks:\r\n  other:\r\n    command: x\r\n"),
        ];
        for (name, text) in [&with_lists[..], &with_tables].concat() {
            let to_list = with_lists.contains(&(name, text));
            let mut document = Document::parse(Path::new(name), text.into()).unwrap();
            let value = json!({ "command": "a \"b\"", "args": ["c"] });
            document.insert(&KEYS, &value, to_list).unwrap();
            let mut key_path = KEYS.map(Step::Key).to_vec();
            let list = value_at(document.value(), &key_path).and_then(Value::as_array);
            key_path.extend(list.map(|items| Step::Index(items.len() - 1)));
            assert_eq!(value_at(document.value(), &key_path), Some(&value));
            document.remove(&key_path).unwrap();
            assert_eq!(document.into_text(), text);
        }
    }

    #[test]
    fn yaml_that_spells_out_an_empty_table_takes_an_entry() {
        let mut document =
            Document::parse(Path::new("a.yaml"), "hooks: {} # none\na: 1".into()).unwrap();
        document
            .insert(&KEYS, &json!({ "command": "x" }), true)
            .unwrap();
        assert_eq!(
            document.into_text(),
            "hooks: # none\n  before:\n    - {\"command\":\"x\"}\na: 1\n"
        );
    }

    #[test]
    fn a_layout_that_cannot_be_kept_is_refused() {
        for (name, text) in [
            ("a.yaml", "hooks: {before: [a]}\n"),
            ("a.json", "{\"hooks\": 3}"),
        ] {
            let mut document = Document::parse(Path::new(name), text.into()).unwrap();
            assert!(document.insert(&KEYS, &json!({}), true).is_err());
            assert_eq!(document.into_text(), text);
        }
    }
}
