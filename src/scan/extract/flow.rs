//! Data flow within a script. A statement's origins are the statements that its values come from.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use crate::text::{self, lines_with_offsets, pattern};

/// With more origins than this, nearly every statement would lead to every other.
const MAX_STEPS: usize = 14;
const MAX_STEP_BYTES: usize = 400;
const MAX_DEFINITIONS_PER_NAME: usize = 4;

struct Definition {
    /// The statement or expression that gives the name a value.
    value: Range<usize>,
    scope: Range<usize>,
    /// Whether it also applies to uses above it, as an argument or a return value does.
    is_hoisted: bool,
}

pub struct Flow<'a> {
    text: &'a str,
    /// Each use of a name, in source order.
    uses: Vec<(usize, &'a str)>,
    definitions: HashMap<&'a str, Vec<Definition>>,
}

impl<'a> Flow<'a> {
    pub fn new(text: &'a str) -> Self {
        Flow {
            text,
            uses: Vec::new(),
            definitions: HashMap::default(),
        }
    }

    /// Guesses the flow from `name = …` lines, for a language that is not parsed.
    pub fn of_lines(text: &'a str) -> Self {
        let mut flow = Flow::new(text);
        for (offset, line) in lines_with_offsets(text) {
            let assigned = pattern!(r"^\s*(?:[a-z]+ )?\$?([A-Za-z_][0-9A-Za-z_]*)\s*(?:[:+]?=|<-)");
            for [name] in text::groups(assigned, line) {
                flow.define(name, offset..offset + line.len(), 0..text.len());
            }
        }
        if flow.definitions.is_empty() {
            return flow;
        }
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        flow.uses = words
            .filter(|word| flow.definitions.contains_key(word))
            .map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
            .collect();
        flow
    }

    pub fn note_use(&mut self, name: &'a str, at: usize) {
        // Uses nearly always arrive in source order, so the search is rarely needed.
        let position = match self.uses.last() {
            Some(last) if at < last.0 => self.uses.partition_point(|known| known.0 <= at),
            _ => self.uses.len(),
        };
        self.uses.insert(position, (at, name));
    }

    pub fn define(&mut self, name: &'a str, value: Range<usize>, scope: Range<usize>) {
        self.definitions.entry(name).or_default().push(Definition {
            value,
            scope,
            is_hoisted: false,
        });
    }

    pub fn define_hoisted(&mut self, name: &'a str, value: Range<usize>, scope: Range<usize>) {
        self.definitions.entry(name).or_default().push(Definition {
            value,
            scope,
            is_hoisted: true,
        });
    }

    pub fn uses_in(&self, range: Range<usize>) -> &[(usize, &'a str)] {
        let [first, end] = [range.start, range.end]
            .map(|offset| self.uses.partition_point(|known| known.0 < offset));
        &self.uses[first..end]
    }

    /// The values that `name` may have at `at`, latest first, from the innermost scope that has it.
    pub fn values_of(&self, name: &str, at: usize) -> Vec<Range<usize>> {
        let all = self.definitions.get(name).map_or(&[][..], Vec::as_slice);
        let reaches = |definition: &&Definition| {
            let is_global = definition.scope.len() == self.text.len();
            definition.scope.contains(&at)
                && (definition.is_hoisted
                    || definition.value.end <= at
                    || (is_global && all.len() == 1))
        };
        let reaching = || all.iter().rev().filter(reaches);
        let innermost = reaching().map(|definition| definition.scope.len()).min();
        reaching()
            .filter(|definition| Some(definition.scope.len()) == innermost)
            .take(MAX_DEFINITIONS_PER_NAME)
            .map(|definition| definition.value.clone())
            .collect()
    }

    /// The origins of a statement, nearest first.
    pub fn origins(&self, statement: Range<usize>) -> Vec<&'a str> {
        let mut seen = vec![statement.clone()];
        let mut pending = VecDeque::from([statement]);
        let mut origins = Vec::new();
        while let Some(range) = pending.pop_front() {
            let uses = self.uses_in(range).iter();
            for value in uses.flat_map(|(at, name)| self.values_of(name, *at)) {
                if seen.len() > MAX_STEPS {
                    return origins;
                }
                let covers =
                    |known: &Range<usize>| known.start <= value.start && value.end <= known.end;
                if !seen.iter().any(covers) {
                    let written = self.text.get(value.clone()).unwrap_or_default();
                    let step = text::head(written, MAX_STEP_BYTES);
                    origins.push(step);
                    pending.push_back(value.start..value.start + step.len());
                    seen.push(value);
                }
            }
        }
        origins
    }
}
