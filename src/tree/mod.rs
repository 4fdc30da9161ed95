//! One view of files, over a disk, a commit or an archive, with the one finder of skills and the
//! one reader of snapshots.

mod bounds;
pub mod credentials;
mod find;
mod location;
mod read;
#[cfg(test)]
mod tests;
mod view;

pub use bounds::{dependency_folder, is_by_product};
pub use find::{Finder, Found, Routes, Skipped};
pub use location::{Link, Location};
pub use read::{Links, read, read_if_present, read_in};
pub use view::{Tree, entries_of};
