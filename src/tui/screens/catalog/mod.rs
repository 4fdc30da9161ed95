//! The catalog: the list of skills, and the panes about the selected one.

mod authoring;
mod hints;
mod layout;
mod load;
mod panes;
mod preview;
mod skill_list;
mod state;
mod update;
mod view;

use super::Screen;
pub use authoring::Authoring;
pub use load::{Preview, PreviewKey, PreviewLoader};
pub use preview::{record_read, refresh_preview, show_preview};
pub use state::CatalogState;
pub use update::{follow_save, toggle_checks};

pub const SCREEN: Screen = Screen {
    act: update::act,
    back: update::back,
    scroll: update::scroll,
    click: update::click,
    request_content: preview::request,
    panes: layout::panes,
    layout: layout::layout,
    fit: layout::fit,
    draw: view::draw,
    hints: hints::hints,
    is_empty: |app| app.listing.entries.is_empty(),
    explain_empty: view::explain_empty,
};
