//! What the scan needs to know of a script, whichever language it is in.

use std::ops::Range;

use foldhash::HashMap;

use crate::scan::extract::flow::Flow;
use crate::text::pattern;

/// `items.append(x)` gives `items` a value as surely as an assignment does.
const ADDING_METHODS: &[&str] = &[
    "append",
    "extend",
    "add",
    "update",
    "push",
    "set",
    "write",
    "writestr",
    "connect",
    "attach",
    "set_content",
    "add_attachment",
];

pub struct Function<'a> {
    pub parameters: Vec<&'a str>,
    pub scope: Range<usize>,
}

pub struct Call<'a> {
    pub range: Range<usize>,
    pub callee: &'a str,
    pub arguments: Vec<(Range<usize>, Argument<'a>)>,
}

#[derive(PartialEq, Eq)]
pub enum Argument<'a> {
    Value,
    List,
    Keyword(&'a str),
    /// An object of options, or a callback.
    Setting,
}

pub struct Outline<'a> {
    pub text: &'a str,
    pub flow: Flow<'a>,
    pub statements: Vec<Range<usize>>,
    pub calls: Vec<Call<'a>>,
    pub functions: HashMap<&'a str, Function<'a>>,
    /// The contents of strings, in source order.
    pub strings: Vec<Range<usize>>,
    pub comments: Vec<Range<usize>>,
    pub unparsed: Vec<Range<usize>>,
}

pub fn is_adding_method(name: &str) -> bool {
    ADDING_METHODS.contains(&name)
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Self {
        Outline {
            text,
            flow: Flow::new(text),
            statements: Vec::new(),
            calls: Vec::new(),
            functions: HashMap::default(),
            strings: Vec::new(),
            comments: Vec::new(),
            unparsed: Vec::new(),
        }
    }

    pub fn everywhere(&self) -> Range<usize> {
        0..self.text.len()
    }

    pub fn text_at(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    /// Whether an offset is in code that runs, and not in a comment or a string that only documents.
    pub fn is_live(&self, at: usize) -> bool {
        let is_in = |ranges: &[Range<usize>]| {
            let next = ranges.partition_point(|range| range.end <= at);
            ranges.get(next).is_some_and(|range| range.contains(&at))
        };
        !is_in(&self.comments) && (is_in(&self.statements) || !is_in(&self.strings))
    }

    /// `literal` has its prefix and quotes. A string inside another is part of that one.
    pub fn note_string(&mut self, literal: Range<usize>) {
        let unprefixed = self
            .text_at(literal.clone())
            .trim_start_matches(|character: char| character.is_ascii_alphabetic());
        let is_triple = unprefixed.starts_with("\"\"\"") || unprefixed.starts_with("'''");
        let quotes = if is_triple { 3 } else { 1 };
        let start = literal.end - unprefixed.len() + quotes;
        let end = literal.end.saturating_sub(quotes);
        if start < end && self.strings.last().is_none_or(|outer| outer.end <= start) {
            self.strings.push(start..end);
        }
    }

    /// What starts inside the latest statement is part of it.
    pub fn note_statement(&mut self, range: Range<usize>) {
        if (self.statements.last()).is_none_or(|latest| latest.end <= range.start) {
            self.statements.push(range);
        }
    }

    pub fn note_call(&mut self, call: Call<'a>) {
        self.note_statement(call.range.clone());
        self.calls.push(call);
    }

    /// A parameter's values are the arguments at its function's calls.
    pub fn bind_arguments(&mut self) {
        for call in &self.calls {
            let name = (call.callee)
                .trim_start_matches("self.")
                .trim_start_matches("this.");
            let Some(function) = self.functions.get(name) else {
                continue;
            };
            for ((value, argument), by_position) in call.arguments.iter().zip(&function.parameters)
            {
                let parameter = match argument {
                    Argument::Keyword(keyword) => keyword,
                    _ => by_position,
                };
                self.flow
                    .define_anywhere(parameter, value.clone(), function.scope.clone());
            }
        }
    }

    /// The command line that a call puts together, as far as its strings tell.
    pub fn command_of(&self, call: &Call) -> String {
        // After a list of words, further arguments are labels and settings.
        let count = (call.arguments.iter())
            .position(|(_, argument)| *argument == Argument::List)
            .map_or(call.arguments.len(), |list| list + 1);
        let words: Vec<String> = call.arguments[..count]
            .iter()
            .filter(|(_, argument)| matches!(argument, Argument::Value | Argument::List))
            .map(|(range, _)| self.spell(range.clone(), " ", 2))
            .collect();
        words.join(" ").replace("\\n", "\n").replace("\\\"", "\"")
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

impl Call<'_> {
    /// A sample is parsed for these only if the term `starts_a_process` has them too.
    pub fn runs_a_command(&self) -> bool {
        let runners = pattern!(
            r#"^(?:(?:subprocess|sp|os|asyncio|child_process|childProcess|cp|shell|Bun|require\(["'](?:node:)?child_process["']\))\.)?(?:run|call|check_call|check_output|getoutput|[pP]open|system|create_subprocess_[a-z]+|exec[lv]p?|exec(?:File)?(?:Sync|Async)?|spawn(?:Sync)?|execa|run_?(?:[cC]md|[cC]ommand|[sS]hell)|sh|shell|\$)$"#
        );
        runners.is_match(self.callee)
    }
}
