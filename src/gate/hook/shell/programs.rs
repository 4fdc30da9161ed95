//! What common programs do with their arguments.

use std::path::Path;

use super::{Shell, mentions_in_code};
use crate::gate::hook::act::{Act, Edit};
use crate::snapshot::base_name;

/// These fetch or find the program after them.
const RUNNERS: &[&str] = &[
    "npx", "bunx", "pnpm", "yarn", "dlx", "uv", "uvx", "poetry", "run",
];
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
    "get-content",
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
/// The word after one of these is no path.
const VALUED_OPTIONS: &[&str] = &[
    "--depth",
    "--branch",
    "-b",
    "--exclude",
    "--include",
    "--filter",
];
/// skillvet's commands that an agent may run. Any other decides, or takes the gate away.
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
    "watch",
    "mcp",
    "help",
];

/// `None` if it holds a script that cannot be parsed.
pub fn read(shell: &mut Shell, words: &[String], input: &str) -> Option<()> {
    if words.starts_with(&["command".into(), "-v".into()]) {
        return Some(());
    }
    let is_lead =
        |word: &&str| crate::text::shell::is_lead(word) || RUNNERS.contains(&base_name(word));
    let words: Vec<&str> = words
        .iter()
        .map(String::as_str)
        .skip_while(is_lead)
        .collect();
    // Each level of `find -exec` or `git -C` is a level of recursion.
    let is_tangled = words
        .iter()
        .filter(|word| matches!(**word, "-exec" | "-C"))
        .count()
        > 16;
    let Some((program, all)) = (!is_tangled).then_some(&words)?.split_first() else {
        return Some(());
    };
    let program = base_name(program).to_lowercase();
    let program = program.split('@').next().unwrap_or_default();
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
            let inner: Vec<String> = ["git"]
                .iter()
                .chain(&all[2..])
                .map(|word| word.to_string())
                .collect();
            let folder = shell.path(all[1]);
            let outer = std::mem::replace(&mut shell.folder, folder);
            read(shell, &inner, input)?;
            shell.folder = outer;
        }
        ("find", _) if all.contains(&"-exec") => {
            let inner = all.iter().skip_while(|word| **word != "-exec").skip(1);
            let inner = inner.take_while(|word| !matches!(**word, ";" | "+"));
            read(
                shell,
                &inner.map(|word| word.to_string()).collect::<Vec<_>>(),
                "",
            )?;
        }
        // The script with which the skill-creator skills of Claude Code and Codex start a skill.
        (_, [script, name, ..]) if script.ends_with("init_skill.py") => {
            let root = shell.path(arguments.value_of(&["--path"]).unwrap_or("."));
            shell.acts.push(Act::Fill(root.join(name)));
        }
        ("sh" | "bash" | "zsh" | "dash", [script, ..]) if arguments.has_letter('c') => {
            shell.run(script)?
        }
        ("sh" | "bash" | "zsh" | "dash", []) => shell.run(input)?,
        ("eval", _) => shell.run(&all.join(" "))?,
        ("apply_patch" | "applypatch", _) => shell.patch(operands.first().unwrap_or(&input)),
        ("skillvet", [command, ..]) => {
            let only_looks = all
                .iter()
                .any(|word| matches!(*word, "--dry-run" | "--help" | "-h"));
            if !only_looks && !HARMLESS_COMMANDS.contains(command) {
                shell.acts.push(Act::Decide((*command).into()));
            }
        }
        ("skills" | "clawhub", [verb @ ("add" | "install"), ..])
        | ("gh" | "gemini" | "hermes", ["skill" | "skills", verb @ ("install" | "link"), ..])
            if !all.iter().any(|word| matches!(*word, "--list" | "--help")) =>
        {
            shell.acts.push(Act::Install(format!("{program} … {verb}")))
        }
        _ if write_files(shell, program, &arguments) || READERS.contains(&program) => {}
        _ => {
            // What is not known to only read may write to any path that it is given.
            let (env, folder) = (shell.env, shell.folder.clone());
            let is_path = |word: &&&str| {
                !word.contains(['\n', '(', '*', '$', ':']) && word.contains(['/', '.'])
            };
            let paths = operands.iter().filter(is_path);
            shell
                .acts
                .extend(paths.map(|word| Act::Mention(env.anchor(&folder, Path::new(word)))));
            if ["python", "node", "bun", "deno", "ruby", "perl"]
                .iter()
                .any(|name| program.starts_with(name))
            {
                let code = operands.iter().chain([&input]);
                shell
                    .acts
                    .extend(code.flat_map(|code| mentions_in_code(env, &folder, code)));
            }
        }
    }
    Some(())
}

/// Returns whether this is a program whose writes are known.
fn write_files(shell: &mut Shell, program: &str, arguments: &Arguments) -> bool {
    let operands = arguments.operands();
    let mut change_each = |files: &[&str], edit: Edit| {
        files
            .iter()
            .for_each(|file| shell.change(file, edit.clone()));
    };
    match (program, &operands[..]) {
        ("rm", files) if files.iter().any(|file| file.contains(['*', '$'])) => {
            alter_each(shell, files)
        }
        ("rm" | "rmdir" | "unlink" | "remove-item", files) | ("git", ["rm", files @ ..]) => {
            change_each(files, Edit::Delete)
        }
        ("tee" | "touch" | "truncate", files) => change_each(files, Edit::Unknown),
        ("set-content" | "add-content" | "out-file" | "new-item", [file, ..]) => {
            change_each(&[file], Edit::Unknown)
        }
        ("sed" | "perl", [_, files @ ..])
            if arguments.has_letter('i') || arguments.0.contains(&"--in-place") =>
        {
            alter_each(shell, files)
        }
        ("find", [top, ..]) if arguments.0.contains(&"-delete") => {
            shell.acts.push(Act::Mention(shell.path(top)))
        }
        ("dd", _) => change_each(arguments.value_of(&["of"]).as_slice(), Edit::Unknown),
        ("curl" | "wget", _) => download(shell, program, arguments),
        ("mkdir", folders) => {
            let absent = folders
                .iter()
                .map(|folder| shell.path(folder))
                .filter(|path| !path.exists());
            shell
                .acts
                .extend(absent.map(Act::MakeFolder).collect::<Vec<_>>());
        }
        ("cp" | "mv" | "ln" | "install" | "rsync" | "scp" | "copy-item" | "move-item", paths) => {
            transfer(shell, program, arguments, paths)
        }
        ("git", ["mv", paths @ ..]) => transfer(shell, "mv", arguments, paths),
        (
            "git" | "gh",
            ["clone", rest @ ..] | ["submodule", "add", rest @ ..] | ["repo", "clone", rest @ ..],
        ) => {
            let last = rest.last().copied().unwrap_or_default();
            let is_address = last.contains(':') || rest.len() == 1;
            let folder = if is_address { base_name(last) } else { last };
            shell.acts.push(Act::Fill(shell.path(folder)));
        }
        ("unzip", _) if !arguments.has_letter('l') && !arguments.has_letter('p') => {
            shell.acts.push(Act::Fill(
                shell.path(arguments.value_of(&["-d"]).unwrap_or(".")),
            ));
        }
        ("tar", _) => {
            let is_old_style = arguments
                .0
                .first()
                .is_some_and(|mode| !mode.starts_with("--") && mode.contains('x'));
            if is_old_style || arguments.has_letter('x') || arguments.0.contains(&"--extract") {
                let folder = arguments.value_of(&["-C", "--directory"]).unwrap_or(".");
                shell.acts.push(Act::Fill(shell.path(folder)));
            }
        }
        _ => return false,
    }
    true
}

fn alter_each(shell: &mut Shell, files: &[&str]) {
    let altered: Vec<Act> = files
        .iter()
        .map(|file| Act::Alter(shell.path(file)))
        .collect();
    shell.acts.extend(altered);
}

fn download(shell: &mut Shell, program: &str, arguments: &Arguments) {
    let (output, keeps_name) = match program {
        "curl" => (["-o", "--output"], arguments.has_letter('O')),
        _ => (["-O", "--output-document"], true),
    };
    let folder = arguments.value_of(&["-P", "--directory-prefix", "--output-dir"]);
    let address = arguments.0.iter().find(|word| word.contains("://"));
    let remote_name = address
        .map(|address| base_name(address))
        .filter(|_| keeps_name);
    if let Some(file) = arguments.value_of(&output).or(remote_name) {
        let path = shell
            .env
            .anchor(&shell.path(folder.unwrap_or(".")), Path::new(file));
        shell.acts.push(Act::Change(path, Edit::Unknown));
    }
}

fn transfer(shell: &mut Shell, program: &str, arguments: &Arguments, paths: &[&str]) {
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
        let (from, arrival) = (shell.path(source), destination.join(name));
        shell.acts.push(match from.is_file() {
            true => Act::Change(arrival, Edit::Unknown),
            false => Act::Fill(arrival),
        });
        if matches!(program, "mv" | "move-item") {
            shell.acts.push(Act::Alter(from));
        }
    }
}

struct Arguments<'a>(&'a [&'a str]);

impl<'a> Arguments<'a> {
    fn operands(&self) -> Vec<&'a str> {
        let before = [""].iter().chain(self.0);
        let is_operand = |(word, before): &(&&str, &&str)| {
            !word.starts_with('-') && !VALUED_OPTIONS.contains(before)
        };
        self.0
            .iter()
            .zip(before)
            .filter(is_operand)
            .map(|(word, _)| *word)
            .collect()
    }

    fn short_options(&self) -> impl Iterator<Item = &&'a str> {
        (self.0.iter()).filter(|word| word.starts_with('-') && !word.starts_with("--"))
    }

    fn has_letter(&self, letter: char) -> bool {
        self.short_options().any(|word| word.contains(letter))
    }

    /// For `-o x`, `-sLo x`, `--output x` and `--output=x`.
    fn value_of(&self, names: &[&str]) -> Option<&'a str> {
        let is_named = |word: &str, name: &str| {
            let is_cluster = name.len() == 2 && word.starts_with('-') && !word.starts_with("--");
            word == name || (is_cluster && name.starts_with('-') && word.ends_with(&name[1..]))
        };
        self.0
            .iter()
            .enumerate()
            .find_map(|(index, word)| match word.split_once('=') {
                Some((name, value)) => names.contains(&name).then_some(value),
                None if names.iter().any(|name| is_named(word, name)) => {
                    self.0.get(index + 1).copied()
                }
                None => None,
            })
    }
}
