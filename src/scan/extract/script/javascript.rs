//! Outlines JavaScript and TypeScript.

use std::ops::Range;

use tree_sitter::Node;

use super::outline::{Argument, Call, Function, Outline, is_adding_method};
use crate::item::content::Language;
use crate::scan::extract::syntax::{self, children, text_of};
use crate::text::pattern;

/// A callback longer than this is judged statement by statement, not as part of its call.
const MAX_INLINE_FUNCTION: usize = 240;

pub fn outline(text: &str, language: Language) -> Option<Outline<'_>> {
    let tree = syntax::parse(text, language)?;
    let mut reader = Reader {
        script: Outline::new(text),
        functions: Vec::new(),
    };
    syntax::walk(&tree, |node, ancestors| reader.visit(node, ancestors));
    Some(reader.script)
}

struct Reader<'a> {
    script: Outline<'a>,
    /// The functions around the current node, outermost first.
    functions: Vec<(Option<&'a str>, Range<usize>)>,
}

fn is_function(kind: &str) -> bool {
    matches!(
        kind,
        "function_declaration" | "function_expression" | "arrow_function" | "method_definition"
    )
}

impl<'a> Reader<'a> {
    fn text(&self, node: Node) -> &'a str {
        text_of(node, self.script.text)
    }

    fn visit(&mut self, node: Node, ancestors: &[Node]) -> bool {
        let range = node.byte_range();
        let field = |name: &str| node.child_by_field_name(name);
        while (self.functions.pop_if(|(_, body)| body.end <= range.start)).is_some() {}
        match node.kind() {
            "identifier" | "shorthand_property_identifier" => {
                self.script.flow.note_use(self.text(node), range.start)
            }
            "member_expression" if self.is_own_field(node) => {
                self.script.flow.note_use(self.text(node), range.start)
            }
            "template_string" => self.script.note_string(range),
            "string" => {
                self.script.note_string(range);
                return node.has_error();
            }
            "comment" => self.script.comments.push(range),
            "ERROR" if !ancestors.iter().any(Node::is_error) => self.script.unparsed.push(range),
            "assignment_expression" | "augmented_assignment_expression" | "variable_declarator"
                if !field("value").is_some_and(|value| is_function(value.kind())) =>
            {
                self.define(field("left").or_else(|| field("name")), range.clone());
                self.script.note_statement(range);
            }
            "for_in_statement" => {
                if let Some(iterable) = field("right") {
                    self.define(field("left"), iterable.byte_range());
                }
            }
            "import_statement" => {
                self.define(Some(node), range.clone());
                self.script.note_statement(range);
                return false;
            }
            "call_expression" | "new_expression" => self.note_call(node),
            "return_statement" => {
                if let Some((Some(name), _)) = self.functions.last() {
                    let everywhere = self.script.everywhere();
                    self.script.flow.define_anywhere(name, range, everywhere);
                }
            }
            kind if is_function(kind) => self.note_function(node, ancestors.last()),
            _ => {}
        }
        true
    }

    fn is_own_field(&self, member: Node) -> bool {
        let object = member.child_by_field_name("object");
        object.is_some_and(|object| matches!(self.text(object), "self" | "this"))
    }

    /// Gives a value to every name in `target`, which may be a pattern, a member or an element.
    fn define(&mut self, target: Option<Node>, value: Range<usize>) {
        let everywhere = self.script.everywhere();
        let scope = (self.functions.last()).map_or(everywhere.clone(), |(_, body)| body.clone());
        let mut pending: Vec<Node> = target.into_iter().collect();
        while let Some(node) = pending.pop() {
            let name = self.text(node);
            match node.kind() {
                "identifier" | "shorthand_property_identifier_pattern" => {
                    self.script.flow.define(name, value.clone(), scope.clone())
                }
                "member_expression" if self.is_own_field(node) => {
                    (self.script.flow).define_anywhere(name, value.clone(), everywhere.clone())
                }
                "member_expression" | "subscript_expression" => pending.extend(node.named_child(0)),
                _ => pending.extend(children(node)),
            }
        }
    }

    fn note_call(&mut self, call: Node) {
        let callee = call.child_by_field_name("function");
        let name = callee.map_or("", |callee| self.text(callee));
        let arguments = match call.child_by_field_name("arguments") {
            Some(template) if template.kind() == "template_string" => vec![template],
            list => list.map(children).unwrap_or_default(),
        };
        let describe = |node: Node| match node.kind() {
            "array" => (node.byte_range(), Argument::List),
            kind if kind == "object" || is_function(kind) => (node.byte_range(), Argument::Setting),
            _ => (node.byte_range(), Argument::Value),
        };
        self.script.note_call(Call {
            range: call.byte_range(),
            callee: name,
            arguments: arguments.into_iter().map(describe).collect(),
        });
        if (name.rsplit_once('.')).is_some_and(|(_, method)| is_adding_method(method)) {
            let object = callee.and_then(|callee| callee.child_by_field_name("object"));
            self.define(object, call.byte_range());
        }
    }

    fn note_function(&mut self, function: Node, parent: Option<&Node>) {
        let range = function.byte_range();
        let enclosing = self.script.statements.last_mut();
        if let Some(enclosing) = enclosing.filter(|_| range.len() > MAX_INLINE_FUNCTION) {
            enclosing.end = enclosing.end.min(range.start);
        }
        let variable = || {
            let declarator = parent.filter(|parent| parent.kind() == "variable_declarator")?;
            declarator.child_by_field_name("name")
        };
        let name = function.child_by_field_name("name").or_else(variable);
        let name = name.map(|name| self.text(name));
        self.functions.push((name, range.clone()));
        let Some(name) = name else { return };

        let declared = function.child_by_field_name("parameters").map(children);
        let parameters = (declared.into_iter().flatten())
            .filter_map(|parameter| pattern!("[0-9A-Za-z_$]+").find(self.text(parameter)))
            .map(|name| name.as_str())
            .collect();
        let known = Function {
            parameters,
            scope: range,
        };
        self.script.functions.insert(name, known);
        let body = function.child_by_field_name("body");
        if let Some(expression) = body.filter(|body| !body.kind().ends_with("block")) {
            let everywhere = self.script.everywhere();
            (self.script.flow).define_anywhere(name, expression.byte_range(), everywhere);
        }
    }
}
