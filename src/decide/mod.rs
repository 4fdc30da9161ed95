//! One file for each decision. Each makes a `txn::Plan`, which changes nothing and says what would
//! happen; `txn::apply` carries it out, if the disk is still as the plan found it.

pub mod annotate;
mod approve;
pub mod author;
mod bulk;
pub mod curate;
pub mod forget;
mod note;
mod obstacles;
mod reject;
pub mod restore;
pub mod roles;
pub mod undo;

pub use approve::{Choices, approve};
pub use bulk::{adopt, adopt_lock, baseline, why_not_in_bulk};
pub use note::save_as_note;
pub use reject::reject;
