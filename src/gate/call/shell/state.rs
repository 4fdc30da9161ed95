//! The state of a shell while a command is traced: its folder, its variables and the actions so far.

use std::cell::Cell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tree_sitter::Node;

use crate::gate::call::{Action, Edit};
use crate::scan::syntax::{children, text_of};
use crate::sys::Env;
use crate::text::pattern;

/// Variables, braces and `cd` each multiply text, so a short command could expand to gigabytes.
const MAX_EXPANDED_BYTES: usize = 16 << 20;

pub struct Shell<'a> {
    pub env: &'a Env,
    pub folder: PathBuf,
    /// Where `popd` returns to.
    pub pushed: Vec<PathBuf>,
    variables: HashMap<String, String>,
    pub actions: Vec<Action>,
    expanded: Cell<usize>,
}

impl<'a> Shell<'a> {
    pub fn new(env: &'a Env, folder: &Path) -> Self {
        Shell {
            env,
            folder: folder.into(),
            pushed: Vec::new(),
            variables: HashMap::new(),
            actions: Vec::new(),
            expanded: Cell::new(0),
        }
    }

    /// Adds `bytes` to the text expanded so far, and says whether that is within the limit.
    pub fn has_room_for(&self, bytes: usize) -> bool {
        self.expanded.update(|sum| sum.saturating_add(bytes));
        self.expanded.get() <= MAX_EXPANDED_BYTES
    }

    pub fn path(&self, word: &str) -> PathBuf {
        match self.has_room_for(self.folder.as_os_str().len() + word.len()) {
            true => self.env.anchor(&self.folder, Path::new(word)),
            false => PathBuf::new(),
        }
    }

    /// Records `action` on the path of each of `words`.
    pub fn record(&mut self, words: &[&str], action: impl Fn(PathBuf) -> Action) {
        for word in words {
            self.actions.push(action(self.path(word)));
        }
    }

    pub fn change(&mut self, words: &[&str], edit: Edit) {
        self.record(words, |path| Action::Change(path, edit.clone()));
    }

    pub fn assign(&mut self, assignment: Node, script: &str) {
        let [name, value] = ["name", "value"].map(|field| assignment.child_by_field_name(field));
        if let (Some(name), Some(value)) = (name, value) {
            let value = self.expand(text_of(value, script));
            self.variables.insert(text_of(name, script).into(), value);
        }
    }

    pub fn redirect(&mut self, redirect: Node, script: &str) {
        let Some(file) = redirect.child_by_field_name("destination") else {
            return;
        };
        let operator = script.get(redirect.start_byte()..file.start_byte());
        let operator = operator.unwrap_or_default();
        let file = self.expand(text_of(file, script));
        if operator.contains('>') && !operator.trim_end().ends_with('&') && file != "/dev/null" {
            self.change(&[&file], Edit::Unknown);
        }
    }

    pub fn words(&self, command: Node, script: &str) -> Vec<String> {
        let is_word = |node: &Node| {
            node.kind() != "variable_assignment" && !node.kind().ends_with("redirect")
        };
        let words = children(command).into_iter().filter(is_word);
        words
            .flat_map(|word| self.expand_braces(self.expand(text_of(word, script))))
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
            let is_pwd = name.eq_ignore_ascii_case("pwd");
            let folder = is_pwd.then(|| self.folder.to_string_lossy());
            let assigned = self.variables.get(name).map(String::as_str);
            let known = folder.as_deref().or(assigned).or(self.env.variable(name));
            let value = known.unwrap_or(default);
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
    fn expand_braces(&self, word: String) -> Vec<String> {
        let braced = || {
            let (before, rest) = word.split_once('{')?;
            let (list, after) = rest.split_once('}')?;
            let is_list = list.contains(',') && !word.contains(char::is_whitespace);
            let join = |one| [before, one, after].concat();
            (is_list && self.has_room_for(list.split(',').count() * word.len()))
                .then(|| list.split(',').map(join).collect())
        };
        braced().unwrap_or_else(|| vec![word.clone()])
    }
}
