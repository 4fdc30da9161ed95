//! What differs between two snapshots: the files, their hunks, and the rows that show them.
//! Nothing here reads the disk or knows how a row is drawn.

mod compare;
mod edits;
mod file_change;
#[cfg(test)]
mod fold_tests;
pub mod hunks;
mod known;
pub mod merge;
mod partial;
mod passages;
mod remarks;
mod rows;
#[cfg(test)]
mod tests;
mod words;

pub use compare::between;
pub use file_change::{ChangeKind, FileChange, Reason, WordsByLine, is_loaded};
pub use partial::{Omission, apply_except};
pub use rows::{Fold, Line, LineKind, Row, RowOptions, all_lines, rows};
