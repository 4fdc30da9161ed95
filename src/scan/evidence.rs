//! Where each capability shows: its files and lines.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::capabilities::{Capabilities, Capability};
use super::mask::mask_secrets;
use crate::text::{self, visible};

/// More lines of one capability in one file tell a reviewer nothing new.
const MAX_LINES: usize = 10;

/// One capability in one file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    pub kind: Capability,
    pub value: Arc<str>,
    pub file: Arc<str>,
    /// In order, and never empty.
    pub lines: Box<[u32]>,
}

type LinesByFile = BTreeMap<Arc<str>, BTreeSet<u32>>;

/// The evidence while a scan is still adding to it.
#[derive(Clone, Default)]
pub struct EvidenceLog {
    found: BTreeMap<Capability, BTreeMap<String, LinesByFile>>,
    /// Shared between the entries of one file, since a catalog keeps them all.
    file: Arc<str>,
}

impl EvidenceLog {
    pub fn add(&mut self, kind: Capability, value: &str, file: &str, line: usize) {
        if *self.file != *file {
            self.file = file.into();
        }
        let files = self
            .found
            .entry(kind)
            .or_default()
            .entry(sanitise(value))
            .or_default();
        let lines = files.entry(self.file.clone()).or_default();
        if lines.len() < MAX_LINES {
            lines.insert(line as u32);
        }
    }

    pub fn values(&self, kind: Capability) -> impl Iterator<Item = &String> {
        self.found.get(&kind).into_iter().flat_map(BTreeMap::keys)
    }

    /// The values that a script has, and not only a document.
    pub fn values_in_scripts(&self, kind: Capability) -> impl Iterator<Item = &String> {
        let values = self.found.get(&kind).into_iter().flatten();
        values
            .filter(|(_, files)| files.keys().any(|file| !file.ends_with(".md")))
            .map(|(value, _)| value)
    }

    pub fn finish(mut self) -> (Capabilities, Vec<Evidence>) {
        let contacted: BTreeSet<String> = self.values(Capability::Hosts).cloned().collect();
        let links = self.found.entry(Capability::Links).or_default();
        links.retain(|host, _| !contacted.contains(host));

        let capabilities = Capabilities::from_fn(|kind| self.values(kind).cloned().collect());
        let mut evidence = Vec::new();
        for (kind, values) in self.found {
            for (value, files) in values {
                let value: Arc<str> = value.into();
                evidence.extend(files.into_iter().map(|(file, lines)| Evidence {
                    kind,
                    value: value.clone(),
                    file,
                    lines: lines.into_iter().collect(),
                }));
            }
        }
        evidence.shrink_to_fit();
        (capabilities, evidence)
    }
}

/// Makes skill text safe to list: one short line, with secrets masked.
pub fn sanitise(text: &str) -> String {
    let masked = mask_secrets(&text::one_line(text::head(text, 1000)));
    text::width::truncate(&visible::line(&masked), 120)
}
