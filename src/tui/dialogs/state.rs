//! Which dialog is open.

use crossterm::event::KeyEvent;
use ratatui::layout::Rect;

use super::decision::DecisionDialog;
use super::pick::Picker;
use super::prompt::Prompt;
use super::try_request::TryRequest;
use super::updates::UpdateDialog;
use super::{Page, SearchResults};
use crate::tui::widgets::{HINT_ROWS, Motion};

pub enum Dialog {
    Page(Page),
    Prompt(Prompt),
    Try(TryRequest),
    Pick(Picker),
    Update(UpdateDialog),
    SearchResults(SearchResults),
    Decision(Box<DecisionDialog>),
    /// A worker is busy with a task. Keys are held, so that they cannot act as commands.
    Waiting(Vec<KeyEvent>),
}

impl Dialog {
    pub fn fit(&mut self, terminal: Rect) {
        match self {
            Dialog::Page(page) | Dialog::Update(UpdateDialog { page, .. }) => {
                page.fit(terminal, HINT_ROWS)
            }
            Dialog::Pick(picker) => picker.fit(terminal),
            Dialog::Decision(dialog) => dialog.page.fit(terminal, dialog.fixed_rows()),
            Dialog::SearchResults(results) => results.fit(terminal),
            Dialog::Prompt(_) | Dialog::Try(_) | Dialog::Waiting(_) => {}
        }
    }

    pub fn scroll(&mut self, motion: Motion) {
        match self {
            Dialog::Page(page) | Dialog::Update(UpdateDialog { page, .. }) => {
                page.pager.scroll_view(motion)
            }
            Dialog::Pick(picker) => picker.list.apply(motion),
            Dialog::Decision(dialog) => dialog.page.pager.scroll_view(motion),
            Dialog::SearchResults(results) => results.list.apply(motion),
            Dialog::Prompt(_) | Dialog::Try(_) | Dialog::Waiting(_) => {}
        }
    }
}
