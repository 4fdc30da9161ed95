//! What the scanner and the hook both know about shell commands.

use crate::sys::{platform, windows_rules};

/// Programs that only start the command after them.
const WRAPPERS: &[&str] = &[
    "command", "doas", "env", "exec", "nice", "nohup", "setsid", "stdbuf", "sudo", "time",
    "timeout", "xargs",
];

/// Whether a word can come before a command's real program, as each word of `timeout -k 1 9s` does.
pub fn can_precede_program(word: &str) -> bool {
    let number = word.trim_end_matches(['s', 'm', 'h', 'd']);
    let is_number =
        number.starts_with(|first: char| first.is_ascii_digit()) && number.parse::<f64>().is_ok();
    let is_setting = word.starts_with('-') || word.contains('=');
    is_number || is_setting || WRAPPERS.contains(&word.rsplit('/').next().unwrap_or(word))
}

/// A program and its plain arguments, as a client's hook is to have them. `None` if it cannot be quoted.
pub fn command_line(words: &[impl AsRef<str>]) -> Option<String> {
    let (program, arguments) = words.split_first()?;
    let program = match platform::IS_WINDOWS {
        true => windows_rules::quoted_program(program.as_ref())?,
        false => shell_words::quote(program.as_ref()).into(),
    };
    Some(format!("{program} {}", shell_words::join(arguments)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn wrappers_and_their_options_come_before_the_program() {
        for (command, program) in [
            ("timeout -k 1 9s pip install x", "pip"),
            ("/usr/bin/env A=1 nice -n 5 sh", "sh"),
            ("7z x archive", "7z"),
        ] {
            let first = command
                .split(' ')
                .find(|word| !super::can_precede_program(word));
            assert_eq!(first, Some(program));
        }
    }
}
