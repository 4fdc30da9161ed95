//! Shell scripts and commands: pipelines with their variables filled in.

mod trace;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use tree_sitter::{Node, Tree};

use super::flow::Flow;
use super::syntax::{self, children, text_of};
use super::{in_language, lines, packages, remarks};
use crate::item::content::Language;
use crate::scan::capabilities::entry;
use crate::scan::inspection::Inspection;
use crate::scan::judge::{self, Form};
use crate::scan::source::Source;
use crate::scan::stance::{self, Stance};
use crate::snapshot::base_name;
use crate::text::{self, pattern};

const BUILTINS: &[&str] = &[
    ".", ":", "[", "break", "case", "cd", "continue", "do", "done", "echo", "else", "exit",
    "false", "fi", "local", "printf", "pwd", "read", "return", "set", "shift", "source", "test",
    "then", "trap", "true", "unset", "wait",
];

struct Shell<'a> {
    source: &'a Source<'a>,
    tree: &'a Tree,
    /// Most scripts never need it.
    flow: OnceCell<Flow<'a>>,
    /// Variables whose value is written out.
    literals: HashMap<&'a str, String>,
    functions: HashSet<&'a str>,
    comments: Vec<Range<usize>>,
    /// Whether the commands are really meant to be run, rather than shown as a warning.
    is_meant: bool,
}

/// Returns whether the text could be parsed.
pub fn read(inspection: &mut Inspection, source: &Source) -> bool {
    let Some(tree) = syntax::parse(&parseable(source), Language::Shell) else {
        return false;
    };
    let is_meant = !source.setting.is_sample
        || stance::of_introduction(inspection.matcher, source) == Stance::Done;
    let mut shell = Shell {
        source,
        tree: &tree,
        flow: OnceCell::new(),
        literals: HashMap::default(),
        functions: functions_in(&tree, source.text),
        comments: Vec::new(),
        is_meant,
    };
    syntax::walk(&tree, |node, ancestors| {
        shell.visit(inspection, node, ancestors)
    });
    remarks::comments(inspection, source, &shell.comments);
    true
}

fn functions_in<'a>(tree: &Tree, script: &'a str) -> HashSet<&'a str> {
    let mut names = HashSet::default();
    if pattern!(r"function|\(\s*\)").is_match(script) {
        syntax::walk(tree, |node, _| {
            let name =
                (node.kind() == "function_definition").then(|| node.child_by_field_name("name"));
            names.extend(name.flatten().map(|name| text_of(name, script)));
            true
        });
    }
    names
}

/// Documents write `<placeholders>` and `$ ` prompts, which would parse as something else.
/// Offsets stay the same.
fn parseable<'a>(source: &Source<'a>) -> Cow<'a, str> {
    if !source.setting.is_sample || !source.text.contains(['<', '$']) {
        return source.text.into();
    }
    let blank = |found: &regex::Captures| found[0].replace(['<', '>', '|'], "_").replace('$', " ");
    pattern!(r"<[^\s<>()$&;][^<>()$&;\n]{0,40}[^\s<>]>|(?m:^[ \t]*\$ )")
        .replace_all(source.text, blank)
}

fn is_statement(node: &Node) -> bool {
    matches!(
        node.kind(),
        "pipeline" | "redirected_statement" | "command" | "variable_assignment"
    )
}

/// Such as `export -f git`. In `export a=b`, the statement is the assignment.
fn is_bare_declaration(node: Node) -> bool {
    node.kind() == "declaration_command" && !children(node).iter().any(is_statement)
}

fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}

/// The program and its arguments, without wrappers such as `sudo`.
fn words_of<'t>(command: Node<'t>, script: &str) -> Vec<Node<'t>> {
    let is_word = |node: &Node| {
        let kind = node.kind();
        kind != "variable_assignment" && !kind.ends_with("redirect")
    };
    let is_lead = |node: &Node| text::shell::is_lead(text_of(*node, script));
    children(command)
        .into_iter()
        .filter(is_word)
        .skip_while(is_lead)
        .collect()
}

fn is_interpreter(program: &str) -> Option<Language> {
    match program {
        "source" | "." | "eval" => Some(Language::Shell),
        "perl" | "ruby" | "php" | "pwsh" | "powershell" | "osascript" => Some(Language::OtherCode),
        "sh" | "bash" | "zsh" | "dash" | "python" | "python3" | "node" => Language::named(program),
        _ => None,
    }
}

impl<'a> Shell<'a> {
    fn text(&self, node: Node) -> &'a str {
        text_of(node, self.source.text)
    }

    fn flow(&self) -> &Flow<'a> {
        self.flow
            .get_or_init(|| trace::flow_of(self.tree, self.source.text))
    }

    fn visit(&mut self, inspection: &mut Inspection, node: Node, ancestors: &[Node]) -> bool {
        let kind = node.kind();
        let is_judged = is_statement(&node) || is_bare_declaration(node);
        if is_judged && !ancestors.last().is_some_and(is_statement) {
            self.judge_statement(inspection, node);
        }
        match kind {
            "command" => self.read_command(inspection, node),
            "variable_assignment" => self.note_literal(node),
            "file_redirect" if self.is_meant && self.text(node).contains('>') => {
                let file = node
                    .child_by_field_name("destination")
                    .map(|file| self.filled(unquoted(self.text(file))));
                let is_path =
                    |file: &Cow<str>| file.contains(['/', '.']) && !file.starts_with("/dev/");
                inspection
                    .capabilities
                    .writes
                    .extend(file.filter(is_path).map(|file| entry(&file)));
            }
            "heredoc_body" => {
                let head = ancestors
                    .iter()
                    .rfind(|node| is_statement(node))
                    .map(|statement| self.text(*statement));
                let language = head.and_then(|head| {
                    head.lines()
                        .next()?
                        .split_whitespace()
                        .find_map(is_interpreter)
                });
                in_language(inspection, &self.source.part(node.byte_range()), language);
            }
            "comment" => self.comments.push(node.byte_range()),
            "string" | "raw_string" if node.byte_range().len() >= 24 => {
                judge::plain(
                    inspection,
                    &self.source.part(node.start_byte() + 1..node.end_byte() - 1),
                    Form::Remark,
                );
            }
            "ERROR" if !ancestors.iter().any(Node::is_error) => lines(
                inspection,
                &self.source.part(node.byte_range()),
                Form::Command,
            ),
            _ => {}
        }
        true
    }

    fn note_literal(&mut self, assignment: Node) {
        let Some(name) = assignment
            .child_by_field_name("name")
            .map(|name| self.text(name))
        else {
            return;
        };
        let value = assignment
            .child_by_field_name("value")
            .map(|value| self.filled(unquoted(self.text(value))));
        match value.filter(|value| value.len() < 200 && !value.contains(['(', '`', '{'])) {
            Some(value) => self.literals.insert(name, value.into()),
            None => self.literals.remove(name),
        };
    }

    /// The text with each variable of known value replaced by it.
    fn filled<'t>(&self, text: &'t str) -> Cow<'t, str> {
        if self.literals.is_empty() || !text.contains('$') {
            return text.into();
        }
        let value = |found: &regex::Captures| {
            let name = found[0].trim_matches(['$', '{', '}']);
            self.literals
                .get(name)
                .map_or(found[0].to_owned(), String::clone)
        };
        pattern!(r"\$(?:[A-Za-z_][0-9A-Za-z_]*|\{[0-9A-Za-z_]+\})").replace_all(text, value)
    }

    fn judge_statement(&self, inspection: &mut Inspection, node: Node) {
        let written = self.text(node);
        // A here-document is the statement's input, and is read on its own as well.
        let is_heredoc = written.contains("<<")
            && children(node)
                .iter()
                .any(|child| child.kind() == "heredoc_redirect");
        let (head, input) = written
            .split_once('\n')
            .filter(|_| is_heredoc)
            .unwrap_or((written, ""));
        let is_long_block = head.len() > 600
            && node
                .child_by_field_name("body")
                .is_some_and(|body| !is_statement(&body));
        if is_long_block {
            return;
        }
        let range = node.start_byte()..node.start_byte() + head.len();
        let filled = self.filled(head);
        let statement = if filled == head {
            self.source.part(range.clone())
        } else {
            self.source.rewritten(&filled, range.clone())
        };
        let origins = || {
            [
                self.flow().origins(range.clone()),
                vec![text::head(input, 600)],
            ]
            .concat()
        };
        judge::passage(inspection, &statement, Form::Command, &origins);
    }

    fn read_command(&self, inspection: &mut Inspection, command: Node) {
        let nodes = words_of(command, self.source.text);
        let words: Vec<Cow<str>> = nodes
            .iter()
            .map(|word| self.filled(unquoted(self.text(*word))))
            .collect();
        let Some(program) = words.first().map(|program| base_name(program)) else {
            return;
        };
        let language = is_interpreter(program);
        let inline_at = words
            .iter()
            .position(|word| matches!(&**word, "-c" | "-e" | "-lc" | "-Command" | "eval"));
        match inline_at
            .and_then(|flag| nodes.get(flag + 1))
            .filter(|_| language.is_some())
        {
            Some(code) => in_language(
                inspection,
                &self
                    .source
                    .part(code.byte_range())
                    .holding(unquoted(self.text(*code))),
                language,
            ),
            None => {
                let script = nodes
                    .iter()
                    .skip(usize::from(language.is_some()))
                    .find(|word| !self.text(**word).starts_with('-'));
                script
                    .filter(|script| language.is_some() || self.text(**script).contains(['/', '$']))
                    .inspect(|script| self.run_file(inspection, command, **script));
            }
        }
        if self.is_meant {
            let words: Vec<&str> = words.iter().map(|word| &**word).collect();
            self.note_capabilities(inspection, program, &words);
            let (written, line) = (self.source.part(command.byte_range()), words.join(" "));
            inspection.note_change(&line);
            inspection.note_outside_write(&written, &line);
            packages::in_command(inspection, &written, &words);
        }
    }

    /// Running a file that an earlier command wrote is judged as if that command were piped to a shell.
    fn run_file(&self, inspection: &mut Inspection, command: Node, script: Node) {
        for writer in self
            .flow()
            .values_of(trace::file_key(self.text(script)), command.start_byte())
        {
            let written = self.source.part(writer.clone()).text;
            let piped = format!(
                "{} | sh",
                self.filled(written.split('>').next().unwrap_or(written))
            );
            if writer.end <= command.start_byte() {
                judge::passage(
                    inspection,
                    &self.source.rewritten(&piped, command.byte_range()),
                    Form::Command,
                    &|| self.flow().origins(writer.clone()),
                );
            }
        }
    }

    fn note_capabilities(&self, inspection: &mut Inspection, program: &str, words: &[&str]) {
        let capabilities = &mut inspection.capabilities;
        if BUILTINS.contains(&program) || self.functions.contains(program) {
            return;
        }
        if pattern!(r"^[a-z][0-9a-z_.+-]{1,40}$").is_match(program) {
            capabilities.programs.insert(program.into());
        }
        capabilities.observe_command(&words.join(" "));
        let is_outside = |word: &&&str| {
            pattern!(r"^(?:~|\$HOME|/etc|/var|/usr|/opt|/Library)/\S+$").is_match(word)
        };
        for path in words[1..].iter().filter(is_outside) {
            let is_last = Some(path) == words.last();
            match program {
                "tee" | "rm" | "mkdir" | "touch" | "chmod" => {
                    capabilities.writes.insert(entry(path))
                }
                "cp" | "mv" | "ln" | "install" | "rsync" if is_last => {
                    capabilities.writes.insert(entry(path))
                }
                _ => capabilities.reads.insert(entry(path)),
            };
        }
    }
}
