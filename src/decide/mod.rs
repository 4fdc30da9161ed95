//! One file for each decision. Each makes a `txn::Plan`, which changes nothing and says what would
//! happen; `txn::apply` carries it out, if the disk is still as the plan found it.

mod accept;
mod adopt;
mod approve;
mod baseline;
pub mod bulk;
mod common;
mod create;
mod disable;
mod enable;
mod fix;
pub mod forget;
mod mark_state;
mod move_to_root;
mod note;
pub mod pair;
mod reject;
pub mod restore;
mod revise;
pub mod roles;
pub mod undo;

pub use accept::accept;
pub use adopt::{adopt, adopt_lock};
pub use approve::{Choices, approve};
pub use baseline::baseline;
pub use common::checks::why_not_in_bulk;
pub use create::create;
pub use disable::{disable, disable_all};
pub use enable::enable;
pub use fix::{fix, rename_folder};
pub use mark_state::set_state;
pub use move_to_root::{equivalent_root, move_to_root};
pub use note::save_as_note;
pub use reject::reject;
pub use revise::revise;
