//! Approvals that travel through git: the lock, verifying against it, and reviewing a branch.

pub mod lock;
pub mod since;
pub mod update;
pub mod verify;
pub mod vouch;
