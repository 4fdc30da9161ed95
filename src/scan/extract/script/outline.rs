//! A script's statements, calls, strings and data flow, in the same form for every language.

use std::collections::HashMap;
use std::ops::Range;

use crate::scan::extract::flow::Flow;
use crate::text::pattern;

pub struct Function<'a> {
    pub parameters: Vec<&'a str>,
    pub scope: Range<usize>,
}

pub struct Call<'a> {
    pub range: Range<usize>,
    pub callee: &'a str,
    pub arguments: Vec<(Range<usize>, Argument<'a>)>,
    /// The elements of the first argument that is a list.
    pub listed: Vec<Range<usize>>,
}

#[derive(PartialEq, Eq)]
pub enum Argument<'a> {
    Value,
    List,
    Keyword(&'a str),
    /// An object of options, or a callback.
    Options,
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
    pub fn is_executed(&self, at: usize) -> bool {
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

    /// Skips a range that starts inside the previous statement.
    pub fn note_statement(&mut self, range: Range<usize>) {
        if (self.statements.last()).is_none_or(|latest| latest.end <= range.start) {
            self.statements.push(range);
        }
    }

    pub fn note_call(&mut self, call: Call<'a>) {
        self.note_statement(call.range.clone());
        self.calls.push(call);
    }

    /// Makes the arguments of each call the values of the called function's parameters.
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
                    .define_hoisted(parameter, value.clone(), function.scope.clone());
            }
        }
    }

    /// Rebuilds the command line that a call such as `subprocess.run` is given, from its strings.
    pub fn command_of(&self, call: &Call) -> String {
        // Arguments after a list are options, not part of the command.
        let arguments = call
            .arguments
            .iter()
            .take_while(|(_, kind)| *kind != Argument::List);
        let values = arguments.filter(|(_, kind)| *kind == Argument::Value);
        let parts = values.map(|(range, _)| range).chain(&call.listed);
        let words: Vec<String> = parts
            .map(|range| self.strings_in(range.clone(), 2))
            .collect();
        words.join(" ").replace("\\n", "\n").replace("\\\"", "\"")
    }

    /// The strings in a range, with each name replaced by the strings of its latest value.
    fn strings_in(&self, range: Range<usize>, depth: usize) -> String {
        let written = self.text_at(range.clone());
        let is_path = pattern!(r#"^[^\[]*(?: / f?["']|path\.join)"#).is_match(written);
        let first = (self.strings).partition_point(|string| string.start < range.start);
        let strings: Vec<&Range<usize>> = self.strings[first..]
            .iter()
            .take_while(|string| string.end <= range.end)
            .take(40)
            .collect();
        let mut words: Vec<(usize, String)> = (strings.iter())
            .map(|string| (string.start, self.text_at((*string).clone()).into()))
            .collect();
        let names = self.flow.uses_in(range).iter().take(20);
        for (at, name) in names.filter(|_| depth > 0) {
            let is_in_a_string = strings.iter().any(|string| string.contains(at));
            let latest = self.flow.values_of(name, *at).into_iter().next();
            let Some(value) = latest.filter(|_| !is_in_a_string) else {
                continue;
            };
            words.push((*at, self.strings_in(value, depth - 1)));
        }
        words.retain(|(_, word)| !word.is_empty());
        words.sort();
        let words: Vec<String> = words.into_iter().map(|(_, word)| word).collect();
        match is_path {
            true if written.contains("home") => format!("~/{}", words.join("/")),
            true => words.join("/"),
            false => words.join(" "),
        }
    }
}

impl Call<'_> {
    /// Keep the term `starts_a_process` in step with this, or samples with such calls are skipped.
    pub fn runs_a_command(&self) -> bool {
        let runners = pattern!(
            r#"^(?:(?:subprocess|sp|os|asyncio|child_process|childProcess|cp|shell|Bun|require\(["'](?:node:)?child_process["']\))\.)?(?:run|call|check_call|check_output|getoutput|[pP]open|system|create_subprocess_[a-z]+|exec[lv]p?|exec(?:File)?(?:Sync|Async)?|spawn(?:Sync)?|execa|run_?(?:[cC]md|[cC]ommand|[sS]hell)|sh|shell|\$)$"#
        );
        runners.is_match(self.callee)
    }
}
