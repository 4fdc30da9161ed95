//! Standard output for results, standard error for everything else.

use std::borrow::Cow;
use std::io::{ErrorKind, IsTerminal, Write};
use std::path::Path;

use serde_json::Value;

use super::args::{Format, Output};
use crate::error::{Context, Error, Result};
use crate::report::{self, DIM, RED, paint, safe};

pub fn text(text: &str) -> Result<()> {
    print_while_open(text).map(drop)
}

/// Prints, and returns `false` if the reader has closed the pipe.
pub fn print_while_open(text: &str) -> Result<bool> {
    print_unescaped(&escape_for_github(text))
}

/// Prints GitHub workflow commands unchanged. Any skill text in them must be escaped already.
pub fn annotations(commands: &str) -> Result<()> {
    print_unescaped(commands).map(drop)
}

pub fn is_for_github() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some()
}

fn escape_for_github(text: &str) -> Cow<'_, str> {
    match is_for_github() {
        true => report::github::without_commands(text).into(),
        false => text.into(),
    }
}

fn print_unescaped(text: &str) -> Result<bool> {
    match anstream::stdout().write_all(text.as_bytes()) {
        // The reader closed the pipe, as `head` does.
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => Ok(false),
        other => other
            .map(|()| true)
            .context("write to", Path::new("standard output")),
    }
}

pub fn json(body: Value) -> Result<()> {
    text(&report::json::document(body))
}

/// Prints to standard error.
pub fn to_stderr(text: &str) {
    // There is nowhere left to report that standard error is closed.
    let _ = anstream::stderr().write_all(escape_for_github(text).as_bytes());
}

pub fn note(remark: &str) {
    to_stderr(&format!("{} {}\n", paint(DIM, "note:"), safe(remark)));
}

pub fn error(error: &Error) {
    let lines: Vec<String> = error.message.lines().map(safe).collect();
    to_stderr(&format!(
        "{} {}\n",
        paint(RED.bold(), "error:"),
        lines.join("\n       ")
    ));
}

impl Output {
    pub fn print(
        self,
        as_text: impl FnOnce() -> String,
        as_json: impl FnOnce() -> Value,
    ) -> Result<()> {
        match self.format {
            Format::Text => text(&as_text()),
            Format::Json => json(as_json()),
        }
    }
}

pub fn has_terminal() -> bool {
    std::io::stdin().is_terminal() && std::io::stdout().is_terminal()
}

/// Asks at the terminal; `None` if there is nobody to ask.
pub fn ask(question: &str) -> Option<String> {
    if !std::io::stdin().is_terminal() {
        return None;
    }
    to_stderr(question);
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).ok()?;
    Some(answer.trim().into())
}
