//! The SHA-256 hash of some content.

use std::fmt;

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hash(pub [u8; 32]);

impl Hash {
    pub fn of(bytes: &[u8]) -> Hash {
        Hash(Sha256::digest(bytes).into())
    }

    /// The hash of all the parts joined, without the cost of joining them.
    pub fn of_parts(parts: &[&str]) -> Hash {
        let hasher = parts.iter().fold(Sha256::new(), Sha256::chain_update);
        Hash(hasher.finalize().into())
    }

    /// The first `digits` hexadecimal digits.
    pub fn short(self, digits: usize) -> String {
        self.to_string()[..digits].into()
    }
}

impl TryFrom<String> for Hash {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Hash, Self::Error> {
        let digits: Option<Vec<u32>> = hex.chars().map(|digit| digit.to_digit(16)).collect();
        let digits = digits
            .filter(|digits| digits.len() == 64)
            .ok_or("not a SHA-256 hash")?;
        Ok(Hash(std::array::from_fn(|at| {
            (digits[2 * at] * 16 + digits[2 * at + 1]) as u8
        })))
    }
}

impl From<Hash> for String {
    fn from(hash: Hash) -> String {
        hash.to_string()
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut halves = self.0.as_chunks().0.iter();
        halves.try_for_each(|half| write!(out, "{:032x}", u128::from_be_bytes(*half)))
    }
}
