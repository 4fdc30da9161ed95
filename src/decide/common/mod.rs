//! What several decisions share.

pub mod checks;
pub mod reversal;
pub mod writes;
