//! Edits JSON, with or without comments.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstRootNode};
use serde_json::Value;

use super::format::{Format, Step};

pub struct Json;

fn tree(text: &str) -> Result<CstRootNode, String> {
    // Syntax that no client accepts must be an error here too.
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    CstRootNode::parse(text, &options).map_err(|error| error.to_string())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(truth) => CstInputValue::Bool(*truth),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            let each = fields
                .iter()
                .map(|(key, field)| (key.clone(), input(field)));
            CstInputValue::Object(each.collect())
        }
    }
}

fn node_at(root: &CstRootNode, key_path: &[Step]) -> Option<CstNode> {
    key_path
        .iter()
        .try_fold(root.value()?, |node, step| match step {
            Step::Key(key) => node.as_object()?.get(key)?.value(),
            Step::Index(index) => node.as_array()?.elements().get(*index).cloned(),
        })
}

fn has_comment(node: &CstNode) -> bool {
    node.is_comment() || node.children().iter().any(has_comment)
}

impl Format for Json {
    fn parse(&self, text: &str) -> Result<Value, String> {
        Ok(tree(text)?.to_serde_value().unwrap_or_default())
    }

    fn insert(&self, text: &str, keys: &[&str], value: &Value, to_list: bool) -> Option<String> {
        let root = tree(if text.trim().is_empty() { "{}\n" } else { text }).ok()?;
        let (last, above) = keys.split_last()?;
        let top = root.object_value_or_set();
        let parent = above
            .iter()
            .fold(top, |object, key| object.object_value_or_set(key));
        match to_list {
            true => _ = parent.array_value_or_set(last).append(input(value)),
            false => _ = parent.append(last, input(value)),
        }
        Some(root.to_string())
    }

    fn replace(&self, text: &str, key_path: &[Step], value: &Value) -> Option<String> {
        let root = tree(text).ok()?;
        node_at(&root, key_path)?
            .as_object()?
            .replace_with(input(value))?;
        Some(root.to_string())
    }

    fn remove(&self, text: &str, key_path: &[Step]) -> Option<String> {
        let root = tree(text).ok()?;
        let node = node_at(&root, key_path)?;
        let is_empty = node.children_exclude_trivia_and_tokens().is_empty();
        match node.parent()?.as_object_prop() {
            _ if is_empty && has_comment(&node) => return None,
            Some(property) => property.remove(),
            None => node.remove(),
        }
        Some(root.to_string())
    }
}
