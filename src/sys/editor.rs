//! The user's editor.

use super::{Env, platform};
use crate::error::{Code, Context, Result};
use std::path::Path;

/// Runs the editor until it exits. `file` must be absolute, or it could be taken for an option.
pub fn edit(env: &Env, file: &Path, line: Option<usize>) -> Result<()> {
    let editor =
        env.variable("VISUAL")
            .or(env.variable("EDITOR"))
            .unwrap_or(if platform::IS_WINDOWS {
                "notepad"
            } else {
                "vi"
            });
    let program = editor
        .split_whitespace()
        .next()
        .and_then(|word| word.rsplit('/').next());
    let takes_line = matches!(
        program,
        Some("vi" | "vim" | "nvim" | "nano" | "emacs" | "micro" | "kak" | "hx")
    );
    // The variable is a shell command by convention; the file name is only ever an argument.
    let status = platform::command_from_line(editor)
        .args(line.filter(|_| takes_line).map(|line| format!("+{line}")))
        .arg(file)
        .status()
        .context("start", Path::new(editor))?;
    match status.success() {
        true => Ok(()),
        false => Err(Code::Io.because(format!(
            "the editor `{editor}` ended with {status}; set VISUAL or EDITOR to the one you use"
        ))),
    }
}
