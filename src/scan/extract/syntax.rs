//! Parses scripts with tree-sitter, within limits that count work rather than time.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, Parser, Tree};

use crate::item::content::Language;
use crate::scan::source::Source;
use crate::scan::state::Scan;
use crate::text::pattern;

/// Larger scripts are bundles or data; they are scanned line by line.
const MAX_PARSED_BYTES: usize = 256 << 10;
/// A command is read with all that is nested in it, so the work grows with the square of this.
const MAX_SHELL_DEPTH: usize = 400;
/// A lexer's lookahead can be quadratic, as Python's is over comment lines. It is given the text in
/// chunks of this size, so that its rereading can be counted and stopped.
const CHUNK_BYTES: usize = 1024;

/// Scans code found inside other code, such as the script after `python -c`.
pub type ReadNested = fn(&mut Scan, &Source, Option<Language>);

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

pub fn parse(text: &str, language: Language) -> Option<Tree> {
    if text.len() > MAX_PARSED_BYTES {
        return None;
    }
    match language {
        Language::Shell => {
            let script = without_false_comments(text);
            let script = without_wide_brace_starts(&script);
            let tree = run_parser(&script, tree_sitter_bash::LANGUAGE.into())?;
            (!is_deeper_than(MAX_SHELL_DEPTH, &tree)).then_some(tree)
        }
        Language::Python if has_too_many_indents(text) => None,
        Language::Python => {
            let grammar = tree_sitter_python::LANGUAGE.into();
            run_parser(&without_lone_crs(text), grammar)
        }
        Language::JavaScript => run_parser(text, tree_sitter_javascript::LANGUAGE.into()),
        _ => run_parser(text, tree_sitter_typescript::LANGUAGE_TSX.into()),
    }
}

fn run_parser(text: &str, grammar: tree_sitter::Language) -> Option<Tree> {
    // The parser reports about every hundred steps; error recovery can otherwise run away.
    let mut reports_left = 100 + text.len() / 20;
    let mut give_up = |_: &tree_sitter::ParseState| {
        reports_left = reports_left.saturating_sub(1);
        match reports_left {
            0 => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        }
    };
    let mut chunks_left = 10_000 + text.len() / 4;
    let mut next_chunk = |offset: usize, _| {
        let rest = text.as_bytes().get(offset..).unwrap_or_default();
        chunks_left = chunks_left.saturating_sub(usize::from(rest.len() > CHUNK_BYTES));
        let length = if chunks_left == 0 { 0 } else { CHUNK_BYTES };
        rest.get(..length).unwrap_or(rest)
    };
    let tree = PARSER.with_borrow_mut(|parser| {
        parser.set_language(&grammar).ok()?;
        let options = ParseOptions::new().progress_callback(&mut give_up);
        parser.parse_with_options(&mut next_chunk, None, Some(options))
    });
    tree.filter(|_| chunks_left > 0)
}

/// tree-sitter-python 0.25 overruns a buffer from about 380 levels of indentation; Python allows
/// 100. Indents of under 16 bytes come in fewer than 128 widths, so only longer ones are counted.
fn has_too_many_indents(script: &str) -> bool {
    let indents = pattern!(r"(?:[ \t]|\\\r?\n|\\\r){16,}").find_iter(script);
    let distinct: HashSet<&str> = indents.map(|indent| indent.as_str()).collect();
    distinct.len() > 200
}

/// Python ends a line, and so a comment, at a CR without an LF. The grammar does not.
fn without_lone_crs(script: &str) -> Cow<'_, str> {
    let with_lf = |line_end: &regex::Captures| match &line_end[0] {
        "\r" => "\n",
        _ => "\r\n",
    };
    pattern!(r"\r\n?").replace_all(script, with_lf)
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

/// To a shell, CR is an ordinary character, so a `#` after it starts no comment. The grammar
/// treats it as a space.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_script_that_makes_the_lexer_reread_it_is_given_up() {
        let nested = "f(".repeat(40_000) + &")".repeat(40_000);
        assert!(parse(&nested, Language::Shell).is_none());
    }

    #[test]
    fn a_character_may_lie_across_two_chunks() {
        let script = format!("echo {}; ls", "語".repeat(CHUNK_BYTES));
        let tree = parse(&script, Language::Shell).unwrap();
        assert!(!tree.root_node().has_error());
        assert_eq!(tree.root_node().named_child_count(), 2);
    }
}
