//! The log of the hook's failures. The hook cannot show an error, so `doctor` reports them later.

use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::sys::{self, Env, fs};
use crate::text;

/// Past this the log starts again, since a broken setup adds a line for every call.
const MAX_LOG_BYTES: u64 = 64 << 10;

#[derive(Serialize, Deserialize)]
pub struct Fault {
    pub at: i64,
    pub client: String,
    pub problem: String,
    pub denied: bool,
}

pub fn log_file(env: &Env) -> PathBuf {
    env.data_dir.join("hook-faults.log")
}

pub fn record(env: &Env, client: &str, problem: &str, denied: bool) -> std::io::Result<()> {
    let fault = Fault {
        at: sys::now(),
        client: client.into(),
        problem: text::head(problem, 500).into(),
        denied,
    };
    let path = log_file(env);
    fs::create_private_folder(&env.data_dir)?;
    if path.metadata().is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
        std::fs::remove_file(&path)?;
    }
    let mut log = fs::open_private(&path)?;
    log.write_all((serde_json::to_string(&fault)? + "\n").as_bytes())
}

/// Oldest first.
pub fn since(env: &Env, moment: i64) -> Vec<Fault> {
    let log = fs::read_start(&log_file(env), 2 * MAX_LOG_BYTES).unwrap_or_default();
    (log.split(|byte| *byte == b'\n'))
        .filter_map(|line| serde_json::from_slice::<Fault>(line).ok())
        .filter(|fault| fault.at >= moment)
        .collect()
}
