//! Reads PowerShell as far as agents ordinarily use it: words, variables, redirections, brackets and
//! `Join-Path`.

use std::collections::HashMap;

use regex::Captures;

use super::cmdlets::{self, LIST_SEPARATOR};
use super::state::Shell;
use crate::gate::call::Edit;
use crate::text::pattern;

#[derive(Default)]
struct Statement {
    words: Vec<String>,
    /// It starts with a string or a variable, and so runs nothing.
    is_value: bool,
    assigns_to: Option<String>,
    awaits_file: bool,
    /// A comma came last.
    is_in_list: bool,
}

struct Reader<'s, 'e, Run> {
    shell: &'s mut Shell<'e>,
    run: Run,
    /// By name in lower case.
    variables: HashMap<String, String>,
    is_understood: bool,
}

/// Calls `run` with each command in POSIX words, and returns whether it always succeeded.
pub fn trace(shell: &mut Shell, script: &str, run: impl Fn(&mut Shell, &[String]) -> bool) -> bool {
    let tokens = pattern!(
        r#"(?sx)
        (?<skipped> <\#.*?\#> | \#[^\n]* | `\r?\n | [\d*]>&1 | @'\r?\n.*?\n'@ | @"\r?\n.*?\n"@ )
        | (?<end> [;\n|{}] | && ) | (?<open> [$@]?\( ) | (?<close> \) )
        | (?<comma> , ) | (?<redirect> [\d*]?>>? ) | \$(?<assigned> [\w:]+ ) [\ \t]*=
        | (?: '[^']*' | "(?:`.|[^"`])*" | `. | \$\{[^}]*\} | [^\s;|(){}>,'"`] )+"#
    );
    let mut reader = Reader {
        shell,
        run,
        variables: HashMap::new(),
        is_understood: true,
    };
    let (mut statement, mut outer) = (Statement::default(), Vec::new());
    for token in tokens.captures_iter(script) {
        let is = |kind| token.name(kind).is_some();
        if is("end") {
            reader.finish(std::mem::take(&mut statement));
        } else if is("open") {
            outer.push(std::mem::take(&mut statement));
        } else if is("close") {
            let inner = std::mem::replace(&mut statement, outer.pop().unwrap_or_default());
            let value = reader.finish(inner);
            reader.add(&mut statement, value, true);
        } else if is("comma") {
            statement.is_in_list = true;
        } else if is("redirect") {
            statement.awaits_file = true;
        } else if let Some(name) = token.name("assigned") {
            statement.assigns_to = Some(name.as_str().to_lowercase());
        } else if token[0].starts_with('@') && is("skipped") {
            reader.add(&mut statement, String::new(), true);
        } else if !is("skipped") {
            let word = reader.expand(&token[0]);
            reader.add(&mut statement, word, token[0].starts_with(['\'', '"', '$']));
        }
    }
    reader.finish(statement);
    reader.is_understood
}

impl<Run: Fn(&mut Shell, &[String]) -> bool> Reader<'_, '_, Run> {
    fn add(&mut self, statement: &mut Statement, word: String, is_value: bool) {
        if std::mem::take(&mut statement.is_in_list)
            && let Some(list) = statement.words.last_mut()
        {
            list.push(LIST_SEPARATOR);
            list.push_str(&word);
        } else if !std::mem::take(&mut statement.awaits_file) {
            statement.is_value |= statement.words.is_empty() && is_value;
            statement.words.push(word);
        } else if !word.eq_ignore_ascii_case("$null") && !word.eq_ignore_ascii_case("nul") {
            self.shell.change(&[&word], Edit::Unknown);
        }
    }

    /// Runs the statement, and returns its value if that is a known path or text.
    fn finish(&mut self, statement: Statement) -> String {
        let words: Vec<&str> = statement.words.iter().map(String::as_str).collect();
        let words = words.strip_prefix(&["&"]).unwrap_or(&words);
        let Some((first, arguments)) = words.split_first() else {
            return String::new();
        };
        let value = match first.to_lowercase().as_str() {
            // Strings that are added up.
            _ if statement.is_value && arguments.first() == Some(&"+") => {
                words.iter().copied().step_by(2).collect()
            }
            _ if statement.is_value => first.to_string(),
            "join-path" => Vec::from_iter(
                arguments
                    .iter()
                    .copied()
                    .filter(|word| !word.starts_with('-')),
            )
            .join("/"),
            "get-location" | "pwd" => self.shell.folder.display().to_string(),
            command => {
                let posix = cmdlets::as_posix(command, arguments);
                let posix = posix.unwrap_or_else(|| {
                    words
                        .iter()
                        .flat_map(|word| word.split(LIST_SEPARATOR))
                        .map(String::from)
                        .collect()
                });
                self.is_understood &= (self.run)(self.shell, &posix);
                String::new()
            }
        };
        self.is_understood &= self.shell.has_room_for(value.len());
        let value = if self.is_understood {
            value
        } else {
            String::new()
        };
        self.variables
            .extend(statement.assigns_to.map(|name| (name, value.clone())));
        value
    }

    /// A word without its quotes, with each known variable filled in, and with `/` for `\`.
    fn expand(&self, written: &str) -> String {
        let parts = pattern!(r#"(?s)'(?<literal>[^']*)'|"(?<quoted>(?:`.|[^"`])*)"|[^'"]+"#);
        let variable = pattern!(r"(?i)\$\(\$([\w:]+)\)|\$\{([^}]*)\}|\$((?:env:)?\w+)|%(\w+)%|`");
        let expanded = parts.replace_all(written, |part: &Captures| match part.name("literal") {
            Some(literal) => literal.as_str().to_owned(),
            None => {
                let text = part
                    .name("quoted")
                    .map_or(&part[0], |quoted| quoted.as_str());
                variable
                    .replace_all(text, |found: &Captures| self.value_of(found))
                    .into_owned()
            }
        });
        expanded.replace('\\', "/")
    }

    fn value_of(&self, reference: &Captures) -> String {
        let Some(name) = reference.iter().skip(1).flatten().next() else {
            return String::new();
        };
        let (name, env) = (name.as_str().to_lowercase(), self.shell.env);
        let in_environment = name.trim_start_matches("env:").to_uppercase();
        let value = match in_environment.as_str() {
            _ if let Some(assigned) = self.variables.get(&name) => assigned.as_str().into(),
            "HOME" | "USERPROFILE" => env.home.to_string_lossy(),
            "PWD" => self.shell.folder.to_string_lossy(),
            name => env.variable(name).unwrap_or(&reference[0]).into(),
        };
        if self.shell.has_room_for(value.len()) {
            value.into()
        } else {
            String::new()
        }
    }
}
