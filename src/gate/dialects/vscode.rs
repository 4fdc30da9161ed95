//! VS Code's hook, which follows Claude Code's.

use super::{Dialect, claude};

pub const DIALECT: Dialect = Dialect {
    name: "vscode",
    marker: Some("hookEventName"),
    marker_priority: 2,
    runs_hooks_of: Some("copilot"),
    sample_payload: |write| write.by_tool("create_file", "filePath"),
    why_ignored: |_| None,
    prefers_powershell: true,
    ..claude::DIALECT
};
