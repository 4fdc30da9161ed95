//! Makes untrusted text safe to print, by spelling out control codes and invisible characters.

use std::borrow::Cow;

use super::invisible::{self, Kind};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece<'a> {
    Plain(&'a str),
    /// A stand-in for characters that must not reach the terminal.
    Marked(String),
}

/// Splits text into what can be drawn as it is and what needs a stand-in. Line feeds and tabs
/// stay. The joiners inside an emoji are left out, since terminals disagree on their width.
pub fn pieces(text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for run in invisible::runs(text) {
        let source = &text[run.range.clone()];
        if run.is_ordinary && source == "\u{200C}" {
            continue;
        }
        pieces.push(Piece::Plain(&text[done..run.range.start]));
        if !run.is_ordinary {
            pieces.push(Piece::Marked(placeholder(source, run.kind)));
        }
        done = run.range.end;
    }
    pieces.push(Piece::Plain(&text[done..]));
    pieces.retain(|piece| *piece != Piece::Plain(""));
    pieces
}

fn placeholder(run: &str, kind: Kind) -> String {
    let spelled = invisible::tags_as_ascii(run);
    if kind == Kind::Tag && !spelled.is_empty() {
        return format!("⟨invisible: {spelled}⟩");
    }
    let names: Vec<String> = run
        .chars()
        .map(|character| match character {
            '\x1b' => "ESC".into(),
            '\r' => "CR".into(),
            '\x07' => "BEL".into(),
            '\0' => "NUL".into(),
            other => format!("U+{:04X}", u32::from(other)),
        })
        .collect();
    format!("⟨{}⟩", names.join(" "))
}

/// Safe text that keeps its line feeds and tabs.
pub fn block(text: &str) -> String {
    let as_text = |piece| match piece {
        Piece::Plain(plain) => Cow::Borrowed(plain),
        Piece::Marked(mark) => Cow::Owned(mark),
    };
    pieces(text).into_iter().map(as_text).collect()
}

/// Safe text with line feeds spelled out too, so it cannot fake a line of skillvet's own output.
pub fn line(text: &str) -> String {
    block(text).replace('\n', "⟨LF⟩").replace('\t', "    ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_invisible_is_spelled_out() {
        assert_eq!(line("a\x1b[2Kb\rc\nd"), "a⟨ESC⟩[2Kb⟨CR⟩c⟨LF⟩d");
        assert_eq!(line("pa\u{200B}ss \u{202E}x"), "pa⟨U+200B⟩ss ⟨U+202E⟩x");
        assert_eq!(line("ok\u{E0068}\u{E0069}"), "ok⟨invisible: hi⟩");
    }

    #[test]
    fn emoji_joiners_and_crlf_are_not_marked() {
        for text in [
            "👩\u{200D}🍳",
            "🏳\u{FE0F}\u{200D}🌈",
            "1\u{FE0F}\u{20E3}",
            "کتاب\u{200C}ها",
            "a\r\nb",
        ] {
            assert!(!block(text).contains('⟨'), "{text}");
        }
    }

    proptest::proptest! {
        #[test]
        fn no_control_code_gets_through(characters: Vec<char>) {
            let text = String::from_iter(characters);
            proptest::prop_assert!(!line(&text).chars().any(char::is_control));
        }
    }
}
