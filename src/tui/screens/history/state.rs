//! The list of decisions, and what it is narrowed to.

use crate::catalog::Workspace;
use crate::review::history;
use crate::snapshot::Digest;
use crate::store::Ledger;
use crate::store::records::Decision;
use crate::tui::widgets::{List, ListRow};

#[derive(Default)]
pub struct HistoryState {
    /// Decision ids.
    pub list: List<i64>,
    pub filter: Option<SkillFilter>,
    /// The version that others are compared with.
    pub base: Option<Digest>,
}

/// The one skill whose decisions are listed.
pub struct SkillFilter {
    pub lineage: String,
    pub name: String,
}

impl HistoryState {
    pub fn lineage(&self) -> Option<&str> {
        self.filter.as_ref().map(|skill| skill.lineage.as_str())
    }

    /// The version of a skill that a decision was about.
    pub fn version_in(&self, decision: &Decision) -> Option<Digest> {
        history::action_on(decision, self.lineage())?.subject()
    }

    pub fn rebuild(&mut self, workspace: &Workspace, ledger: &Ledger) {
        let decisions = history::decisions(workspace, ledger, self.lineage());
        let ids = decisions.iter().map(|decision| decision.id);
        self.list
            .replace(ids.map(|id| ListRow::new(id.to_string(), id)));
    }
}
