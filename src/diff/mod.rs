//! What differs between two snapshots: the files, their hunks, and the rows that show them.
//! Nothing here reads the disk or knows how a row is drawn.

mod compare;
mod file_change;
pub mod hunks;
pub mod merge;
mod partial;
mod remarks;
mod rows;
#[cfg(test)]
mod tests;
mod words;

pub use compare::between;
pub use file_change::{ChangeKind, FileChange};
pub use partial::{Omission, apply_except};
pub use rows::{Line, LineKind, Row, RowOptions, rows};
pub use words::changed_words;
