//! A question with a one-line answer: a filter, a search, a root, a path or a role.

mod state;
mod update;
mod view;

pub use state::{Prompt, Question};
pub use update::{on_key, open};
pub use view::draw;
