//! When each skill was last used, from a client's own counters. No conversation is read.

use std::collections::HashMap;

use super::settings::{self, Setting};
use crate::item::data::members;
use crate::sys::{self, Env};
use crate::text::human;

const WEEK: f64 = 7.0 * 86_400.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    pub count: u64,
    /// In Unix seconds.
    pub last: Option<i64>,
}

impl Usage {
    pub fn phrase(self) -> String {
        match self.last {
            _ if self.count == 0 => "never used".into(),
            Some(last) => format!("used {}", human::ago(last, sys::now())),
            None => "used".into(),
        }
    }

    /// Claude Code's order for keeping descriptions: a use counts half after a week, and at least a tenth.
    pub fn score(self) -> f64 {
        let idle = sys::now()
            .saturating_sub(self.last.unwrap_or_default())
            .max(0) as f64;
        self.count as f64 * 0.5_f64.powf(idle / WEEK).max(0.1)
    }
}

/// By the skill's name in that client. `None` if it has no record yet, which says nothing of any skill.
pub fn read(env: &Env, record: &Setting) -> Option<HashMap<String, Usage>> {
    let document = settings::load(&super::path_of(record.files.first()?, env));
    let counters = if record.key.is_empty() {
        &document
    } else {
        record.value_in(&document)
    };
    let mut all: HashMap<String, Usage> = HashMap::new();
    for (name, counter) in members(counters) {
        let in_words = || {
            Some(
                counter["last_used_at"]
                    .as_str()?
                    .parse::<jiff::Timestamp>()
                    .ok()?
                    .as_second(),
            )
        };
        let usage = Usage {
            count: counter["usageCount"]
                .as_u64()
                .or(counter["use_count"].as_u64())
                .unwrap_or_default(),
            last: counter["lastUsedAt"]
                .as_i64()
                .map(|milliseconds| milliseconds / 1000)
                .or_else(in_words),
        };
        // A package's skill is counted as `folder:name`.
        let bare = name
            .rsplit_once(':')
            .filter(|(folder, _)| folder.contains('/'))
            .map_or(name, |(_, bare)| bare);
        let sum = all.entry(bare.into()).or_default();
        (sum.count, sum.last) = (
            sum.count.saturating_add(usage.count),
            sum.last.max(usage.last),
        );
    }
    counters.is_object().then_some(all)
}
