//! Documents: styled text that does not yet know its width. Files, Markdown and diffs are turned
//! into these, and a `Pager` wraps and scrolls them.

mod blocks;
pub mod diff;
pub mod file;
pub mod highlight;
mod markdown;
mod matches;
#[cfg(test)]
mod property_tests;
mod table;
mod text;
pub mod wrap;

pub use blocks::{Anchor, BlockKind, Doc};
pub use text::Text;
pub use wrap::{Paragraph, Row};
