//! Sharing approvals through git: the lock file, verifying against it, and reviewing a branch.

mod clone_differences;
mod covered;
#[cfg(test)]
mod fuzz;
pub mod lock;
pub mod lock_approvals;
mod merged_lock;
pub mod signers;
pub mod since;
pub mod update_lock;
pub mod verify;
