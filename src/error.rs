//! The one error type. Its code and message are what `--format json` prints on failure.

use std::path::Path;

use serde::Serialize;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    Usage,
    Config,
    NotFound,
    Ambiguous,
    /// What was reviewed is no longer what is there.
    Stale,
    /// The decision cannot be made safely.
    Refused,
    Conflict,
    /// The user declined, or there was no terminal to ask.
    Unconfirmed,
    BadSource,
    BadLock,
    /// The model gave no usable answer.
    Model,
    /// Another skillvet process holds the store.
    Busy,
    Io,
    Store,
}

impl Code {
    /// Makes an error. `message` should give the cause and, if there is one, what to do next.
    pub fn because(self, message: impl Into<String>) -> Error {
        Error {
            code: self,
            message: message.into(),
        }
    }

    /// Whether the very same call may succeed later.
    pub fn is_retryable(self) -> bool {
        self == Code::Busy
    }
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
}

/// Names the operation and the path that an I/O error belongs to.
pub trait Context<T> {
    fn context(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> Context<T> for std::io::Result<T> {
    fn context(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Code::Io.because(format!("cannot {verb} {}: {cause}", path.display())))
    }
}
