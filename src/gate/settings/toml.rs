//! Edits TOML. Only servers are registered in it, so it has no lists to add to.

use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::format::{Format, Step};

pub struct Toml;

impl Format for Toml {
    fn parse(&self, text: &str) -> Result<Value, String> {
        ::toml::from_str(text).map_err(|error| error.message().to_owned())
    }

    fn insert(&self, text: &str, keys: &[&str], value: &Value, _: bool) -> Option<String> {
        let mut document: DocumentMut = text.parse().ok()?;
        let (last, above) = keys.split_last()?;
        let mut parent: &mut dyn TableLike = document.as_table_mut();
        for key in above {
            let mut implicit = Table::new();
            implicit.set_implicit(true);
            parent = parent
                .entry(key)
                .or_insert(Item::Table(implicit))
                .as_table_like_mut()?;
        }
        let entry: DocumentMut = ::toml::to_string(value).ok()?.parse().ok()?;
        let fields = entry.iter().map(|(key, item)| (key, item.clone()));
        parent.insert(last, Item::Table(fields.collect()));
        Some(document.to_string())
    }

    fn remove(&self, text: &str, key_path: &[Step]) -> Option<String> {
        let mut document: DocumentMut = text.parse().ok()?;
        let (Step::Key(last), above) = key_path.split_last()? else {
            return None;
        };
        let mut parent: &mut dyn TableLike = document.as_table_mut();
        for step in above {
            let Step::Key(key) = step else { return None };
            parent = parent.get_mut(key)?.as_table_like_mut()?;
        }
        // The parser attaches the comments above a table to that table, so they are put back.
        let removed = parent.remove(last)?;
        let decor = removed.as_table().map(Table::decor);
        let above = decor.and_then(|decor| decor.prefix()?.as_str());
        let comments = above.filter(|lines| lines.contains('#'));
        Some(document.to_string() + comments.unwrap_or_default())
    }
}
