//! Picks statements and their words out of a shell syntax tree.

use tree_sitter::Node;

use crate::scan::extract::syntax::{children, text_of};
use crate::text;

pub fn is_statement(node: &Node) -> bool {
    matches!(
        node.kind(),
        "pipeline" | "redirected_statement" | "command" | "variable_assignment"
    )
}

pub fn unquoted(word: &str) -> &str {
    word.trim_matches(['"', '\''])
}

/// The program and its arguments, without wrappers such as `sudo`.
pub fn words_of<'t>(command: Node<'t>, script: &str) -> Vec<Node<'t>> {
    let is_word = |node: &Node| {
        let kind = node.kind();
        kind != "variable_assignment" && !kind.ends_with("redirect")
    };
    let is_wrapper = |node: &Node| text::shell::can_precede_program(text_of(*node, script));
    children(command)
        .into_iter()
        .filter(is_word)
        .skip_while(is_wrapper)
        .collect()
}
