//! Parts that every screen uses: lists, scrolling documents, and a canvas to draw them on.

mod canvas;
mod frame;
mod hints;
mod list;
mod list_view;
mod pager;
mod popup;
mod scroll;

pub use canvas::Canvas;
pub use frame::inside_frame;
pub use hints::hint_line;
pub use list::{List, ListRow, toggle};
pub use list_view::{Card, card_height};
pub use pager::Pager;
pub use popup::{HINT_ROWS, inside_popup};
pub use scroll::{Motion, Scroll};
