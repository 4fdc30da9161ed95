//! Reads shell scripts and commands, with their variables expanded where possible.

mod trace;
mod words;

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::flow::Flow;
use super::syntax::{self, ReadNested, children, text_of};
use super::{embedded_text, observe, packages, unparsed};
use crate::item::content::Language;
use crate::scan::Capability;
use crate::scan::intent::{self, Intent};
use crate::scan::patterns::{self, Passage};
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::snapshot::base_name;
use crate::text::{self, pattern};
use words::{is_statement, unquoted, words_of};

const BUILTINS: &[&str] = &[
    ".", ":", "[", "break", "case", "cd", "continue", "do", "done", "echo", "else", "exit",
    "false", "fi", "local", "printf", "pwd", "read", "return", "set", "shift", "source", "test",
    "then", "trap", "true", "unset", "wait",
];

const OTHER_KEYWORDS: &[&str] = &["const", "def", "except", "from", "import", "print", "usage"];

struct Shell<'a> {
    source: &'a Source<'a>,
    tree: &'a Tree,
    /// Built on first use, since most scripts never need it.
    flow: OnceCell<Flow<'a>>,
    /// Variables with a constant value.
    literals: HashMap<&'a str, String>,
    functions: HashSet<&'a str>,
    comments: Vec<Range<usize>>,
    /// Whether the commands are really meant to be run, rather than shown as a warning.
    is_meant_to_run: bool,
    read_nested: ReadNested,
}

/// Returns whether the text could be parsed.
pub fn read(scan: &mut Scan, source: &Source, read_nested: ReadNested) -> bool {
    let Some(tree) = syntax::parse(&without_placeholders(source), Language::Shell) else {
        return false;
    };
    let is_meant_to_run = !source.context.is_sample
        || intent::of_introduction(scan.matcher, source) == Intent::Performed;
    let mut shell = Shell {
        source,
        tree: &tree,
        flow: OnceCell::new(),
        literals: HashMap::default(),
        functions: functions_in(&tree, source.text),
        comments: Vec::new(),
        is_meant_to_run,
        read_nested,
    };
    syntax::walk(&tree, |node, ancestors| shell.visit(scan, node, ancestors));
    embedded_text::comments(scan, source, &shell.comments);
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

/// Blanks out a sample's `<placeholders>`, `--choices a|b` and `$ ` prompts, which would parse as
/// shell syntax.
/// Offsets stay the same.
fn without_placeholders<'a>(source: &Source<'a>) -> Cow<'a, str> {
    if !source.context.is_sample || !source.text.contains(['<', '$', '|']) {
        return source.text.into();
    }
    let blank = |found: &regex::Captures| match &found[0] {
        "<<" => "<<".into(),
        other => other.replace(['<', '>', '|'], "_").replace('$', " "),
    };
    pattern!(r"<<|<[^\s<>()$&;][^<>()$&;\n]{0,40}[^\s<>]>|(?m:^[ \t]*\$ )|(?-u:[ =\[{][\w.-]+(?:\|[\w.-]+)+[\]}]|--[\w-]+[ =][\w.-]+(?:\|[\w.-]+)+)")
        .replace_all(source.text, blank)
}

/// A declaration with no assignment in it, such as `export -f git`.
fn is_bare_declaration(node: Node) -> bool {
    node.kind() == "declaration_command" && !children(node).iter().any(is_statement)
}

fn interpreter_language(program: &str) -> Option<Language> {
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

    fn visit(&mut self, scan: &mut Scan, node: Node, ancestors: &[Node]) -> bool {
        let kind = node.kind();
        let is_checked = is_statement(&node) || is_bare_declaration(node);
        if is_checked && !ancestors.last().is_some_and(is_statement) {
            self.check_statement(scan, node);
        }
        match kind {
            "command" => self.read_command(scan, node, ancestors.iter().any(Node::is_error)),
            "variable_assignment" => self.note_literal(node),
            "file_redirect" if self.is_meant_to_run && self.text(node).contains('>') => {
                let file = node.child_by_field_name("destination");
                if let Some(file) = file.map(|file| self.word(file))
                    && file.contains(['/', '.'])
                    && !file.starts_with("/dev/")
                {
                    scan.note(
                        Capability::Writes,
                        &file,
                        &self.source.part(node.byte_range()),
                    );
                }
            }
            "heredoc_body" => {
                let statement = ancestors.iter().rfind(|node| is_statement(node));
                let head = statement.and_then(|statement| self.text(*statement).lines().next());
                let mut words = head.unwrap_or_default().split_whitespace();
                let language = words.find_map(interpreter_language);
                (self.read_nested)(scan, &self.source.part(node.byte_range()), language);
            }
            "comment" => self.comments.push(node.byte_range()),
            "string" | "raw_string" if node.byte_range().len() >= 24 => {
                let content = self.source.part(node.start_byte() + 1..node.end_byte() - 1);
                patterns::check(scan, &content, Passage::EmbeddedText);
            }
            "ERROR" if !ancestors.iter().any(Node::is_error) => {
                unparsed::lines(scan, &self.source.part(node.byte_range()), Passage::Command)
            }
            _ => {}
        }
        true
    }

    fn note_literal(&mut self, assignment: Node) {
        let field = |name| assignment.child_by_field_name(name);
        let Some(name) = field("name").map(|name| self.text(name)) else {
            return;
        };
        let value = field("value").map(|value| self.word(value));
        match value.filter(|value| value.len() < 200 && !value.contains(['(', '`', '{'])) {
            Some(value) => self.literals.insert(name, value.into()),
            None => self.literals.remove(name),
        };
    }

    /// A word without its quotes, and with known variables filled in.
    fn word(&self, node: Node) -> Cow<'a, str> {
        self.expand_variables(unquoted(self.text(node)))
    }

    /// The text with each variable of known value replaced by it.
    fn expand_variables<'t>(&self, text: &'t str) -> Cow<'t, str> {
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

    fn check_statement(&self, scan: &mut Scan, node: Node) {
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
        let expanded = self.expand_variables(head);
        let statement = if expanded == head {
            self.source.part(range.clone())
        } else {
            self.source.derived(&expanded, range.clone())
        };
        let origins = || {
            let mut origins = self.flow().origins(range.clone());
            origins.push(text::head(input, 600));
            origins
        };
        patterns::check_with_origins(scan, &statement, Passage::Command, Some(&origins));
    }

    fn read_command(&self, scan: &mut Scan, command: Node, is_misparsed: bool) {
        let nodes = words_of(command, self.source.text);
        let words: Vec<Cow<str>> = nodes.iter().map(|word| self.word(*word)).collect();
        let Some(program) = words.first().map(|program| base_name(program)) else {
            return;
        };
        let language = interpreter_language(program);
        let inline_at = words
            .iter()
            .position(|word| matches!(&**word, "-c" | "-e" | "-lc" | "-Command" | "eval"));
        let inline_code = inline_at.and_then(|flag| nodes.get(flag + 1));
        let mut operands = nodes.iter().skip(usize::from(language.is_some()));
        if let Some(code) = inline_code.filter(|_| language.is_some()) {
            let quoted = self.source.part(code.byte_range());
            (self.read_nested)(
                scan,
                &quoted.narrow_to(unquoted(self.text(*code))),
                language,
            );
        } else if let Some(script) = operands.find(|word| !self.text(**word).starts_with('-'))
            && (language.is_some() || self.text(*script).contains(['/', '$']))
        {
            self.run_file(scan, command, *script);
        }
        if self.is_meant_to_run {
            let words: Vec<&str> = words.iter().map(|word| &**word).collect();
            let (written, line) = (self.source.part(command.byte_range()), words.join(" "));
            if !BUILTINS.contains(&program) && !self.functions.contains(program) {
                observe::command(scan, &written, &line);
                if !is_misparsed {
                    note_program(scan, &written, program, &words[1..]);
                }
            }
            scan.note_change(&line);
            scan.note_remote_write(&written, &line);
            packages::in_command(scan, &written, &words);
        }
    }

    /// If an earlier command wrote the file being run, checks that command as if piped to `sh`.
    fn run_file(&self, scan: &mut Scan, command: Node, script: Node) {
        let (file, start) = (trace::file_key(self.text(script)), command.start_byte());
        let writers = self.flow().values_of(file, start).into_iter();
        for writer in writers.filter(|writer| writer.end <= start) {
            let written = self.source.part(writer.clone()).text;
            let before_redirect = written.split('>').next().unwrap_or(written);
            let piped = format!("{} | sh", self.expand_variables(before_redirect));
            let piped = self.source.derived(&piped, command.byte_range());
            let origins = || self.flow().origins(writer.clone());
            patterns::check_with_origins(scan, &piped, Passage::Command, Some(&origins));
        }
    }
}

/// Notes a program, and the paths outside the project that it is given.
fn note_program(scan: &mut Scan, command: &Source, program: &str, arguments: &[&str]) {
    // Words such as `x = 1` or `f(x)` are another language's, in a sample that is labelled as shell.
    let is_other_language = arguments
        .first()
        .is_some_and(|first| first.starts_with(['=', '(']))
        || OTHER_KEYWORDS.contains(&program);
    if pattern!(r"^[a-z][0-9a-z_.+-]{1,40}$").is_match(program) && !is_other_language {
        scan.note(Capability::Programs, program, command);
    }
    let is_outside =
        |word: &&&str| pattern!(r"^(?:~|\$HOME|/etc|/var|/usr|/opt|/Library)/\S+$").is_match(word);
    for path in arguments.iter().filter(is_outside) {
        let kind = match program {
            "tee" | "rm" | "mkdir" | "touch" | "chmod" => Capability::Writes,
            "cp" | "mv" | "ln" | "install" | "rsync" if Some(path) == arguments.last() => {
                Capability::Writes
            }
            _ => Capability::Reads,
        };
        scan.note(kind, path, command);
    }
}
