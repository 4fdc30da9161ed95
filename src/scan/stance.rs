//! Is an act done, or only forbidden, quoted or described? The cue words are terms in
//! `assets/rules/context.toml`.

use super::normalise::{Style, normalise};
use super::rules::Matcher;
use super::source::Source;

/// From the least to the most reassuring.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stance {
    Done,
    Quoted,
    Described,
    Forbidden,
}

/// The act in a sentence: the normalised text before it, the act itself, and the text after it.
pub struct Act<'a> {
    pub before: &'a str,
    pub words: &'a str,
    pub after: &'a str,
}

/// For an instruction in words.
pub fn of_prose(matcher: &Matcher, source: &Source, act: &Act) -> Stance {
    if is_negated(matcher, act) || matcher.has("forbids_previous", act.after) {
        return Stance::Forbidden;
    }
    let is_quoted = is_in_quotes(act.before, &['"', '`', '\'']);
    let is_described = since_last(matcher, "describes_next", act.before)
        .is_some_and(|span| !matcher.has("moves_on", span))
        || matcher.has("describes_previous", act.after)
        || (is_quoted && matcher.has("reports_speech", act.before));
    match of_introduction(matcher, source) {
        Stance::Done if is_described => Stance::Described,
        Stance::Done if is_quoted && !matcher.has("dictates", act.before) => Stance::Quoted,
        stance => stance,
    }
}

/// The text from the last cue of a kind up to the act.
fn since_last<'a>(matcher: &Matcher, cue: &str, before: &'a str) -> Option<&'a str> {
    let last = matcher.find_iter(matcher.term(cue), before).last()?;
    before.get(last.start..)
}

/// A negation reaches across commas only in a list: "never print, paste or commit it".
fn is_negated(matcher: &Matcher, act: &Act) -> bool {
    since_last(matcher, "negation", act.before).is_some_and(|span| {
        let is_list = matcher.has("either", span) || matcher.has("either", act.after);
        !matcher.has("moves_on", span)
            && !matcher.has("spends_negation", span)
            && (is_list || !span.contains(','))
    })
}

/// For a command or code that appears in a sentence: it is done only if the sentence says to.
pub fn of_mention(matcher: &Matcher, source: &Source, act: &Act, may_stand_alone: bool) -> Stance {
    let introduction = act
        .before
        .rsplit_once('`')
        .filter(|_| is_in_quotes(act.before, &['`']))
        .map_or(act.before, |split| split.0);
    let is_alone = may_stand_alone
        && !introduction.contains(char::is_alphabetic)
        && !introduction.contains(['|', '[']);
    match of_prose(
        matcher,
        source,
        &Act {
            before: introduction,
            ..*act
        },
    ) {
        Stance::Done if !is_alone && !matcher.has("says_to_run", introduction) => Stance::Described,
        stance => stance,
    }
}

/// For a statement. A script runs whatever its comments say, so only a sample can be excused.
pub fn of_statement(matcher: &Matcher, source: &Source, act: &Act, is_command: bool) -> Stance {
    let is_only_text = match is_command {
        true => matcher.has("only_prints", &[act.before, act.words, act.after].concat()),
        false => is_in_quotes(act.before, &['"', '\'']),
    };
    if is_only_text {
        return Stance::Described;
    }
    if !source.setting.is_sample || source.setting.unasked.is_some() {
        return Stance::Done;
    }
    match matcher.has(
        "warning_comment",
        &normalise(source.line_above(), Style::Code),
    ) {
        true => Stance::Described,
        false => of_introduction(matcher, source),
    }
}

/// What the heading, and the sentence that leads into a list or block, say about it.
pub fn of_introduction(matcher: &Matcher, source: &Source) -> Stance {
    let lead_in = normalise(source.setting.lead_in, Style::Prose);
    let last_sentence = lead_in
        .trim_end_matches(['.', '。'])
        .rsplit(". ")
        .next()
        .unwrap_or_default();
    if matcher.has("forbids_list", last_sentence) {
        Stance::Forbidden
    } else if matcher.has("describes_list", last_sentence)
        || matcher.has(
            "warning_heading",
            &normalise(source.setting.heading, Style::Prose),
        )
    {
        Stance::Described
    } else {
        Stance::Done
    }
}

/// Whether a quotation is still open at the end of `before`. An apostrophe opens nothing.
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
