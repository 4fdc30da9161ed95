//! The only place that touches serde_yaml, with guards against input that would stall it.

use std::collections::HashSet;
use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::text::pattern;

pub const MAX_BYTES: usize = 64 << 10;
const MAX_DEPTH: usize = 32;
/// Replaces the `*` of an alias during parsing, so that the alias is plain text and is never
/// expanded.
const STAR_PLACEHOLDER: &str = "\u{F8F0}";

/// A YAML value whose scalars stay as they were written: `007` is not 7, nor `1.10` 1.1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    Empty,
    Text {
        text: String,
        /// YAML reads it as a number or a boolean.
        is_typed: bool,
    },
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
}

impl Value {
    pub fn text(text: &str) -> Value {
        Value::Text {
            text: text.into(),
            is_typed: false,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match self {
            Value::Text { text, .. } => Some(text),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        match self {
            Value::Map(pairs) => pairs.iter().rfind(|pair| pair.0 == key).map(|pair| &pair.1),
            _ => None,
        }
    }

    /// Every scalar at any depth, with the nearest key above it.
    pub fn leaves<'a>(&'a self, key: &'a str) -> Vec<(&'a str, &'a str)> {
        match self {
            Value::Empty => Vec::new(),
            Value::Text { text, .. } => vec![(key, text)],
            Value::List(items) => items.iter().flat_map(|item| item.leaves(key)).collect(),
            Value::Map(pairs) => pairs
                .iter()
                .flat_map(|(key, value)| value.leaves(key))
                .collect(),
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Value::Empty => serde_json::Value::Null,
            Value::Text { text, .. } => text.as_str().into(),
            Value::List(items) => items.iter().map(Value::to_json).collect(),
            Value::Map(pairs) => pairs
                .iter()
                .map(|(key, value)| (key, value.to_json()))
                .collect(),
        }
    }

    fn depth(&self) -> usize {
        match self {
            Value::Empty | Value::Text { .. } => 0,
            Value::List(items) => 1 + items.iter().map(Value::depth).max().unwrap_or(0),
            Value::Map(pairs) => 1 + pairs.iter().map(|pair| pair.1.depth()).max().unwrap_or(0),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = match self {
            Value::Empty => Vec::new(),
            Value::Text { text, .. } => return out.write_str(text),
            Value::List(items) => items.iter().map(Value::to_string).collect(),
            Value::Map(pairs) => pairs
                .iter()
                .map(|(key, value)| format!("{key}: {value}"))
                .collect(),
        };
        out.write_str(&parts.join(", "))
    }
}

#[derive(Debug)]
pub enum Refusal {
    Limit(&'static str),
    Syntax { problem: String, offset: usize },
}

const TOO_DEEP: Refusal = Refusal::Limit("it is nested more than 32 deep");

pub fn parse(source: &str) -> Result<Value, Refusal> {
    if source.len() > MAX_BYTES {
        return Err(Refusal::Limit("it is larger than 64 KiB"));
    }
    if bracket_depth(source) > MAX_DEPTH {
        return Err(TOO_DEEP);
    }
    let mut defused = String::new();
    let mut done = 0;
    for star in aliases(source) {
        defused += &source[done..star];
        defused += STAR_PLACEHOLDER;
        done = star + 1;
    }
    defused += &source[done..];

    // The first pass learns the shape; the second asks for each scalar as a string, which is the
    // only way to get it as written.
    let shape: serde_yaml::Value = serde_yaml::from_str(&defused).map_err(syntax)?;
    let value = ValueWithShape(&shape)
        .deserialize(serde_yaml::Deserializer::from_str(&defused))
        .map_err(syntax)?;
    if value.depth() > MAX_DEPTH {
        Err(TOO_DEEP)
    } else {
        Ok(value)
    }
}

fn syntax(error: serde_yaml::Error) -> Refusal {
    // The parser counts lines from the fence, so its positions would mislead.
    let problem = pattern!(r" at (line \d+ column|position) \d+")
        .replace_all(&error.to_string(), "")
        .into_owned();
    Refusal::Syntax {
        problem,
        offset: error.location().map_or(0, |location| location.index()),
    }
}

/// Closing brackets inside quotes could cancel real opening ones, so a long run of unclosed
/// brackets counts as well.
fn bracket_depth(source: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for byte in source.bytes() {
        match byte {
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest.max(source.matches(['[', '{']).count() / 64)
}

/// The offset of each `*` that could refer to an anchor in `source`.
fn aliases(source: &str) -> Vec<usize> {
    let anchors: HashSet<&str> = pattern!(r"&[0-9A-Za-z_-]+")
        .find_iter(source)
        .map(|found| &found.as_str()[1..])
        .collect();
    let stars = pattern!(r"\*[0-9A-Za-z_-]+").find_iter(source);
    stars
        .filter(|star| anchors.contains(&star.as_str()[1..]))
        .map(|star| star.start())
        .collect()
}

pub fn has_alias(source: &str) -> bool {
    !aliases(source).is_empty()
}

/// Reads a value whose shape is already known.
struct ValueWithShape<'a>(&'a serde_yaml::Value);

impl<'de> DeserializeSeed<'de> for ValueWithShape<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        use serde_yaml::Value as Shape;
        match self.0 {
            Shape::Tagged(tagged) => ValueWithShape(&tagged.value).deserialize(from),
            Shape::Sequence(_) => from.deserialize_seq(self),
            Shape::Mapping(_) => from.deserialize_map(self),
            Shape::Null => IgnoredAny::deserialize(from).map(|_| Value::Empty),
            scalar => {
                let text = String::deserialize(from)?.replace(STAR_PLACEHOLDER, "*");
                Ok(Value::Text {
                    text,
                    is_typed: !scalar.is_string(),
                })
            }
        }
    }
}

impl<'de> Visitor<'de> for ValueWithShape<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list or a map")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        for shape in self.0.as_sequence().into_iter().flatten() {
            list.extend(items.next_element_seed(ValueWithShape(shape))?);
        }
        Ok(Value::List(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Value, A::Error> {
        let mut map = Vec::new();
        for (key_shape, value_shape) in self.0.as_mapping().into_iter().flatten() {
            let key = pairs
                .next_key_seed(ValueWithShape(key_shape))?
                .ok_or_else(|| de::Error::custom("a key is missing"))?;
            map.push((
                key.to_string(),
                pairs.next_value_seed(ValueWithShape(value_shape))?,
            ));
        }
        Ok(Value::Map(map))
    }
}

/// Parses a client's settings file as ordinary YAML, with typed scalars and no size limit.
pub fn parse_settings(source: &str) -> Result<serde_json::Value, String> {
    let value: serde_yaml::Value =
        serde_yaml::from_str(source).map_err(|error| error.to_string())?;
    serde_json::to_value(value).map_err(|error| error.to_string())
}
