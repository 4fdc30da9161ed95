//! What common programs do with their arguments.

use std::path::Path;

use super::cmdlets;
use super::state::Shell;
use crate::clients::registry::installer_in;
use crate::gate::call::{Action, Edit, patch};
use crate::snapshot::base_name;
use crate::sys::{Env, names};
use crate::text::pattern;

/// These only start the program that is named after them.
const RUNNERS: &[&str] = &[
    "npx", "bunx", "pnpm", "yarn", "dlx", "uv", "uvx", "poetry", "run",
];
/// These are taken not to write to the paths that they are given.
const READERS: &[&str] = &[
    "[",
    "basename",
    "bat",
    "cat",
    "cmp",
    "cut",
    "diff",
    "dirname",
    "du",
    "echo",
    "fd",
    "file",
    "find",
    "git",
    "grep",
    "head",
    "jq",
    "less",
    "ls",
    "more",
    "nl",
    "printf",
    "readlink",
    "realpath",
    "rg",
    "sed",
    "sha256sum",
    "sort",
    "stat",
    "strings",
    "tail",
    "test",
    "tree",
    "wc",
    "xxd",
    "awk",
    "docker",
    "kubectl",
    "md5sum",
    "open",
    "shasum",
    "ssh",
    "yq",
];
/// The word after one of these is not a path.
const VALUED_OPTIONS: &[&str] = &[
    "--depth",
    "--branch",
    "-b",
    "--exclude",
    "--include",
    "--filter",
];
/// skillvet's commands that an agent may run. Any other makes a decision or removes the gate.
const HARMLESS_COMMANDS: &[&str] = &[
    "list",
    "show",
    "check",
    "rules",
    "completions",
    "manual",
    "queue",
    "diff",
    "log",
    "propose",
    "proposals",
    "doctor",
    "hook",
    "budget",
    "try",
    "watch",
    "mcp",
    "help",
];
const INTERPRETERS: &[&str] = &["python", "node", "bun", "deno", "ruby", "perl"];

#[derive(Clone, Copy)]
pub enum Syntax {
    Posix,
    PowerShell,
}

pub enum Outcome {
    Traced,
    /// The command runs this shell script, which is still to be traced.
    RunsScript(String, Syntax),
    TooNested,
}

/// Records the actions of one command. `input` is its here-document.
pub fn trace(shell: &mut Shell, words: &[&str], input: &str) -> Outcome {
    if words.starts_with(&["command", "-v"]) {
        return Outcome::Traced;
    }
    let is_prefix = |word: &&&str| {
        crate::text::shell::can_precede_program(word)
            || RUNNERS.contains(&program_name(word).as_str())
    };
    let words = &words[words.iter().take_while(is_prefix).count()..];
    // Each level of `find -exec`, `git -C` or `skillvet run` is a level of recursion.
    let levels = words
        .iter()
        .filter(|word| matches!(**word, "-exec" | "-C" | "run"));
    if levels.count() > 16 {
        return Outcome::TooNested;
    }
    let Some((program, all)) = words.split_first() else {
        return Outcome::Traced;
    };
    let program = &*program_name(program);
    // A cmdlet's full name is known in any shell, since a client may not say which it runs.
    if let Some(posix) = cmdlets::as_posix(program, all).filter(|_| program.contains('-')) {
        return trace(
            shell,
            &Vec::from_iter(posix.iter().map(String::as_str)),
            input,
        );
    }
    let arguments = Arguments(all);
    let operands = arguments.operands();
    match (program, &operands[..]) {
        ("cd" | "pushd", _) => {
            let next = shell.path(operands.first().unwrap_or(&"~"));
            let left = std::mem::replace(&mut shell.folder, next);
            shell.pushed.extend((program == "pushd").then_some(left));
        }
        ("popd", _) => shell.folder = shell.pushed.pop().unwrap_or(shell.folder.clone()),
        ("git", _) if all.len() > 2 && all[0] == "-C" => {
            let folder = shell.path(all[1]);
            let outer = std::mem::replace(&mut shell.folder, folder);
            let outcome = trace(shell, &[&["git"], &all[2..]].concat(), input);
            shell.folder = outer;
            return outcome;
        }
        ("find", _) if all.contains(&"-exec") => {
            let inner = all.iter().skip_while(|word| **word != "-exec").skip(1);
            let inner = inner.take_while(|word| !matches!(**word, ";" | "+"));
            return trace(shell, &inner.copied().collect::<Vec<_>>(), "");
        }
        // The script with which the skill-creator skills of Claude Code and Codex start a skill.
        (_, [script, name, ..]) if script.ends_with("init_skill.py") => {
            let root = arguments.value_of(&["--path"]).unwrap_or(".");
            shell.record(&[root], |root| Action::AddUnknownFiles(root.join(name)));
        }
        ("sh" | "bash" | "zsh" | "dash", [script, ..]) if arguments.has_letter('c') => {
            return Outcome::RunsScript(script.to_string(), Syntax::Posix);
        }
        ("sh" | "bash" | "zsh" | "dash", []) => {
            return Outcome::RunsScript(input.into(), Syntax::Posix);
        }
        ("eval", _) => return Outcome::RunsScript(all.join(" "), Syntax::Posix),
        // The commands of `cmd` are near enough to PowerShell's aliases for them.
        ("pwsh" | "powershell" | "cmd", _)
            if let Some(start) = all
                .iter()
                .position(|word| pattern!("(?i)^(?:-c|-command|//?c)$").is_match(word)) =>
        {
            return Outcome::RunsScript(all[start + 1..].join(" "), Syntax::PowerShell);
        }
        ("apply_patch" | "applypatch", _) => {
            let text = operands.first().unwrap_or(&input);
            let actions = patch::actions(text, |path| shell.path(path));
            shell.actions.extend(actions);
        }
        ("skillvet", ["run", ..]) if all.contains(&"--") => {
            let inner = all.iter().skip_while(|word| **word != "--").skip(1);
            return trace(shell, &inner.copied().collect::<Vec<_>>(), input);
        }
        ("skillvet", [command, ..]) => {
            let own = all.split(|word| *word == "--").next().unwrap_or_default();
            let only_looks = Arguments(own).has_any(&["--dry-run", "--help", "-h"]);
            if !only_looks && !HARMLESS_COMMANDS.contains(command) {
                shell.actions.push(Action::RunDecision((*command).into()));
            }
        }
        _ => match installer(program, &arguments) {
            Some(command) => shell.actions.push(Action::RunInstaller(command)),
            None if write_files(shell, program, &arguments) || READERS.contains(&program) => {}
            None => unknown_program(shell, program, &operands, input),
        },
    }
    Outcome::Traced
}

/// Without its folder, its version and the ending that it has on Windows.
fn program_name(word: &str) -> String {
    let file = word
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or_default()
        .to_lowercase();
    pattern!(r"@.*|\.(?:exe|cmd)$").replace(&file, "").into()
}

/// The command in short, if it installs a skill or a plugin.
fn installer(program: &str, arguments: &Arguments) -> Option<String> {
    let words = [program]
        .into_iter()
        .chain(arguments.operands().into_iter().take(4));
    let command = words.collect::<Vec<_>>().join(" ");
    let only_looks = arguments.has_any(&["--list", "--help", "-h"]);
    installer_in(&command)
        .filter(|_| !only_looks)
        .map(String::from)
}

/// A program that is not known to only read may write to any path that it is given.
fn unknown_program(shell: &mut Shell, program: &str, operands: &[&str], input: &str) {
    let (env, folder, actions) = (shell.env, &shell.folder, &mut shell.actions);
    for word in operands {
        let is_address = word.contains(':') && !Path::new(word).is_absolute();
        if !word.contains(['\n', '(', '*', '$']) && !is_address && word.contains(['/', '\\', '.']) {
            actions.push(Action::MayWrite(env.anchor(folder, Path::new(word))));
        }
    }
    if INTERPRETERS.iter().any(|name| program.starts_with(name)) {
        let code = operands.iter().chain([&input]);
        actions.extend(code.flat_map(|code| writes_in_code(env, folder, code)));
    }
}

/// The paths in the strings of source code that seems to write files.
pub fn writes_in_code(env: &Env, folder: &Path, code: &str) -> Vec<Action> {
    let signs = [
        "write", "Write", "'w", "\"w", "'a'", "\"a\"", "copy", "rename", "sqlite",
    ];
    if !signs.iter().any(|sign| code.contains(sign)) {
        return Vec::new();
    }
    names::with_slashes(code.into())
        .split(['"', '\'', '`', '\\'])
        .filter(|text| text.contains('/') && !text.contains(['\n', '*', '{']))
        .map(|path| Action::MayWrite(env.anchor(folder, Path::new(path))))
        .collect()
}

/// Returns whether this is a program whose writes are known.
fn write_files(shell: &mut Shell, program: &str, arguments: &Arguments) -> bool {
    match (program, &arguments.operands()[..]) {
        ("rm", files) if files.iter().any(|file| file.contains(['*', '$'])) => {
            shell.record(files, Action::Modify)
        }
        ("rm" | "rmdir" | "unlink", files) | ("git", ["rm", files @ ..]) => {
            shell.change(files, Edit::Delete)
        }
        ("tee" | "touch" | "truncate", files) => shell.change(files, Edit::Unknown),

        ("sed" | "perl", [_, files @ ..])
            if arguments.has_letter('i') || arguments.has_any(&["--in-place"]) =>
        {
            shell.record(files, Action::Modify)
        }
        ("find", [top, ..]) if arguments.has_any(&["-delete"]) => {
            shell.record(&[top], Action::MayWrite)
        }
        ("dd", _) => shell.change(arguments.value_of(&["of"]).as_slice(), Edit::Unknown),
        ("curl" | "wget", _) => download(shell, program, arguments),
        ("mkdir", folders) => {
            let paths = folders.iter().map(|folder| shell.path(folder));
            let absent = paths.filter(|path| !path.exists()).map(Action::MakeFolder);
            shell.actions.extend(absent.collect::<Vec<_>>());
        }
        ("cp" | "mv" | "ln" | "install" | "rsync" | "scp", paths) => {
            copy_or_move(shell, program, arguments, paths)
        }
        ("git", ["mv", paths @ ..]) => copy_or_move(shell, "mv", arguments, paths),
        (
            "git" | "gh",
            ["clone", rest @ ..] | ["submodule", "add", rest @ ..] | ["repo", "clone", rest @ ..],
        ) => {
            let last = rest.last().copied().unwrap_or_default();
            let is_address = last.contains(':') || rest.len() == 1;
            let folder = if is_address { base_name(last) } else { last };
            shell.record(&[folder], Action::AddUnknownFiles);
        }
        ("unzip", _) if !arguments.has_letter('l') && !arguments.has_letter('p') => {
            let folder = arguments.value_of(&["-d"]).unwrap_or(".");
            shell.record(&[folder], Action::AddUnknownFiles);
        }
        ("tar", _) => {
            // As in `tar xf`, which has no dash.
            let mode = arguments.0.first().unwrap_or(&"");
            let is_old_style = !mode.starts_with("--") && mode.contains('x');
            if is_old_style || arguments.has_letter('x') || arguments.has_any(&["--extract"]) {
                let folder = arguments.value_of(&["-C", "--directory"]).unwrap_or(".");
                shell.record(&[folder], Action::AddUnknownFiles);
            }
        }
        _ => return false,
    }
    true
}

fn download(shell: &mut Shell, program: &str, arguments: &Arguments) {
    let (output, keeps_name) = match program {
        "curl" => (["-o", "--output"], arguments.has_letter('O')),
        _ => (["-O", "--output-document"], true),
    };
    let folder = arguments.value_of(&["-P", "--directory-prefix", "--output-dir"]);
    let address = arguments.0.iter().find(|word| word.contains("://"));
    let remote_name = address.copied().map(base_name).filter(|_| keeps_name);
    if let Some(file) = arguments.value_of(&output).or(remote_name) {
        let folder = shell.path(folder.unwrap_or("."));
        let path = shell.env.anchor(&folder, Path::new(file));
        shell.actions.push(Action::Change(path, Edit::Unknown));
    }
}

fn copy_or_move(shell: &mut Shell, program: &str, arguments: &Arguments, paths: &[&str]) {
    let named_folder = arguments
        .value_of(&["-t", "--target-directory"])
        .filter(|_| program != "rsync");
    let (to, sources) = match (named_folder, paths) {
        (Some(folder), sources) => (folder, sources),
        (None, [_]) if program == "ln" => (".", paths),
        (None, [sources @ .., to]) => (*to, sources),
        (None, []) => return,
    };
    let destination = shell.path(to);
    let is_folder = destination.is_dir() || to.ends_with('/');
    for source in sources.iter().filter(|source| **source != to) {
        let name = match is_folder && !(program == "rsync" && source.ends_with('/')) {
            true => base_name(source.trim_end_matches('/')),
            false => "",
        };
        let (from, copy) = (shell.path(source), destination.join(name));
        shell.actions.push(match from.is_file() {
            true => Action::Change(copy, Edit::Unknown),
            false => Action::AddUnknownFiles(copy),
        });
        if program == "mv" {
            shell.actions.push(Action::Modify(from));
        }
    }
}

struct Arguments<'a>(&'a [&'a str]);

impl<'a> Arguments<'a> {
    fn operands(&self) -> Vec<&'a str> {
        let previous = [""].iter().chain(self.0);
        (self.0.iter().zip(previous))
            .filter(|(word, previous)| !word.starts_with('-') && !VALUED_OPTIONS.contains(previous))
            .map(|(word, _)| *word)
            .collect()
    }

    fn has_any(&self, options: &[&str]) -> bool {
        self.0.iter().any(|word| options.contains(word))
    }

    fn has_letter(&self, letter: char) -> bool {
        (self.0.iter()).any(|word| is_short_option(word) && word.contains(letter))
    }

    /// For `-o x`, `-sLo x`, `--output x` and `--output=x`.
    fn value_of(&self, names: &[&str]) -> Option<&'a str> {
        let is_named = |word: &str, name: &str| {
            let is_cluster = name.len() == 2 && is_short_option(word);
            word == name || (is_cluster && name.starts_with('-') && word.ends_with(&name[1..]))
        };
        let mut words = self.0.iter().enumerate();
        words.find_map(|(index, word)| match word.split_once('=') {
            Some((name, value)) => names.contains(&name).then_some(value),
            None if names.iter().any(|name| is_named(word, name)) => self.0.get(index + 1).copied(),
            None => None,
        })
    }
}

fn is_short_option(word: &str) -> bool {
    word.starts_with('-') && !word.starts_with("--")
}
