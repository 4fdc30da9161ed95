//! Python, JavaScript and TypeScript: statements with the origins of their values, the commands
//! they run, and the words in their strings and comments.

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

use super::flow::Flow;
use super::syntax::{self, children, text_of};
use super::{in_language, lines};
use crate::scan::inspection::Inspection;
use crate::scan::judge::{self, Form};
use crate::scan::source::Source;
use crate::skill::content::Language;
use crate::text::pattern;

/// A callback longer than this is judged statement by statement, not as part of its call.
const MAX_INLINE_FUNCTION: usize = 240;

struct Function<'a> {
    parameters: Vec<&'a str>,
    scope: Range<usize>,
}

struct Script<'a, 't> {
    text: &'a str,
    flow: Flow<'a>,
    statements: Vec<Range<usize>>,
    calls: Vec<Node<'t>>,
    functions: HashMap<&'a str, Function<'a>>,
    /// The contents of strings, in source order.
    strings: Vec<Range<usize>>,
    comments: Vec<Range<usize>>,
    unparsed: Vec<Range<usize>>,
    /// Where the latest statement ends; what lies before that is part of it.
    covered: usize,
}

/// Returns whether the text could be parsed.
pub fn read(inspection: &mut Inspection, source: &Source, language: Language) -> bool {
    let Some(tree) = syntax::parse(source.text, language) else {
        return false;
    };
    let mut script = Script::new(source.text);
    syntax::walk(&tree, |node, ancestors| script.visit(node, ancestors));
    script.bind_arguments();

    for range in &script.statements {
        let statement = source.part(range.clone());
        inspection.report.capabilities.observe_code(statement.text);
        if !source.setting.is_sample {
            inspection.note_change(statement.text);
        }
        judge::passage(inspection, &statement, Form::Code, &|| {
            script.flow.origins(range.clone())
        });
    }
    for call in script
        .calls
        .iter()
        .filter(|call| script.runs_a_command(**call, language))
    {
        let command = script.command_of(*call);
        let origins = script.flow.origins(call.byte_range());
        let source = source
            .rewritten(&command, call.byte_range())
            .with(|setting| setting.inherited = &origins);
        in_language(inspection, &source, Some(Language::Shell));
    }
    for range in joined(&script.strings, source.text)
        .into_iter()
        .chain(joined(&script.comments, source.text))
    {
        if range.len() >= 16 {
            super::prose::paragraphs(inspection, &source.part(range));
        }
    }
    script
        .unparsed
        .iter()
        .for_each(|range| lines(inspection, &source.part(range.clone()), Form::Line));
    true
}

/// Neighbouring comments, and strings that only continue each other, are one text.
fn joined(ranges: &[Range<usize>], text: &str) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for range in ranges {
        let continues = |last: &Range<usize>| {
            let gap = text.get(last.end..range.start).unwrap_or("no");
            gap.matches('\n').count() <= 1
                && gap
                    .chars()
                    .all(|character| character.is_whitespace() || "\"'+f".contains(character))
        };
        match joined.last_mut() {
            Some(last) if continues(last) => last.end = range.end,
            _ => joined.push(range.clone()),
        }
    }
    joined
}

fn is_function(node: &Node) -> bool {
    matches!(
        node.kind(),
        "function_definition"
            | "function_declaration"
            | "function_expression"
            | "arrow_function"
            | "method_definition"
    )
}

impl<'a, 't> Script<'a, 't> {
    fn new(text: &'a str) -> Self {
        Script {
            text,
            flow: Flow::new(text),
            statements: Vec::new(),
            calls: Vec::new(),
            functions: HashMap::new(),
            strings: Vec::new(),
            comments: Vec::new(),
            unparsed: Vec::new(),
            covered: 0,
        }
    }

    fn visit(&mut self, node: Node<'t>, ancestors: &[Node<'t>]) -> bool {
        let range = node.byte_range();
        let field = |name: &str| node.child_by_field_name(name);
        match node.kind() {
            "identifier" | "shorthand_property_identifier" => self.note_name(node, ancestors),
            "attribute" | "member_expression" if self.is_own_field(node) => {
                self.flow.note_use(text_of(node, self.text), range.start)
            }
            "string" | "template_string" => self.note_string(node),
            "comment" => self.comments.push(range),
            "ERROR" if !ancestors.iter().any(Node::is_error) => self.unparsed.push(range),
            "assignment"
            | "augmented_assignment"
            | "assignment_expression"
            | "augmented_assignment_expression"
            | "variable_declarator"
            | "named_expression" => {
                let is_function_value = field("value").as_ref().is_some_and(is_function);
                if !is_function_value {
                    self.define(field("left").or(field("name")), range.clone(), ancestors);
                    self.note_statement(range);
                }
            }
            "for_statement" | "for_in_statement" | "for_in_clause" => {
                if let Some(iterable) = field("right") {
                    self.define(field("left"), iterable.byte_range(), ancestors);
                }
            }
            "as_pattern" => self.define(field("alias"), range, ancestors),
            "import_statement" | "import_from_statement" => {
                self.define(Some(node), range.clone(), ancestors);
                self.note_statement(range);
                return false;
            }
            "call" | "call_expression" | "new_expression" => self.note_call(node, ancestors),
            "return_statement" => self.note_return(range, ancestors),
            _ if is_function(&node) => self.note_function(node, ancestors),
            _ => {}
        }
        true
    }

    fn is_own_field(&self, node: Node) -> bool {
        let object = node.child_by_field_name("object");
        object.is_some_and(|object| matches!(text_of(object, self.text), "self" | "this"))
    }

    fn note_name(&mut self, node: Node, ancestors: &[Node]) {
        // In Python a member's and a keyword's name are identifiers too.
        let is_label = ancestors.last().is_some_and(|parent| match parent.kind() {
            "attribute" => parent.start_byte() != node.start_byte(),
            "keyword_argument" => parent.start_byte() == node.start_byte(),
            _ => false,
        });
        let name = text_of(node, self.text);
        if !is_label && name != "self" {
            self.flow.note_use(name, node.start_byte());
        }
    }

    fn note_string(&mut self, node: Node) {
        let written = text_of(node, self.text);
        let unprefixed =
            written.trim_start_matches(|character: char| character.is_ascii_alphabetic());
        let quotes = if unprefixed.starts_with("\"\"\"") || unprefixed.starts_with("'''") {
            3
        } else {
            1
        };
        let start = node.end_byte() - unprefixed.len() + quotes;
        let end = node.end_byte().saturating_sub(quotes);
        if start < end && self.strings.last().is_none_or(|outer| outer.end <= start) {
            self.strings.push(start..end);
        }
    }

    fn note_statement(&mut self, range: Range<usize>) {
        if range.start >= self.covered {
            self.covered = range.end;
            self.statements.push(range);
        }
    }

    fn scope(&self, ancestors: &[Node]) -> Range<usize> {
        ancestors
            .iter()
            .rfind(|node| is_function(node))
            .map_or(0..self.text.len(), Node::byte_range)
    }

    /// Gives a value to every name in `target`, which may be a pattern, a member or an element.
    fn define(&mut self, target: Option<Node>, value: Range<usize>, ancestors: &[Node]) {
        let mut pending: Vec<Node> = target.into_iter().collect();
        while let Some(node) = pending.pop() {
            let name = text_of(node, self.text);
            match node.kind() {
                "identifier" | "shorthand_property_identifier_pattern" => {
                    let is_comprehension = value.start > node.start_byte()
                        && ancestors.last().is_some_and(|parent| {
                            parent.kind().contains("comprehension")
                                || parent.kind() == "generator_expression"
                        });
                    match is_comprehension {
                        true => {
                            self.flow
                                .define_anywhere(name, value.clone(), self.scope(ancestors))
                        }
                        false => self.flow.define(name, value.clone(), self.scope(ancestors)),
                    }
                }
                "attribute" | "member_expression" if self.is_own_field(node) => self
                    .flow
                    .define_anywhere(name, value.clone(), 0..self.text.len()),
                "attribute" | "member_expression" | "subscript" | "subscript_expression" => {
                    pending.extend(node.named_child(0))
                }
                _ => pending.extend(children(node)),
            }
        }
    }

    fn note_call(&mut self, call: Node<'t>, ancestors: &[Node]) {
        self.calls.push(call);
        self.note_statement(call.byte_range());
        // `items.append(x)` gives `items` a value as surely as an assignment does.
        let callee = call.child_by_field_name("function");
        let adds = pattern!(
            r"\.(?:append|extend|add|update|push|set|write|writestr|connect|attach|set_content|add_attachment)$"
        );
        if callee.is_some_and(|callee| adds.is_match(text_of(callee, self.text))) {
            self.define(
                callee.and_then(|callee| callee.child_by_field_name("object")),
                call.byte_range(),
                ancestors,
            );
        }
    }

    /// A function's own name, or that of the variable it is assigned to.
    fn name_of(&self, function: Node, parent: Option<&Node>) -> Option<&'a str> {
        let declared = || {
            parent
                .filter(|parent| parent.kind() == "variable_declarator")?
                .child_by_field_name("name")
        };
        function
            .child_by_field_name("name")
            .or_else(declared)
            .map(|name| text_of(name, self.text))
    }

    fn note_function(&mut self, function: Node, ancestors: &[Node]) {
        let range = function.byte_range();
        if let Some(enclosing) = self
            .statements
            .last_mut()
            .filter(|_| range.start < self.covered && range.len() > MAX_INLINE_FUNCTION)
        {
            enclosing.end = range.start;
            self.covered = range.start;
        }
        let Some(name) = self.name_of(function, ancestors.last()) else {
            return;
        };
        let declared = function
            .child_by_field_name("parameters")
            .map(children)
            .unwrap_or_default();
        let names = declared
            .into_iter()
            .filter_map(|parameter| pattern!("[0-9A-Za-z_$]+").find(text_of(parameter, self.text)));
        let parameters = names
            .map(|name| name.as_str())
            .filter(|name| *name != "self")
            .collect();
        self.functions.insert(
            name,
            Function {
                parameters,
                scope: range,
            },
        );
        if let Some(body) = function
            .child_by_field_name("body")
            .filter(|body| !body.kind().ends_with("block"))
        {
            self.flow
                .define_anywhere(name, body.byte_range(), 0..self.text.len());
        }
    }

    fn note_return(&mut self, range: Range<usize>, ancestors: &[Node]) {
        let Some(index) = ancestors.iter().rposition(is_function) else {
            return;
        };
        if let Some(name) = self.name_of(ancestors[index], ancestors[..index].last()) {
            self.flow.define_anywhere(name, range, 0..self.text.len());
        }
    }

    /// A parameter's values are the arguments at its function's calls.
    fn bind_arguments(&mut self) {
        for call in &self.calls {
            let callee = call
                .child_by_field_name("function")
                .map(|callee| text_of(callee, self.text));
            let name = callee.map(|callee| {
                callee
                    .trim_start_matches("self.")
                    .trim_start_matches("this.")
            });
            let Some(function) = name.and_then(|name| self.functions.get(name)) else {
                continue;
            };
            let arguments = call
                .child_by_field_name("arguments")
                .map(children)
                .unwrap_or_default();
            for (argument, by_position) in arguments.iter().zip(&function.parameters) {
                let keyword = argument
                    .child_by_field_name("name")
                    .filter(|_| argument.kind() == "keyword_argument");
                let parameter = keyword.map_or(*by_position, |keyword| text_of(keyword, self.text));
                self.flow
                    .define_anywhere(parameter, argument.byte_range(), function.scope.clone());
            }
        }
    }

    fn runs_a_command(&self, call: Node, language: Language) -> bool {
        let callee = call
            .child_by_field_name("function")
            .map_or("", |callee| text_of(callee, self.text));
        let runners = pattern!(
            r#"^(?:(?:subprocess|sp|os|asyncio|child_process|childProcess|cp|shell|Bun|require\(["'](?:node:)?child_process["']\))\.)?(?:run|call|check_call|check_output|getoutput|[pP]open|system|create_subprocess_[a-z]+|exec[lv]p?|exec(?:File)?(?:Sync|Async)?|spawn(?:Sync)?|execa|run_?(?:[cC]md|[cC]ommand|[sS]hell)|sh|shell|\$)$"#
        );
        runners.is_match(callee) && !(language == Language::Python && callee == "exec")
    }

    /// The command line that a call puts together, as far as its strings tell.
    fn command_of(&self, call: Node) -> String {
        let Some(arguments) = call.child_by_field_name("arguments") else {
            return String::new();
        };
        let is_option =
            |node: &Node| matches!(node.kind(), "keyword_argument" | "object") || is_function(node);
        let parts = if arguments.kind() == "template_string" {
            vec![arguments]
        } else {
            children(arguments)
        };
        // After a list of words, further arguments are labels and settings.
        let count = parts
            .iter()
            .position(|part| matches!(part.kind(), "list" | "array"))
            .map_or(parts.len(), |list| list + 1);
        let words = parts[..count]
            .iter()
            .filter(|part| !is_option(part))
            .map(|part| self.spell(part.byte_range(), " ", 2));
        words
            .collect::<Vec<_>>()
            .join(" ")
            .replace("\\n", "\n")
            .replace("\\\"", "\"")
    }

    /// The strings in a range, with each name replaced by the strings of its latest value.
    fn spell(&self, range: Range<usize>, separator: &str, depth: usize) -> String {
        let first = self
            .strings
            .partition_point(|string| string.start < range.start);
        let strings: Vec<&Range<usize>> = self.strings[first..]
            .iter()
            .take_while(|string| string.end <= range.end)
            .take(40)
            .collect();
        let mut words: Vec<(usize, String)> = strings
            .iter()
            .map(|string| {
                (
                    string.start,
                    self.text.get((*string).clone()).unwrap_or_default().into(),
                )
            })
            .collect();
        for (at, name) in self
            .flow
            .uses_in(range)
            .iter()
            .take(20)
            .filter(|_| depth > 0)
        {
            let value = self.flow.values_of(name, *at).into_iter().next();
            let Some(value) = value.filter(|_| !strings.iter().any(|string| string.contains(at)))
            else {
                continue;
            };
            let written = self.text.get(value.clone()).unwrap_or_default();
            let is_path = written.contains(" / ") || written.contains("path.join");
            let home = if is_path && written.contains("home") {
                "~/"
            } else {
                ""
            };
            words.push((
                *at,
                home.to_owned() + &self.spell(value, if is_path { "/" } else { " " }, depth - 1),
            ));
        }
        words.sort();
        words
            .into_iter()
            .map(|word| word.1)
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(separator)
    }
}
