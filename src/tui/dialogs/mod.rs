//! Whatever opens in front of a screen and takes the keys. `state`, `update` and `view` hand on
//! to the dialog that is open, and each dialog has a file or folder of its own.

pub mod decision;
pub mod help;
pub mod notes;
pub mod opinion;
pub mod outcome;
mod page;
pub mod pick;
pub mod prompt;
pub mod rule;
mod search_results;
mod state;
pub mod try_request;
mod update;
pub mod updates;
mod view;

pub use page::Page;
pub use search_results::SearchResults;
pub use state::Dialog;
pub use update::{on_key, paste, show_search_results};
pub use view::draw;
