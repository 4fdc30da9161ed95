//! pi's hook, which is called from an extension.

use super::Dialect;

pub const DIALECT: Dialect = Dialect {
    name: "pi",
    extension: Some(include_str!("../../../assets/gate/pi.js")),
    reads_skills: true,
    unwrap_path: |path| path.strip_prefix('@'),
    ..Dialect::DEFAULT
};
