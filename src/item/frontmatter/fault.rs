//! The ways in which frontmatter can be wrong.

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fault {
    Missing,
    /// Something comes before the opening fence, or a fence is not exactly `---`.
    Misplaced,
    Unclosed,
    /// Invalid only because of `: ` in a plain value, which most clients repair.
    UnquotedColon(String),
    Invalid(String),
    Duplicate(String),
    /// YAML reads the rest of the description as a comment.
    CutAtHash,
    Alias,
    Limit(&'static str),
}
