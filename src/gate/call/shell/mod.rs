//! Traces what a shell command would do, without running it. A script, or a path that is computed
//! at run time, is not seen; the queue then shows what it wrote.

mod cmdlets;
mod powershell;
mod programs;
mod state;

use std::path::Path;

use tree_sitter::Node;

use super::Action;
use crate::item::content::Language;
use crate::scan::syntax::{self, children, text_of};
use crate::sys::Env;
use programs::Outcome;
pub use programs::{Syntax, writes_in_code};
use state::Shell;

/// How deep `sh -c` is followed.
const MAX_DEPTH: usize = 4;

/// `None` if the command is too large or too deeply nested to trace.
pub fn actions(env: &Env, folder: &Path, command: &str, syntax: Syntax) -> Option<Vec<Action>> {
    let mut shell = Shell::new(env, folder);
    trace(&mut shell, command, syntax, 0)?;
    Some(shell.actions)
}

fn trace(shell: &mut Shell, script: &str, syntax: Syntax, depth: usize) -> Option<()> {
    let run = |shell: &mut Shell, words: &[String], input: &str| {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match programs::trace(shell, &words, input) {
            Outcome::Traced => true,
            Outcome::RunsScript(inner, syntax) => trace(shell, &inner, syntax, depth + 1).is_some(),
            Outcome::TooNested => false,
        }
    };
    let is_understood = match syntax {
        _ if depth >= MAX_DEPTH => false,
        Syntax::Posix => trace_posix(shell, script, run)?,
        Syntax::PowerShell => {
            powershell::trace(shell, script, |shell, words| run(shell, words, ""))
        }
    };
    (is_understood && shell.has_room_for(0)).then_some(())
}

/// Calls `run` with each command's words and here-document, and returns whether it always succeeded.
fn trace_posix(
    shell: &mut Shell,
    script: &str,
    run: impl Fn(&mut Shell, &[String], &str) -> bool,
) -> Option<bool> {
    let tree = syntax::parse(script, Language::Shell)?;
    // Where each open subshell ends, and the folder to return to.
    let mut subshells = vec![(usize::MAX, shell.folder.clone())];
    let mut is_understood = true;
    syntax::walk(&tree, |node, ancestors| {
        // Almost any node may copy the working directory's path, so that counts toward the limit.
        if !shell.has_room_for(shell.folder.as_os_str().len()) {
            return false;
        }
        while let Some((_, outer)) = subshells.pop_if(|(end, _)| *end <= node.start_byte()) {
            shell.folder = outer;
        }
        match node.kind() {
            "subshell" | "command_substitution" => {
                subshells.push((node.end_byte(), shell.folder.clone()))
            }
            "variable_assignment" => shell.assign(node, script),
            "file_redirect" => shell.redirect(node, script),
            "command" => {
                let words = shell.words(node, script);
                is_understood &= run(shell, &words, input_of(node, ancestors, script));
            }
            _ => {}
        }
        true
    });
    shell.folder = subshells.swap_remove(0).1;
    Some(is_understood)
}

/// The here-document that a command reads, if any.
fn input_of<'s>(command: Node, ancestors: &[Node], script: &'s str) -> &'s str {
    // The grammar attaches the redirect of `a && b <<E` to the whole list.
    let ends_with_it = |node: &&Node| node.end_byte() == command.end_byte();
    let statement = ancestors.iter().rev().find(|node| !ends_with_it(node));
    let redirects = statement.into_iter().flat_map(|node| children(*node));
    let redirects = redirects.filter(|node| node.kind() == "heredoc_redirect");
    let body = redirects
        .flat_map(children)
        .find(|node| node.kind() == "heredoc_body");
    body.map_or("", |body| text_of(body, script))
}
