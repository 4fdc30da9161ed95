//! Finds skills and reads them into snapshots, in the same way from the disk, a commit or an
//! archive.

pub mod credentials;
mod exclusions;
mod find;
mod location;
mod read;
#[cfg(test)]
mod tests;
mod view;

pub use exclusions::{dependency_folder, is_by_product};
pub use find::{Finder, Found, Routes, Skipped};
pub use location::{Link, Location};
pub use read::{Links, read, read_if_present, read_in};
pub use view::{Tree, entries_of};
