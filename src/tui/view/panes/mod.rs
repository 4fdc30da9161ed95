//! The panes about the selection.

mod body;
mod diff;
mod findings;
mod frontmatter;
mod resources;

pub use body::{body, gutter_width};
pub use diff::diff;
pub use findings::{FINDING_DETAIL_ROWS, detail_rows, findings, rows_per_finding};
pub use frontmatter::frontmatter;
pub use resources::resources;
