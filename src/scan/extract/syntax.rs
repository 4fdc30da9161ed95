//! Parsing shell and JavaScript with tree-sitter, within limits that count work and not time.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, Parser, Tree};

use crate::item::content::Language;
use crate::text::pattern;

/// Larger scripts are bundles or data; they are scanned line by line.
pub const MAX_PARSED_BYTES: usize = 256 << 10;
/// A command is read with all that is nested in it, so the work grows with the square of this.
const MAX_SHELL_DEPTH: usize = 400;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

pub fn parse(text: &str, language: Language) -> Option<Tree> {
    let grammar = match language {
        _ if text.len() > MAX_PARSED_BYTES => return None,
        Language::Shell => tree_sitter_bash::LANGUAGE,
        Language::JavaScript => tree_sitter_javascript::LANGUAGE,
        _ => tree_sitter_typescript::LANGUAGE_TSX,
    };
    // The parser reports about every hundred steps; error recovery can otherwise run away.
    let mut reports_left = 100 + text.len() / 20;
    let mut give_up = |_: &tree_sitter::ParseState| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let script = (language == Language::Shell).then(|| without_false_comments(text));
    let text = (script.as_deref()).map_or(text.into(), without_wide_brace_starts);
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.set_language(&grammar.into()).ok()?;
        let mut input = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(
            &mut input,
            None,
            Some(ParseOptions::new().progress_callback(&mut give_up)),
        )
    });
    tree.filter(|tree| language != Language::Shell || !is_deeper_than(MAX_SHELL_DEPTH, tree))
}

fn is_deeper_than(most: usize, tree: &Tree) -> bool {
    if tree.root_node().descendant_count() <= most {
        return false;
    }
    let mut is_deeper = false;
    walk(tree, |node, ancestors| {
        is_deeper |= ancestors.len() > most;
        !is_deeper && ancestors.len() + node.descendant_count() > most
    });
    is_deeper
}

/// tree-sitter-bash 0.25.1 looks for `{1..9}` by passing any character to C's `isdigit`, which
/// reads out of bounds above U+00FF and can crash. As many letters as such a character has bytes
/// stand in for it, so that offsets still hold.
fn without_wide_brace_starts(script: &str) -> Cow<'_, str> {
    let wide = pattern!(r"(\{[0-9]*(?:\.\.[0-9]*)?)([^\x00-\xFF])");
    wide.replace_all(script, |found: &regex::Captures| {
        format!("{}{}", &found[1], "x".repeat(found[2].len()))
    })
}

/// To a shell, CR is a letter like any other, so a `#` after it starts no comment. The grammar
/// takes it for a space.
fn without_false_comments(script: &str) -> Cow<'_, str> {
    pattern!(r"([\r\x0B\x0C])#").replace_all(script, "${1}x")
}

/// Visits named nodes in source order, each with its ancestors, without recursion. `visit` says
/// whether to look inside the node.
pub fn walk<'t>(tree: &'t Tree, mut visit: impl FnMut(Node<'t>, &[Node<'t>]) -> bool) {
    let mut cursor = tree.walk();
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        let is_wanted = node.is_named() && visit(node, &ancestors);
        if is_wanted && node.named_child_count() > 0 && cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            ancestors.pop();
        }
    }
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

pub fn text_of<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}
