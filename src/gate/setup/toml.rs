//! Edits TOML. Only servers are registered in it, so it has no lists to add to.

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::document::{Format, Step};

pub struct Toml;

impl Format for Toml {
    fn parse(&self, text: &str) -> Result<Value, String> {
        ::toml::from_str(text).map_err(|error| error.message().to_owned())
    }

    fn insert(&self, text: &str, keys: &[&str], value: &Value, _: bool) -> Option<String> {
        let mut document: DocumentMut = text.parse().ok()?;
        let (last, above) = keys.split_last()?;
        let mut holder: &mut dyn TableLike = document.as_table_mut();
        for key in above {
            let mut unwritten = Table::new();
            unwritten.set_implicit(true);
            holder = holder
                .entry(key)
                .or_insert(Item::Table(unwritten))
                .as_table_like_mut()?;
        }
        let entry: DocumentMut = ::toml::to_string(value).ok()?.parse().ok()?;
        let fields = entry.iter().map(|(key, item)| (key, item.clone()));
        holder.insert(last, Item::Table(fields.collect()));
        Some(document.to_string())
    }

    fn remove(&self, text: &str, key_path: &[Step]) -> Option<String> {
        let mut document: DocumentMut = text.parse().ok()?;
        let (Step::Key(last), above) = key_path.split_last()? else {
            return None;
        };
        let mut holder: &mut dyn TableLike = document.as_table_mut();
        for step in above {
            let Step::Key(key) = step else { return None };
            holder = holder.get_mut(key)?.as_table_like_mut()?;
        }
        // The parser files the comments above a table under that table.
        let removed = holder.remove(last)?;
        let above = removed
            .as_table()
            .and_then(|table| table.decor().prefix()?.as_str());
        let comments = above
            .filter(|lines| lines.contains('#'))
            .unwrap_or_default();
        Some(document.to_string() + comments)
    }
}
