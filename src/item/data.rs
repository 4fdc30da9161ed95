//! Parses JSON, TOML and YAML into one kind of value.

use serde_json::Value;

use super::content;
use super::frontmatter::yaml;
use crate::text;

/// The path's extension gives the format. JSON may have comments.
pub fn parse(path: &str, text: &str) -> Result<Value, String> {
    let at = |offset, problem: &str| text::syntax_error(text, offset, problem);
    match content::extension(path).as_str() {
        "toml" => toml::from_str(text)
            .map_err(|error| at(error.span().map_or(0, |span| span.start), error.message())),
        "yaml" | "yml" => match yaml::parse(text) {
            Ok(value) => Ok(value.to_json()),
            Err(yaml::Refusal::Limit(limit)) => Err(limit.into()),
            Err(yaml::Refusal::Syntax { problem, offset }) => Err(at(offset, &problem)),
        },
        _ => serde_json::from_str(text).or_else(|_| {
            jsonc_parser::parse_to_serde_value(text, &Default::default())
                .map_err(|error| at(error.range().start, &error.kind().to_string()))
        }),
    }
}

/// The items of an array. Any other value has none.
pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The members of an object. Any other value has none.
pub fn members(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let members = value.as_object().into_iter().flatten();
    members.map(|(name, member)| (name.as_str(), member))
}

/// YAML's scalars are parsed as text, so that counts too.
pub fn is_false(value: &Value) -> bool {
    *value == false
        || value
            .as_str()
            .is_some_and(|text| text.eq_ignore_ascii_case("false"))
}

/// The strings of a list, or a lone string.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    items(value).chain([value]).filter_map(Value::as_str)
}
