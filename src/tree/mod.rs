//! Finds items and reads them into snapshots, in the same way from the disk, a commit or an
//! archive.

pub mod credentials;
mod exclusions;
mod find;
mod find_plugins;
mod location;
pub mod nested_roots;
mod plugin;
mod read;
mod read_item;
#[cfg(test)]
mod tests;
mod view;

pub use exclusions::{dependency_folder, is_by_product};
pub use find::{Finder, Found, Routes, Skipped};
pub use location::{Link, Location};
pub use plugin::Plugin;
pub use read::{Links, read};
pub use read_item::{committed_files, read_if_present, read_item};
pub use view::{Tree, entries_of};
