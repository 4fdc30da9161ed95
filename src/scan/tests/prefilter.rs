//! The prefilter may let any text through, but must never rule out one that `regex` matches.

use proptest::prelude::*;
use proptest::strategy::ValueTree;

use super::book;
use crate::scan::rules::{Prefilter, Terms};

const TERM: &str = r"c| ba|\w*ab|é";
/// Generated patterns are sequences of these, which are separated by commas.
const PIECES: &str = concat!(
    r"abc,ba,c, ,@,é,忽略,\n,|,{term},{term}+,(?i)Abc,(?iu)K,(?iu)É,(?u:[aéü]),(?u:\w),.*,",
    r"\b,\B,(?u:\b),(?u:\B),\b{start},\b{end-half},\b{start-half},^,$,(?m:^),(?m:$),",
    r"(?:abc|cb ),(?:ba)?,(?:ba)+,(ab|c){2},[ @],[ @]?,@*,[a-j],\w+,\d+,(?:^|@),(?:\w*c|b+ ),",
    r"(?:\w+@)+,(?:abc){5},abcabcabcabcabc"
);

fn passes(pattern: &str, text: &str) -> bool {
    let terms = Terms([("term".into(), TERM.into())].into());
    Prefilter::new(&[vec![pattern]], &terms).possible_groups(text) == [0]
}

#[test]
fn a_text_without_the_required_words_is_ruled_out() {
    let sends = r"\b(?:send|post)\b.*(?:quietly )?home|发|传";
    for (pattern, matching, other) in [
        (sends, "post it home", "postgres at home"),
        (sends, "传", "send it"),
        (r"\.(?:sh|py)\b", "a.py", "py. sh"),
        (r"\d+(?:\.\d+){3}", "10.0.0.1", "10. 0"),
        (r"(?:\w+\.)+(?:com|io)", "a.io", "a. ratio"),
        ("(?i)Acme", "acme", "cme ac"),
    ] {
        assert!(passes(pattern, matching), "{pattern}");
        assert!(!passes(pattern, other), "{pattern}");
    }
}

/// Texts that `pattern` would match if it had no assertions, which the generator does not take.
fn likely_matches(pattern: &str) -> impl Strategy<Value = String> + use<> {
    let assertions = regex::Regex::new(r"\\[bB](?:\{[a-z-]+\})?|[$^]|(\\.|\[\^?(?:\\.|[^\]])*\])");
    let pattern = format!("(?-u){}", assertions.unwrap().replace_all(pattern, "$1"));
    let bytes = proptest::string::bytes_regex(&pattern).unwrap();
    bytes.prop_map(|bytes| String::from_utf8_lossy(&bytes).to_ascii_lowercase())
}

#[test]
fn no_match_of_a_bundled_pattern_is_ruled_out() {
    let (matcher, terms) = (book().matcher(), &book().terms);
    let groups: Vec<Vec<&str>> = matcher.patterns().map(|(_, one)| vec![one]).collect();
    let prefilter = Prefilter::new(&groups, terms);
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    for (index, (id, pattern)) in matcher.patterns().enumerate() {
        let texts = ("[ aé.]?", likely_matches(&terms.expand(pattern)), "[ aé.]?");
        let generate = || {
            let (before, text, after) = texts.new_tree(&mut runner).unwrap().current();
            before + &text + &after
        };
        let generated = std::iter::repeat_with(generate).take(2000);
        let matching = generated.filter(|text| matcher.is_match(id, text));
        let matching: Vec<String> = matching.take(30).collect();
        assert!(!matching.is_empty(), "no text was found for {pattern}");
        for text in matching {
            let is_possible = prefilter.possible_groups(&text).contains(&index);
            assert!(is_possible, "{pattern} on {text:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(1500))]

    #[test]
    fn no_match_of_a_generated_pattern_is_ruled_out(
        pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(PIECES.split(','))), 1..5),
        texts in prop::collection::vec("(abc|(abc){5}|ba|cb|c|k|1| |@|\n|é|É|\u{212A}|忽略){0,8}", 30),
    ) {
        let (pattern, terms) = (pieces.concat(), Terms([("term".into(), TERM.into())].into()));
        let prefilter = Prefilter::new(&[vec![&pattern]], &terms);
        let regex = terms.compile(&pattern).unwrap();
        for text in texts.iter().filter(|text| regex.is_match(text.as_bytes())) {
            prop_assert_eq!(prefilter.possible_groups(text), [0], "{} on {:?}", pattern, text);
        }
    }
}
