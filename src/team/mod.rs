//! Sharing approvals through git: the lock file, verifying against it, and reviewing a branch.

#[cfg(test)]
mod fuzz;
pub mod lock;
pub mod since;
mod unshared;
pub mod update;
pub mod verify;
pub mod vouch;
