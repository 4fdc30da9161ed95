//! What the box holds.

use tui_input::Input;

use crate::catalog::ranking::Match;

#[derive(Default)]
pub struct TryRequest {
    pub(super) input: Input,
    pub(super) matches: Vec<Match>,
    pub(super) from_model: String,
}
