//! The permissions that a skill's files had when it was trusted. A digest leaves them out.

use std::collections::BTreeMap;

use rusqlite::OptionalExtension;

use super::Writer;
use crate::error::Result;
use crate::snapshot::Digest;

/// Permission bits by path. The skill's own folder has the empty path.
pub type Modes = BTreeMap<String, u32>;

impl Writer {
    pub fn save_modes(&self, lineage: &str, digest: Digest, modes: &Modes) -> Result<()> {
        let row = [lineage, &digest.to_string(), &serde_json::to_string(modes)?];
        let insert = "REPLACE INTO modes VALUES (?, ?, ?)";
        self.connection.prepare_cached(insert)?.execute(row)?;
        Ok(())
    }

    /// The permissions saved for this version, or else for the version that was trusted last.
    pub fn modes(&self, lineage: &str, digest: Digest) -> Result<Modes> {
        let query = "SELECT body FROM modes WHERE lineage = ? ORDER BY digest = ? DESC, rowid DESC";
        let body: Option<String> = (self.connection)
            .query_row(query, [lineage, &digest.to_string()], |row| row.get(0))
            .optional()?;
        Ok(serde_json::from_str(body.as_deref().unwrap_or("{}"))?)
    }
}
