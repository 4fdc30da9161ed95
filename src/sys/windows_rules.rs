//! What is special to Windows and needs no system call, so that it is tested everywhere.

use std::path::{Path, PathBuf};
#[cfg(any(windows, test))]
use std::{io, time::Duration};

use super::{names, pattern, platform};

/// Fails on Windows, with the reason, for a relative path that it would refuse or quietly alter.
pub fn check_name(path: &str) -> Result<(), String> {
    match why_not_a_name(path).filter(|_| platform::IS_WINDOWS) {
        Some(why) => Err(format!("Windows cannot hold the name {path}: {why}")),
        None => Ok(()),
    }
}

fn why_not_a_name(path: &str) -> Option<&'static str> {
    if pattern!(r#"[<>:"\\|?*\x00-\x1f]"#).is_match(path) {
        Some(r#"it has a control character or one of <>:"\|?*"#)
    } else if pattern!("[. ](?:/|$)").is_match(path) {
        Some("a part of it ends in a dot or a space")
    } else if pattern!(
        "(?i)(?:^|/)(?:con|prn|aux|nul|con(?:in|out)[$]|(?:com|lpt)[1-9¹²³]) *(?:[./]|$)"
    )
    .is_match(path)
    {
        Some("it is reserved for a device")
    } else if path.chars().any(|sign| names::escaped_byte(sign).is_some()) {
        Some("it is not valid Unicode")
    } else {
        None
    }
}

/// The plain form of a path as an agent may write it: from Git Bash, in a URL, with `\\?\`, or with
/// an ending that Windows drops.
pub fn plain_path(written: &str) -> String {
    let path = written.replace('\\', "/");
    let path = pattern!("^(?://[?.]|/cygdrive)?/([A-Za-z]):?(?:/|$)").replace(&path, "$1:/");
    let path = pattern!(r"(?i)::\$data$").replace(&path, "");
    pattern!("([^./ ])[. ]+(/|$)")
        .replace_all(&path, "$1$2")
        .into()
}

/// A program's path as the first word of a command, for Git Bash, PowerShell and `cmd` alike: a
/// client may use any of them. PowerShell takes a word that starts with a quote for a string, so
/// only the parts that need it are quoted. `None` if the shells would not agree on it.
pub fn quoted_program(path: &str) -> Option<String> {
    let is_plain = |part: &str| pattern!(r"^[\w.:+-]*$").is_match(part);
    let quote = |part: &str| {
        if is_plain(part) {
            part.into()
        } else {
            format!("\"{part}\"")
        }
    };
    let parts: Vec<String> = path.split(['/', '\\']).map(quote).collect();
    (!path.contains(['$', '`', '%', '"'])).then(|| parts.join("/"))
}

/// The files that a shell would try for this program.
pub fn with_program_endings(program: &Path) -> Vec<PathBuf> {
    let with_endings = ["exe", "cmd", "bat"].map(|ending| program.with_added_extension(ending));
    let as_written = program.extension().map(|_| program.to_owned());
    with_endings.into_iter().chain(as_written).collect()
}

/// An open file blocks a rename of any folder above it, and virus scanners open new files briefly.
#[cfg(any(windows, test))]
pub fn retry_while_open(
    first_pause: Duration,
    mut attempt: impl FnMut() -> io::Result<()>,
) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    for doubling in 0..8 {
        match attempt() {
            Err(cause)
                if matches!(
                    cause.raw_os_error(),
                    Some(ACCESS_DENIED | SHARING_VIOLATION)
                ) =>
            {
                std::thread::sleep(first_pause * (1 << doubling))
            }
            result => return result,
        }
    }
    let problem = "a program has it or a file in it open, or you may not change it; close that program and try again";
    Err(io::Error::new(io::ErrorKind::PermissionDenied, problem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_windows_would_alter_has_a_reason() {
        for name in [
            r"a\..\..\b",
            "C:b",
            "a/b:stream",
            "what?.md",
            "a./b",
            "b ",
            "a/NUL",
            "con.md",
            "com1/b",
            "caf\u{10FEE9}",
        ] {
            assert!(why_not_a_name(name).is_some(), "{name}");
        }
        for name in [
            "SKILL.md",
            ".env",
            "a b/console.md",
            "com10",
            "café/aux-files/x",
        ] {
            assert_eq!(why_not_a_name(name), None, "{name}");
        }
    }

    #[test]
    fn each_way_to_write_a_path_gives_one_form() {
        for written in [
            r"C:\a\.b\c",
            r"\\?\C:\a\.b\c",
            "/C/a/.b/c",
            "/C:/a/.b/c",
            "/cygdrive/C/a/.b/c",
            r"C:\a.\.b \c::$DATA",
        ] {
            assert_eq!(plain_path(written), "C:/a/.b/c", "{written}");
        }
        assert_eq!(plain_path(r"..\.\tmp"), ".././tmp");
    }

    #[test]
    fn a_program_is_quoted_in_parts_or_not_at_all() {
        let quoted = quoted_program(r"C:\Program Files\o'x\skillvet.exe").unwrap();
        assert_eq!(quoted, r#"C:/"Program Files"/"o'x"/skillvet.exe"#);
        assert_eq!(
            shell_words::split(&quoted).unwrap(),
            ["C:/Program Files/o'x/skillvet.exe"]
        );
        assert_eq!(quoted_program(r"C:\$x\skillvet.exe"), None);
    }

    #[test]
    fn a_blocked_rename_is_tried_again_and_then_refused() {
        let blocked = || Err(io::Error::from_raw_os_error(32));
        let mut results = vec![Ok(()), blocked(), blocked()];
        retry_while_open(Duration::ZERO, || results.pop().unwrap()).unwrap();
        let refusal = retry_while_open(Duration::ZERO, blocked).unwrap_err();
        assert!(refusal.to_string().contains("close that program"));
    }
}
