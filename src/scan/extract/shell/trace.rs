//! Tracks data from one shell command to the next, through variables and files.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::words::{is_statement, unquoted, words_of};
use crate::scan::extract::flow::Flow;
use crate::scan::extract::syntax::{self, text_of};
use crate::snapshot::base_name;

/// Commands that write to a file named in their arguments.
const WRITERS: &[&str] = &[
    "curl",
    "wget",
    "tar",
    "zip",
    "cp",
    "mv",
    "tee",
    "gzip",
    "base64",
    "openssl",
    "xxd",
    "dd",
    "screencapture",
    "scrot",
];

struct Tracer<'a> {
    text: &'a str,
    flow: Flow<'a>,
}

pub fn flow_of<'a>(tree: &Tree, text: &'a str) -> Flow<'a> {
    let mut tracer = Tracer {
        text,
        flow: Flow::new(text),
    };
    syntax::walk(tree, |node, ancestors| {
        tracer.visit(node, ancestors);
        true
    });
    tracer.flow
}

/// The outermost statement that `node` is a direct part of.
fn statement_around(node: Node, ancestors: &[Node]) -> Range<usize> {
    let is_part = |parent: &&Node| {
        is_statement(parent) || matches!(parent.kind(), "file_redirect" | "heredoc_redirect")
    };
    let outermost = ancestors.iter().rev().take_while(is_part).last();
    outermost.unwrap_or(&node).byte_range()
}

/// A file's base name, which links the command that writes it to those that use it.
pub fn file_key(word: &str) -> &str {
    let path = unquoted(word).rsplit(['@', '=']).next().unwrap_or_default();
    base_name(unquoted(path))
}

impl<'a> Tracer<'a> {
    fn text(&self, node: Node) -> &'a str {
        text_of(node, self.text)
    }

    fn visit(&mut self, node: Node, ancestors: &[Node]) {
        let everywhere = 0..self.text.len();
        match node.kind() {
            "variable_name" => self.flow.note_use(self.text(node), node.start_byte()),
            "variable_assignment" | "for_statement" => {
                let field = |name| node.child_by_field_name(name);
                let end = field("body").map_or(node.end_byte(), |body| body.start_byte());
                if let Some(name) = field("name").or(field("variable")) {
                    (self.flow).define(self.text(name), node.start_byte()..end, everywhere);
                }
            }
            "file_redirect" => {
                let Some(file) = node.child_by_field_name("destination") else {
                    return;
                };
                let key = file_key(self.text(file));
                if !self.text(node).contains('>') {
                    self.flow.note_use(key, file.start_byte());
                } else if !matches!(key, "" | "1" | "2" | "null") {
                    self.flow
                        .define(key, statement_around(node, ancestors), everywhere);
                }
            }
            "command" => {
                let words = words_of(node, self.text);
                let is_writer = words
                    .first()
                    .is_some_and(|program| WRITERS.contains(&self.text(*program)));
                for word in &words {
                    let (written, key) = (self.text(*word), file_key(self.text(*word)));
                    if matches!(key, "" | ".") {
                        continue;
                    }
                    if written.contains(['/', '.', '$']) {
                        self.flow.note_use(key, word.start_byte());
                    }
                    if is_writer && !written.starts_with('-') && word != &words[0] {
                        let statement = statement_around(node, ancestors);
                        self.flow.define(key, statement, everywhere.clone());
                    }
                }
            }
            _ => {}
        }
    }
}
