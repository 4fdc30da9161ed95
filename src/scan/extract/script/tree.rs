//! Builds an `Outline` from a syntax tree. One walk serves Python, JavaScript and TypeScript, whose
//! grammars mostly have different names for the same things.

use std::cell::LazyCell;
use std::ops::Range;

use tree_sitter::Node;

use super::outline::{Argument, Call, Function, Outline};
use crate::item::content::Language;
use crate::scan::extract::syntax::{self, children, text_of};
use crate::text::{LineIndex, pattern};

/// A longer callback is checked statement by statement, not as part of its call.
const MAX_INLINE_FUNCTION: usize = 240;
/// Python that is nested deeper than this is scanned line by line.
const MAX_PYTHON_DEPTH: usize = 150;
/// `items.append(x)` gives `items` a value, just as an assignment does.
const ADDING_METHODS: &str =
    "append extend add update push set write writestr connect attach set_content add_attachment";

pub fn outline(text: &str, language: Language) -> Option<Outline<'_>> {
    let tree = syntax::parse(text, language)?;
    let mut walker = Walker {
        script: Outline::new(text),
        is_python: language == Language::Python,
        functions: Vec::new(),
    };
    syntax::walk(&tree, |node, ancestors| walker.visit(node, ancestors));
    if walker.is_python {
        walker.script.unparsed = whole_lines(&walker.script.unparsed, text);
    }
    Some(walker.script)
}

/// The lines that the sorted ranges touch, each once.
fn whole_lines(ranges: &[Range<usize>], text: &str) -> Vec<Range<usize>> {
    let index = LazyCell::new(|| LineIndex::new(text));
    let line_at = |offset| index.range_of(index.line_of(offset));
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

struct Walker<'a> {
    script: Outline<'a>,
    is_python: bool,
    /// The name and extent of each function around the current node, outermost first.
    functions: Vec<(Option<&'a str>, Range<usize>)>,
}

fn is_function(kind: &str) -> bool {
    matches!(
        kind,
        "function_definition"
            | "function_declaration"
            | "function_expression"
            | "arrow_function"
            | "method_definition"
    )
}

/// Python's grammar also uses `identifier` for the names of attributes, keywords and modules.
fn is_variable(identifier: Node, parent: &Node) -> bool {
    let is_first = identifier.start_byte() == parent.start_byte();
    match parent.kind() {
        "attribute" => is_first,
        "keyword_argument" | "default_parameter" => !is_first,
        "dotted_name" | "aliased_import" | "lambda_parameters" => false,
        _ => true,
    }
}

impl<'a> Walker<'a> {
    fn text(&self, node: Node) -> &'a str {
        text_of(node, self.script.text)
    }

    /// Returns whether to look inside the node.
    fn visit(&mut self, node: Node, ancestors: &[Node]) -> bool {
        let range = node.byte_range();
        if self.is_python && ancestors.len() > MAX_PYTHON_DEPTH {
            self.script.unparsed.push(range);
            return false;
        }
        while (self.functions.pop_if(|(_, body)| body.end <= range.start)).is_some() {}
        let field = |name: &str| node.child_by_field_name(name);
        match node.kind() {
            "identifier" | "shorthand_property_identifier" => {
                let is_variable = |parent| is_variable(node, parent);
                if !self.is_self(self.text(node)) && ancestors.last().is_none_or(is_variable) {
                    self.script.flow.note_use(self.text(node), range.start);
                }
            }
            "attribute" | "member_expression" if self.is_own_field(node) => {
                self.script.flow.note_use(self.text(node), range.start)
            }
            "string" | "template_string" => self.script.note_string(range),
            "comment" => self.script.comments.push(range),
            "ERROR" if !ancestors.iter().any(Node::is_error) => self.script.unparsed.push(range),
            "assignment"
            | "augmented_assignment"
            | "named_expression"
            | "assignment_expression"
            | "augmented_assignment_expression"
            | "variable_declarator"
                if !field("value").is_some_and(|value| is_function(value.kind())) =>
            {
                // In Python's `a = b = 1`, both names have the whole statement as their value.
                let chain = ancestors.iter().rev();
                let outermost = chain
                    .take_while(|outer| outer.kind() == "assignment")
                    .last();
                let statement = outermost.unwrap_or(&node).byte_range();
                self.define(field("left").or_else(|| field("name")), &statement, false);
                self.script.note_statement(range);
            }
            kind @ ("for_statement" | "for_in_statement" | "for_in_clause") => {
                if let Some(iterable) = field("right") {
                    // A comprehension uses its variable before it defines it.
                    let is_hoisted = kind == "for_in_clause";
                    self.define(field("left"), &self.value_range(iterable), is_hoisted);
                }
            }
            "with_item" => {
                let alias = field("value").and_then(|value| value.child_by_field_name("alias"));
                self.define(alias, &range, false);
            }
            "import_statement" | "import_from_statement" => {
                self.note_import(node);
                // Only Python commonly has comments inside its imports.
                return self.is_python;
            }
            "call" | "call_expression" | "new_expression" => self.note_call(node),
            "return_statement" => self.note_return_value(range),
            kind if is_function(kind) => self.note_function(node, ancestors.last()),
            _ => {}
        }
        true
    }

    fn is_self(&self, name: &str) -> bool {
        self.is_python && name == "self"
    }

    fn is_own_field(&self, member: Node) -> bool {
        let object = member.child_by_field_name("object");
        object.is_some_and(|object| matches!(self.text(object), "self" | "this"))
    }

    /// Python's enclosing parentheses are left out, since a finding's id covers its values' text.
    fn value_range(&self, value: Node) -> Range<usize> {
        let is_wrapped = self.is_python && value.kind() == "parenthesized_expression";
        let inner = value.named_child(0).filter(|_| is_wrapped);
        inner.unwrap_or(value).byte_range()
    }

    /// Gives a value to every name in `target`, which may be a tuple, a member or an element.
    fn define(&mut self, target: Option<Node>, value: &Range<usize>, is_hoisted: bool) {
        let everywhere = self.script.everywhere();
        let scope = (self.functions.last()).map_or(everywhere.clone(), |(_, body)| body.clone());
        let mut pending: Vec<Node> = target.into_iter().collect();
        while let Some(node) = pending.pop() {
            let (name, value) = (self.text(node), value.clone());
            match node.kind() {
                "identifier" if is_hoisted => {
                    self.script.flow.define_hoisted(name, value, scope.clone())
                }
                "identifier" | "shorthand_property_identifier_pattern" => {
                    self.script.flow.define(name, value, scope.clone())
                }
                "attribute" | "member_expression" if self.is_own_field(node) => {
                    (self.script.flow).define_hoisted(name, value, everywhere.clone())
                }
                "attribute" | "subscript" | "call" | "dotted_name" => {
                    pending.extend(node.named_child(0))
                }
                "member_expression" | "subscript_expression" => pending.extend(node.named_child(0)),
                "aliased_import" => pending.extend(node.child_by_field_name("alias")),
                _ => pending.extend(children(node)),
            }
        }
    }

    fn note_import(&mut self, import: Node) {
        let names = match self.is_python {
            true => (import.children_by_field_name("name", &mut import.walk())).collect(),
            false => vec![import],
        };
        for name in names {
            self.define(Some(name), &import.byte_range(), false);
        }
        self.script.note_statement(import.byte_range());
    }

    fn note_call(&mut self, call: Node) {
        let callee = call.child_by_field_name("function");
        let name = callee.map_or("", |callee| self.text(callee));
        let arguments = match call.child_by_field_name("arguments") {
            Some(list) if matches!(list.kind(), "arguments" | "argument_list") => children(list),
            template_or_generator => template_or_generator.into_iter().collect(),
        };
        let list = arguments
            .iter()
            .find(|node| self.kind_of_argument(**node) == Argument::List);
        let listed = list.into_iter().flat_map(|list| children(*list));
        let listed = listed.map(|element| element.byte_range()).collect();
        let arguments = arguments.into_iter().filter(|node| !node.is_extra());
        let describe = |node: Node| (self.value_range(node), self.kind_of_argument(node));
        self.script.note_call(Call {
            range: call.byte_range(),
            callee: name,
            arguments: arguments.map(describe).collect(),
            listed,
        });
        if let Some((_, method)) = name.rsplit_once('.')
            && ADDING_METHODS.split(' ').any(|adding| adding == method)
        {
            let object = callee.and_then(|callee| callee.child_by_field_name("object"));
            self.define(object, &call.byte_range(), false);
        }
    }

    fn kind_of_argument(&self, argument: Node) -> Argument<'a> {
        match (argument.kind(), argument.named_child(0)) {
            ("list" | "array", _) => Argument::List,
            ("keyword_argument", Some(keyword)) => Argument::Keyword(self.text(keyword)),
            ("dictionary_splat" | "object", _) => Argument::Options,
            (kind, _) if is_function(kind) => Argument::Options,
            _ => Argument::Value,
        }
    }

    /// Treats a returned value as a value of the function's name.
    fn note_return_value(&mut self, value: Range<usize>) {
        if let Some((Some(name), _)) = self.functions.last() {
            let everywhere = self.script.everywhere();
            self.script.flow.define_hoisted(name, value, everywhere);
        }
    }

    fn note_function(&mut self, function: Node, parent: Option<&Node>) {
        let scope = function.byte_range();
        let enclosing = self.script.statements.last_mut();
        if let Some(enclosing) = enclosing.filter(|_| scope.len() > MAX_INLINE_FUNCTION) {
            enclosing.end = enclosing.end.min(scope.start);
        }
        let variable = || {
            let declarator = parent.filter(|parent| parent.kind() == "variable_declarator")?;
            declarator.child_by_field_name("name")
        };
        let name = function.child_by_field_name("name").or_else(variable);
        let name = name.map(|name| self.text(name));
        self.functions.push((name, scope.clone()));
        let Some(name) = name else { return };

        let declared = function.child_by_field_name("parameters").map(children);
        let parameters = (declared.into_iter().flatten())
            .filter(|parameter| !parameter.is_extra())
            .filter_map(|parameter| pattern!(r"[\w$]+").find(self.text(parameter)))
            .map(|name| name.as_str())
            .filter(|name| !self.is_self(name))
            .collect();
        (self.script.functions).insert(name, Function { parameters, scope });
        let body = function.child_by_field_name("body");
        if let Some(expression) = body.filter(|body| !body.kind().ends_with("block")) {
            self.note_return_value(expression.byte_range());
        }
    }
}
