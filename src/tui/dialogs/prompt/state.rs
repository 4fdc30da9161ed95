//! What is being asked, and the answer so far.

use std::sync::Arc;
use tui_input::Input;

use crate::catalog::Entry;
use crate::decide::Choices;
use crate::intake::offer::Offer;
use crate::store::records::Comment;

pub struct Prompt {
    pub question: Question,
    pub input: Input,
    /// Answers that the arrow keys step through.
    pub suggestions: Vec<String>,
}

pub enum Question {
    Filter,
    Search,
    SearchEverywhere,
    RootToApproveInto(Box<Entry>, Choices),
    RootToProposeInto(Arc<Offer>, Vec<usize>),
    RootToMoveTo(Box<Entry>),
    StatePath(Box<Entry>),
    /// The item, and the comment as it was before the prompt opened.
    Comment(Box<Entry>, Comment),
    NewRoleName,
    RoleToApply,
}

impl Prompt {
    /// Goes to the next or previous suggestion, wrapping around. There must be at least one.
    pub fn step_suggestion(&mut self, step: isize) {
        let mut suggestions = self.suggestions.iter();
        let current = suggestions.position(|answer| answer == self.input.value());
        let next = current.map_or(-1, |index| index as isize) + step;
        let next = next.rem_euclid(self.suggestions.len() as isize) as usize;
        self.input = Input::new(self.suggestions[next].clone());
    }
}
