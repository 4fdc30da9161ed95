//! Kills, failed writes, crowds and damaged stores.

mod crowd;
mod formats;
mod garbage;
mod interruptions;
mod scenes;
mod store;
