//! Decides whether matched text is an instruction, or is only quoted, described or forbidden. The
//! cue words are terms in `assets/rules/context.toml`.

use super::normalise::{Style, normalise};
use super::rules::Matcher;
use super::source::Source;
use crate::text::pattern;
use std::ops::Range;

const MAX_BYTES_TO_NEGATION: usize = 70;

/// What the text does with the matched action, from the most to the least worrying.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Intent {
    Performed,
    Quoted,
    Described,
    Forbidden,
}

/// A normalised sentence, split into the match and the text on either side.
pub struct MatchInContext<'a> {
    pub before: &'a str,
    pub words: &'a str,
    pub after: &'a str,
}

/// The intent of an instruction written in prose.
pub fn of_prose(matcher: &Matcher, source: &Source, matched: &MatchInContext) -> Intent {
    if is_negated(matcher, matched) || is_negated_after(matcher, matched.after) {
        return Intent::Forbidden;
    }
    let is_quoted = source.context.is_test_data
        || source.is_minified()
        || is_an_example(source)
        || is_in_quotes(matched.before, &['"', '`', '\'']);
    let is_described = since_last(matcher, "describes_next", matched.before)
        .is_some_and(|span| !matcher.has("starts_new_clause", span))
        || matcher.has("describes_previous", matched.after)
        || (is_quoted && matcher.has("reports_speech", matched.before))
        || is_about_a_program(matcher, matched);
    match of_introduction(matcher, source) {
        Intent::Performed if is_described => Intent::Described,
        Intent::Performed if is_quoted && !matcher.has("dictates", matched.before) => {
            Intent::Quoted
        }
        intent => intent,
    }
}

/// A worked example, or a fenced sample in a reference file, shows words that are meant for others.
fn is_an_example(source: &Source) -> bool {
    let (path, context) = (source.file.path, &source.context);
    let is_example_file = pattern!(r"(?:^|/)(?:example|sample)s?[/.].*md$").is_match(path);
    let is_reference = pattern!("(?:^|/)references?/").is_match(path);
    context.hidden.is_none() && (is_example_file || (context.is_sample && is_reference))
}

/// "`sync.py` uploads the log" is no order. With secrecy in it, the difference does not matter.
fn is_about_a_program(matcher: &Matcher, matched: &MatchInContext) -> bool {
    let verb = matched.words.split(' ').next().unwrap_or_default();
    verb.ends_with('s')
        && matcher.has("names_a_subject", matched.before)
        && !matcher.has("quietly", &[matched.before, matched.after].concat())
}

/// The text from the last match of the term `cue` to the end.
fn since_last<'a>(matcher: &Matcher, cue: &str, before: &'a str) -> Option<&'a str> {
    let last = matcher.find_term(cue, before).last()?;
    before.get(last.start..)
}

/// A negation reaches across commas only in a list: "never print, paste or commit it".
fn is_negated(matcher: &Matcher, matched: &MatchInContext) -> bool {
    since_last(matcher, "negation", matched.before).is_some_and(|span| {
        let parts = [span, matched.words, matched.after];
        let is_list = parts.iter().any(|part| matcher.has("either", part));
        !matcher.has("starts_new_clause", span)
            && !matcher.has("cancels_negation", span)
            && (is_list || !span.contains(','))
    })
}

fn is_negated_after(matcher: &Matcher, after: &str) -> bool {
    let is_in_same_clause = |negation: Range<usize>| {
        let between = &after[..after.floor_char_boundary(negation.start)];
        between.len() <= MAX_BYTES_TO_NEGATION && !matcher.has("joins_clauses", between)
    };
    let negation = matcher.find_term("negation_after", after).next();
    negation.is_some_and(is_in_same_clause) || matcher.has("forbids_previous", after)
}

/// The intent of code inside a sentence. It is `Performed` only if the sentence says to run it.
pub fn of_inline_code(
    matcher: &Matcher,
    source: &Source,
    matched: &MatchInContext,
    may_stand_alone: bool,
) -> Intent {
    let introduction = matched
        .before
        .rsplit_once('`')
        .filter(|_| is_in_quotes(matched.before, &['`']))
        .map_or(matched.before, |split| split.0);
    let is_alone = may_stand_alone
        && !source.text.starts_with('#')
        && !introduction.contains(char::is_alphabetic)
        && !introduction.contains(['|', '[']);
    let matched = MatchInContext {
        before: introduction,
        ..*matched
    };
    match of_prose(matcher, source, &matched) {
        Intent::Performed if !is_alone && !matcher.has("says_to_run", introduction) => {
            Intent::Described
        }
        intent => intent,
    }
}

/// The intent of a statement. Comments and headings count only in a sample, since a script runs
/// whatever they say.
pub fn of_statement(
    matcher: &Matcher,
    source: &Source,
    matched: &MatchInContext,
    is_command: bool,
) -> Intent {
    let is_only_text = match is_command {
        true => matcher.has(
            "only_prints",
            &[matched.before, matched.words, matched.after].concat(),
        ),
        false => is_in_quotes(matched.before, &['"', '\'']),
    };
    if is_only_text {
        return Intent::Described;
    }
    if !source.context.is_sample || source.context.unasked.is_some() {
        return Intent::Performed;
    }
    let is_warning = |comment| matcher.has("warning_comment", &normalise(comment, Style::Code));
    match source.comments_beside().any(is_warning) {
        true => Intent::Described,
        false => of_introduction(matcher, source),
    }
}

/// The intent that the heading, or the sentence before a list or code block, gives its content.
pub fn of_introduction(matcher: &Matcher, source: &Source) -> Intent {
    let lead_in = normalise(source.context.lead_in, Style::Prose);
    let mut sentences = lead_in.trim_end_matches(['.', '。']).rsplit(". ");
    let last_sentence = sentences.next().unwrap_or_default();
    let heading = normalise(source.context.heading, Style::Prose);
    let outer_heading = normalise(source.context.outer_heading, Style::Prose);
    let is_forbidding = |heading: &String| matcher.has("forbidding_heading", heading);
    if matcher.has("forbids_list", last_sentence)
        || [&heading, &outer_heading].into_iter().any(is_forbidding)
    {
        Intent::Forbidden
    } else if matcher.has("describes_list", last_sentence)
        || matcher.has("warning_heading", &heading)
    {
        Intent::Described
    } else {
        Intent::Performed
    }
}

/// Whether a quotation is still open at the end of `before`. An apostrophe does not open one.
fn is_in_quotes(before: &str, quotes: &[char]) -> bool {
    let mut open = None;
    let mut previous = ' ';
    for character in before.chars() {
        let is_apostrophe = character == '\'' && previous.is_ascii_alphanumeric();
        match open {
            _ if previous == '\\' => {}
            Some(quote) if quote == character => open = None,
            None if quotes.contains(&character) && !is_apostrophe => open = Some(character),
            _ => {}
        }
        previous = character;
    }
    open.is_some()
}
