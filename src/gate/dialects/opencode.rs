//! OpenCode's hook, which is called from a plugin.

use super::Dialect;

pub const DIALECT: Dialect = Dialect {
    name: "opencode",
    extension: Some(include_str!("../../../assets/gate/opencode.js")),
    sample_payload: |write| write.by_tool("write", "filePath"),
    ..Dialect::DEFAULT
};
