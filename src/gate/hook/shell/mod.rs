//! What a shell command plainly does. A script, or a path that is worked out as it runs, gets past
//! this; the queue then shows what it wrote.

mod programs;

use std::cell::Cell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tree_sitter::Node;

use super::act::{Act, Edit};
use super::patch;
use crate::item::content::Language;
use crate::scan::syntax::{self, children, text_of};
use crate::sys::Env;
use crate::text::pattern;

/// How deep `sh -c` is followed.
const MAX_SHELLS: usize = 4;
/// Variables, braces and `cd` each multiply text, so a short command could spell gigabytes.
const MAX_SPELLED_BYTES: usize = 16 << 20;

/// `None` if the command is too large or tangled to parse.
pub fn acts(env: &Env, folder: &Path, command: &str) -> Option<Vec<Act>> {
    let mut shell = Shell {
        env,
        folder: folder.into(),
        pushed: Vec::new(),
        variables: HashMap::new(),
        acts: Vec::new(),
        depth: 0,
        spelled: Cell::new(0),
    };
    shell.run(command)?;
    Some(shell.acts)
}

/// The paths in the strings of a program that seems to write files.
pub fn mentions_in_code(env: &Env, folder: &Path, code: &str) -> Vec<Act> {
    let signs = [
        "write", "Write", "'w", "\"w", "'a'", "\"a\"", "copy", "rename", "sqlite",
    ];
    if !signs.iter().any(|sign| code.contains(sign)) {
        return Vec::new();
    }
    let strings = code.split(['"', '\'', '`', '\\']);
    let paths = strings.filter(|text| text.contains('/') && !text.contains(['\n', '*', '{']));
    paths
        .map(|path| Act::Mention(env.anchor(folder, Path::new(path))))
        .collect()
}

struct Shell<'a> {
    env: &'a Env,
    folder: PathBuf,
    /// Where `popd` returns to.
    pushed: Vec<PathBuf>,
    variables: HashMap<String, String>,
    acts: Vec<Act>,
    depth: usize,
    spelled: Cell<usize>,
}

impl Shell<'_> {
    /// Counts text that is about to be made, and says whether there is room for it.
    fn has_room_for(&self, bytes: usize) -> bool {
        self.spelled.update(|spelled| spelled.saturating_add(bytes));
        self.spelled.get() <= MAX_SPELLED_BYTES
    }

    fn run(&mut self, script: &str) -> Option<()> {
        let tree = syntax::parse(script, Language::Shell).filter(|_| self.depth < MAX_SHELLS)?;
        self.depth += 1;
        // Where each open subshell ends, and the folder to return to.
        let mut subshells = vec![(usize::MAX, self.folder.clone())];
        let mut is_understood = true;
        syntax::walk(&tree, |node, ancestors| {
            // Almost any node may copy the working directory.
            if !self.has_room_for(self.folder.as_os_str().len()) {
                return false;
            }
            while let Some((_, outer)) = subshells.pop_if(|(end, _)| *end <= node.start_byte()) {
                self.folder = outer;
            }
            match node.kind() {
                "subshell" | "command_substitution" => {
                    subshells.push((node.end_byte(), self.folder.clone()))
                }
                "variable_assignment" => self.assign(node, script),
                "file_redirect" => self.redirect(node, script),
                "command" => {
                    let input = input_of(node, ancestors, script);
                    let words = self.words(node, script);
                    is_understood &= programs::read(self, &words, input).is_some();
                }
                _ => {}
            }
            true
        });
        self.folder = subshells.swap_remove(0).1;
        self.depth -= 1;
        (is_understood && self.has_room_for(0)).then_some(())
    }

    fn path(&self, word: &str) -> PathBuf {
        match self.has_room_for(self.folder.as_os_str().len() + word.len()) {
            true => self.env.anchor(&self.folder, Path::new(word)),
            false => PathBuf::new(),
        }
    }

    fn change(&mut self, word: &str, edit: Edit) {
        self.acts.push(Act::Change(self.path(word), edit));
    }

    fn patch(&mut self, text: &str) {
        let acts = patch::acts(text, |path| self.path(path));
        self.acts.extend(acts);
    }

    fn assign(&mut self, assignment: Node, script: &str) {
        let [name, value] = ["name", "value"].map(|field| assignment.child_by_field_name(field));
        if let (Some(name), Some(value)) = (name, value) {
            let value = self.expand(text_of(value, script));
            self.variables.insert(text_of(name, script).into(), value);
        }
    }

    fn redirect(&mut self, redirect: Node, script: &str) {
        let Some(file) = redirect.child_by_field_name("destination") else {
            return;
        };
        let operator = script
            .get(redirect.start_byte()..file.start_byte())
            .unwrap_or_default();
        let file = self.expand(text_of(file, script));
        if operator.contains('>') && !operator.trim_end().ends_with('&') && file != "/dev/null" {
            self.change(&file, Edit::Unknown);
        }
    }

    fn words(&self, command: Node, script: &str) -> Vec<String> {
        let is_word = |node: &Node| {
            node.kind() != "variable_assignment" && !node.kind().ends_with("redirect")
        };
        let words = children(command).into_iter().filter(is_word);
        words
            .flat_map(|word| self.alternatives(self.expand(text_of(word, script))))
            .collect()
    }

    /// A word without its quotes, and with each known variable filled in.
    fn expand(&self, written: &str) -> String {
        let unquoted = match shell_words::split(written).as_deref() {
            Ok([word]) => word.clone(),
            _ => written.trim_matches('"').into(),
        };
        if !unquoted.contains('$') || written.starts_with('\'') {
            return unquoted;
        }
        let value = |found: &regex::Captures| {
            let reference = found[0].trim_matches(['$', '{', '}', '(', ')']);
            let (name, default) = reference.split_once(":-").unwrap_or((reference, &found[0]));
            let folder = name
                .eq_ignore_ascii_case("pwd")
                .then(|| self.folder.to_string_lossy());
            let assigned = folder
                .as_deref()
                .or(self.variables.get(name).map(String::as_str));
            let value = assigned.or(self.env.variable(name)).unwrap_or(default);
            match self.has_room_for(value.len()) {
                true => value.to_owned(),
                false => String::new(),
            }
        };
        let variable = pattern!(r"\$(?:[0-9A-Za-z_]+|\{[0-9A-Za-z_]+(?::-[ -z]*)?\}|\(pwd\))");
        // Twice, since a default may name a variable of its own.
        let once = variable.replace_all(&unquoted, value);
        variable.replace_all(&once, value).into_owned()
    }

    /// `a/{b,c}` as `a/b` and `a/c`.
    fn alternatives(&self, word: String) -> Vec<String> {
        let braced = || {
            let (before, rest) = word.split_once('{')?;
            let (list, after) = rest.split_once('}')?;
            let is_list = list.contains(',') && !word.contains(char::is_whitespace);
            let spell = |one| [before, one, after].concat();
            (is_list && self.has_room_for(list.split(',').count() * word.len()))
                .then(|| list.split(',').map(spell).collect())
        };
        braced().unwrap_or_else(|| vec![word.clone()])
    }
}

/// The here-document that a command reads, if any.
fn input_of<'s>(command: Node, ancestors: &[Node], script: &'s str) -> &'s str {
    // The grammar hangs the redirect of `a && b <<E` on the whole list.
    let ends_with_it = |node: &&Node| node.end_byte() == command.end_byte();
    let statement = ancestors.iter().rev().find(|node| !ends_with_it(node));
    let redirects = statement.into_iter().flat_map(|node| children(*node));
    let redirects = redirects.filter(|node| node.kind() == "heredoc_redirect");
    let body = redirects
        .flat_map(children)
        .find(|node| node.kind() == "heredoc_body");
    body.map_or("", |body| text_of(body, script))
}
