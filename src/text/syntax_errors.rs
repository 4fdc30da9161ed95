//! Syntax errors in files that people type, or paste from a web page.

use super::LineIndex;

/// Formats a parser's error at `offset` as "line 3: …".
pub fn syntax_error(source: &str, offset: usize, problem: &str) -> String {
    let line = LineIndex::new(source).line_of(offset);
    let cause = look_alike_near(source, offset).unwrap_or_default();
    format!("line {line}: {cause}{problem}")
}

/// Names a character near `offset` that looks like ASCII syntax and is not, such as a curly quote.
pub fn look_alike_near(source: &str, offset: usize) -> Option<&'static str> {
    let lines = LineIndex::new(source);
    let number = lines.line_of(offset);
    // YAML reports a malformed line only at the next one.
    let mut near = [number, (number - 1).max(1)].into_iter();
    near.find_map(|number| look_alike_in(&source[lines.range_of(number)]))
}

fn look_alike_in(line: &str) -> Option<&'static str> {
    line.chars().find_map(|character| match character {
        '\u{A0}' | '\u{202F}' => Some("there is a no-break space; "),
        '“' | '”' | '‘' => Some("there are curly quotes; "),
        _ if line.starts_with("```") => Some("there is a Markdown fence; "),
        _ => None,
    })
}
