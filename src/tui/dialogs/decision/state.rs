//! The open decision dialog, and what it takes to agree to it.

use tui_input::Input;

use super::{Prepared, Request};
use crate::catalog::Entry;
use crate::review::Listing;
use crate::store::records::Kind;
use crate::tui::dialogs::Page;
use crate::tui::screens::queue::Version;
use crate::tui::widgets::HINT_ROWS;
use crate::txn::Plan;

/// A longer dialog scrolls, but never in fewer rows than this.
const MIN_VISIBLE_ROWS: usize = 6;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Consent {
    Yes,
    Reason {
        is_required: bool,
    },
    TypedWord(String),
    /// What the dialog was about has changed, and it can only be closed.
    Withdrawn,
}

impl Consent {
    pub fn needed_for(plan: &Plan) -> Consent {
        match (&plan.confirmation, plan.kind) {
            (Some(word), _) => Consent::TypedWord(word.clone()),
            (None, Kind::Accept) => Consent::Reason { is_required: true },
            (None, Kind::Revise) => Consent::Reason {
                is_required: plan.actions().all(|action| action.comments().is_empty()),
            },
            (None, Kind::Reject) => Consent::Reason { is_required: false },
            (None, _) => Consent::Yes,
        }
    }
}

pub struct DecisionDialog {
    pub page: Page,
    pub prepared: Prepared,
    pub consent: Consent,
    pub input: Input,
    /// Keys that come before the dialog has been on screen cannot agree to it.
    pub was_drawn: bool,
}

impl DecisionDialog {
    pub fn takes_reason(&self) -> bool {
        matches!(self.consent, Consent::Reason { .. })
    }

    pub fn has_text_field(&self) -> bool {
        matches!(self.consent, Consent::Reason { .. } | Consent::TypedWord(_))
    }

    /// Whether a new skill can be rejected, saved as a note or sent to another root from here.
    pub fn offers_alternatives(&self) -> bool {
        self.consent == Consent::Yes && !self.prepared.advice.is_empty()
    }

    /// The skill whose folder could be renamed, in place of the repair that is shown.
    pub fn misnamed_skill(&self) -> Option<&Entry> {
        match &self.prepared.request {
            Request::Fix(entry) if entry.can_rename_folder() => Some(entry),
            _ => None,
        }
    }

    /// The rows at the bottom that do not scroll.
    pub fn fixed_rows(&self) -> usize {
        HINT_ROWS + if self.has_text_field() { 2 } else { 0 }
    }

    pub fn is_cramped(&self) -> bool {
        let pager = &self.page.pager;
        pager.scroll.height < pager.row_count().min(MIN_VISIBLE_ROWS)
    }

    /// The one item that it is about, if that has changed since.
    pub fn outdated_item(&self, listing: &Listing) -> Option<&Entry> {
        let entry = self.prepared.request.entry()?;
        let now = listing.entry(&entry.id).map(Version::of);
        (now != Some(Version::of(entry))).then_some(entry)
    }
}
