//! Fuzzes the reading of a lock.

use super::lock::{FILE, Lock};
use crate::fuzz;

#[test]
fn fuzz_lock() {
    let hash = "0123456789abcdef".repeat(4);
    let seed = format!(
        r#"format = 1
[skill."skills/a"]
digest = "sv1:{hash}"
trust = {{ level = "approved", by = "Ada", at = "2026-01-01T00:00:00Z" }}
links = ["b"]
can.hosts = ["a.example"]
accepted.abc = {{ rule = "padding", reason = "Fine" }}
file."SKILL.md" = {{ sha256 = "{hash}", executable = true, link = "c" }}
"#
    );
    let folder = tempfile::tempdir().unwrap();
    let read = |bytes: &[u8]| {
        std::fs::write(folder.path().join(FILE), bytes).unwrap();
        Lock::read(folder.path()).ok().flatten()
    };
    assert!(read(seed.as_bytes()).is_some());
    fuzz::bytes("lock", &[seed], |bytes, _| {
        if let Some(lock) = read(bytes) {
            assert_eq!(read(lock.to_toml().as_bytes()), Some(lock));
        }
    });
}
