//! Input that is huge, odd, hostile to a terminal, or merely saved by another editor.

mod control_codes;
mod encodings;
// Only Linux counts every private mapping against `ulimit -d`.
#[cfg(target_os = "linux")]
mod limits;
// Other systems' disks refuse names that are not UTF-8, or that differ only by case.
#[cfg(target_os = "linux")]
mod odd_names;
#[cfg_attr(
    not(target_os = "linux"),
    expect(dead_code, reason = "partly for `limits`")
)]
mod packing;
mod parsers;
mod saved_forms;
mod special_files;
mod unreadable;

use std::ffi::OsStr;
use std::io::{Read, Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox};
use crate::terminal::Terminal;

/// Only a command that hangs is waited for this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// The commands that take no item and change no skill.
const SURVEYS: &[&str] = &[
    "list",
    "queue",
    "budget",
    "log",
    "proposals",
    "doctor",
    "verify",
    "check --all",
    "check --format sarif",
    "check --format github",
    "check --format markdown",
    "fix --dry-run",
    "lock --dry-run",
    "baseline --dry-run",
];

struct Ended {
    /// `None` if a signal ended it.
    code: Option<i32>,
    /// Standard output, then standard error.
    printed: String,
}

impl Ended {
    /// A panic ends with 2, as a refusal does, and the scan turns one into a finding.
    #[track_caller]
    fn in_order(self) -> Ended {
        let signs = ["panicked", "a bug"];
        let is_bug = signs.iter().any(|sign| self.printed.contains(sign));
        assert!(
            matches!(self.code, Some(0..=2)) && !is_bug,
            "{:?}: {}",
            self.code,
            self.printed
        );
        self
    }

    #[track_caller]
    fn says(&self, code: i32, words: &str) {
        let is_so = self.code == Some(code) && self.printed.contains(words);
        assert!(
            is_so,
            "not {code} and {words:?}, but {:?}: {:.3000}",
            self.code, self.printed
        );
    }

    /// The first JSON value that it printed.
    fn json(&self) -> Value {
        let mut values = serde_json::Deserializer::from_str(&self.printed).into_iter();
        values.next().and_then(Result::ok).expect(&self.printed)
    }
}

/// Runs a command to its end, which must come.
fn finish(command: &mut Command, input: &[u8]) -> Ended {
    let [mut given, mut output, mut errors] = [(); 3].map(|()| tempfile::tempfile().unwrap());
    given
        .write_all(input)
        .and_then(|()| given.rewind())
        .unwrap();
    command.stdin(Stdio::from(given));
    command
        .stdout(output.try_clone().unwrap())
        .stderr(errors.try_clone().unwrap());
    let (mut child, started) = (command.spawn().unwrap(), Instant::now());
    while child.try_wait().unwrap().is_none() {
        if started.elapsed() > PATIENCE {
            child.kill().and_then(|()| child.wait()).unwrap();
            panic!("{command:?} hangs");
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let mut printed = String::new();
    for file in [&mut output, &mut errors] {
        file.rewind()
            .and_then(|()| file.read_to_string(&mut printed))
            .unwrap();
    }
    Ended {
        code: child.wait().unwrap().code(),
        printed,
    }
}

impl Sandbox {
    /// Runs `words` and then `more`, which may hold any bytes. It must neither hang nor crash.
    #[track_caller]
    fn attempt_with(&self, words: &str, more: &[&OsStr]) -> Ended {
        finish(self.command(BINARY, words).args(more), b"").in_order()
    }

    #[track_caller]
    fn attempt(&self, words: &str) -> Ended {
        self.attempt_with(words, &[])
    }

    fn survives_every_survey(&self) {
        SURVEYS.iter().for_each(|words| drop(self.attempt(words)));
    }

    /// Opens each item of the TUI's lists in turn, and quits.
    fn survives_browsing(&self, items: usize) {
        let mut terminal = Terminal::open(self, "--theme dark");
        terminal.sees("watching");
        for tab in ["1", "2", "3", "4"] {
            terminal.press(tab);
            for _ in 0..items {
                terminal.settle().press("j");
            }
        }
        assert_eq!(
            terminal.press("q").finish(),
            0,
            "{}",
            terminal.screen().contents()
        );
    }
}

/// The skill of that name in the output of `check`.
fn checked<'r>(report: &'r Value, name: &str) -> &'r Value {
    let mut skills = report["skills"].as_array().unwrap().iter();
    skills
        .find(|skill| skill["name"] == name)
        .unwrap_or_else(|| panic!("no {name} in {report}"))
}

/// "file: message" of each finding, a line each.
fn findings(checked: &Value) -> String {
    let line = |finding: &Value| {
        let [file, message] = ["file", "message"].map(|key| finding[key].as_str().unwrap());
        format!("{file}: {message}\n")
    };
    checked["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

fn hook_payload(tool: &str, input: Value) -> String {
    json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input }).to_string()
}

/// The lines that an MCP client sends to make these calls, which are numbered from 1.
fn mcp_messages(calls: &[(&str, Value)]) -> String {
    let client = json!({ "name": "test", "version": "1" });
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let mut messages = vec![
        json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
    ];
    for (id, (tool, arguments)) in (1..).zip(calls) {
        let call = json!({ "name": tool, "arguments": arguments });
        messages
            .push(json!({ "jsonrpc": "2.0", "id": id, "method": "tools/call", "params": call }));
    }
    messages
        .iter()
        .map(|message| format!("{message}\n"))
        .collect()
}
