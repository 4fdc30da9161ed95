//! Approvals that travel through git: the lock, verifying against it, and reviewing a branch.

mod earlier;
#[cfg(test)]
mod fuzz;
pub mod lock;
mod reach;
pub mod since;
mod tree;
mod unshared;
pub mod update;
pub mod verify;
pub mod vouch;
