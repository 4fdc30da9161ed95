//! The dialog that states what a decision will do, and takes the reviewer's consent.
//!
//! A key makes a `Request` (in `trust` or `manage`), a worker turns it into plans (`prepare`), and
//! the dialog shows them (`summary`). Nothing is written until the reviewer agrees (`update`).

pub mod manage;
mod prepare;
mod request;
mod state;
mod summary;
pub mod trust;
mod update;
mod view;

pub use prepare::{Prepared, prepare};
pub use request::Request;
pub use state::DecisionDialog;
pub use update::{on_key, open};
pub use view::draw;
