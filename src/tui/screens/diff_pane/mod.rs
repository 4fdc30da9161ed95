//! The diff beside the list, in the queue and in the history.

pub mod files;
mod leads;
mod load;
mod read_progress;
mod state;
mod update;
mod view;

pub use load::{DiffKey, LoadedDiff, Subject, load_diff};
pub use read_progress::ReadProgress;
pub use state::DiffState;
pub use update::{act, click, request};
pub use view::{draw, fit, layout, view_hint};
