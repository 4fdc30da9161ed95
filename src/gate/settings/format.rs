//! What each settings format must provide, and paths to a value in a settings file.

use serde_json::Value;

/// One step of a key path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Key(&'static str),
    Index(usize),
}

pub trait Format {
    fn parse(&self, text: &str) -> Result<Value, String>;
    /// Sets the value at `keys`, or with `to_list`, adds it to the list there.
    fn insert(&self, text: &str, keys: &[&str], value: &Value, to_list: bool) -> Option<String>;
    fn remove(&self, text: &str, key_path: &[Step]) -> Option<String>;
    /// Only for a format in which an item's position can matter.
    fn replace(&self, _text: &str, _key_path: &[Step], _value: &Value) -> Option<String> {
        None
    }
}

pub fn value_at<'v>(value: &'v Value, key_path: &[Step]) -> Option<&'v Value> {
    key_path.iter().try_fold(value, |value, step| match step {
        Step::Key(key) => value.get(key),
        Step::Index(index) => value.get(index),
    })
}

pub fn value_at_mut<'v>(value: &'v mut Value, key_path: &[Step]) -> Option<&'v mut Value> {
    key_path.iter().try_fold(value, |value, step| match step {
        Step::Key(key) => value.get_mut(key),
        Step::Index(index) => value.get_mut(index),
    })
}
