//! Outlines Python with Ruff's parser, which is many times faster than tree-sitter's.

use std::ops::Range;

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal, walk_body};
use ruff_python_ast::{
    Alias, AnyNodeRef, ArgOrKeyword, Expr, ExprAttribute, ExprCall, PySourceType, StmtFunctionDef,
};
use ruff_text_size::Ranged;

use super::outline::{Argument, Call, Function, Outline, is_adding_method};
use crate::text::LineIndex;

/// What is nested deeper than this is scanned line by line.
const MAX_DEPTH: usize = 150;
/// Freeing a syntax tree recurses, and each byte of source can add a level.
const STACK_PER_BYTE: usize = 512;
const MIN_STACK: usize = 1 << 20;
/// The parser takes kilobytes of stack for each of these, and has no limit of its own.
const MAX_OPEN_TOKENS: usize = 10_000;

pub fn outline(text: &str) -> Option<Outline<'_>> {
    if text.len() > MAX_OPEN_TOKENS && is_too_nested(text) {
        return None;
    }
    let stack = MIN_STACK + text.len() * STACK_PER_BYTE;
    stacker::maybe_grow(stack, stack, || {
        let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
        let mut reader = Reader {
            script: Outline::new(text),
            functions: Vec::new(),
            depth: 0,
        };
        walk_body(&mut reader, parsed.suite());
        let mut script = reader.script;
        let comments = (parsed.tokens().iter()).filter(|token| token.kind() == TokenKind::Comment);
        script.comments = comments.map(span).collect();
        let errors = parsed.errors().iter().map(|error| span(&error.location));
        script.unparsed.extend(errors);
        script.unparsed = whole_lines(script.unparsed, text);
        Some(script)
    })
}

/// Counts the tokens that no comma, closing bracket or line end has finished with.
fn is_too_nested(text: &str) -> bool {
    use TokenKind as Token;
    let mut lexer = ruff_python_parser::lexer::lex(text, ruff_python_parser::Mode::Module);
    let (mut open, mut at_brackets) = (0, Vec::new());
    while open <= MAX_OPEN_TOKENS {
        open += 1;
        match lexer.next_token() {
            Token::EndOfFile => return false,
            Token::Lpar | Token::Lsqb | Token::Lbrace => at_brackets.push(open),
            Token::Rpar | Token::Rsqb | Token::Rbrace => open = at_brackets.pop().unwrap_or(open),
            Token::Comma | Token::Newline => open = at_brackets.last().copied().unwrap_or(0),
            _ => {}
        }
    }
    true
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.range().into()
}

/// The lines that the ranges touch, each once.
fn whole_lines(mut ranges: Vec<Range<usize>>, text: &str) -> Vec<Range<usize>> {
    let index = std::cell::LazyCell::new(|| LineIndex::new(text));
    let line_at = |offset| index.range_of(index.line_of(offset));
    ranges.sort_by_key(|range| range.start);
    let mut lines: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        let last_byte = range.end.saturating_sub(1).max(range.start);
        let (start, end) = (line_at(range.start).start, line_at(last_byte).end);
        match lines.last_mut() {
            Some(last) if start <= last.end => last.end = last.end.max(end),
            _ => lines.push(start..end),
        }
    }
    lines
}

struct Reader<'a> {
    script: Outline<'a>,
    /// The functions around the current node, outermost first.
    functions: Vec<(&'a str, Range<usize>)>,
    depth: usize,
}

impl<'t> SourceOrderVisitor<'t> for Reader<'_> {
    fn enter_node(&mut self, node: AnyNodeRef<'t>) -> TraversalSignal {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            self.script.unparsed.push(span(&node));
            return TraversalSignal::Skip;
        }
        self.visit(node);
        TraversalSignal::Traverse
    }

    fn leave_node(&mut self, node: AnyNodeRef<'t>) {
        if self.depth <= MAX_DEPTH && matches!(node, AnyNodeRef::StmtFunctionDef(_)) {
            self.functions.pop();
        }
        self.depth -= 1;
    }
}

fn is_own_field(attribute: &ExprAttribute) -> bool {
    matches!(&*attribute.value, Expr::Name(object) if object.id.as_str() == "self")
}

impl<'a> Reader<'a> {
    fn text(&self, node: &impl Ranged) -> &'a str {
        self.script.text_at(span(node))
    }

    fn visit(&mut self, node: AnyNodeRef) {
        use AnyNodeRef as Node;
        let range = span(&node);
        match node {
            Node::ExprName(name) if name.id.as_str() != "self" => {
                self.script.flow.note_use(self.text(name), range.start)
            }
            Node::ExprAttribute(field) if is_own_field(field) => {
                self.script.flow.note_use(self.text(field), range.start)
            }
            Node::StringLiteral(_)
            | Node::BytesLiteral(_)
            | Node::FString(_)
            | Node::TString(_) => self.script.note_string(range),
            Node::StmtAssign(assignment) => self.assign(&assignment.targets, range),
            Node::StmtAnnAssign(assignment) => self.assign([&*assignment.target], range),
            Node::StmtAugAssign(assignment) => self.assign([&*assignment.target], range),
            Node::ExprNamed(assignment) => self.assign([&*assignment.target], range),
            Node::StmtFor(each) => self.define(&each.target, span(&*each.iter), false),
            // A comprehension's variable is used before it is written.
            Node::Comprehension(each) => self.define(&each.target, span(&each.iter), true),
            Node::WithItem(item) => {
                if let Some(target) = &item.optional_vars {
                    self.define(target, range, false);
                }
            }
            Node::StmtImport(import) => self.import(&import.names, range),
            Node::StmtImportFrom(import) => self.import(&import.names, range),
            Node::ExprCall(call) => self.note_call(call),
            Node::StmtReturn(_) => {
                if let Some((name, _)) = self.functions.last() {
                    let everywhere = self.script.everywhere();
                    self.script.flow.define_anywhere(name, range, everywhere);
                }
            }
            Node::StmtFunctionDef(function) => self.note_function(function),
            _ => {}
        }
    }

    fn scope(&self) -> Range<usize> {
        (self.functions.last()).map_or(self.script.everywhere(), |(_, body)| body.clone())
    }

    fn assign<'t>(&mut self, targets: impl IntoIterator<Item = &'t Expr>, range: Range<usize>) {
        for target in targets {
            self.define(target, range.clone(), false);
        }
        self.script.note_statement(range);
    }

    fn import(&mut self, aliases: &[Alias], statement: Range<usize>) {
        for alias in aliases {
            let path = self.text(alias.asname.as_ref().unwrap_or(&alias.name));
            let (name, scope) = (path.split('.').next().unwrap_or(path), self.scope());
            self.script.flow.define(name, statement.clone(), scope);
        }
        self.script.note_statement(statement);
    }

    /// Gives a value to every name in `target`, which may be a tuple, a member or an element.
    fn define(&mut self, target: &Expr, value: Range<usize>, is_unordered: bool) {
        let mut pending = vec![target];
        while let Some(target) = pending.pop() {
            let (name, scope, everywhere) =
                (self.text(target), self.scope(), self.script.everywhere());
            let flow = &mut self.script.flow;
            match target {
                Expr::Name(_) if is_unordered => flow.define_anywhere(name, value.clone(), scope),
                Expr::Name(_) => flow.define(name, value.clone(), scope),
                Expr::Attribute(field) if is_own_field(field) => {
                    flow.define_anywhere(name, value.clone(), everywhere)
                }
                Expr::Attribute(member) => pending.push(&member.value),
                Expr::Subscript(element) => pending.push(&element.value),
                Expr::Starred(rest) => pending.push(&rest.value),
                Expr::Call(call) => pending.push(&call.func),
                Expr::Tuple(tuple) => pending.extend(&tuple.elts),
                Expr::List(list) => pending.extend(&list.elts),
                _ => {}
            }
        }
    }

    fn note_call(&mut self, call: &ExprCall) {
        let describe = |argument: ArgOrKeyword| {
            let kind = match argument {
                ArgOrKeyword::Arg(Expr::List(_)) => Argument::List,
                ArgOrKeyword::Arg(_) => Argument::Value,
                ArgOrKeyword::Keyword(keyword) => match &keyword.arg {
                    Some(name) => Argument::Keyword(self.text(name)),
                    None => Argument::Setting,
                },
            };
            (span(&argument), kind)
        };
        self.script.note_call(Call {
            range: span(call),
            callee: self.text(&*call.func),
            arguments: call.arguments.iter_source_order().map(describe).collect(),
        });
        if let Expr::Attribute(method) = &*call.func
            && is_adding_method(&method.attr)
        {
            self.define(&method.value, span(call), false);
        }
    }

    fn note_function(&mut self, function: &StmtFunctionDef) {
        let name = self.text(&function.name);
        let parameters = (function.parameters.iter())
            .map(|parameter| self.text(parameter.name()))
            .filter(|parameter| *parameter != "self");
        let known = Function {
            parameters: parameters.collect(),
            scope: span(function),
        };
        self.script.functions.insert(name, known);
        self.functions.push((name, span(function)));
    }
}
